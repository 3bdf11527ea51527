// Asks the command that serves the page, and shows what it refuses.

import { button, html, refill } from "../dom.js";
import { prose } from "../frame.js";

/** The command keeps what each page last saw, so that a decision can be named by its number. */
const pageId = crypto.randomUUID();
export const toast = html("div", { class: "toast", role: "status" });

/**
 * @template {keyof Answers} Ask
 * @param {Ask} what @param {object} fields @returns {Promise<Answers[Ask]>}
 */
export async function ask(what, fields = {}) {
  const body = JSON.stringify({ ask: what, page: pageId, ...fields });
  const answer = await (await fetch("ask", { method: "POST", body })).json();
  if ("error" in answer) throw new Error(answer.error);
  return answer.result;
}

/** Gives whether it was done. @param {keyof Answers} what @param {object} fields */
export async function tell(what, fields = {}) {
  try {
    await ask(what, fields);
    return true;
  } catch (error) {
    say(causeOf(error), false);
    return false;
  }
}

/** @param {unknown} error */
export function causeOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/** Bad news stays until it is dismissed or outdated. @param {string} text @param {boolean} isGood */
export function say(text, isGood) {
  const words = text.includes("\n") ? html("pre", {}, text) : html("span", {}, ...prose(text));
  const dismiss = button("×", "Dismiss", () => refill(toast));
  const notice = html("div", `notice ${isGood ? "good" : "bad"}`, words, dismiss);
  refill(toast, notice);
  if (isGood) setTimeout(() => notice.remove(), 6000);
}
