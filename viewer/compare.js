// The comparisons of a search, such as `Health.hp<10`, which go by the type that the schema gives the field.
import { follow, own } from "./edit.js";
import { exactNumber, isNumeric, plainText } from "./text.js";

/** What is wrong with a word of a search. */
export class SearchProblem extends Error {}

/** @type {Record<string, (order: number) => boolean>} The order is NaN for values that have none. */
const operators = {
  "=": (order) => order === 0,
  "==": (order) => order === 0,
  "!=": (order) => order !== 0,
  "<": (order) => order < 0,
  "<=": (order) => order <= 0,
  ">": (order) => order > 0,
  ">=": (order) => order >= 0,
};

/**
 * The name that is written so, or else one that differs only in case.
 * @param {string[]} names
 * @param {string} text
 * @param {string} complaint
 */
function nameAmong(names, text, complaint) {
  const name = names.includes(text) ? text : names.find((one) => one.toLowerCase() === text.toLowerCase());
  if (name === undefined) throw new SearchProblem(`${complaint} "${text}"`);
  return name;
}

/**
 * @param {Schema} schema
 * @param {string} text
 */
export function typeCalled({ components, relations }, text) {
  return nameAmong(Object.keys({ ...components, ...relations }), text, "There is no component or relation");
}

/**
 * Where a value stands to the text: below zero if before it, and so on.
 * @param {Type} type
 * @param {string} text
 * @param {string} label
 * @returns {(value: Json) => number}
 */
function orderTo(type, text, label) {
  /** @type {(a: Json, b: Json) => number} */
  const order = (a, b) => (a < b ? -1 : a > b ? 1 : Number.isNaN(a) === Number.isNaN(b) ? 0 : NaN);
  if (isNumeric(type)) {
    const wanted = String(type).startsWith("f") && /^-?\d+$/.test(text) ? Number(text) : exactNumber(text);
    if (Number.isNaN(wanted) && text !== "nan") throw new SearchProblem(`${label} is a number, and "${text}" is not`);
    return (value) => order(exactNumber(value), wanted);
  }
  if (type === "string") return (value) => order(typeof value === "string" ? value : plainText(value), text);
  if (type === "entity") return (value) => (String(value) === text ? 0 : NaN);
  const names = typeof type === "string" ? ["false", "true"] : type.enum;
  if (!names) throw new SearchProblem(`${label} has parts; compare one of them`);
  const wanted = names.indexOf(nameAmong(names, text, `${label} has no value`));
  return (value) => (names.includes(String(value)) ? names.indexOf(String(value)) - wanted : NaN);
}

/**
 * The same for what a path leads to in a value, or nothing if that is not there.
 * @param {Type} type
 * @param {string[]} steps
 * @param {string} text
 * @param {string} label
 * @returns {(value: Json) => number | undefined}
 */
function orderAlong(type, steps, text, label) {
  /** @type {(inner: Type, rest: string[], name: string, get: (value: Json) => Json) => (value: Json) => number | undefined} */
  const into = (inner, rest, name, get) => {
    const next = orderAlong(inner, rest, text, name);
    return (value) => {
      const item = value === null ? undefined : get(value);
      return item === undefined ? undefined : next(item);
    };
  };
  /** @type {Exclude<Type, string>} */
  const { optional, struct, variant, list, array, map } = typeof type === "string" ? {} : type;
  const [step, ...rest] = steps;
  if (optional) {
    if (!steps.length && text === "null") return (value) => (value === null ? 0 : NaN);
    const wrapped = optional === "entity" || (typeof optional === "object" && optional.optional);
    return into(optional, steps, label, (value) => (wrapped ? value[0] : value));
  }
  if (!steps.length) return orderTo(type, text, label);
  if (map) {
    return into(map, rest, `${label}[${step}]`, (value) =>
      (Array.isArray(value) ? value.find((entry) => String(entry?.[0]) === step)?.[1] : undefined));
  }
  const element = list ?? array;
  if (element && /^\d+$/.test(step)) return into(element, rest, `${label}[${step}]`, (value) => follow(value, [Number(step)]));
  const fields = struct ?? variant ?? [];
  const names = fields.map((field) => field.name);
  const name = nameAmong(names, step, `${label} has no field`);
  return into(fields[names.indexOf(name)].type, rest, `${label}.${name}`, (value) => follow(value, [name]));
}

/**
 * Nothing if the word is not a comparison. One on a relation's payload passes if any pair does.
 * @param {string} word With its quotes.
 * @param {Schema} schema
 * @returns {((entity: Entity) => boolean) | undefined}
 */
export function comparisonTest(word, schema) {
  const [, path, operator, text] = /^((?:"[^"]*"|[^"<>=\s])+?)\s*([<>!=]=|[<>=])\s*(.*)$/.exec(word) ?? [];
  const [first, ...steps] = path?.match(/"[^"]*"|[^.[\]"]+/g)?.map(unquoted) ?? [];
  if (first === undefined) return undefined;
  const name = typeCalled(schema, first);
  const component = own(schema.components, name);
  const order = orderAlong({ struct: (component ?? own(schema.relations, name))?.fields ?? [] }, steps, unquoted(text), name);
  const passes = (/** @type {Json} */ value) => {
    const found = value === undefined ? undefined : order(value);
    return found !== undefined && operators[operator](found);
  };
  if (component) return (entity) => passes(own(entity.components, name));
  return (entity) => own(entity.relations, name)?.some((pair) => passes(pair.value)) ?? false;
}

/** @param {string} word */
export function unquoted(word) {
  return word.replace(/"([^"]*)"/g, "$1");
}
