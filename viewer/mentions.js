// The tests of a condition that look at every part of a value.
import { heldByOptional } from "./compare.js";
import { leafTypes } from "./declared.js";
import { own } from "./edit.js";
import { caseless } from "./unicode.js";

/** @typedef {import("./compare.js").ValueTest} ValueTest */

/**
 * Whether any string, number, handle or enum in a value passes the test for its type.
 * @param {Type} whole
 * @param {(leaf: Type) => ValueTest | undefined} testFor
 * @returns {ValueTest | undefined} Nothing if no value of the type can pass.
 */
function anyLeafTest(whole, testFor) {
  const tests = new Map(leafTypes(whole).map((leaf) => [leaf, testFor(leaf)]));
  /** @type {Map<Type, boolean>} */
  const hopeful = new Map();
  const canPass = (/** @type {Type} */ type) =>
    hopeful.get(type) ?? hopeful.set(type, leafTypes(type).some((leaf) => tests.get(leaf))).get(type);
  /** @type {(type: Type, value: Json) => boolean} It follows the value, since a recursive type has no end. */
  const passes = (type, value) => {
    if (value === undefined || !canPass(type)) return false;
    if (typeof type === "string" || type.enum) return Boolean(tests.get(type)?.(value));
    const { optional, struct, variant, list, array, map, key } = type;
    if (optional) return value !== null && passes(optional, heldByOptional(optional, value));
    const element = list ?? array;
    if (element) return value.some((/** @type {Json} */ item) => passes(element, item));
    if (map && key) return value.some((/** @type {Json} */ entry) => passes(key, entry[0]) || passes(map, entry[1]));
    return (struct ?? variant ?? []).some((field) => passes(field.type, own(value, field.name)));
  };
  return canPass(whole) ? (value) => passes(whole, value) : undefined;
}

/**
 * Whether a string or an enum's name in a value contains the text.
 * @param {Type} type
 * @param {string} text It is `caseless`.
 */
export function mentionsTextTest(type, text) {
  const contains = (/** @type {Json} */ value) => caseless(value).includes(text);
  return anyLeafTest(type, (leaf) => {
    if (typeof leaf === "string") return leaf === "string" ? contains : undefined;
    const names = new Set(leaf.enum?.filter(contains));
    return names.size ? (value) => names.has(value) : undefined;
  });
}

/**
 * The same for a handle in a value.
 * @param {Type} type
 * @param {(id: string) => boolean} matches
 */
export function mentionsHandleTest(type, matches) {
  return anyLeafTest(type, (leaf) => (leaf === "entity" ? (value) => value !== null && matches(value) : undefined));
}
