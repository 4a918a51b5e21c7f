// Which entities a query finds: those that every one of its words matches.
import { SearchProblem, comparisonTest, typeCalled, unquoted } from "./compare.js";
import { own } from "./edit.js";

/** @typedef {(entity: Entity, id: string) => boolean} Test */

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
 * @param {string} written With its quotes.
 * @param {Schema} schema
 * @returns {Test}
 */
function wordTest(written, schema) {
  const word = unquoted(written);
  if (written.startsWith("has:")) {
    const name = typeCalled(schema, word.slice(4));
    return (entity) => Boolean(own(entity.components, name) ?? own(entity.relations, name));
  }
  if (/^\d+v\d*$/.test(word)) return (_, id) => (word.endsWith("v") ? id.startsWith(word) : id === word);
  const pattern = new RegExp(word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i");
  const types = Object.keys(schema.components ?? {}).filter((name) => pattern.test(name));
  const prefix = `${word}v`;
  return comparisonTest(written, schema) ?? ((entity, id) =>
    id.startsWith(prefix) || types.some((name) => own(entity.components, name)) || mentions(entity.components, pattern));
}

/**
 * A query with a problem finds nothing.
 * @param {string} query
 * @param {Schema} schema
 * @returns {{tests: Test[], problem: string}}
 */
export function parseQuery(query, schema) {
  const words = query.trim().match(/(?:"[^"]*"|\s*(?:[<>!=]=|[<>=])\s*|\S)+/g) ?? [];
  try {
    return { tests: words.map((word) => wordTest(word, schema)), problem: "" };
  } catch (error) {
    if (error instanceof SearchProblem) return { tests: [() => false], problem: error.message };
    throw error;
  }
}

/**
 * @param {import("./film.js").Film} film
 * @param {string} query
 */
export function searchTest(film, query) {
  const { tests } = parseQuery(query, film.globals.schema);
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
  const all = film.compares ? film.bothSides() : film.living();
  const ids = changedOnly ? [...film.changes().keys()].filter(Boolean) : all;
  return query ? ids.filter(searchTest(film, query)) : ids;
}
