// One run on the screen: its picture, and the words and numbers that keep in step with it.

import { BoundSlice, Climb } from "./curves.js";
import { button, el, modal, swatch, table } from "../../modules/dom.js";
import { formula } from "./formulas.js";
import { listen } from "./gestures.js";
import { inspectorCard } from "./inspector.js";
import { fixed, resolved, significant } from "../../modules/numbers.js";
import { Stage } from "./stage.js";

const byFinger = matchMedia("(pointer: coarse)");

export class Pane {
  constructor(player, number) {
    Object.assign(this, { player, number });
    this.stage = new Stage(player, number);
    this.climb = new Climb(player, number);
    this.slice = new BoundSlice(player, number);
    this.canvases = [this.stage, this.climb, this.slice];
    listen(this.stage);
    for (const part of ["heading", "story", "readout", "status", "parameters", "legend", "inspector"]) {
      this[part] = el(`.${part}`);
    }
    this.picture = el(
      ".picture",
      {},
      el(".frame", {}, this.stage.canvas, this.legend),
      this.slice.canvas,
      this.inspector,
    );
    this.side = el(
      ".side",
      {},
      this.heading,
      this.story,
      this.readout,
      this.climb.canvas,
      this.status,
      this.parameters,
    );
  }

  get run() {
    return this.player.runs[this.number];
  }

  get words() {
    return this.player.header.runs[this.number];
  }

  draw(position, options) {
    this.stage.draw(position, options);
    this.climb.draw(position);
    this.slice.draw(position);
  }

  /** The title of a step, and the step's name. */
  title(step) {
    const { kind, iteration, ended } = this.run.moment(step);
    const { say } = this.player;
    const name = say(`${this.run.gaussian ? "step" : "kmeans_step"}_${kind}`);
    return [ended ? say("result") : kind === "start" ? "" : say("iteration", { iteration }), name];
  }

  caption(step) {
    const { objective } = this.run.moment(step);
    const name = this.player.runs.length > 1 && this.words.name;
    return [name, ...this.title(step), `${this.words.objective} ${this.amount(objective)}`]
      .filter(Boolean)
      .join(" · ");
  }

  amount(value) {
    return this.run.gaussian || Math.abs(value) >= 10 ? fixed(value, 2) : significant(value, 4);
  }

  describe(step) {
    const { player, run, words } = this;
    const moment = run.moment(step);
    const [title, name] = this.title(step);
    const code =
      moment.kind !== "start" &&
      button("code", player.say("code"), () => this.showCode(moment.kind), { worded: true });
    this.side.dataset.kind = moment.kind;
    this.heading.replaceChildren(
      ...[
        player.runs.length > 1 && el("strong", {}, words.name),
        el("span.chip", {}, name),
        el("span.title", {}, title),
        code,
      ].filter(Boolean),
    );
    this.story.replaceChildren(el("p", {}, words.stories[moment.kind]), formula(run.formulas[moment.kind]));
    this.readout.replaceChildren(...this.figures(moment, step));
    this.readout.classList.toggle("long", Math.abs(run.objectives[0]) >= 1e5);
    const events = words.events[run.events[moment.frame]];
    const news = [
      events && el("span.event", {}, `▲ ${events}`),
      moment.ended && el("span", {}, words.stop),
    ].filter(Boolean);
    const tool = player.tool === "move" && byFinger.matches ? "touch" : player.tool;
    const hint = el("span.hint", {}, player.say(`hint_${player.header.editable ? tool : "watch"}`));
    this.status.replaceChildren(...(news.length && player.tool === "move" ? news : [hint]));
    this.parameters.replaceChildren(this.parameterTable(moment.frame));
    this.inspector.replaceChildren(...inspectorCard(this, moment));
    this.stage.canvas.setAttribute("aria-label", this.caption(step));
    this.climb.canvas.setAttribute("aria-label", words.objective);
    this.slice.canvas.setAttribute("aria-label", player.say("bound"));
  }

  figures({ objective, bound }, step) {
    const { say } = this.player;
    const { run } = this;
    const figure = (name, label, value) =>
      el(`.figure.${name}`, {}, el("small", {}, label), el("b", {}, value));
    const first = figure("objective", this.words.objective, this.amount(objective));
    if (run.scores) {
      const [from, to, share] = run.bracket(run.colourFrame(step));
      const scores = run.scores[share < 0.5 ? from : to] ?? [NaN, NaN];
      return [
        first,
        figure("purity", say("purity"), fixed(scores[0], 4)),
        figure("ari", say("ari"), fixed(scores[1], 4)),
      ];
    }
    if (!run.bounds) return [first];
    // The gap is shown as the difference of the two rounded numbers, so that the line adds up.
    const gap = bound === null ? NaN : Math.max(objective.toFixed(2) - bound.toFixed(2), 0);
    const sign = (text) => el("span.sign", {}, text);
    return [
      first,
      sign("="),
      figure("bound", say("bound"), fixed(bound ?? NaN, 2)),
      sign("+"),
      figure("gap", say("gap"), fixed(gap, 2)),
    ];
  }

  parameterTable(frame) {
    const { film, say } = this.player;
    const [x0, x1, y0, y1] = film.extent;
    const spans = [x1 - x0, y1 - y0];
    const [fineX, fineY] = spans.map((span) => (film.equal ? Math.max(...spans) : span) / 500);
    const pair = (x, y) => (film.flat ? x : `${x}, ${y}`);
    const rows = this.run
      .components(frame)
      .map((c) => [
        [swatch(film.palette[c.k]), String(c.k + 1)],
        fixed(c.weight, 3),
        pair(resolved(c.x, fineX), resolved(c.y, fineY)),
        pair(significant(Math.sqrt(c.xx)), significant(Math.sqrt(c.yy))),
        ...(film.flat ? [] : [fixed(c.xy / Math.sqrt(c.xx) / Math.sqrt(c.yy), 2)]),
      ]);
    return table(["", say("weight"), say("mean"), say("deviation"), ...(film.flat ? [] : ["ρ"])], rows);
  }

  /** What does not change from step to step. */
  dress() {
    const { header, film, layers, say } = this.player;
    const truths = layers.has("truth") ? header.truths : [];
    const notes = [
      this.run.gaussian && layers.has("ellipses") && say(film.flat ? "bells" : "coverage"),
      ...header.notes,
      header.resettable && say("own_start"),
    ];
    this.legend.replaceChildren(
      ...notes.filter(Boolean).map((note) => el("span", {}, note)),
      ...truths.map(([name, k]) => el("span", {}, swatch(film.palette[k]), name)),
    );
    this.slice.canvas.hidden = !this.run.slices;
  }

  showCode(kind) {
    const { say, root } = this.player;
    const listings = this.words.code[kind].map(([file, source]) => [
      el("small", {}, file),
      el("pre", {}, source),
    ]);
    modal(root, say("code_title"), say("close"), ...listings.flat());
  }
}
