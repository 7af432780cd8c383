// The picture of one run: axes, shading, points, and the components on top.

import { el, fitCanvas } from "../../modules/dom.js";
import { Dots, packed, unpacked } from "./dots.js";
import * as figures from "./figures.js";
import { Scale, axisMarks, circle, labelWidth, paint, svgMark, svgNode } from "./marks.js";
import { Shading } from "./shading.js";

const MOST_GRIPPED = 4; // with more components, only the one in hand shows its grips

export class Stage {
  canvas = el("canvas.stage", { role: "img" });
  dots = new Dots();
  shading = new Shading();
  stamps = {};
  held = null; // the component in the user's hand, as it would be if let go now
  sketch = []; // marks of a stroke in progress
  hovered = null;

  constructor(player, number) {
    Object.assign(this, { player, number });
  }

  get run() {
    return this.player.runs[this.number];
  }

  resize(ratio) {
    this.size = fitCanvas(this.canvas, ratio);
  }

  /** Do some work only if what it depends on has changed since it was last done. */
  refresh(name, stamp, work) {
    const text = JSON.stringify(stamp);
    if (this.stamps[name] !== text) work();
    this.stamps[name] = text;
  }

  measure() {
    const { film, camera } = this.player;
    const [x0, x1, y0, y1] = camera.window;
    const { size } = this.player.theme;
    const left = 1.6 * size + labelWidth(y0, y1, size);
    const box = {
      left,
      top: 7,
      width: Math.max(20, this.size.width - left - 8),
      height: Math.max(20, this.size.height - 7 - 2.65 * size),
    };
    let [halfX, halfY] = [(x1 - x0) / 2, (y1 - y0) / 2];
    if (film.equal && !this.player.layers.has("stretch")) {
      const unit = Math.max(halfX / box.width, halfY / box.height);
      [halfX, halfY] = [unit * box.width, unit * box.height];
    }
    const [x, y] = [(x0 + x1) / 2, (y0 + y1) / 2];
    this.scale = new Scale(box, [x - halfX, x + halfX, y - halfY, y + halfY]);
  }

  /** Bring the shading and the points up to date, and list the marks below and above them. */
  compose(position, { still = false, bare = false } = {}) {
    const { run, player } = this;
    const { film, layers, theme } = player;
    this.measure();
    const { scale } = this;
    const frame = run.shapeFrame(position);
    this.components = run.components(frame).map((each) => (each.k === this.held?.k ? this.held : each));
    this.figures = this.components.map((each) => figures.figureOf(each, scale, film));

    const palette = film.palette.map(packed);
    const truth = layers.has("truth") ? player.arrays.truth : undefined;
    const placing = [film.places, scale, this.size, Boolean(truth)];
    this.refresh("place", placing, () =>
      this.dots.place(player.arrays.points, scale, this.size.ratio, player.camera.magnification, truth),
    );
    const colourFrame = run.colourFrame(position);
    this.refresh("colour", [placing, film.id, colourFrame, player.hard], () =>
      this.dots.colour(run, colourFrame, player.hard, palette, packed(film.neutral), truth),
    );
    const options = {
      density: layers.has("density") && run.gaussian && !film.flat,
      regions: layers.has("regions"),
      flat: film.flat,
      still: still && !this.held,
      ratio: this.size.ratio,
    };
    this.shaded = options.density || options.regions;
    if (this.shaded) {
      this.refresh("shade", [this.components, scale, options], () =>
        this.shading.draw(this.components, scale, palette, options),
      );
    }
    const [xName, yName] = player.header.axes;
    return {
      axes: axisMarks(scale, theme, { xName, yName }),
      below: film.histogram ? [figures.histogramMark(film.histogram, scale, theme)] : [],
      above: [...this.componentMarks(frame, bare), ...this.rowMarks(position), ...(bare ? [] : this.sketch)],
    };
  }

