// The floor, the two far walls, and the three axes, in SVG so that their text follows the theme.

import { ticks } from "../player/web/numbers.js";

const TICK_ROOM = 3.4; // in type sizes
const LONGEST_TITLE = 24;

function shape(tag, attributes, text = "") {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return node;
}

/** Each tick's share of its axis, and its label. */
function marks({ range: [low, high], values }, length, em) {
  const letters = Math.max(...ticks(low, high, 4).map(([, label]) => label.length));
  const round = ticks(low, high, Math.max(2.4, length / (em * Math.max(TICK_ROOM, 0.8 * letters))));
  const labelled = values?.map((value) => [value, String(value)]) ?? round;
  return labelled.map(([value, label]) => [(value - low) / (high - low), label]);
}

function labels({ title }, marked, at, outward, { em, width, height }) {
  const anchor = Math.abs(outward[0]) < 0.35 ? "middle" : outward[0] < 0 ? "end" : "start";
  const moved = (place, by) => ({ x: place[0] + by * outward[0], y: place[1] + by * outward[1] });
  const texts = marked.map(([share, label]) =>
    shape("text", { ...moved(at(share), 0.9 * em), "text-anchor": anchor }, label),
  );
  const letters = Math.max(1, ...marked.map(([, label]) => label.length));
  const reach = 2.4 + 0.5 * (letters - 1) * Math.abs(outward[0]);
  const middle = moved(at(0.5), reach * em);
  const [x, y] = [Math.max(em, Math.min(middle.x, width - em)), Math.min(middle.y, height - 0.7 * em)];
  // Along the axis and never upside down, unless it is short enough to stand upright.
  const signs = [...title];
  const slant = signs.length > 2 ? (((Math.atan2(outward[1], outward[0]) * 180) / Math.PI + 360) % 180) - 90 : 0;
  const transform = `translate(${x},${y}) rotate(${slant})`;
  const short = signs.length > LONGEST_TITLE ? `${signs.slice(0, LONGEST_TITLE - 1).join("")}…` : title;
  return [...texts, shape("text", { class: "title", "text-anchor": "middle", transform }, short)];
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
    const marked = marks(axis, length, lens.em);
    for (const [share] of marked) {
      const corner = far.with(n, share);
      grid.push(line(across(corner, one), corner, across(corner, other)));
    }
    if (length < TICK_ROOM * lens.em) return; // it points at the viewer
    const side = Math.sign(dy * (at(0.5)[0] - lens.centre[0]) - dx * (at(0.5)[1] - lens.centre[1]));
    texts.push(...labels(axis, marked, at, [(side * dy) / length, (-side * dx) / length], lens));
  });
  const lines = { d: [...faces, ...grid].join(""), fill: "none", stroke: walls.lines };
  return [...faces.map((d) => shape("path", { d, fill: walls.fill })), shape("path", lines), ...texts];
}
