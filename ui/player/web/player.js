// The player's state, and its conversation with Python.

import { Camera } from "./camera.js";
import { Controls } from "./controls.js";
import { el } from "../../modules/dom.js";
import { Run, readArrays, readHeader } from "./film.js";
import { viewValues } from "./link.js";
import { clamp } from "../../modules/numbers.js";
import { Outbox, isEdit } from "./outbox.js";
import { Pane } from "./pane.js";
import { Timeline } from "./timeline.js";

const LEAST_HEIGHT = 480;

export class Player {
  root = el(".player", { "aria-busy": "true" });
  timeline = new Timeline();
  camera = new Camera(this);
  outbox = new Outbox();
  controls = new Controls(this);
  page = location.pathname;
  panes = [];
  tool = "move";
  chosen = null;
  resume = true;
  sizes = new ResizeObserver(() => this.resize());

  say = (key, values = {}) => this.header.words[key].replace(/\{(\w+)\}/g, (_, name) => values[name]);

  /** Take a payload from Python. Only a new film is decoded. */
  async receive(bytes, send) {
    this.outbox.send = send;
    const [header, body] = readHeader(bytes);
    const ticket = (this.ticket = {});
    const fresh = header.film.id !== this.film?.id;
    const arrays = fresh ? await readArrays(header.film.arrays, body) : this.arrays;
    const arithmetic = await readArrays(header.inspected?.arrays ?? {}, body);
    if (ticket !== this.ticket || !this.root.isConnected) return;

    const before = this.header;
    const answered = this.outbox.answer(header.answered);
    Object.assign(this, { header, arrays, arithmetic, film: header.film });
    if (fresh) this.load(before, answered);
    if (header.opening.id !== before?.opening.id) this.open(header.opening);
    if (answered && !this.outbox.waiting) {
      for (const { stage } of this.panes) [stage.held, stage.sketch] = [null, []];
    }
    this.dress();
    this.draw();
    this.redraw();
    this.root.dataset.film = header.film.id;
    this.root.ariaBusy = null;
  }

  load(before, answered) {
    const { film, timeline } = this;
    this.runs = film.runs.map((run, number) => new Run(run, this.arrays, number));
    const [wasPlaying, wasAtEnd] = [timeline.playing, timeline.step === timeline.last];
    timeline.last = Math.max(...this.runs.map((run) => run.last));
    const edited = isEdit(answered);
    // The axes stay put while the user works on the picture.
    if (!answered && String(film.extent) !== String(before?.film.extent)) this.camera.window = film.extent;
    timeline.jump(edited || wasPlaying ? 0 : wasAtEnd ? Infinity : timeline.step);
    if (edited ? this.resume && !this.outbox.waiting : wasPlaying) timeline.toggle();
    if (this.panes.length !== this.runs.length) this.arrange();
  }

  open({ step, play, layers, hard, zoom }) {
    Object.assign(this, { layers: new Set(layers), hard, offer: null });
    this.camera.window = zoom ?? this.film.extent;
    this.timeline.jump(step ?? Infinity);
    if (play) this.timeline.toggle();
  }

  arrange() {
    this.panes = this.runs.map((_, number) => new Pane(this, number));
    this.root.classList.toggle("twin", this.panes.length > 1);
    const { tools, transport } = this.controls;
    this.root.replaceChildren(
      tools,
      ...this.panes.flatMap(({ picture, side }) => [picture, side]),
      transport,
    );
    this.sizes.disconnect();
    for (const { canvas } of this.panes.flatMap((pane) => pane.canvases)) this.sizes.observe(canvas);
  }

  dress() {
    const { header } = this;
    const offer = JSON.stringify([header.words.play, header.tools, header.layers, header.exports]);
    if (offer !== this.offer) this.controls.build();
    this.offer = offer;
    if (!header.tools.includes(this.tool)) this.tool = "move";
    this.root.classList.toggle("waiting", this.outbox.waiting);
    const style = getComputedStyle(this.root);
    const read = (name) => style.getPropertyValue(`--${name}`).trim();
    this.theme = { font: style.fontFamily, size: this.theme?.size };
    for (const name of ["text", "background", "bound", "gap", "event"]) this.theme[name] = read(name);
    for (const pane of this.panes) pane.dress();
    this.described = null;
    if (!this.panes[0].stage.size) {
      this.fill();
      this.resize();
    }
  }

  /** Take the height that is left of the first screen, unless Python names one. */
  fill() {
    let top = this.root.getBoundingClientRect().top;
    for (let node = this.root.getRootNode().host; node; node = node.parentElement) top += node.scrollTop;
    const most = Math.max(LEAST_HEIGHT, 0.8 * this.root.clientWidth);
    const height = this.header.height ?? `${Math.floor(clamp(innerHeight - top - 10, LEAST_HEIGHT, most))}px`;
    if (!document.fullscreenElement) this.root.style.setProperty("--height", height);
  }

  resize() {
    if (!this.root.isConnected) return; // leaving the page counts as a change of size
    this.theme.size = Math.round(0.93 * parseFloat(getComputedStyle(this.root).fontSize));
    for (const part of this.panes.flatMap((pane) => pane.canvases)) part.resize();
    this.draw();
  }

  draw() {
    const { timeline, root } = this;
    const state = [timeline.step, timeline.playing, this.tool].join();
    if (state !== this.described) {
      this.described = state;
      for (const pane of this.panes) pane.describe(timeline.step);
      this.controls.describe();
      Object.assign(root.dataset, { step: timeline.step, playing: timeline.playing, tool: this.tool });
    }
    const still = !timeline.moving && !this.camera.moving;
    for (const pane of this.panes) pane.draw(timeline.shown, { still });
    return still;
  }

  /** Draw on the next frame, and on every frame after it for as long as anything moves. */
  redraw() {
    if (this.frameRequest) return;
    let then = null;
    const frame = (now) => {
      this.timeline.advance(Math.min(now - (then ?? now - 16), 100));
      then = now;
      this.frameRequest = !this.root.isConnected || this.draw() ? null : requestAnimationFrame(frame);
    };
    this.frameRequest = requestAnimationFrame(frame);
  }

  set(changes) {
    Object.assign(this, changes);
    this.redraw();
  }

  use = (tool) => this.set({ tool });

  showLayer(name, on) {
    this.layers[on ? "add" : "delete"](name);
    for (const pane of this.panes) pane.dress();
    this.redraw();
  }

  togglePlay() {
    this.timeline.toggle();
    this.redraw();
  }

  stepBy(steps) {
    this.timeline.glide(this.timeline.step + steps);
    this.redraw();
  }

  seek(step) {
    this.timeline.jump(step);
    this.redraw();
  }

  /** Stop on the nearest whole step, which is what an edit applies to. */
  settle = () => this.seek(Math.round(this.timeline.position));

  inspect(index) {
    if (index !== null) this.ask("inspect", { row: this.arrays.rows[index] + 1 });
    else if (this.header.inspected) this.ask("inspect", { row: 0 });
  }

  undo() {
    if (this.header.undoable) this.ask("undo");
  }

  edit(kind, stage, details) {
    // An edit that waits behind another applies to the start of the run that the other brings.
    const waiting = this.outbox.messages.some(isEdit);
    this.ask(kind, {
      ...details,
      run: stage.number,
      frame: waiting ? 0 : stage.run.moment(this.timeline.step).frame,
    });
  }

  ask(kind, details = {}) {
    this.outbox.add({ ...details, kind, view: viewValues(this) });
    this.root.classList.add("waiting");
  }
}
