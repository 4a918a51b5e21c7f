// The changes of a diff or a tick, or the differences between two runs, laid out as `stele diff` prints them.
import { asLines, changeLine } from "./change-lines.js";
import { box, button, make, part, patchChildren, sign, statusText, tellingHandle } from "./dom.js";
import { containingRelations, reachedFrom, relatedOnEitherSide } from "./hierarchy.js";
import { createInputs } from "./inputs.js";
import { partitionPoint } from "./listed.js";
import { Rows } from "./rows.js";
import { searchTest } from "./search.js";
import { counted } from "./text.js";

/**
 * The changed entities that a search finds, and those that are in one that it finds, on either side of the changes.
 * @param {import("./film.js").Film} film
 * @param {string} query
 * @param {string[]} relations By which one entity is in another.
 * @returns {Map<string, string>} With the entity that each is in, or "" if the search finds it for itself.
 */
function narrowedChanges(film, query, relations) {
  const finds = searchTest(film, query);
  const changed = film.changes().keys().filter(Boolean);
  const along = (/** @type {Side} */ side) => (/** @type {string} */ id) =>
    relations.flatMap((relation) => relatedOnEitherSide(film, id, relation, side));
  const containers = relations.length ? [...reachedFrom(changed, along("targets")).keys()].filter(finds) : [];
  const within = reachedFrom(containers, along("sources"));
  const narrowed = new Map();
  for (const id of changed) {
    if (finds(id)) narrowed.set(id, "");
    else if (within.has(id)) narrowed.set(id, within.get(id));
  }
  return narrowed;
}

/** The rows of some entities' changes: for each a heading, and then its lines. A line is made when it is asked for. */
class ChangeRows {
  /**
   * @param {import("./film.js").Film} film
   * @param {readonly string[]} ids
   */
  constructor(film, ids) {
    this.changes = film.changes();
    this.ids = ids;
    /** @type {Map<string, Change[]>} */
    this.lines = new Map();
    /** The row of each heading. */
    this.starts = new Uint32Array(ids.length);
    this.length = 0;
    this.changeCount = 0;
    this.statuses = { spawned: 0, despawned: 0, changed: 0, "": 0 };
    ids.forEach((id, index) => {
      const [count, written] = [this.changes.count(id), this.changes.written.has(id)];
      this.starts[index] = this.length;
      this.length += 1 + (written ? this.linesOf(id).length : count);
      this.changeCount += count;
      ++this.statuses[id && (written ? film.status(id) : "changed")];
    });
  }

  /**
   * A change in a column has a line of its own, so that such lines can be counted without being made.
   * @param {string} id
   */
  linesOf(id) {
    const lines = this.lines.get(id) ?? (this.changes.written.has(id) ? asLines(this.changes.get(id)) : this.changes.get(id));
    this.lines.set(id, lines);
    return lines;
  }

  /**
   * An entity's heading, or -1.
   * @param {string} id
   */
  rowOf(id) {
    return this.starts[this.ids.indexOf(id)] ?? -1;
  }

  /**
   * @param {number} row
   * @returns {{id: string, change: Change | undefined}} A heading has no change.
   */
  at(row) {
    const index = partitionPoint(this.ids.length, (one) => this.starts[one] <= row) - 1;
    const id = this.ids[index];
    return { id, change: this.linesOf(id)[row - this.starts[index] - 1] };
  }
}

/**
 * @param {import("./film.js").Film} film
 * @param {number} [found] How many of them a search lets through.
 */
function changeCountText(film, found) {
  const { frame: { since, onlyIn }, kind } = film;
  if (onlyIn !== undefined) return "Nothing to compare";
  if (!film.hasStep()) return "No earlier tick to compare with";
  const { total } = film.changes();
  const all = total ? counted(total, kind === "runs" ? "difference" : "change") : film.compares ? "No differences" : "No changes";
  return (total && found !== undefined ? `${found.toLocaleString("en")} of ${all}` : all) +
    (since !== undefined && BigInt(since) + BigInt(1) !== film.tick ? ` since tick ${since}` : "");
}

