// Reads the page's data, and draws every panel from one state.
import { readAddress, writeAddress } from "./address.js";
import { createChanges } from "./changes.js";
import { box, part } from "./dom.js";
import { Film } from "./film.js";
import { createGraph } from "./graph.js";
import { createInspector } from "./inspector.js";
import { listenToKeys } from "./keys.js";
import { createList } from "./list.js";
import { createMap } from "./map.js";
import { structsWith } from "./places.js";
import { search } from "./search.js";
import { counted } from "./text.js";
import { createTimeline } from "./timeline.js";
import { createTree } from "./tree.js";

/**
 * @param {Film} film
 * @param {() => void} draw
 * @returns {App}
 */
function createApp(film, draw) {
  const state = readAddress(film);
  let [request, timer] = [0, 0];
  let last = { key: "", found: film.living() };
  const redraw = () => {
    film.seek(state.frame);
    draw();
  };
  /** @type {App} */
  const app = {
    film,
    state,
    set(changes) {
      Object.assign(state, changes);
      state.frame = Math.max(0, Math.min(state.frame, film.frames.length - 1));
      cancelAnimationFrame(request);
      request = requestAnimationFrame(redraw);
      // Browsers refuse to change the address many times a second.
      clearTimeout(timer);
      timer = setTimeout(() => writeAddress(app), 150);
    },
    setNow(changes) {
      app.set(changes);
      cancelAnimationFrame(request);
      redraw();
    },
    found() {
      const key = `${film.at} ${state.changedOnly} ${state.query}`;
      if (last.key !== key) last = { key, found: search(film, state) };
      return last.found;
    },
  };
  return app;
}

/**
 * The tabs, of which only the chosen one is drawn.
 * @param {App} app
 * @param {Record<string, () => void>} views
 */
function createTabs(app, views) {
  for (const view in views) box(`${view}-tab`).onclick = () => app.set({ view });
  return () => {
    const mapped = structsWith(app.film.globals.schema, "x", "y").length > 0;
    const offered = Object.keys(views).filter((view) => mapped || view !== "map");
    const chosen = offered.includes(app.state.view) ? app.state.view : offered[0];
    for (const view in views) {
      box(`${view}-tab`).hidden = !offered.includes(view);
      box(`${view}-tab`).setAttribute("aria-pressed", String(view === chosen));
      box(`${view}-view`).hidden = box(`${view}-tools`).hidden = view !== chosen;
    }
    views[chosen]();
  };
}

/** @param {App} app */
function createHeader(app) {
  const { film, state } = app;
  const dark = matchMedia("(prefers-color-scheme: dark)");
  const setTheme = (/** @type {boolean} */ isDark) => {
    document.documentElement.dataset.theme = isDark ? "dark" : "light";
    app.set({});
  };
  setTheme(dark.matches);
  dark.onchange = () => setTheme(dark.matches);
  box("theme").onclick = () => setTheme(document.documentElement.dataset.theme !== "dark");
  box("help").onclick = () => part("keys", HTMLDialogElement).showModal();
  const sides = [box("old-side"), box("new-side")];
  sides.forEach((side, frame) => (side.onclick = () => app.set({ frame })));
  return () => {
    sides.forEach((side, frame) => side.setAttribute("aria-pressed", String(frame === state.frame)));
    const hash = film.frames[film.at]?.hash;
    box("facts").textContent = film.frames.length
      ? counted(film.living().length, "entity", "entities") + (hash ? ` · hash ${hash}` : "")
      : "The journal has no ticks";
  };
}

function start() {
  /** @type {Data} */
  const data = JSON.parse(box("data").textContent ?? "");
  box("data").remove();
  document.title = data.title ? `${data.title} · stele` : "stele";
  box("title").textContent = data.title;
  box("note").textContent = data.note;
  document.body.className = data.frames.length ? data.kind : "world";

  /** @type {(() => void)[]} */
  const panels = [];
  const film = new Film(data);
  const app = createApp(film, () => panels.forEach((draw) => draw()));
  const map = createMap(app);
  const timeline = document.body.className === "journal" ? createTimeline(app) : undefined;
  // The timeline is first, since its height decides that of the rest.
  if (timeline) panels.push(timeline.draw);
  panels.push(createHeader(app), createList(app), createInspector(app), createChanges(app),
    createTabs(app, { map: map.draw, tree: createTree(app), graph: createGraph(app) }));
  listenToKeys(app, timeline ? { ...map.keys, " ": timeline.play } : map.keys);

  document.addEventListener("click", ({ target, detail }) => {
    if (!(target instanceof Element)) return;
    // A button that the mouse pressed would otherwise keep the space bar.
    if (detail) target.closest("button")?.blur();
    const selected = target.closest("[data-id]")?.getAttribute("data-id");
    if (typeof selected === "string") app.set({ selected });
  });
  addEventListener("popstate", () => app.set(readAddress(film)));
  new ResizeObserver(() => app.set({})).observe(box("stage"));
  const world = () => {
    film.seek(app.state.frame);
    return film.world();
  };
  Object.assign(window, { stele: { world } });
}

start();
