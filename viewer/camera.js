// The part of the world that the map shows. The options `at` and `scale` are all that is kept of it.
import { setMapOptions } from "./map-plan.js";

/**
 * Pans by dragging, and zooms by the wheel or by pinching.
 * @param {HTMLCanvasElement} canvas
 * @param {Camera} camera
 * @param {(x: number, y: number) => void} clicked
 */
export function steerCamera(canvas, camera, clicked) {
  /** @type {Map<number, {x: number, y: number}>} */
  const pointers = new Map();
  let dragged = 0;
  canvas.addEventListener("pointerdown", ({ pointerId, offsetX, offsetY }) => {
    if (!pointers.size) dragged = 0;
    pointers.set(pointerId, { x: offsetX, y: offsetY });
    canvas.setPointerCapture(pointerId);
  });
  canvas.onpointerup = canvas.onpointercancel = ({ pointerId }) => pointers.delete(pointerId);
  canvas.addEventListener("pointermove", ({ pointerId, offsetX: x, offsetY: y }) => {
    const from = pointers.get(pointerId);
    if (!from) return;
    dragged = Math.max(dragged, Math.hypot(x - from.x, y - from.y));
    if (dragged < 4) return;
    const other = [...pointers.values()].find((one) => one !== from);
    const apart = (/** @type {typeof from} */ a, /** @type {typeof from} */ b) => Math.hypot(a.x - b.x, a.y - b.y) || 1;
    if (other) camera.zoom(apart({ x, y }, other) / apart(from, other), other.x, other.y);
    else camera.pan(from.x - x, from.y - y);
    pointers.set(pointerId, { x, y });
  });
  canvas.onclick = (event) => dragged < 4 && clicked(event.offsetX, event.offsetY);
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    camera.zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), event.offsetX, event.offsetY);
  }, { passive: false });
}

export class Camera {
  /** @param {App} app */
  constructor(app) {
    this.app = app;
    /** Of the canvas, in CSS pixels. */
    this.width = 0;
    this.height = 0;
    /** The point of the world that is in the middle. */
    this.x = 0;
    this.y = 0;
    /** Pixels for a unit of the world. */
    this.scale = 1;
    /** -1 when y points up. */
    this.down = 1;
    this.following = false;
  }

  /**
   * Takes its place from the address, or else shows all within the bounds.
   * @param {import("./extent.js").Bounds} bounds
   * @param {boolean} up
   * @param {{x: number, y: number} | undefined} followed
   */
  aim([left, top, right, bottom], up, followed) {
    const [width, height] = [this.width, this.height].map((size) => Math.max(size * 0.96 - 32, 1));
    const at = this.app.option("at").split(",").map(parseFloat);
    const scale = Number(this.app.option("scale"));
    // In halves, since a whole span can be too big for a double.
    const middle = [left / 2 + right / 2, top / 2 + bottom / 2];
    const fitting = Math.min(width / 2 / (right / 2 - left / 2), height / 2 / (bottom / 2 - top / 2), 1e100);
    [this.x, this.y] = followed ? [followed.x, followed.y] : at.length === 2 && at.every(Number.isFinite) ? at : middle;
    this.scale = scale > 0 && scale < Infinity ? scale : left < right || top < bottom ? fitting : Math.min(width, height) / 10;
    this.down = up ? -1 : 1;
    this.following = Boolean(followed);
  }

  /** @param {number} x Of the world. */
  screenX(x) {
    return (x - this.x) * this.scale + this.width / 2;
  }

  /** @param {number} y */
  screenY(y) {
    return (y - this.y) * this.scale * this.down + this.height / 2;
  }

  /**
   * Writes its place in the address, with the digits that can be seen.
   * @param {Record<string, string>} more
   */
  keep(more = {}) {
    const digits = (/** @type {number} */ value) => Math.max(1, Math.min(17, Math.log10(Math.abs(value) * this.scale) + 3));
    const at = [this.x, this.y].map((value) => Number(value.toPrecision(digits(value)))).join(",");
    const scale = String(Number(this.scale.toPrecision(5)));
    setMapOptions(this.app, { at, scale, fit: "", ...more });
  }

  /**
   * It stops following.
   * @param {number} right In pixels.
   * @param {number} down
   */
  pan(right, down) {
    this.x += right / this.scale;
    this.y += down * this.down / this.scale;
    this.keep({ follow: "" });
  }

  /**
   * Around a pixel, or around what it follows.
   * @param {number} factor
   */
  zoom(factor, x = this.width / 2, y = this.height / 2) {
    const scale = Math.max(1e-307, Math.min(1e100, this.scale * factor));
    const shift = this.following ? 0 : 1 / this.scale - 1 / scale;
    this.x += (x - this.width / 2) * shift;
    this.y += (y - this.height / 2) * shift * this.down;
    this.scale = scale;
    this.keep();
  }
}
