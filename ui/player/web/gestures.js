// What mouse, pen and fingers do on a stage. A gesture is {move, end}; what it changes goes to Python.

import { BADGE } from "./figures.js";
import { circle } from "./marks.js";
import { clamp } from "../../modules/numbers.js";

const BRUSH = 22;
const CLICK_SLACK = 4;
const MOST_STROKE = 5000; // places in one stroke; ui/player/editing.py takes no more

const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

function toSegment([x, y], [ax, ay], [bx, by]) {
  const along = clamp(
    ((x - ax) * (bx - ax) + (y - ay) * (by - ay)) / ((bx - ax) ** 2 + (by - ay) ** 2 || 1),
    0,
    1,
  );
  return distance([x, y], [ax + along * (bx - ax), ay + along * (by - ay)]);
}

/** The component under a pixel, and whether it is held by its mean or by its outline. */
function grasp(stage, at, slack) {
  if (!stage.player.header.editable) return null;
  const nearest = (part, reach, measure) => {
    const distances = stage.figures.map(measure);
    const k = distances.lastIndexOf(Math.min(...distances));
    return distances[k] <= reach ? { k, part } : null;
  };
  const mean = nearest("mean", BADGE + slack, ({ centre }) => distance(centre, at));
  if (mean || !stage.shapeable) return mean;
  const toOutline = ({ outline }) =>
    Math.min(...outline.slice(1).map((end, i) => toSegment(at, outline[i], end)));
  return nearest("outline", slack, toOutline);
}

/** The linear map, in the data's units, that turns and stretches one offset from a mean into another. */
function warpBetween(from, to, scale, flat) {
  if (flat)
    return [
      [clamp(Math.abs(to[0] / from[0]) || 0, 0.02, 50), 0],
      [0, 1],
    ];
  const [before, after] = [from, to].map(([x, y]) => Math.atan2(y, x));
  const stretch = Math.max(Math.hypot(...to), 3) / Math.max(Math.hypot(...from), 3);
  const [c0, s0, c1, s1] = [Math.cos(before), Math.sin(before), Math.cos(after), Math.sin(after)];
  const aspect = scale.perY / scale.perX;
  return [
    [stretch * c1 * c0 + s1 * s0, (stretch * c1 * s0 - s1 * c0) * aspect],
    [(stretch * s1 * c0 - c1 * s0) / aspect, stretch * s1 * s0 + c1 * c0],
  ];
}

function warped(component, [[a, b], [c, d]]) {
  const { xx, xy, yy, height } = component;
  return {
    ...component,
    xx: a * a * xx + 2 * a * b * xy + b * b * yy,
    xy: a * c * xx + (a * d + b * c) * xy + b * d * yy,
    yy: c * c * xx + 2 * c * d * xy + d * d * yy,
    height: height - Math.log(Math.abs(a * d - b * c)),
  };
}

/** Hold a component. `shift` and `warp` preview a change, and `end` sends it. */
export function holding(stage, k) {
  const { player } = stage;
  player.settle();
  const component = stage.run.components(stage.run.moment(player.timeline.step).frame)[k];
  let warp = [
    [1, 0],
    [0, 1],
  ];
  return {
    component,
    shift(right, down) {
      const [x, y] = [component.x + right / stage.scale.perX, component.y + down / stage.scale.perY];
      stage.held = { ...component, x, y };
    },
    warp(map) {
      stage.held = warped(component, (warp = map));
    },
    end() {
      if (stage.held) player.edit("reshape", stage, { k, centre: [stage.held.x, stage.held.y], warp });
    },
  };
}

function dragging(stage, { k, part }, from) {
  const hand = holding(stage, k);
  const offset = ([left, top]) => {
    const [x, y] = stage.scale.pixel(hand.component.x, hand.component.y);
    return [left - x, top - y];
  };
  const move = (to) => {
    if (part === "mean") hand.shift(to[0] - from[0], to[1] - from[1]);
    else hand.warp(warpBetween(offset(from), offset(to), stage.scale, stage.player.film.flat));
  };
  return { move, end: hand.end };
}

function panning(stage, from) {
  let last = from;
  return {
    move(to) {
      stage.player.camera.pan((last[0] - to[0]) / stage.scale.perX, (last[1] - to[1]) / stage.scale.perY);
      last = to;
    },
    end() {},
  };
}

/** One of two fingers has moved. What lay midway between them stays there. */
function pinch(stage, from, to, other) {
  const { camera } = stage.player;
  const midway = (finger) => finger.map((each, axis) => (each + other[axis]) / 2);
  panning(stage, midway(from)).move(midway(to));
  stage.measure();
  camera.zoom(distance(from, other) / Math.max(distance(to, other), 1), stage.scale.value(...midway(to)));
  stage.measure(); // the other finger may move before the next frame
}

