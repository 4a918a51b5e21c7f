// The list of a journal's marks, and the keys that go from one to the next.
import { part } from "./dom.js";

/**
 * @param {App} app
 * @param {() => void} pause
 */
export function createMarkList(app, pause) {
  const { state } = app;
  const list = part("marks", HTMLSelectElement);
  /** @type {(tick: string | undefined, toward: Toward) => void} */
  const go = (tick, toward) => {
    if (!tick) return;
    pause();
    app.go(BigInt(tick), toward);
  };
  list.onchange = () => go(list.value, "");

  /** @type {Outline["marks"]} */
  let listed = [];
  let marked = new Set();
  const draw = () => {
    const { marks } = app.outline;
    if (marks !== listed && JSON.stringify(marks) !== JSON.stringify(listed)) {
      list.length = 1;
      for (const [tick, name] of marks) list.add(new Option(`${name} (${tick})`, tick));
      list.hidden = !marks.length;
      marked = new Set(marks.map(([tick]) => tick));
    }
    listed = marks;
    const here = marked.has(String(state.tick)) ? String(state.tick) : "";
    // Several marks can have one tick, and the one that the user chose stays.
    if (list.value !== here) list.value = here;
  };
  const keys = {
    "[": () => go(app.outline.marks.filter(([tick]) => BigInt(tick) < state.tick).pop()?.[0], "earlier"),
    "]": () => go(app.outline.marks.find(([tick]) => BigInt(tick) > state.tick)?.[0], "later"),
  };
  return { draw, keys };
}
