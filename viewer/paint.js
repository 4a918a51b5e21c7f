// Drawing that is quick for the crowds of a big world.

/** Small squares written straight into pixels: 100,000 calls of `fillRect` take a fifth of a second. */
export class Crowd {
  /** @param {CanvasRenderingContext2D} pen */
  constructor(pen) {
    this.pen = pen;
    this.image = pen.createImageData(pen.canvas.width || 1, pen.canvas.height || 1);
    this.pixels = new Uint32Array(this.image.data.buffer);
    this.ratio = devicePixelRatio;
    this.lit = 0;
    this.dim = 0;
  }

  /** @param {string} style */
  dip(style) {
    this.pen.fillStyle = style;
    const rgb = [1, 3, 5].map((at) => parseInt(String(this.pen.fillStyle).slice(at, at + 2), 16));
    [this.lit, this.dim] = new Uint32Array(Uint8Array.from([...rgb, 255, ...rgb, 50]).buffer);
  }

  /**
   * A dim one never covers another.
   * @param {{x: number, y: number, width: number, height: number}} at Its middle and size.
   * @param {boolean} lit
   */
  add(at, lit) {
    const { image: { width, height }, pixels, ratio } = this;
    const left = Math.round((at.x - at.width / 2) * ratio);
    const top = Math.round((at.y - at.height / 2) * ratio);
    const right = Math.min(width, left + Math.round(at.width * ratio));
    const bottom = Math.min(height, top + Math.round(at.height * ratio));
    for (let y = Math.max(0, top); y < bottom; ++y) {
      for (let x = Math.max(0, left); x < right; ++x) {
        if (lit || !pixels[y * width + x]) pixels[y * width + x] = lit ? this.lit : this.dim;
      }
    }
  }

  /** Replaces all that is on the canvas. */
  show() {
    this.pen.putImageData(this.image, 0, 0);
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
