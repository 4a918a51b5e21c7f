// Numbers over the ticks that the timeline shows, read piece by piece and kept as a few for each column.
//
// A column has the ticks from one multiple of a power of two to the next. So columns stay as they are
// when the axis pans or the journal grows, and two of them make one when it zooms out.
import { exactNumber } from "./text.js";
import { Ticks } from "./ticks.js";

/**
 * @typedef {import("./axis.js").TimeAxis} TimeAxis
 * @typedef {{tick: bigint, value: number | bigint}} SeriesPoint
 * @typedef {[tick: string, value: Json][][]} SeriesLines Each by ascending tick. What is no finite number is a hole.
 *
 * @typedef {object} SeriesColumn
 * @property {bigint} first
 * @property {bigint} end
 * @property {number} position
 * @property {number} count
 * @property {number} done How many of its ticks have been read. What it has of the others are samples.
 * @property {(SeriesSummary | undefined)[]} lines
 */

/** What is kept of some ticks of one line. Of equal values, the least and the greatest are the earliest. */
export class SeriesSummary {
  constructor() {
    /** @type {Record<"first" | "last" | "least" | "greatest", SeriesPoint> | undefined} */
    this.points = undefined;
    /** Whether one of the ticks has no value. */
    this.holed = false;
  }

  /** @param {SeriesPoint} point */
  add(point) {
    const { tick, value } = point;
    const points = this.points ?? (this.points = { first: point, last: point, least: point, greatest: point });
    const { first, last, least, greatest } = points;
    if (tick < first.tick) points.first = point;
    if (tick > last.tick) points.last = point;
    if (value < least.value || (value <= least.value && tick < least.tick)) points.least = point;
    if (value > greatest.value || (value >= greatest.value && tick < greatest.tick)) points.greatest = point;
  }
}

/**
 * @param {SeriesColumn} column
 * @param {number} line
 */
function summaryIn(column, line) {
  return column.lines[line] ?? (column.lines[line] = new SeriesSummary());
}

/**
 * @param {TimeAxis} axis
 * @param {bigint} width
 */
function emptyColumns({ ticks, start, end }, width) {
  /** @type {SeriesColumn[]} */
  const columns = [];
  for (let position = start; position < end;) {
    const first = ticks.at(position);
    const next = Math.min(end, ticks.positionOf(first - first % width + width));
    columns.push({ first, end: ticks.at(next - 1) + BigInt(1), position, count: next - position, done: 0, lines: [] });
    position = next;
  }
  return columns;
}

/**
 * The stretches that are in one list of ranges and not in the other.
 * @param {TickRanges} before
 * @param {TickRanges} after
 * @returns {Stretch[]}
 */
function changedStretches(before, after) {
  const both = [new Ticks(before), new Ticks(after)];
  const edges = [...new Set([...before, ...after].flat())].map(BigInt).sort((a, b) => (a < b ? -1 : 1));
  return edges.flatMap((first, at) => (both[0].has(first) === both[1].has(first) ? [] : [{ first, end: edges[at + 1] }]));
}

export class Series {
  /**
   * @param {App} app
   * @param {object} how
   * @param {number} how.mostColumns
   * @param {boolean} how.exact Whether it reads every tick, so that what it has read holds for columns of any width.
   * @param {(unread: Stretch, series: Series) => Promise<{end: string, lines: SeriesLines}>} how.read
   *   Gives the first part of a stretch.
   */
  constructor(app, how) {
    this.app = app;
    this.how = how;
    this.outline = app.outline;
    /** @type {TimeAxis | undefined} */
    this.axis = undefined;
    /** @type {SeriesColumn[]} */
    this.columns = [];
    this.width = BigInt(1);
    /** The last that covered the whole recording, so that zooming out does not read it again. */
    this.whole = { columns: this.columns, width: this.width };
    /** It changes whenever the columns do. */
    this.version = 0;
    /** Why reading has stopped short. It tries again when the axis changes. */
    this.problem = "";
    this.reading = false;
    this.closed = false;
  }

  /**
   * Lays the columns over an axis, and starts to read what they lack.
   * @param {TimeAxis} axis
   */
  cover(axis) {
    if (axis === this.axis) return;
    const sources = axis.zoomed ? [this, this.whole] : [this.whole, this];
    const width = BigInt(2 ** Math.max(0, Math.ceil(Math.log2(axis.count / this.how.mostColumns))));
    const columns = emptyColumns(axis, width);
    for (const old of sources[0].columns === sources[1].columns ? [this] : sources) {
      inheritColumns(axis.ticks, columns, old.columns, this.how.exact || old.width === width);
    }
    [this.axis, this.columns, this.width, this.problem] = [axis, columns, width, ""];
    if (!axis.zoomed) this.whole = { columns, width };
    ++this.version;
    if (!this.reading) this.app.during(this.readAll());
  }

