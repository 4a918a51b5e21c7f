// A journal's ticks side by side: changes, marks and gaps, and a field's plot on the same axis.
import { box, colour, freshCanvas, handle, part } from "./dom.js";
import { counted, exactNumber, rounded, scalarText } from "./text.js";

/**
 * For each pixel's column of frames, or for each frame if they are wider than that.
 * @param {number} count
 * @param {number} width
 * @param {(first: number, end: number, x: number, width: number) => void} visit
 */
function eachColumn(count, width, visit) {
  const columns = Math.min(count, Math.floor(width));
  for (let column = 0; column < columns; ++column) {
    const [first, end] = [column, column + 1].map((edge) => Math.floor(edge * count / columns));
    visit(first, end, column * width / columns, width / columns);
  }
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Frame[]} frames
 */
function drawTicks(canvas, frames) {
  const { pen, width, height } = freshCanvas(canvas);
  const [top, floor] = [16, height - 15];
  const most = frames.reduce((a, frame) => Math.max(a, frame.changes.length), 1);
  const [bar, faint, accent, gap] = ["bar", "faint", "accent", "despawned"].map(colour);
  let [markEnd, numberEnd] = [0, 0];
  eachColumn(frames.length, width, (first, end, x, across) => {
    const column = frames.slice(first, end);
    const changes = column.reduce((a, frame) => Math.max(a, frame.changes.length), 0);
    // By the root, so that one huge tick does not flatten the rest.
    const tall = Math.max(1, Math.sqrt(changes / most) * (floor - top));
    pen.fillStyle = bar;
    pen.fillRect(x, floor - tall, across > 3 ? across - 1 : across, tall);
    if (first > 0 && column.some((frame) => frame.gap)) {
      pen.fillStyle = gap;
      for (let y = top; y < floor; y += 6) pen.fillRect(x - 1, y, 2, 3);
    }
    const middle = x + across / 2;
    /** @type {(text: string, y: number, free: number) => number} Where the text ends, if there is room for it. */
    const write = (text, y, free) => {
      const size = pen.measureText(text).width;
      const start = Math.min(middle + 4, width - size - 4);
      if (start < free) return free;
      pen.fillText(text, start, y);
      return start + size + 8;
    };
    const marks = column.flatMap((frame) => frame.marks ?? []);
    if (marks.length) {
      pen.fillStyle = accent;
      pen.fillRect(middle - 0.5, 2, 1, floor - 2);
      markEnd = write(marks[0].slice(0, 32), 11, markEnd);
    }
    const every = 10 ** Math.max(0, Math.ceil(Math.log10(frames.length / width * 12)));
    const round = column.find((frame) => BigInt(frame.tick ?? 0) % BigInt(every) === BigInt(0));
    if (round && middle >= numberEnd && middle + 8 + pen.measureText(round.tick ?? "").width < width) {
      pen.fillStyle = faint;
      pen.fillRect(middle - 0.5, floor, 1, 5);
      numberEnd = write(round.tick ?? "", height - 3, 0) + 24;
    }
  });
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Json[]} series
 */
function drawPlot(canvas, series) {
  const { pen, width, height } = freshCanvas(canvas);
  const exact = series.map(exactNumber);
  const values = Float64Array.from(exact, Number);
  const finite = exact.filter((_, frame) => Number.isFinite(values[frame]));
  const ends = [finite.reduce((a, b) => (b < a ? b : a), Infinity), finite.reduce((a, b) => (b > a ? b : a), -Infinity)];
  box("plot-range").textContent = finite.length ? `from ${ends.map(rounded).join(" to ")}` : "never a finite number";
  const [least, greatest] = ends.map(Number);
  const level = (/** @type {number} */ value) =>
    height - 6 - (height - 12) * (greatest > least ? (value - least) / (greatest - least) : 0.5);
  let joined = false;
  pen.strokeStyle = pen.fillStyle = colour("accent");
  pen.globalAlpha = 0.12;
  eachColumn(values.length, width, (first, end, x, across) => {
    const column = values.subarray(first, end).filter(Number.isFinite);
    if (column.length) {
      const last = level(column[column.length - 1]);
      if (!joined) pen.moveTo(x, level(column[0]));
      column.sort();
      for (const y of [level(column[0]), level(column[column.length - 1]), last]) pen.lineTo(x, y);
      pen.lineTo(x + across, last);
      pen.fillRect(Math.round(x), last, Math.round(x + across) - Math.round(x), height - last);
    }
    joined = column.length > 0;
  });
  pen.globalAlpha = 1;
  pen.lineWidth = 1.5;
  pen.stroke();
}

