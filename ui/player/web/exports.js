// Taking the picture away. PNG and SVG are made here; Python makes the GIF, the CSV and the scene.

import { el } from "../../modules/dom.js";
import { paint, svgMark, svgNode } from "./marks.js";

const STRIP = 36; // the caption above each picture
const GIF_WIDTH = 640;
const GIF_STEPS = 25;

function save(blob, name) {
  const href = URL.createObjectURL(blob);
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function layout(player, step) {
  const { width, height } = player.panes[0].stage.size;
  const notes = (pane) =>
    [...pane.legend.children]
      .slice(0, 2)
      .map((note) => note.textContent)
      .join(" · ");
  const marks = player.panes.flatMap((pane, i) => {
    const look = { fill: player.theme.text, x: i * width + 10 };
    return [
      { ...look, text: pane.caption(step), y: STRIP / 2, size: Math.min(16, width / 32), bold: true },
      { ...look, text: notes(pane), y: STRIP + height + 9, size: 12, opacity: 0.75 },
    ];
  });
  return { each: width, width: width * player.panes.length, height: height + STRIP + 22, marks };
}

function poster(player, position, pixelsWide) {
  const { each, width, height, marks } = layout(player, Math.ceil(position));
  const zoom = pixelsWide(width) / width;
  const canvas = el("canvas", { width: Math.round(width * zoom), height: Math.round(height * zoom) });
  const context = canvas.getContext("2d");
  context.fillStyle = player.theme.background;
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.scale(zoom, zoom);
  paint(context, marks, player.theme);
  player.panes.forEach(({ stage }, i) => {
    stage.resize(zoom);
    stage.draw(position, { still: true, bare: true });
    context.drawImage(stage.canvas, i * each, STRIP, stage.size.width, stage.size.height);
    stage.resize();
  });
  player.redraw();
  return canvas;
}

function drawing(player) {
  const { step } = player.timeline;
  const { each, width, height, marks } = layout(player, step);
  const pictures = player.panes.map(({ stage }, i) =>
    svgNode("g", { transform: `translate(${i * each} ${STRIP})` }, stage.svg(step)),
  );
  const look = { "font-family": player.theme.font, "stroke-linejoin": "round", "stroke-linecap": "round" };
  const ground = svgNode("rect", { width, height, fill: player.theme.background });
  const root = svgNode(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}`, ...look },
    ground,
    ...pictures,
    ...marks.map(svgMark),
  );
  return new XMLSerializer().serializeToString(root);
}

/** The first half-steps one by one, with each M-step gliding; then a few leaps to the end. */
function storyboard(last) {
  const shots = [];
  for (let step = 0; step <= Math.min(last, GIF_STEPS); step++) {
    if (step && step % 2 === 0) shots.push([step - 0.75, 70], [step - 0.6, 70], [step - 0.45, 70]);
    shots.push([step, 500]);
  }
  for (let leap = 1, step = GIF_STEPS; step < last; leap++) {
    step = Math.min(last, Math.round(GIF_STEPS * (last / GIF_STEPS) ** (leap / 8)) | 1);
    if (step > shots.at(-1)[0]) shots.push([step, 250]);
  }
  shots.at(-1)[1] = 2000;
  return shots;
}

/** Python offers its file in a dialog, which a full-screen player would hide. */
function order(player, kind, details) {
  if (document.fullscreenElement) document.exitFullscreen();
  player.ask(kind, details);
}

export const EXPORTS = {
  png(player) {
    poster(player, player.timeline.step, (width) => 2 * width).toBlob((blob) => save(blob, "em-frame.png"));
  },
  svg(player) {
    save(new Blob([drawing(player)], { type: "image/svg+xml" }), "em-frame.svg");
  },
  async gif(player) {
    player.settle();
    player.root.classList.add("waiting");
    const shots = storyboard(player.timeline.last);
    const frames = [];
    for (const [position] of shots) {
      const canvas = poster(player, position, (width) =>
        Math.min(width, GIF_WIDTH * player.panes.length ** 0.6),
      );
      frames.push(canvas.toDataURL("image/webp", 0.95).split(",")[1]);
      await new Promise(setTimeout);
    }
    order(player, "gif", { frames, durations: shots.map(([, duration]) => duration) });
  },
  csv: (player) => order(player, "csv"),
  scene: (player) => order(player, "scene"),
};
