// The timeline's rows: choices, events, tanks, scores and windows.

import { svg } from "./dom.js";
import { said } from "./frame.js";
import { spanAt } from "./moments.js";
import { paint, painted } from "./paint.js";
import { areaChart, box, extentOf, fits, level, outlines, Row, topOf, valueAt } from "./plot.js";
import { nearest } from "./scale.js";
import { counted, duration, figure, percent } from "./text.js";

/** @import { Selected } from "./moments.js" */
/** @import { Extent } from "./plot.js" */
/** @import { Scale } from "./scale.js" */

/**
 * @typedef {object} Track
 * @property {Row} row
 * @property {(at: number, reach: number) => string} describe For the tooltip.
 * @property {Entry} [entry] The entry that a click explains.
 * @property {(at: number, reach: number) => Span | undefined} [span] The choice that a click means.
 * @property {(at: number, reach: number) => Mark | undefined} [mark] The mark that a click means.
 * @property {(selected: Selected) => Amount | undefined} [read] Its value at a decision.
 */

/** Pixels. Choices narrower than this are drawn by their share of each column, when there are many. */
const COLUMN = 2;

/** All of an entry's choices in one band. @param {Entry} entry @param {string} name @returns {Track} */
export function stripTrack(entry, name) {
  const row = new Row(name, name, 30, (scale, height) => {
    const stacked = new Float64Array(Math.ceil(scale.width / COLUMN));
    const layouts = entry.kinds.map((kind, index) => ({ kind, ...layOut(entry, index, scale) }));
    const wide = layouts.map(({ kind, blocks, shares }) => {
      const { fill, ink } = paint(kind.name);
      const columns = Array.from(shares, (share, column) => {
        const below = stacked[column] ?? 0;
        stacked[column] = below + share;
        const tall = height - 4;
        return share > 0 ? box(column * COLUMN, 2 + below * tall, COLUMN, share * tall) : "";
      });
      const d = blocks.map(({ x, width }) => box(x, 2, width, height - 4)).concat(columns);
      const labels = blocks.map(({ x, width, span }) => {
        const text = [said(span[5]), kind.name].find((text) => fits(text, width));
        return text && svg("text", { x: x + 5, y: height / 2 + 4, class: `on ${ink}` }, text);
      });
      return { shape: svg("path", { d: d.join(""), fill }), labels };
    });
    const brief = layouts.map(({ kind, slivers }) => {
      const d = slivers.map((x) => box(x, 2, COLUMN, height - 4)).join("");
      return svg("path", { d, fill: paint(kind.name).hue });
    });
    return [...wide.map((it) => it.shape), ...brief, ...wide.flatMap((it) => it.labels)];
  });
  row.element.classList.add("strip");
  return choiceTrack(row, entry, entry.spans);
}

/** @param {Agent} agent @param {Entry} entry @param {Kind} kind @returns {Track} */
export function kindTrack(agent, entry, kind) {
  const index = entry.kinds.indexOf(kind);
  const row = new Row(kind.name, painted(kind.name), 20, (scale, height) => {
    const { blocks, slivers, shares } = layOut(entry, index, scale);
    const [tall, { fill, hue }] = [height - 8, paint(kind.name)];
    const solid = blocks.map(({ x, width }) => box(x, 4, width, tall));
    const faint = [];
    for (const [column, share] of shares.entries()) {
      if (share === 0) continue;
      const part = Math.max(Math.min(share, 1) * tall, 1.5);
      solid.push(box(column * COLUMN, 4 + tall - part, COLUMN, part));
      faint.push(box(column * COLUMN, 4, COLUMN, tall));
    }
    return [
      svg("path", { d: faint.join(""), fill: hue, class: "area" }),
      svg("path", { d: solid.join(""), fill }),
      svg("path", { d: slivers.map((x) => box(x, 4, COLUMN, tall)).join(""), fill: hue }),
    ];
  });
  const share = agent.timeless ? kind.decisions / entry.decisions : kind.seconds / agent.seconds;
  row.value.append(percent(share));
  row.value.classList.add("total");
  const spans = entry.spans.filter((span) => span[4] === index);
  return choiceTrack(row, entry, spans);
}