  componentMarks(frame, bare) {
    const { run, scale, components, player } = this;
    const { film, layers, theme } = player;
    const each = (make) => components.flatMap((c) => make(this.figures[c.k], c, film.palette[c.k]) || []);
    const outlined = layers.has("ellipses") && run.gaussian;
    const gripped = (k) => components.length <= MOST_GRIPPED || [this.hovered, player.chosen].includes(k);
    const trail = (figure, k) => {
      const places = run.trail(k, Math.floor(frame)).map((place) => scale.pixel(...place));
      if (!film.flat) return this.held?.k === k ? places : [...places, figure.centre];
      const floor = scale.box.top + scale.box.height - 8;
      return [...places, figure.centre].map(([x]) => [x, floor]);
    };
    return [
      ...each((figure, c, colour) => outlined && figures.outlineMarks(figure, colour, theme, c.weight)),
      ...(film.flat && outlined ? [figures.totalMark(components, scale, theme)] : []),
      ...each(
        (figure, c, colour) => layers.has("trails") && figures.trailMarks(trail(figure, c.k), colour, theme),
      ),
      ...each(
        (figure, c, colour) =>
          !bare && this.shapeable && gripped(c.k) && figures.gripMark(figure, colour, theme),
      ),
      ...each((figure, c, colour) =>
        figures.badgeMarks(figure, c, colour, theme, {
          weighed: run.gaussian,
          chosen: !bare && player.chosen === c.k,
        }),
      ),
    ];
  }

  get shapeable() {
    return this.player.header.shapeable && this.player.layers.has("ellipses") && this.player.tool === "move";
  }

  rowMarks(position) {
    const { header, layers, theme } = this.player;
    const ambiguous = layers.has("ambiguous") && position >= this.run.last ? this.run.ambiguous : [];
    const others = ambiguous.filter(({ row }) => row !== header.inspected?.row);
    return figures.ringMarks(
      [...others, header.inspected].filter(Boolean),
      this.scale,
      this.dots.radius,
      theme,
    );
  }

  draw(position, options) {
    const { axes, below, above } = this.compose(position, options);
    const { theme } = this.player;
    const { box } = this.scale;
    const { ratio } = this.size;
    const context = this.canvas.getContext("2d");
    context.setTransform(ratio, 0, 0, ratio, 0, 0);
    context.clearRect(0, 0, this.size.width, this.size.height);
    if (this.shaded) context.drawImage(this.shading.canvas, box.left, box.top, box.width, box.height);
    paint(context, axes, theme);
    paint(context, below, theme, box);
    context.resetTransform();
    context.drawImage(this.dots.canvas, Math.round(box.left * ratio), Math.round(box.top * ratio));
    context.scale(ratio, ratio);
    paint(context, above, theme, box);
  }

  /** The same picture as an SVG group. */
  svg(position) {
    const { axes, below, above } = this.compose(position, { still: true, bare: true });
    const { left: x, top: y, width, height } = this.scale.box;
    const { count, colours, radius, inner } = this.dots;
    const { points } = this.player.arrays;
    const dots = svgNode("g", { class: "points", opacity: 0.85 });
    for (let i = 0; i < count; i++) {
      const place = this.scale.pixel(points[2 * i], points[2 * i + 1]);
      const dot = (size, colour) =>
        dots.append(svgMark({ d: circle(...place, +size.toFixed(2)), fill: unpacked(colour) }));
      if (inner < radius) dot(radius, colours[count + i]);
      if (inner > 0) dot(Math.min(inner, radius), colours[i]);
    }
    const href = this.shaded && this.shading.canvas.toDataURL();
    const shading = href
      ? [svgNode("image", { x, y, width, height, href, preserveAspectRatio: "none" })]
      : [];
    const clip = svgNode("clipPath", { id: `plot${this.number}` }, svgNode("rect", { x, y, width, height }));
    const plot = svgNode(
      "g",
      { "clip-path": `url(#${clip.id})` },
      ...below.map(svgMark),
      dots,
      ...above.map(svgMark),
    );
    return svgNode("g", {}, clip, ...shading, ...axes.map(svgMark), plot);
  }

  /** The index of the shown point nearest to a pixel, if one is within reach. */
  pointAt([left, top], reach) {
    const { points } = this.player.arrays;
    const [x, y] = this.scale.value(left, top);
    let [nearest, least] = [null, (reach + this.dots.radius) ** 2];
    for (let i = 0; i < points.length; i += 2) {
      const distance =
        ((points[i] - x) * this.scale.perX) ** 2 + ((points[i + 1] - y) * this.scale.perY) ** 2;
      if (distance < least) [nearest, least] = [i / 2, distance];
    }
    return nearest;
  }
}
