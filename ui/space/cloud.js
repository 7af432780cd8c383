// Dots and glassy ellipsoids, from the back to the front. An ellipsoid's outline is an ellipse.

import { dot } from "./camera.js";

const [DOT, RING, REACH] = [1.7, 4, 8]; // radii, in pixels
const THINNEST = 0.5; // added to variances on the screen, so that a flat cluster shows
const MANY = 48;

const centred = (shares) => shares.map((share) => share - 0.5);

function disc(context, [x, y], radius, fill) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.fillStyle = fill;
  context.fill();
}

function ellipsoid(context, { point, colour, shape }, { place, scale, right, down }) {
  const spread = (a, b) => scale ** 2 * dot(a, shape.map((row) => dot(row, b)));
  // The Cholesky factor of its shape on the screen maps a unit disc onto the outline.
  const wide = Math.sqrt(spread(right, right) + THINNEST);
  const lean = spread(right, down) / wide;
  const high = Math.sqrt(spread(down, down) + THINNEST - lean ** 2);
  const glass = context.createRadialGradient(-0.25, -0.35, 0, 0, 0, 1);
  glass.addColorStop(0, `${colour}26`);
  glass.addColorStop(0.7, `${colour}55`);
  glass.addColorStop(1, `${colour}b0`);
  context.save();
  context.transform(wide, lean, 0, high, ...place(point));
  disc(context, [0, 0], 1, glass);
  context.restore();
  context.strokeStyle = colour;
  context.stroke();
}

export class Cloud {
  leastRatio = 1;

  constructor({ dots, ellipsoids }) {
    const listed = ({ points, colours, shapes }) =>
      points.map((shares, n) => ({ shares, point: centred(shares), colour: colours[n], shape: shapes?.[n] }));
    this.ellipsoids = listed(ellipsoids);
    this.things = [...listed(dots), ...this.ellipsoids];
  }

  draw(context, lens, ratio) {
    context.scale(ratio, ratio);
    for (const thing of this.things) thing.depth = dot(lens.away, thing.point);
    for (const thing of this.things.sort((a, b) => b.depth - a.depth)) {
      if (thing.shape) ellipsoid(context, thing, lens);
      else disc(context, lens.place(thing.point), DOT, thing.colour);
    }
    context.strokeStyle = "white";
    const radius = this.ellipsoids.length > MANY ? RING / 2 : RING;
    for (const { point, colour } of this.ellipsoids) {
      disc(context, lens.place(point), radius, colour);
      context.stroke();
    }
  }

  /** The shares of the three axes at the ring under the pointer, or else at the nearest dot. */
  pick(lens, x, y) {
    const nearest = (things, reach) => {
      let found;
      for (const { point, shares } of things) {
        const [across, down] = lens.place(point);
        const distance = Math.hypot(across - x, down - y);
        if (distance <= reach) [found, reach] = [shares, distance];
      }
      return found;
    };
    return nearest(this.ellipsoids, RING) ?? nearest(this.things, REACH);
  }
}
