// The handles that values hold, at any depth.
import { declaredType, leafTypes } from "./declared.js";
import { own } from "./edit.js";
import { withField } from "./text.js";

/** @type {WeakMap<object, boolean>} */
const knownHolders = new WeakMap();

/** @param {Type | undefined} type */
function canHoldHandles(type) {
  if (typeof type !== "object") return type === "entity";
  if (!knownHolders.has(type)) knownHolders.set(type, leafTypes(type).includes("entity"));
  return knownHolders.get(type);
}

/**
 * Whether an optional of this type has its value in a list, since the value may itself be null.
 * @param {Type} type
 */
export function isBoxed(type) {
  return type === "entity" || (typeof type === "object" && Boolean(type.optional));
}

/**
 * Each with the field that it is in.
 * @param {Type | undefined} type
 * @param {Json} value
 * @param {string} via The path to the value.
 * @returns {{id: string, via: string}[]}
 */
export function handlesInValue(type, value, via = "") {
  if (value === null || value === undefined || !canHoldHandles(type)) return [];
  if (typeof type !== "object") return [{ id: value, via }];
  if (type.optional) return handlesInValue(type.optional, isBoxed(type.optional) ? value[0] : value, via);
  const fields = type.struct ?? type.variant;
  if (fields) return fields.flatMap(({ name, type: inner }) => handlesInValue(inner, own(value, name), withField(via, name)));
  return value.flatMap((/** @type {Json} */ item) => (type.map
    ? [...handlesInValue(type.key, item[0], via), ...handlesInValue(type.map, item[1], via)]
    : handlesInValue(type.list ?? type.array, item, via)));
}

/**
 * Those in an entity's components and payloads.
 * @param {Schema} schema
 * @param {Entity} entity
 */
export function heldHandles(schema, { components = {}, relations = {} }) {
  return [
    ...Object.entries(components).flatMap(([name, value]) =>
      handlesInValue(declaredType(own(schema.components, name)), value, name)),
    ...Object.entries(relations).flatMap(([name, pairs]) =>
      pairs.flatMap(({ value }) => handlesInValue(declaredType(own(schema.relations, name)), value, name))),
  ];
}
