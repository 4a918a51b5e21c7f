// Which entities the map marks as spawned, despawned or changed.
import { own } from "./edit.js";

/** Outlines around more changed entities than this would hide the map. */
export const mostOutlines = 500;

/**
 * As `Film.status` has them, without the cost of making a row for each change.
 * @param {import("./film.js").Film} film
 * @returns {{spawned: Set<string>, despawned: Set<string>, changed: Set<string> | undefined}}
 *   In a journal, `changed` is left out if there are too many to outline.
 */
export function changeMarks(film) {
  const { frame } = film;
  const marks = { spawned: new Set(), despawned: new Set(), changed: new Set() };
  for (const [op, id] of frame.changes) {
    if (!id || op === "layout") continue;
    if (!Array.isArray(own(frame.entities, id))) marks.changed.add(id);
    else marks[Boolean(film.entities[id]) === (film.side === "new") ? "spawned" : "despawned"].add(id);
  }
  const tooMany = () => !film.compares && marks.changed.size > mostOutlines;
  for (const { ids = [] } of frame.columns) {
    for (let row = 0; row < ids.length && !tooMany(); ++row) marks.changed.add(ids[row]);
  }
  return { ...marks, changed: tooMany() ? undefined : marks.changed };
}
