// Plays a recording by the clock, and follows one that is being recorded.
//
// The clock counts recorded ticks, whether or not the page can show them, and the page shows the last
// that it can. One tick is on its way at a time, so ticks are skipped when they come too slowly.
import { guardClicks } from "./clicks.js";
import { box, part } from "./dom.js";

/** In ticks a second. */
const playSpeeds = [1, 5, 15, 30, 60, 120, 300, 600, 3600];
const usualPlaySpeed = 60;

/**
 * The recorded tick that is this many after another. Gaps take no time.
 * @param {App} app
 * @param {bigint} tick
 * @param {bigint} count
 */
function recordedTickAfter({ ticks, outline }, tick, count) {
  let next = tick + count;
  for (let position = ticks.positionOf(tick + BigInt(1)); position < ticks.count;) {
    const [before, after] = [ticks.at(position - 1), ticks.at(position)];
    if (before >= next) break;
    if (position && after - before > 1 && outline.gaps.includes(String(after))) next += after - before - BigInt(1);
    const range = ticks.lastRangeWith((one) => one.position <= position);
    position = range ? ticks.positionOf(range.end) : ticks.count;
  }
  return next < ticks.first ? ticks.first : next;
}

/** @param {App} app */
export function createPlayer(app) {
  const { state } = app;
  const [play, live, speeds] = [box("play"), box("live"), part("speed", HTMLSelectElement)];
  const isHeld = guardClicks();
  const speed = () => {
    const chosen = Number(app.option("speed"));
    return chosen > 0 && chosen <= 1e6 ? chosen : usualPlaySpeed;
  };
  const setSpeed = (/** @type {number} */ chosen) => app.setOption("speed", chosen === usualPlaySpeed ? "" : String(chosen));

  /**
   * @typedef {object} Playing
   * @property {bigint} clock
   * @property {number} fraction Of a tick, beyond `clock`.
   * @property {number | undefined} time Of the last frame.
   * @property {bigint} tick Where it has left the page, or is taking it.
   * @property {bigint} next The first that is worth asking for.
   * @property {boolean} waiting
   */
  /** @type {Playing | undefined} */
  let playing;
  const follows = () => app.live && state.following;
  const stop = () => {
    playing = undefined;
    app.set({});
  };

  /** @param {Playing} run */
  const catchUp = async (run) => {
    run.waiting = true;
    while (playing === run && state.tick === run.tick && !isHeld()) {
      const { ticks } = app;
      const due = ticks.at(ticks.positionOf(run.clock + BigInt(1)) - 1);
      const isLast = run.clock >= ticks.last;
      if (!isLast && due < run.next) break;
      const shown = app.film.tick;
      Object.assign(run, { tick: due, next: due + BigInt(1) });
      app.go(due, "earlier");
      if (isLast) stop();
      await app.loaded;
      if (playing !== run || state.tick === due) continue;
      const failed = typeof app.notice === "string" && app.notice;
      if (failed || state.tick < shown || state.tick > due) return stop();
      // Each try at a tick with no stored world would load the one before it again.
      Object.assign(run, { tick: state.tick });
      const next = await app.source.answer({ ask: "next_world", tick: run.next }, async () => run.next).catch(() => run.next);
      Object.assign(run, { next: BigInt(next) });
    }
    run.waiting = false;
  };

  /** @type {(run: Playing, time: number) => void} */
  const onFrame = (run, time) => {
    // Any other move pauses it.
    if (playing === run && state.tick !== run.tick) stop();
    if (playing !== run) return;
    if (!isHeld()) run.fraction += (time - (run.time ?? time)) / 1000 * speed();
    run.time = time;
    run.clock = recordedTickAfter(app, run.clock, BigInt(Math.floor(run.fraction)));
    run.fraction %= 1;
    if (!run.waiting) app.during(catchUp(run));
    requestAnimationFrame((next) => onFrame(run, next));
  };
  // A hidden page gets no frames, and goes on from where it was.
  document.addEventListener("visibilitychange", () => playing && (playing.time = undefined));

  const pause = () => {
    if (follows()) app.set({ following: false });
    stop();
  };
  const toggle = () => {
    if (playing || follows() || !app.ticks.count) return pause();
    if (state.tick >= app.ticks.last && !app.live) app.go(app.ticks.first, "later");
    const { tick } = state;
    // Half a tick, so that the jitter of a screen's frames makes it neither skip a tick nor repeat one.
    const run = (playing = { clock: tick, fraction: 0.5, time: undefined, tick, next: tick, waiting: false });
    app.loaded.then(() => {
      Object.assign(run, { clock: state.tick, tick: state.tick, next: state.tick + BigInt(1) });
      requestAnimationFrame((time) => onFrame(run, time));
    });
    app.set({ following: false });
  };
  play.onclick = toggle;
  live.onclick = () => {
    const wanted = !follows();
    pause();
    if (wanted) app.go(app.ticks.last, "earlier");
  };
  speeds.onchange = () => setSpeed(Number(speeds.value));

  let drawn = "";
  const draw = () => {
    if (drawn === (drawn = `${Boolean(playing)} ${app.live} ${follows()} ${speed()}`)) return;
    play.textContent = playing || follows() ? "Pause" : "Play";
    live.hidden = !app.live;
    live.setAttribute("aria-pressed", String(follows()));
    const offered = [...new Set([...playSpeeds, speed()])].sort((a, b) => a - b);
    if (offered.join() !== Array.from(speeds.options, (one) => one.value).join()) {
      speeds.replaceChildren(...offered.map((one) => new Option(`${one} ${one === 1 ? "tick" : "ticks"}/s`, String(one))));
    }
    speeds.value = String(speed());
  };
  const keys = {
    " ": toggle,
    "<": () => setSpeed(playSpeeds.filter((one) => one < speed()).pop() ?? speed()),
    ">": () => setSpeed(playSpeeds.find((one) => one > speed()) ?? speed()),
  };
  return { draw, keys, pause, isPlaying: () => Boolean(playing) };
}
