// Comparisons such as `Health.hp<10`, which go by the type that the schema gives the field.
import { own } from "./edit.js";
import { ConditionProblem, inQuotes } from "./scanner.js";
import { idPattern } from "./syntax.js";
import { exactNumber, isNumeric, plainText } from "./text.js";
import { caseless, codePointOrder, normalizedText } from "./unicode.js";

/** @typedef {import("./scanner.js").Word} Word */
/** @typedef {(value: Json) => boolean} ValueTest */
/** @typedef {{operator: string, value: Word, label: string}} Wanted The right-hand side, and what messages call the left. */

/** @type {Record<string, (order: number) => boolean>} The order is NaN for values that have none. */
const passesOperator = {
  "=": (order) => order === 0,
  "==": (order) => order === 0,
  "!=": (order) => order !== 0,
  "<": (order) => order < 0,
  "<=": (order) => order <= 0,
  ">": (order) => order > 0,
  ">=": (order) => order >= 0,
};

/**
 * The position of the first name that is written so, or else of the first that differs only in case, or else -1.
 * @param {string[]} names
 * @param {string} text
 */
function positionOfName(names, text) {
  if (names.includes(text)) return names.indexOf(text);
  const wanted = caseless(text);
  const alike = names.filter((name) => caseless(name) === wanted);
  if (new Set(alike).size > 1) throw new ConditionProblem(`${inQuotes(text)} could be several names; write it in its own case`);
  return names.indexOf(alike[0]);
}

/**
 * The item with that name, which must be there.
 * @template {{name: string}} T
 * @param {T[]} items
 * @param {string} text
 * @param {string} complaint
 */
export function itemCalled(items, text, complaint) {
  const item = items[positionOfName(items.map(({ name }) => name), text)];
  if (!item) throw new ConditionProblem(`${complaint} ${inQuotes(text)}`);
  return item;
}

/**
 * What an optional holds, given that it is not empty.
 * @param {Type} held
 * @param {Json} value
 */
export function heldByOptional(held, value) {
  return held === "entity" || (typeof held === "object" && held.optional) ? value[0] : value;
}

/**
 * Whole numbers are exact. Nothing if the text is no number.
 * @param {string} text
 */
