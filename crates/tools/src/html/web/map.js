// A sweep's picture: the stretches that each choice wins, with their borders and thresholds.

import { colourOf } from "./colours.js";
import { html, onWidth, refill, svg } from "./dom.js";
import { hideTooltip, showTooltip } from "./frame.js";
import { box, fits, tickLabels } from "./plot.js";
import { clamp, dialTicks, nearest, numberTicks, partition, Scale } from "./scale.js";
import { situation, spotNear, winnerAt } from "./spots.js";

/** @import { Tick } from "./scale.js" */
/** @import { Spot } from "./spots.js" */
/** @typedef {{ row: number, stretch: Stretch, from: number, to: number }} Run A stretch, in pixels. */

/** Pixels: the height of a map of one row and of many, the room below it, and a line above it. */
const MAP = { band: 64, field: 400, below: 44, line: 17 };
/** However short a stretch is, it is drawn this wide. */
const LEAST_RUN = 4;

/** An axis whose cells reach halfway to their neighbours. */
class Cells {
  /** @param {Axis} axis @param {number} length */
  constructor(axis, length) {
    const { values, kind } = axis;
    const between = values.slice(1).map((value, index) => (value + (values[index] ?? 0)) / 2);
    const pad = kind === "named" || values.length < 2 ? 0.5 : 0;
    this.axis = axis;
    this.edges = [(values[0] ?? 0) - pad, ...between, (values.at(-1) ?? 0) + pad];
    this.scale = new Scale(this.edges[0] ?? 0, this.edges.at(-1) ?? 1, length, 0);
  }

  /** In pixels. @param {number} index */
  edge(index) {
    return Math.round(this.scale.x(this.edges[index] ?? 0));
  }

  /** @param {number} pixel */
  index(pixel) {
    const count = this.axis.values.length;
    return partition(count - 1, (index) => this.edge(index + 1) <= pixel);
  }

  /** @param {number} gap @returns {Tick[]} */
  ticks(gap) {
    const { values, labels, kind } = this.axis;
    if (kind === "number") return numberTicks(this.scale, gap);
    if (kind === "timeOfDay") return dialTicks(this.scale);
    const stride = Math.ceil((values.length * gap) / this.scale.width);
    const all = values.map((at, index) => ({ at, label: labels[index] ?? "" }));
    return all.filter((_, index) => index % stride === 0);
  }
}

export class SweepMap {
  /** @param {Sweep} sweep @param {(spot: Spot | undefined) => void} select */
  constructor(sweep, select) {
    this.sweep = sweep;
    this.height = sweep.up ? MAP.field : MAP.band;
    const hasPins = sweep.across.kind !== "named" && sweep.rows[0]?.length !== 1;
    this.top = 9 + MAP.line * (sweep.up ? 1 : hasPins ? 2 : 0);
    this.across = new Cells(sweep.across, 800);
    const only = { name: "", values: [0], labels: [""], kind: /** @type {const} */ ("named") };
    this.up = new Cells(sweep.up ?? only, this.height);
    /** By row. @type {Run[][]} */
    this.runs = [];
    /** @type {Spot | undefined} */
    this.spot = undefined;
    const circles = ["ring halo", "ring"].map((name) => svg("circle", { class: name, r: 5.5 }));
    this.ring = svg("g", {}, ...circles);
    const size = { class: "chart field", height: this.top + this.height + MAP.below };
    const label = "Which choice wins where. The arrow keys move the selection.";
    this.chart = svg("svg", { ...size, tabindex: 0, role: "application", "aria-label": label });
    this.side = svg("svg", { class: "side", height: size.height, "aria-hidden": "true" });
    this.element = html("div", "row", this.side, this.chart);
    onWidth(this.chart, (width) => this.draw(width));
    this.chart.addEventListener("click", (event) => select(this.spotAt(event)));
    this.chart.addEventListener("pointerleave", hideTooltip);
    this.chart.addEventListener("pointermove", (event) => {
      const spot = this.spotAt(event);
      if (!spot) return;
      showTooltip(event, html("b", {}, winnerAt(sweep, spot)), situation(sweep, spot).join("\n"));
    });
  }

  /** @param {Spot | undefined} spot */
  mark(spot) {
    this.spot = spot;
    if (!spot) return;
    // In a lone band it keeps below the names.
    const y = this.middle(spot.row) + (this.sweep.up ? 0 : 21);
    this.ring.setAttribute("transform", `translate(${this.across.scale.x(spot.at)} ${y})`);
  }

  /** @param {MouseEvent} event */
  spotAt(event) {
    const { left, top } = this.chart.getBoundingClientRect();
    const x = event.clientX - left;
    const row = this.up.index(top + this.top + this.height - event.clientY);
    const runs = this.runs[row] ?? [];
    /** @param {Run} run */
    const distance = ({ from, to }) => Math.max(from - x, x - to, 0);
    const short = runs.filter((run) => isShort(run) && distance(run) <= LEAST_RUN);
    const run = nearest(short.length > 0 ? short : runs, distance);
    return spotNear(this.sweep, row, this.across.scale.at(x), run?.stretch);
  }

  /** The lower edge of a row. @param {number} row */
  y(row) {
    return this.top + this.height - this.up.edge(row);
  }

  /** @param {number} row */
  middle(row) {
    return (this.y(row) + this.y(row + 1)) / 2;
  }

