// The state that the panels share, and the way from a wish for a tick to its world on the screen.
import { Film } from "./film.js";
import { search } from "./search.js";
import { Ticks } from "./ticks.js";

export class Application {
  /** @param {Source} source */
  constructor(source) {
    this.source = source;
    /** A served page's changes while its journal grows. */
    this.outline = source.outline;
    this.ticks = new Ticks(this.outline.ticks);
    this.film = new Film(this.outline);
    this.reel = source.reel();
    /** @type {State} */
    this.state = {
      tick: this.ticks.first, side: "new", following: false, selected: "", view: "", query: "", changedOnly: false,
      plot: null, options: {},
    };
    /** @type {(() => void)[]} Each draws a part of the page from the film and the state. */
    this.panels = [];
    /** @type {Detour | string} Why the page does not show what was asked for, or "". */
    this.notice = "";
    /** Whether the journal has grown since the page opened. */
    this.live = false;
    /** @type {{tick: bigint, toward: Toward} | undefined} The tick to load next. */
    this.wish = undefined;
    /** @type {Set<Promise<unknown>>} */
    this.work = new Set();
    this.loading = false;
    /** It settles when no tick is on its way. */
    this.loaded = Promise.resolve();
    this.drawRequest = 0;
    this.lastSearch = { key: "", found: this.film.living() };
  }

  /**
   * Changes the state, and draws before the next paint. A tick is changed by `go`.
   * @param {Partial<Omit<State, "tick">>} changes
   */
  set(changes) {
    Object.assign(this.state, changes);
    this.film.show(undefined, this.film.compares ? this.state.side : "new");
    this.drawRequest = this.drawRequest || requestAnimationFrame(() => {
      this.drawRequest = 0;
      for (const draw of this.panels) draw();
    });
  }

  /**
   * Shows a notice until the next tick has come.
   * @param {string} notice
   */
  tell(notice) {
    this.notice = notice;
    this.set({});
  }

  /**
   * A choice of a panel's own, which the address keeps. It is "" until it is set.
   * @param {string} name
   */
  option(name) {
    return this.state.options[name] ?? "";
  }

  /**
   * @param {string} name
   * @param {string} value
   */
  setOption(name, value) {
    this.set({ options: { ...this.state.options, [name]: value } });
  }

  /**
   * Shows a tick as soon as it has come. If it cannot be shown, the nearest is, with a notice. With
   * `toward`, that is the nearest in this direction, and only damage gets a notice.
   * @param {bigint} tick
   * @param {Toward} toward
   */
  go(tick, toward = "") {
    this.state.tick = tick;
    this.set({ following: tick === this.ticks.last });
    if (!this.ticks.count) return;
    this.wish = { tick, toward };
    if (!this.loading) this.loaded = this.during(this.load());
  }

  /**
   * Moves by a number of the page's ticks.
   * @param {number} by
   */
  step(by) {
    if (this.film.timed) this.go(this.ticks.at(this.ticks.positionOf(this.state.tick) + by), by < 0 ? "earlier" : "later");
    else this.set({ side: by < 0 ? "old" : "new" });
  }

  /** One move at a time, since each starts where the last has ended. Wishes that were overtaken are dropped. */
  async load() {
    this.loading = true;
    for (let wish; (wish = this.wish);) {
      this.wish = undefined;
      try {
        const move = await this.reel.to(wish.tick, wish.toward);
        this.film.show(move, this.film.compares ? this.state.side : "new");
        this.notice = move.detour && (!wish.toward || move.detour.why === "damaged") ? move.detour : "";
      } catch (error) {
        this.notice = `Tick ${wish.tick} cannot be shown: ${error instanceof Error ? error.message : error}`;
      }
      if (!this.wish) this.state.tick = this.film.tick;
      this.set({});
    }
    this.loading = false;
  }

  /**
   * Makes `settled` wait for some work.
   * @template T
   * @param {Promise<T>} promise
   */
  during(promise) {
    this.work.add(promise);
    return promise.finally(() => this.work.delete(promise));
  }

  /** Waits until nothing is being loaded or searched for, and all is drawn. */
  async settled() {
    do {
      await Promise.allSettled(this.work);
      await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
    } while (this.work.size);
  }

  /** The entities that the search lets through, by id. The same array until they may have changed. */
  found() {
    const { film, state } = this;
    const key = `${film.version} ${state.changedOnly} ${state.query}`;
    if (this.lastSearch.key !== key) this.lastSearch = { key, found: search(film, state) };
    return this.lastSearch.found;
  }
}
