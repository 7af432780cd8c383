// One 3-D view: it draws what Python sends, and turns with the pointer and the keys.

import { el, fitCanvas } from "../modules/dom.js";
import { shape } from "../modules/labels.js";
import { clamp, resolved, significant } from "../modules/numbers.js";
import { box, margins } from "./box.js";
import { Camera } from "./camera.js";
import { Cloud } from "./cloud.js";
import { Surface } from "./surface.js";

const KINDS = { surface: Surface, cloud: Cloud };
const [RADIANS_A_PIXEL, NUDGE, CLOSER] = [0.009, 0.13, 1.25];
const KEYS = {
  ArrowLeft: (camera) => camera.orbit(NUDGE, 0),
  ArrowRight: (camera) => camera.orbit(-NUDGE, 0),
  ArrowUp: (camera) => camera.orbit(0, -NUDGE),
  ArrowDown: (camera) => camera.orbit(0, NUDGE),
  "+": (camera) => camera.magnify(CLOSER),
  "=": (camera) => camera.magnify(CLOSER),
  "-": (camera) => camera.magnify(1 / CLOSER),
  0: (camera) => camera.reset(),
};

const cameras = {}; // by kind
const views = new Map();

class View {
  constructor(parent) {
    this.box = shape("svg", {});
    [this.canvas, this.label] = [el("canvas"), el(".label")];
    const events = {
      onpointerdown: (event) => {
        if (event.button === 0) this.root.setPointerCapture(event.pointerId);
        if (event.isPrimary) this.last = this.place(event);
      },
      onpointermove: (event) => event.isPrimary && this.follow(event),
      onpointerup: (event) => this.point(...this.place(event)),
      onpointerleave: ({ pointerType }) => pointerType === "touch" || this.label.replaceChildren(),
      ondblclick: () => this.move(KEYS[0]),
      onwheel: (event) => (event.ctrlKey || event.metaKey) && this.wheel(event),
      onkeydown: (event) => {
        if (!KEYS[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
        event.preventDefault();
        this.move(KEYS[event.key]);
      },
    };
    this.root = el(".space", { tabindex: 0, role: "application", ...events }, this.box, this.canvas, this.label);
    parent.append(this.root);
    this.sizes = new ResizeObserver(() => this.root.clientWidth !== this.lens?.width && this.draw());
    this.sizes.observe(this.root);
  }

  show(text) {
    const space = JSON.parse(text);
    const camera = (cameras[space.kind] ??= new Camera(space.camera));
    Object.assign(this, { text, space, camera, content: new KINDS[space.kind](space) });
    this.root.style.height = `${space.height}px`;
    this.root.ariaLabel = `${space.axes.map(({ title }) => title).join(", ")}. ${space.help}`;
    this.draw();
  }

  draw() {
    const { width, height, ratio } = fitCanvas(this.canvas, Math.max(this.content.leastRatio, devicePixelRatio));
    if (!width) return;
    const em = parseFloat(getComputedStyle(this.root).fontSize);
    this.lens = this.camera.lens(width, height, this.space.tall, em, margins(this.space));
    this.label.replaceChildren();
    this.box.replaceChildren(...box(this.space, this.lens));
    this.content.draw(this.canvas.getContext("2d"), this.lens, ratio);
  }

  move(change) {
    change(this.camera);
    for (const view of views.values()) {
      if (view.camera !== this.camera) continue;
      view.frame ??= requestAnimationFrame(() => {
        view.frame = null;
        view.draw();
      });
    }
  }

  place({ clientX, clientY }) {
    const { left, top } = this.root.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  follow(event) {
    const [x, y] = this.place(event);
    if (!this.root.hasPointerCapture(event.pointerId)) return this.point(x, y);
    const [dx, dy] = [x - this.last[0], y - this.last[1]];
    this.last = [x, y];
    this.move((camera) => camera.orbit(-dx * RADIANS_A_PIXEL, dy * RADIANS_A_PIXEL));
  }

  wheel(event) {
    event.preventDefault();
    const place = this.place(event).map((at, n) => at - this.lens.centre[n] + this.camera.shift[n]);
    this.move((camera) => camera.magnify(Math.exp(clamp(-event.deltaY, -30, 30) / 120), place));
  }

  point(x, y) {
    const lines = this.content.pick(this.lens, x, y)?.map((share, n) => {
      const { title, range, resolution } = this.space.axes[n];
      const value = range[0] + share * (range[1] - range[0]);
      return `${title}: ${resolution ? resolved(value, resolution) : significant(value)}`;
    });
    this.label.textContent = lines?.join("\n") ?? "";
    const { offsetWidth: width, offsetHeight: height } = this.label;
    this.label.style.left = `${Math.max(0, x + 12 + width < this.lens.width ? x + 12 : x - 12 - width)}px`;
    this.label.style.top = `${clamp(y - height / 2, 0, this.lens.height - height)}px`;
  }
}

export default function ({ data, parentElement }) {
  if (!views.has(parentElement)) views.set(parentElement, new View(parentElement));
  const view = views.get(parentElement);
  if (data !== view.text) view.show(data);
  // Streamlit also calls this when one payload overtakes another.
  return () =>
    setTimeout(() => {
      if (view.root.isConnected) return;
      view.sizes.disconnect();
      views.delete(parentElement);
    });
}
