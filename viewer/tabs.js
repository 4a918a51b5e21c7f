// The map, the tree and the graph, which share the middle of the page.
import { box } from "./dom.js";
import { structsWith } from "./places.js";

/**
 * The tabs, of which only the chosen one is drawn.
 * @param {App} app
 * @param {Record<string, () => void>} views
 */
export function createTabs(app, views) {
  for (const view in views) box(`${view}-tab`).onclick = () => app.set({ view });
  return () => {
    const mapped = structsWith(app.film.globals.schema, "x", "y").length > 0;
    const offered = Object.keys(views).filter((view) => mapped || view !== "map");
    const chosen = offered.includes(app.state.view) ? app.state.view : offered[0];
    for (const view in views) {
      box(`${view}-tab`).hidden = !offered.includes(view);
      box(`${view}-tab`).setAttribute("aria-pressed", String(view === chosen));
      box(`${view}-view`).hidden = box(`${view}-tools`).hidden = view !== chosen;
    }
    views[chosen]();
  };
}
