// The payload of ui/player/film.py, and where each half-step falls in it.
//
// Step 2f shows the parameters of frame f with the colours of frame f - 1: an M-step has just ended.
// Step 2f + 1 shows the same parameters with their own colours: an E-step has just ended.

import { clamp } from "../../modules/numbers.js";

const TYPES = {
  float64: Float64Array,
  float32: Float32Array,
  uint32: Uint32Array,
  int16: Int16Array,
};
const FIELDS = ["weight", "x", "y", "xx", "xy", "yy", "height"];

export function readHeader(bytes) {
  const length = new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
  const header = JSON.parse(new TextDecoder().decode(bytes.subarray(4, 4 + length)));
  return [header, bytes.subarray(4 + length)];
}

/** `index` maps each array's name to its type, place, and whether it is deflated. */
export async function readArrays(index, body) {
  const read = async ([name, { type, start, stop, deflated }]) => {
    let buffer = new Uint8Array(body.subarray(start, stop)).buffer;
    if (deflated) {
      const stream = new Response(buffer).body.pipeThrough(new DecompressionStream("deflate"));
      buffer = await new Response(stream).arrayBuffer();
    }
    return [name, new TYPES[type](buffer)];
  };
  return Object.fromEntries(await Promise.all(Object.entries(index).map(read)));
}

/** Each half-step moves for three quarters of its time, and then rests. */
function ease(share) {
  const t = clamp(share / 0.75, 0, 1);
  return t * t * (3 - 2 * t);
}

export class Run {
  constructor(description, arrays, number) {
    Object.assign(this, description);
    for (const name of ["shapes", "colours", "objectives", "bounds", "slices"]) {
      this[name] = arrays[`${name}${number}`];
    }
    this.frames = this.iterations.length;
    this.last = 2 * this.frames - 1;
    // Each key frame's colours come as their difference from the one before.
    const count = this.colours.length / this.keys.length;
    for (let i = count; i < this.colours.length; i++) this.colours[i] ^= this.colours[i - count];
  }

  /** What has just happened at a whole step. */
  moment(step) {
    const at = Math.min(step, this.last);
    const frame = at >> 1;
    const kind = at === 0 ? "start" : at % 2 ? "e" : "m";
    const objective = this.objectives[frame];
    return {
      kind,
      frame,
      objective,
      ended: at === this.last,
      iteration: this.iterations[frame] + (kind === "e"),
      bound: kind === "start" || !this.bounds ? null : kind === "e" ? objective : this.bounds[frame],
    };
  }

  /** The frame whose parameters show at a position; a fraction while an M-step glides. */
  shapeFrame(position) {
    const frame = Math.floor(position / 2);
    return Math.min(frame + ease(position - 2 * frame - 1), this.frames - 1);
  }

  /** Likewise for the colours, which are those of frame -1 before the first E-step. */
  colourFrame(position) {
    const frame = Math.floor(position / 2);
    return Math.min(frame - 1 + ease(position - 2 * frame), this.frames - 1);
  }

  /** The key frames on either side of a colour frame (-1 before the first), and the way between. */
  bracket(colourFrame) {
    const after = this.keys.findIndex((key) => key >= colourFrame);
    const from = after ? this.keys[after - 1] : -1;
    return [after - 1, after, (colourFrame - from) / (this.keys[after] - from)];
  }

  components(frame) {
    const [from, to] = [Math.floor(frame), Math.ceil(frame)];
    const found = [];
    for (let k = 0; k < this.width; k++) {
      const [a, b] = [from, to].map((each) => (each * this.width + k) * FIELDS.length);
      if (Number.isNaN(this.shapes[a])) break;
      const component = { k };
      FIELDS.forEach((name, i) => {
        component[name] = this.shapes[a + i] + (frame - from) * (this.shapes[b + i] - this.shapes[a + i]);
      });
      found.push(component);
    }
    return found;
  }

  /** The places of component k's mean, from the start up to a whole frame. */
  trail(k, frame) {
    const places = [];
    for (let f = 0; f <= frame; f++) {
      const at = (f * this.width + k) * FIELDS.length;
      if (!Number.isNaN(this.shapes[at])) places.push([this.shapes[at + 1], this.shapes[at + 2]]);
    }
    return places;
  }
}
