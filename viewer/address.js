// The state in the URL's fragment, so that a link or a reload comes back to the same place.

/** @param {string | null} text */
function parseProbe(text) {
  try {
    const { id, label, path } = JSON.parse(text ?? "");
    const sound = typeof id === "string" && typeof label === "string" && Array.isArray(path) && !path.includes(null);
    return sound ? { id, label, path } : null;
  } catch {
    return null;
  }
}

/**
 * @param {import("./film.js").Film} film
 * @returns {State}
 */
export function readAddress(film) {
  const given = new URLSearchParams(location.hash.slice(1));
  const entity = given.get("entity") ?? "";
  const changed = given.get("changed");
  return {
    frame: film.kind === "diff" ? Number(given.get("side") !== "old") : Math.max(0, film.find(given.get("tick") ?? "0")),
    selected: /^\d+v\d+$/.test(entity) ? entity : "",
    view: given.get("view") ?? "",
    query: given.get("q") ?? "",
    changedOnly: film.kind !== "world" && changed === "1",
    plot: film.kind === "journal" ? parseProbe(given.get("plot")) : null,
  };
}

/**
 * A new selection is a new entry of the history, so that Back retraces a walk along relations.
 * @param {App} app
 */
export function writeAddress({ film, state }) {
  const entries = {
    tick: film.frames[state.frame]?.tick ?? "",
    side: film.kind === "diff" && state.frame === 0 ? "old" : "",
    entity: state.selected,
    view: state.view,
    q: state.query,
    changed: state.changedOnly ? "1" : "",
    plot: state.plot ? JSON.stringify(state.plot) : "",
  };
  const fragment = `#${new URLSearchParams(Object.entries(entries).filter(([, value]) => value))}`;
  if (readAddress(film).selected === state.selected) history.replaceState(null, "", fragment);
  else history.pushState(null, "", fragment);
}
