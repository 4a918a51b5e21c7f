// Relations as hierarchies, on both sides of the listed changes.
import { own } from "./edit.js";

/**
 * How like a hierarchy a relation is. From 4 on, a source has at most one target.
 * @param {Declaration | undefined} relation
 */
function hierarchyRank(relation) {
  return (relation?.exclusive ? 4 : 0) + (relation?.on_target_despawn === "cascade" ? 2 : 0) + (relation?.ordered ? 1 : 0);
}

/**
 * The relations, with those that are most like a hierarchy first.
 * @param {import("./film.js").Film} film
 */
export function rankedRelations(film) {
  const relations = { ...(film.compares ? film.otherGlobals().schema.relations : {}), ...film.globals.schema.relations };
  return Object.keys(relations).sort().map((name) => ({ name, rank: hierarchyRank(own(relations, name)) }))
    .sort((a, b) => b.rank - a.rank);
}

/**
 * The relations by which a source is in its target. They are `sure` if they are exclusive and also cascade or are
 * ordered. A schema with none of those has its other exclusive ones, which may mean something else, such as a hunt.
 * @param {import("./film.js").Film} film
 */
export function containingRelations(film) {
  const ranked = rankedRelations(film);
  const sure = ranked[0]?.rank > 4;
  return { names: ranked.filter(({ rank }) => rank >= (sure ? 5 : 4)).map(({ name }) => name), sure };
}

/**
 * Whether an entity's pairs may differ between the two sides. It spares `film.other` a copy of the entity.
 * @param {import("./film.js").Film} film
 * @param {string} id
 */
export function hasPairEdits(film, id) {
  const edit = own(film.frame.entities, id);
  return Array.isArray(edit) || Boolean(edit?.sources ?? edit?.relations);
}

/**
 * Those that an entity is related to only on the other side of the listed changes.
 * @param {import("./film.js").Film} film
 * @param {string} id
 * @param {string} relation
 * @param {Side} side
 */
export function relatedOnlyThere(film, id, relation, side) {
  if (!hasPairEdits(film, id)) return [];
  const other = film.other(id);
  const there = side === "sources" ? own(other?.sources, relation) : own(other?.relations, relation)?.map((pair) => pair.target);
  const here = new Set(there && film.related(id, relation, side));
  return there?.filter((one) => !here.has(one)) ?? [];
}

/**
 * @param {import("./film.js").Film} film
 * @param {string} id
 * @param {string} relation
 * @param {Side} side
 */
export function relatedOnEitherSide(film, id, relation, side) {
  const [here, there] = [film.related(id, relation, side), relatedOnlyThere(film, id, relation, side)];
  return there.length ? here.concat(there) : here;
}

/**
 * All that is one or more steps from any of `starts`, each with the nearest start that leads to it.
 * @param {readonly string[]} starts
 * @param {(id: string) => string[]} next
 */
export function reachedFrom(starts, next) {
  /** @type {Map<string, string>} */
  const reached = new Map();
  /** @type {(id: string, start: string) => void} */
  const step = (id, start) => next(id).forEach((one) => reached.has(one) || reached.set(one, start));
  for (const id of starts) step(id, id);
  for (const [id, start] of reached) step(id, start);
  return reached;
}