/**
 * @param {App} app
 * @param {string} id
 * @param {string} [container] The entity that the search has found for it.
 */
function changeHeading({ film, state }, id, container) {
  const status = film.status(id);
  return make("div", id === state.selected ? "owner selected" : "owner",
    sign(status), id ? tellingHandle(film, id, "span") : "World",
    film.kind === "runs" && status !== "changed" && make("span", `note ${status}`, statusText(film, status)),
    container && make("span", "note", `in ${film.name(container) || container}`));
}

/**
 * @param {App} app
 * @param {number} count
 */
function layoutHeading(app, count) {
  const open = app.option("layout") === "1";
  const toggle = button("fold", () => app.setOption("layout", open ? "" : "1"), "Layout");
  toggle.setAttribute("aria-expanded", String(open));
  const note = `${counted(count, app.film.kind === "runs" ? "difference" : "change")} in order, free slots or unread events`;
  return make("div", "layout", sign("changed"), toggle, make("span", "note", note));
}

/** @param {App} app */
export function createChanges(app) {
  const { film, state } = app;
  const drawInputs = createInputs(app);
  const contents = part("with-contents", HTMLInputElement);
  contents.onchange = () => app.setOption("contents", contents.checked ? "" : "0");
  box("change-sides").hidden = film.kind !== "runs";

  let list = new ChangeRows(film, []);
  /** @type {Map<string, string> | undefined} */
  let narrowed;
  /** @type {Change[]} */
  let layout = [];
  const rows = new Rows(box("changes"), (index) => {
    if (index === list.length) return layoutHeading(app, layout.length);
    if (index > list.length) return changeLine(film, layout[index - list.length - 1]);
    const { id, change } = list.at(index);
    const row = change ? changeLine(film, change) : changeHeading(app, id, narrowed?.get(id));
    row.dataset.id = id;
    return row;
  });

  const relist = () => {
    const relations = state.query.trim() ? containingRelations(film) : undefined;
    contents.checked = app.option("contents") !== "0";
    box("contents-choice").hidden = !relations?.length;
    if (relations) box("contents-choice").title = `Also list what is in the entities found, by ${relations.join(" or ")}`;
    narrowed = relations && narrowedChanges(film, state.query, contents.checked ? relations : []);
    list = new ChangeRows(film, narrowed ? [...narrowed.keys()] : film.changes().keys());
    layout = narrowed ? [] : film.changes().layout;
    box("change-count").textContent = changeCountText(film, narrowed && list.changeCount);
    patchChildren(box("change-summary"), Object.entries(list.statuses).filter(([status, count]) => status && count)
      .map(([status, count]) => make("span", status, sign(status), `${count.toLocaleString("en")} ${statusText(film, status)}`)));
  };

  let last = { listed: "", selected: "", layoutOpen: false };
  return () => {
    if (film.kind === "world") return;
    drawInputs();
    const now = {
      listed: `${film.version} ${app.option("contents")} ${state.query}`,
      selected: state.selected,
      layoutOpen: app.option("layout") === "1",
    };
    const [relisted, reselected] = [now.listed !== last.listed, now.selected !== last.selected];
    const opened = now.layoutOpen && !last.layoutOpen;
    if (!relisted && !reselected && now.layoutOpen === last.layoutOpen) return;
    last = now;
    if (relisted) relist();
    // A selected entity is kept in sight. The world is selected whenever no entity is, so it leaves the scroll alone.
    const selectedRow = state.selected && (relisted || reselected) ? list.rowOf(state.selected) : -1;
    const count = list.length + (layout.length && 1 + (now.layoutOpen ? layout.length : 0));
    if (selectedRow < 0 && opened && layout.length) rows.draw(count, list.length, layout.length);
    else rows.draw(count, selectedRow, selectedRow < 0 ? 0 : list.linesOf(state.selected).length);
  };
}
