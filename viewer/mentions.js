// The tests of a condition that look at every part of a value.
import { heldByOptional } from "./compare.js";
import { own } from "./edit.js";
import { caseless } from "./unicode.js";

/** @typedef {import("./compare.js").ValueTest} ValueTest */

/**
 * Whether any string, number, handle or enum in a value passes the test for its type.
 * @param {Type} type
 * @param {(leaf: Type) => ValueTest | undefined} testFor
 * @returns {ValueTest | undefined} Nothing if no value of the type can pass.
 */
function anyLeafTest(type, testFor) {
  if (typeof type === "string" || type.enum) return testFor(type);
  const { optional, struct, variant, list, array, map, key } = type;
  const element = optional ?? list ?? array;
  if (element) {
    const test = anyLeafTest(element, testFor);
    if (!test) return undefined;
    return optional ? (value) => value !== null && test(heldByOptional(optional, value)) : (value) => value.some(test);
  }
  // An entry of a map is a key and a value, in a list.
  if (map && key) return anyLeafTest({ list: { struct: [{ name: "0", type: key }, { name: "1", type: map }] } }, testFor);
  const parts = (struct ?? variant ?? []).flatMap((field) => {
    const test = anyLeafTest(field.type, testFor);
    return test ? [{ name: field.name, test }] : [];
  });
  if (!parts.length) return undefined;
  return (value) => parts.some(({ name, test }) => own(value, name) !== undefined && test(value[name]));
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
