// The world that is shown, and the changes that are listed with it.
//
// There is one world, which frames change in place. Crossing a frame turns its edits into their own
// reverse. So nothing read from the world may be kept once `version` has changed.
import { follow, own, swap } from "./edit.js";
import { ListedChanges, mergeIds, rowInColumn } from "./listed.js";
import { plainText } from "./text.js";

/** @param {string} id */
function slotOf(id) {
  return parseInt(id, 10);
}

/**
 * The fields that can name an entity, best first, by the rule of `stele::label`.
 * @param {Schema} schema
 */
function namingFields(schema) {
  /** @type {string[][][]} */
  const ranks = [[], []];
  for (const name of Object.keys(schema.components ?? {}).sort()) {
    const calledName = name === "Name" || name === "name";
    const field = own(schema.components, name)?.fields?.find(
      (one) => one.type === "string" && (calledName || one.name === "name"));
    if (field) ranks[calledName ? 0 : 1].push([name, field.name]);
  }
  return ranks.flat();
}

/**
 * Puts a value in the field of an entity that a column is of, and returns the one that was there.
 * @param {Entity | undefined} entity
 * @param {Column} column
 * @param {Json} value
 */
function exchangeField(entity, { path }, value) {
  /** @type {Json} */
  let holder = entity?.components;
  for (let step = 0; step < path.length - 1; ++step) holder = holder[path[step]];
  const key = path[path.length - 1];
  const old = holder[key];
  holder[key] = value;
  return old;
}

/** The frame of a page that has no ticks. */
const noFrame = { tick: "0", globals: {}, entities: {}, changes: [], columns: [] };

export class Film {
  /** @param {Outline} outline */
  constructor({ kind, partial }) {
    this.kind = kind;
    /** Whether the page has two worlds to choose from: those of a diff, or of two runs at one tick. */
    this.compares = kind === "diff" || kind === "runs";
    /** Whether it has ticks. */
    this.timed = kind === "journal" || kind === "runs";
    /** Whether the page was made of only some entities, so that one that is missing may be alive. */
    this.partial = Boolean(partial);
    /** It changes whenever the world or the listed changes do. */
    this.version = 0;
    /** @type {Frame} The one whose changes are listed. */
    this.frame = noFrame;
    /** @type {WorldSide} Which of that frame's two worlds is shown. */
    this.side = "new";
    /** @type {Globals} */
    this.globals = { schema: {}, resources: {}, metadata: [] };
    /** @type {Record<string, Entity | undefined>} */
    this.entities = Object.create(null);
    /** @type {Map<number, string>} The living. */
    this.idsBySlot = new Map();
    /** @type {Map<string, number>} How many entities have each component or relation. */
    this.counts = new Map();
    /** @type {string[][]} */
    this.naming = [];
    /** @type {string[] | undefined} */
    this.livingIds = undefined;
    /** @type {{changes?: ListedChanges, bothSides?: string[], globals?: Globals, others: Map<string, Entity | undefined>}} */
    this.worked = { others: new Map() };
  }

  /** Of two runs, the one whose world is shown. A tick may be in only one of them. */
  get run() {
    return this.frame.onlyIn ?? (this.side === "old" ? 0 : 1);
  }

  get tick() {
    return BigInt(this.frame.tick);
  }

  /**
   * Shows a side of the frame that a move ends at, or with no move of the one that is shown.
   * @param {Move | undefined} move
   * @param {WorldSide} side
   */
  show(move, side = "new") {
    if (!move && side === this.side) return;
    const frame = move?.frame ?? this.frame;
    if (this.side === "old") this.cross(this.frame);
    for (const crossed of move?.crossed ?? []) this.cross(crossed);
    if (side === "old") this.cross(frame);
    ++this.version;
    [this.frame, this.side] = [frame, side];
    this.naming = namingFields(this.globals.schema);
    this.worked = { others: new Map() };
  }

  /** @param {Frame} frame */
  cross(frame) {
    if (frame.fresh) {
      this.entities = Object.create(null);
      this.idsBySlot.clear();
      this.counts.clear();
      this.livingIds = undefined;
    }
    swap(this, "globals", frame.globals);
    for (const id of Object.keys(frame.entities)) {
      this.tally(id, -1);
      const cameOrWent = Array.isArray(frame.entities[id]);
      swap(this.entities, id, frame.entities[id]);
      this.tally(id, 1);
      if (!cameOrWent) continue;
      this.livingIds = undefined;
      if (this.entities[id]) this.idsBySlot.set(slotOf(id), id);
      else if (this.idsBySlot.get(slotOf(id)) === id) this.idsBySlot.delete(slotOf(id));
    }
    for (const column of frame.columns) {
      let slot = 0;
      const ids = column.ids ?? (column.ids = column.slots.map((step) => this.idsBySlot.get(slot += step) ?? ""));
      ids.forEach((id, row) => (column.values[row] = exchangeField(this.entities[id], column, column.values[row])));
    }
  }

