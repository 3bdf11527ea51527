// One agent's run along one axis, which can be clicked, zoomed and panned.

import { button, html, onWidth, svg } from "./dom.js";
import { hideTooltip, showTooltip } from "./frame.js";
import { jobTrack, stageCount } from "./jobs.js";
import {
  absences,
  clockLead,
  failureOf,
  isElsewhere,
  momentAfter,
  momentAt,
  positionWords,
  spanAt,
} from "./moments.js";
import { drawAxis, extentOf, plots, section } from "./plot.js";
import {
  kindTrack,
  laneTrack,
  levelTracks,
  scoreTracks,
  stripTrack,
  tankTrack,
  windowTrack,
} from "./rows.js";
import { clamp, clockTicks, decisionTicks, elapsedTicks, Scale } from "./scale.js";
import { figure } from "./text.js";

/** @import { Selected } from "./moments.js" */
/** @import { Track } from "./rows.js" */

/** Pixels within which a pointer means a thing, and beyond which a press is a drag. */
const REACH = 3;
const DRAG = 6;
const MOST_ZOOM = 20000;

export class Timeline {
  /**
   * @param {Agent} agent @param {(selected: Selected) => void} select
   * @param {(range: [from: number, to: number] | undefined) => void} zoomed
   */
  constructor(agent, select, zoomed) {
    this.agent = agent;
    this.zoomed = zoomed;
    this.absences = absences(agent);
    this.failure = failureOf(agent);
    this.select = select;
    /** @type {Selected | undefined} */
    this.selected = undefined;
    /** @type {Track[]} */
    this.tracks = [];
    this.scale = new Scale(agent.from, agent.to, 800);
    this.axis = svg("svg", { class: "chart", height: 20, "aria-hidden": "true" });
    this.hairline = html("div", { class: "hairline", hidden: "" });
    this.brush = html("div", { class: "brush", hidden: "" });
    this.whole = button("All", "Show the whole run (0)", () => this.zoom(Infinity));
    const zoom = html(
      "div",
      "zoom",
      button("−", "Zoom out (−)", () => this.zoom(2)),
      button("+", "Zoom in (+)", () => this.zoom(0.5)),
      this.whole,
    );
    const [first] = agent.entries;
    const name = first && agent.entries.length > 1 ? first.name : "choice";
    const strip = first && this.add(stripTrack(first, name, this.absences));
    const role = { role: "slider", tabindex: 0, "aria-label": "The decision to explain" };
    this.slider = html("div", role, strip?.element);
    /** @param {string} name @param {HTMLElement[]} lines */
    const overlay = (name, ...lines) => html("div", `overlay ${name}`, ...lines);
    const cursors = () => overlay("", html("div", "cursor"), html("div", "failed"));
    const head = html("div", "head", html("div", "row", zoom, this.axis), this.slider, cursors());
    const overlays = [cursors(), overlay("pointing", this.brush, this.hairline)];
    const body = this.body();
    const names = this.tracks.map(({ row }) => row.name);
    this.element = plots(names, head, ...body, ...overlays);
    onWidth(this.axis, (width) => this.show(this.scale.from, this.scale.to, width));
    this.listen();
  }

  /** @param {Selected} selected */
  mark(selected) {
    this.selected = selected;
    for (const { row, read } of this.tracks) {
      const value = read?.(selected);
      if (read) row.value.textContent = value === undefined ? "" : figure(value);
    }
    const { entry, moment } = selected;
    const { at, decision, why } = moment;
    this.slider.ariaValueMin = entry ? "1" : "0";
    this.slider.ariaValueMax = String(entry?.decisions ?? 0);
    this.slider.ariaValueNow = String(decision);
    this.slider.ariaValueText = `${entry ? why.choice : "failed"}, ${positionWords(this.agent, at)}`;
    const { from, to } = this.scale;
    if (at < from || at > to) this.show(at - (to - from) / 2, at + (to - from) / 2);
    else this.placeCursors();
  }

  /** @param {number} factor @param {number} [around] The position that stays where it is. */
  zoom(factor, around) {
    const { from, to } = this.scale;
    const at = around ?? clamp(this.selected?.moment.at ?? from, from, to);
    const all = this.agent.to - this.agent.from;
    const span = clamp((to - from) * factor, this.leastSpan(), all);
    const start = at - (around === undefined ? 0.5 : (at - from) / (to - from)) * span;
    this.show(start, start + span);
  }

  leastSpan() {
    const all = this.agent.to - this.agent.from;
    return Math.min(Math.max(all / MOST_ZOOM, this.agent.timeless ? 4 : 0.01), all);
  }

