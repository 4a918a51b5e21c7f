// The keys that work anywhere in the page. keys-help.html lists them.
import { box, part } from "./dom.js";
import { own } from "./edit.js";

/**
 * @param {App} app
 * @param {Record<string, (event: KeyboardEvent) => unknown>} more Those of the panels.
 */
export function listenToKeys(app, more) {
  const { film, state } = app;
  const walk = (/** @type {number} */ by) =>
    app.set({ selected: app.found()[app.found().indexOf(state.selected) + by] ?? state.selected });

  /** @type {Record<string, (event: KeyboardEvent) => unknown>} */
  const keys = {
    // A timeline has its own for these four.
    ArrowLeft: () => app.step(-1),
    ArrowRight: () => app.step(1),
    Home: () => app.step(-1),
    End: () => app.step(1),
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

  // A control that the user has reached with Tab keeps the keys that work it. One that was clicked keeps none.
  let tabbing = false;
  document.addEventListener("pointerdown", () => (tabbing = false), true);

  document.addEventListener("keydown", (event) => {
    const { target, key } = event;
    tabbing = tabbing || key === "Tab";
    const command = event.metaKey || ((event.ctrlKey || event.altKey) && !event.getModifierState("AltGraph"));
    if (event.defaultPrevented || command || part("keys", HTMLDialogElement).open) return;
    if (target instanceof HTMLElement) {
      const typedIn = target.matches("textarea, input:not([type=checkbox], [type=radio])");
      if (typedIn || (tabbing && target.matches("select") && !/Left|Right/.test(key))) {
        if (key === "Escape") target.blur();
        return;
      }
      if (tabbing && key === " " && target.matches("button, summary, input")) return;
      if (/Up|Down/.test(key) && target.matches("#changes, #inspector")) return;
      // Firefox lets these act on a key though its default is prevented.
      if (own(keys, key) && target.matches(key === " " ? "select, input, button, summary" : "select")) target.blur();
    }
    const action = own(keys, key);
    if (!action) return;
    event.preventDefault();
    action(event);
    app.set({});
  });
}
