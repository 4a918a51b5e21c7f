// One relation as a tree, read either way.
//
// Relations can have cycles and shared children, so an entity's children are listed only under its
// first row. That keeps the rows as few as the pairs.
import { box, make, offer, part } from "./dom.js";
import { own } from "./edit.js";
import { entityRow } from "./list.js";
import { Rows } from "./rows.js";

/** @typedef {{id: string, depth: number, children: number, open: boolean}} Branch */

/**
 * Those that are most like a hierarchy come first.
 * @param {Schema} schema
 */
function treeRelations({ relations }) {
  const rank = (/** @type {string} */ name) =>
    (own(relations, name)?.exclusive ? 2 : 0) + (own(relations, name)?.ordered ? 1 : 0);
  return Object.keys(relations ?? {}).sort((a, b) => rank(b) - rank(a));
}

/**
 * @param {string[]} roots
 * @param {(id: string) => string[]} childrenOf
 * @param {Set<string>} opened
 */
function flatten(roots, childrenOf, opened) {
  /** @type {Branch[]} */
  const branches = [];
  const listed = new Set();
  const stack = roots.map((id) => ({ id, depth: 0 })).reverse();
  for (let next = stack.pop(); next; next = stack.pop()) {
    const { id, depth } = next;
    const children = listed.has(id) ? [] : childrenOf(id);
    const open = opened.has(id) && children.length > 0;
    branches.push({ id, depth, children: children.length, open });
    if (!open) continue;
    listed.add(id);
    for (let index = children.length; index-- > 0;) stack.push({ id: children[index], depth: depth + 1 });
  }
  return branches;
}

/**
 * The roots, and for each entity under them its parent on a way down from one. A cycle that nothing
 * leads to has its first entity as a root.
 * @param {string[]} ids
 * @param {(id: string) => string[]} childrenOf
 */
function forest(ids, childrenOf) {
  /** @type {Map<string, string>} */
  const parents = new Map();
  const startsTree = (/** @type {string} */ root) => {
    if (parents.has(root) || !childrenOf(root).length) return false;
    parents.set(root, "");
    const queue = [root];
    for (const id of queue) {
      for (const child of childrenOf(id)) {
        if (parents.has(child)) continue;
        parents.set(child, id);
        queue.push(child);
      }
    }
    return true;
  };
  // A start can only be under a later one, so going through them backwards leaves the true roots.
  const starts = ids.filter(startsTree);
  parents.clear();
  return { roots: starts.reverse().filter(startsTree).reverse(), parents };
}

/** @param {App} app */
export function createTree(app) {
  const { film, state } = app;
  const relation = part("tree-relation", HTMLSelectElement);
  const side = part("tree-side", HTMLSelectElement);
  /** @type {Set<string>} */
  const opened = new Set();
  /** @type {Branch[]} */
  let branches = [];
  /** The row of the selected entity, which may have several. */
  let cursor = -1;
  /** What stands in for a root when the selected entity is in no tree. */
  let anchor = "";
  let [made, revealed] = ["", ""];

  const toggle = (/** @type {string} */ id) => {
    if (!opened.delete(id)) opened.add(id);
    made = "";
    app.set({});
  };
  const rows = new Rows(box("tree"), (index) => {
    const { id, depth, children, open } = branches[index];
    const twisty = make("span", "twisty", children > 0 && (open ? "▾" : "▸"));
    twisty.style.marginLeft = `${Math.min(depth, 24) * 16}px`;
    twisty.onclick = (event) => {
      event.stopPropagation();
      toggle(id);
    };
    const row = entityRow(app, id, twisty);
    row.onclick = () => (cursor = index);
    row.setAttribute("role", "treeitem");
    row.setAttribute("aria-level", String(depth + 1));
    if (children) {
      row.setAttribute("aria-expanded", String(open));
      row.append(make("span", "note", children.toLocaleString("en")));
    }
    return row;
  });

  relation.onchange = side.onchange = () => {
    opened.clear();
    [made, revealed, anchor, branches] = ["", "", "", []];
    app.set({});
  };
  box("tree").onkeydown = (event) => {
    const here = branches[cursor];
    if (event.altKey || !event.key.startsWith("Arrow")) return;
    event.preventDefault();
    const [left, right] = [event.key === "ArrowLeft", event.key === "ArrowRight"];
    if (here?.children && (here.open ? left : right)) return toggle(here.id);
    let next = cursor + (left || event.key === "ArrowUp" ? -1 : 1);
    while (left && here && next >= 0 && branches[next].depth >= here.depth) --next;
    if (!branches[next]) return;
    cursor = next;
    app.set({ selected: branches[next].id });
  };

  return () => {
    const name = offer(relation, treeRelations(film.globals.schema));
    const childrenOf = (/** @type {string} */ id) => film.related(id, name, side.value === "sources" ? "sources" : "targets");
    const reveal = revealed !== state.selected;
    const missing = reveal && film.entities[state.selected] && !branches.some(({ id }) => id === state.selected);
    if (missing || made !== String(film.version)) {
      const { roots, parents } = forest(film.living(), childrenOf);
      if (missing) {
        anchor = state.selected;
        for (let id = state.selected; id; id = parents.get(id) ?? "") opened.add(id);
      }
      if (!branches.length && roots.length <= 3) roots.forEach((id) => opened.add(id));
      branches = flatten(anchor && !parents.has(anchor) ? [anchor, ...roots] : roots, childrenOf, opened);
    }
    if (branches[cursor]?.id !== state.selected) cursor = branches.findIndex(({ id }) => id === state.selected);
    box("tree-empty").hidden = branches.length > 0;
    rows.draw(branches.length, reveal ? cursor : -1);
    [made, revealed] = [String(film.version), state.selected];
  };
}