/** A stroke. `dab` turns each place on it into the places to report; `mark` shows one of those. */
function stroking(stage, from, kind, dab, mark) {
  const { player, scale } = stage;
  player.settle();
  const places = [];
  const preview = { ...mark, d: "" };
  stage.sketch.push(preview);
  const touch = (at) => {
    if (places.length >= MOST_STROKE) return;
    const place = dab(at);
    places.push(scale.value(...place));
    preview.d += circle(...place, mark.radius);
  };
  let last = from;
  touch(from);
  return {
    move(to) {
      const count = Math.floor(distance(last, to) / 4);
      for (let i = 1; i <= count; i++)
        touch(last.map((start, axis) => start + ((to[axis] - start) * i) / count));
      if (count) last = to;
    },
    end: () => player.edit(kind, stage, { places, radii: [BRUSH / scale.perX, -BRUSH / scale.perY] }),
  };
}

/** A click puts one point exactly there, and a stroke sprays them. */
function painting(stage, from) {
  const scatter = () => (Math.random() + Math.random() + Math.random() - 1.5) * BRUSH;
  const dab = (at) => (at === from ? at : [at[0] + scatter(), at[1] + scatter()]);
  return stroking(stage, from, "paint", dab, { fill: stage.player.film.neutral, radius: stage.dots.radius });
}

const erasing = (stage, from) =>
  stroking(stage, from, "erase", (at) => at, {
    fill: stage.player.theme.background,
    opacity: 0.85,
    radius: BRUSH,
  });

const STROKES = { paint: painting, erase: erasing };

const CLICKS = {
  move(stage, at, slack, grasped) {
    stage.player.chosen = grasped?.part === "mean" ? grasped.k : null;
    if (stage.player.chosen === null) stage.player.inspect(stage.pointAt(at, slack));
  },
  add(stage, at) {
    stage.player.settle();
    stage.player.edit("add", stage, { centre: stage.scale.value(...at) });
    stage.player.use("move");
  },
  remove(stage, at, slack, grasped) {
    if (!grasped) return;
    stage.player.settle();
    stage.player.edit("remove", stage, { k: grasped.k });
    stage.player.use("move");
  },
};

export function listen(stage) {
  const { canvas, player } = stage;
  const pointers = new Map();
  let [press, gesture] = [null, null];
  const place = ({ clientX, clientY }) => {
    const { left, top } = canvas.getBoundingClientRect();
    return [clientX - left, clientY - top];
  };
  const slackOf = (event) => (event.pointerType === "touch" ? 14 : 6);
  const abandon = () => {
    if (gesture) [stage.held, stage.sketch] = [null, []];
    press = gesture = null;
  };
  const on = (type, handle) =>
    canvas.addEventListener(
      type,
      (event) => {
        if (press?.byPen && event.pointerType === "touch") return; // the palm that holds it
        handle(event);
        player.redraw();
      },
      { passive: false },
    );

  on("pointerdown", (event) => {
    if (event.button) return;
    const at = place(event);
    canvas.setPointerCapture(event.pointerId);
    if (event.pointerType === "pen") {
      pointers.clear();
      abandon();
    }
    pointers.set(event.pointerId, at);
    if (pointers.size > 1) return abandon();
    press = { at, grasped: grasp(stage, at, slackOf(event)), byPen: event.pointerType === "pen" };
    gesture = STROKES[player.tool]?.(stage, at);
  });
  on("pointermove", (event) => {
    const at = place(event);
    if (pointers.size === 2 && pointers.has(event.pointerId)) {
      const other = [...pointers].find(([id]) => id !== event.pointerId)[1];
      pinch(stage, pointers.get(event.pointerId), at, other);
    } else if (press) {
      if (!gesture && distance(at, press.at) > CLICK_SLACK) {
        gesture = press.grasped ? dragging(stage, press.grasped, press.at) : panning(stage, press.at);
      }
      gesture?.move(at);
    } else {
      const grasped = grasp(stage, at, slackOf(event));
      stage.hovered = grasped?.k;
      canvas.dataset.over = grasped?.part ?? (stage.pointAt(at, 3) === null ? "" : "point");
    }
    if (pointers.has(event.pointerId)) pointers.set(event.pointerId, at);
  });
  on("pointerup", (event) => {
    pointers.delete(event.pointerId);
    if (gesture) gesture.end();
    else if (press) CLICKS[player.tool](stage, press.at, slackOf(event), press.grasped);
    press = gesture = null;
  });
  on("pointercancel", (event) => {
    pointers.delete(event.pointerId);
    abandon();
  });
  // One finger on the background scrolls the page. On anything else, it belongs to the picture.
  on("touchstart", (event) => {
    if (event.touches.length > 1 || gesture || press?.grasped) event.preventDefault();
  });
  on("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey && !document.fullscreenElement) return;
    event.preventDefault();
    player.camera.zoom(Math.exp(clamp(event.deltaY, -30, 30) / 120), stage.scale.value(...place(event)));
  });
  on("dblclick", () => player.tool === "move" && player.camera.showAll());
}
