// What can be done to a followed agent: pause on a motive, set a value, emit an event.

import { button, html } from "../dom.js";
import { say, tell } from "./server.js";

/** @param {string} label @param {string[]} names */
function picker(label, names) {
  const options = names.map((name) => html("option", { value: name }, name));
  return html(
    "select",
    { "aria-label": label },
    html("option", { value: "" }, `${label}…`),
    ...options,
  );
}

/**
 * @param {string} verb @param {string[]} names @param {string} hint
 * @param {(name: string, text: string) => Promise<boolean>} act
 */
function sender(verb, names, hint, act) {
  const name = picker(verb, names);
  const text = html("input", { size: 5, placeholder: hint, "aria-label": `${verb}: ${hint}` });
  const form = html("form", {}, name, text, html("button", { "aria-label": `${verb} it` }, "↵"));
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (!name.value) name.focus();
    else if (await act(name.value, text.value))
      say(`Sent: ${verb} \`${name.value}\` ${text.value}`, true);
  });
  return names.length > 0 && form;
}

/** @param {string} key @param {Followed} followed @param {string[]} pausesAt */
export function agentControls(key, { motives, values, events }, pausesAt) {
  const pause = picker("pause on", motives);
  pause.value = pausesAt[0] ?? "";
  pause.addEventListener("change", () => {
    tell("follow", { key, pausesAt: pause.value ? [pause.value] : [] });
  });
  return [
    pause,
    sender("set", values, "value", (name, value) => tell("set", { key, name, value })),
    sender("emit", events, "100", (event, amount) => tell("emit", { key, event, amount })),
  ];
}

/** @param {string} key @param {() => void} done */
export function unfollowButton(key, done) {
  return button("×", "Stop following", async () => {
    done();
    await tell("follow", { key, pausesAt: null });
  });
}
