// One number over time, above the timeline and on its axis.
import { runColour, runNames } from "./activity.js";
import { box, freshCanvas, handle, make, part } from "./dom.js";
import { probedValue, probeSeries } from "./probe.js";
import { SeriesSummary } from "./series.js";
import { scalarText } from "./text.js";

/**
 * @typedef {import("./series.js").Series} PlotSeries
 * @typedef {number | bigint} PlotValue
 */

/**
 * Where a value lies between two others, from 0 to 1.
 * @param {PlotValue} value
 * @param {PlotValue} least
 * @param {PlotValue} greatest
 */
function shareOfRange(value, least, greatest) {
  if (greatest <= least) return 0.5;
  const all = [value, least, greatest];
  // Integers can be too large for doubles to tell apart, and the difference of two doubles can overflow.
  const whole = all.some((one) => typeof one === "bigint") && all.every((one) => Number.isInteger(Number(one)));
  const scale = Number.isFinite(Number(greatest) - Number(least)) ? 1 : 0.5;
  const above = (/** @type {PlotValue} */ one) =>
    (whole ? Number(BigInt(one) - BigInt(least)) : Number(one) * scale - Number(least) * scale);
  return above(value) / above(greatest);
}

/**
 * The least and greatest of all its lines.
 * @param {PlotSeries} series
 */
function plotExtremes({ columns }) {
  const all = new SeriesSummary();
  for (const summary of columns.flatMap((column) => column.lines)) {
    if (summary?.points) [summary.points.least, summary.points.greatest].forEach((point) => all.add(point));
  }
  return all.points;
}

/**
 * What has been read is a solid line, and samples are joined by a faint one.
 * @param {CanvasRenderingContext2D} pen
 * @param {PlotSeries} series
 * @param {number} line
 * @param {{x: (position: number) => number, y: (value: PlotValue) => number, floor?: number}} scale
 *   The line is shaded down to `floor`.
 */
function drawPlotLine(pen, { columns }, line, { x, y, floor }) {
  // Where two runs agree, the first shows around the second.
  const thick = floor ? 1.5 : line ? 1.25 : 3;
  const snapped = (/** @type {number} */ at) => Math.round(at * devicePixelRatio) / devicePixelRatio;
  /** @type {{right: number, level: number, read: boolean} | undefined} Where the line has got to, unless it is broken. */
  let reached;
  pen.strokeStyle = pen.fillStyle = runColour(line);
  // It is made of rectangles, since without a GPU a path that crosses itself this often takes 80 times as long.
  for (const { position, count, done, lines } of columns) {
    const { points, holed } = lines[line] ?? {};
    if (!points) {
      if (done || holed) reached = undefined;
      continue;
    }
    const [left, right] = [x(position), x(position + count)];
    const [top, bottom, level] = [points.greatest, points.least, points.last].map(({ value }) => y(value));
    const from = done && reached?.read ? reached.level : level;
    const size = !done ? 1 : holed && !reached ? Math.max(thick, 3) : thick;
    pen.globalAlpha = 0.12;
    if (floor && done && !holed) pen.fillRect(snapped(left), level, snapped(right) - snapped(left), floor - level);
    pen.globalAlpha = done ? 1 : 0.45;
    pen.fillRect(left - size / 2, Math.min(top, from) - size / 2, size, Math.max(bottom, from) - Math.min(top, from) + size);
    if (done) pen.fillRect(left, level - size / 2, right - left, size);
    if (reached && !(done && reached.read)) {
      pen.globalAlpha = 0.45;
      pen.beginPath();
      pen.moveTo(reached.right, reached.level);
      pen.lineTo(left, y(points.first.value));
      pen.stroke();
    }
    reached = holed ? undefined : { right: done ? right : left, level, read: done > 0 };
  }
}

