// Where the entities of one world are on the map, and in which layers. Nothing here outlasts a tick, so the
// picture cannot depend on the ticks that were shown before.
import { own } from "./edit.js";
import { extentOf } from "./extent.js";
import { readAxis } from "./vectors.js";

/**
 * @typedef {import("./extent.js").Patch & {id: string, round: boolean, atX: number, atY: number}} Dot
 *   `atX` and `atY` are its position, which may be a corner of its box.
 * @typedef {{name: string, tint: number, count: number, dots: Dot[]}} Layer
 *   Those whose rarest component is `name`, which `count` entities have. `tint` is -1 for those with only a position.
 * @typedef {import("./map-plan.js").MapPlan} PlacesPlan
 */

/** Finds the entities of either side of the listed changes. */
export class Locator {
  /**
   * @param {PlacesPlan} plan
   * @param {(id: string) => Entity | undefined} entityOf
   */
  constructor(plan, entityOf) {
    this.plan = plan;
    this.entityOf = entityOf;
    /** @type {Map<string, number[]>} What each entity's ancestors add to its position. */
    this.offsets = new Map();
  }

  /**
   * An ancestor with no position adds nothing, and the members of a cycle count as roots.
   * @param {string} id
   */
  offset(id) {
    const { plan, offsets } = this;
    const parentOf = (/** @type {string} */ child) => own(this.entityOf(child)?.relations, plan.parent)?.[0]?.target;
    /** @type {Set<string>} */
    const chain = new Set();
    /** @type {string | undefined} */
    let above = id;
    for (; above && !offsets.has(above) && !chain.has(above); above = parentOf(above)) chain.add(above);
    let inCycle = above !== undefined && chain.has(above);
    let parent = above;
    for (const child of [...chain].reverse()) {
      if (inCycle || !parent) offsets.set(child, [0, 0]);
      else {
        const [entity, [x, y]] = [this.entityOf(parent), offsets.get(parent) ?? [0, 0]];
        offsets.set(child, [x + (readAxis(entity, plan.x) ?? 0), y + (readAxis(entity, plan.y) ?? 0)]);
      }
      inCycle = inCycle && child !== above;
      parent = child;
    }
    return offsets.get(id) ?? [0, 0];
  }

  /**
   * Nothing if the entity has no position, and null if that is not finite.
   * @param {string} id
   * @returns {Dot | undefined | null}
   */
  locate(id, entity = this.entityOf(id)) {
    const { plan } = this;
    let x = readAxis(entity, plan.x);
    let y = readAxis(entity, plan.y);
    if (x === undefined || y === undefined) return undefined;
    if (plan.parent) {
      const offset = this.offset(id);
      x += offset[0];
      y += offset[1];
    }
    if (!Number.isFinite(x) || !Number.isFinite(y)) return null;
    for (const size of plan.sizes) {
      const width = (readAxis(entity, size.width) ?? NaN) * size.factor;
      const height = (readAxis(entity, size.height) ?? NaN) * size.factor;
      if (!Number.isFinite(Math.abs(x) + Math.abs(width)) || !Number.isFinite(Math.abs(y) + Math.abs(height))) continue;
      const shift = size.centred ? 0 : 0.5;
      return { id, x: x + width * shift, y: y + height * shift, width: Math.abs(width), height: Math.abs(height),
        round: size.round, atX: x, atY: y };
    }
    return { id, x, y, width: 0, height: 0, round: false, atX: x, atY: y };
  }
}

/**
 * An empty layer for each component that can say what an entity is. Its colour goes by its place in the schema.
 * @param {import("./film.js").Film} film
 * @param {PlacesPlan} plan
 * @returns {Map<string, Layer>}
 */
function emptyLayers(film, { x, y }) {
  const names = Object.keys(film.globals.schema.components ?? {}).sort()
    .filter((name) => name !== "Name" && name !== x.path[0] && name !== y.path[0]);
  return new Map(names.map((name, tint) => [name, { name, tint, count: film.counts.get(name) ?? 0, dots: [] }]));
}

export class Places {
  /**
   * @param {import("./film.js").Film} film
   * @param {PlacesPlan} plan
   */
  constructor(film, plan) {
    this.plan = plan;
    /** It also finds those that the listed changes have despawned. */
    this.locator = new Locator(plan, (id) => film.recall(id));
    /** @type {Dot[]} By id. */
    this.dots = [];
    /** @type {string[]} Those whose position is NaN or infinite. */
    this.lost = [];
    const layers = emptyLayers(film, plan);
    /** @type {Layer} */
    const plain = { name: String(plan.x.path[0]), tint: -1, count: Number.MAX_VALUE, dots: [] };
    for (const id of film.living()) {
      const entity = film.entities[id];
      const dot = this.locator.locate(id, entity);
      if (dot === null) this.lost.push(id);
      if (!dot) continue;
      let rarest = plain;
      for (const name in entity?.components) {
        const layer = layers.get(name);
        if (layer && (layer.count - rarest.count || rarest.tint - layer.tint) < 0) rarest = layer;
      }
      rarest.dots.push(dot);
      this.dots.push(dot);
    }
    /** In the order of the schema. */
    this.layers = [plain, ...layers.values()].filter(({ dots }) => dots.length);
    this.extent = extentOf(this.dots);
  }
}