/** @param {App} app */
export function createTimeline(app) {
  const { film, state } = app;
  const { frames } = film;
  const track = box("track");
  const tick = part("tick", HTMLInputElement);
  const scrub = (/** @type {PointerEvent} */ event) => {
    const { left, width } = track.getBoundingClientRect();
    app.set({ frame: Math.floor((event.clientX - left) / width * frames.length) });
  };
  track.onpointerdown = (event) => {
    track.setPointerCapture(event.pointerId);
    scrub(event);
  };
  track.onpointermove = (event) => track.hasPointerCapture(event.pointerId) && scrub(event);
  tick.onchange = () => {
    const frame = film.find(tick.value.trim());
    track.focus();
    app.set(frame < 0 ? {} : { frame });
  };
  const marks = part("marks", HTMLSelectElement);
  frames.forEach((frame, index) => {
    for (const name of frame.marks ?? []) marks.add(new Option(`${name} (${frame.tick})`, String(index)));
  });
  marks.hidden = marks.length === 1;
  marks.onchange = () => app.set({ frame: Number(marks.value || state.frame) });

  // A tick replaces elements, and one that is replaced between press and release gets no click.
  let held = false;
  for (const type of /** @type {const} */ (["pointerdown", "pointermove", "pointerup", "pointercancel"])) {
    document.addEventListener(type, (event) => (held = event.buttons !== 0), true);
  }
  const advance = () => {
    if (state.frame === frames.length - 1) play();
    else if (!held) app.setNow({ frame: state.frame + 1 });
  };
  let player = 0;
  const play = () => {
    clearInterval(player);
    if (!player && state.frame === frames.length - 1) app.set({ frame: 0 });
    player = player ? 0 : setInterval(advance, 66);
    box("play").textContent = player ? "Pause" : "Play";
  };
  box("play").onclick = play;
  box("back").onclick = () => app.set({ frame: state.frame - 1 });
  box("forward").onclick = () => app.set({ frame: state.frame + 1 });
  box("plot-close").onclick = () => app.set({ plot: null });
  box("span").textContent = `${counted(frames.length, "tick")}, ${frames[0].tick} to ${frames[frames.length - 1].tick}`;

  /** @type {Json[]} */
  let values = [];
  let made = "";
  const draw = () => {
    const { plot, frame } = state;
    box("plot").hidden = box("plot-title").hidden = !plot;
    const key = JSON.stringify([plot, track.clientWidth, devicePixelRatio, colour("bar")]);
    if (made !== key) {
      drawTicks(part("ticks", HTMLCanvasElement), frames);
      if (plot) drawPlot(part("plot", HTMLCanvasElement), values = film.series(plot));
      made = key;
    }
    if (plot) {
      box("plot-name").replaceChildren(plot.id ? handle(film, plot.id) : "", ` ${plot.label}`);
      box("plot-value").textContent = scalarText(values[frame] ?? "none");
    }
    const here = frames[frame];
    if (document.activeElement !== tick) tick.value = here.tick ?? "";
    marks.value = here.marks ? String(frame) : "";
    box("gap").textContent = here.gap ? `after a gap of ${here.gap}` : "";
    box("playhead").style.left = `${(frame + 0.5) / frames.length * 100}%`;
    track.setAttribute("aria-valuemax", String(frames.length - 1));
    track.setAttribute("aria-valuenow", String(frame));
    track.setAttribute("aria-valuetext", `tick ${here.tick}`);
  };
  return { draw, play };
}