  /** @param {number} from @param {number} to @param {number} width */
  show(from, to, width = this.scale.width) {
    const { agent } = this;
    const span = clamp(to - from, this.leastSpan(), agent.to - agent.from);
    const start = clamp(from, agent.from, agent.to - span);
    const scale = new Scale(start, start + span, width);
    const lead = clockLead(agent);
    const inTime = lead === null ? elapsedTicks(scale) : clockTicks(scale, lead, agent.dialRate);
    const ticks = agent.timeless ? decisionTicks(scale) : inTime;
    this.scale = scale;
    this.whole.disabled = span >= agent.to - agent.from;
    this.zoomed(this.whole.disabled ? undefined : [scale.from, scale.to]);
    drawAxis(scale, ticks, this.axis);
    for (const { row } of this.tracks) row.draw(scale, ticks);
    this.placeCursors();
  }

  placeCursors() {
    const places = { cursor: this.selected?.moment.at, failed: this.failure && this.agent.to };
    for (const [name, at] of Object.entries(places)) {
      const x = at === undefined ? -1 : this.scale.x(at);
      const isShown = x >= 0 && x <= this.scale.width;
      this.element.style.setProperty(`--${name}`, `${x}px`);
      this.element.style.setProperty(`--${name}-shown`, isShown ? "block" : "none");
    }
  }

  /** @param {Track} track */
  add(track) {
    this.tracks.push(track);
    return track.row;
  }

  body() {
    const { agent } = this;
    /** @param {string} title @param {string} note @param {Track[]} tracks */
    const part = (title, note, tracks) =>
      section(
        title,
        note,
        tracks.map((it) => this.add(it)),
      );
    const groups = agent.entries.flatMap((entry) =>
      entry.groups.map((group) => ({ entry, group })),
    );
    const scored = groups.filter(({ entry, group }) => entry.decisions > 0 && varies(group));
    const lines = scored.reduce((sum, it) => sum + it.group.members.length, agent.tanks.length);
    const height = clamp(Math.floor(440 / lines), 26, 64);

    const choices = agent.entries.map((entry, index) => {
      const kinds = entry.kinds.map((kind) => kindTrack(agent, entry, kind));
      const strip =
        index > 0 && kinds.length > 0 ? [stripTrack(entry, entry.name, this.absences)] : [];
      const title = agent.entries.length > 1 ? `Choices in ${entry.name}` : "Choices";
      const isMerged = entry.spans.some((span) => span.count > 1);
      return part(title, isMerged ? "brief ones are drawn as shares" : "", [...strip, ...kinds]);
    });
    const scores = scored.map(({ entry, group }) => {
      const [low, high] = extentOf(group.members.map(({ line }) => line)).map(figure);
      const notes = [
        group.rule === "best"
          ? `${low} to ${high}; the top score in grey`
          : "each on its own scale",
        "blank where out of the running",
        entry.read < entry.decisions && `read at ${entry.read} of ${entry.decisions} decisions`,
      ];
      const title = `Scores in ${group.rule} ${group.name}`;
      return part(
        title,
        notes.filter(Boolean).join("; "),
        scoreTracks(entry, group, Math.min(height, 48)),
      );
    });
    const windows = (
      agent.timeless || agent.seconds * agent.dialRate < 3600 ? [] : agent.windows
    ).map(({ name, line }) => windowTrack(agent, name, line, 22));
    const tanks = agent.tanks.map((tank) => tankTrack(tank, height));
    const levels = agent.itemTanks.map((tank) => {
      const { name, sense, stirred, items } = tank;
      const [low, high] = extentOf(items.map(({ line }) => line)).map(figure);
      const some =
        stirred === items.length
          ? ""
          : `the ${items.length} strongest of ${stirred ?? "thousands"}; `;
      return part(
        `${name} for each of ${sense}`,
        `${some}${low} to ${high}`,
        levelTracks(agent, tank),
      );
    });
    const isCut = agent.jobs.some((job) => job.stages.length < stageCount(job));
    const jobs = agent.jobs.map((job) => jobTrack(agent, job));
    const messages = agent.lanes.filter(({ kind }) => kind === "received" || kind === "sent");
    const events = agent.lanes.filter((lane) => !messages.includes(lane));
    return [
      ...choices,
      part(
        "Jobs",
        `stages by number; ✕ failed, ▲ interrupted${isCut ? "; only the first are drawn" : ""}`,
        jobs,
      ),
      part("Events", "", events.map(laneTrack)),
      part("Messages", "as they were delivered", messages.map(laneTrack)),
      part("Tanks", "each over its whole range, unless it says otherwise", tanks),
      ...levels,
      ...scores,
      part("Windows", "", windows),
    ];
  }

