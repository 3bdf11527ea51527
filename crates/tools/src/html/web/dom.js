// Builds elements. Text only ever becomes a text node or an attribute's value, never markup.

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {Record<string, string | number>} Attributes */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Attributes} attributes A string is the class.
 * @param {...Child} children
 */
export function html(tag, attributes = {}, ...children) {
  return populate(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Attributes} attributes
 * @param {...Child} children
 */
export function svg(tag, attributes = {}, ...children) {
  return populate(
    document.createElementNS("http://www.w3.org/2000/svg", tag),
    attributes,
    children,
  );
}

/** @param {Element} element @param {...Child} children */
export function refill(element, ...children) {
  element.replaceChildren();
  populate(element, {}, children);
}

/**
 * Lets a long name or place break between its parts, so that none is ever cut short.
 * @param {string} text
 */
export function breakable(text) {
  const parts = text.split(/(?<=[_/])|(?=:\d+:\d+$)/);
  return html("span", "name", ...parts.flatMap((it, index) => [index > 0 && html("wbr"), it]));
}

/** @param {Child} face @param {string} label @param {() => void} act */
export function button(face, label, act) {
  const element = html("button", { type: "button", title: label, "aria-label": label }, face);
  element.addEventListener("click", act);
  return element;
}

/** @param {string} label @param {...Child} children */
export function tabs(label, ...children) {
  return html("div", { class: "tabs", role: "group", "aria-label": label }, ...children);
}

/** @param {HTMLElement[]} buttons @param {number} pressed */
export function pressOnly(buttons, pressed) {
  for (const [index, it] of buttons.entries()) it.ariaPressed = String(index === pressed);
}

/**
 * Draws now and whenever the width changes.
 * @param {Element} element @param {(width: number) => void} draw
 */
export function onWidth(element, draw) {
  let drawn = 0;
  new ResizeObserver(() => {
    const width = Math.floor(element.getBoundingClientRect().width);
    if (width > 0 && width !== drawn) {
      drawn = width;
      draw(width);
    }
  }).observe(element);
}

/**
 * @template {Element} Built
 * @param {Built} element @param {string | Attributes} attributes @param {Child[]} children
 */
function populate(element, attributes, children) {
  const all = typeof attributes === "string" ? { class: attributes } : attributes;
  for (const [name, value] of Object.entries(all)) element.setAttribute(name, String(value));
  for (const child of children) if (child) element.append(child);
  return element;
}
