// A journal's ticks side by side, and the controls that move through them.
import { activityNotes, activitySeries, drawActivity } from "./activity.js";
import { box, freshCanvas, make, part } from "./dom.js";
import { createMarkList } from "./marks.js";
import { createPlayer } from "./player.js";
import { createPlot } from "./plot.js";
import { drawRuler } from "./ruler.js";
import { counted } from "./text.js";
import { createTickBox } from "./tickbox.js";
import { createTimeZoom } from "./zoom.js";

/** @param {App} app */
export function createTimeline(app) {
  const { film, state } = app;
  const [track, playhead, tip, gap] = ["track", "playhead", "track-tip", "gap"].map(box);
  const player = createPlayer(app);
  const zoom = createTimeZoom(app);
  const plot = createPlot(app);
  const marks = createMarkList(app, player.pause);
  const drawTickBox = createTickBox(app, player.pause);
  let activity = activitySeries(app);
  let activityVersion = app.outline.version;

  const step = (/** @type {number} */ by) => {
    player.pause();
    app.step(by);
  };
  box("back").onclick = () => step(-1);
  box("forward").onclick = () => step(1);

  // Asking for it with each tick would make the browser lay the page out twice.
  let trackWidth = track.clientWidth;
  new ResizeObserver(() => {
    trackWidth = track.clientWidth;
    app.set({});
  }).observe(track);

  /** @type {number | undefined} How far across the track the pointer is. */
  let hover;
  const drawTip = () => {
    tip.hidden = hover === undefined;
    if (hover === undefined) return;
    const position = zoom.axis().positionAt(hover);
    const near = app.outline.marks.filter(([tick]) => app.ticks.at(position) === BigInt(tick) ||
      Math.abs(zoom.axis().middleOf(BigInt(tick)) - (hover ?? 0)) * trackWidth < 4);
    const notes = [...plot.notes(position), ...activityNotes(activity, position),
      ...near.slice(0, 4).map(([tick, name]) => `${name} (${tick})`)];
    tip.replaceChildren(make("strong", "", `Tick ${app.ticks.at(position)}`), ...notes.map((note) => make("div", "", note)));
    tip.style.left = `${hover * 100}%`;
    tip.style.transform = `translateX(${-hover * 100}%)`;
  };
  const point = (/** @type {PointerEvent} */ event) => {
    const { left, width } = track.getBoundingClientRect();
    hover = Math.max(0, Math.min((event.clientX - left) / width, 1));
    drawTip();
    if (!track.hasPointerCapture(event.pointerId)) return;
    player.pause();
    app.go(app.ticks.at(zoom.axis().positionAt(hover)));
  };
  track.onpointerdown = (event) => {
    if (event.button === 0) track.setPointerCapture(event.pointerId);
    point(event);
  };
  track.onpointermove = point;
  track.onpointerleave = () => {
    hover = undefined;
    drawTip();
  };

  /** @param {import("./axis.js").TimeAxis} axis */
  const drawPicture = (axis) => {
    const { ticks, outline } = app;
    const { pen, width, height } = freshCanvas(part("ticks", HTMLCanvasElement));
    const area = { width, top: 16, floor: height - 15 };
    if (width) {
      drawActivity(pen, area, axis, activity, outline);
      drawRuler(pen, area, axis, outline);
    }
    const some = axis.zoomed ? `${axis.count.toLocaleString("en")} of ` : "";
    box("span").textContent = `${some}${counted(ticks.count, "tick")}, ${ticks.at(axis.start)} to ${ticks.at(axis.end - 1)}`;
    track.setAttribute("aria-valuemax", String(ticks.count - 1));
  };

  let drawn = "";
  const draw = () => {
    if (!app.ticks.count) return;
    // While it plays, the tick that is on its way may turn out to have no stored world.
    const tick = player.isPlaying() ? film.tick : state.tick;
    const axis = zoom.draw(tick);
    if (activityVersion !== app.outline.version) {
      activity.close();
      [activity, activityVersion] = [activitySeries(app), app.outline.version];
    }
    activity.cover(axis);
    const look = `${trackWidth} ${devicePixelRatio} ${document.documentElement.dataset.theme}`;
    if (drawn !== (drawn = `${activityVersion} ${activity.version} ${look}`)) drawPicture(axis);
    plot.draw(axis, look);
    player.draw();
    marks.draw();
    drawTickBox();
    drawTip();

    const position = Math.min(app.ticks.positionOf(tick), app.ticks.count - 1);
    playhead.hidden = !axis.shows(position);
    playhead.style.left = `${axis.across(position + 0.5) * 100}%`;
    gap.textContent = film.frame.gap ? `after a gap of ${film.frame.gap}` : "";
    track.setAttribute("aria-valuenow", String(position));
    track.setAttribute("aria-valuetext", `tick ${tick}`);
  };

  /** @type {Record<string, (event: KeyboardEvent) => unknown>} */
  const keys = {
    ArrowLeft: (event) => step(event.shiftKey ? -10 : -1),
    ArrowRight: (event) => step(event.shiftKey ? 10 : 1),
    Home: () => step(-Infinity),
    End: () => step(Infinity),
    ...player.keys, ...marks.keys, ...zoom.keys,
  };
  return { draw, keys };
}
