// The small pieces of a condition: spaces, keywords, words, quotes and paths.

/** @typedef {{text: string, quoted: boolean}} Word Its text has no quotes, and `quoted` says whether any of it had. */

/** What is wrong with a condition. */
export class ConditionProblem extends Error {}

/**
 * A user's text for a message.
 * @param {string} text
 */
export function inQuotes(text) {
  return JSON.stringify(text.length > 80 ? `${text.slice(0, 80)}...` : text);
}

/** @param {Word} word */
export function isMissingWord(word) {
  return !word.text && !word.quoted;
}

/** A place in a condition. To look ahead, read from a copy. */
export class ConditionScanner {
  /** @param {string} rest */
  constructor(rest) {
    this.rest = rest;
  }

  copy() {
    return new ConditionScanner(this.rest);
  }

  /**
   * Takes what the pattern matches, and gives it.
   * @param {RegExp} pattern It starts with `^`.
   */
  take(pattern) {
    const [taken = ""] = pattern.exec(this.rest) ?? [];
    this.rest = this.rest.slice(taken.length);
    return taken;
  }

  skipSpaces() {
    return this.take(/^[ \t\n\r\u00a0\u3000]+/);
  }

  /**
   * In any case, but only as a whole word.
   * @param {string} keyword
   */
  takeKeyword(keyword) {
    return this.take(new RegExp(`^${keyword}(?=$|[ \t\n\r\u00a0\u3000()"])`, "i")) && keyword;
  }

  /** All of `<`, `>`, `=` and `!` that come next, if they start as an operator does. */
  takeOperator() {
    return this.take(/^(?:[<>=]|!=)[<>=!]*/);
  }

  atWordEnd() {
    return /^(?:$|[ \t\n\r\u00a0\u3000()<>=]|!=|->|&&|\|\|)/.test(this.rest);
  }

  /**
   * It is empty and not quoted if no word comes next.
   * @param {string} stops More characters that end it.
   * @returns {Word}
   */
  word(stops = "") {
    const atEnd = () => this.atWordEnd() || stops.includes(this.rest[0]);
    if (/^[“‘]/.test(this.rest)) throw new ConditionProblem("curly quotes do not quote; use straight ones");
    const word = { text: "", quoted: this.rest[0] === "'" };
    if (word.quoted) {
      word.text = this.quotation(false);
      if (!atEnd()) throw new ConditionProblem("a quote inside quotes is written twice, as in 'O''Brien'");
    }
    while (!atEnd()) {
      if (this.rest[0] === "\"") word.quoted = true;
      word.text += this.rest[0] === "\"" ? this.quotation(false) : this.take(/^./s);
    }
    return word;
  }

  /** @param {boolean} withEscapes Those that diffs write. Any other backslash stands for itself. */
  quotation(withEscapes) {
    const mark = this.take(/^./);
    let text = "";
    while (this.rest) {
      const escaped = withEscapes && this.take(/^\\(?:["\\ntr]|u(?![dD][89a-fA-F])[\da-fA-F]{4})/);
      const next = escaped ? JSON.parse(`"${escaped}"`) : this.take(/^./s);
      if (!escaped && next === mark) {
        if (this.rest[0] !== mark) return text;
        this.take(/^./);
      }
      text += next;
    }
    throw new ConditionProblem("a quote is not closed");
  }

  /** The JSON array or object that comes next, or "" if it does not end. */
  json() {
    let depth = 0;
    for (const token of this.rest.matchAll(/"(?:\\.|[^"\\])*"?|[[\]{}]/gs)) {
      if ("[{".includes(token[0])) ++depth;
      if ("]}".includes(token[0]) && --depth === 0) {
        const text = this.rest.slice(0, Number(token.index) + 1);
        this.rest = this.rest.slice(text.length);
        return text;
      }
    }
    return "";
  }

  /** What lies between `[` and `]`, or else a missing word. */
  bracketed() {
    this.skipSpaces();
    const step = this.rest[0] === "\"" ? { text: this.quotation(true), quoted: true }
      : /^[[{]/.test(this.rest) ? { text: this.json(), quoted: false } : this.word("]");
    this.skipSpaces();
    return this.take(/^\]/) ? step : { text: "", quoted: false };
  }

  /** Nothing unless a well-formed path comes next. */
  path() {
    try {
      const steps = [this.word(".[]")];
      while (!isMissingWord(steps[steps.length - 1])) {
        if (this.atWordEnd()) return steps;
        const opening = this.take(/^[.[]/);
        if (!opening) break;
        steps.push(opening === "[" ? this.bracketed() : this.word(".[]"));
      }
    } catch (error) {
      if (!(error instanceof ConditionProblem)) throw error;
    }
    return undefined;
  }
}
