// The numbers of a schema that can be a position or a size, and what their names say about them.
import { isNumeric, withField } from "./text.js";

/**
 * @typedef {{name: string, path: (string | number)[], whole: boolean}} Axis A number in an entity's components.
 * @typedef {object} Vector
 * @property {string} name
 * @property {Axis[]} axes
 * @property {number} rank How sure its name makes it. At 0 it is offered, but is never the default.
 * @typedef {Vector & {factor: number, centred: boolean, round: boolean}} Size
 * @typedef {{positions: Vector[], sizes: Size[], numbers: Axis[]}} Vectors
 */

const placeWords = /\b(pos|position|translation|translate|loc|location|origin|coords?|coordinates|center|centre|transform)\b/;
const measureWords = /\b(size|extents?|dimensions?|half|scale)\b/;
const otherWords = /\b(vel|velocity|speed|rot|rotation|orientation|quat|dir|direction|normal|force|accel\w*|colou?r|tint|uv)\b/;
const bodyWords = /\b(size|extents?|dimensions?|bounds|box|aabb|hitbox|rect|rectangle|collider|body|shape|room|area|zone)\b/;
const pictureWords = /\b(texture|image|sprite|atlas|bitmap|font|text|window|screen|viewport|camera|grid|tilemap|scale)\b/;

/** @param {string | number} name In any style of case. */
function spacedWords(name) {
  return String(name).replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[^a-z]+/gi, " ").toLowerCase();
}

/**
 * Every part of a value that all such values have, with the value itself first.
 * @param {Type} given
 * @param {string} name
 * @param {Axis["path"]} path
 * @returns {{name: string, path: Axis["path"], type: Type}[]}
 */
function fixedParts(given, name, path) {
  const type = (typeof given === "object" && given.optional) || given;
  const self = { name, path, type };
  if (typeof type === "string") return [self];
  const { array, size = 0, struct = [] } = type;
  // A long array is a table of data, and arrays nested deeply would multiply.
  const listed = array && size <= 16 && path.filter((step) => typeof step === "number").length < 2;
  const elements = listed ? Array.from({ length: size }, (_, i) => fixedParts(array, `${name}[${i}]`, [...path, i])) : [];
  const members = struct.map((field) => fixedParts(field.type, withField(name, field.name), [...path, field.name]));
  return [self, ...elements.flat(), ...members.flat()];
}

/**
 * The members of a struct that match these patterns, as the axes x, y, z and w.
 * @param {Field[]} fields
 * @param {Axis["path"]} path
 * @param {RegExp[]} patterns
 * @returns {Axis[]}
 */
function memberAxes(fields, path, patterns) {
  return patterns.flatMap((pattern, index) => {
    const field = fields.find(({ name, type }) => isNumeric(type) && pattern.test(name));
    return field ? [{ name: "xyzw"[index], path: [...path, field.name], whole: /^[iu]/.test(String(field.type)) }] : [];
  });
}

/**
 * The axes of a struct with an x and a y, of a short array, or of the translation of a 4 by 4 matrix.
 * @param {Type} type
 * @param {Axis["path"]} path
 * @returns {Axis[]}
 */
function axesOfType(type, path) {
  if (typeof type === "string") return [];
  const { array, size = 0, struct } = type;
  if (struct) {
    const axes = memberAxes(struct, path, [/^x$/i, /^y$/i, /^z$/i, /^w$/i]);
    // Beside an `h`, or with no `z`, a `w` is a width.
    return axes.length === 4 && !struct.some(({ name }) => /^h$/i.test(name)) ? axes : axes.filter(({ name }) => name !== "w");
  }
  if (!array) return [];
  if (!isNumeric(array)) {
    const column = size === 4 ? axesOfType(array, [...path, 3]) : [];
    return column.length === 4 ? column.slice(0, 3) : [];
  }
  const indices = size === 16 && /^f/.test(String(array)) ? [12, 13, 14] : size <= 4 ? [0, 1, 2, 3].slice(0, size) : [];
  return indices.map((index, axis) => ({ name: "xyzw"[axis], path: [...path, index], whole: /^[iu]/.test(String(array)) }));
}

