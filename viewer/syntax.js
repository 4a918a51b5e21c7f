// A condition as it was written, before its names are looked up.
//
// lib/src/transform/condition/syntax.cpp has the grammar, and tests/viewer/conditions.txt holds the cases that both
// must pass. docs/conditions.md has the rules.
import { ConditionProblem, ConditionScanner, inQuotes, isMissingWord } from "./scanner.js";

/** @typedef {import("./scanner.js").Word} Word */
/** @typedef {{kind: "comparison", role: string, path: Word[], operator: string, value: Word}} Comparison */
/**
 * @typedef {{kind: "all" | "any" | "not", operands: Syntax[]} | {kind: "word" | "has:" | "id:", word: Word}
 *   | {kind: "->" | "<-", relation: string, operand: Syntax} | Comparison} Syntax
 */

const maxConditionNesting = 64;
const maxConditionTerms = 1000;

/**
 * The test of an id against `12v0`, or against `12` or `12v` for any generation. Nothing if the text is none of these.
 * @param {string} text
 * @returns {((id: string) => boolean) | undefined}
 */
export function idPattern(text) {
  const [, index, generation] = /^([1-9]\d*)(?:v(0|[1-9]\d*)?)?$/.exec(text) ?? [];
  if (!index || Number(index) >= 2 ** 32 || Number(generation) >= 2 ** 32) return undefined;
  const prefix = `${index}v`;
  return generation ? (id) => id === text : (id) => id.startsWith(prefix);
}

class ConditionParser {
  /** @param {string} text */
  constructor(text) {
    this.in = new ConditionScanner(text);
    this.depth = 0;
    this.terms = 0;
  }

  whole() {
    const syntax = this.any("");
    if (this.in.rest) throw this.unopened();
    return syntax;
  }

  unopened() {
    return new ConditionProblem("a \")\" has no \"(\" before it");
  }

  takeOr(from = this.in) {
    return from.take(/^\|\|/) || from.takeKeyword("or");
  }

  takeAnd(from = this.in) {
    return from.take(/^&&/) || from.takeKeyword("and");
  }

  /** The `and` or `or` that comes next, or "". */
  nextJoiner() {
    return this.takeOr(this.in.copy()) || this.takeAnd(this.in.copy());
  }

  atClose() {
    return !this.in.rest || this.in.rest[0] === ")";
  }

  /**
   * @param {string} after Here and below, what came just before, for messages.
   * @returns {Syntax}
   */
  any(after) {
    const operands = [this.all(after)];
    for (let joiner = this.takeOr(); joiner; joiner = this.takeOr()) operands.push(this.all(joiner));
    return operands.length === 1 ? operands[0] : { kind: "any", operands };
  }

  /**
   * @param {string} after
   * @returns {Syntax}
   */
  all(after) {
    const operands = [this.unary(after)];
    while (!this.atClose() && !this.takeOr(this.in.copy())) operands.push(this.unary(this.takeAnd()));
    return operands.length === 1 ? operands[0] : { kind: "all", operands };
  }

  /**
   * It takes the spaces on both sides.
   * @param {string} after
   */
  unary(after) {
    this.in.skipSpaces();
    const joiner = this.nextJoiner();
    if (joiner || this.atClose()) {
      if (after) throw new ConditionProblem(`"${after}" needs a condition after it`);
      if (joiner) throw new ConditionProblem(`"${joiner}" needs a condition before it`);
      throw this.in.rest ? this.unopened() : new ConditionProblem("the condition is empty");
    }
    if (this.depth > maxConditionNesting) throw new ConditionProblem(`the condition nests more than ${maxConditionNesting} deep`);
    ++this.depth;
    const syntax = this.nested();
    --this.depth;
    this.in.skipSpaces();
    return syntax;
  }

  /** @returns {Syntax} */
  nested() {
    const not = this.in.takeKeyword("not") || this.in.take(/^!(?!=)/);
    if (not) return { kind: "not", operands: [this.unary(not)] };
    if (!this.in.take(/^\(/)) return this.term();
    const inner = this.any("(");
    if (!this.in.take(/^\)/)) throw new ConditionProblem("a \"(\" is not closed");
    return inner;
  }

  /** @returns {Syntax} */
  term() {
    if (++this.terms > maxConditionTerms) throw new ConditionProblem(`the condition has more than ${maxConditionTerms} terms`);
    const prefix = this.in.take(/^(?:has|id):/i).toLowerCase();
    if (prefix === "has:" || prefix === "id:") return this.prefixed(prefix);

    const start = this.in.copy();
    const role = this.in.take(/^(?:resource|relation):/i).toLowerCase().slice(0, -1);
    const path = this.in.path();
    if (path) {
      this.in.skipSpaces();
      // With more steps, as in `Position.x<-5`, it is a comparison.
      const arrow = path.length === 1 && this.in.take(/^(?:->|<-)/);
      if (arrow === "->" || arrow === "<-") return { kind: arrow, relation: path[0].text, operand: this.unary(arrow) };
      const operator = this.in.takeOperator();
      if (operator) return { kind: "comparison", role, path, operator, value: this.valueAfter(operator) };
    }
    this.in = start;
    return { kind: "word", word: this.plainWord() };
  }

  /** @param {"has:" | "id:"} kind */
  prefixed(kind) {
    const word = this.in.word();
    if (kind === "id:" && !idPattern(word.text)) throw new ConditionProblem("\"id:\" needs an id after it, such as 12v0");
    if (isMissingWord(word)) throw new ConditionProblem(`"${kind}" needs a name after it`);
    return { kind, word };
  }

  /** @param {string} operator */
  valueAfter(operator) {
    if (!/^(?:[<>=]|[<>=!]=)$/.test(operator)) {
      throw new ConditionProblem(`${inQuotes(operator)} is not an operator; use =, !=, <, <=, > or >=`);
    }
    const value = this.in.skipSpaces() && this.nextJoiner() ? undefined : this.in.word();
    if (!value || isMissingWord(value)) throw new ConditionProblem(`"${operator}" needs a value after it`);
    if (this.in.rest[0] === "(") throw new ConditionProblem("a value with \"(\" in it needs quotes");
    return value;
  }

  /** It is also where an operator ends up that has no path before it. */
  plainWord() {
    if (this.in.take(/^->/)) throw new ConditionProblem("\"->\" needs the name of a relation before it");
    const operator = this.in.takeOperator();
    if (operator) throw new ConditionProblem(`${inQuotes(operator)} needs a field before it, as in Health.hp<10`);
    const half = this.in.take(/^[&|]/);
    if (half) throw new ConditionProblem(`"${half}" is not an operator; use && or ||`);
    const word = this.in.word();
    if (!word.text) throw new ConditionProblem("there is no text between the quotes");
    return word;
  }
}

/**
 * It throws a `ConditionProblem`.
 * @param {string} text
 */
export function parseCondition(text) {
  return new ConditionParser(text).whole();
}
