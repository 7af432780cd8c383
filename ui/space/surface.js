// Heights over a grid. Under a parallel projection, each column of pixels is one upright slice of
// the ground: walking it from front to back, only what rises above all before it can be seen.

import { clamp } from "../modules/numbers.js";

const STEP = 1 / 300; // of the box's side
const [AMBIENT, CUT_FACE] = [0.62, 0.7];

/** The slice under `x`, in steps from its front: their places on the grid, and down the picture. */
function slice({ centre, scale, right: [cos, sin], steep, level, tall }, x, size) {
  const across = (x - centre[0]) / scale;
  const enters = (start, rate) => Math.min((-0.5 - start) / rate, (0.5 - start) / rate);
  const from = Math.max(enters(across * cos, -sin), enters(across * sin, cos));
  const to = -Math.max(enters(across * cos, sin), enters(across * sin, -cos));
  const [steps, nodes] = [Math.ceil((to - from) / STEP), (size - 1) * 0.999999];
  const depth = (step) => from + ((to - from) * step) / steps;
  return {
    steps: steps > 0 ? steps : -1,
    i: (step) => nodes * clamp(across * cos - depth(step) * sin + 0.5, 0, 1),
    j: (step) => nodes * clamp(across * sin + depth(step) * cos + 0.5, 0, 1),
    y: (step, height) => centre[1] - scale * (depth(step) * steep + (height - 0.5) * tall * level),
  };
}

function between(values, size, i, j) {
  const at = (j | 0) * size + (i | 0);
  const low = values[at] + (i - (i | 0)) * (values[at + 1] - values[at]);
  const high = values[at + size] + (i - (i | 0)) * (values[at + size + 1] - values[at + size]);
  return low + (j - (j | 0)) * (high - low);
}

/** At each node, under a lamp above the viewer's left shoulder. Level ground gets all of it. */
function lighting({ heights, size }, { right: [cos, sin], tall }) {
  const lamp = [0.55 * (sin - cos), -0.55 * (sin + cos), 0.63];
  const slope = (at, place, stride) => {
    const [before, after] = [+(place > 0), +(place < size - 1)];
    return (tall * (size - 1) * (heights[at + after * stride] - heights[at - before * stride])) / (before + after);
  };
  return heights.map((_, at) => {
    const [dx, dy] = [slope(at, at % size, 1), slope(at, Math.floor(at / size), size)];
    const facing = (lamp[2] - lamp[0] * dx - lamp[1] * dy) / Math.sqrt(1 + dx * dx + dy * dy);
    return AMBIENT + (1 - AMBIENT) * clamp(facing / lamp[2], 0, 1.15);
  });
}

function lit(colour, light) {
  const red = Math.min(255, (colour & 255) * light);
  const green = Math.min(255, ((colour >> 8) & 255) * light);
  return red | (green << 8) | (Math.min(255, (colour >> 16) * light) << 16) | (255 << 24);
}

export class Surface {
  leastRatio = 2; // of samples to pixels, which smooths its edges

  constructor({ heights, colours }) {
    this.shares = heights; // of the box's height, above which a spike is cut off
    this.size = heights.length;
    this.heights = Float32Array.from(heights.flat()).map((height) => Math.min(height, 1));
    this.colours = Int32Array.from(colours);
  }

  draw(context, lens, ratio) {
    const { width, height } = context.canvas;
    const { heights, size, colours } = this;
    const image = new ImageData(width, height);
    const [pixels, lights] = [new Int32Array(image.data.buffer), lighting(this, lens)];
    for (let column = 0; column < width; column++) {
      const cut = slice(lens, (column + 0.5) / ratio, size);
      let [lastY, lastLevel, lastLight] = [ratio * cut.y(0, 0), 0, CUT_FACE];
      let row = Math.min(height, Math.round(lastY));
      for (let step = 0; step <= cut.steps; step++) {
        const i = cut.i(step);
        const j = cut.j(step);
        const level = between(heights, size, i, j);
        const light = step ? between(lights, size, i, j) : CUT_FACE;
        const y = ratio * cut.y(step, level);
        while (row > 0 && row - 0.5 > y) {
          const share = Math.max(0, (lastY - --row - 0.5) / (lastY - y));
          const colour = colours[((lastLevel + share * (level - lastLevel)) * (colours.length - 1)) | 0];
          pixels[row * width + column] = lit(colour, lastLight + share * (light - lastLight));
        }
        lastY = y;
        lastLevel = level;
        lastLight = light;
      }
    }
    context.putImageData(image, 0, 0);
  }

  /** The shares of the three axes at the node nearest to what shows here, if anything does. */
  pick(lens, x, y) {
    const { heights, size, shares } = this;
    const cut = slice(lens, x, size);
    for (let step = 0; step <= cut.steps && y <= cut.y(0, 0); step++) {
      if (cut.y(step, between(heights, size, cut.i(step), cut.j(step))) > y) continue;
      const [i, j] = [Math.round(cut.i(step)), Math.round(cut.j(step))];
      return [i / (size - 1), j / (size - 1), shares[j][i]];
    }
  }
}
