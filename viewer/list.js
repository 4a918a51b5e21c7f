// The search box and the entities that it finds.
import { box, handle, make, part, sign, typeNames } from "./dom.js";
import { Rows } from "./rows.js";
import { searchVerdict } from "./search.js";
import { counted } from "./text.js";

/**
 * A row of the list or the tree.
 * @param {App} app
 * @param {string} id
 * @param {...Node} before
 */
export function entityRow({ film, state }, id, ...before) {
  const row = make("div", id === state.selected ? "selected" : "", ...before,
    film.kind !== "world" && sign(film.status(id)), handle(film, id, "span"), typeNames(film, id));
  row.dataset.id = id;
  row.setAttribute("aria-selected", String(id === state.selected));
  return row;
}

/** @param {App} app */
export function createList(app) {
  const { film, state } = app;
  const query = part("query", HTMLInputElement);
  const changedOnly = part("changed-only", HTMLInputElement);
  const rows = new Rows(box("list"), (index) => {
    const row = entityRow(app, app.found()[index]);
    row.setAttribute("role", "option");
    return row;
  });
  query.oninput = () => app.set({ query: query.value });
  query.onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== "ArrowDown") return;
    event.preventDefault();
    app.set({ selected: app.found()[0] ?? state.selected });
    box("list").focus();
  };
  changedOnly.onchange = () => app.set({ changedOnly: changedOnly.checked });
  box("whole-world").onclick = () => app.set({ selected: "" });

  let revealed = "";
  return () => {
    const found = app.found();
    if (query.value !== state.query) query.value = state.query;
    changedOnly.checked = state.changedOnly;
    const { problem, holds } = searchVerdict(film, state.query);
    const count = state.query.trim() || state.changedOnly
      ? `${found.length.toLocaleString("en")} found` : counted(found.length, "entity", "entities");
    box("found").textContent = holds === undefined ? count : holds ? "It holds" : "It does not hold";
    box("query-problem").textContent = problem;
    box("whole-world").classList.toggle("selected", !state.selected);
    box("world-sign").replaceChildren(sign(film.status("")));
    rows.draw(found.length, revealed === state.selected ? -1 : found.indexOf(state.selected));
    revealed = state.selected;
  };
}
