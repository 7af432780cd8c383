// The points. Which point owns each pixel is worked out once for a view, so that a frame costs one
// look-up a pixel, however many points there are.

import { clamp } from "../../modules/numbers.js";

const OPACITY = 0.82;
const LEAST_RINGED = 2.5; // a smaller dot has no room for a ring, and takes the true colour whole

/** "#rrggbb" in the byte order of ImageData. */
export function packed(colour) {
  const [red, green, blue] = colour.match(/\w\w/g).map((pair) => parseInt(pair, 16));
  return red | (green << 8) | (blue << 16);
}

export const unpacked = (colour) => `rgb(${colour & 255},${(colour >> 8) & 255},${(colour >> 16) & 255})`;

function mix(from, to, share) {
  const rest = 256 - share;
  const redBlue = (((from & 0xff00ff) * rest + (to & 0xff00ff) * share) >>> 8) & 0xff00ff;
  return redBlue | ((((from & 0xff00) * rest + (to & 0xff00) * share) >>> 8) & 0xff00);
}

export class Dots {
  canvas = document.createElement("canvas");

  place(points, scale, ratio, zoom, ringed) {
    const count = (this.count = points.length / 2);
    const room = Math.sqrt((scale.box.width * scale.box.height) / count);
    this.radius = clamp(0.62 * Math.sqrt(room * Math.max(zoom, 1)) + 0.05, 1.2, 7);
    this.inner = !ringed ? Infinity : this.radius < LEAST_RINGED ? -1 : this.radius * 0.7;
    if (ringed && this.inner > 0) this.radius += 1.2;

    const width = (this.canvas.width = Math.max(1, Math.round(scale.box.width * ratio)));
    const height = (this.canvas.height = Math.max(1, Math.round(scale.box.height * ratio)));
    const owners = new Int32Array(width * height);
    const cover = new Float32Array(width * height);
    const [reach, inner] = [this.radius * ratio + 0.5, this.inner * ratio];
    const covered = [];
    for (let i = 0; i < count; i++) {
      const x = (points[2 * i] - scale.x0) * scale.perX * ratio - 0.5;
      const y = (points[2 * i + 1] - scale.y1) * scale.perY * ratio - 0.5;
      const [left, right] = [Math.max(0, Math.ceil(x - reach)), Math.min(width - 1, x + reach)];
      const bottom = Math.min(height - 1, y + reach);
      for (let row = Math.max(0, Math.ceil(y - reach)); row <= bottom; row++) {
        for (let column = left; column <= right; column++) {
          const distance = Math.sqrt((column - x) ** 2 + (row - y) ** 2);
          if (distance >= reach - 0.01) continue;
          const at = row * width + column;
          const share = Math.min(1, reach - distance) * OPACITY;
          if (!cover[at]) covered.push(at);
          if (share > cover[at] / 2) owners[at] = distance > inner ? i + count : i;
          cover[at] += share * (1 - cover[at]);
        }
      }
    }
    this.pixels = new Int32Array(covered).sort();
    this.owners = this.pixels.map((at) => owners[at]);
    this.alphas = this.pixels.map((at) => Math.round(255 * cover[at]) << 24);
    this.image = new ImageData(width, height);
    this.colours = new Int32Array(2 * count); // the dots, then their rings
  }

  /** A key frame holds a blended colour for each point, and its likeliest component on top. */
  colour(run, colourFrame, hard, palette, neutral, truth) {
    const { count, colours, pixels, owners, alphas } = this;
    let [from, to, share] = run.bracket(colourFrame);
    if ((hard || run.hard) && Number.isInteger(colourFrame)) share = Math.round(share);
    const pick = (key, i) => {
      if (key < 0) return neutral;
      const value = run.colours[key * count + i];
      return hard ? palette[value >>> 24] : value;
    };
    const weight = Math.round(256 * share);
    for (let i = 0; i < count; i++) colours[i] = mix(pick(from, i), pick(to, i), weight);
    if (truth) for (let i = 0; i < count; i++) colours[count + i] = palette[truth[i]] ?? neutral;

    const target = new Int32Array(this.image.data.buffer);
    for (let i = 0; i < pixels.length; i++) target[pixels[i]] = colours[owners[i]] | alphas[i];
    this.canvas.getContext("2d").putImageData(this.image, 0, 0);
  }
}
