// The timeline's rows: choices, events, tanks, scores and windows.

import { colourOf, withSwatch } from "./colours.js";
import { svg } from "./dom.js";
import { spanAt } from "./moments.js";
import { areaChart, box, extentOf, fits, level, outlines, Row, topOf, valueAt } from "./plot.js";
import { nearest } from "./scale.js";
import { counted, duration, figure, percent } from "./text.js";
import { levelHue } from "./why.js";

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
 * @property {(selected: Selected) => Amount | undefined} [read] What a decision saw, never read
 *   off the line. `undefined` if the decision has nothing to do with it.
 */

/** Pixels. Choices narrower than this are drawn by their share of each column, when there are many. */
const COLUMN = 2;

/** The shapes of marks that have room, each drawn from the top of its middle. */
const DIAMOND = "l5 5-5 5-5-5Z";
/** @type {Record<string, string>} */
const LIFE_SHAPES = {
  spawn: "l5 10h-10Z",
  despawn:
    "m0 3.5l3.5-3.5 1.5 1.5-3.5 3.5 3.5 3.5-1.5 1.5-3.5-3.5-3.5 3.5-1.5-1.5 3.5-3.5-3.5-3.5 1.5-1.5Z",
};
const SQUARE = "m-4 1h8v8h-8Z";
/** @type {Record<string, { shape: string, way: string }>} */
const MESSAGES = {
  received: { shape: "m-5 1h10l-5 9Z", way: "received" },
  sent: { shape: "l5 9h-10Z", way: "sent" },
};

/**
 * All of an entry's choices in one band.
 * @param {Entry} entry @param {string} name @param {{ from: number, to: number }[]} absences
 * @returns {Track}
 */
export function stripTrack(entry, name, absences) {
  const row = new Row(name, name, 30, (scale, height) => {
    const stacked = new Float64Array(Math.ceil(scale.width / COLUMN));
    const layouts = entry.kinds.map((kind, index) => ({ kind, ...layOut(entry, index, scale) }));
    const wide = layouts.map(({ kind, blocks, shares }) => {
      const { fill, ink } = colourOf(kind.name);
      const columns = Array.from(shares, (share, column) => {
        const below = stacked[column] ?? 0;
        stacked[column] = below + share;
        const tall = height - 4;
        return share > 0 ? box(column * COLUMN, 2 + below * tall, COLUMN, share * tall) : "";
      });
      const d = blocks.map(({ x, width }) => box(x, 2, width, height - 4)).concat(columns);
      const labels = blocks.map(({ x, width, span }) => {
        const text = [span.text, kind.name].find((text) => fits(text, width));
        return text && svg("text", { x: x + 5, y: height / 2 + 4, class: `on ${ink}` }, text);
      });
      return { shape: svg("path", { d: d.join(""), fill }), labels };
    });
    const brief = layouts.map(({ kind, slivers }) => {
      const d = slivers.map((x) => box(x, 2, COLUMN, height - 4)).join("");
      return svg("path", { d, fill: colourOf(kind.name).hue });
    });
    const absent = absences.flatMap(({ from, to }) => {
      const [x, end] = [scale.x(Math.max(from, scale.from)), scale.x(Math.min(to, scale.to))];
      const label = { x: x + 5, y: height / 2 + 4, class: "tick start" };
      return [
        end > x + 2 && svg("path", { d: box(x + 1, 3, end - x - 2, height - 6), class: "absent" }),
        fits("despawned", end - x) && svg("text", label, "despawned"),
      ];
    });
    return [...absent, ...wide.map((it) => it.shape), ...brief, ...wide.flatMap((it) => it.labels)];
  });
  row.element.classList.add("strip");
  return choiceTrack(row, entry, entry.spans);
}

