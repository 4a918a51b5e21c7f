// The ticks that a page can show. They are BigInts, with gaps of any size, so the timeline goes by
// their positions, which count from 0.

export class Ticks {
  /** @param {TickRanges} ranges */
  constructor(ranges) {
    this.count = 0;
    this.ranges = ranges.map((range) => {
      const [first, end] = range.map(BigInt);
      const position = this.count;
      this.count += Number(end - first);
      return { first, end, position };
    });
    this.first = this.at(0);
    this.last = this.at(this.count - 1);
  }

  /**
   * The last range that passes a test which the first few do.
   * @param {(range: Ticks["ranges"][number]) => boolean} test
   */
  lastRangeWith(test) {
    let [low, high] = [0, this.ranges.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (test(this.ranges[middle])) low = middle + 1;
      else high = middle;
    }
    return low ? this.ranges[low - 1] : undefined;
  }

  /**
   * The tick at a position, or at the nearer end. It is 0 if there are none.
   * @param {number} position
   */
  at(position) {
    const wanted = Math.max(0, Math.min(Math.floor(position), this.count - 1));
    const range = this.lastRangeWith((one) => one.position <= wanted);
    return range ? range.first + BigInt(wanted - range.position) : BigInt(0);
  }

  /**
   * How many ticks come before this one, which need not be among them.
   * @param {bigint} tick
   */
  positionOf(tick) {
    const range = this.lastRangeWith((one) => one.first <= tick);
    return range ? range.position + Number((tick < range.end ? tick : range.end) - range.first) : 0;
  }

  /** @param {bigint} tick */
  has(tick) {
    return this.count > 0 && this.at(this.positionOf(tick)) === tick;
  }
}
