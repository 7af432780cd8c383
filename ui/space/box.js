// The floor, the two far walls, and the three axes, in SVG so that their text follows the theme.

import { marks, shape, shortened, TICK_ROOM, usualWidth, widest } from "../modules/labels.js";
import { clamp } from "../modules/numbers.js";

const TITLE_SIZE = 1.15; // as in space.css

/** The room for the labels on the left and on the right of the box, in type sizes. */
export function margins({ axes }) {
  const [across, deep, up] = axes.map(({ range }) => usualWidth(range));
  return [up + 3.4, Math.min(Math.max(across, deep), 4)];
}

function labels({ title }, marked, at, length, outward, { em, width, height }) {
  const isLevel = Math.abs(outward[0]) * widest(marked) < 0.7;
  const anchor = isLevel ? "middle" : outward[0] < 0 ? "end" : "start";
  const moved = (place, by) => ({ x: place[0] + by * outward[0], y: place[1] + by * outward[1] });
  const texts = marked.map(([share, label]) =>
    shape("text", { ...moved(at(share), 0.9 * em), "text-anchor": anchor }, label),
  );
  const middle = moved(at(0.5), em * (2 + widest(marked) * Math.abs(outward[0])));
  const [x, y] = [clamp(middle.x, em, width - em), Math.min(middle.y, height - 0.7 * em)];
  // Along the axis and never upside down, unless it is short enough to stand upright.
  const slant = title.length > 2 ? (((Math.atan2(outward[1], outward[0]) * 180) / Math.PI + 360) % 180) - 90 : 0;
  const room = Math.min(length + 2 * em, (2 * (height - 0.5 * em - y)) / Math.abs(outward[0]));
  const look = { class: "title", "text-anchor": "middle", transform: `translate(${x},${y}) rotate(${slant})` };
  return [...texts, shape("text", look, shortened(title, Math.max(room / em / TITLE_SIZE, 4)))];
}

export function box({ axes, walls }, lens) {
  // Here a point is its three shares of the axes.
  const place = ([x, y, z]) => lens.place([x - 0.5, y - 0.5, (z - 0.5) * lens.tall]);
  const far = [+(lens.right[1] < 0), +(lens.right[0] > 0), 0];
  const near = [1 - far[0], 1 - far[1], 0];
  const sides = [far.with(0, near[0]), far.with(1, near[1])];
  const leftmost = sides[+(place(sides[1])[0] < place(sides[0])[0])];
  const [faces, grid, texts] = [[], [], []];
  axes.forEach((axis, n) => {
    const [one, other] = [(n + 1) % 3, (n + 2) % 3];
    const line = (...points) => `M${points.map(place).join("L")}`;
    const across = (point, m) => point.with(m, 1 - point[m]);
    faces.push(`${line(far, across(far, one), across(across(far, one), other), across(far, other))}Z`);

    const at = (share) => place((n === 2 ? leftmost : near).with(n, share));
    const [dx, dy] = [0, 1].map((m) => at(1)[m] - at(0)[m]);
    const length = Math.hypot(dx, dy);
    const marked = axis.marks ?? marks(axis.range, length / lens.em);
    for (const [share] of marked) {
      const corner = far.with(n, share);
      grid.push(line(across(corner, one), corner, across(corner, other)));
    }
    if (length < TICK_ROOM * lens.em) return; // it points at the viewer
    const side = Math.sign(dy * (at(0.5)[0] - lens.centre[0]) - dx * (at(0.5)[1] - lens.centre[1]));
    texts.push(...labels(axis, marked, at, length, [(side * dy) / length, (-side * dx) / length], lens));
  });
  const lines = { d: [...faces, ...grid].join(""), fill: "none", stroke: walls.lines };
  return [...faces.map((d) => shape("path", { d, fill: walls.fill })), shape("path", lines), ...texts];
}
