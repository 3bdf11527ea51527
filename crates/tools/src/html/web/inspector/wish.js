// "It should have…": the test for a decision, and the edit that `tune` proposes.

import { breakable, button, html, refill } from "../dom.js";
import { place, prose } from "../frame.js";
import { counted } from "../text.js";
import { ask, causeOf, say, tell } from "./server.js";

/** @type {Record<string, string>} */
const CAUSES = {
  opposed: "It pulls against",
  unmoved: "No number that may change moves",
  out_of_reach: "No trial went far enough for",
};

export class WishCard {
  constructor() {
    this.element = html("section", { class: "card wish", hidden: "" });
    this.asked = 0;
  }

  /** @param {{ drawn: number, key: string, entry: string, decision: number, label: string }} wish */
  async open(wish) {
    const asked = ++this.asked;
    const close = button("×", "Close the proposal", () => this.close());
    const title = html("h2", {}, "It should have chosen ", html("code", {}, breakable(wish.label)));
    const body = html(
      "div",
      {},
      html("p", "aside", "Writing a test, and looking for numbers that pass it…"),
    );
    refill(this.element, html("div", "bar", title, close), body);
    this.element.hidden = false;
    this.element.scrollIntoView({ block: "nearest" });
    try {
      const proposal = await ask("propose", { wish, drawn: wish.drawn });
      if (asked === this.asked) refill(body, ...this.describe(proposal));
    } catch (error) {
      refill(body, html("p", "notice bad", html("span", {}, ...prose(causeOf(error)))));
    }
  }

  close() {
    this.element.hidden = true;
  }

  /** @param {Proposal} proposal */
  describe({ isFaithful, test, tuning: { result, trials, changes, effects, obstacles } }) {
    const isFound = result === "found";
    const verdict = {
      found: `Every test passes with this edit, found in ${counted(trials, "trial")}:`,
      passing:
        "The test passes as the files are. They have changed since, or a hold, a cooldown or the dice decided.",
      not_found: `No edit was found in ${counted(trials, "trial")}.`,
    }[result];
    const edits = changes.map(({ name, was, becomes, file, line }) =>
      html(
        "li",
        {},
        html("b", {}, `${was} → ${becomes}`),
        " ",
        breakable(name),
        " ",
        place(`${file}:${line}:1`),
      ),
    );
    const reasons = obstacles.map(({ cause, against, ...own }) => {
      const named = (against.length > 0 ? against : [own]).map(
        (it) => `\`${it.text}\` in "${it.test}"`,
      );
      return html("li", {}, ...prose(`${CAUSES[cause]} ${named.join(", ")}`));
    });
    const face = isFound ? "Write the test and the edit" : "Write the test";
    const write = button(face, face, async () => {
      if (!(await tell("accept"))) return;
      this.close();
      say(isFound ? "The test and the edit are written." : "The test is written.", true);
    });
    write.className = "primary";
    return [
      !isFaithful &&
        html(
          "p",
          "notice",
          "The test lacks something of that moment, such as a hold, a cooldown or another agent's claim. The game may still choose as it did.",
        ),
      html("p", {}, verdict),
      html("ul", "edits", ...(isFound ? edits : reasons)),
      isFound && html("h3", {}, "what else changes"),
      isFound && html("ul", {}, ...effects.flatMap(effectLines)),
      html("details", {}, html("summary", {}, "The test"), html("pre", {}, test)),
      write,
    ];
  }
}

/** @param {Proposal["tuning"]["effects"][number]} effect */
function effectLines({ edits, decisions, changed, actions }) {
  /** @param {number} count */
  const share = (count) => `${((100 * count) / decisions).toFixed(1)}%`;
  const moves = actions
    .filter(([, before, after]) => share(before) !== share(after))
    .map(([name, before, after]) => `${name} ${share(before)} → ${share(after)}`);
  const drawn = `In drawn situations, ${changed} of ${decisions} decisions change`;
  const lines = [...edits, moves.length > 0 ? `${drawn}: ${moves.join(", ")}` : drawn];
  return lines.map((line) => html("li", {}, ...prose(line)));
}
