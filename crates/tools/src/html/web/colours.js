// A colour and a texture for each choice. Colour is never the only cue: every use has a label too.

import { breakable, html, svg } from "./dom.js";

/** The number of `--hue-N` colours, which are Okabe and Ito's palette for the colour-blind. */
const HUES = 7;
const TEXTURES = [
  "",
  "M-2 10l12-12M-2 2l4-4M6 10l4-4",
  "M2 2h.1M6 6h.1",
  "M-2-2l12 12M6-2l4 4M-2 6l4 4",
  "M0 4h8",
  "M4 0v8",
  "M0 4h8M4 0v8",
];

/** @type {Map<string, { fill: string, hue: string, ink: string }>} */
const colours = new Map([["nothing", { fill: "var(--idle)", hue: "var(--idle)", ink: "on-idle" }]]);
const patterns = svg("defs");

/**
 * Gives each name its colour. Where areas touch, as on a map, textures begin at once; elsewhere
 * only when the hues run out.
 * @param {string[]} names @param {"touching" | "apart"} areas
 */
export function assignColours(names, areas) {
  for (const name of names) {
    if (colours.has(name)) continue;
    const index = colours.size - 1;
    const [hue, round] = [`var(--hue-${index % HUES})`, Math.floor(index / HUES)];
    const texture = TEXTURES[(round + (areas === "touching" ? index : 0)) % TEXTURES.length];
    const id = `texture-${index}`;
    if (texture) {
      const tile = svg("rect", { width: 8, height: 8, fill: hue });
      const marks = svg("path", { d: texture, class: texture.includes(".") ? "dots" : "hatch" });
      const size = { id, width: 8, height: 8, patternUnits: "userSpaceOnUse" };
      patterns.append(svg("pattern", size, tile, marks));
    }
    const ink = index % HUES === 0 ? "on-dark" : "on-light";
    colours.set(name, { fill: texture ? `url(#${id})` : hue, hue, ink });
  }
  if (!patterns.isConnected)
    document.body.append(svg("svg", { class: "patterns", "aria-hidden": "true" }, patterns));
}

/** A name that was never chosen has no colour of its own. @param {string} name */
export function colourOf(name) {
  return colours.get(name) ?? { fill: "var(--tank)", hue: "var(--tank)", ink: "on-idle" };
}

/** @param {string} name */
export function swatch(name) {
  const square = svg("rect", { width: 12, height: 12, rx: 3, fill: colourOf(name).fill });
  return svg("svg", { class: "swatch", width: 12, height: 12, "aria-hidden": "true" }, square);
}

/** @param {string} name */
export function withSwatch(name) {
  return html("span", "swatched", swatch(name), breakable(name));
}

/** Without a colour of its own, `move(2) then attack(9)` has that of its actions. @param {string} choice */
export function colourName(choice) {
  return colours.has(choice) ? choice : choice.replace(/\(.*?\)(?= then |$)/g, "");
}
