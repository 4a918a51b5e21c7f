// Keeps a served page up to date with a journal that is being recorded, and a file that is replaced.
import { Ticks } from "./ticks.js";

const watchInterval = 200;

/**
 * @param {App} app
 * @param {Outline} outline
 */
function takeOutline(app, outline) {
  if (JSON.stringify(outline) === JSON.stringify(app.outline)) return;
  // A world that has become a journal, or the reverse, is another page.
  if (outline.kind !== app.outline.kind) return location.reload();
  const [old, replaced] = [app.ticks, outline.version !== app.outline.version];
  app.outline = outline;
  app.ticks = new Ticks(outline.ticks);
  const { following, tick } = app.state;
  const moved = app.ticks.last !== old.last || !old.count;
  app.live = app.live || (moved && app.ticks.count > 0 && !replaced);
  if (following && app.live && (moved || replaced)) app.go(app.ticks.last, "earlier");
  else if (replaced) app.go(tick);
  app.set({ following });
}

/**
 * @param {App} app
 * @param {import("./served.js").ServedSource} source
 */
export async function watchServer(app, source) {
  for (let pause = watchInterval; ;) {
    await new Promise((resume) => setTimeout(resume, pause));
    try {
      takeOutline(app, await source.answer({ ask: "outline" }));
      pause = watchInterval;
    } catch (error) {
      takeOutline(app, { ...app.outline, complaint: error instanceof Error ? error.message : String(error) });
      pause = 10 * watchInterval;
    }
  }
}
