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

/**
 * @param {number} count
 * @param {string} one
 */
export function counted(count, one, many = `${one}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}

/**
 * For an axis, where six digits are plenty.
 * @param {number} number
 */
export function rounded(number) {
  return String(Number.isInteger(number) ? number : Number(number.toPrecision(6)));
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
