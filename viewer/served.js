// The data of a served page: the answers of lib/src/view/journal/viewer.cpp.

/**
 * The lines of an answer. An error in it, or a server that has gone, is thrown.
 * @param {Question} question
 * @returns {Promise<Json[]>}
 */
async function answerLines(question) {
  const members = Object.entries(question).map(([key, value]) => [key, String(value)]);
  const asked = `ask?${new URLSearchParams({ q: JSON.stringify(Object.fromEntries(members)) })}`;
  const response = await fetch(asked).catch(() => Promise.reject(new Error("the server does not answer")));
  if (response.status === 414) throw new Error("the question is too long for the server");
  if (!response.ok) throw new Error(`the server answers with status ${response.status}`);
  const lines = (await response.text()).split("\n").map((line) => JSON.parse(line));
  if (lines[0]?.error) throw new Error(lines[0].error);
  return lines;
}

class ServedReel {
  constructor() {
    /** The server's name for the world that it sent last, from which it sends only what differs. */
    this.have = "";
  }

  /**
   * @param {bigint} tick
   * @param {Toward} toward
   * @returns {Promise<Move>}
   */
  async to(tick, toward) {
    const [head, ...crossed] = await answerLines({ ask: "frames", tick, toward, have: this.have });
    this.have = head.have;
    return { crossed, frame: crossed[crossed.length - 1], detour: head.detour ?? undefined };
  }
}

export class ServedSource {
  /** @param {Outline} outline As it was when the page opened. */
  constructor(outline) {
    this.outline = outline;
  }

  static async open() {
    return new ServedSource((await answerLines({ ask: "outline" }))[0]);
  }

  /**
   * @param {Question} question
   * @returns {Promise<Json>}
   */
  async answer(question) {
    return (await answerLines(question))[0];
  }

  reel() {
    return new ServedReel();
  }
}
