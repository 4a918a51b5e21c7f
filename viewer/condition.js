// What a condition means in one world. It is the meaning that `stele::Condition` gives it.
import { declaredType } from "./declared.js";
import { comparisonAlong, itemCalled } from "./compare.js";
import { own } from "./edit.js";
import { mentionsHandleTest, mentionsTextTest } from "./mentions.js";
import { ConditionProblem, inQuotes } from "./scanner.js";
import { idPattern } from "./syntax.js";
import { caseless } from "./unicode.js";

/** @typedef {import("./syntax.js").Syntax} Syntax */
/** @typedef {import("./compare.js").ValueTest} ValueTest */
/** @typedef {{role: string, name: string, fields: Field[], type: Type}} Declared */
/** @typedef {(entity: Entity, id: string) => boolean} EntityTest A dead target is an entity with nothing. */
/**
 * @typedef {object} Meaning
 * @property {EntityTest} test
 * @property {boolean} [settled] What the resources make of it whatever its other terms give, unless it depends on those.
 * @property {boolean} [onlyResources]
 */

/**
 * Whether an entity has the type, with a value or a pair that passes the test if there is one.
 * @param {Declared} declared
 * @param {ValueTest} [test]
 * @returns {EntityTest}
 */
function holderTest({ role, name }, test = () => true) {
  if (role === "relation") return (entity) => own(entity.relations, name)?.some((pair) => test(pair.value)) ?? false;
  return (entity) => {
    const value = own(entity.components, name);
    return value !== undefined && test(value);
  };
}

/**
 * @param {EntityTest[]} tests
 * @returns {Meaning}
 */
function anyOfTests(tests) {
  return { test: (entity, id) => tests.some((test) => test(entity, id)) };
}

class ConditionReader {
  /**
   * @param {Globals} globals
   * @param {(id: string) => Entity | undefined} entityOf
   */
  constructor({ schema, resources }, entityOf) {
    this.resources = resources;
    this.entityOf = entityOf;
    const byRole = { component: schema.components, relation: schema.relations, resource: schema.resources };
    /** @type {Declared[]} If several roles have a name, the first of them has it. */
    this.declared = Object.entries(byRole).flatMap(([role, named]) =>
      Object.entries(named ?? {}).map(([name, one]) => ({ role, name, fields: one.fields ?? [], type: declaredType(one) })));
  }

  /** @param {string} roles As a message lists them. */
  types(roles) {
    return this.declared.filter(({ role }) => roles.includes(role));
  }

  /**
   * @param {string} name
   * @param {string} roles
   */
  typeCalled(name, roles) {
    return itemCalled(this.types(roles), name, `there is no ${roles}`);
  }

  /**
   * @param {Syntax} syntax
   * @param {boolean} linked Whether it comes after an arrow.
   * @returns {Meaning}
   */
  meaning(syntax, linked) {
    switch (syntax.kind) {
    case "word": return this.word(syntax.word, linked);
    case "has:": return this.has(syntax.word.text);
    case "id:": return this.word({ text: syntax.word.text, quoted: false }, true);
    case "comparison": return this.comparison(syntax);
    case "->":
    case "<-": return this.arrow(syntax.kind, this.typeCalled(syntax.relation, "relation").name, syntax.operand);
    default: return this.combined(syntax.kind, syntax.operands.map((operand) => this.meaning(operand, linked)));
    }
  }

  /**
   * @param {"all" | "any" | "not"} kind
   * @param {Meaning[]} operands
   * @returns {Meaning}
   */
  combined(kind, operands) {
    const onlyResources = operands.every((operand) => operand.onlyResources);
    if (kind === "not") {
      const [{ test, settled }] = operands;
      return { test: (entity, id) => !test(entity, id), settled: settled === undefined ? settled : !settled, onlyResources };
    }
    // One operand with this value decides the whole.
    const decisive = kind === "any";
    const outcomes = operands.map(({ settled }) => settled);
    return {
      test: (entity, id) => operands.some(({ test }) => test(entity, id) === decisive) === decisive,
      settled: outcomes.includes(decisive) ? decisive : outcomes.includes(undefined) ? undefined : !decisive,
      onlyResources,
    };
  }

  /**
   * @param {"->" | "<-"} kind
   * @param {string} relation
   * @param {Syntax} operand
   * @returns {Meaning}
   */
  arrow(kind, relation, operand) {
    const { test } = this.meaning(operand, true);
    /** @type {Map<string, boolean>} Each far end is tested once, so that arrows within arrows take linear time. */
    const known = new Map();
    const passes = (/** @type {string} */ id) => {
      const answer = known.get(id) ?? test(this.entityOf(id) ?? {}, id);
      known.set(id, answer);
      return answer;
    };
    if (kind === "<-") return { test: (entity) => own(entity.sources, relation)?.some(passes) ?? false };
    return { test: (entity) => own(entity.relations, relation)?.some((pair) => passes(pair.target)) ?? false };
  }

  /** @param {string} text */
  has(text) {
    const roles = "component or relation";
    const { name } = this.typeCalled(text, roles);
    return anyOfTests(this.types(roles).filter((one) => one.name === name).map((one) => holderTest(one)));
  }

  /**
   * @param {import("./syntax.js").Comparison} comparison
   * @returns {Meaning}
   */
  comparison({ role, path: [first, ...steps], operator, value }) {
    const declared = this.typeCalled(first.text, role || "component, relation or resource");
    const test = comparisonAlong(declared.type, steps, { operator, value, label: declared.name });
    if (declared.role !== "resource") return { test: holderTest(declared, test) };
    const settled = test(own(this.resources, declared.name));
    return { test: () => settled, settled, onlyResources: true };
  }

  /**
   * Whether it starts as `Health.hp` does. Then it is what remains of a comparison that this language does not have,
   * such as `Health.hp between 1 and 5`.
   * @param {string} text
   */
  startsWithField(text) {
    return this.declared.some(({ name, fields }) => text.startsWith(`${caseless(name)}.`) && fields.some((field) => {
      const path = `${caseless(name)}.${caseless(field.name)}`;
      return text.startsWith(path) && !/^\w/.test(text.slice(path.length));
    }));
  }

  /**
   * @param {import("./scanner.js").Word} written
   * @param {boolean} linked
   */
  word(written, linked) {
    /** @type {EntityTest[]} */
    const tests = [];
    /** @type {(declared: Declared, test: ValueTest | undefined) => void} */
    const add = (declared, test) => {
      if (test) tests.push(holderTest(declared, test));
    };
    const matches = idPattern(written.text);
    if (matches) {
      tests.push((_, id) => matches(id));
      if (!linked) for (const one of this.types("component or relation")) add(one, mentionsHandleTest(one.type, matches));
      if (!written.quoted && (linked || written.text.includes("v"))) return anyOfTests(tests);
    }
    const text = caseless(written.text);
    if (!written.quoted && this.startsWithField(text)) {
      throw new ConditionProblem(
        `${inQuotes(written.text)} needs =, !=, <, <=, > or >= and a value; quote it to find it as text`);
    }
    for (const one of this.types("component")) {
      add(one, caseless(one.name).includes(text) ? () => true : mentionsTextTest(one.type, text));
    }
    return anyOfTests(tests);
  }
}

/**
 * It is good for as long as the world stays as it is. It throws a `ConditionProblem`.
 * @param {Syntax} syntax
 * @param {Globals} globals
 * @param {(id: string) => Entity | undefined} entityOf
 */
export function conditionMeaning(syntax, globals, entityOf) {
  return new ConditionReader(globals, entityOf).meaning(syntax, false);
}
