// A value as rows of the inspector, by its type.
import { shownValue } from "./changes.js";
import { appendPaged, button, handle, make } from "./dom.js";
import { own } from "./edit.js";
import { gridColumns, gridPicture } from "./grid.js";
import { counted, isNumeric, plainText, scalarText, withField } from "./text.js";

/**
 * @typedef {object} Owner A component, payload or resource.
 * @property {App} app
 * @property {string} title
 * @property {Omit<Probe, "field" | "path">} probe
 * @property {Map<string, Change>} changes By field.
 * @property {Set<string>} toggled The lists that the user has opened or closed.
 *
 * @typedef {object} Place A value inside an owner.
 * @property {string} name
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
  const wrapped = type === "entity" || (typeof type === "object" && type.optional);
  return unwrapped(wrapped ? { ...place, type, value: place.value[0], path: [...place.path, 0] } : { ...place, type });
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
    const name = `[${JSON.stringify(key)}]`;
    return { name, type: element, value: item, path: [...path, type.map ? { key } : index], field: field + name };
  };
  return { count: value.length, at };
}

/**
 * @param {Owner} owner
 * @param {Place} place
 */
function leafValue({ app, title, probe }, { type, value, path, field }) {
  if (value === null) return make("span", "null", "null");
  if (type === "entity") return handle(app.film, value);
  if (type === "string") {
    const text = plainText(value);
    return make("span", "string", text.length > 2000 ? `${text.slice(0, 2000)}…` : text);
  }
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
  const name = make("span", "key", place.name);
  if (!parts?.count) {
    const row = make("div", change ? "field changed" : "field", name);
    const value = parts ? make("span", "null", "empty") : leafValue(owner, place);
    const arrow = make("span", "arrow", "→");
    if (!change) row.append(value);
    else if (film.side === "old") row.append(value, arrow, shownValue(film, change[6], "new"));
    else row.append(shownValue(film, change[5], "old"), arrow, value);
    return row;
  }

  const listed = Array.isArray(place.value);
  const key = `${owner.title} ${place.field}`;
  const usual = !listed || (parts.count <= 8 && place.path.length < 6);
  const details = make("details", "", make("summary", change ? "field changed" : "field",
    name, listed && make("span", "null", counted(parts.count, "item"))));
  const fill = () => {
    if (details.open && details.childElementCount === 1) details.append(valueRows(owner, place));
  };
  details.open = usual !== owner.toggled.has(key);
  details.ontoggle = () => {
    if (details.open === usual) owner.toggled.delete(key);
    else owner.toggled.add(key);
    fill();
  };
  fill();
  const columns = gridColumns(place.type, place.value, parent);
  if (!columns) return details;
  return make("div", "", details, gridPicture(place.value, columns, (index) => owner.changes.has(`${place.field}[${index}]`)));
}

/**
 * A row for each part of a container.
 * @param {Owner} owner
 * @param {Place} place
 */
export function valueRows(owner, place) {
  const rows = make("div", "fields");
  const parts = partsOf(place);
  if (parts) appendPaged(rows, parts.count, (index) => valueRow(owner, parts.at(index), place.value));
  return rows;
}
