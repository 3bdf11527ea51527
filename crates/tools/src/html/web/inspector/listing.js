// The source around a line of an explanation, with its numbers open to change.

import { button, html, refill } from "../dom.js";
import { ask, causeOf, say, tell } from "./server.js";

/** How many lines are shown on either side. */
const AROUND = 150;

export class ListingCard {
  constructor() {
    this.element = html("section", { class: "card listing", hidden: "" });
    /** @type {{ file: string, line: number } | undefined} */
    this.place = undefined;
    this.isReadOnly = false;
    // It outlives each drawing, so that a reload can't take it from under the pointer.
    this.closer = button("×", "Close the source", () => this.close());
  }

  /** @param {string} location As in `wolf.npc:12:5`. */
  async open(location) {
    const [, file = "", line] = location.match(/^(.*):(\d+):\d+$/) ?? [];
    this.place = { file, line: Number(line) };
    await this.draw();
    const lines = this.element.querySelector(".lines");
    const here = this.element.querySelector(".here");
    if (lines && here instanceof HTMLElement) lines.scrollTop = here.offsetTop - 60;
    this.element.scrollIntoView({ block: "nearest" });
  }

  close() {
    this.place = undefined;
    this.element.hidden = true;
  }

  /** Reads the file again, and keeps the reader's place. */
  async draw() {
    if (!this.place) return;
    const { file, line } = this.place;
    const all = await ask("listings").catch((error) => say(causeOf(error), false));
    const listing = all?.find((it) => it.file === file);
    if (all && !listing) say(`\`${file}\` is none of the program's files.`, false);
    if (!listing || !this.place) return;
    const first = Math.max(line - AROUND, 1);
    const rows = listing.lines.slice(first - 1, line + AROUND).map((pieces, index) => {
      const parts = pieces.map((it) => (typeof it === "string" ? it : this.field(listing, it)));
      const number = html("span", "number", String(first + index));
      return html("div", first + index === line ? "here" : "", number, ...parts);
    });
    const scrolled = this.element.querySelector(".lines")?.scrollTop ?? 0;
    const hint =
      !this.isReadOnly && html("span", "aside", "Change a number and press Enter to save it");
    const lines = html("div", "lines", ...rows);
    refill(this.element, html("div", "bar", html("h2", {}, file), hint, this.closer), lines);
    this.element.hidden = false;
    lines.scrollTop = scrolled;
  }

  /** @param {Listing} listing @param {{ text: string, offset: number, name: string }} number */
  field({ file, version }, { text, offset, name }) {
    if (this.isReadOnly) return text;
    const input = html("input", { value: text, "aria-label": name, title: name });
    const fit = () => input.style.setProperty("--length", String(input.value.length));
    fit();
    input.addEventListener("input", fit);
    input.addEventListener("keydown", async ({ key }) => {
      if (key === "Escape") input.value = text;
      if (key !== "Enter" || input.value === text) return;
      await tell("edit", { file, version, offset, text: input.value });
      await this.draw();
    });
    return input;
  }
}
