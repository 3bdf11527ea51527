// Numbers and times, in the words of `temperament_runtime::text`. `test/wording.json` holds both
// to the same results.

export const DAY = 86400;

/** A score or a level: two decimals, and at least three digits. @param {Amount | undefined} value */
export function figure(value) {
  if (value === null || value === undefined) return "–";
  let wholeDigits = 1;
  while (wholeDigits < 9 && Math.abs(value) >= 10 ** wholeDigits) wholeDigits++;
  return significant(value, wholeDigits + 2);
}

/** Never rounds to 0% or 100% what isn't. @param {number} share */
export function percent(share) {
  if (share > 0 && share < 0.001) return "<0.1%";
  if (share > 0.999 && share < 1 - 1e-9) return ">99.9%";
  return `${Number((share * 100).toFixed(1))}%`;
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** To the millisecond: `2.5s`, `1min 30s`, `26h 5min`. @param {number} seconds */
export function duration(seconds) {
  const ms = Math.round(Math.abs(seconds) * 1000);
  if (ms === 0) return `${significant(seconds, 3)}s`;
  const counts = { h: Math.floor(ms / 36e5), min: Math.floor(ms / 6e4) % 60, s: (ms % 6e4) / 1000 };
  const parts = Object.entries(counts).flatMap(([unit, count]) => (count ? `${count}${unit}` : []));
  return `${seconds < 0 ? "-" : ""}${parts.join(" ")}`;
}

/** @param {number} seconds */
export function ago(seconds) {
  return seconds > 0 ? `${duration(seconds)} ago` : "just now";
}

/** `06:30`, with the seconds if there are any. @param {number} dial */
export function timeOfDay(dial) {
  const seconds = Math.floor(withinDay(dial + 1e-6));
  const parts = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60];
  const shown = parts.slice(0, parts[2] ? 3 : 2);
  return shown.map((part) => String(part).padStart(2, "0")).join(":");
}

/** Days count from 0, like the language's `day`. @param {number} dial */
export function dayAndTime(dial) {
  return `day ${Math.floor((dial + 1e-6) / DAY)}, ${timeOfDay(dial)}`;
}

/** @param {number} dial */
export function withinDay(dial) {
  return ((dial % DAY) + DAY) % DAY;
}

/** Whole numbers keep all of their digits. @param {number} value @param {number} digits */
function significant(value, digits) {
  if (!Number.isFinite(value)) return String(value).replace("Inf", "inf");
  const isWhole = Number.isInteger(value) && Math.abs(value) < 1e15;
  // Rust rounds an exact half to the even digit, and JavaScript away from zero.
  const half = new RegExp(`^(-?[\\d.]{${digits}}[02468])50*(e.*)`).exec(value.toExponential(99));
  const rounded = isWhole ? value : Number(half?.slice(1).join("") ?? value.toPrecision(digits));
  const isPlain = rounded === 0 || (Math.abs(rounded) >= 1e-6 && Math.abs(rounded) < 1e15);
  return isPlain ? String(rounded) : rounded.toExponential().replace("+", "");
}
