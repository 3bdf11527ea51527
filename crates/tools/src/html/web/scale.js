// From positions to pixels and back, and where an axis has its ticks.

import { DAY, duration, timeOfDay, withinDay } from "./text.js";

/** @typedef {{ at: number, label: string, major?: boolean }} Tick */

const TIME_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800].concat(
  [1, 2, 3, 6, 12, 24].map((hours) => hours * 3600),
);

export class Scale {
  /** @param {number} from @param {number} to @param {number} width @param {number} margin */
  constructor(from, to, width, margin = 6) {
    this.from = from;
    this.to = to > from ? to : from + 1;
    this.width = width;
    this.margin = margin;
    /** How much of the axis one pixel takes. */
    this.grain = (this.to - from) / (width - 2 * margin);
  }

  /** @param {number} at */
  x(at) {
    return this.margin + (at - this.from) / this.grain;
  }

  /** @param {number} x */
  at(x) {
    return clamp(this.from + (x - this.margin) * this.grain, this.from, this.to);
  }

  /** @param {number} step @param {number} lead What to add to a position to make it round. */
  multiples(step, lead = 0) {
    const first = Math.ceil((this.from + lead) / step - 1e-9);
    const count = Math.floor((this.to + lead) / step + 1e-9) - first + 1;
    const at = (/** @type {number} */ index) => (first + index) * step - lead;
    return Array.from({ length: clamp(count, 0, 200) }, (_, index) => at(index));
  }
}

/** @param {number} value @param {number} low @param {number} high */
export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

/**
 * How many items at the start of a sorted list pass the test.
 * @param {number} length @param {(index: number) => boolean} passes
 */
export function partition(length, passes) {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @template Item @param {Item[]} items @param {(item: Item) => number} distance */
export function nearest(items, distance) {
  /** @type {Item | undefined} */
  let best;
  for (const item of items) if (best === undefined || distance(item) <= distance(best)) best = item;
  return best;
}

/** @param {Scale} scale @param {number} gap The least pixels between two. @returns {Tick[]} */
export function numberTicks(scale, gap = 60) {
  const ticks = scale.multiples(roundStep(scale.grain * gap));
  return ticks.map((at) => ({ at, label: String(Number(at.toPrecision(12))) }));
}

/** The first decision is at 0. @param {Scale} scale @returns {Tick[]} */
export function decisionTicks(scale) {
  const ticks = scale.multiples(Math.max(roundStep(scale.grain * 60), 1), 1);
  return ticks.filter((at) => at < scale.to).map((at) => ({ at, label: `#${at + 1}` }));
}

/** @param {Scale} scale @returns {Tick[]} */
export function elapsedTicks(scale) {
  const ticks = scale.multiples(timeStep(scale.grain * (scale.from > 60 ? 95 : 70)));
  return ticks.map((at) => ({ at, label: duration(at) }));
}

/** @param {Scale} scale @param {number} lead @param {number} rate The dial's. @returns {Tick[]} */
export function clockTicks(scale, lead, rate) {
  return scale.multiples(timeStep(scale.grain * rate * 58) / rate, lead / rate).map((at) => {
    const dial = Math.round((at * rate + lead) * 1e4) / 1e4;
    const major = withinDay(dial) < 1e-3;
    return { at, label: major ? `day ${Math.round(dial / DAY)}` : timeOfDay(dial), major };
  });
}

/** @param {Scale} scale @returns {Tick[]} */
export function dialTicks(scale) {
  const ticks = scale.multiples(timeStep(scale.grain * 60));
  return ticks.map((at) => ({ at, label: at === DAY ? "24:00" : timeOfDay(at) }));
}

/** @param {number} least */
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((step) => step * power >= least) ?? 10);
}

/** @param {number} least */
function timeStep(least) {
  if (least < 0.5) return roundStep(least);
  return TIME_STEPS.find((step) => step >= least) ?? roundStep(least / DAY) * DAY;
}