/** @param {Axis["path"]} path */
function rankAsPosition(path) {
  const words = path.map(spacedWords);
  const says = (/** @type {string} */ one) => (otherWords.test(one) || measureWords.test(one) ? 0 : placeWords.test(one) ? 2 : 1);
  // The innermost name that says anything decides: `Transform.scale` is no position.
  const rank = words.map(says).filter((one) => one !== 1).pop() ?? 1;
  if (rank < 2) return rank;
  return rank + Number(says(words[words.length - 1]) === 2) + 2 * Number(/\b(world|global)\b/.test(words.join(" ")));
}

/**
 * @param {string} name
 * @param {Type} type
 * @param {Axis["path"]} path
 * @returns {Size[]}
 */
function sizesIn(name, type, path) {
  const words = path.map(spacedWords).join(" ");
  const fields = (typeof type === "object" && type.struct) || [];
  const vector = axesOfType(type, path);
  const rank = Number((bodyWords.test(words) || placeWords.test(words)) && !pictureWords.test(words));
  const sides = memberAxes(fields, path, [/^(width|w)$/i, /^(height|h)$/i, /^(depth|d)$/i]);
  const [radius] = memberAxes(fields, path, [/^radius$/i]);
  const sizes = [];
  if (sides.length > 1) {
    // A rectangle that has its own x and y is a box, whatever it is called.
    const own = Number(vector.length > 1 && !pictureWords.test(words));
    sizes.push({ name, axes: sides, rank: rank || own, factor: 1, centred: sides.length > 2, round: false });
  } else if (vector.length > 1 && measureWords.test(words)) {
    const half = /\b(half|extents)\b/.test(words);
    sizes.push({ name, axes: vector, rank, factor: half ? 2 : 1, centred: half || vector.length > 2, round: false });
  }
  if (radius) {
    const axes = [..."xyz"].map((axis) => ({ ...radius, name: axis }));
    sizes.push({ name: withField(name, String(radius.path[path.length])), axes, rank, factor: 2, centred: true, round: true });
  }
  return sizes;
}

/**
 * @param {Schema} schema
 * @returns {Vectors}
 */
function findVectors(schema) {
  const parts = Object.entries(schema.components ?? {})
    .flatMap(([name, { fields = [] }]) => fixedParts({ struct: fields }, withField("", name), [name]));
  const unlisted = parts.filter(({ path }) => path.every((step) => typeof step === "string"));
  return {
    positions: unlisted.map(({ name, type, path }) => ({ name, axes: axesOfType(type, path), rank: rankAsPosition(path) }))
      .filter(({ axes }) => axes.length > 1),
    sizes: unlisted.flatMap(({ name, type, path }) => sizesIn(name, type, path)),
    numbers: parts.filter(({ type }) => isNumeric(type))
      .map(({ name, type, path }) => ({ name, path, whole: /^[iu]/.test(String(type)) })),
  };
}

/** @type {{version: number, schema: string, vectors: Vectors}} */
const knownVectors = { version: -1, schema: "", vectors: { positions: [], sizes: [], numbers: [] } };

/**
 * The same object until the schema changes.
 * @param {import("./film.js").Film} film
 */
export function vectorsOf({ version, globals }) {
  const schema = version === knownVectors.version ? knownVectors.schema : JSON.stringify(globals.schema);
  if (schema !== knownVectors.schema) knownVectors.vectors = findVectors(globals.schema);
  return Object.assign(knownVectors, { version, schema }).vectors;
}

/**
 * Undefined if the entity lacks it, and NaN if it is infinite.
 * @param {Entity | undefined} entity
 * @param {Axis} axis
 */
export function readAxis(entity, { path }) {
  /** @type {Json} */
  let value = entity?.components;
  if (!value || !Object.hasOwn(value, path[0])) return undefined;
  for (let step = 0; step < path.length; ++step) value = value?.[path[step]];
  return typeof value === "number" ? value : typeof value === "string" ? Number(value) : undefined;
}
