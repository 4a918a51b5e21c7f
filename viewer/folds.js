// What the user has opened in the inspector, which stays so from tick to tick.
import { button } from "./dom.js";
import { countText } from "./text.js";

export class Folds {
  /** @param {App} app */
  constructor(app) {
    this.app = app;
    /** @type {Map<string, number>} */
    this.choices = new Map();
    /** It changes whenever a choice does. */
    this.version = 0;
  }

  /**
   * @param {string} key
   * @param {number} choice
   */
  choose(key, choice) {
    this.choices.set(key, choice);
    ++this.version;
    this.app.set({});
  }

  /**
   * @param {string} key
   * @param {boolean} usual
   */
  isOpen(key, usual) {
    return Boolean(this.choices.get(`open ${key}`) ?? usual);
  }

  /**
   * @param {string} key
   * @param {boolean} open
   */
  setOpen(key, open) {
    this.choose(`open ${key}`, Number(open));
  }

  /**
   * The first rows of a list, and a button for more.
   * @param {string} key
   * @param {number} count
   * @param {(index: number) => HTMLElement} row
   */
  paged(key, count, row) {
    const end = Math.min(count, this.choices.get(`rows ${key}`) ?? 30);
    const rows = Array.from({ length: end }, (_, index) => row(index));
    if (end === count) return rows;
    return [...rows, button("more", () => this.choose(`rows ${key}`, end + 500), `${countText(count - end)} more`)];
  }
}
