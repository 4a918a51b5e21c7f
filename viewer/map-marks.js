// Which entities the map marks as spawned, despawned or changed.

/** Outlines around more changed entities than this would hide the map. */
export const mostOutlines = 500;

/**
 * @param {import("./film.js").Film} film
 * @returns {{spawned: Set<string>, despawned: Set<string>, changed: Set<string> | undefined}}
 *   In a journal, `changed` is left out if there are too many to outline.
 */
export function changeMarks(film) {
  const changes = film.changes();
  const withStatus = (/** @type {Iterable<string>} */ ids, /** @type {string} */ status) =>
    new Set([...ids].filter((id) => id && film.status(id) === status));
  const [spawned, despawned] = ["spawned", "despawned"].map((status) => withStatus(changes.written.keys(), status));
  const others = changes.size - spawned.size - despawned.size - Number(changes.has(""));
  const changed = film.compares || others <= mostOutlines ? withStatus(changes.counts.keys(), "changed") : undefined;
  return { spawned, despawned, changed };
}
