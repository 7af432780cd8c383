// Keeps one Plotly chart in step with the figure that Python sends, and with the room that it has.

// Plotly's tool bar speaks English only. Drag zooms, and a double click undoes it.
const CONFIG = { displayModeBar: false, showTips: false };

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
      if (isNew) node.on("plotly_click", ({ points }) => this.report(points[0].customdata));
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