  /** Stops reading. */
  close() {
    this.closed = true;
  }

  /** The share of the ticks that has been read. */
  progress() {
    return this.columns.reduce((sum, column) => sum + column.done, 0) / (this.axis?.count || 1);
  }

  /** @param {number} position */
  columnAt(position) {
    return this.columns.find((column) => position < column.position + column.count);
  }

  /** @param {SeriesColumn} column */
  firstUnread({ position, done }) {
    return this.axis?.ticks.at(position + done) ?? BigInt(0);
  }

  /** @returns {Stretch | undefined} The first that has not been read. */
  unread() {
    const { columns } = this;
    let last = columns.findIndex(({ done, count }) => done < count);
    if (last < 0) return undefined;
    const first = this.firstUnread(columns[last]);
    while (columns[last + 1]?.done === 0) ++last;
    return { first, end: columns[last].end };
  }

  /** One of two runs can gain or lose ticks that the other has, and that have thus been read. */
  noticeChangedRuns() {
    const [before, after] = [this.outline, (this.outline = this.app.outline)];
    if (before === after) return;
    for (const { first, end } of after.runs?.flatMap((run, at) => changedStretches(before.runs?.[at] ?? [], run)) ?? []) {
      for (const column of [...this.columns, ...this.whole.columns]) {
        if (column.first < end && column.end > first && column.done) column.done = 0;
      }
    }
  }

  async readAll() {
    this.reading = true;
    try {
      for (let unread; !this.closed && (this.noticeChangedRuns(), (unread = this.unread()));) {
        const { width } = this;
        const { end, lines } = await this.how.read(unread, this);
        if (this.how.exact || width === this.width) this.take({ first: unread.first, end: BigInt(end) }, lines);
      }
    } catch (error) {
      this.problem = error instanceof Error ? error.message : String(error);
      this.changed();
    }
    this.reading = false;
  }

  /**
   * Takes all that there is to know of a stretch, in place of its samples.
   * @param {Stretch} stretch
   * @param {SeriesLines} lines
   */
  take({ first, end }, lines) {
    const endPosition = this.axis?.ticks.positionOf(end) ?? 0;
    const continued = this.columns.filter((column) => column.done < column.count && column.end > first &&
      column.position + column.done < endPosition && this.firstUnread(column) >= first);
    for (const column of continued) {
      if (!column.done) column.lines = [];
      column.done = Math.min(column.count, endPosition - column.position);
    }
    this.add(lines, continued);
  }

  /**
   * Adds values to those of some columns that they fall in.
   * @param {SeriesLines} lines
   * @param {SeriesColumn[]} columns
   */
  add(lines, columns = this.columns) {
    lines.forEach((points, line) => {
      let at = 0;
      for (const point of points) {
        const [tick, value] = [BigInt(point[0]), exactNumber(point[1])];
        while (at < columns.length && columns[at].end <= tick) ++at;
        if (at === columns.length || tick < columns[at].first) continue;
        if (Number.isFinite(Number(value))) summaryIn(columns[at], line).add({ tick, value });
        else summaryIn(columns[at], line).holed = true;
      }
    });
    this.changed();
  }

  changed() {
    ++this.version;
    this.app.set({});
  }
}

/**
 * Gives new columns the values that old ones have of their ticks.
 * @param {Ticks} ticks
 * @param {SeriesColumn[]} columns
 * @param {SeriesColumn[]} olds
 * @param {boolean} asRead Whether an old column that lies within a new one saves reading it. If not, they are samples.
 */
function inheritColumns(ticks, columns, olds, asRead) {
  let start = 0;
  for (const column of columns) {
    while (start < olds.length && olds[start].end <= column.first) ++start;
    if (column.done === column.count) continue;
    for (let at = start; at < olds.length && olds[at].first < column.end; ++at) {
      const old = olds[at];
      const continues = asRead && column.done + old.done <= column.count && old.first === ticks.at(column.position + column.done);
      if (continues && old.done && !column.done) column.lines = [];
      if (continues) column.done += old.done;
      old.lines.forEach((summary, line) => {
        if (continues && summary?.holed) summaryIn(column, line).holed = true;
        for (const point of Object.values(summary?.points ?? {})) {
          if (point.tick >= column.first && point.tick < column.end) summaryIn(column, line).add(point);
        }
      });
    }
  }
}
