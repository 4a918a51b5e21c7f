// Opens the page's source of data, and draws every panel from one state.
import { keepAddress } from "./address.js";
import { Application } from "./app.js";
import { createChanges } from "./changes.js";
import { box } from "./dom.js";
import { EmbeddedSource } from "./embedded.js";
import { createGraph } from "./graph.js";
import { createHeader } from "./header.js";
import { createInspector } from "./inspector.js";
import { listenToKeys } from "./keys.js";
import { createList } from "./list.js";
import { createMap } from "./map.js";
import { createPanes } from "./panes.js";
import { createQuestions } from "./questions.js";
import { ServedSource } from "./served.js";
import { createTabs } from "./tabs.js";
import { createTimeline } from "./timeline.js";
import { createTree } from "./tree.js";
import { watchServer } from "./watch.js";

async function start() {
  const blocks = [...document.querySelectorAll("script.block")];
  const source = await (blocks.length ? EmbeddedSource.open(blocks) : ServedSource.open());
  const app = new Application(source);
  const address = keepAddress(app);
  await app.loaded;

  const map = createMap(app);
  const timeline = app.film.timed ? createTimeline(app) : undefined;
  const questions = app.film.timed ? createQuestions(app) : undefined;
  // The header and the timeline are first, since their heights decide that of the rest.
  app.panels.push(address, createHeader(app), ...(timeline && questions ? [timeline.draw, questions.draw] : []),
    createPanes(app), createList(app), createInspector(app), createChanges(app),
    createTabs(app, { map: map.draw, tree: createTree(app), graph: createGraph(app) }));
  listenToKeys(app, { ...map.keys, ...timeline?.keys, ...questions?.keys });

  document.addEventListener("click", ({ target, detail }) => {
    if (!(target instanceof Element)) return;
    // A button that the mouse pressed would otherwise keep the space bar.
    if (detail) target.closest("button")?.blur();
    const selected = target.closest("[data-id]")?.getAttribute("data-id");
    if (typeof selected === "string") app.set({ selected });
  });
  new ResizeObserver(() => app.set({})).observe(box("stage"));
  if (source instanceof ServedSource) watchServer(app, source);
  app.set({});
  return app;
}

const started = start();
const forConsole = { settled: () => started.then((app) => app.settled()) };
started.then(
  (app) => Object.assign(forConsole, { world: () => app.film.world() }),
  (error) => (box("title").textContent = `This page cannot be shown: ${error.message}`));
Object.assign(window, { stele: forConsole });
