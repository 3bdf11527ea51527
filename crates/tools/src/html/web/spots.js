// The places in a sweep that can be selected: every sample, and one inside each stretch too short
// to hold any.

import { nearest } from "./scale.js";

/** @typedef {{ row: number, at: number, label: string, stretch: Stretch }} Spot */

/** @param {Sweep} sweep @param {number} row @returns {Spot[]} */
export function spotsOf({ across, rows }, row) {
  const stretches = rows[row] ?? [];
  return stretches.flatMap((stretch, index) => {
    const values = across.values.slice(stretch.column, stretches[index + 1]?.column);
    const samples = values.map((at, it) => ({
      at,
      label: across.labels[stretch.column + it] ?? "",
    }));
    return (stretch.inside ? [stretch.inside] : samples).map((it) => ({ row, stretch, ...it }));
  });
}

/** @param {Sweep} sweep @param {number} row @param {number} at @param {Stretch} [within] */
export function spotNear(sweep, row, at, within) {
  const spots = spotsOf(sweep, row).filter(({ stretch }) => !within || stretch === within);
  return nearest(spots, (spot) => Math.abs(spot.at - at));
}

/** @param {Sweep} sweep @param {Spot} spot */
export function winnerAt({ names }, { stretch }) {
  return names[stretch.winner] ?? "";
}

/** @param {Sweep} sweep @param {Spot} spot */
export function situation({ across, up }, { row, label }) {
  return [`${across.name} = ${label}`, ...(up ? [`${up.name} = ${up.labels[row]}`] : [])];
}

/** The spot's own explanation, or the nearest of the same choice. @param {Sweep} sweep @param {Spot} spot */
export function explanationNear(sweep, spot) {
  const { values } = sweep.across;
  const step = ((values.at(-1) ?? 0) - (values[0] ?? 0)) / values.length || 1;
  const alike = sweep.explained.filter(({ why }) => why.choice === winnerAt(sweep, spot));
  return nearest(alike.length > 0 ? alike : sweep.explained, ({ row, at }) =>
    Math.hypot((at - spot.at) / step, row - spot.row),
  );
}

/**
 * One step on, or as far as the next flip.
 * @param {Sweep} sweep @param {Spot} start @param {[across: number, up: number]} way
 * @param {boolean} toFlip
 */
export function spotBeside(sweep, start, [across, up], toFlip) {
  const own = spotsOf(sweep, start.row);
  const index = own.findIndex(({ at, stretch }) => at === start.at && stretch === start.stretch);
  let spot = start;
  for (let steps = 1; ; steps++) {
    const next = up
      ? spotNear(sweep, start.row + up * steps, start.at)
      : own[index + across * steps];
    spot = next ?? spot;
    if (!next || !toFlip || next.stretch.winner !== start.stretch.winner) return spot;
  }
}
