// A search through many ticks, in pieces that each take a moment, so that it can show progress and stop.
import { Ticks } from "./ticks.js";

export class PiecewiseSearch {
  /** @param {App} app */
  constructor(app) {
    this.app = app;
    /** The ticks to search: with two runs, those of the one that is shown. */
    this.ticks = new Ticks(app.outline.runs?.[app.film.run] ?? app.outline.ticks);
    this.run = app.film.run;
    /** How many ticks the next piece should have. */
    this.size = 16;
    this.stopped = false;
    /** From 0 to 1. */
    this.progress = 0;
  }

  /**
   * Asks about the ticks from one position up to another.
   * @template T
   * @param {number} from
   * @param {number} to
   * @param {Question} question
   * @param {(source: import("./embedded.js").EmbeddedSource, stretch: Stretch) => Promise<T>} workOut
   */
  async ask(from, to, question, workOut) {
    const stretch = { first: this.ticks.at(from), end: this.ticks.at(to - 1) + BigInt(1) };
    const started = performance.now();
    const asked = { ...question, ...stretch, run: this.run };
    const answer = await this.app.source.answer(asked, (source) => workOut(source, stretch));
    const took = performance.now() - started;
    this.size = Math.max(2, took < 120 ? this.size * 2 : took > 400 ? this.size >> 1 : this.size);
    this.app.set({});
    return answer;
  }

  /**
   * Visits the pieces from a position to one end, until `visit` gives something.
   * @template T
   * @param {number} start
   * @param {1 | -1} direction
   * @param {(from: number, to: number) => Promise<T | undefined | null>} visit
   */
  async sweep(start, direction, visit) {
    const total = direction > 0 ? this.ticks.count - start : start;
    for (let done = 0; done < total && !this.stopped;) {
      const size = Math.min(this.size, total - done);
      const from = direction > 0 ? start + done : start - done - size;
      const found = await visit(from, from + size);
      if (found && !this.stopped) return found;
      done += size;
      this.progress = done / total;
    }
    return undefined;
  }

  /** Such as "ticks 0 to 25 of the second run". */
  scope() {
    const run = this.app.outline.runs ? ` of the ${this.run ? "second" : "first"} run` : "";
    return `ticks ${this.ticks.first} to ${this.ticks.last}${run}`;
  }
}

export const unseenText = "Some ticks were not looked at, since they are missing, damaged or without a stored world.";

/** @param {number} progress From 0 to 1. */
export function searchingText(progress) {
  return `Searching… ${Math.floor(progress * 100)}%`;
}
