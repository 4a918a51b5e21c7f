// The state in the URL's fragment, so that a link or a reload comes back to the same place.

/** Browsers refuse to change the address many times a second. */
const addressInterval = 350;

/**
 * @param {string | undefined} text
 * @returns {Probe | null}
 */
function parseProbe(text) {
  try {
    const { id, role, type, target, field, path } = JSON.parse(text ?? "");
    const sound = [id, role, type, target, field].every((part) => typeof part === "string");
    return sound && Array.isArray(path) && !path.includes(null) ? { id, role, type, target, field, path } : null;
  } catch {
    return null;
  }
}

/**
 * Goes to a tick by its number, or to the last that has this mark. If there is no such mark, it says so.
 * @param {App} app
 * @param {string} text
 */
export async function goToNamed(app, text) {
  const marked = app.outline.marks.filter(([, name]) => name === text).pop()?.[0];
  const named = /^\d{1,19}$/.test(text) && BigInt(text) < BigInt(2 ** 63) - BigInt(1) ? text : marked;
  app.go(named ? BigInt(named) : app.state.tick, named ? "" : "later");
  if (named) return;
  await app.loaded;
  app.tell(`There is no tick or mark "${text}" in this page.`);
}

/** @param {App} app */
function readAddress(app) {
  const { film, outline, ticks } = app;
  const { tick, side, live, entity, view, q, changed, plot, ...options } =
    Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  app.set({
    side: side === "old" ? "old" : "new",
    selected: /^\d+v\d+$/.test(entity ?? "") ? entity : "",
    view: view ?? "",
    query: q ?? "",
    changedOnly: film.kind !== "world" && changed === "1",
    plot: film.timed ? parseProbe(plot) : null,
    options,
  });
  if (film.timed && live) app.go(ticks.last, "earlier");
  else if (film.timed && tick) app.during(goToNamed(app, tick));
  else if (outline.difference) app.go(BigInt(outline.difference));
  else app.go(ticks.first, "later");
  // A page that is opened with no place in mind goes to the end once its journal grows.
  if (!tick && !outline.difference) app.set({ following: true });
}

/** @param {App} app */
function fragmentOf({ film, state, live, ticks }) {
  const entries = {
    tick: film.timed && ticks.count ? String(state.tick) : "",
    side: film.compares && state.side === "old" ? "old" : "",
    live: live && state.following ? "1" : "",
    entity: state.selected,
    view: state.view,
    q: state.query,
    changed: state.changedOnly ? "1" : "",
    plot: state.plot ? JSON.stringify(state.plot) : "",
    ...state.options,
  };
  return `#${new URLSearchParams(Object.entries(entries).filter(([, value]) => value))}`;
}

/**
 * Takes the state from the address, and returns a panel that writes it back. A new selection is a
 * new entry of the history, so that Back retraces a walk along relations.
 * @param {App} app
 */
export function keepAddress(app) {
  let timer = 0;
  let lastPush = -Infinity;
  /** As it was last drawn, and the selection of the history's entry with how that was last drawn. */
  let drawn = { selected: "", fragment: "" };
  let entry = drawn;
  const read = () => {
    clearTimeout(timer);
    timer = 0;
    readAddress(app);
    entry = drawn = { selected: app.state.selected, fragment: location.hash };
  };
  const write = () => {
    clearTimeout(timer);
    timer = 0;
    if (entry.fragment !== location.hash) history.replaceState(null, "", entry.fragment);
    if (entry === drawn) return;
    history.pushState(null, "", (entry = drawn).fragment);
    lastPush = performance.now();
  };
  read();
  addEventListener("popstate", read);
  return () => {
    drawn = { selected: app.state.selected, fragment: fragmentOf(app) };
    if (drawn.selected === entry.selected) entry = drawn;
    // Back would leave the page if it came before the new entry.
    else if (performance.now() - lastPush > addressInterval) write();
    if (!timer && drawn.fragment !== location.hash) timer = setTimeout(write, addressInterval);
  };
}
