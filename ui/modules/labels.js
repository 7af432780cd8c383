// The labels of an axis that Plotly does not draw. Lengths are in units of the type size.

import { ticks } from "./numbers.js";

export const TICK_ROOM = 3.4;
const LETTER = 0.55;

export function shape(tag, attributes, text = "") {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return node;
}

export const widest = (labelled) => LETTER * Math.max(1, ...labelled.map(([, label]) => label.length));

export const usualWidth = (range) => widest(ticks(...range, 4));

/** Each tick's share of the range, and its label, some `room` apart. It takes two to show a scale. */
export function marks([low, high], length, room = Math.max(TICK_ROOM, 1.5 * usualWidth([low, high]))) {
  const choices = [length / room, 2, 3, 5].map((count) => ticks(low, high, count));
  const found = choices.find((each) => each.length > 1) ?? [];
  const shares = found.map(([value, label]) => [(value - low) / (high - low), label]);
  const isCrowded = shares.length > 2 && (shares[1][0] - shares[0][0]) * length < 0.7 * room;
  return isCrowded ? [shares[0], shares.at(-1)] : shares;
}

function fitting(title, room) {
  const width = (sign) => (sign >= "\u2e80" ? 1.05 : 0.48); // Chinese is twice as wide
  return [...title].filter((sign) => (room -= width(sign)) >= 0).join("");
}

export function shortened(title, room) {
  const kept = fitting(title, room);
  return kept === title ? title : `${kept}…`;
}

/** One line or two, broken after a word where one fits. */
export function wrapped(title, room) {
  const kept = fitting(title, room);
  if (kept === title) return [title];
  const first = title.slice(0, kept.length + 1).match(/^.+( |_(?=.)|(?=（))/)?.[0] ?? kept;
  return [first.trimEnd(), shortened(title.slice(first.length), room)];
}
