// The inspector's section that says which tick last changed each field, and what led to it.
import { declaredType } from "./declared.js";
import { appendPaged, button, make } from "./dom.js";
import { own } from "./edit.js";
import { PiecewiseSearch, searchingText, unseenText } from "./pieces.js";
import { plainText, withField } from "./text.js";

/**
 * @typedef {{tick: string, since: string, before: string | null, after: string | null, inputs: string[], system: string}} Cause
 * @typedef {{type: string, target: string | null, field: string, cause?: Cause}} BlamedField
 * @typedef {{fields: BlamedField[], earliest: string, fromStart: boolean, complete: boolean}} Blame
 */

/** @param {BlamedField} field */
function blameKey({ type, target, field }) {
  return JSON.stringify([type, target, field]);
}

/**
 * The fields of an entity, or of the resources, each with its value as JSON. A struct is taken apart.
 * @param {Schema} schema
 * @param {Entity & {resources?: Named<Json>} | undefined} owner
 */
function fieldsToBlame(schema, owner) {
  /** @type {Map<string, BlamedField & {value: string}>} */
  const fields = new Map();
  /** @type {(place: BlamedField, parts: Field[] | undefined, value: Json) => void} */
  const add = (place, parts, value) => {
    if (!parts?.length) fields.set(blameKey(place), { ...place, value: JSON.stringify(value ?? {}) });
    for (const { name, type } of parts?.filter((one) => own(value, one.name) !== undefined) ?? []) {
      const inner = typeof type === "object" ? type.struct : undefined;
      add({ ...place, field: withField(place.field, name) }, inner, own(value, name));
    }
  };
  for (const role of /** @type {const} */ (["components", "resources"])) {
    for (const [type, value] of Object.entries(owner?.[role] ?? {})) {
      add({ type, target: null, field: "" }, declaredType(own(schema[role], type)).struct, value);
    }
  }
  for (const [type, pairs] of Object.entries(owner?.relations ?? {})) {
    const { struct } = declaredType(own(schema.relations, type));
    for (const { target, value } of pairs) add({ type, target, field: "" }, struct, value);
  }
  return fields;
}

/**
 * What the server does for the question `blame`. A page in a file has no checkpoints, and so no systems.
 * @param {import("./embedded.js").EmbeddedSource} source
 * @param {Stretch} stretch
 * @param {string} id
 * @returns {Promise<Blame>}
 */
async function blameInPage(source, stretch, id) {
  /** @type {Map<string, Cause>} */
  const causes = new Map();
  /** @type {ReturnType<fieldsToBlame>} */
  let now = new Map();
  let earliest = "";
  const short = (/** @type {string} */ text) => plainText(text.length > 120 ? `${text.slice(0, 120)}...` : text);
  await source.scan(stretch, (film) => {
    const { tick, since, inputs } = film.frame;
    earliest = earliest || (since ?? tick);
    now = fieldsToBlame(film.globals.schema, id ? film.entities[id] : film.globals);
    const edited = id ? own(film.frame.entities, id) || film.status(id) : Object.keys(film.frame.globals).length;
    if (since === undefined || !edited) return;
    const globals = film.otherGlobals();
    const before = fieldsToBlame(globals.schema, id ? film.other(id) : globals);
    for (const [key, { value }] of now) {
      const old = before.get(key)?.value;
      if (old === value) continue;
      causes.set(key, { tick, since, before: old ? short(old) : null, after: short(value), inputs: inputs ?? [], system: "" });
    }
  });
  const fields = [...now].map(([key, { type, target, field }]) => ({ type, target, field, cause: causes.get(key) }));
  return { fields, earliest, fromStart: stretch.first === source.ticks.first, complete: !source.outline.holes };
}

/**
 * Goes back from the tick that is shown until each field has its cause, and tells `show` of each step.
 * @param {PiecewiseSearch} search
 * @param {string} id
 * @param {bigint} tick
 * @param {(blame: Blame, progress: number) => void} show
 */
