// One row's arithmetic in the E-step whose colours are showing. Every number comes from Python.

import { button, el, swatch, table } from "../../modules/dom.js";
import { fixed, fromLog, significant } from "../../modules/numbers.js";

const MOST_LISTED = 8; // of more components, the likeliest; the sum is still of all

const probability = (log) => (log < Math.log(5e-5) ? fromLog(log, 2) : fixed(Math.exp(log), 4));

export function inspectorCard(pane, moment) {
  const { player, run, number } = pane;
  const { header, film, say } = player;
  const { inspected } = header;
  if (!inspected) return [];
  const frame = moment.kind === "m" ? moment.frame - 1 : moment.frame;
  // A frame holds ln N, ln πN and ln r of each component, and then ln Σ πN.
  const stride = 3 * run.width + 1;
  const numbers = player.arithmetic[`arithmetic${number}`].subarray(frame * stride, (frame + 1) * stride);
  const all = run.components(frame);
  const merit = ({ k }) => numbers[3 * k + 1];
  const listed = [...all].sort((a, b) => merit(b) - merit(a)).slice(0, MOST_LISTED);
  const rows = all
    .filter((each) => listed.includes(each))
    .map(({ k, weight }) => {
      const [first, product, share] = numbers.subarray(3 * k, 3 * k + 3);
      const terms = run.gaussian
        ? [fixed(weight, 4), fromLog(first), fromLog(product)]
        : [significant(first, 4)];
      return [[swatch(film.palette[k]), String(k + 1)], ...terms, el("b", {}, probability(share))];
    });
  if (all.length > MOST_LISTED) rows.push(["…"]);
  const head = run.gaussian ? ["π", "N(x)", "π·N(x)", "γ"] : ["‖x−μ‖²", "γ"];
  const total = run.gaussian
    ? [[say("sum"), "", "", el("b.sum", {}, fromLog(numbers.at(-1))), fixed(1, 4)]]
    : [];
  const [x0, x1] = player.camera.window;
  pane.inspector.dataset.side = inspected.place[0] > (x0 + x1) / 2 ? "left" : "right";
  const title = say("row", { row: inspected.row, iteration: run.iterations[frame] + 1 });
  return [
    el(
      "header",
      {},
      el("strong", {}, title),
      button("close", say("close"), () => player.inspect(null)),
    ),
    el(
      "p",
      {},
      `x = (${inspected.cells.map((cell) => significant(cell ?? NaN, 4)).join(", ")}${inspected.more ? ", …" : ""})`,
    ),
    table(["", ...head], [...rows, ...total]),
  ];
}
