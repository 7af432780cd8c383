// Keeps one Plotly chart in step with the figure that Python sends, and with the room that it has.

// Plotly's tool bar speaks English only. Drag zooms, and a double click undoes it.
const CONFIG = { displayModeBar: false, showTips: false };

const LAYERS = 4; // a path does not darken where it overlaps itself, but layers of them do

// Plotly gives each point an element of its own, which is slow. A cloud gets a few paths instead.
function drawClouds({ calcdata, _fullLayout: layout }) {
  for (const points of calcdata) {
    const { trace, node3 } = points[0];
    const group = trace.visible === true && node3?.node()?.querySelector(".points");
    if (!group) continue;
    group.querySelectorAll(".cloud").forEach((path) => path.remove());
    if (trace.meta !== "cloud") continue;
    const [across, up] = [trace.xaxis, trace.yaxis].map((id) => layout[`${id[0]}axis${id.slice(1)}`]);
    const { color, colorscale, size, opacity } = trace.marker;
    const layers = Array.from({ length: LAYERS }, () => ({}));
    points.forEach(({ x, y, mc }, n) => {
      if (x === undefined || y === undefined) return;
      const [layer, colour] = [layers[n % LAYERS], colorscale?.[mc][1] ?? color];
      layer[colour] = `${layer[colour] ?? ""}M${across.c2p(x)},${up.c2p(y)}h0`;
    });
    const look = `stroke-width="${size}" stroke-opacity="${opacity}" stroke-linecap="round"`;
    group.innerHTML = layers
      .flatMap(Object.entries)
      .map(([colour, d]) => `<path class="cloud" d="${d}" stroke="${colour}" ${look} vector-effect="non-scaling-stroke"/>`)
      .join("");
  }
}

class Plot {
  constructor(parent) {
    this.node = parent.appendChild(document.createElement("div"));
    this.drawing = Promise.resolve();
    this.watcher = new ResizeObserver(() => this.width !== parent.clientWidth && this.redraw());
    this.watcher.observe(parent);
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
      await Plotly.react(node, figure.data, { ...figure.layout, width: this.width }, CONFIG);
      if (isNew) {
        node.on("plotly_click", ({ points }) => this.report(points[0].customdata));
        node.on("plotly_afterplot", () => drawClouds(node));
        drawClouds(node);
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
  if (data !== plot.text) {
    Object.assign(plot, { text: data, figure: JSON.parse(data) });
    plot.redraw();
  }
  // Streamlit also calls this when one figure overtakes another.
  return () => parentElement.isConnected || plot.remove();
}
