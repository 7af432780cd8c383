// A picture is a list of marks, which can be painted on a canvas or written as SVG.
// A mark is {d, stroke, fill, width, dash, opacity} with an SVG path, or {text, x, y, ...}.

import { ticks } from "../../modules/numbers.js";

const round = (value) => Math.round(Math.min(Math.max(value, -1e6), 1e6) * 100) / 100;

export const line = (places) => places.map(([x, y], i) => `${i ? "L" : "M"}${round(x)} ${round(y)}`).join("");

export function circle(x, y, radius) {
  const arc = `a${radius} ${radius} 0 1 0 `;
  return `M${round(x - radius)} ${round(y)}${arc}${2 * radius} 0${arc}${-2 * radius} 0`;
}

/** A rectangle of pixels, and the rectangle of values that it shows. */
export class Scale {
  constructor(box, [x0, x1, y0, y1]) {
    Object.assign(this, { box, x0, x1, y0, y1 });
    this.perX = box.width / (x1 - x0);
    this.perY = -box.height / (y1 - y0);
  }

  pixel(x, y) {
    return [this.box.left + (x - this.x0) * this.perX, this.box.top + (y - this.y1) * this.perY];
  }

  value(left, top) {
    return [this.x0 + (left - this.box.left) / this.perX, this.y1 + (top - this.box.top) / this.perY];
  }
}

/** The room that the labels of a vertical axis need. */
export function labelWidth(low, high, size) {
  return 0.58 * size * Math.max(2, ...ticks(low, high, 6).map(([, label]) => label.length)) + 8;
}

export function axisMarks(scale, theme, { xName, yName, size = theme.size, xTicks }) {
  const { left, top, width, height } = scale.box;
  const label = { size, fill: theme.text, opacity: 0.75 };
  const longest = Math.max(...ticks(scale.x0, scale.x1, 6).map(([, text]) => text.length));
  const marks = [];
  let grid = "";
  for (const [x, text] of xTicks ?? ticks(scale.x0, scale.x1, width / Math.max(75, longest * size))) {
    const [at] = scale.pixel(x, 0);
    grid += line([
      [at, top],
      [at, top + height],
    ]);
    marks.push({ ...label, text, x: at, y: top + height + size * 0.85, align: "center" });
  }
  for (const [y, text] of ticks(scale.y0, scale.y1, Math.max(height > 70 ? 3 : 2, height / 65))) {
    const [, at] = scale.pixel(0, y);
    grid += line([
      [left, at],
      [left + width, at],
    ]);
    marks.push({ ...label, text, x: left - 6, y: at, align: "right" });
  }
  const name = { size, fill: theme.text, align: "center", bold: true, opacity: 0.85 };
  if (xName) marks.push({ ...name, text: xName, x: left + width / 2, y: top + height + size * 2 });
  if (yName) {
    marks.push({ ...name, text: yName, x: size * 0.7, y: top + height / 2, turned: yName.length > 1 });
  }
  return [
    { d: grid, stroke: theme.text, opacity: 0.08 },
    { d: `M${left} ${top}h${width}v${height}h${-width}z`, stroke: theme.text, opacity: 0.25 },
    ...marks,
  ];
}

export function paint(context, marks, theme, clip) {
  context.save();
  if (clip) {
    context.beginPath();
    context.rect(clip.left, clip.top, clip.width, clip.height);
    context.clip();
  }
  context.lineJoin = context.lineCap = "round";
  context.textBaseline = "middle";
  for (const mark of marks) {
    context.globalAlpha = mark.opacity ?? 1;
    context.lineWidth = mark.width ?? 1;
    context.setLineDash(mark.dash ?? []);
    if (mark.fill) context.fillStyle = mark.fill;
    if (mark.stroke) context.strokeStyle = mark.stroke;
    if (mark.text === undefined) {
      const path = new Path2D(mark.d);
      if (mark.fill) context.fill(path);
      if (mark.stroke) context.stroke(path);
      continue;
    }
    context.font = `${mark.bold ? 600 : 400} ${mark.size}px ${theme.font}`;
    context.textAlign = mark.align ?? "left";
    context.save();
    context.translate(mark.x, mark.y);
    if (mark.turned) context.rotate(-Math.PI / 2);
    if (mark.stroke) context.strokeText(mark.text, 0, 0);
    context.fillText(mark.text, 0, 0);
    context.restore();
  }
  context.restore();
}

export function svgNode(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value != null) node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}

const ANCHORS = { left: "start", center: "middle", right: "end" };

export function svgMark(mark) {
  const look = {
    class: mark.name,
    fill: mark.fill ?? "none",
    stroke: mark.stroke,
    "stroke-width": mark.width,
    "stroke-dasharray": mark.dash?.join(" "),
    opacity: mark.opacity,
  };
  if (mark.text === undefined) return svgNode("path", { d: mark.d, ...look });
  const type = {
    transform: `translate(${round(mark.x)} ${round(mark.y)})${mark.turned ? " rotate(-90)" : ""}`,
    "font-size": mark.size,
    "font-weight": mark.bold ? 600 : null,
    "text-anchor": ANCHORS[mark.align],
    "dominant-baseline": "central",
    "paint-order": "stroke",
  };
  return svgNode("text", { ...look, ...type }, mark.text);
}
