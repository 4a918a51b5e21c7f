// Searches for a tick: when the search box's condition holds, and when the selected entity changes.
import { own } from "./edit.js";
import { evaluate } from "./search.js";

/** @typedef {import("./pieces.js").PiecewiseSearch} TickSearch */
/**
 * @typedef {object} Occurrence
 * @property {string} [tick]
 * @property {string} [entity]
 * @property {boolean} complete No tick was passed over.
 * @property {string} [problem] Why the condition made sense at none of the ticks.
 */

/**
 * What the server does for the question `when`.
 * @param {import("./embedded.js").EmbeddedSource} source
 * @param {Stretch} stretch
 * @param {{condition: string, entity: string, after: string}} question
 */
async function whenInPage(source, stretch, { condition, entity, after }) {
  /** @type {Occurrence} */
  const found = { complete: true };
  let held = Boolean(after);
  await source.scan(stretch, (film) => {
    const { holds, entities, problem } = evaluate(film, condition);
    found.problem = found.problem === "" ? "" : problem;
    const holdsHere = holds && (!entity || !entities.length || entities.includes(entity));
    if (film.frame.since && BigInt(film.frame.since) + BigInt(1) !== film.tick) found.complete = false;
    if (holdsHere && !held) Object.assign(found, { tick: film.frame.tick, entity: entities.length ? entity || entities[0] : "" });
    held = holdsHere && Boolean(after);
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
 * @returns {Promise<Occurrence>}
 */
export async function findWhen(search, condition, entity, after) {
  /** @type {Occurrence[]} */
  const answers = [];
  const start = after === undefined ? 0 : search.ticks.positionOf(after + BigInt(1));
  const found = await search.sweep(start, 1, async (from, to) => {
    // With the tick before, to tell a beginning from what goes on.
    const first = start ? from - 1 : from;
    const question = { condition, entity, after: start ? String(search.ticks.at(first)) : "" };
    const answer = await search.ask(first, to, { ask: "when", ...question },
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
      if (own(film.frame.entities, entity) || film.status(entity)) found = film.frame.tick;
      return found && direction > 0;
    });
    return found;
  }));
}
