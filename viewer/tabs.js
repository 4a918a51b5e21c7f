// The map, the tree and the graph, which share the middle of the page.
import { box } from "./dom.js";
import { mapPosition } from "./map-plan.js";

/**
 * The tabs, of which only the chosen one is drawn. A world with no positions opens at its tree.
 * @param {App} app
 * @param {Record<string, () => void>} views
 */
export function createTabs(app, views) {
  for (const view in views) box(`${view}-tab`).onclick = () => app.set({ view });
  return () => {
    const chosen = Object.hasOwn(views, app.state.view) ? app.state.view : mapPosition(app) ? "map" : "tree";
    for (const view in views) {
      box(`${view}-tab`).setAttribute("aria-pressed", String(view === chosen));
      box(`${view}-view`).hidden = box(`${view}-tools`).hidden = view !== chosen;
    }
    views[chosen]();
  };
}
