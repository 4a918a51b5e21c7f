// Which entities of the film a query finds.
import { conditionMeaning } from "./condition.js";
import { ConditionProblem } from "./scanner.js";
import { parseCondition } from "./syntax.js";

/** @typedef {import("./film.js").Film} Film */

/**
 * What a query means in one world. One with a problem finds nothing.
 * @param {string} query
 * @param {Globals} globals
 * @param {(id: string) => Entity | undefined} entityOf
 */
function searchIn(query, globals, entityOf) {
  try {
    const { test, settled, onlyResources = false } = conditionMeaning(parseCondition(query), globals, entityOf);
    const finds = (/** @type {string} */ id) => {
      const entity = entityOf(id);
      return !onlyResources && entity !== undefined && test(entity, id);
    };
    return { finds, holdsAnyway: settled === true, onlyResources, problem: "" };
  } catch (error) {
    if (!(error instanceof ConditionProblem)) throw error;
    return { finds: () => false, holdsAnyway: false, onlyResources: false, problem: error.message };
  }
}

/**
 * @param {Film} film
 * @param {string} query
 */
function searchInShown(film, query) {
  return searchIn(query, film.globals, (id) => film.entities[id]);
}

/**
 * @param {Film} film
 * @param {string} query
 */
function searchInOther(film, query) {
  return searchIn(query, film.otherGlobals(), (id) => film.other(id));
}

/**
 * What `stele::Condition::find` gives for the world that is shown.
 * @param {Film} film
 * @param {string} query
 * @returns {{holds: boolean, entities: string[], problem: string}}
 */
export function evaluate(film, query) {
  const { finds, holdsAnyway, onlyResources, problem } = searchInShown(film, query);
  const entities = onlyResources || problem ? [] : film.living().filter(finds);
  return { holds: holdsAnyway || entities.length > 0, entities, problem };
}

/**
 * Whether the search finds an entity, until the film changes. A comparison of two worlds finds it by either, and a
 * tick finds what it has despawned. An empty query finds all.
 * @param {Film} film
 * @param {string} query
 * @returns {(id: string) => boolean}
 */
export function searchTest(film, query) {
  if (!query.trim()) return () => true;
  const shown = searchInShown(film, query);
  /** @type {typeof shown | undefined} */
  let other;
  return (id) => {
    if (shown.finds(id)) return true;
    if (!film.compares && film.entities[id]) return false;
    other = other ?? searchInOther(film, query);
    return other.finds(id);
  };
}

/**
 * A comparison lists the entities of both its worlds.
 * @param {Film} film
 * @param {State} state
 */
export function search(film, { query, changedOnly }) {
  const ids = changedOnly ? [...film.changes().keys()].filter(Boolean) : film.compares ? film.bothSides() : film.living();
  return query.trim() ? ids.filter(searchTest(film, query)) : ids;
}

/**
 * What is wrong with a query, and for one on resources alone whether it holds in the world that is shown. In a
 * comparison it need only make sense in one of the two worlds.
 * @param {Film} film
 * @param {string} query
 * @returns {{problem: string, holds?: boolean}}
 */
export function searchVerdict(film, query) {
  if (!query.trim()) return { problem: "" };
  const { problem, onlyResources, holdsAnyway } = searchInShown(film, query);
  if (onlyResources) return { problem, holds: holdsAnyway };
  return { problem: problem && film.compares && !searchInOther(film, query).problem ? "" : problem };
}

/**
 * The id or the text of a query that is just one such word, and otherwise "".
 * @param {string} query
 */
export function plainTerm(query) {
  try {
    const syntax = parseCondition(query);
    return syntax.kind === "word" || syntax.kind === "id:" ? syntax.word.text : "";
  } catch (error) {
    if (error instanceof ConditionProblem) return "";
    throw error;
  }
}
