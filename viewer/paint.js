// Drawing that is quick for the crowds of a big world.
import { colour } from "./dom.js";

/** @type {Map<string, number[]>} */
const knownColours = new Map();

/**
 * The red, green and blue of a colour of page.css. To ask the browser each time would make it work out all styles.
 * @param {string} name
 */
export function themeRgb(name) {
  const key = `${document.documentElement.dataset.theme} ${name}`;
  let rgb = knownColours.get(key);
  if (!rgb) {
    const hex = colour(name).trim().replace(/^#(.)(.)(.)$/, "#$1$1$2$2$3$3");
    knownColours.set(key, rgb = [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16)));
  }
  return rgb;
}

/**
 * @param {number[]} from
 * @param {number[]} to
 * @param {number} share
 */
export function mixedRgb(from, to, share) {
  return from.map((channel, index) => Math.round(channel + (to[index] - channel) * share));
}

/**
 * One of 24 colours: the hues of page.css, and then stronger and paler ones.
 * @param {number} index
 */
export function tintRgb(index) {
  const round = Math.floor(index / 8) % 3;
  const base = themeRgb(`hue${index % 8}`);
  return round ? mixedRgb(base, themeRgb(round === 1 ? "text" : "back"), 0.42) : base;
}

/** @param {number[]} rgb */
export function rgbStyle(rgb) {
  return `rgb(${rgb.join(" ")})`;
}

/**
 * A colour as `Pixels` takes it.
 * @param {number[]} rgb
 */
export function pixelOf(rgb, alpha = 255) {
  return new Int32Array(Uint8Array.of(...rgb, alpha).buffer)[0];
}

/** Rectangles written straight into pixels: 100,000 calls of `fillRect` take a fifth of a second. */
export class Pixels {
  /**
   * @param {number} width
   * @param {number} height
   * @param {number} ratio How many of those pixels make one of the rectangles'.
   */
  constructor(width, height, ratio = 1) {
    this.width = Math.max(1, width);
    this.height = Math.max(1, height);
    this.ratio = ratio;
    this.image = new ImageData(this.width, this.height);
    this.data = new Int32Array(this.image.data.buffer);
  }

  /**
   * @param {number} left
   * @param {number} top
   * @param {number} width
   * @param {number} height
   * @param {number} pixel
   * @param {boolean} under Whether to leave alone what is already drawn.
   */
  fill(left, top, width, height, pixel, under = false) {
    const { data, ratio, width: stride } = this;
    const x0 = Math.round(left * ratio);
    const y0 = Math.round(top * ratio);
    const x1 = Math.min(stride, x0 + Math.round(width * ratio));
    const y1 = Math.min(this.height, y0 + Math.round(height * ratio));
    for (let y = Math.max(0, y0); y < y1; ++y) {
      for (let at = y * stride + Math.max(0, x0), end = y * stride + x1; at < end; ++at) {
        if (!under || !data[at]) data[at] = pixel;
      }
    }
  }

  /**
   * A line around a rectangle, outside it.
   * @param {import("./extent.js").Patch} at
   * @param {number} gap
   * @param {number} line
   * @param {number} pixel
   */
  outline(at, gap, line, pixel) {
    const [left, top] = [Math.round(at.x - at.width / 2) - gap - line, Math.round(at.y - at.height / 2) - gap - line];
    const [width, height] = [Math.round(at.width) + 2 * (gap + line), Math.round(at.height) + 2 * (gap + line)];
    this.fill(left, top, width, line, pixel);
    this.fill(left, top + height - line, width, line, pixel);
    this.fill(left, top, line, height, pixel);
    this.fill(left + width - line, top, line, height, pixel);
  }
}

/**
 * Writes those that fit their boxes and hide no earlier one.
 * @param {CanvasRenderingContext2D} pen
 * @param {{text: string, left: number, top: number, room: number}[]} labels
 */
export function drawLabels(pen, labels) {
  /** @type {{left: number, right: number, top: number}[]} */
  const written = [];
  for (const { text, left, top, room } of labels) {
    const right = left + pen.measureText(text).width + 6;
    const hides = written.some((other) => left < other.right && other.left < right && Math.abs(other.top - top) < 12);
    if (!text || hides || right > left + room) continue;
    pen.fillText(text, left + 4, top + 13);
    written.push({ left, right, top });
  }
}
