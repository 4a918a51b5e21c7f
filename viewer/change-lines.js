// Changes as lines, in the words of `stele diff`.
import { handle, make, sign } from "./dom.js";
import { own } from "./edit.js";
import { countText } from "./text.js";

/**
 * @param {import("./film.js").Film} film
 * @param {Shown} value
 * @param {string} className
 */
export function shownValue(film, value, className) {
  if (!Array.isArray(value)) return make("span", className, value ?? "none");
  const pieces = value.map((piece) => (typeof piece === "string" ? piece : handle(film, piece[0])));
  return make("span", value.filter(Array.isArray).length > 2 ? `${className} sequence` : className, ...pieces);
}

/**
 * @param {import("./film.js").Film} film
 * @param {Change} change
 * @returns {(Node | string)[]}
 */
function changeSubject(film, [op, entity, , type, field, , , target]) {
  const path = field && !field.startsWith("[") ? `.${field}` : field;
  if (op === "order") return [`${type}, order of ${field}`];
  if (op === "schema") return [`schema ${type || "version"}${path}`];
  if (op !== "layout") return target ? [`${type + path} → `, handle(film, target)] : [type + path];
  if (entity) return [`order of the ${type} ${field} of `, handle(film, entity)];
  const subjects = { rows: `order of the table (${type})`, unread: `unread events of ${type}`, resource: type };
  return [own(subjects, field) ?? "next in a free slot"];
}

/**
 * @param {import("./film.js").Film} film
 * @param {Change} change
 */
export function changeLine(film, change) {
  const [op, , , , , before, after] = change;
  const status = { add: "spawned", link: "spawned", remove: "despawned", unlink: "despawned" }[op] ?? "";
  const values = make("span", "values");
  if (status || (before === null && (after === null || op === "remark"))) {
    const value = before ?? after;
    if (value !== null && value !== "{}") values.append(shownValue(film, value, status ? (before ? "old" : "new") : "null"));
  } else {
    if (op === "order") values.classList.add("sequence");
    values.append(shownValue(film, before, "old"), make("span", "arrow", "→"), shownValue(film, after, "new"));
  }
  const what = make("span", "what", ...changeSubject(film, change));
  return make("div", "change", sign(status), what, values.hasChildNodes() && values);
}

/**
 * @param {string} list
 * @param {number} first
 * @param {number} last
 */
function withIndices(list, first, last) {
  return first === last ? `${list}[${first}]` : `${list}[${first}..${last}]`;
}

/**
 * The elements that a long list has lost and gained, as changes of their own.
 * @param {Change} change
 * @returns {Change[]}
 */
export function listEdits([, entity, role, type, field, , , target, edits = [], morePlaces]) {
  /** @type {(op: string, path: string, before: Shown, after: Shown) => Change} */
  const line = (op, path, before, after) => [op, entity, role, type, path, before, after, target];
  const lines = edits.map(([op, first, last, items]) =>
    line(op, withIndices(field, first, last), op === "remove" ? items : null, op === "add" ? items : null));
  return morePlaces ? [...lines, line("remark", field, null, `and ${countText(morePlaces)} more places`)] : lines;
}

/**
 * Makes one change of those to neighbouring elements: `cells[242..247]`, from `all 1` to `all 0`.
 * @param {Change[]} changes Of one entity.
 */
function joinRuns(changes) {
  /** @type {{list: string, first: number, owner: string, run: Change[]}[]} */
  const runs = [];
  for (const change of changes) {
    const [op, , role, type, field, before, after, target, edits] = change;
    const plain = op === "set" && typeof before === "string" && typeof after === "string" && !edits;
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
    joined.splice(4, 3, withIndices(list, first, first + run.length - 1), before, after);
    return joined;
  });
}

/**
 * One entity's changes, with one for each line that they take.
 * @param {Change[]} changes
 */
export function asLines(changes) {
  return joinRuns(changes.filter(([op]) => op !== "spawn" && op !== "despawn"))
    .flatMap((change) => [change, ...listEdits(change)]);
}