/** @param {Agent} agent @param {Entry} entry @param {Kind} kind @returns {Track} */
export function kindTrack(agent, entry, kind) {
  const index = entry.kinds.indexOf(kind);
  const row = new Row(kind.name, withSwatch(kind.name), 20, (scale, height) => {
    const { blocks, slivers, shares } = layOut(entry, index, scale);
    const [tall, { fill, hue }] = [height - 8, colourOf(kind.name)];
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
  const spans = entry.spans.filter((span) => span.kind === index);
  return choiceTrack(row, entry, spans);
}

/** @param {Lane} lane @returns {Track} */
export function laneTrack({ name, kind, marks }) {
  const message = MESSAGES[kind];
  const shape = kind === "life" ? (LIFE_SHAPES[name] ?? SQUARE) : (message?.shape ?? DIAMOND);
  const label = message ? `${message.way} ${name}` : name;
  const row = new Row(label, label, 20, (scale) => {
    const xs = [...new Set(marks.map(({ at }) => Math.round(scale.x(at))))];
    const shown = xs.filter((x) => x >= 0 && x <= scale.width);
    const isRoomy = kind !== "call" && shown.length < scale.width / 12;
    const d = shown.map((x) => (isRoomy ? `M${x} 5${shape}` : box(x - 0.5, 5, 1.5, 10)));
    return [svg("path", { d: d.join(""), class: kind })];
  });
  row.element.classList.add(kind);
  row.value.append(`×${marks.reduce((sum, mark) => sum + mark.count, 0)}`);
  row.value.classList.add("total");
  /** @param {number} at @param {number} reach */
  const near = (at, reach) => marks.filter((mark) => Math.abs(mark.at - at) <= reach * 2);
  return {
    row,
    describe(at, reach) {
      const found = near(at, reach);
      const shown = found.slice(-4);
      const more = found.reduce((sum, mark) => sum + mark.count, 0) - shown.length;
      const lines = shown.map((mark) => mark.text);
      return [...lines, ...(more > 0 ? [`and ${more} more`] : [])].join("\n");
    },
    mark: (at, reach) => nearest(near(at, reach), (mark) => Math.abs(mark.at - at)),
  };
}

/** @param {Tank} tank @param {number} height @returns {Track} */
export function tankTrack(tank, height) {
  const [low, high] = [tank.low ?? -Infinity, tank.high ?? Infinity];
  // One that stirs only a little would look flat.
  const isMagnified = tank.most > tank.least && tank.most - tank.least < (high - low) / 6;
  /** @type {Extent} */
  const extent = isMagnified || high - low === Infinity ? [tank.least, tank.most] : [low, high];
  const track = lineTrack(tank.name, tank.line, extent, height, "var(--tank)");
  const own = track.row.shapes;
  const range = `only ${extent.map(figure).join(" to ")}`;
  track.row.shapes = (scale) => [
    ...own(scale, height),
    isMagnified && svg("text", { x: 8, y: 13, class: "tick start range" }, range),
  ];
  const read = (/** @type {Selected} */ { moment }) =>
    moment.why.tanks.find(({ name }) => name === tank.name)?.level ?? null;
  return { ...track, read };
}

/** All on one scale, to be compared. @param {Agent} agent @param {ItemTank} tank @returns {Track[]} */
export function levelTracks(agent, tank) {
  const extent = extentOf(tank.items.map(({ line }) => line));
  const all = agent.itemTanks.flatMap(({ items }) => items);
  return tank.items.map((item) => {
    const values = item.line.filter((_, index) => index % 2 === 1).map((it) => it ?? 0);
    const hue = levelHue(values.reduce((far, it) => (Math.abs(it) > Math.abs(far) ? it : far), 0));
    const track = lineTrack(`${tank.sense}(${item.id})`, item.line, extent, 28, hue);
    const own = track.row.shapes;
    track.row.element.dataset.name += `.${tank.name}`;
    track.row.shapes = (scale, height) => [
      extent[0] < 0 &&
        svg("path", { d: `M0 ${level(0, extent, height)}H${scale.width}`, class: "zero" }),
      ...own(scale, height),
    ];
    return { ...track, read: ({ moment }) => moment.levels[all.indexOf(item)] ?? null };
  });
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
    const track = lineTrack(name, line, extent, height, colourOf(does).hue, "not available");
    const own = track.row.shapes;
    track.row.shapes = (scale) => {
      // Between decisions a score is only a guess, so a few are each marked.
      const known = entry.moments.filter(({ at }) => at >= scale.from && at <= scale.to);
      const dots = (known.length < scale.width / 14 ? known : []).map((moment) => {
        const score = read({ entry, moment }) ?? null;
        return score === null ? "" : `M${scale.x(moment.at)} ${level(score, extent, height)}h0`;
      });
      const marks = svg("path", { d: dots.join(""), class: "known", stroke: colourOf(does).hue });
      return [shared && leader(scale), ...own(scale, height), marks];
    };
    /** @param {Selected} selected */
    const read = (selected) => {
      if (selected.entry !== entry) return undefined;
      const asked = selected.moment.why.groups.filter(({ name }) => name === group.name);
      const own = asked.flatMap((it) => it.candidates).filter(({ member }) => member === name);
      const scores = own.flatMap(({ score }) => score ?? []);
      return scores.length > 0 ? Math.max(...scores) : null;
    };
    return { ...track, entry, read };
  });
}

/**
 * @param {Agent} agent @param {string} name @param {Line} line @param {number} height
 * @returns {Track}
 */
export function windowTrack(agent, name, line, height) {
  const index = agent.windows.findIndex((window) => window.name === name);
  const track = lineTrack(name, line, extentOf([line]), height, "var(--plain)");
  return { ...track, read: ({ moment }) => moment.windows[index] ?? null };
}

/**
 * @param {string} name @param {Line} line @param {Extent} extent @param {number} height
 * @param {string} hue @param {string} gap What a gap means.
 * @returns {Track}
 */
function lineTrack(name, line, extent, height, hue, gap = "none") {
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
      const { seconds, text, count } = span;
      if (count > 1) return `${text}: ${counted(count, "choice")}, ${duration(seconds)} in all`;
      return seconds > 0 ? `${text} for ${duration(seconds)}` : text;
    },
  };
}

/**
 * One kind's choices in view: blocks for the wide; for the brief, slivers if they are few, and
 * otherwise their share of each column, which is never 0 where there is one.
 * @param {Entry} entry @param {number} kind @param {Scale} scale
 */
function layOut(entry, kind, scale) {
  const inView = entry.spans.filter((span) => span.to >= scale.from && span.from <= scale.to);
  /** @param {Span} span @param {number} pixels */
  const isWide = (span, pixels) => span.count === 1 && span.covered >= scale.grain * pixels;
  const narrow = inView.filter((span) => !isWide(span, COLUMN));
  const isDense = narrow.length > scale.width / 6 || narrow.some((span) => span.count > 1);
  const own = inView.filter((span) => span.kind === kind);
  const blocks = own
    .filter((span) => isWide(span, isDense ? 6 * COLUMN : COLUMN))
    .map((span) => {
      const [x, end] = [
        scale.x(Math.max(span.from, scale.from)),
        scale.x(Math.min(span.to, scale.to)),
      ];
      return { x, width: end - x - (end - x > 4 && !isDense ? 1 : 0), span };
    });
  const shares = new Float64Array(Math.ceil(scale.width / COLUMN));
  if (!isDense) {
    const slivers = own.filter((span) => !isWide(span, COLUMN)).map(({ from }) => scale.x(from));
    return { blocks, slivers, shares };
  }
  for (const { from, to, covered } of own) {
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
