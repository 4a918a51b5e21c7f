// Reads the number that a plot shows, from a page's own ticks or from lib/src/view/journal/plots.hpp.
import { follow } from "./edit.js";
import { Film } from "./film.js";
import { Series } from "./series.js";

/** Samples are asked for in passes, each of which falls between those before it. */
const samplePasses = [0, 4, 2, 6, 1, 5, 3, 7];
const samplesInPass = 32;
/** It takes a pass for each this many ticks that it has yet to read. */
const ticksForPass = 4000;
/** How long a page in a file reads before it lets the browser draw, in milliseconds. */
const probeTimeSlice = 25;

/**
 * Undefined if the film's world has no such value.
 * @param {Film} film
 * @param {Probe} probe
 */
export function probedValue(film, { id, path }) {
  return follow(id ? film.entities[id] : film.globals, path);
}

/**
 * Returns a function that reads the start of a stretch from a page's own ticks, and keeps its place.
 * @param {App} app
 * @param {Probe} probe
 */
function embeddedProbe({ source, outline, ticks }, probe) {
  const [film, reel] = [new Film(outline), source.reel()];
  return async (/** @type {Stretch} */ { first, end }) => {
    await new Promise((resume) => setTimeout(resume));
    const until = performance.now() + probeTimeSlice;
    /** @type {import("./series.js").SeriesLines[0]} */
    const values = [];
    let position = ticks.positionOf(first);
    do {
      film.show(await reel.to(ticks.at(position), ""));
      values.push([film.frame.tick, probedValue(film, probe)]);
    } while (++position < ticks.positionOf(end) && performance.now() < until);
    return { end: String(film.tick + BigInt(1)), lines: [values] };
  };
}

/**
 * The series has a line for each run. A long stretch is sampled before it is read.
 * @param {App} app
 * @param {Probe} probe
 */
export function probeSeries(app, probe) {
  const { id, role, type, target, field } = probe;
  const subject = { entity: id, role, type, target, field };
  const readEmbedded = embeddedProbe(app, probe);
  let sampled = { zoom: "", passes: 0 };
  return new Series(app, {
    mostColumns: 2048,
    exact: true,
    async read(unread, series) {
      const { axis } = series;
      if (axis && axis.zoom !== sampled.zoom) sampled = { zoom: axis.zoom, passes: 0 };
      const passes = Math.min(samplePasses.length, Math.floor((axis?.count ?? 0) * (1 - series.progress()) / ticksForPass));
      if (!axis || sampled.passes >= passes) {
        return app.source.answer({ ask: "values", ...subject, ...unread }, () => readEmbedded(unread));
      }
      const offset = (samplePasses[sampled.passes++] + 1) / samplePasses.length;
      const ticks = Array.from({ length: samplesInPass }, (_, at) =>
        axis.ticks.at(axis.positionAt((at + offset) / samplesInPass)));
      series.add(await app.source.answer({ ask: "samples", ...subject, ticks: ticks.join(" ") }, async () => []));
      return { end: String(unread.first), lines: [] };
    },
  });
}
