// Values as text.

/**
 * A string of the JSON form, with what cannot be seen, or would reorder the line, escaped.
 * @param {Json} value
 * @returns {string}
 */
export function plainText(value) {
  if (typeof value?.bytes === "string") {
    return value.bytes.replace(/../g, (/** @type {string} */ hex) =>
      (hex >= "20" && hex < "7f" ? String.fromCharCode(parseInt(hex, 16)) : `\\x${hex}`));
  }
  return String(value).replace(/[^ -~\u00a0-\u2027\u202f-\u2065\u206a-\uffff]/g, (one) =>
    (one === "\n" ? "\\n" : `\\u${one.charCodeAt(0).toString(16).padStart(4, "0")}`));
}

/** @param {Type} type */
export function isNumeric(type) {
  return typeof type === "string" && /^[iuf]\d+$/.test(type);
}

const countFormat = new Intl.NumberFormat("en");

/**
 * A count with its thousands set apart.
 * @param {number} count
 */
export function countText(count) {
  return countFormat.format(count);
}

/**
 * @param {number} count
 * @param {string} one
 */
export function counted(count, one, many = `${one}s`) {
  return `${countText(count)} ${count === 1 ? one : many}`;
}

/**
 * A number of the JSON form, which has big integers, `inf` and `nan` as strings. Anything else is NaN.
 * @param {Json} value
 * @returns {number | bigint}
 */
export function exactNumber(value) {
  if (typeof value === "number") return value;
  if (typeof value !== "string" || !value) return NaN;
  return /^-?\d+$/.test(value) ? BigInt(value) : Number(value.replace(/inf$/, "Infinity"));
}

/**
 * A number, bool or enum of the JSON form.
 * @param {Json} value
 */
export function scalarText(value) {
  return Object.is(value, -0) ? "-0.0" : String(value);
}

/**
 * For an axis, where six digits of a fraction are plenty.
 * @param {number | bigint} number
 */
export function rounded(number) {
  return String(typeof number === "bigint" || Number.isInteger(number) ? number : Number(number.toPrecision(6)));
}

/**
 * A path with one more field, as diffs write it.
 * @param {string} path
 * @param {string} name
 */
export function withField(path, name) {
  if (/[.[\]"]/.test(name)) return `${path}[${JSON.stringify(name)}]`;
  return path ? `${path}.${name}` : name;
}

/**
 * A map's key as a diff's paths have it, which is JSON with a space after each comma and colon.
 * @param {Json} key
 * @returns {string}
 */
export function keyText(key) {
  if (Array.isArray(key)) return `[${key.map(keyText).join(", ")}]`;
  if (typeof key !== "object" || !key) return typeof key === "string" ? JSON.stringify(key) : scalarText(key);
  return `{${Object.entries(key).map(([name, part]) => `${JSON.stringify(name)}: ${keyText(part)}`).join(", ")}}`;
}
