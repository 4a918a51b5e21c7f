// When an entity lived.
import { button, make } from "./dom.js";

/**
 * For an entity that is not alive in the world that is shown.
 * @param {App} app
 * @param {string} id
 */
export function lifeNotice(app, id) {
  const side = app.film.side === "old" ? "new" : "old";
  return make("p", "", app.film.other(id) && button("link", () => app.set({ side }), `See it alive in the ${side} world`));
}