function numberInCondition(text) {
  const size = text.replace(/^[+-]/, "");
  const negative = text[0] === "-";
  if (/^nan$/i.test(size)) return NaN;
  if (/^inf(?:inity)?$/i.test(size)) return negative ? -Infinity : Infinity;
  if (/^(?:\d+|0x0*[\da-f]{1,16})$/i.test(size)) return negative ? -BigInt(size) : BigInt(size);
  return /^(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i.test(size) ? Number(text) : undefined;
}

/** @param {Wanted} wanted */
function wantsNull({ value }) {
  return !value.quoted && /^null$/i.test(value.text);
}

/**
 * Whether the operator is `=`. It must be that or `!=`, since `what` has no order.
 * @param {Wanted} wanted
 * @param {string} what
 */
function wantsSame({ operator }, what) {
  if (/[<>]/.test(operator)) throw new ConditionProblem(`${what} has no order; use = or !=`);
  return operator !== "!=";
}

/**
 * @param {boolean} isFloat
 * @param {Wanted} wanted
 * @returns {ValueTest}
 */
function numberComparison(isFloat, wanted) {
  const written = numberInCondition(wanted.value.text);
  if (written === undefined) throw new ConditionProblem(`${wanted.label} is a number, and ${inQuotes(wanted.value.text)} is not`);
  if (Number.isNaN(written)) {
    const same = wantsSame(wanted, "nan");
    return (value) => Number.isNaN(exactNumber(value)) === same;
  }
  const pivot = isFloat || Number.isSafeInteger(Number(written)) ? Number(written) : written;
  const passes = passesOperator[wanted.operator];
  return (value) => {
    const number = exactNumber(value);
    return passes(number < pivot ? -1 : number > pivot ? 1 : Number.isNaN(number) ? NaN : 0);
  };
}

/**
 * Names go by their order in the schema, and numbers by their value.
 * @param {string[]} names
 * @param {Json[]} values
 * @param {Wanted} wanted
 * @returns {ValueTest}
 */
function enumComparison(names, values, wanted) {
  const positions = new Map(names.map((name, position) => [name, position]));
  const named = positionOfName(names, wanted.value.text);
  if (named >= 0) {
    const pivot = values.indexOf(values[named]);
    const passes = passesOperator[wanted.operator];
    return (value) => passes((typeof value === "number" ? NaN : positions.get(String(value)) ?? NaN) - pivot);
  }
  if (numberInCondition(wanted.value.text) === undefined) {
    throw new ConditionProblem(`${wanted.label} has no value ${inQuotes(wanted.value.text)}`);
  }
  const test = numberComparison(false, wanted);
  return (value) => test(typeof value === "number" ? value : values[positions.get(String(value)) ?? -1] ?? value);
}

/**
 * @param {Wanted} wanted
 * @returns {ValueTest}
 */
function handleComparison(wanted) {
  const same = wantsSame(wanted, wanted.label);
  if (wantsNull(wanted)) return (value) => (value === null) === same;
  const matches = idPattern(wanted.value.text);
  if (!matches) throw new ConditionProblem(`${wanted.label} is a handle, and ${inQuotes(wanted.value.text)} is not`);
  return (value) => value !== null && matches(value) === same;
}

/**
 * At the end of the path.
 * @param {Type} type
 * @param {Wanted} wanted
 * @returns {ValueTest}
 */
function wholeComparison(type, wanted) {
  if (isNumeric(type)) return numberComparison(type === "f32" || type === "f64", wanted);
  if (type === "bool") return enumComparison(["false", "true"], [0, 1], wanted);
  if (type === "entity") return handleComparison(wanted);
  if (typeof type === "string") {
    const text = normalizedText(wanted.value.text);
    return (value) => passesOperator[wanted.operator](codePointOrder(normalizedText(value), text));
  }
  if (type.enum) return enumComparison(type.enum, type.values ?? [...type.enum.keys()], wanted);
  if (type.variant) {
    const same = wantsSame(wanted, wanted.label);
    const { name } = itemCalled(type.variant, wanted.value.text, `${wanted.label} has no alternative`);
    return (value) => Object.hasOwn(value, name) === same;
  }
  if (type.struct?.length === 0) throw new ConditionProblem(`${wanted.label} has no fields to compare`);
  throw new ConditionProblem(`${wanted.label} has parts; compare one of them`);
}

/**
 * A key that has parts is written as JSON, as in a diff.
 * @param {Type} type
 * @param {Word} key
 * @param {string} label
 * @returns {ValueTest}
 */
function mapKeyTest(type, key, label) {
  if (key.quoted || !/^[[{]/.test(key.text)) {
    return comparisonAlong(type, [], { operator: "=", value: key, label: `a key of ${label}` });
  }
  try {
    const json = JSON.stringify(JSON.parse(key.text));
    return (value) => JSON.stringify(value) === json;
  } catch {
    return () => false;
  }
}

/**
 * What the path does not lead to in a value passes nothing.
 * @param {Type} type
 * @param {Word[]} steps
 * @param {Wanted} wanted
 * @returns {ValueTest}
 */
export function comparisonAlong(type, steps, wanted) {
  /** @type {Exclude<Type, string>} */
  const { optional, struct, variant, list, array, size = 2 ** 32, map, key } = typeof type === "string" ? {} : type;
  if (optional && !steps.length && wantsNull(wanted)) {
    const same = wantsSame(wanted, "null");
    return (value) => (value === null || (optional === "entity" && value[0] === null)) === same;
  }
  if (optional) {
    const test = comparisonAlong(optional, steps, wanted);
    return (value) => value !== null && test(heldByOptional(optional, value));
  }
  if (!steps.length) return wholeComparison(type, wanted);

  const [step, ...rest] = steps;
  /** @type {(inner: Type, name: string) => ValueTest} */
  const within = (inner, name) => comparisonAlong(inner, rest, { ...wanted, label: wanted.label + name });
  if (map && key) {
    const isKey = mapKeyTest(key, step, wanted.label);
    const test = within(map, `[${plainText(step.text)}]`);
    return (/** @type {Json[]} */ entries) => entries.some((entry) => isKey(entry[0]) && test(entry[1]));
  }
  const element = list ?? array;
  if (element) {
    const index = /^\d+$/.test(step.text) ? Number(step.text) : Infinity;
    if (index >= size) throw new ConditionProblem(`${wanted.label} has no element ${inQuotes(step.text)}`);
    const test = within(element, `[${index}]`);
    return (value) => index < value.length && test(value[index]);
  }
  const field = itemCalled(struct ?? variant ?? [], step.text, `${wanted.label} has no field`);
  const test = within(field.type, `.${field.name}`);
  return (value) => own(value, field.name) !== undefined && test(value[field.name]);
}
