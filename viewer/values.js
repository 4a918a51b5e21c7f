// A value as rows of the inspector, by its type.
import { changeLine, listEdits, shownValue } from "./change-lines.js";
import { button, handle, make } from "./dom.js";
import { own } from "./edit.js";
import { gridColumns, gridPicture } from "./grid.js";
import { handlesInValue, isBoxed } from "./handles.js";
import { counted, isNumeric, keyText, plainText, scalarText, withField } from "./text.js";

/** A longer string is cut short until it is opened. */
const shownCharacters = 300;

/**
 * @typedef {object} Owner A component, payload or resource.
 * @property {App} app
 * @property {string} title
 * @property {Omit<Probe, "field" | "path">} probe
 * @property {Map<string, Change>} changes By field.
 * @property {import("./folds.js").Folds} folds
 *
 * @typedef {object} Place A value inside an owner.
 * @property {string} name
 * @property {string[]} [handles] Those in its name, if that is a map's key.
 * @property {Type} type
 * @property {Json} value
 * @property {Step[]} path From the entity.
 * @property {string} field From the owner, as a diff names it.
 */

/**
 * Looks through optionals that hold a value.
 * @param {Place} place
 * @returns {Place}
 */
function unwrapped(place) {
  const type = typeof place.type === "object" && place.type.optional;
  if (!type || place.value === null) return place;
  return unwrapped(isBoxed(type) ? { ...place, type, value: place.value[0], path: [...place.path, 0] } : { ...place, type });
}

/**
 * The parts of a container, made as they are asked for. Nothing for a leaf.
 * @param {Place} place
 * @returns {{count: number, at: (index: number) => Place} | undefined}
 */
function partsOf({ type, value, path, field }) {
  if (typeof type === "string" || type.enum || value === null) return undefined;
  const fields = (type.struct ?? type.variant)?.filter(({ name }) => own(value, name) !== undefined);
  if (fields) {
    const places = fields.map((one) =>
      ({ ...one, value: own(value, one.name), path: [...path, one.name], field: withField(field, one.name) }));
    return { count: places.length, at: (index) => places[index] };
  }
  const element = /** @type {Type} */ (type.list ?? type.array ?? type.map);
  const at = (/** @type {number} */ index) => {
    const [key, item] = type.map ? value[index] : [index, value[index]];
    const name = `[${keyText(key)}]`;
    const handles = handlesInValue(type.key, key).map(({ id }) => id);
    return { name, handles, type: element, value: item, path: [...path, type.map ? { key } : index], field: field + name };
  };
  return { count: value.length, at };
}

/**
 * @param {Owner} owner
 * @param {Place} place
 */
function placeName({ app }, { name, handles }) {
  if (!handles?.length) return make("span", "key", plainText(name));
  return make("span", "key", ...plainText(name).split(/("\d+v\d+")/).map((piece) =>
    (handles.includes(piece.slice(1, -1)) ? handle(app.film, piece.slice(1, -1)) : piece)));
}

/**
 * @param {import("./folds.js").Folds} folds
 * @param {string} key
 * @param {string} text
 */
export function stringValue(folds, key, text) {
  if (text.length <= shownCharacters) return make("span", "string", text);
  const open = folds.isOpen(key, false);
  const start = text.slice(0, shownCharacters).replace(/[\ud800-\udbff]$/, "");
  return make("span", "", make("span", "string", open ? text : `${start}…`), " ",
    button("more", () => folds.setOpen(key, !open), open ? "Show less" : "Show all"));
}

/**
 * @param {Owner} owner
 * @param {Place} place
 */
function leafValue({ app, title, probe, folds }, { type, value, path, field }) {
  if (value === null) return make("span", "null", "null");
  if (type === "entity") return handle(app.film, value);
  if (type === "string") return stringValue(folds, `${title} ${field}`, plainText(value));
  const text = scalarText(value);
  if (!isNumeric(type)) return make("span", "word", text);
  if (!app.film.timed) return make("span", "number", text);
  const plot = { ...probe, field, path };
  const plotted = JSON.stringify(plot) === JSON.stringify(app.state.plot);
  const element = button("number", () => app.set({ plot: plotted ? null : plot }), text);
  element.title = `Plot ${title}${field.startsWith("[") ? "" : "."}${field} over time`;
  element.setAttribute("aria-pressed", String(plotted));
  return element;
}

/**
 * Whether a change is to a part of this field.
 * @param {Owner} owner
 * @param {string} field
 */
function hasChangedPart({ changes }, field) {
  for (const path of changes.keys()) {
    if (path.startsWith(field) && ".[".includes(path[field.length])) return true;
  }
  return false;
}

/**
 * @param {Owner} owner
 * @param {Place} place
 * @param {number} count Of its parts.
 */
function containerRow(owner, place, count) {
  const { app: { film }, folds } = owner;
  const change = owner.changes.get(place.field);
  const listed = Array.isArray(place.value);
  const key = `${owner.title} ${place.field}`;
  const open = folds.isOpen(key, !listed || (count <= 8 && place.path.length < 6));
  const marked = change || (!open && hasChangedPart(owner, place.field));
  const summary = make("summary", marked ? "field changed" : "field", placeName(owner, place));
  if (change) summary.append(shownValue(film, change[5], "old"), make("span", "arrow", "→"), shownValue(film, change[6], "new"));
  else if (listed) summary.append(make("span", "null", counted(count, "item")));
  summary.onclick = (event) => {
    event.preventDefault();
    if (!(event.target instanceof Element && event.target.closest("[data-id]"))) folds.setOpen(key, !open);
  };
  const details = make("details", "", summary, open && valueRows(owner, place));
  details.open = open;
  return details;
}

/**
 * A line for a change that has no row of its own, under the name of its type.
 * @param {import("./film.js").Film} film
 * @param {Change} change
 */
export function fieldChangeLine(film, [op, entity, role, , field, before, after]) {
  return changeLine(film, [op, entity, role, field, "", before, after]);
}

/**
 * @param {Owner} owner
 * @param {Place} given
 * @param {Json} parent
 * @returns {HTMLElement}
 */
function valueRow(owner, given, parent) {
  const { film } = owner.app;
  const place = unwrapped(given);
  const parts = partsOf(place);
  const change = owner.changes.get(place.field);
  if (parts && (parts.count || change?.[8])) {
    const columns = gridColumns(place.type, place.value, parent);
    const isChanged = (/** @type {number} */ index) => owner.changes.size > 0 && owner.changes.has(`${place.field}[${index}]`);
    return make("div", "", containerRow(owner, place, parts.count),
      ...(change ? listEdits(change) : []).map((edit) => fieldChangeLine(film, edit)),
      columns > 0 && gridPicture(place.value, columns, isChanged, place.type));
  }
  const row = make("div", change ? "field changed" : "field", placeName(owner, place));
  const value = parts ? make("span", "null", "empty") : leafValue(owner, place);
  const arrow = make("span", "arrow", "→");
  if (!change) row.append(value);
  else if (film.side === "old") row.append(value, arrow, shownValue(film, change[6], "new"));
  else row.append(shownValue(film, change[5], "old"), arrow, value);
  return row;
}

/**
 * A row for each part of a container.
 * @param {Owner} owner
 * @param {Place} place
 */
export function valueRows(owner, place) {
  const parts = partsOf(place);
  const key = `${owner.title} ${place.field}`;
  return make("div", "fields",
    ...(parts ? owner.folds.paged(key, parts.count, (index) => valueRow(owner, parts.at(index), place.value)) : []));
}
