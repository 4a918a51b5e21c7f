// The part of a recording that the timeline shows. It goes by the positions of `Ticks`.

export class TimeAxis {
  /**
   * @param {import("./ticks.js").Ticks} ticks
   * @param {string} zoom The first and last tick, as in `100-250`. With anything else, it shows them all.
   */
  constructor(ticks, zoom) {
    const ends = /^(\d{1,19})-(\d{1,19})$/.exec(zoom);
    const [start, end] = ends ? [ticks.positionOf(BigInt(ends[1])), ticks.positionOf(BigInt(ends[2]) + BigInt(1))] : [0, 0];
    this.ticks = ticks;
    this.zoom = zoom;
    this.start = start < end ? start : 0;
    this.count = start < end ? end - start : ticks.count;
    this.end = this.start + this.count;
    this.zoomed = this.count < ticks.count;
  }

  /**
   * How far across a position is, from 0 at the left edge of the first tick to 1 at the right edge of the last.
   * @param {number} position
   */
  across(position) {
    return (position - this.start) / this.count;
  }

  /**
   * The same for the middle of a tick.
   * @param {bigint} tick
   */
  middleOf(tick) {
    return this.across(this.ticks.positionOf(tick) + 0.5);
  }

  /**
   * The position that is this far across, or that of the nearer end.
   * @param {number} across
   */
  positionAt(across) {
    return this.start + Math.max(0, Math.min(Math.floor(across * this.count), this.count - 1));
  }

  /** @param {number} position */
  shows(position) {
    return position >= this.start && position < this.end;
  }

  /**
   * The `zoom` that shows this many ticks, from as near to `start` as they fit.
   * @param {number} start
   * @param {number} count
   */
  zoomFor(start, count) {
    const { ticks } = this;
    const shown = Math.round(count);
    if (shown >= ticks.count) return "";
    const first = Math.max(0, Math.min(Math.round(start), ticks.count - shown));
    return `${ticks.at(first)}-${ticks.at(first + shown - 1)}`;
  }
}