/** @param {Agent["lanes"][number]} lane @returns {Track} */
export function laneTrack({ name, isEvent, marks }) {
  const row = new Row(name, name, 20, (scale) => {
    const xs = [...new Set(marks.map(([at]) => Math.round(scale.x(at))))];
    const shown = xs.filter((x) => x >= 0 && x <= scale.width);
    const isRoomy = isEvent && shown.length < scale.width / 12;
    const d = shown.map((x) => (isRoomy ? `M${x} 5l5 5-5 5-5-5Z` : box(x - 0.5, 5, 1.5, 10)));
    return [svg("path", { d: d.join(""), class: isEvent ? "event" : "call" })];
  });
  row.element.classList.toggle("call", !isEvent);
  row.value.append(`×${marks.reduce((sum, mark) => sum + mark[4], 0)}`);
  row.value.classList.add("total");
  /** @param {number} at @param {number} reach */
  const near = (at, reach) => marks.filter((mark) => Math.abs(mark[0] - at) <= reach * 2);
  return {
    row,
    describe(at, reach) {
      const found = near(at, reach);
      const shown = found.slice(-4);
      const more = found.reduce((sum, mark) => sum + mark[4], 0) - shown.length;
      const lines = shown.map((mark) => said(mark[3]));
      return [...lines, ...(more > 0 ? [`and ${more} more`] : [])].join("\n");
    },
    mark: (at, reach) => nearest(near(at, reach), (mark) => Math.abs(mark[0] - at)),
  };
}

/** @param {Tank} tank @param {number} height @returns {Track} */
export function tankTrack(tank, height) {
  const [low, high] = [tank.low ?? -Infinity, tank.high ?? Infinity];
  // One that stirs only a little would look flat.
  const isMagnified = tank.most > tank.least && tank.most - tank.least < (high - low) / 6;
  /** @type {Extent} */
  const extent = isMagnified || high - low === Infinity ? [tank.least, tank.most] : [low, high];
  const track = lineTrack(tank.name, tank.line, extent, height, "var(--water)");
  const own = track.row.shapes;
  const range = `only ${extent.map(figure).join(" to ")}`;
  track.row.shapes = (scale) => [
    ...own(scale, height),
    isMagnified && svg("text", { x: 8, y: 13, class: "tick start range" }, range),
  ];
  const read = (/** @type {Selected} */ { moment }) =>
    moment[1][4].find(([name]) => said(name) === tank.name)?.[1];
  return { ...track, read };
}

/** @param {Entry} entry @param {Group} group @param {number} height @returns {Track[]} */
export function scoreTracks(entry, group, height) {
  const lines = group.members.map(({ line }) => line);
  const shared = group.rule === "best" ? extentOf(lines) : null;
  /** @type {WeakMap<Scale, string>} */
  const tops = new WeakMap();
  /** The group's top score, to measure each member against. @param {Scale} scale */
  const leader = (scale) => {
    const d =
      tops.get(scale) ?? outlines(topOf(lines, scale), scale, shared ?? [0, 1], height).area;
    tops.set(scale, d);
    return svg("path", { d, class: "leader" });
  };
  return group.members.map(({ name, does, line }) => {
    const extent = shared ?? extentOf([line]);
    const track = lineTrack(name, line, extent, height, paint(does).hue, "not available");
    const own = track.row.shapes;
    track.row.shapes = (scale) => {
      // Between decisions a score is only a guess, so a few are each marked.
      const known = entry.moments.filter(([[at]]) => at >= scale.from && at <= scale.to);
      const dots = (known.length < scale.width / 14 ? known : []).map((moment) => {
        const score = read({ entry, moment }) ?? null;
        return score === null ? "" : `M${scale.x(moment[0][0])} ${level(score, extent, height)}h0`;
      });
      const marks = svg("path", { d: dots.join(""), class: "known", stroke: paint(does).hue });
      return [shared && leader(scale), ...own(scale, height), marks];
    };
    /** @param {Selected} selected */
    const read = (selected) => {
      if (selected.entry !== entry) return track.read?.(selected);
      const contest = selected.moment[1][3].find(([name]) => said(name) === group.name);
      const own = contest?.[5].filter(([member]) => said(member) === name) ?? [];
      const scores = own.flatMap((candidate) => candidate[5] ?? []);
      return scores.length > 0 ? Math.max(...scores) : null;
    };
    return { ...track, entry, read };
  });
}

