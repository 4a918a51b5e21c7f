// One relation as a tree, read either way.
//
// Relations can have cycles and shared children, so an entity's children are listed only under its
// first row. That keeps the rows as few as the pairs.
import { box, make, offer, part } from "./dom.js";
import { rankedRelations, reachedFrom, relatedOnEitherSide, relatedOnlyThere } from "./hierarchy.js";
import { entityRow } from "./list.js";
import { Rows } from "./rows.js";
import { countText } from "./text.js";

/** @typedef {{id: string, parent: string, depth: number, children: number, open: boolean}} Branch */

/**
 * @param {string[]} roots
 * @param {(id: string) => string[]} childrenOf
 * @param {(id: string) => boolean} isOpen
 */
function flatten(roots, childrenOf, isOpen) {
  /** @type {Branch[]} */
  const branches = [];
  const listed = new Set();
  const stack = roots.map((id) => ({ id, parent: "", depth: 0 })).reverse();
  for (let next = stack.pop(); next; next = stack.pop()) {
    const { id, parent, depth } = next;
    const children = listed.has(id) ? [] : childrenOf(id);
    const open = children.length > 0 && isOpen(id);
    branches.push({ id, parent, depth, children: children.length, open });
    if (!open) continue;
    listed.add(id);
    for (let index = children.length; index-- > 0;) stack.push({ id: children[index], parent: id, depth: depth + 1 });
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

/** The tree of one relation, with what the search and the listed changes say of it. A comparison has both its worlds. */
class RelationTree {
  /**
   * @param {App} app
   * @param {string} relation
   * @param {Side} down The way from a parent to its children.
   */
  constructor(app, relation, down) {
    const { film, state } = app;
    const along = (/** @type {Side} */ side) => (/** @type {string} */ id) =>
      (film.compares ? relatedOnEitherSide(film, id, relation, side) : film.related(id, relation, side));
    const up = down === "sources" ? "targets" : "sources";
    this.childrenOf = along(down);
    const { roots, parents } = forest(film.compares ? film.bothSides() : film.living(), this.childrenOf);
    this.roots = roots;
    this.parents = parents;
    /** What the search finds, if there is one. */
    this.found = state.query.trim() || state.changedOnly ? new Set(app.found()) : undefined;
    this.aboveFound = reachedFrom([...this.found ?? []], along(up));
    this.aboveChanged = reachedFrom(film.changes().keys(), (id) => relatedOnEitherSide(film, id, relation, up));
    /** @type {(branch: Branch) => boolean} Whether its pair is only in the world that is not shown. */
    this.isElsewhere = ({ id, parent }) => film.compares && relatedOnlyThere(film, id, relation, up).includes(parent);
  }

  /** @param {string} id */
  isUsuallyOpen(id) {
    const { found, roots } = this;
    return found ? this.aboveFound.has(id) || (found.size <= 3 && found.has(id)) : roots.length <= 3 && roots.includes(id);
  }

  /**
   * A search leaves the ways down to what it finds, and whatever is under their ends.
   * @param {string[]} moreRoots
   * @param {(id: string) => boolean} isOpen
   */
  branches(moreRoots, isOpen) {
    const { found, aboveFound, childrenOf } = this;
    const stays = (/** @type {string} */ id) => !found || found.has(id) || aboveFound.has(id);
    return flatten(moreRoots.concat(this.roots).filter(stays),
      (id) => (aboveFound.has(id) ? childrenOf(id).filter(stays) : childrenOf(id)), isOpen);
  }
}

/**
 * @param {App} app
 * @param {RelationTree} tree
 * @param {Branch} branch
 * @param {() => void} toggle
 */
function treeRow(app, tree, branch, toggle) {
  const { film } = app;
  const { id, depth, children, open } = branch;
  const twisty = make("span", "twisty", children > 0 && (open ? "▾" : "▸"));
  twisty.style.marginLeft = `${Math.min(depth, 24) * 16}px`;
  twisty.onclick = (event) => {
    event.stopPropagation();
    toggle();
  };
  const row = entityRow(app, id, twisty);
  row.setAttribute("role", "treeitem");
  row.setAttribute("aria-level", String(depth + 1));
  if (children) {
    row.setAttribute("aria-expanded", String(open));
    row.append(make("span", "note", countText(children)));
  }
  if (tree.aboveChanged.has(id)) {
    const title = `Something under it ${film.kind === "runs" ? "differs" : "has changed"}`;
    row.append(Object.assign(make("span", "inside", "●"), { title }));
  }
  const moved = film.entities[id] && tree.isElsewhere(branch);
  if (moved) {
    const worlds = film.kind === "runs" ? { old: "second run", new: "first run" } : { old: "new world", new: "old world" };
    row.append(make("span", "note", `here only in the ${worlds[film.side]}`));
  }
  if (moved || (tree.aboveFound.has(id) && !tree.found?.has(id))) row.classList.add("dimmed");
  return row;
}

/** @param {App} app */
export function createTree(app) {
  const { film, state } = app;
  const relation = part("tree-relation", HTMLSelectElement);
  const direction = part("tree-side", HTMLSelectElement);
  relation.onchange = () => app.setOption("relation", relation.value);
  direction.onchange = () => app.setOption("direction", direction.value === "targets" ? "targets" : "");
  /** @type {Map<string, boolean>} The entities that have been opened or closed. */
  const opened = new Map();
  /** @type {RelationTree} */
  let tree;
  /** @type {Branch[]} */
  let branches = [];
  /** The row of the selected entity, which may have several. */
  let cursor = -1;
  /** What stands in for a root when the selected entity is in no tree. */
  let anchor = "";
  let last = { shape: "", version: -1, selected: "" };
  let toggled = false;

  const toggle = (/** @type {Branch} */ { id, open }) => {
    opened.set(id, !open);
    toggled = true;
    app.set({});
  };
  const rows = new Rows(box("tree"), (index) => {
    const row = treeRow(app, tree, branches[index], () => toggle(branches[index]));
    row.onclick = () => (cursor = index);
    return row;
  });

  box("tree").onkeydown = (event) => {
    const here = branches[cursor];
    if (event.altKey || !event.key.startsWith("Arrow")) return;
    event.preventDefault();
    const [left, right] = [event.key === "ArrowLeft", event.key === "ArrowRight"];
    if (here?.children && (here.open ? left : right)) return toggle(here);
    let next = cursor + (left || event.key === "ArrowUp" ? -1 : 1);
    while (left && here && next >= 0 && branches[next].depth >= here.depth) --next;
    if (!branches[next]) return;
    cursor = next;
    app.set({ selected: branches[next].id });
  };

  return () => {
    const names = rankedRelations(film).map(({ name }) => name);
    offer(relation, names);
    const name = names.includes(app.option("relation")) ? app.option("relation") : names[0] ?? "";
    const down = app.option("direction") === "targets" ? "targets" : "sources";
    if (relation.value !== name) relation.value = name;
    if (direction.value !== down) direction.value = down;

    const { selected } = state;
    const now = { shape: JSON.stringify([name, down, state.query, state.changedOnly]), version: film.version, selected };
    const reshaped = now.shape !== last.shape;
    const [stale, reveal] = [reshaped || now.version !== last.version, reshaped || selected !== last.selected];
    if (!stale && !reveal && !toggled) return;
    [last, toggled] = [now, false];
    if (reshaped) {
      opened.clear();
      [anchor, branches] = ["", []];
    }
    if (stale) tree = new RelationTree(app, name, down);
    const present = film.compares ? film.recall(selected) : film.entities[selected];
    if (reveal && present && !branches.some(({ id }) => id === selected)) {
      anchor = selected;
      for (let id = selected; id; id = tree.parents.get(id) ?? "") opened.set(id, true);
    }
    const moreRoots = anchor && !tree.parents.has(anchor) ? [anchor] : [];
    branches = tree.branches(moreRoots, (id) => opened.get(id) ?? tree.isUsuallyOpen(id));
    if (branches[cursor]?.id !== selected) cursor = branches.findIndex(({ id }) => id === selected);
    box("tree-empty").hidden = branches.length > 0;
    box("tree-empty").textContent = tree.found && tree.roots.length ? "The search finds nothing in this relation's tree."
      : "No tree starts here. Choose a relation, or select an entity.";
    rows.draw(branches.length, reveal ? cursor : -1);
  };
}
