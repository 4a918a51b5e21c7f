// The keys that work anywhere in the page. The dialog in page.html lists them.
import { box, part } from "./dom.js";
import { own } from "./edit.js";

/**
 * @param {App} app
 * @param {Record<string, () => unknown>} more Those of the panels.
 */
export function listenToKeys(app, more) {
  const { film, state } = app;
  const walk = (/** @type {number} */ by) =>
    app.set({ selected: app.found()[app.found().indexOf(state.selected) + by] ?? state.selected });

  /** @type {Record<string, (event: KeyboardEvent) => unknown>} */
  const keys = {
    ArrowLeft: (event) => app.step(event.shiftKey ? -10 : -1),
    ArrowRight: (event) => app.step(event.shiftKey ? 10 : 1),
    Home: () => app.step(-Infinity),
    End: () => app.step(Infinity),
    ArrowUp: () => walk(-1),
    ArrowDown: () => walk(1),
    Escape: () => app.set(state.selected ? { selected: "" } : { query: "" }),
    "/": () => part("query", HTMLInputElement).select(),
    c: () => app.set({ changedOnly: film.kind !== "world" && !state.changedOnly }),
    1: () => app.set({ view: "map" }),
    2: () => app.set({ view: "tree" }),
    3: () => app.set({ view: "graph" }),
    t: () => box("theme").click(),
    "?": () => box("help").click(),
    ...more,
  };

  document.addEventListener("keydown", (event) => {
    const { target, key } = event;
    const command = event.metaKey || ((event.ctrlKey || event.altKey) && !event.getModifierState("AltGraph"));
    if (event.defaultPrevented || command || part("keys", HTMLDialogElement).open) return;
    if (target instanceof HTMLElement) {
      if (target.matches("input[type=text], select")) {
        if (key === "Escape") target.blur();
        return;
      }
      if (key === " " && target.matches("button, summary, input")) return;
      if (/Up|Down/.test(key) && target.matches("#changes, #inspector")) return;
    }
    const action = own(keys, key);
    if (!action) return;
    event.preventDefault();
    action(event);
    app.set({});
  });
}
