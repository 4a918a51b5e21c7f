// Which entities a query finds: those that every one of its words matches.
import { follow, own } from "./edit.js";

/** @typedef {(entity: Entity, id: string) => boolean} Test */

/** @type {Record<string, (a: Json, b: Json) => boolean>} */
const comparisons = {
  "=": (a, b) => a === b,
  "!=": (a, b) => a !== b,
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
};

/**
 * @param {Json} value
 * @param {RegExp} pattern
 * @returns {boolean}
 */
function mentions(value, pattern) {
  if (typeof value === "string") return pattern.test(value);
  if (typeof value !== "object" || !value) return false;
  if (Array.isArray(value)) return value.some((item) => mentions(item, pattern));
  for (const key in value) {
    if (mentions(value[key], pattern)) return true;
  }
  return false;
}

/**
 * `Health.hp<10`, or nothing if the word is not of that form.
 * @param {string} word
 * @param {Schema} schema
 * @returns {Test | undefined}
 */
function comparisonTest(word, schema) {
  const [, field, operator, text] = /^(.+?)(<=|>=|!=|=|<|>)(.+)$/.exec(word) ?? [];
  const path = field?.split(/[.[\]]+/).filter(Boolean);
  if (!path || !own(schema.components, path[0])) return undefined;
  const number = Number(text);
  const compare = comparisons[operator];
  return (entity) => {
    const value = follow(entity.components, path);
    if (value === undefined) return false;
    if (typeof value === "number") return compare(value, number);
    const whole = typeof value === "string" && /^-?\d+$/.test(value) && /^-?\d+$/.test(text);
    return whole ? compare(BigInt(value), BigInt(text)) : compare(String(value), text);
  };
}

/**
 * @param {string} word
 * @param {Schema} schema
 * @returns {Test}
 */
function wordTest(word, schema) {
  const typed = word.startsWith("has:") && word.slice(4);
  if (typed) return (entity) => Boolean(own(entity.components, typed) ?? own(entity.relations, typed));
  if (/^\d+v\d*$/.test(word)) return (_, id) => (word.endsWith("v") ? id.startsWith(word) : id === word);
  const pattern = new RegExp(word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i");
  const types = Object.keys(schema.components ?? {}).filter((name) => pattern.test(name));
  const prefix = `${word}v`;
  return comparisonTest(word, schema) ?? ((entity, id) =>
    id.startsWith(prefix) || types.some((name) => own(entity.components, name)) || mentions(entity.components, pattern));
}

/**
 * @param {import("./film.js").Film} film
 * @param {string} query
 */
export function searchTest(film, query) {
  const words = query.match(/(?:"[^"]*"|\S)+/g) ?? [];
  const tests = words.map((word) => wordTest(word.replace(/"([^"]*)"/g, "$1"), film.globals.schema));
  return (/** @type {string} */ id) => {
    const entity = film.recall(id) ?? {};
    return tests.every((test) => test(entity, id));
  };
}

/**
 * A diff lists the entities of both its worlds.
 * @param {import("./film.js").Film} film
 * @param {State} state
 */
export function search(film, { query, changedOnly }) {
  const all = film.kind === "diff" ? film.everyone : film.living();
  const ids = changedOnly ? [...film.changes().keys()].filter(Boolean) : all;
  return query ? ids.filter(searchTest(film, query)) : ids;
}
