// The changes that are listed with a frame, by entity.
//
// A tick can have thousands, of which a dozen are in sight. So they are only counted until those of
// one entity are asked for.
import { follow } from "./edit.js";
import { plainText, scalarText } from "./text.js";

/**
 * Orders ids by slot and then by generation, with the world's "" first.
 * @param {string} a
 * @param {string} b
 */
function compareIds(a, b) {
  return (a ? parseInt(a, 10) : -1) - (b ? parseInt(b, 10) : -1) || a.length - b.length || (a < b ? -1 : Number(a > b));
}

/**
 * The first index below `count` that is not `before`, or else `count`.
 * @param {number} count
 * @param {(index: number) => boolean} before
 */
export function partitionPoint(count, before) {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (before(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * Ids in their order, with some others put in their places.
 * @param {string[]} ordered
 * @param {string[]} others
 */
export function mergeIds(ordered, others) {
  const merged = [];
  let next = 0;
  for (const id of [...others].sort(compareIds)) {
    const place = partitionPoint(ordered.length, (index) => compareIds(ordered[index], id) < 0);
    while (next < place) merged.push(ordered[next++]);
    merged.push(id);
  }
  return merged.concat(ordered.slice(next));
}

/**
 * An entity's row in a column, or -1.
 * @param {Column} column
 * @param {string} id
 */
export function rowInColumn({ ids = [] }, id) {
  const row = partitionPoint(ids.length, (index) => compareIds(ids[index], id) < 0);
  return ids[row] === id ? row : -1;
}

/** It reads as a Map by id, with "" for the schema and the resources, and holds until the film's version changes. */
export class ListedChanges {
  /** @param {import("./film.js").Film} film */
  constructor(film) {
    this.film = film;
    /** @type {Change[]} Only a comparison has these. */
    this.layout = [];
    /** @type {Map<string, Change[]>} Those that no column holds. */
    this.written = new Map();
    /** @type {Map<string, number>} */
    this.counts = new Map();
    /** @type {string[] | undefined} */
    this.ids = undefined;
    const { layout, written, counts } = this;
    for (const change of film.frame.changes) {
      const id = change[1] ?? "";
      if (change[0] === "layout") layout.push(change);
      else if (!written.get(id)?.push(change)) written.set(id, [change]);
    }
    for (const { ids = [] } of film.frame.columns) {
      for (const id of ids) counts.set(id, (counts.get(id) ?? 0) + 1);
    }
    for (const [id, changes] of written) counts.set(id, (counts.get(id) ?? 0) + changes.length);
    /** How many changes there are, with those of the layout. */
    this.total = film.frame.columns.reduce((sum, column) => sum + column.slots.length, film.frame.changes.length);
  }

  get size() {
    return this.counts.size;
  }

  /** @param {string} id */
  has(id) {
    return this.counts.has(id);
  }

  /** @param {string} id */
  count(id) {
    return this.counts.get(id) ?? 0;
  }

  /**
   * In the order of `stele diff`.
   * @returns {readonly string[]}
   */
  keys() {
    const { film, counts } = this;
    // Where many have changed, it is quicker to pick them from the living than to sort them.
    return this.ids ?? (this.ids = counts.size * 8 < film.idsBySlot.size ? [...counts.keys()].sort(compareIds)
      : mergeIds(film.living().filter((id) => counts.has(id)), [...this.written.keys()].filter((id) => !film.entities[id])));
  }

  /**
   * @param {string} id
   * @returns {Change[]} Empty if it has not changed.
   */
  get(id) {
    const { entities, frame, side } = this.film;
    const changes = this.written.get(id) ?? [];
    if (changes.length === this.count(id)) return changes;
    const text = (/** @type {Json} */ value) => (typeof value === "string" ? plainText(value) : scalarText(value));
    return changes.concat(frame.columns.flatMap((column) => {
      const row = rowInColumn(column, id);
      if (row < 0) return [];
      const [here, there] = [text(follow(entities[id]?.components, column.path)), text(column.values[row])];
      const [before, after] = side === "new" ? [there, here] : [here, there];
      return [/** @type {Change} */ (["set", id, 0, String(column.path[0]), column.field, before, after])];
    }));
  }

  /** @returns {Generator<[string, Change[]]>} */
  * [Symbol.iterator]() {
    for (const id of this.keys()) yield [id, this.get(id)];
  }
}
