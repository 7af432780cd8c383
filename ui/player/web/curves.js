// The two small charts: the objective over the iterations, and the bound along one mean.

import { el, fitCanvas } from "../../modules/dom.js";
import { Scale, axisMarks, circle, labelWidth, line, paint } from "./marks.js";
import { clamp, ticks } from "../../modules/numbers.js";

const LONGEST_EVEN = 40; // a longer run gets a logarithmic axis, or its first steps would vanish

/** Where an iteration stands on the axis, and the axis's ticks. */
function iterationAxis(end, width) {
  if (end <= LONGEST_EVEN) return [(iteration) => iteration, ticks(0, end, width / 70, 1)];
  const along = (iteration) => Math.log1p(iteration / 2);
  const marked = width > 260 ? [0, 3, 10, 30, 100, 300, 1000] : [0, 10, 100, 1000];
  return [along, marked.filter((each) => each <= end).map((each) => [along(each), String(each)])];
}

class Chart {
  constructor(player, number, name) {
    Object.assign(this, { player, number, canvas: el(`canvas.${name}`, { role: "img" }) });
  }

  resize() {
    this.size = fitCanvas(this.canvas);
  }

  plot([x0, x1], [low, high], axes, marksOn) {
    const { width, height, ratio } = this.size;
    const { theme } = this.player;
    const size = theme.size - 1;
    const margin = Math.max(0.09 * (high - low), 1e-7 * Math.abs(high), 1e-300);
    const left = labelWidth(low - margin, high + margin, size);
    const box = { left, top: 4, width: width - left - 10, height: height - 4 - size * 2.7 };
    if (box.width < 10 || box.height < 10) return;
    this.scale = new Scale(box, [x0, x1, low - margin, high + margin]);
    const context = this.canvas.getContext("2d");
    context.setTransform(ratio, 0, 0, ratio, 0, 0);
    context.clearRect(0, 0, width, height);
    paint(context, axisMarks(this.scale, theme, { size, ...axes }), theme);
    paint(
      context,
      marksOn((x, y) => this.scale.pixel(x, y), theme, box),
      theme,
      box,
    );
  }
}

const between = (values, at) => {
  const from = Math.floor(at);
  return values[from] + (at - from) * (values[Math.ceil(at)] - values[from]);
};

/** The likelihood above, the bound below, and the KL gap as a bar between them. */
function gapMarks(top, foot, theme) {
  return [
    foot && { d: line([top, foot]), stroke: theme.gap, width: 6 },
    foot && { d: circle(...foot, 4.5), fill: theme.bound, stroke: theme.background, width: 1.5 },
    { d: circle(...top, 4.5), fill: theme.text, stroke: theme.background, width: 1.5 },
  ].filter(Boolean);
}

export class Climb extends Chart {
  constructor(player, number) {
    super(player, number, "climb");
    const scrub = (event) => {
      if (!(event.buttons & 1) || !this.scale) return;
      const [at] = this.scale.value(event.offsetX, 0);
      const distances = this.places.map((place) => Math.abs(place - at));
      player.seek(2 * distances.indexOf(Math.min(...distances)) + 1);
    };
    this.canvas.addEventListener("pointerdown", scrub);
    this.canvas.addEventListener("pointermove", scrub);
  }

  draw(position) {
    const run = this.player.runs[this.number];
    const { iterations, objectives, bounds } = run;
    const frame = run.shapeFrame(position);
    const whole = Math.floor(frame);
    const [along, xTicks] = iterationAxis(Math.max(iterations.at(-1), 1), this.size.width);
    const places = (this.places = iterations.map(along));
    const end = Math.max(places.at(-1), 1);
    const range = [Math.min(...objectives), Math.max(...objectives)];
    const axes = { xName: this.player.say("iterations"), xTicks };
    this.plot([-0.03 * end, 1.03 * end], range, axes, (pixel, theme, box) => {
      const curve = places.map((place, f) => pixel(place, objectives[f]));
      const x = between(places, frame);
      const head = pixel(x, between(objectives, frame));
      const stairs = [curve[0]];
      let foot = null;
      if (bounds) {
        // An M-step lifts the bound from the last likelihood. An E-step lifts it to the new one.
        const closed = clamp(run.colourFrame(position) - whole + 1, 0, 1);
        const bound =
          frame > whole
            ? between([objectives[whole], bounds[whole + 1]], frame - whole)
            : between([bounds[whole], objectives[whole]], closed);
        foot = pixel(x, bound);
        for (let f = 1; f <= whole; f++) {
          stairs.push(pixel(places[f], bounds[f]), f < frame ? curve[f] : foot);
        }
        stairs.push(foot);
      }
      const flags = Object.keys(run.events).map((f) => `M${curve[f][0]} ${box.top + box.height - 8}l4 8h-8z`);
      return [
        { d: line(curve), stroke: theme.text, width: 2, opacity: 0.18 },
        { d: flags.join(""), fill: theme.event },
        { d: line(stairs), stroke: theme.bound, width: 2 },
        { d: line([...curve.slice(0, whole + 1), head]), stroke: theme.text, width: 2.5 },
        ...gapMarks(head, foot, theme),
      ];
    });
  }
}

export class BoundSlice extends Chart {
  constructor(player, number) {
    super(player, number, "slice");
  }

  draw(position) {
    const run = this.player.runs[this.number];
    if (!run.slices) return;
    // Each frame holds four rows: the grid, the likelihood, the touching bound and the lagging one.
    const samples = run.slices.length / run.frames / 4;
    const row = (f, which) => run.slices.subarray((4 * f + which) * samples, (4 * f + which + 1) * samples);
    const blend = (from, to, share) => from.map((value, i) => value + share * (to[i] - value));
    const frame = run.shapeFrame(position);
    const [from, to] = [Math.floor(frame), Math.ceil(frame)];
    const [grid, likelihood] = [0, 1].map((which) => blend(row(from, which), row(to, which), frame - from));
    const closed = clamp(run.colourFrame(position) - from + 1, 0, 1);
    const bound =
      to > from ? blend(row(from, 2), row(to, 3), frame - from) : blend(row(from, 3), row(from, 2), closed);

    const mean = run.components(frame)[run.sliced].x;
    const after = clamp(
      grid.findIndex((x) => x >= mean),
      1,
      samples - 1,
    );
    const at = after - clamp((grid[after] - mean) / (grid[after] - grid[after - 1]) || 0, 0, 1);
    const [high, low] = [Math.max(...likelihood), Math.min(...likelihood, between(bound, at))];
    const xName = this.player.say("along", { k: run.sliced + 1 });
    this.plot([grid[0], grid.at(-1)], [low - 0.15 * (high - low), high], { xName }, (pixel, theme, box) => {
      const trace = (values) => line([...grid].map((x, i) => pixel(x, values[i])));
      const [left] = pixel(mean, 0);
      const started = position > 0;
      return [
        {
          d: `M${left} ${box.top}v${box.height}`,
          stroke: this.player.film.palette[run.sliced],
          width: 2,
          dash: [4, 5],
        },
        { d: trace(likelihood), stroke: theme.text, width: 2.5 },
        { d: trace(bound), stroke: theme.bound, width: 2.5, opacity: Math.min(position, 1) },
        ...gapMarks(pixel(mean, between(likelihood, at)), started && pixel(mean, between(bound, at)), theme),
      ];
    });
  }
}
