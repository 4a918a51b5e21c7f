// The data of a page in a file: the compressed blocks of lib/src/view/page.hpp.
import { Film } from "./film.js";
import { Ticks } from "./ticks.js";

/** @param {Element} block */
async function unpacked(block) {
  const packed = await fetch(`data:;base64,${block.textContent}`);
  return new Response(packed.body?.pipeThrough(new DecompressionStream("deflate"))).text();
}

/** A place in the blocks, of which it holds one unpacked. */
class EmbeddedReel {
  /** @param {EmbeddedSource} source */
  constructor(source) {
    this.source = source;
    this.block = -1;
    /** @type {(string | Frame)[]} The first leads in from nothing. Each is parsed when it is first crossed. */
    this.lines = [];
    /** The last line that has been crossed. */
    this.line = -1;
  }

  /** @param {number} line */
  frame(line) {
    const text = this.lines[line];
    return /** @type {Frame} */ (typeof text === "string" ? (this.lines[line] = JSON.parse(text)) : text);
  }

  /**
   * @param {bigint} tick
   * @param {Toward} toward
   * @returns {Promise<Move>}
   */
  async to(tick, toward) {
    const { ticks } = this.source;
    const after = ticks.positionOf(tick);
    if (ticks.has(tick)) return this.toPosition(after);
    const sides = [after - 1, after].map((position) => (position < 0 || position >= ticks.count ? null : ticks.at(position)));
    const later = sides[0] === null ||
      (sides[1] !== null && (toward ? toward === "later" : sides[1] - tick < tick - sides[0]));
    const [before, next] = sides.map((side) => side?.toString() ?? null);
    const move = await this.toPosition(later ? after : after - 1);
    return { ...move, detour: { tick: String(tick), why: "absent", before, after: next } };
  }

  /** @param {number} position */
  async toPosition(position) {
    let [block, line] = [0, position + 1];
    for (const counts = this.source.outline.blocks ?? []; line > counts[block]; ++block) line -= counts[block];
    if (block !== this.block) {
      this.lines = (await unpacked(this.source.blocks[block])).split("\n");
      [this.block, this.line] = [block, -1];
    }
    const crossed = [];
    while (this.line !== line) crossed.push(this.frame(this.line < line ? ++this.line : this.line--));
    return { crossed, frame: this.frame(line) };
  }
}

export class EmbeddedSource {
  /**
   * @param {Element[]} blocks
   * @param {Outline} outline
   */
  constructor(blocks, outline) {
    this.blocks = blocks;
    this.outline = outline;
    this.ticks = new Ticks(outline.ticks);
  }

  /** @param {Element[]} blocks */
  static async open(blocks) {
    return new EmbeddedSource(blocks, JSON.parse(await unpacked(blocks[blocks.length - 1])));
  }

  reel() {
    return new EmbeddedReel(this);
  }

  /**
   * Where a served page sends the question, this one works the same answer out.
   * @template T
   * @param {Question} _question
   * @param {(source: EmbeddedSource) => Promise<T>} workOut
   */
  answer(_question, workOut) {
    return workOut(this);
  }

  /**
   * Shows each of the page's ticks in a range on a film of its own, until `visit` returns true.
   * @param {Stretch} stretch
   * @param {(film: Film) => unknown} visit
   */
  async scan({ first, end }, visit) {
    const [film, reel] = [new Film(this.outline), this.reel()];
    for (let position = this.ticks.positionOf(first); position < this.ticks.positionOf(end); ++position) {
      film.show(await reel.toPosition(position));
      if (visit(film)) return;
    }
  }
}