async function findBlame(search, id, tick, show) {
  /** @type {BlamedField[] | undefined} */
  let fields;
  let complete = true;
  if (!search.ticks.has(tick)) throw new Error(`Tick ${tick} is no longer in the recording.`);
  const total = search.ticks.positionOf(tick) + 1;
  for (let to = total, least = 1; !search.stopped;) {
    const from = Math.max(0, to - Math.max(least, search.size));
    const piece = await search.ask(from, to, { ask: "blame", entity: id }, (source, stretch) => blameInPage(source, stretch, id));
    const causes = new Map(piece.fields.map((field) => [blameKey(field), field.cause]));
    fields = (fields ?? piece.fields).map((field) => ({ ...field, cause: field.cause ?? causes.get(blameKey(field)) }));
    const done = piece.fromStart || !from || fields.every((field) => field.cause);
    complete = complete && piece.complete;
    if (!search.stopped) show({ ...piece, fields, complete }, done ? 1 : 1 - from / total);
    if (done) return;
    // The next piece ends at a tick whose world was seen. In an input journal, this one may have had no other.
    const next = search.ticks.positionOf(BigInt(piece.earliest)) + 1;
    least = next < to ? 1 : 2 * (to - from);
    to = Math.min(to, next);
  }
}

/**
 * What stands above the fields that one tick changed.
 * @param {App} app
 * @param {Cause} cause
 */
function causeHeading(app, { tick, since, inputs }) {
  const link = button("link", () => app.go(BigInt(tick)), `tick ${tick}`);
  if (BigInt(since) + BigInt(1) !== BigInt(tick)) return [`After tick ${since}, by `, link];
  return ["At ", link, ...inputs.map((input) => make("div", "", input))];
}

/**
 * @param {App} app
 * @param {BlamedField[]} fields The latest changes first.
 * @param {number} index
 * @param {string} unchanged The heading of those that have no cause.
 */
function causeRow(app, fields, index, unchanged) {
  const { type, target, field, cause } = fields[index];
  const name = `${type}${target ? ` → ${target} ` : field && !field.startsWith("[") ? "." : ""}${field}`;
  const row = make("div", "cause", name);
  if (cause?.before === null) row.append(" ", make("span", "new", "added"));
  else if (cause) row.append(" ", make("span", "old", cause.before), " → ", make("span", "new", cause.after ?? "none"));
  if (cause?.system) row.append(" ", make("span", "by", "by ", make("span", "system", cause.system)));
  if (index && fields[index - 1].cause?.tick === cause?.tick) return row;
  return make("div", "", make("div", "moment", ...(cause ? causeHeading(app, cause) : [unchanged])), row);
}

/** @type {{section: HTMLElement, about: string, search?: PiecewiseSearch} | undefined} */
let shownBlame;

/**
 * The same element for as long as one entity of one recording is selected. It asks only when its button is pressed.
 * @param {App} app
 */
export function blameSection(app) {
  const id = app.state.selected;
  const about = `${app.outline.version} ${app.film.run} ${id}`;
  if (shownBlame?.about === about) return shownBlame.section;
  if (shownBlame?.search) shownBlame.search.stopped = true;
  const section = make("section", "blame");
  /** @type {typeof shownBlame} */
  const mine = (shownBlame = { section, about });
  const close = () => {
    if (mine.search) mine.search.stopped = true;
    section.replaceChildren(button("link", open, "What last changed each field?"));
  };
  const open = () => {
    const search = (mine.search = new PiecewiseSearch(app));
    const title = make("h3", "", `Last changes up to tick ${app.film.frame.tick}`, button("link close", close, "Close"));
    const rows = make("div", "", searchingText(0));
    section.replaceChildren(title, rows);
    app.during(findBlame(search, id, app.film.tick, ({ fields, earliest, complete }, progress) => {
      const latest = (/** @type {BlamedField} */ { cause }) => BigInt(cause?.tick ?? -1);
      const unchanged = progress < 1 ? searchingText(progress) : `Unchanged since tick ${earliest}`;
      const sorted = [...fields].sort((a, b) => Number(latest(b) - latest(a)));
      rows.replaceChildren(complete ? "" : make("div", "moment", unseenText));
      appendPaged(rows, sorted.length, (index) => causeRow(app, sorted, index, unchanged));
    }).catch((error) => {
      if (!rows.childElementCount) rows.replaceChildren();
      rows.append(make("div", "despawned", error.message));
    }));
  };
  close();
  return section;
}
