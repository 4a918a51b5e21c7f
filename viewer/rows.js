// A list of any length, of which only the rows in sight are in the document.
import { make, patchChildren } from "./dom.js";

/** Browsers cap an element's height, so longer lists scroll by more than a row for each row's height. */
const tallest = 8e6;

export class Rows {
  /**
   * @param {HTMLElement} scroller Its style has the height of a row, as `--row`.
   * @param {(index: number) => HTMLElement} row A model for `patchChildren`.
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
    new ResizeObserver(() => scroller.clientHeight && this.draw(this.count)).observe(scroller);
  }

  /**
   * @param {number} count
   * @param {number} reveal A row to bring into sight, or -1.
   * @param {number} following How many rows after it should be in sight too. If any, it goes to the top when it has to move.
   */
  draw(count, reveal = -1, following = 0) {
    const { scroller } = this;
    // All is read before anything is changed, so that the browser lays the page out once.
    const { clientHeight: seen, scrollTop } = scroller;
    const rowHeight = parseFloat(getComputedStyle(scroller).getPropertyValue("--row"));
    const all = count * rowHeight;
    const height = Math.min(all, tallest);
    // Pixels of rows for each pixel of scrolling.
    const pace = all > tallest ? (all - seen) / (tallest - seen) : 1;
    let wanted = scrollTop;
    if (reveal >= 0) {
      const above = reveal * rowHeight - scrollTop * pace;
      const outside = above < 0 ? above : Math.max(0, above + (1 + following) * rowHeight - seen);
      const shift = Math.abs(outside) > rowHeight ? above - seen / 3 : outside;
      if (outside) wanted += (following ? above : shift) / pace;
    }
    this.count = count;
    this.drawnAt = Math.max(0, Math.min(wanted, height - seen));
    this.spacer.style.height = `${height}px`;
    const top = this.drawnAt * pace;
    const first = Math.floor(top / rowHeight);
    this.window.style.top = `${this.drawnAt - (top % rowHeight)}px`;
    const rows = [];
    for (let index = first; index < Math.min(count, first + seen / rowHeight + 1); ++index) {
      const row = this.row(index);
      row.classList.add("row");
      // Scrolling gives a row to another entity, so the focus cannot stay with a handle.
      for (const control of row.querySelectorAll("button.handle")) control.setAttribute("tabindex", "-1");
      rows.push(row);
    }
    patchChildren(this.window, rows);
    if (this.drawnAt !== scrollTop) scroller.scrollTop = this.drawnAt;
  }
}
