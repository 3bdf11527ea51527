// Numbers and times, written as the command line writes them.

export const DAY = 86400;

/** At least three significant digits. @param {Amount | undefined} value */
export function figure(value) {
  if (value === null || value === undefined || Number.isNaN(value)) return "–";
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-4 || size >= 1e9)) return value.toExponential(2);
  return String(Number(size < 1 ? value.toPrecision(3) : value.toFixed(2)) + 0);
}

/** Never rounds to 0% or 100% what isn't. @param {number} share */
export function percent(share) {
  if (share > 0 && share < 0.001) return "<0.1%";
  if (share > 0.999 && share < 1 - 1e-9) return ">99.9%";
  return `${Number((share * 100).toFixed(1))}%`;
}

/** @param {number} count */
export function whole(count) {
  return count.toLocaleString("en-US");
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** `2.5s`, `1min 30s`, `6d 2h`. @param {number} seconds @param {number} units The most to name. */
export function duration(seconds, units = 4) {
  const ms = units < 4 && seconds >= 60 ? Math.round(seconds) * 1000 : Math.round(seconds * 1000);
  const days = ms >= 2 * DAY * 1000 ? Math.floor(ms / 864e5) : 0;
  const counts = [days, Math.floor(ms / 36e5) - days * 24, Math.floor(ms / 6e4) % 60];
  counts.push((ms % 6e4) / 1000);
  const first = counts.findIndex((count) => count > 0);
  const parts = ["d", "h", "min", "s"].flatMap((unit, index) =>
    counts[index] && index < first + units ? [`${counts[index]}${unit}`] : [],
  );
  return parts.join(" ") || "0s";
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
