// Keeps one Plotly chart in step with the figure that Python sends, and with the room that it has.

import { drawPanels, panelMargins } from "./panels.js";

// Plotly's tool bar speaks English only. Its double click would go back to an earlier figure's axes.
const CONFIG = { displayModeBar: false, showTips: false, doubleClick: false };

const LAYERS = 4; // a path does not darken where it overlaps itself, but layers of them do

const path = (kind, d, colour, width, opacity = 1) =>
  `<path class="${kind}" d="${d}" stroke="${colour}" stroke-width="${width}" stroke-opacity="${opacity}"
    fill="none" stroke-linecap="round" stroke-linejoin="round" vector-effect="non-scaling-stroke"/>`;

function cloud({ color, colorscale, size, opacity }, points, places) {
  const layers = Array.from({ length: LAYERS }, () => ({}));
  places.forEach((place, n) => {
    const [layer, colour] = [layers[n % LAYERS], place && (colorscale?.[points[n].mc][1] ?? color)];
    if (place) layer[colour] = `${layer[colour] ?? ""}M${place}h0`;
  });
  return layers.flatMap(Object.entries).map(([colour, d]) => path("cloud", d, colour, size, opacity));
}

function bundle(strokes, places) {
  return strokes.map(({ color, width, size }) => {
    const steps = places.splice(0, size).map((place, n, own) => place && (own[n - 1] ? "L" : "M") + place);
    return path("strand", steps.join(""), color, width);
  });
}

// Plotly is slow with an element for each point, or a trace for each line. A few paths serve instead.
function drawPaths({ calcdata, _fullLayout: layout }) {
  for (const points of calcdata) {
    const { trace, node3 } = points[0];
    const drawn = trace.type === "scatter" && trace.visible === true && node3?.node();
    if (!drawn) continue;
    const group = drawn.querySelector(".points");
    group.querySelectorAll(".cloud, .strand").forEach((stale) => stale.remove());
    const strokes = trace.meta?.strokes;
    drawn.querySelector(".lines").style.display = strokes ? "none" : "";
    if (!strokes && trace.meta !== "cloud") continue;
    const [across, up] = [trace.xaxis, trace.yaxis].map((id) => layout[`${id[0]}axis${id.slice(1)}`]);
    const places = points.map(({ x, y }) => {
      const place = [across.c2p(x), up.c2p(y)];
      return place.every(Number.isFinite) ? place.join() : "";
    });
    group.innerHTML = (strokes ? bundle(strokes, places) : cloud(trace.marker, points, places)).join("");
  }
}

function complete(node) {
  drawPaths(node);
  if (node.layout.meta) drawPanels(node);
}

class Plot {
  constructor(parent) {
    this.node = parent.appendChild(document.createElement("div"));
    this.drawing = Promise.resolve();
    this.watcher = new ResizeObserver(() => this.width !== parent.clientWidth && this.redraw());
    this.watcher.observe(parent);
  }

  // Plotly writes a zoom into the figure that it is given, so each showing parses its own.
  show(text) {
    Object.assign(this, { text, figure: JSON.parse(text) });
    this.redraw();
  }

  redraw() {
    this.due ||= this.drawing = this.drawing.finally(() => this.draw());
    this.node.ariaBusy = "true";
  }

  async draw() {
    await import(new URL(this.figure.library, document.baseURI));
    const { node, figure } = this;
    const isNew = !node.on;
    this.due = null;
    if ((this.width = node.parentElement?.clientWidth)) {
      const layout = { ...figure.layout, width: this.width };
      if (layout.meta) layout.margin = panelMargins(layout, this.width);
      await Plotly.react(node, figure.data, layout, CONFIG);
      if (isNew) {
        node.on("plotly_click", ({ points }) => this.report(points[0].customdata));
        node.on("plotly_doubleclick", () => this.show(this.text));
        node.on("plotly_afterplot", () => complete(node));
        complete(node);
      }
    }
    if (!this.due) node.ariaBusy = null;
  }

  remove() {
    this.watcher.disconnect();
    window.Plotly?.purge(this.node);
  }
}

export default function ({ data, parentElement, setTriggerValue }) {
  const plot = (parentElement.plot ??= new Plot(parentElement));
  plot.report = (point) => plot.figure.clickable && point !== undefined && setTriggerValue("click", point);
  if (data !== plot.text) plot.show(data);
  // Streamlit also calls this when one figure overtakes another.
  return () => parentElement.isConnected || plot.remove();
}
