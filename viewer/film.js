// The world at one frame, and the way to any other.
//
// There is one world, changed in place. The edits of the frames up to `at` lead backwards, and those
// of later frames forwards. So nothing read from the world may be kept across a `seek`.
import { follow, own, swap } from "./edit.js";
import { plainText } from "./text.js";

/** @param {Iterable<string>} ids */
function inOrderOfIds(ids) {
  const keyed = Array.from(ids, (id) => ({ id, index: parseInt(id, 10) }));
  const generation = (/** @type {string} */ id) => Number(id.split("v")[1]);
  return keyed.sort((a, b) => a.index - b.index || generation(a.id) - generation(b.id)).map((one) => one.id);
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

export class Film {
  /** @param {Data} data */
  constructor(data) {
    this.kind = data.kind;
    this.frames = data.frames;
    this.at = -1;
    /** @type {Globals} */
    this.globals = JSON.parse("{}");
    /** @type {Record<string, Entity | undefined>} */
    this.entities = Object.create(null);
    /** @type {string[][]} */
    this.naming = [];
    /** @type {string[] | undefined} */
    this.livingIds = undefined;
    /** @type {Map<string, Change[]> | undefined} */
    this.changesById = undefined;
    /** @type {Map<string, number>} How many entities have each component or relation. */
    this.counts = new Map();
    /** Those that are alive at any frame. */
    this.everyone = inOrderOfIds(this.touchedBetween(-1, this.frames.length - 1));
    if (this.frames.length) this.seek(0);
    else this.globals = { schema: {}, resources: {}, metadata: [] };
    /** Whether the first frame has changes too. */
    this.led = Boolean(this.frames[0]?.lead);
    if (this.led) {
      this.frames.shift();
      this.at = -1;
      this.seek(0);
    }
  }

  /** @param {number} frame */
  seek(frame) {
    if (frame === this.at || !this.frames[frame]) return;
    const touched = this.touchedBetween(this.at, frame);
    this.tally(touched, -1);
    while (this.at !== frame) {
      const step = this.frames[this.at < frame ? ++this.at : this.at--];
      swap(this, "globals", step.globals);
      for (const id in step.entities) {
        if (Array.isArray(step.entities[id])) this.livingIds = undefined;
        swap(this.entities, id, step.entities[id]);
      }
    }
    this.tally(touched, 1);
    this.naming = namingFields(this.globals.schema);
    this.changesById = undefined;
  }

  /**
   * The entities that may differ between two frames.
   * @param {number} one
   * @param {number} other
   */
  touchedBetween(one, other) {
    /** @type {Set<string>} */
    const ids = new Set();
    for (const frame of this.frames.slice(Math.min(one, other) + 1, Math.max(one, other) + 1)) {
      for (const id in frame.entities) ids.add(id);
    }
    return ids;
  }

  /**
   * @param {Set<string>} ids
   * @param {number} each
   */
  tally(ids, each) {
    const { counts } = this;
    for (const id of ids) {
      const entity = this.entities[id];
      for (const name in entity?.components) counts.set(name, (counts.get(name) ?? 0) + each);
      for (const name in entity?.relations) counts.set(name, (counts.get(name) ?? 0) + each);
    }
  }

  /** The same array until an entity is spawned or despawned. */
  living() {
    return this.livingIds ?? (this.livingIds = this.everyone.filter((id) => this.entities[id]));
  }

  /** The frame whose changes are shown: a diff has the same on both sides. */
  listed() {
    return /** @type {Frame | undefined} */ (this.frames[this.kind === "diff" ? 1 : this.at]);
  }

  /** The listed changes by entity, with "" for those of the schema and the resources. Layout is left out. */
  changes() {
    if (this.changesById) return this.changesById;
    this.changesById = new Map();
    for (const change of this.listed()?.changes ?? []) {
      if (change[0] === "layout") break;
      const id = change[1] ?? "";
      const changes = this.changesById.get(id);
      if (changes) changes.push(change);
      else this.changesById.set(id, [change]);
    }
    return this.changesById;
  }

  /**
   * @param {string} id
   * @returns {"spawned" | "despawned" | "changed" | ""}
   */
  status(id) {
    if (!this.changes().has(id)) return "";
    // Not by the changes, since a filter can leave out the spawn or despawn itself.
    const listed = this.listed();
    if (!Array.isArray(own(listed?.entities, id))) return "changed";
    return Boolean(this.entities[id]) === (listed === this.frames[this.at]) ? "spawned" : "despawned";
  }

  /**
   * A living entity, or one that is only on the other side of the listed changes.
   * @param {string} id
   * @returns {Entity | undefined}
   */
  recall(id) {
    return this.entities[id] ?? own(this.listed()?.entities, id)?.[0];
  }

  /** @param {string} id */
  name(id) {
    const components = this.recall(id)?.components;
    const field = this.naming.find(([component]) => own(components, component));
    return field ? plainText(follow(components, field) ?? "") : "";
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

  /**
   * A field at every frame, with null where it is missing. Only its owner travels in time.
   * @param {Probe} probe
   */
  series({ id, path }) {
    const [holder, key] = id ? [this.entities, id] : [this, "globals"];
    const cross = (/** @type {number} */ frame) => {
      const edit = id ? own(this.frames[frame].entities, id) : this.frames[frame].globals;
      if (edit) swap(holder, key, edit);
    };
    /** @type {(number | string | null)[]} */
    const values = this.frames.map(() => null);
    for (let frame = this.at; frame >= 0; --frame) cross(frame);
    for (let frame = 0; frame < values.length; ++frame) {
      cross(frame);
      const value = follow(holder, [key, ...path]);
      if (typeof value === "number" || typeof value === "string") values[frame] = value;
    }
    for (let frame = values.length - 1; frame > this.at; --frame) cross(frame);
    return values;
  }

  /**
   * The nearest frame in a direction that passes a test, or else this one.
   * @param {number} from
   * @param {1 | -1} direction
   * @param {(frame: Frame) => unknown} test
   */
  nearest(from, direction, test) {
    for (let frame = from + direction; this.frames[frame]; frame += direction) {
      if (test(this.frames[frame])) return frame;
    }
    return from;
  }

  /**
   * The last frame with this mark, or the first from this tick on; -1 if the text is neither.
   * @param {string} text
   */
  find(text) {
    if (!/^\d+$/.test(text)) return this.frames.map((frame) => frame.marks?.includes(text)).lastIndexOf(true);
    const tick = BigInt(text);
    const found = this.frames.findIndex((frame) => BigInt(frame.tick ?? 0) >= tick);
    return found < 0 ? this.frames.length - 1 : found;
  }

  /** A copy of the world, as `stele show --json` has it, with the `sources` of every relation. */
  world() {
    const { schema, resources } = this.globals;
    return structuredClone({ schema, resources, entities: this.living().map((id) => ({ id, ...this.entities[id] })) });
  }
}
