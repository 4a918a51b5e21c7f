// A list of any length, of which only the rows in sight are in the document.
import { make } from "./dom.js";

const rowHeight = 24;
/** Browsers cap an element's height, so longer lists scroll by more than a row per `rowHeight`. */
const tallest = 8e6;

export class Rows {
  /**
   * @param {HTMLElement} scroller
   * @param {(index: number) => HTMLElement} row
   */
  constructor(scroller, row) {
    this.scroller = scroller;
    this.row = row;
    this.count = 0;
    this.drawnAt = 0;
    this.window = make("div", "window");
    this.spacer = make("div", "spacer", this.window);
    scroller.append(this.spacer);
    scroller.addEventListener("scroll", () => scroller.scrollTop !== this.drawnAt && this.draw(this.count));
  }

  /** Pixels of rows for each pixel of scrolling. */
  pace() {
    const [all, seen] = [this.count * rowHeight, this.scroller.clientHeight];
    return all > tallest ? (all - seen) / (tallest - seen) : 1;
  }

  /**
   * @param {number} count
   * @param {number} reveal A row to bring into sight, or -1.
   * @param {boolean} heading Whether the rows after it should be in sight too.
   */
  draw(count, reveal = -1, heading = false) {
    this.count = count;
    this.window.replaceChildren();
    this.spacer.style.height = `${Math.min(count * rowHeight, tallest)}px`;
    const seen = this.scroller.clientHeight;
    if (reveal >= 0) {
      const above = reveal * rowHeight - this.scroller.scrollTop * this.pace();
      const outside = above < 0 ? above : Math.max(0, above + rowHeight - seen);
      const shift = Math.abs(outside) > rowHeight ? above - seen / 3 : outside;
      this.scroller.scrollTop += (heading && (above < 0 || above > seen / 2) ? above : shift) / this.pace();
    }
    this.drawnAt = this.scroller.scrollTop;
    const top = this.drawnAt * this.pace();
    const first = Math.floor(top / rowHeight);
    this.window.style.top = `${this.scroller.scrollTop - (top % rowHeight)}px`;
    for (let index = first; index < Math.min(count, first + seen / rowHeight + 1); ++index) {
      const row = this.row(index);
      row.classList.add("row");
      // Scrolling replaces the rows, which would lose the focus.
      for (const control of row.querySelectorAll("button")) control.tabIndex = -1;
      this.window.append(row);
    }
  }
}
