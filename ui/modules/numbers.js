// Numbers as text.

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

const RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹";
const minus = (text) => text.replace(/^-(?=[0.]*$)/, "").replace("-", "−");

function scientific(mantissa, power) {
  const raised = String(power)
    .replace("-", "⁻")
    .replace(/\d/g, (digit) => RAISED[digit]);
  return `${minus(mantissa)}×10${raised}`;
}

export function significant(value, digits = 3) {
  if (!Number.isFinite(value)) return "–";
  if (value === 0) return "0";
  const [mantissa, power] = value.toExponential(digits - 1).split("e");
  if (power < -3 || power > 6) return scientific(mantissa, Number(power));
  return minus(value.toFixed(Math.max(0, digits - 1 - power)));
}

export function fixed(value, decimals) {
  if (!Number.isFinite(value)) return "–";
  return Math.abs(value) < 1e13 ? minus(value.toFixed(decimals)) : significant(value, 5);
}

/** A coordinate, with the digits that tell apart values `resolution` apart. */
export function resolved(value, resolution) {
  const place = Math.floor(Math.log10(resolution) + 1e-9);
  if (place >= -5 && place <= 5) return fixed(value, Math.max(0, -place));
  if (Math.abs(value) < resolution / 2) return "0";
  return significant(value, clamp(Math.floor(Math.log10(Math.abs(value))) - place + 1, 1, 15));
}

/** e to the given power, even where that is too small for a float. */
export function fromLog(logarithm, digits = 4) {
  if (logarithm < -1e6) return "0";
  if (Math.abs(logarithm) < 700) return significant(Math.exp(logarithm), digits);
  const power = Math.floor(logarithm / Math.LN10);
  return scientific((10 ** (logarithm / Math.LN10 - power)).toFixed(1), power);
}

/** About `count` round values between two others, each with its label. */
export function ticks(low, high, count, least = 0) {
  const rough = Math.max((high - low) / Math.max(count, 1), least);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * ([1, 2, 5].find((size) => size * unit >= rough * 0.8) ?? 10);
  const first = Math.ceil(low / step);
  const length = clamp(Math.floor(high / step) - first + 1, 0, 50) || 0;
  return Array.from({ length }, (_, i) => [(first + i) * step, resolved((first + i) * step, step)]);
}