/** @param {App} app */
export function createPlot(app) {
  const { film, state } = app;
  const canvas = part("plot", HTMLCanvasElement);
  const progress = part("plot-progress", HTMLProgressElement);
  const [name, value, range] = ["plot-name", "plot-value", "plot-range"].map(box);
  const jumps = { least: make("button", "link least"), greatest: make("button", "link greatest") };
  const lines = film.kind === "runs" ? [0, 1] : [0];
  box("plot-close").onclick = () => app.set({ plot: null });

  /**
   * @param {PlotSeries} series
   * @param {import("./axis.js").TimeAxis} axis
   */
  const drawRange = (series, axis) => {
    const extremes = plotExtremes(series);
    const share = series.progress();
    // A live journal has a few unread ticks several times a second, which must not make these flicker.
    const growing = app.live && axis.end === app.ticks.count;
    const final = share === 1 && !growing;
    progress.hidden = (1 - share) * axis.count <= (growing ? 600 : 0) || Boolean(series.problem);
    progress.value = share;
    box("plot-problem").textContent = series.problem && `The plot cannot be read: ${series.problem}`;
    if (!extremes) {
      range.textContent = final ? "never a finite number" : growing ? "no finite number so far" : "";
      return undefined;
    }
    for (const end of /** @type {const} */ (["least", "greatest"])) {
      jumps[end].textContent = scalarText(extremes[end].value);
      jumps[end].title = `Go to the ${end}${final ? "" : " so far"}, at tick ${extremes[end].tick}`;
      jumps[end].onclick = () => app.go(extremes[end].tick, "earlier");
    }
    // The buttons stay in the page, so that they keep the focus.
    if (jumps.least.parentNode !== range) range.replaceChildren("", jumps.least, " to ", jumps.greatest);
    range.childNodes[0].textContent = final ? "from " : "so far from ";
    return extremes;
  };

  /** @type {(series: PlotSeries, axis: import("./axis.js").TimeAxis) => void} */
  const drawPicture = (series, axis) => {
    const extremes = drawRange(series, axis);
    const { pen, width, height } = freshCanvas(canvas);
    if (!extremes) return;
    const scale = {
      x: (/** @type {number} */ position) => axis.across(position) * width,
      y: (/** @type {PlotValue} */ one) =>
        height - 6 - (height - 12) * shareOfRange(one, extremes.least.value, extremes.greatest.value),
      floor: lines.length === 1 ? height : undefined,
    };
    for (const line of lines) drawPlotLine(pen, series, line, scale);
  };

  /** @type {PlotSeries | undefined} */
  let series;
  const drawn = { subject: "", name: "", picture: "" };

  /**
   * @param {import("./axis.js").TimeAxis} axis
   * @param {string} look It changes with the canvas's size and colours.
   */
  const draw = (axis, look) => {
    const { plot } = state;
    const subject = plot ? JSON.stringify([plot, app.outline.version]) : "";
    if (subject !== drawn.subject) {
      series?.close();
      series = plot ? probeSeries(app, plot) : undefined;
      canvas.hidden = box("plot-title").hidden = !plot;
      box("plot-hint").hidden = Boolean(plot);
      Object.assign(drawn, { subject, name: "", picture: "" });
    }
    if (!plot || !series) return;
    series.cover(axis);
    if (drawn.picture !== (drawn.picture = `${series.version} ${look}`)) drawPicture(series, axis);
    if (drawn.name !== (drawn.name = `${Boolean(film.entities[plot.id])} ${film.name(plot.id)}`)) {
      const owner = plot.target ? `${plot.type} → ${plot.target}` : plot.type;
      const field = plot.field.startsWith("[") ? plot.field : `.${plot.field}`;
      name.replaceChildren(plot.id ? handle(film, plot.id) : "", ` ${owner}${field}`);
    }
    value.textContent = scalarText(probedValue(film, plot) ?? "none");
  };

  /**
   * The values at a position, in words. Where a column has several ticks, they are its least and greatest.
   * @param {number} position
   */
  const notes = (position) => {
    const column = series?.columnAt(position);
    if (!column) return [];
    const where = column.count > 1 ? ` in ticks ${column.first} to ${column.end - BigInt(1)}` : "";
    return lines.map((line) => {
      const { least, greatest } = column.lines[line]?.points ?? {};
      const values = [...new Set([least, greatest].flatMap((point) => (point ? [scalarText(point.value)] : [])))];
      const text = column.done === column.count ? `${values.join(" to ") || "no value"}${where}`
        : least ? `${scalarText(least.value)} at tick ${least.tick}` : "not read yet";
      return `${lines.length > 1 ? runNames[line] : state.plot?.field}: ${text}`;
    });
  };
  return { draw, notes };
}
