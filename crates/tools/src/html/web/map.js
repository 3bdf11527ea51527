// A sweep's picture: the cells that each choice wins, with its borders and thresholds.

import { html, onWidth, refill, svg } from "./dom.js";
import { hideTooltip, showTooltip } from "./frame.js";
import { paint } from "./paint.js";
import { box, fits, tickLabels } from "./plot.js";
import { clamp, dialTicks, numberTicks, partition, Scale } from "./scale.js";

/** @import { Tick } from "./scale.js" */

/** Pixels: the height of a map of one row and of many, and the room above and below it. */
const MAP = { band: 64, field: 480, above: 26, below: 44 };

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
  /** @param {Sweep} sweep @param {(cell: number) => void} select */
  constructor(sweep, select) {
    this.sweep = sweep;
    this.columns = sweep.across.values.length;
    this.height = sweep.up ? MAP.field : MAP.band;
    this.across = new Cells(sweep.across, 800);
    const only = { name: "", values: [0], labels: [""], kind: /** @type {const} */ ("named") };
    this.up = new Cells(sweep.up ?? only, this.height);
    this.cell = 0;
    this.ring = svg("path", "ring");
    this.halo = svg("path", "ring halo");
    const size = { class: "chart field", height: this.height + MAP.above + MAP.below };
    const label = "Which choice wins where. The arrow keys move the selected cell.";
    this.chart = svg("svg", { ...size, tabindex: 0, role: "application", "aria-label": label });
    this.side = svg("svg", { class: "side", height: size.height, "aria-hidden": "true" });
    this.element = html("div", "row", this.side, this.chart);
    onWidth(this.chart, (width) => this.draw(width));
    this.chart.addEventListener("click", (event) => select(this.cellAt(event)));
    this.chart.addEventListener("pointerleave", hideTooltip);
    this.chart.addEventListener("pointermove", (event) => {
      const cell = this.cellAt(event);
      showTooltip(event, html("b", {}, this.winner(cell)), this.situation(cell).join("\n"));
    });
  }

  /** @param {number} cell */
  winner(cell) {
    return this.sweep.names[this.sweep.cells[cell] ?? 0] ?? "";
  }

  /** @param {number} cell @returns {[column: number, row: number]} */
  locate(cell) {
    return [cell % this.columns, Math.floor(cell / this.columns)];
  }

  /** @param {number} cell */
  situation(cell) {
    const indexes = this.locate(cell);
    return [this.sweep.across, this.sweep.up].flatMap((axis, index) =>
      axis ? [`${axis.name} = ${axis.labels[indexes[index] ?? 0]}`] : [],
    );
  }

  /** @param {number} cell */
  mark(cell) {
    this.cell = cell;
    const [column, row] = this.locate(cell);
    const [left, top] = [this.across.edge(column), this.y(row + 1)];
    const d = box(
      left - 1,
      top - 1,
      this.across.edge(column + 1) - left + 2,
      this.y(row) - top + 2,
    );
    for (const ring of [this.ring, this.halo]) ring.setAttribute("d", d);
  }

  /** A cell right on a threshold may belong to either side. @param {Threshold} threshold */
  cellAfter({ row, at, before }) {
    const { values } = this.sweep.across;
    const column = partition(this.columns - 1, (index) => (values[index] ?? 0) < at);
    const cell = row * this.columns + column;
    return column + 1 < this.columns && this.winner(cell) === before ? cell + 1 : cell;
  }

  /** @param {MouseEvent} event */
  cellAt(event) {
    const { left, top } = this.chart.getBoundingClientRect();
    const row = this.up.index(top + MAP.above + this.height - event.clientY);
    return row * this.columns + this.across.index(event.clientX - left);
  }

  /** The lower edge of a row. @param {number} row */
  y(row) {
    return MAP.above + this.height - this.up.edge(row);
  }

  /** @param {number} width */
  draw(width) {
    const { sweep } = this;
    const across = new Cells(sweep.across, width);
    this.across = across;
    const runs = this.runs();
    const areas = sweep.names.map((name, winner) => {
      const own = runs.filter((run) => run.winner === winner);
      const d = own.map(({ row, from, to }) =>
        box(from, this.y(row + 1), to - from, this.y(row) - this.y(row + 1)),
      );
      return svg("path", { d: d.join(""), fill: paint(name).fill, class: "region" });
    });
    const base = MAP.above + this.height;
    refill(
      this.chart,
      ...areas,
      svg("path", { d: this.borders(runs), class: "border" }),
      ...this.names(runs),
      ...(sweep.up ? [] : this.flips()),
      ...tickLabels(across.scale, across.ticks(70), base + 17),
      svg("text", { x: width / 2, y: base + 37, class: "tick title" }, sweep.across.name),
      this.halo,
      this.ring,
    );
    const ticks = (sweep.up ? this.up.ticks(34) : []).map(({ at, label }) =>
      svg("text", { x: "92%", y: base - this.up.scale.x(at) + 4, class: "tick end" }, label),
    );
    const title = svg("text", { x: "92%", y: 14, class: "tick title end" }, sweep.up?.name);
    refill(this.side, title, ...ticks);
    this.mark(this.cell);
  }

  /** Each row's stretches of one winner, in pixels. A threshold is more exact than a cell's edge. */
  runs() {
    const { sweep, across } = this;
    /** @type {Map<number, number>} */
    const flips = new Map();
    for (const threshold of sweep.across.kind === "named" ? [] : sweep.thresholds) {
      flips.set(this.cellAfter(threshold), Math.round(across.scale.x(threshold.at)));
    }
    /** @type {{ row: number, winner: number, from: number, to: number }[]} */
    const runs = [];
    for (const [cell, winner] of sweep.cells.entries()) {
      const [column, row] = this.locate(cell);
      const last = column > 0 ? runs.at(-1) : undefined;
      if (last?.winner === winner) continue;
      const from = last ? (flips.get(cell) ?? across.edge(column)) : 0;
      if (last) last.to = from;
      runs.push({ row, winner, from, to: across.scale.width });
    }
    return runs;
  }

  /** @param {ReturnType<SweepMap["runs"]>} runs */
  borders(runs) {
    /** @type {(typeof runs)[]} */
    const rows = [];
    for (const run of runs) {
      rows[run.row] ??= [];
      rows[run.row]?.push(run);
    }
    const edges = runs.flatMap(({ row, winner, from, to }) => {
      const others = (rows[row - 1] ?? []).filter(
        (it) => it.winner !== winner && it.from < to && it.to > from,
      );
      const floors = others.map(
        (it) => `M${Math.max(from, it.from)} ${this.y(row)}H${Math.min(to, it.to)}`,
      );
      return [from > 0 ? `M${from} ${this.y(row)}V${this.y(row + 1)}` : "", ...floors];
    });
    return edges.join("");
  }

  /** A label inside each region that has room for one. @param {ReturnType<SweepMap["runs"]>} runs */
  names(runs) {
    const middle = (/** @type {{ row: number }} */ { row }) => (this.y(row) + this.y(row + 1)) / 2;
    const spots = runs.map((run) => {
      const [x, y] = [(run.from + run.to) / 2, middle(run)];
      const column = this.across.index(x);
      /** @param {1 | -1} way */
      const reach = (way) => {
        let row = run.row;
        while (this.sweep.cells[(row + way) * this.columns + column] === run.winner) row += way;
        return Math.abs(this.y(way > 0 ? row + 1 : row) - y);
      };
      const name = this.sweep.names[run.winner] ?? "";
      const clear = fits(name, run.to - run.from) ? Math.min(reach(1), reach(-1)) : 0;
      return { x, y, name, room: clear < 9 ? 0 : clear * (run.to - run.from) };
    });
    const best = spots.filter(({ room }) => room > 0).sort((a, b) => b.room - a.room);
    const shown = best.filter(
      (spot, index) => !this.sweep.up || best.findIndex(({ name }) => name === spot.name) === index,
    );
    return shown.flatMap(({ x, y, name }) => {
      const width = name.length * 7.2 + 12;
      return [
        svg("rect", { x: x - width / 2, y: y - 10, width, height: 20, rx: 5, class: "plate" }),
        svg("text", { x, y: y + 4, class: "tick title" }, name),
      ];
    });
  }

  /** The thresholds above a map of one row, as many as fit. */
  flips() {
    let free = 0;
    return this.sweep.thresholds.flatMap(({ at, label }) => {
      const [x, half] = [this.across.scale.x(at), label.length * 4];
      const center = clamp(x, half, this.across.scale.width - half);
      if (center - half < free || this.sweep.across.kind === "named") return [];
      free = center + half + 4;
      return [
        svg("text", { x: center, y: MAP.above - 10, class: "tick title" }, label),
        svg("path", { d: `M${Math.round(x)} ${MAP.above}v-6`, class: "pin" }),
      ];
    });
  }
}