  /** @param {number} width */
  draw(width) {
    const { sweep } = this;
    const across = new Cells(sweep.across, width);
    const isNamed = sweep.across.kind === "named";
    /** @param {Stretch | undefined} stretch */
    const start = (stretch) => {
      if (!stretch) return width;
      return isNamed ? across.edge(stretch.column) : Math.round(across.scale.x(stretch.from));
    };
    this.across = across;
    this.runs = sweep.rows.map((all, row) =>
      all.map((stretch, it) => ({ row, stretch, from: start(stretch), to: start(all[it + 1]) })),
    );
    const runs = this.runs.flat();
    const short = runs.filter(isShort).map((run) => {
      const from = clamp((run.from + run.to - LEAST_RUN) / 2, 0, width - LEAST_RUN);
      return { ...run, from, to: from + LEAST_RUN };
    });
    const letters = isNamed ? Math.max(...sweep.across.labels.map(({ length }) => length)) : 0;
    const base = this.top + this.height;
    refill(
      this.chart,
      ...this.regions(runs, "region"),
      svg("path", { d: this.borders(runs), class: "border" }),
      ...this.regions(short, "region short"),
      ...this.names(runs),
      ...(sweep.up || isNamed ? [] : this.thresholds(runs.slice(1))),
      ...tickLabels(across.scale, across.ticks(Math.max(letters * 6.6, 70)), base + 17),
      svg("text", { x: width / 2, y: base + 37, class: "tick title" }, sweep.across.name),
      this.ring,
    );
    const ticks = (sweep.up ? this.up.ticks(34) : []).map(({ at, label }) =>
      svg("text", { x: "94%", y: base - this.up.scale.x(at) + 4, class: "tick end" }, label),
    );
    const isLong = (sweep.up?.name.length ?? 0) > 12;
    const title = isLong
      ? { x: 0, class: "tick title start" }
      : { x: "94%", class: "tick title end" };
    refill(this.side, svg("text", { y: 14, ...title }, sweep.up?.name), ...ticks);
    this.mark(this.spot);
  }

  /** @param {Run[]} runs @param {string} kind */
  regions(runs, kind) {
    return this.sweep.names.flatMap((name, winner) => {
      const own = runs.filter(({ stretch }) => stretch.winner === winner);
      const d = own.map(({ row, from, to }) =>
        box(from, this.y(row + 1), to - from, this.y(row) - this.y(row + 1)),
      );
      const look = { d: d.join(""), fill: colourOf(name).fill, class: kind, "data-name": name };
      return own.length > 0 ? [svg("path", look)] : [];
    });
  }

  /** @param {Run[]} runs */
  borders(runs) {
    const edges = runs.flatMap(({ row, stretch, from, to }) => {
      const others = (this.runs[row - 1] ?? []).filter(
        (it) => it.stretch.winner !== stretch.winner && it.from < to && it.to > from,
      );
      const floors = others.map(
        (it) => `M${Math.max(from, it.from)} ${this.y(row)}H${Math.min(to, it.to)}`,
      );
      return [from > 0 ? `M${from} ${this.y(row)}V${this.y(row + 1)}` : "", ...floors];
    });
    return edges.join("");
  }

  /** A label inside each region that has room for one. @param {Run[]} runs */
  names(runs) {
    const places = runs.map(({ row, stretch, from, to }) => {
      const [x, y] = [(from + to) / 2, this.middle(row)];
      /** @param {Run} other */
      const isSame = (other) =>
        other.stretch.winner === stretch.winner && other.from <= x && x <= other.to;
      /** @param {1 | -1} way */
      const reach = (way) => {
        let last = row;
        while (this.runs[last + way]?.some(isSame)) last += way;
        return Math.abs(this.y(way > 0 ? last + 1 : last) - y);
      };
      const name = this.sweep.names[stretch.winner] ?? "";
      const clear = fits(name, (to - from) * 0.92 - 4) ? Math.min(reach(1), reach(-1)) : 0;
      return { x, y, name, room: clear < 9 ? 0 : clear * (to - from) };
    });
    const best = places.filter(({ room }) => room > 0).sort((a, b) => b.room - a.room);
    const shown = best.filter(
      (it, index) => !this.sweep.up || best.findIndex(({ name }) => name === it.name) === index,
    );
    return shown.flatMap(({ x, y, name }) => {
      const width = name.length * 7.4 + 12;
      return [
        svg("rect", { x: x - width / 2, y: y - 10, width, height: 20, rx: 5, class: "plate" }),
        svg("text", { x, y: y + 4, class: "tick title" }, name),
      ];
    });
  }

  /**
   * Above a map of one row: a pin for each, and its words to the left or right of the pin, on the
   * first of two lines that has room.
   * @param {Run[]} runs
   */
  thresholds(runs) {
    const taken = [-Infinity, -Infinity];
    return runs.flatMap(({ from, stretch }, index) => {
      const width = stretch.start.length * 6.6 + 8;
      const end = runs[index + 1]?.from ?? this.across.scale.width + 50;
      const isLeft = from + width > end && taken.some((it) => it < from - width);
      const line = taken.findIndex((it) => it < (isLeft ? from - width : from));
      const y = this.top - 7 - MAP.line * Math.max(line, 0);
      const pin = svg("path", {
        d: `M${from} ${this.top}V${line < 0 ? y + 3 : y - 9}`,
        class: "pin",
      });
      if (line < 0) return [pin];
      taken[line] = isLeft ? from : from + width;
      const side = isLeft
        ? { x: from - 4, class: "tick end" }
        : { x: from + 4, class: "tick start" };
      return [pin, svg("text", { y, ...side, class: `${side.class} threshold` }, stretch.start)];
    });
  }
}

/** @param {Run} run */
function isShort({ from, to }) {
  return to - from < LEAST_RUN + 2;
}
