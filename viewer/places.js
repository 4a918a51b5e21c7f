// Where entities are, for the map.
import { follow, own } from "./edit.js";
import { isNumeric } from "./text.js";

/**
 * @typedef {{id: string, x: number, y: number, width: number, height: number, layer?: Layer}} Dot
 * @typedef {{name: string, tint: number, area: number, dots: Set<Dot>}} Layer
 */

/**
 * The paths to the components, and to the structs inside them, that have both of these numbers.
 * @param {Schema} schema
 * @param {string} first
 * @param {string} second
 */
export function structsWith(schema, first, second) {
  /** @type {(fields: Field[] | undefined, path: string[]) => string[][]} */
  const within = (fields = [], path) => {
    const has = (/** @type {string} */ name) => fields.some((field) => field.name === name && isNumeric(field.type));
    const inner = fields.flatMap(({ name, type }) => (typeof type === "object" ? within(type.struct, [...path, name]) : []));
    return has(first) && has(second) ? [path, ...inner] : inner;
  };
  const likely = (/** @type {string[]} */ path) => Number(/pos|transl|loc/i.test(path.join()));
  return Object.entries(schema.components ?? {}).flatMap(([name, { fields }]) => within(fields, [name]))
    .sort((a, b) => likely(b) - likely(a));
}

/**
 * The least x and y, and the greatest.
 * @param {Iterable<Dot>} dots
 */
export function boundsOf(dots) {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const { x, y, width, height } of dots) {
    left = Math.min(left, x);
    top = Math.min(top, y);
    right = Math.max(right, x + width);
    bottom = Math.max(bottom, y + height);
  }
  return [left, top, Math.min(right, Number.MAX_VALUE), Math.min(bottom, Number.MAX_VALUE)];
}

/**
 * Both bounds together, so that scrubbing does not shake the map; or the new ones, if those would look small.
 * @param {number[]} old
 * @param {number[]} now
 */
function steadied(old, now) {
  const both = now.map((edge, side) => (side < 2 ? Math.min : Math.max)(edge, old[side]));
  const reach = (/** @type {number[]} */ [left, top, right, bottom]) => Math.max(right / 2 - left / 2, bottom / 2 - top / 2);
  return reach(both) / 3 > reach(now) ? now : both;
}

/** The entities that have a position, in layers by the component that says most about each: its rarest. */
export class Places {
  /**
   * @param {import("./film.js").Film} film
   * @param {string[]} position
   */
  constructor(film, position) {
    this.film = film;
    this.position = position;
    this.version = -1;
    /** @type {string[][]} */
    this.sizes = [];
    /** @type {Map<string, Dot>} */
    this.dots = new Map();
    /** @type {Map<string, Layer>} */
    this.layersByName = new Map();
    /** @type {Map<string, number>} As it was when each component was first seen, so that colours last. */
    this.rarity = new Map();
    /** Around this frame's dots, and those of earlier ones that were not far off. */
    this.bounds = boundsOf([]);
    /** Whether all positions so far were whole numbers. */
    this.whole = true;
  }

  /** Catches up with the film, at the cost of what changed. */
  update() {
    const { film } = this;
    if (this.version === film.version) return;
    this.sizes = structsWith(film.globals.schema, "width", "height");
    for (const [name, count] of film.counts) {
      if (count && !this.rarity.has(name)) this.rarity.set(name, count);
    }
    for (const id of film.touchedSince(this.version) ?? [...this.dots.keys(), ...film.living()]) {
      const old = this.dots.get(id);
      old?.layer?.dots.delete(old);
      const dot = film.entities[id] && this.locate(id);
      if (!dot) {
        this.dots.delete(id);
        continue;
      }
      this.dots.set(id, dot);
      dot.layer = this.layerFor(dot);
      dot.layer.dots.add(dot);
      this.whole = this.whole && Number.isInteger(dot.x) && Number.isInteger(dot.y);
    }
    this.bounds = steadied(this.bounds, boundsOf(this.dots.values()));
    this.version = film.version;
  }

  /**
   * Nothing if the entity lacks a finite position.
   * @param {string} id
   * @returns {Dot | undefined}
   */
  locate(id) {
    const components = this.film.recall(id)?.components;
    const at = follow(components, this.position);
    const [x, y] = [Number(at?.x), Number(at?.y)];
    if (!Number.isFinite(x) || !Number.isFinite(y)) return undefined;
    const sized = this.sizes.find((path) => own(components, path[0]));
    const size = sized && follow(components, sized);
    return { id, x, y, width: Number(size?.width) || 0, height: Number(size?.height) || 0, layer: undefined };
  }

  /** @param {Dot} dot */
  layerFor({ id, width, height }) {
    let name = this.position[0];
    let least = Infinity;
    for (const other in this.film.entities[id]?.components) {
      const count = this.rarity.get(other) ?? 0;
      if (count > least || other === "Name" || other === this.position[0]) continue;
      name = other;
      least = count;
    }
    let layer = this.layersByName.get(name);
    if (!layer) {
      const tint = least === Infinity ? -1 : this.layersByName.size - Number(this.layersByName.has(this.position[0]));
      this.layersByName.set(name, layer = { name, tint, area: width * height, dots: new Set() });
    }
    return layer;
  }

  /** Big things and crowds come first, so that they are drawn under the rest. */
  layers() {
    const rarity = (/** @type {Layer} */ layer) => this.rarity.get(layer.name) ?? 0;
    return [...this.layersByName.values()].filter(({ dots }) => dots.size)
      .sort((a, b) => b.area - a.area || rarity(b) - rarity(a));
  }
}
