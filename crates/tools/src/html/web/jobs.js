// A job's stages on the timeline.

import { colourName, colourOf } from "./colours.js";
import { svg } from "./dom.js";
import { spanAt } from "./moments.js";
import { box, fits, Row } from "./plot.js";
import { nearest } from "./scale.js";
import { duration } from "./text.js";
import { ENDINGS } from "./why.js";

/** @import { Track } from "./rows.js" */

/** The marks of a stage that wasn't done, each drawn from where it ended. */
const END_SHAPES = { failed: "m-3.5-3.5l7 7m0-7l-7 7", interrupted: "m0-3.5l3.5 6h-7Z" };

/** @param {Job} job */
export function stageCount({ totals }) {
  return totals.flatMap(({ endings }) => endings).reduce((sum, [, count]) => sum + count, 0);
}

/** @param {Agent} agent @param {Job} job @returns {Track} */
export function jobTrack(agent, job) {
  const row = new Row(`job ${job.name}`, job.name, 32, (scale) => {
    const inView = job.stages.filter(({ from, to }) => to >= scale.from && from <= scale.to);
    /** @type {Map<string, string>} */
    const blocks = new Map();
    const labels = inView.map(({ from, to, index, text }) => {
      const x = scale.x(Math.max(from, scale.from));
      const width = scale.x(Math.min(to, scale.to)) - x;
      const action = colourName(text);
      const block = box(x, 11, Math.max(width - (width > 4 ? 1 : 0), 1.5), 19);
      blocks.set(action, (blocks.get(action) ?? "") + block);
      const number = `${index + 1}`;
      const label = [`${number} ${text}`, `${number} ${action}`, number].find((it) =>
        fits(it, width),
      );
      return label && svg("text", { x: x + 4, y: 25, class: `on ${colourOf(action).ink}` }, label);
    });
    const ends = Object.entries(END_SHAPES).map(([outcome, shape]) => {
      const own = inView.filter(
        ({ to, ending }) => to <= scale.to && ENDINGS[ending].outcome === outcome,
      );
      const xs = new Set(own.map(({ to }) => Math.round(scale.x(to))));
      return svg("path", {
        d: [...xs].map((x) => `M${x} 5${shape}`).join(""),
        class: `end-${outcome}`,
      });
    });
    const fills = [...blocks].map(([action, d]) => svg("path", { d, fill: colourOf(action).fill }));
    return [...fills, ...ends, ...labels];
  });
  /** @param {number} at @param {number} reach */
  const stageAt = (at, reach) => {
    const near = job.stages.filter(({ from, to }) => from - reach <= at && at <= to + reach);
    return nearest(near, ({ from, to }) => Math.max(from - at, at - to, 0));
  };
  const [first] = job.stages;
  const entry = agent.entries.find(({ spans }) =>
    spans.some(({ from, text }) => from === first?.from && text === first.text),
  );
  return {
    row,
    entry,
    span: (at, reach) => entry && spanAt(entry.spans, at, reach),
    describe(at, reach) {
      const stage = stageAt(at, reach);
      if (!stage) return "";
      const { index, count, text, seconds, ending, by } = stage;
      const time = seconds > 0 ? ` for ${duration(seconds)}` : "";
      const end = `${ENDINGS[ending].words}${by ? ` by ${by}` : ""}`;
      return `stage ${index + 1} of ${count}: ${text}${time}\n${end}`;
    },
  };
}
