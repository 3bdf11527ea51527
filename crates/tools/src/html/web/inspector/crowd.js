// Every agent with its choice, and each action's share of them.

import { assignColours, colourOf, withSwatch } from "../colours.js";
import { breakable, button, html, refill } from "../dom.js";
import { counted, duration } from "../text.js";
import { meter } from "../why.js";

/** @type {[sort: string, title: string][]} */
const CROWD_COLUMNS = [
  ["name", "agent"],
  ["choice", "choice"],
  ["age", "for"],
];
const MOST_SHARES = 8;

export class CrowdList {
  /** @param {(key: string) => void} show */
  constructor(show) {
    this.show = show;
    this.sort = "key";
    this.descending = false;
    const label = "Find an agent or a choice";
    this.search = html("input", { type: "search", placeholder: label, "aria-label": label });
    this.title = html("h2");
    this.shares = html("div", "shares");
    this.body = html("tbody");
    this.more = html("p", "aside");
    /** Kept from one answer to the next, so that a click isn't lost. @type {Map<string, HTMLTableRowElement>} */
    this.rows = new Map();
    this.heads = CROWD_COLUMNS.map(([sort, title]) =>
      html(
        "th",
        {},
        button(title, `Sort by ${title}`, () => this.sortBy(sort)),
      ),
    );
    const table = html("table", {}, html("thead", {}, html("tr", {}, ...this.heads)), this.body);
    const list = html("div", "agents", table, this.more);
    this.element = html("section", "card crowd", this.title, this.shares, this.search, list);
  }

  get query() {
    return { search: this.search.value, sort: this.sort, descending: this.descending };
  }

  /** @param {string} sort */
  sortBy(sort) {
    this.descending = this.sort === sort && !this.descending;
    this.sort = sort;
    const way = this.descending ? "descending" : "ascending";
    for (const [index, head] of this.heads.entries()) {
      head.ariaSort = CROWD_COLUMNS[index]?.[0] === sort ? way : null;
    }
  }

  /** @param {Crowd} crowd @param {string | undefined} shown */
  update({ total, matching, rows, shares, followed }, shown) {
    assignColours(
      shares.map(([action]) => action),
      "apart",
    );
    refill(this.title, counted(total, "agent"));
    const rest = shares.slice(MOST_SHARES).reduce((sum, [, count]) => sum + count, 0);
    /** @type {[string, number][]} */
    const others = rest > 0 ? [["(others)", rest]] : [];
    const bars = [...shares.slice(0, MOST_SHARES), ...others].flatMap(([action, count]) => [
      withSwatch(action),
      meter(count / total, colourOf(action).hue),
      html("span", "value", `${Math.round((100 * count) / total)}%`),
    ]);
    refill(this.shares, ...bars);
    const elements = rows.map((row) => this.row(row, row.key === shown, row.key in followed));
    this.rows = new Map(elements.map((it) => [it.dataset.key ?? "", it]));
    const { children } = this.body;
    if (elements.length !== children.length || elements.some((it, at) => it !== children[at])) {
      refill(this.body, ...elements);
    }
    const hidden = matching - rows.length;
    refill(
      this.more,
      hidden > 0 && `and ${hidden} more`,
      total > 0 && matching === 0 && "None matches.",
    );
  }

  /** @param {CrowdRow} row @param {boolean} isShown @param {boolean} isFollowed */
  row({ key, name, archetype, choice, age }, isShown, isFollowed) {
    const element = this.rows.get(key) ?? this.newRow(key);
    const [who, what, since] = element.cells;
    element.ariaCurrent = String(isShown);
    element.classList.toggle("followed", isFollowed);
    element.title = `${archetype} ${key}${isFollowed ? ", followed" : ""}`;
    if (who) refill(who, breakable(name ?? `${archetype} ${key}`));
    if (what) refill(what, breakable(choice));
    if (since) refill(since, age !== null && duration(Math.round(age)));
    return element;
  }

  /** @param {string} key */
  newRow(key) {
    const cells = CROWD_COLUMNS.map(() => html("td"));
    const element = html("tr", { "data-key": key, tabindex: 0 }, ...cells);
    element.addEventListener("click", () => this.show(key));
    element.addEventListener("keydown", (event) => event.key === "Enter" && this.show(key));
    return element;
  }
}
