// A parallel projection of a box: one unit wide and deep, `tall` high, and centred on the origin.

import { clamp } from "../modules/numbers.js";

const TILTS = [0.03, Math.PI / 2];
const MOST_ZOOM = 8;

export class Camera {
  constructor(opening) {
    this.opening = opening;
    this.reset();
  }

  reset() {
    Object.assign(this, this.opening, { zoom: 1, shift: [0, 0] });
  }

  orbit(turn, tilt) {
    this.turn += turn;
    this.tilt = clamp(this.tilt + tilt, ...TILTS);
  }

  /** Closer in, what lies at `place` (from the picture's centre) stays there. Out, it recentres. */
  magnify(factor, place = [0, 0]) {
    const zoom = clamp(this.zoom * factor, 1, MOST_ZOOM);
    const closer = (shift, n) => place[n] - ((place[n] - shift) * zoom) / this.zoom;
    const further = (shift) => (shift * (zoom - 1)) / (this.zoom - 1);
    this.shift = this.shift.map(zoom < this.zoom ? further : closer);
    this.zoom = zoom;
  }

  /** The box keeps its size as it turns. Its margins are in units of `em`, the labels' type size. */
  lens(width, height, tall, em, [before, after]) {
    const [cos, sin] = [Math.cos(this.turn), Math.sin(this.turn)];
    const [level, steep] = [Math.cos(this.tilt), Math.sin(this.tilt)];
    const room = [width - (before + after) * em, height - 3 * em];
    const fit = Math.min(room[0] / Math.SQRT2, room[1] / (Math.SQRT2 * steep + tall * level));
    const scale = this.zoom * Math.max(fit, 1);
    const centre = [(width + (before - after) * em) / 2 + this.shift[0], height / 2 - em + this.shift[1]];
    const right = [cos, sin, 0];
    const down = [sin * steep, -cos * steep, -level];
    const away = [-sin * level, cos * level, -steep];
    const place = (point) => [centre[0] + scale * dot(right, point), centre[1] + scale * dot(down, point)];
    return { width, height, tall, em, scale, centre, right, down, away, steep, level, place };
  }
}

export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
