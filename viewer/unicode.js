// The forms in which conditions compare text. lib/src/transform/condition/unicode.hpp gives the same ones.
import { plainText } from "./text.js";

/**
 * A string of the JSON form, in NFC. One that is not UTF-8 is as the page shows it.
 * @param {Json} value
 */
export function normalizedText(value) {
  return typeof value === "string" ? value.normalize("NFC") : plainText(value);
}

/**
 * The same in NFKC, with its case folded.
 * @param {Json} value
 */
export function caseless(value) {
  const text = typeof value === "string" ? value : plainText(value);
  if (/^[ -~]*$/.test(text)) return text.toLowerCase();
  // JavaScript has no case folding. Going through capitals joins the same letters, but for the dotless i, and each
  // letter goes alone so that a sigma is the same at the end of a word.
  const folded = (/** @type {string} */ letter) => letter.toLowerCase().toUpperCase().toLowerCase();
  return text.normalize("NFKD").replace(/[^\u0131]/gu, folded).normalize("NFKC");
}

/**
 * Below zero if `a` comes first. JavaScript's own order is that of UTF-16, which puts emoji before U+E000.
 * @param {string} a
 * @param {string} b
 */
export function codePointOrder(a, b) {
  let at = 0;
  while (at < a.length && a[at] === b[at]) ++at;
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}