  listen() {
    const { element } = this;
    /** @type {number | undefined} */
    let pressed;
    /** @param {MouseEvent} event */
    const xOf = (event) => event.clientX - this.axis.getBoundingClientRect().left;
    /** @param {number} x */
    const isInside = (x) => x >= 0 && x <= this.scale.width;
    /** @param {MouseEvent} event */
    const trackOf = (event) => {
      const under = document.elementFromPoint(event.clientX, event.clientY);
      return this.tracks.find(({ row }) => row.element.contains(under));
    };
    const release = () => {
      pressed = undefined;
      this.brush.hidden = this.hairline.hidden = true;
      hideTooltip();
    };

    element.addEventListener("pointerdown", (event) => {
      const isOnHeading = event.target instanceof Element && event.target.closest("summary");
      if (event.button !== 0 || isOnHeading || !isInside(xOf(event))) return;
      pressed = xOf(event);
      element.setPointerCapture(event.pointerId);
    });
    element.addEventListener("pointermove", (event) => {
      if (pressed === undefined && !isInside(xOf(event))) return release();
      const x = clamp(xOf(event), 0, this.scale.width);
      const [at, { grain }] = [this.scale.at(x), this.scale];
      this.hairline.hidden = false;
      this.hairline.style.left = `${x}px`;
      this.brush.hidden = pressed === undefined || Math.abs(x - pressed) < DRAG;
      this.brush.style.left = `${Math.min(x, pressed ?? x)}px`;
      this.brush.style.width = `${Math.abs(x - (pressed ?? x))}px`;
      const detail = trackOf(event)?.describe(at, grain * REACH);
      showTooltip(event, html("b", {}, positionWords(this.agent, at, grain)), detail);
    });
    element.addEventListener("pointerup", (event) => {
      const [start, x] = [pressed, xOf(event)];
      release();
      if (start === undefined) return;
      this.slider.focus({ preventScroll: true });
      if (Math.abs(x - start) < DRAG) this.click(trackOf(event), this.scale.at(x));
      else this.show(this.scale.at(Math.min(x, start)), this.scale.at(Math.max(x, start)));
    });
    element.addEventListener("pointerleave", release);
    element.addEventListener("pointercancel", release);
    /** @param {WheelEvent} event */
    const onWheel = (event) => {
      const { from, to, grain } = this.scale;
      const sideways = event.shiftKey ? event.deltaX + event.deltaY : event.deltaX;
      if (event.ctrlKey) {
        this.zoom(2 ** clamp(event.deltaY / 100, -1, 1), this.scale.at(xOf(event)));
      } else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
        this.show(from + sideways * grain, to + sideways * grain);
      } else return;
      event.preventDefault();
    };
    element.addEventListener("wheel", onWheel, { passive: false });
  }

  /** @param {Track | undefined} track @param {number} at */
  click(track, at) {
    const { failure } = this;
    const decided = this.agent.entries.find(({ moments }) => moments.length > 0);
    const entry = track?.entry ?? this.selected?.entry ?? decided;
    const reach = this.scale.grain * REACH;
    const mark = track?.mark?.(at, reach);
    const isLater = mark && !entry?.moments.some(({ order }) => order > mark.order);
    if (failure && !failure.entry && (isLater || (!mark && failure.moment.at - at <= reach))) {
      return this.select(failure);
    }
    if (!entry) return;
    const span = mark ? undefined : (track?.span?.(at, reach) ?? spanAt(entry.spans, at, 0));
    const clicked = mark?.at ?? (span ? clamp(at, span.from, span.to) : at);
    const moment = mark ? momentAfter(entry, mark) : momentAt(entry, clicked, span);
    if (!moment) return;
    // Within a pixel, and of the same choice, it is the place that was pointed at.
    const isThere = Math.abs(moment.at - clicked) <= this.scale.grain && !isElsewhere(span, moment);
    this.select({ entry, moment, clicked: isThere ? undefined : clicked });
  }
}

/** A `first` or `ratio` of motives that all score 1 has no scores to show. @param {Group} group */
function varies({ rule, members }) {
  /** @param {Amount} value @param {number} index */
  const isScore = (value, index) => index % 2 === 1 && value !== null && value !== 1;
  return rule === "best" || members.some(({ line }) => line.some(isScore));
}
