// The formula of each half-step, typeset with plain HTML so that no font has to be fetched.

import { el } from "../../modules/dom.js";

const over = (above, below) => `<span class="fraction"><span>${above}</span><span>${below}</span></span>`;
const sub = (symbol, index) => `<i>${symbol}</i><sub>${index}</sub>`;
const sum = (index) => `<big>∑</big><sub>${index}</sub>`;
const [r, x, mu, count] = [sub("γ", "nk"), sub("x", "n"), sub("μ", "k"), sub("N", "k")];
const joint = (k) => `${sub("π", k)} N(${x} | ${sub("μ", k)}, Σ<sub>${k}</sub>)`;
const average = (divisor, index, term) => `${over(1, divisor)} ${sum(index)} ${r} ${term}`;
const outer = `(${x}−${mu})(${x}−${mu})<sup>T</sup>`;

const SOFT = [`${r} = ${over(joint("k"), `${sum("j")} ${joint("j")}`)}`];
const MEAN = `${mu} = ${average(count, "n", x)}`;
const COUNT = `${count} = ${sum("n")} ${r}`;
const FIRST = `${sub("π", "k")} = ${over(count, "<i>N</i>")}<span class="quad"></span>${MEAN}`;

const FORMULAS = {
  start: [`<i>p</i>(${x}) = ${sum("k")} ${joint("k")}`],
  start_kmeans: [`<i>J</i> = ${sum("n")} min<sub>k</sub> ‖${x}−${mu}‖²`],
  soft: SOFT,
  hard: [`${r} = 1 ⇔ <i>k</i> = arg max<sub>j</sub> ${joint("j")}`],
  nearest: [`${r} = 1 ⇔ <i>k</i> = arg min<sub>j</sub> ‖${x}−${sub("μ", "j")}‖²`],
  variational: [`${r} ∝ exp E[ ln ${joint("k")} ]`],
  means: [`${MEAN}<span class="quad"></span>${COUNT}`],
  VVV: [FIRST, `Σ<sub>k</sub> = ${average(count, "n", outer)}`],
  EEE: [FIRST, `Σ = ${average("<i>N</i>", "n,k", outer)}`],
  VVI: [FIRST, `${sub("σ", "kd")}² = ${average(count, "n", `(${sub("x", "nd")}−${sub("μ", "kd")})²`)}`],
  VII: [FIRST, `${sub("σ", "k")}² = ${average(`<i>D</i> ${count}`, "n", `‖${x}−${mu}‖²`)}`],
  family: [FIRST, `Σ<sub>k</sub> = arg max<sub>Σ</sub> ${sum("n,k")} ${r} ln N(${x} | ${mu}, Σ<sub>k</sub>)`],
  blended: [`<i>s</i> ← (1 − <i>η</i>) <i>s</i> + <i>η</i> ${sum("n")} ${r} (1, ${x}, ${x}${x}<sup>T</sup>)`],
  leap: [
    `<i>θ</i> ← ${sub("θ", 0)} + 2<i>a</i>(${sub("θ", 1)}−${sub("θ", 0)}) + <i>a</i>²(${sub("θ", 2)}−2${sub("θ", 1)}+${sub("θ", 0)})`,
  ],
  posterior: [`<i>q</i>(<i>θ</i>) ∝ <i>p</i>(<i>θ</i>) exp ${sum("n,k")} ${r} ln ${joint("k")}`],
};

export function formula(name) {
  const block = el(".formula", { "data-formula": name });
  block.innerHTML = FORMULAS[name].map((row) => `<div>${row}</div>`).join("");
  return block;
}
