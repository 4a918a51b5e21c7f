// The changes of a diff or a tick, laid out as `stele diff` prints them.
import { box, handle, make, sign, tellingHandle } from "./dom.js";
import { Rows } from "./rows.js";
import { searchTest } from "./search.js";
import { counted } from "./text.js";

/** @typedef {import("./film.js").Film} ChangedFilm */

/**
 * @param {ChangedFilm} film
 * @param {Shown} value
 * @param {string} className
 */
export function shownValue(film, value, className) {
  if (!Array.isArray(value)) return make("span", className, value ?? "none");
  const handles = value.map((id) => (id ? handle(film, id) : "… "));
  return make("span", value.length > 1 ? `${className} sequence` : className, ...handles);
}

/**
 * @param {ChangedFilm} film
 * @param {Change} change
 */
export function changeLine(film, [op, entity, , type, field, before, after, target]) {
  const status = { add: "spawned", link: "spawned", remove: "despawned", unlink: "despawned" }[op] ?? "";
  const path = field && !field.startsWith("[") ? `.${field}` : field;
  const what = make("span", "what");
  if (op === "order") what.append(`${type}, order of ${field}`);
  else if (op === "layout") what.append([field, type, entity].filter(Boolean).join(" "));
  else if (op === "schema") what.append(`schema ${type || "version"}${path}`);
  else what.append(type + path);
  if (target) what.append(" → ", handle(film, target));

  const line = make("div", "change", sign(status), what);
  if (before !== null && before !== "{}") line.append(shownValue(film, before, "old"));
  if (!status) line.append(make("span", "arrow", before === null ? "none →" : "→"));
  if (after === null ? !status : after !== "{}") line.append(shownValue(film, after, "new"));
  line.title = line.textContent ?? "";
  return line;
}

/** @param {Change} change */
export function hasLine([op]) {
  return op !== "spawn" && op !== "despawn";
}

/**
 * Makes one change of those to neighbouring elements: `cells[242..247]`, from `all 1` to `all 0`.
 * @param {Change[]} changes Of one entity.
 */
function joinRuns(changes) {
  /** @type {{list: string, first: number, owner: string, run: Change[]}[]} */
  const runs = [];
  for (const change of changes) {
    const [op, , role, type, field, before, after, target] = change;
    const plain = op === "set" && typeof before === "string" && typeof after === "string";
    const [, list, index] = (plain && /^(.*)\[(\d+)\]$/.exec(field)) || [];
    const owner = index ? JSON.stringify([role, type, target, list]) : "";
    const last = runs[runs.length - 1];
    if (owner && last?.owner === owner && last.first + last.run.length === Number(index)) last.run.push(change);
    else runs.push({ list, first: Number(index), owner, run: [change] });
  }
  return runs.map(({ list, first, run }) => {
    if (run.length === 1) return run[0];
    const [before, after] = [5, 6].map((side) => (run.every((change) => change[side] === run[0][side])
      ? `all ${run[0][side]}` : `[${run.slice(0, 60).map((change) => change[side]).join(", ")}${run.length > 60 ? "..." : "]"}`));
    /** @type {Change} */
    const joined = [...run[0]];
    joined.splice(4, 3, `${list}[${first}..${first + run.length - 1}]`, before, after);
    return joined;
  });
}

/** @param {ChangedFilm} film */
function changeSummary(film) {
  const counts = { spawned: 0, despawned: 0, changed: 0, "": 0 };
  for (const id of film.changes().keys()) ++counts[id && film.status(id) || ""];
  return Object.entries(counts).filter(([status, count]) => status && count)
    .map(([status, count]) => make("span", status, sign(status), `${count.toLocaleString("en")} ${status}`));
}

/** @param {App} app */
export function createChanges(app) {
  const { film, state } = app;
  /** @type {(string | Change)[]} An entity, and then its changes. */
  let lines = [];
  const rows = new Rows(box("changes"), (index) => {
    const line = lines[index];
    if (typeof line !== "string") return changeLine(film, line);
    if (line === "layout") return make("div", "", sign("changed"), "Layout");
    const row = make("div", line === state.selected ? "owner selected" : "owner",
      sign(film.status(line)), line ? tellingHandle(film, line, "span") : "World");
    row.dataset.id = line;
    return row;
  });

  let made = "";
  let revealed = "";
  return () => {
    const key = `${film.version} ${state.query}`;
    const total = film.changeCount();
    if (made !== key) {
      const found = searchTest(film, state.query);
      lines = [];
      for (const [id, changes] of film.changes()) {
        if (state.query && !found(id)) continue;
        lines.push(id);
        for (const change of joinRuns(changes)) {
          if (hasLine(change)) lines.push(change);
        }
      }
      const layout = state.query ? [] : film.layoutChanges();
      if (layout.length) lines = lines.concat(["layout"], layout);
      box("change-summary").replaceChildren(...changeSummary(film));
    }
    const none = film.compares ? "No differences" : film.hasStep() ? "No changes" : "The page starts here";
    box("change-count").textContent =
      total ? counted(total, "change") + (state.query ? ", narrowed by the search" : "") : none;
    box("inputs").textContent = film.frame.inputs?.join("   ") ?? "";
    box("inputs").title = film.frame.inputs?.join("\n") ?? "";
    rows.draw(lines.length, made === key && revealed === state.selected ? -1 : lines.indexOf(state.selected), true);
    [made, revealed] = [key, state.selected];
  };
}
