// Building elements. Text always goes in as text, never as markup.

export function el(spec, attributes = {}, ...children) {
  const [tag, ...classes] = spec.split(".");
  const node = document.createElement(tag || "div");
  if (classes.length) node.className = classes.join(" ");
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child != null && child !== false));
  return node;
}

const ICONS = {
  first: "M6 5v14M19 5l-9 7 9 7z",
  back: "M15 5l-7 7 7 7",
  play: "M7 4l13 8-13 8z",
  pause: "M7 5h3v14H7zM14 5h3v14h-3z",
  forward: "M9 5l7 7-7 7",
  last: "M18 5v14M5 5l9 7-9 7z",
  move: "M6 3l13 9-6 1.5L10 20z",
  add: "M12 3a9 9 0 100 18 9 9 0 000-18M12 8v8M8 12h8",
  remove: "M12 3a9 9 0 100 18 9 9 0 000-18M8 12h8",
  paint: "M20 4l-9 9M11 13c-3-1-5 1-5 3s-1 3-2 4c4 1 9-1 7-7",
  erase: "M9 20l-5-5L15 4l6 6-10 10zM9 10l6 6M9 20h11",
  undo: "M9 4L4 9l5 5M4 9h10a5.5 5.5 0 010 11h-4",
  reset: "M4 4v6h6M4.5 10A8 8 0 1 1 4.6 15",
  zoom_in: "M10 3a7 7 0 100 14 7 7 0 000-14M15 15l6 6M10 7v6M7 10h6",
  zoom_out: "M10 3a7 7 0 100 14 7 7 0 000-14M15 15l6 6M7 10h6",
  zoom_fit: "M4 11l8-7 8 7M6 10v10h12V10",
  layers: "M12 4l9 5-9 5-9-5zM3 14l9 5 9-5",
  share: "M12 4v11M7 10l5 5 5-5M5 20h14",
  fullscreen: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  code: "M8 7l-5 5 5 5M16 7l5 5-5 5",
  close: "M6 6l12 12M18 6L6 18",
  help: "M9 9a3 3 0 115 2.3c-1 .8-2 1.3-2 3M12 18.5v.01",
};

export function icon(name) {
  const holder = el("span.icon", { "aria-hidden": "true" });
  holder.innerHTML = `<svg viewBox="0 0 24 24"><path d="${ICONS[name]}"/></svg>`;
  return holder;
}

/** A click with a pointer leaves no focus behind, so that Space still means play. */
export function button(name, label, action, { worded = false } = {}) {
  const onclick = (event) => {
    if (event.detail) event.currentTarget.blur();
    action();
  };
  const attributes = { type: "button", "data-action": name, title: label, "aria-label": label };
  return el("button", { ...attributes, onclick }, name in ICONS && icon(name), worded && label);
}

export const swatch = (colour) => el("span.swatch", { style: `background:${colour}` });

export function table(head, rows) {
  const line = (tag) => (cells) =>
    el(
      "tr",
      {},
      cells.map((cell) => el(tag, {}, cell)),
    );
  return el("table", {}, el("thead", {}, line("th")(head)), el("tbody", {}, rows.map(line("td"))));
}

export function modal(parent, title, closeLabel, ...content) {
  const close = button("close", closeLabel, () => dialog.close());
  const onclick = (event) => event.target === dialog && dialog.close();
  const dialog = el(
    "dialog",
    { onclick, onclose: () => dialog.remove(), "aria-label": title },
    el("header", {}, el("strong", {}, title), close),
    el(".body", { tabindex: 0 }, content),
  );
  parent.append(dialog);
  dialog.showModal();
}

/** Match a canvas's pixels to its size on this screen. Gives that size, and the pixel ratio. */
export function fitCanvas(canvas, ratio = devicePixelRatio) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  canvas.width = Math.max(1, Math.round(width * ratio));
  canvas.height = Math.max(1, Math.round(height * ratio));
  return { width, height, ratio };
}
