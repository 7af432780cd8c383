// The play head. `position` counts half-steps, and is a fraction while one is under way.

import { clamp } from "../../modules/numbers.js";

const HALF_STEP_MS = 700;
const MANUAL_MS = 450;
const UNHURRIED_STEPS = 10;
const stillness = matchMedia("(prefers-reduced-motion: reduce)");

export class Timeline {
  position = 0;
  target = 0;
  last = 0;
  speed = 1;
  playing = false;

  /** The whole step that the numbers on the screen belong to. */
  get step() {
    return this.playing ? Math.ceil(this.position) : this.target;
  }

  get moving() {
    return this.playing || this.position !== this.target;
  }

  get shown() {
    return stillness.matches ? this.step : this.position;
  }

  glide(step) {
    this.target = clamp(step, 0, this.last);
    this.playing = false;
  }

  jump(step) {
    this.glide(step);
    this.position = this.target;
  }

  toggle() {
    if (this.playing) return this.glide(this.step);
    if (this.target === this.last) this.jump(0);
    this.playing = true;
  }

  advance(milliseconds) {
    if (this.playing) {
      // Late iterations change little, so they pass ever faster.
      const haste = Math.max(1, (this.position / UNHURRIED_STEPS) ** 1.2);
      this.position += (milliseconds * this.speed * haste) / HALF_STEP_MS;
      if (this.position >= this.last) this.jump(this.last);
      return;
    }
    const gap = this.target - this.position;
    const stride = (milliseconds * Math.max(1, this.speed, 2 * Math.abs(gap) - 1)) / MANUAL_MS;
    this.position = Math.abs(gap) <= stride ? this.target : this.position + Math.sign(gap) * stride;
  }
}
