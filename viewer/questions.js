// The part under the search box that asks about all ticks: when, and where an entity lived.
import { box, part } from "./dom.js";
import { createLives } from "./life.js";
import { PiecewiseSearch, searchingText, unseenText } from "./pieces.js";
import { findChange, findWhen } from "./when.js";

/** @param {App} app */
export function createQuestions(app) {
  const { state } = app;
  const onlySelected = part("when-selected", HTMLInputElement);
  /** @type {PiecewiseSearch | undefined} */
  let running;
  /** What the last search has found, which stays until the query or the file is another. */
  let answer = { text: "", about: "" };
  const subject = () => `${app.outline.version} ${state.query}`;

  const stop = () => {
    if (running) running.stopped = true;
    running = undefined;
    app.set({});
  };
  /** @param {(search: PiecewiseSearch) => Promise<string>} work It gives the answer. */
  const run = (work) => {
    stop();
    const search = (running = new PiecewiseSearch(app));
    answer = { text: "", about: subject() };
    app.during(work(search).catch((error) => String(error.message)).then((text) => {
      if (search.stopped) return;
      answer.text = text;
      stop();
    }));
  };
  const when = (/** @type {boolean} */ next) => state.query.trim() && run(async (search) => {
    const only = onlySelected.checked ? state.selected : "";
    const { tick, entity, complete } = await findWhen(search, state.query, only, next ? state.tick : undefined);
    if (tick) app.go(BigInt(tick));
    if (entity) app.set({ selected: entity });
    const found = tick ? `${next ? "It next holds" : "It first holds"} at tick ${tick}.`
      : `It ${next ? "does not begin to hold again" : "never holds"} in ${search.scope()}.`;
    return complete ? found : `${found} ${unseenText}`;
  });
  const change = (/** @type {1 | -1} */ direction) => run(async (search) => {
    const what = state.selected || "The resources";
    const tick = await findChange(search, state.selected, state.tick, direction);
    if (tick) app.go(BigInt(tick));
    return tick ? "" : `${what}: no ${direction > 0 ? "later" : "earlier"} change in ${search.scope()}.`;
  });
  box("when-first").onclick = () => when(false);
  box("when-next").onclick = () => when(true);
  box("search-stop").onclick = stop;

  const drawLives = createLives(app);
  const draw = () => {
    if (answer.about !== subject()) {
      answer = { text: "", about: subject() };
      if (running) stop();
    }
    box("when").hidden = !state.query.trim();
    box("when-selected-label").hidden = !state.selected;
    box("search-stop").hidden = !running?.progress;
    box("answer").textContent = running?.progress ? searchingText(running.progress) : answer.text;
    drawLives();
  };
  return { draw, keys: { n: () => when(true), N: () => when(false), ",": () => change(-1), ".": () => change(1) } };
}
