// Long lists of numbers, bools or enums as pictures: most are tile grids.
import { make } from "./dom.js";
import { Pixels, mixedRgb, pixelOf, themeRgb, tintRgb } from "./paint.js";
import { exactNumber, isNumeric } from "./text.js";

/**
 * The width of a list's picture, from a field beside it if there is one. 0 for no picture.
 * @param {Type} type
 * @param {Json} cells
 * @param {Json} parent
 */
export function gridColumns(type, cells, parent) {
  const cell = typeof type === "object" && (type.list ?? type.array);
  if (!cell || cells.length < 32) return 0;
  if (!isNumeric(cell) && cell !== "bool" && !(typeof cell === "object" && cell.enum)) return 0;
  for (const [name, width] of Array.isArray(parent) ? [] : Object.entries(parent)) {
    const named = /^(columns|cols|width|w|stride)$/i.test(name);
    if (named && Number.isInteger(width) && width > 0 && cells.length % width === 0) return width;
  }
  return Math.max(32, 2 ** Math.ceil(Math.log2(cells.length) / 2));
}

/**
 * A cell's colour goes by its own value alone. Integers and enums are kinds of tile, so neighbouring values look
 * unlike. Floats are amounts, so they are shades, of one hue above zero and of another below.
 * @param {Json} cell
 * @param {Type} type
 */
function cellRgb(cell, type) {
  const names = typeof type === "object" ? type.enum : undefined;
  let value = typeof cell === "boolean" ? Number(cell) : names?.includes(cell) ? names.indexOf(cell) : exactNumber(cell);
  if (Number.isNaN(value)) {
    if (/^nan(:|$)/.test(cell)) return themeRgb("despawned");
    value = [...String(cell)].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) % 1009, 0);
  }
  if (typeof value === "number" && (/^f/.test(String(type)) || !Number.isInteger(value))) {
    const amount = Math.log2(1 + Math.min(Math.abs(value), 1e30));
    return mixedRgb(themeRgb("back"), themeRgb(value < 0 ? "hue3" : "hue0"), amount / (amount + 0.6));
  }
  const kind = Number(BigInt.asUintN(32, BigInt(value)));
  if (kind < 2) return themeRgb(kind ? "bar" : "back");
  // Once the tints are used up, each round of them is shaded differently.
  return mixedRgb(tintRgb((kind - 2) % 24), themeRgb("faint"), Math.floor((kind - 2) / 24) * 0.618 % 1 * 0.7);
}

/**
 * In a grid with more cells than the inspector has pixels, a pixel stands for a square of them. It shows one that
 * has changed if there is one, and else the first.
 * @param {number} count
 * @param {number} columns
 * @param {(index: number) => boolean} changed
 */
function gridBlocks(count, columns, changed) {
  const rows = Math.ceil(count / columns);
  const stride = Math.ceil(Math.max(columns, rows) / 300);
  const [across, down] = [Math.ceil(columns / stride), Math.ceil(rows / stride)];
  const shown = new Int32Array(across * down).fill(-1);
  /** @type {Set<number>} */
  const marked = new Set();
  let changes = 0;
  for (let index = 0; index < count; ++index) {
    const block = Math.floor(index / columns / stride) * across + Math.floor(index % columns / stride);
    const isChanged = changed(index);
    if (shown[block] < 0 || (isChanged && !marked.has(block))) shown[block] = index;
    if (isChanged) marked.add(block);
    changes += Number(isChanged);
  }
  return { rows, stride, across, down, shown, marked, changes };
}

/**
 * @param {Json[]} cells
 * @param {number} columns
 * @param {(index: number) => boolean} changed
 * @param {Type} type Of the list. Without it, whole floats are coloured as integers, and enums by their spelling.
 */
export function gridPicture(cells, columns, changed, type = "") {
  const { rows, stride, across, down, shown, marked, changes } = gridBlocks(cells.length, columns, changed);
  const size = Math.max(1, Math.min(10, Math.floor(288 / Math.max(across, down))));
  const edge = 2;
  const pixels = new Pixels(across * size + 2 * edge, down * size + 2 * edge);
  const cellType = (typeof type === "object" && (type.list ?? type.array)) || type;
  /** @type {Map<Json, number>} */
  const known = new Map();
  const paint = (/** @type {number} */ block, margin = 0, given = 0) => {
    if (shown[block] < 0) return;
    const cell = cells[shown[block]];
    if (!known.has(cell)) known.set(cell, pixelOf(cellRgb(cell, cellType)));
    const [left, top] = [edge + block % across * size - margin, edge + Math.floor(block / across) * size - margin];
    pixels.fill(left, top, size + 2 * margin, size + 2 * margin, given || (known.get(cell) ?? 0));
  };
  shown.forEach((_, block) => paint(block));
  // The outline lies around the changed cells, so that even those of one pixel show their values.
  const outline = pixelOf(themeRgb("changed"));
  for (const block of marked) paint(block, edge, outline);
  for (const block of marked) paint(block);

  const canvas = Object.assign(make("canvas", ""), { width: pixels.width, height: pixels.height });
  canvas.getContext("2d")?.putImageData(pixels.image, 0, 0);
  const shape = `${columns} × ${rows}${stride > 1 ? `, at 1:${stride}` : ""}`;
  const summary = changes ? `${shape}, ${changes.toLocaleString("en")} changed` : shape;
  const caption = make("figcaption", "", summary);
  canvas.onpointermove = canvas.onpointerleave = (event) => {
    const [x, y] = [event.offsetX, event.offsetY].map((offset) => Math.floor((offset - edge) / size));
    const index = event.type === "pointermove" && x >= 0 && x < across ? shown[y * across + x] ?? -1 : -1;
    caption.textContent = index < 0 ? summary
      : `${shape}   [${index}] at ${index % columns}, ${Math.floor(index / columns)} is ${cells[index]}`;
  };
  return make("figure", "grid", canvas, caption);
}
