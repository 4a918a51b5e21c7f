// Searches for a tick: when the search box's condition holds, and when the selected entity changes.
import { evaluate } from "./search.js";

/** @typedef {import("./pieces.js").PiecewiseSearch} TickSearch */
/**
 * @typedef {object} Occurrence
 * @property {string} [tick]
 * @property {string} [entity]
 * @property {boolean} complete No tick was passed over.
 * @property {boolean} held Whether it held at the last tick that was seen.
 * @property {string} [problem] Why the condition made sense at none of the ticks.
 */

/**
 * What the server does for the question `when`.
 * @param {import("./embedded.js").EmbeddedSource} source
 * @param {Stretch} stretch
 * @param {{condition: string, entity: string, held: string}} question
 */
async function whenInPage(source, stretch, { condition, entity, held }) {
  /** @type {Occurrence} */
  const found = { complete: !source.outline.holes, held: Boolean(held) };
  await source.scan(stretch, (film) => {
    const { holds, entities, problem } = evaluate(film, condition);
    found.problem = found.problem === "" ? "" : problem;
    const holdsHere = holds && (!entity || Boolean(entities.length ? entities.includes(entity) : film.entities[entity]));
    if (holdsHere && !found.held) Object.assign(found, { tick: film.frame.tick, entity: entity || entities[0] });
    found.held = holdsHere;
    return found.tick;
  });
  return found;
}

/**
 * The first tick at which a condition holds, or with `after` the first since then at which it begins to.
 * @param {TickSearch} search
 * @param {string} condition
 * @param {string} entity The only one that counts, or "".
 * @param {bigint} [after]
 * @returns {Promise<Omit<Occurrence, "held">>}
 */
export async function findWhen(search, condition, entity, after) {
  /** @type {Occurrence[]} */
  const answers = [];
  const found = await search.sweep(after === undefined ? 0 : search.ticks.positionOf(after), 1, async (from, to) => {
    const question = { condition, entity, held: (answers[answers.length - 1]?.held ?? after !== undefined) ? "1" : "" };
    const answer = await search.ask(from, to, { ask: "when", ...question },
      (source, stretch) => whenInPage(source, stretch, question));
    answers.push(answer);
    return answer.tick ? answer : undefined;
  });
  if (answers.length && answers.every(({ problem }) => problem)) throw new Error(answers[0].problem);
  return { ...found, complete: answers.every(({ complete }) => complete) };
}

/**
 * The nearest tick in a direction that changes an entity, or with "" a resource.
 * @param {TickSearch} search
 * @param {string} entity
 * @param {bigint} tick
 * @param {1 | -1} direction
 */
export function findChange(search, entity, tick, direction) {
  const start = search.ticks.positionOf(direction > 0 ? tick + BigInt(1) : tick);
  const question = { ask: "change", entity, toward: direction > 0 ? "later" : "earlier" };
  return search.sweep(start, direction, (from, to) => search.ask(from, to, question, async (source, stretch) => {
    /** @type {string | undefined} */
    let found;
    await source.scan(stretch, (film) => {
      const pointsAtIt = (/** @type {Change} */ change) => change[7] === entity;
      if (film.status(entity) || film.frame.changes.some(pointsAtIt)) found = film.frame.tick;
      return found && direction > 0;
    });
    return found;
  }));
}
