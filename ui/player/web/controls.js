// The tool bar above the picture, and the transport bar below it.

import { button, el, icon, modal, table } from "../../modules/dom.js";
import { EXPORTS } from "./exports.js";

const SPEEDS = [0.25, 0.5, 1, 2, 4, 16];
const HELP = ["play", "step", "ends", "drag", "choose", "inspect", "zoom", "undo"];

function menu(name, label, items) {
  const summary = el(
    "summary",
    { "data-action": name, title: label },
    icon(name),
    el("span.word", {}, label),
  );
  return el("details.menu", {}, summary, el(".items", {}, items));
}

function toggle(name, label, checked, change) {
  const onchange = (event) => change(event.target.checked);
  return el("label", {}, el("input", { type: "checkbox", name, checked, onchange }), label);
}

export class Controls {
  tools = el(".tools");
  transport = el(".transport");

  constructor(player) {
    this.player = player;
  }

  /** Built anew when the language or what is on offer changes. */
  build() {
    const { player } = this;
    const { say, header, timeline } = player;
    const act = (name, action, options) => button(name, say(name), action, options);
    const group = (...buttons) => el(".group", {}, buttons);

    const layer = (name) =>
      toggle(name, say(`layer_${name}`), player.layers.has(name), (on) => player.showLayer(name, on));
    const layers = [
      ...header.layers.map(layer),
      el("hr"),
      toggle("hard", say("hard"), player.hard, (on) => player.set({ hard: on })),
      header.editable && toggle("resume", say("resume"), player.resume, (on) => player.set({ resume: on })),
    ];
    const exporter = (name) => {
      const run = () => {
        this.closeMenus();
        EXPORTS[name](player);
      };
      return act(`export_${name}`, run, { worded: true });
    };
    const help = () =>
      modal(
        player.root,
        say("help"),
        say("close"),
        table(
          [],
          HELP.map((name) => say(`help_${name}`).split("|")),
        ),
      );
    const fullscreen = () =>
      document.fullscreenElement ? document.exitFullscreen() : player.root.requestFullscreen();
    this.undo = act("undo", () => player.undo());
    this.reset = act("reset", () => player.ask("reset"));
    this.tools.replaceChildren(
      ...(header.editable
        ? [
            group(...header.tools.map((name) => act(name, () => player.use(name)))),
            group(this.undo, this.reset),
          ]
        : []),
      group(
        act("zoom_in", () => player.camera.zoom(1 / 1.5)),
        act("zoom_out", () => player.camera.zoom(1.5)),
        act("zoom_fit", () => player.camera.showAll()),
      ),
      el(".spacer"),
      menu("layers", say("layers"), layers),
      menu("share", say("share"), header.exports.map(exporter)),
      group(act("help", help), document.fullscreenEnabled && act("fullscreen", fullscreen)),
    );

    this.play = act("play", () => player.togglePlay());
    const oninput = () => player.seek(this.scrubber.valueAsNumber);
    this.scrubber = el("input", { type: "range", min: 0, "aria-label": say("scrub"), oninput });
    const speeds = SPEEDS.map((speed) =>
      el("option", { value: speed, selected: speed === timeline.speed }, `${speed}×`),
    );
    const onchange = ({ target }) => {
      timeline.speed = Number(target.value);
      target.blur();
    };
    this.transport.replaceChildren(
      act("first", () => player.seek(0)),
      act("back", () => player.stepBy(-1)),
      this.play,
      act("forward", () => player.stepBy(1)),
      act("last", () => player.seek(Infinity)),
      this.scrubber,
      el("select", { "aria-label": say("speed"), title: say("speed"), onchange }, speeds),
    );
  }

  closeMenus(except = []) {
    for (const open of this.tools.querySelectorAll("details[open]")) open.open = except.includes(open);
  }

  describe() {
    const { timeline, header, tool, say } = this.player;
    const face = timeline.playing ? "pause" : "play";
    // Swapping the icon between the press and the release of a click would lose the click.
    if (this.play.dataset.face !== face) {
      this.play.replaceChildren(icon(face));
      this.play.dataset.face = face;
      this.play.title = this.play.ariaLabel = say(face);
    }
    Object.assign(this.scrubber, { max: timeline.last, value: timeline.step });
    this.scrubber.ariaValueText = this.player.panes.at(-1).caption(timeline.step);
    this.undo.disabled = !header.undoable;
    this.reset.disabled = !header.resettable;
    for (const name of header.tools) {
      this.tools.querySelector(`[data-action=${name}]`).ariaPressed = String(name === tool);
    }
  }
}
