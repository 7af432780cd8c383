// The ticks and titles of panels that lie on one plane. ui/charts/pairs.py describes them.

import { marks, shape, TICK_ROOM, usualWidth, wrapped } from "../modules/labels.js";

const [LINE, TITLE_SIZE] = [1.25, 0.88]; // in type sizes
const TITLES = 2 * LINE + 0.6;

function fit({ meta: { across, up }, font: { size: em } }, width) {
  const longest = (panels) => Math.max(0, ...panels.map(({ values }) => usualWidth(values)));
  const left = TITLES + longest(up) + 1.5;
  const upright = (width / em - left) / across.length < 2 * longest(across) + 1;
  return { em, upright, left, bottom: TITLES + 0.8 + (upright ? longest(across) : LINE) };
}

export function panelMargins(layout, width) {
  const { em, left, bottom } = fit(layout, width);
  return { ...layout.margin, l: left * em, b: bottom * em };
}

/** The part of each panel that a zoom leaves in view: its values, and its ends in the picture. */
function inView(panels, axis) {
  return panels.flatMap(({ title, places, values }) => {
    const kept = [Math.max(places[0], axis.range[0]), Math.min(places[1], axis.range[1])];
    const value = (at) => values[0] + ((at - places[0]) * (values[1] - values[0])) / (places[1] - places[0]);
    const [from, to] = kept.map((at) => axis._offset + axis.l2p(at));
    return kept[0] < kept[1] ? [{ title, values: kept.map(value), from, to }] : [];
  });
}

export function drawPanels(node) {
  const { _fullLayout: layout } = node;
  const { em, upright, left, bottom } = fit(layout, layout.width);
  const [edge, floor] = [layout.xaxis._offset, layout.yaxis._offset + layout.yaxis._length];
  const text = (words, [x, y], turn, anchor) =>
    shape("text", { transform: `translate(${x},${y}) rotate(${turn})`, "text-anchor": anchor }, words);
  const group = shape("g", { class: "panels", "font-size": em, "font-family": layout.font.family });
  for (const isUp of [false, true]) {
    const panels = isUp ? inView(layout.meta.up, layout.yaxis) : inView(layout.meta.across, layout.xaxis);
    const place = (along, out) => (isUp ? [edge - out * em, along] : [along, floor + out * em]);
    for (const { title, values, from, to } of panels) {
      const length = Math.abs(to - from) / em;
      if (length < 0.6 * TICK_ROOM) continue;
      const stacked = isUp || upright;
      for (const [share, label] of marks(values, length, stacked ? 2.2 : undefined)) {
        const at = place(from + share * (to - from), stacked ? 0.5 : 1);
        group.append(text(label, at, stacked && !isUp ? -90 : 0, stacked ? "end" : "middle"));
      }
      wrapped(title, length / TITLE_SIZE).forEach((line, n) => {
        const out = isUp ? left - LINE * (n + 0.7) : bottom - LINE * (1.6 - n);
        const words = text(line, place((from + to) / 2, out), isUp ? -90 : 0, "middle");
        group.appendChild(words).setAttribute("font-size", TITLE_SIZE * em);
      });
    }
  }
  node.querySelector(".panels")?.remove();
  node.querySelector(".main-svg").append(group);
}
