// Zooming and panning the timeline, by the wheel, the keys, the buttons and the scroll bar.
import { TimeAxis } from "./axis.js";
import { box, part } from "./dom.js";

const fewestZoomedTicks = 8;

/** @param {App} app */
export function createTimeZoom(app) {
  const [track, scroll, thumb] = ["track", "time-scroll", "time-thumb"].map(box);
  const [closer, further, all] = ["time-in", "time-out", "time-all"].map((id) => part(id, HTMLButtonElement));
  let latest = new TimeAxis(app.ticks, "");
  /** The same object until the ticks or the zoom change. */
  const axis = () => {
    if (latest.ticks !== app.ticks || latest.zoom !== app.option("zoom")) latest = new TimeAxis(app.ticks, app.option("zoom"));
    return latest;
  };

  // It has fractions of ticks, so that the small steps of a touchpad add up.
  let unrounded = { start: 0, count: 0, axis: latest };
  const current = () => (unrounded.axis === axis() && unrounded.count ? unrounded : axis());
  /** @type {(start: number, count: number) => void} */
  const show = (start, count) => {
    app.setOption("zoom", axis().zoomFor(start, count));
    unrounded = { start: Math.max(0, Math.min(start, app.ticks.count - count)), count, axis: axis() };
  };
  /** @type {(factor: number, across: number) => void} What is this far across stays in its place. */
  const zoom = (factor, across) => {
    const { start, count } = current();
    const wanted = Math.min(Math.max(count * factor, fewestZoomedTicks), app.ticks.count);
    show(start + (count - wanted) * across, wanted);
  };
  const zoomAtPlayhead = (/** @type {number} */ factor) => {
    const across = axis().middleOf(app.state.tick);
    zoom(factor, across > 0 && across < 1 ? across : 0.5);
  };
  const pan = (/** @type {number} */ widths) => show(current().start + widths * current().count, current().count);

  track.addEventListener("wheel", (event) => {
    event.preventDefault();
    const { left, width } = track.getBoundingClientRect();
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 32;
    const { deltaX, deltaY, shiftKey } = event;
    if (shiftKey || Math.abs(deltaX) > Math.abs(deltaY)) pan((deltaX || deltaY) * pixels / width);
    else zoom(2 ** (deltaY * pixels / 240), (event.clientX - left) / width);
  }, { passive: false });

  /** How far into the shown ticks the pointer holds the scroll bar. */
  let grip = 0;
  const pointedAt = (/** @type {PointerEvent} */ { clientX }) => {
    const { left, width } = scroll.getBoundingClientRect();
    return (clientX - left) / width * app.ticks.count;
  };
  const drag = (/** @type {PointerEvent} */ event) => show(pointedAt(event) - grip, axis().count);
  scroll.onpointerdown = (event) => {
    scroll.setPointerCapture(event.pointerId);
    grip = event.target === thumb ? pointedAt(event) - axis().start : axis().count / 2;
    drag(event);
  };
  scroll.onpointermove = (event) => scroll.hasPointerCapture(event.pointerId) && drag(event);

  const keys = {
    i: (closer.onclick = () => zoomAtPlayhead(0.5)),
    o: (further.onclick = () => zoomAtPlayhead(2)),
    0: (all.onclick = () => app.setOption("zoom", "")),
    "{": () => pan(-0.5),
    "}": () => pan(0.5),
  };

  /** @type {bigint | undefined} Nothing just after the address has been read, whose zoom stays as it is. */
  let lastPlayhead;
  addEventListener("popstate", () => (lastPlayhead = undefined));
  /** @type {TimeAxis | undefined} */
  let drawn;

  /**
   * Turns the page if the playhead has just left it, and returns the axis to draw.
   * @param {bigint} playhead
   */
  const draw = (playhead) => {
    const position = app.ticks.positionOf(playhead);
    const before = axis();
    if (before.zoomed && playhead !== (lastPlayhead ?? playhead) && !before.shows(position)) {
      show(position - Math.floor(before.count * (position < before.start ? 0.9 : 0.1)), before.count);
    }
    lastPlayhead = playhead;
    if (drawn === axis()) return drawn;
    drawn = axis();
    closer.disabled = drawn.count <= fewestZoomedTicks;
    further.disabled = all.disabled = !drawn.zoomed;
    scroll.classList.toggle("zoomed", drawn.zoomed);
    thumb.style.left = `${drawn.start / app.ticks.count * 100}%`;
    thumb.style.width = `${drawn.count / app.ticks.count * 100}%`;
    return drawn;
  };
  return { axis, draw, keys };
}
