// What every page has: its heading, its theme and a tooltip.

import { recall, remember } from "./address.js";
import { breakable, button, html, refill } from "./dom.js";
import { clamp } from "./scale.js";

/** @import { Child } from "./dom.js" */

const tooltip = html("div", { class: "tooltip", hidden: "" });

/** Sets what a message has in backticks as code, and dims its places. @param {string} message */
export function prose(message) {
  return message.split(/(`[^`]*`|\([^()`]*:\d+:\d+\))/).map((part, index) => {
    if (index % 2 === 0) return breakable(part);
    const inner = part.slice(1, -1);
    return part[0] === "`" ? html("code", {}, breakable(inner)) : place(inner);
  });
}

/** @param {string} location */
export function place(location) {
  return html("span", "place", breakable(location));
}

/** @param {string} title @param {string} name @param {...Child} children */
export function card(title, name, ...children) {
  return html("section", `card ${name}`, html("h2", {}, title), ...children);
}

/** @param {Heading} heading @param {Child} toFailure A button. @param {...Child} content */
export function showPage({ title, source, passed, failure, remarks }, toFailure, ...content) {
  const verdict =
    passed !== null &&
    html("span", `badge ${passed ? "good" : "bad"}`, passed ? "✓ passed" : "✗ failed");
  const titles = html("div", {}, html("h1", {}, title), place(source));
  document.documentElement.style.colorScheme = recall("theme") ?? "";
  document.body.append(
    html("header", {}, titles, verdict, button("◐", "Switch between light and dark", switchTheme)),
    html(
      "main",
      {},
      failure && html("p", "notice bad", html("span", {}, ...prose(failure)), toFailure),
      ...remarks.map((remark) => html("p", "notice remark", ...prose(remark))),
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

function switchTheme() {
  const { style } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  style.colorScheme = (style.colorScheme || system) === "dark" ? "light" : "dark";
  remember({ theme: style.colorScheme });
}
