// The tabs of a narrow window, which has room for only one part of the page above the inspector.
import { box } from "./dom.js";

/** @param {App} app */
export function createPanes(app) {
  const { film } = app;
  const panes = ["list", "stage", ...(film.kind === "world" ? [] : ["changes"]), "inspector"];
  for (const pane of panes) box(`${pane}-pane`).onclick = () => app.setOption("pane", pane);
  return () => {
    const chosen = panes.includes(app.option("pane")) ? app.option("pane") : film.compares ? "changes" : "list";
    if (document.body.dataset.pane === chosen) return;
    document.body.dataset.pane = chosen;
    for (const pane of panes) box(`${pane}-pane`).setAttribute("aria-pressed", String(pane === chosen));
  };
}