  /**
   * @param {string} id
   * @param {number} each
   */
  tally(id, each) {
    const { counts } = this;
    const entity = this.entities[id];
    for (const name in entity?.components) counts.set(name, (counts.get(name) ?? 0) + each);
    for (const name in entity?.relations) counts.set(name, (counts.get(name) ?? 0) + each);
  }

  /** By id. The same array until an entity is spawned or despawned. */
  living() {
    return this.livingIds ?? (this.livingIds =
      Array.from(Uint32Array.from(this.idsBySlot.keys()).sort(), (slot) => this.idsBySlot.get(slot) ?? ""));
  }

  /** By id, those that are alive on either side of the listed changes. */
  bothSides() {
    const { worked, frame } = this;
    if (worked.bothSides) return worked.bothSides;
    const gone = Object.keys(frame.entities).filter((id) => !this.entities[id]);
    return (worked.bothSides = gone.length ? mergeIds(this.living(), gone) : this.living());
  }

  /** Whether the frame says what led to its world. The first tick of a recording does not. */
  hasStep() {
    return this.compares || this.frame.since !== undefined;
  }

  /** The listed changes, by entity. */
  changes() {
    return this.worked.changes ?? (this.worked.changes = new ListedChanges(this));
  }

  /**
   * @param {string} id
   * @returns {"spawned" | "despawned" | "changed" | ""}
   */
  status(id) {
    if (!this.changes().has(id)) return "";
    // Not by the changes, since a filter can leave out the spawn or despawn itself.
    if (!Array.isArray(own(this.frame.entities, id))) return "changed";
    return Boolean(this.entities[id]) === (this.side === "new") ? "spawned" : "despawned";
  }

  /**
   * A living entity, or one that is only on the other side of the listed changes.
   * @param {string} id
   * @returns {Entity | undefined}
   */
  recall(id) {
    return this.entities[id] ?? own(this.frame.entities, id)?.[0];
  }

  /**
   * An entity as it is on the other side of the listed changes; nothing if it is not alive there.
   * @param {string} id
   * @returns {Entity | undefined}
   */
  other(id) {
    const edit = own(this.frame.entities, id);
    if (Array.isArray(edit)) return edit[0];
    if (!edit && !this.changes().has(id)) return this.entities[id];
    if (this.worked.others.has(id)) return this.worked.others.get(id);
    const holder = { entity: structuredClone(this.entities[id]) };
    if (edit) swap(holder, "entity", structuredClone(edit));
    for (const column of edit ? [] : this.frame.columns) {
      const row = rowInColumn(column, id);
      if (row >= 0) exchangeField(holder.entity, column, column.values[row]);
    }
    this.worked.others.set(id, holder.entity);
    return holder.entity;
  }

  /**
   * The same for the schema, the resources and the metadata.
   * @returns {Globals}
   */
  otherGlobals() {
    if (this.worked.globals) return this.worked.globals;
    const holder = { globals: structuredClone(this.globals) };
    swap(holder, "globals", structuredClone(this.frame.globals));
    return (this.worked.globals = holder.globals);
  }

  /** @param {string} id */
  name(id) {
    const components = this.recall(id)?.components;
    const field = this.naming.find(([component]) => own(components, component));
    return field ? plainText(follow(components, field) ?? "") : "";
  }

  /**
   * The number that an EnTT registry knows an entity by, as `stele::entt_id` has it; or nothing.
   * @param {string} id
   */
  enttId(id) {
    const bits = own(own(this.globals.resources, "EnTT"), "index_bits");
    const parts = /^(\d+)v(\d+)$/.exec(id);
    if (!parts || !Number.isInteger(bits) || bits < 1 || bits > 32) return "";
    return String((BigInt(parts[2]) << BigInt(bits)) + BigInt(parts[1]) - BigInt(1));
  }

  /**
   * @param {string} id
   * @param {string} relation
   * @param {Side} side
   * @returns {string[]}
   */
  related(id, relation, side) {
    const entity = this.entities[id];
    if (side === "sources") return own(entity?.sources, relation) ?? [];
    return own(entity?.relations, relation)?.map((pair) => pair.target) ?? [];
  }

  /** A copy of the world, as `stele show --json` has it, with the `sources` of every relation. */
  world() {
    const { schema, resources } = this.globals;
    return structuredClone({ schema, resources, entities: this.living().map((id) => ({ id, ...this.entities[id] })) });
  }
}
