// Long lists of numbers, bools or enums as pictures: most are tile grids.
import { colour, hue, make } from "./dom.js";
import { isNumeric } from "./text.js";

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
 * A colour for each value if there are few, or else shades from the least to the greatest.
 * @param {Json[]} cells
 * @returns {(cell: Json) => string}
 */
function cellPaint(cells) {
  const hues = [colour("back"), colour("bar"), ...[0, 1, 2, 3, 4, 5, 6, 7].map(hue)];
  if (cells.every((cell) => Number.isInteger(Number(cell)) && cell >= 0 && cell < hues.length)) {
    return (cell) => hues[Number(cell)];
  }
  const distinct = [...new Set(cells)];
  const numbers = distinct.filter((cell) => typeof cell === "number");
  if (numbers.length <= hues.length) {
    const places = new Map(distinct.sort().map((cell, index) => [cell, index]));
    return (cell) => hues[(places.get(cell) ?? 0) % hues.length];
  }
  const [least, greatest] = [numbers.reduce((a, b) => Math.min(a, b)), numbers.reduce((a, b) => Math.max(a, b))];
  return (cell) => `hsl(210 60% ${15 + 75 * (cell - least) / (greatest - least) || 0}%)`;
}

/**
 * @param {Json[]} cells
 * @param {number} columns
 * @param {(index: number) => boolean} changed
 */
export function gridPicture(cells, columns, changed) {
  const rows = Math.ceil(cells.length / columns);
  // A big grid is sampled, since the inspector has no more pixels than this.
  const stride = Math.ceil(Math.max(columns, rows) / 256);
  const size = Math.min(10, Math.floor(288 * stride / Math.max(columns, rows)));
  const canvas = make("canvas", "");
  canvas.width = Math.ceil(columns / stride) * size;
  canvas.height = Math.ceil(rows / stride) * size;
  const indices = [];
  for (let row = 0; row < rows; row += stride) {
    for (let column = 0; column < columns && row * columns + column < cells.length; column += stride) {
      indices.push(row * columns + column);
    }
  }
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const paint = cellPaint(indices.map((index) => cells[index]));
  pen.strokeStyle = colour("changed");
  for (const index of indices) {
    const [x, y] = [index % columns / stride * size, Math.floor(index / columns) / stride * size];
    pen.fillStyle = paint(cells[index]);
    pen.fillRect(x, y, size, size);
    if (changed(index)) pen.strokeRect(x + 0.5, y + 0.5, size - 1, size - 1);
  }
  const shape = `${columns} × ${rows}`;
  const caption = make("figcaption", "", shape);
  canvas.onpointermove = (event) => {
    const [x, y] = [event.offsetX, event.offsetY].map((offset) => Math.floor(Math.max(0, offset) / size) * stride);
    const index = y * columns + x;
    caption.textContent = index < cells.length ? `${shape}   [${index}] at ${x}, ${y} is ${cells[index]}` : shape;
  };
  return make("figure", "grid", canvas, caption);
}
