// The timeline's lanes: how much each run changes, where an input journal has its worlds, and where two runs differ.
import { colour } from "./dom.js";
import { Series } from "./series.js";
import { Ticks } from "./ticks.js";

/** As lib/src/view/journal/activity.hpp answers. Those for a run are followed by those for the next. */
const activityLines = { differ: 0, bytes: 1, stored: 2, perRun: 2 };

export const runNames = ["First run", "Second run"];

/** @param {number} run */
export function runColour(run) {
  return colour(run ? "hue4" : "accent");
}

/** @param {App} app */
export function activitySeries(app) {
  return new Series(app, {
    mostColumns: 1024,
    exact: false,
    read: ({ first, end }, { width }) => app.source.answer({ ask: "activity", first, end, every: width }, async (source) => {
      const { ticks, outline: { activity = [] } } = source;
      const start = ticks.positionOf(first);
      /** @type {import("./series.js").SeriesLines[0]} */
      const sizes = activity.slice(start, ticks.positionOf(end)).map((size, at) => [String(ticks.at(start + at)), size]);
      return { end: String(end), lines: [[], sizes] };
    }),
  });
}

/**
 * What the lanes say of a position, in words.
 * @param {Series} series
 * @param {number} position
 */
export function activityNotes(series, position) {
  const lines = series.columnAt(position)?.lines ?? [];
  const [differ, stored] = [activityLines.differ, activityLines.stored].map((line) => lines[line]?.points?.first.tick);
  return [...(differ === undefined ? [] : [`The hashes differ at tick ${differ}`]),
    ...(stored === undefined ? [] : [`The world is stored at tick ${stored}`])];
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {{width: number, top: number, floor: number}} area
 * @param {import("./axis.js").TimeAxis} axis
 * @param {Series} series
 * @param {Outline} outline
 */
export function drawActivity(pen, { width, top, floor }, axis, { columns }, outline) {
  const runs = outline.runs?.map((ranges) => new Ticks(ranges)) ?? [axis.ticks];
  const edge = (/** @type {number} */ position) =>
    Math.round(axis.across(position) * width * devicePixelRatio) / devicePixelRatio;
  /** @type {(column: (typeof columns)[0], run: number, line: number) => import("./series.js").SeriesPoint | undefined} */
  const peak = (column, run, line) => column.lines[line + run * activityLines.perRun]?.points?.greatest;
  const most = runs.reduce((a, _, run) =>
    columns.reduce((b, column) => Math.max(b, Number(peak(column, run, activityLines.bytes)?.value ?? 0)), a), 1);
  const band = runs.length > 1 ? 7 : 0;
  const height = (floor - top - band) / runs.length;
  const [bar, text] = ["bar", "text"].map(colour);

  runs.forEach((ticks, run) => {
    const base = top + height + run * (height + band);
    // A column that has only a keyframe, or has yet to be read, is as tall as its neighbour.
    let bytes = Number(columns.map((column) => peak(column, run, activityLines.bytes)).find(Boolean)?.value ?? 0);
    pen.fillStyle = runs.length > 1 ? runColour(run) : bar;
    pen.globalAlpha = runs.length > 1 ? 0.4 : 1;
    for (const column of columns) {
      if (ticks.positionOf(column.first) === ticks.positionOf(column.end)) continue;
      bytes = Number(peak(column, run, activityLines.bytes)?.value ?? bytes);
      // By the root, so that one huge tick does not flatten the rest.
      const tall = Math.max(2, Math.sqrt(bytes / most) * height);
      const [left, right] = [edge(column.position), edge(column.position + column.count)];
      pen.fillRect(left, base - tall, right - left > 4 ? right - left - 1 : right - left, tall);
    }
    pen.globalAlpha = 1;
    pen.fillStyle = runs.length > 1 ? runColour(run) : colour("faint");
    for (const column of columns) {
      const stored = peak(column, run, activityLines.stored);
      if (stored) pen.fillRect(Math.round(axis.middleOf(stored.tick) * width) - 1, base - height / 2, 2, height / 2);
    }
    pen.fillStyle = text;
    if (runs.length > 1) pen.fillText(runNames[run], 4, base - height / 2 + 4);
  });

  pen.fillStyle = colour("despawned");
  for (const { position, count, lines } of columns) {
    if (!lines[activityLines.differ]) continue;
    pen.fillRect(edge(position), top + height + 2, edge(position + count) - edge(position), band - 4);
  }
}
