// The reader's place lives in the address, so that it outlasts a reload and can be sent on.

/** Browsers refuse a page that rewrites its address much more often than this each second. */
const MOST_WRITES = 8;

const remembered = new URLSearchParams(location.hash.slice(1));
let recentWrites = 0;

/** @param {string} name */
export function recall(name) {
  return remembered.get(name) ?? undefined;
}

/** @param {Record<string, string | number | undefined>} values `undefined` forgets one. */
export function remember(values) {
  for (const [name, value] of Object.entries(values)) {
    if (value === undefined) remembered.delete(name);
    else remembered.set(name, String(value));
  }
  if (recentWrites === 0) {
    setTimeout(() => {
      const isBehind = recentWrites > MOST_WRITES;
      recentWrites = 0;
      if (isBehind) remember({});
    }, 1000);
  }
  try {
    if (++recentWrites <= MOST_WRITES) history.replaceState(null, "", `#${remembered}`);
  } catch {
    // A sandboxed preview has no address.
  }
}

/** Keeps it as the reader left it. @param {HTMLDetailsElement} details @param {string} key */
export function rememberFold(details, key) {
  const name = `fold.${key}`;
  details.open = (recall(name) ?? (details.open ? "open" : "closed")) === "open";
  details.querySelector("summary")?.addEventListener("click", () => {
    remember({ [name]: details.open ? "closed" : "open" });
  });
  return details;
}
