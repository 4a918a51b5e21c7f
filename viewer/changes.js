// The changes of a diff or a tick, or the differences between two runs, laid out as `stele diff` prints them.
import { asLines, changeLine } from "./change-lines.js";
import { box, button, make, part, patchChildren, sign, statusText, tellingHandle } from "./dom.js";
import { containingRelations, reachedFrom, relatedOnEitherSide } from "./hierarchy.js";
import { createInputs } from "./inputs.js";
import { partitionPoint } from "./listed.js";
import { Rows } from "./rows.js";
import { searchTest } from "./search.js";
import { countText, counted } from "./text.js";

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
  return (total && found !== undefined ? `${countText(found)} of ${all}` : all) +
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
    container && make("span", "note", `under ${film.name(container) || container}`));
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
  contents.onchange = () => app.setOption("contents", contents.checked ? "1" : "0");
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
    const searching = Boolean(state.query.trim());
    const { names, sure } = searching ? containingRelations(film) : { names: [], sure: false };
    contents.checked = app.option("contents") ? app.option("contents") === "1" : sure;
    box("contents-choice").hidden = !names.length;
    if (searching) box("contents-name").textContent = `with children by ${names.join(" or ")}`;
    narrowed = searching ? narrowedChanges(film, state.query, contents.checked ? names : []) : undefined;
    list = new ChangeRows(film, narrowed ? [...narrowed.keys()] : film.changes().keys());
    layout = narrowed ? [] : film.changes().layout;
  };
  const drawCounts = () => {
    box("change-count").textContent = changeCountText(film, narrowed && list.changeCount);
    patchChildren(box("change-summary"), Object.entries(list.statuses).filter(([status, count]) => status && count)
      .map(([status, count]) => make("span", status, sign(status), `${countText(count)} ${statusText(film, status)}`)));
  };

  // A line may be cut short.
  box("changes").onpointermove = ({ target }) => {
    const parts = target instanceof Element && target.closest(".change")?.querySelectorAll(".what, .values > *");
    box("changes").title = Array.from(parts || [], (one) => one.textContent).join(" ");
  };
  /** @type {string | null | undefined} The entity whose row was just clicked, which is in sight already. */
  let clicked;
  box("changes").onclick = ({ target }) => {
    clicked = target instanceof Element ? target.closest(".row")?.getAttribute("data-id") : undefined;
  };

  let last = { version: -1, narrowing: "", selected: "", layoutOpen: false };
  return () => {
    if (film.kind === "world") return;
    const { selected } = state;
    const layoutOpen = app.option("layout") === "1";
    const now = { version: film.version, narrowing: `${app.option("contents")} ${state.query}`, selected, layoutOpen };
    if (JSON.stringify(now) === JSON.stringify(last)) return drawInputs();
    // The list follows a selected entity from tick to tick, unless the user has scrolled away from it. It never
    // follows the world, which is selected whenever no entity is.
    const away = !selected || (list.rowOf(selected) >= 0 && !rows.window.querySelector(`.row[data-id="${selected}"]`));
    const follow = selected !== last.selected ? selected !== clicked
      : now.narrowing !== last.narrowing || (now.version !== last.version && !away);
    if (now.version !== last.version || now.narrowing !== last.narrowing) relist();
    const count = list.length + (layout.length && 1 + (layoutOpen ? layout.length : 0));
    const heading = follow ? list.rowOf(selected) : -1;
    if (heading >= 0) rows.draw(count, heading, list.linesOf(selected).length);
    else if (layout.length && layoutOpen && !last.layoutOpen) rows.draw(count, list.length, layout.length);
    else rows.draw(count);
    drawCounts();
    drawInputs();
    [last, clicked] = [now, undefined];
  };
}
