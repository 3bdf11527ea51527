// What every page has: its data, its heading, its theme and a tooltip.

import { button, html, refill } from "./dom.js";
import { clamp } from "./scale.js";

/** @import { Child } from "./dom.js" */

/** @param {string} id @returns {unknown} */
function embedded(id) {
  return JSON.parse(document.getElementById(id)?.textContent ?? "null");
}

export const data = embedded("data");
const { texts } = /** @type {{ texts: string[] }} */ (data);
export const heading = /** @type {Heading} */ (embedded("heading"));
const tooltip = html("div", { class: "tooltip", hidden: "" });

/** @param {Said} index */
export function said(index) {
  return texts[index] ?? "";
}

/** Sets what a message has in backticks as code, and dims its places. @param {string} message */
export function prose(message) {
  return message.split(/(`[^`]*`|\([^()`]*:\d+:\d+\))/).map((part, index) => {
    if (index % 2 === 0) return part;
    return part[0] === "`" ? html("code", {}, part.slice(1, -1)) : place(part.slice(1, -1));
  });
}

/** @param {string} location */
export function place(location) {
  return html("span", "place", location);
}

/** @param {string} title @param {string} name @param {...Child} children */
export function card(title, name, ...children) {
  return html("section", `card ${name}`, html("h2", {}, title), ...children);
}

/** @param {...Child} content */
export function showPage(...content) {
  const verdict =
    heading.passed !== null &&
    html(
      "span",
      `badge ${heading.passed ? "good" : "bad"}`,
      heading.passed ? "✓ passed" : "✗ failed",
    );
  const titles = html("div", {}, html("h1", {}, heading.title), place(heading.source));
  document.body.append(
    html("header", {}, titles, verdict, button("◐", "Switch between light and dark", switchTheme)),
    html(
      "main",
      {},
      heading.failure && html("p", "notice bad", ...prose(heading.failure)),
      ...heading.remarks.map((remark) => html("p", "notice remark", ...prose(remark))),
      ...content,
    ),
    tooltip,
  );
}

/** @param {MouseEvent} event @param {...Child} content */
export function showTooltip(event, ...content) {
  refill(tooltip, ...content);
  tooltip.hidden = false;
  const [width, height] = [tooltip.offsetWidth, tooltip.offsetHeight];
  tooltip.style.left = `${clamp(event.clientX + 14, 0, innerWidth - width - 20)}px`;
  tooltip.style.top = `${clamp(event.clientY + 16, 0, innerHeight - height - 4)}px`;
}

export function hideTooltip() {
  tooltip.hidden = true;
}

/** What is selected lives in the address, so that it outlasts a reload and can be sent on. */
export function recall() {
  return location.hash.slice(1).split("-").filter(Boolean).map(Number);
}

/** @param {number[]} selection */
export function remember(selection) {
  try {
    history.replaceState(null, "", `#${selection.join("-")}`);
  } catch {
    // A sandboxed preview has no address, and some browsers ration these calls.
  }
}

function switchTheme() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.style.colorScheme = (root.style.colorScheme || system) === "dark" ? "light" : "dark";
}