/**
 * @param {string} name @param {Line} line @param {Extent} extent @param {number} height
 * @param {string} hue @param {string} gap What a gap means.
 * @returns {Track}
 */
export function lineTrack(name, line, extent, height, hue, gap = "none") {
  const row = new Row(name, name, height, (scale) =>
    areaChart(outlines(line, scale, extent, height), hue),
  );
  row.element.classList.add("series");
  return {
    row,
    describe(at) {
      const value = valueAt(line, at);
      const range = `drawn from ${figure(extent[0])} to ${figure(extent[1])}`;
      return `${name}: ${value === null ? gap : `about ${figure(value)}`}\n${range}`;
    },
    read: ({ moment }) => valueAt(line, moment[0][0]),
  };
}

/** @param {Row} row @param {Entry} entry @param {Span[]} spans @returns {Track} */
function choiceTrack(row, entry, spans) {
  return {
    row,
    entry,
    span: (at, reach) => spanAt(spans, at, reach),
    describe(at, reach) {
      const span = spanAt(spans, at, reach);
      if (!span) return "";
      const [, , , seconds, , text, , count] = span;
      if (count > 1)
        return `${said(text)}: ${counted(count, "choice")}, ${duration(seconds)} in all`;
      return seconds > 0 ? `${said(text)} for ${duration(seconds)}` : said(text);
    },
  };
}

/**
 * One kind's choices in view: blocks for the wide; for the brief, slivers if they are few, and
 * otherwise their share of each column, which is never 0 where there is one.
 * @param {Entry} entry @param {number} kind @param {Scale} scale
 */
function layOut(entry, kind, scale) {
  const inView = entry.spans.filter((span) => span[1] >= scale.from && span[0] <= scale.to);
  /** @param {Span} span @param {number} pixels */
  const isWide = (span, pixels) => span[7] === 1 && span[2] >= scale.grain * pixels;
  const narrow = inView.filter((span) => !isWide(span, COLUMN));
  const isDense = narrow.length > scale.width / 6 || narrow.some((span) => span[7] > 1);
  const own = inView.filter((span) => span[4] === kind);
  const blocks = own
    .filter((span) => isWide(span, isDense ? 6 * COLUMN : COLUMN))
    .map((span) => {
      const [x, end] = [
        scale.x(Math.max(span[0], scale.from)),
        scale.x(Math.min(span[1], scale.to)),
      ];
      return { x, width: end - x - (end - x > 4 && !isDense ? 1 : 0), span };
    });
  const shares = new Float64Array(Math.ceil(scale.width / COLUMN));
  if (!isDense) {
    const slivers = own.filter((span) => !isWide(span, COLUMN)).map(([from]) => scale.x(from));
    return { blocks, slivers, shares };
  }
  for (const [from, to, covered] of own) {
    const start = scale.x(Math.max(from, scale.from)) / COLUMN;
    const end = scale.x(Math.min(to, scale.to)) / COLUMN;
    const density = to > from ? covered / (to - from) : 0;
    for (let column = Math.floor(start); column <= end; column++) {
      const overlap = Math.min(end, column + 1) - Math.max(start, column);
      shares[column] = (shares[column] ?? 0) + Math.max(overlap * density, 1e-6);
    }
  }
  return { blocks, slivers: [], shares };
}
