// The map's canvas: entities as dots or boxes, with marks on what changed and on the selection.
import { halfSpan, roundLength } from "./extent.js";
import { mostOutlines } from "./map-marks.js";
import { Pixels, drawLabels, pixelOf, rgbStyle, themeRgb, tintRgb } from "./paint.js";
import { Locator } from "./places.js";
import { rounded } from "./text.js";

/**
 * @typedef {import("./extent.js").Patch & {dot: import("./places.js").Dot}} Spot A dot in pixels.
 * @typedef {Spot & {lit: boolean, rgb: number[]}} BigSpot
 * @typedef {object} Scene
 * @property {import("./places.js").Places} places
 * @property {ReturnType<typeof import("./map-marks.js").changeMarks>} marks
 * @property {((id: string) => boolean) | undefined} lit The others are dimmed.
 */

const mostRelationLines = 100;

export class MapPicture {
  /**
   * @param {App} app
   * @param {HTMLCanvasElement} canvas
   * @param {import("./camera.js").Camera} camera
   */
  constructor(app, canvas, camera) {
    this.app = app;
    this.camera = camera;
    this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.font = `11px ${getComputedStyle(canvas).fontFamily}`;
    this.pixels = new Pixels(1, 1);
    this.dotSize = 1;
    /** Whole positions that are far enough apart are the squares of a board. */
    this.board = false;
    /** @type {Spot[]} What is in sight, from the bottom to the top. */
    this.spots = [];
  }

  /**
   * @param {import("./places.js").Dot} dot
   * @returns {Spot}
   */
  spotOf(dot, dotSize = this.dotSize) {
    const { camera } = this;
    const least = dot.width || dot.height ? 3 : dotSize;
    const width = Math.max(least, dot.width * camera.scale);
    const height = Math.max(least, dot.height * camera.scale);
    return { x: camera.screenX(dot.x), y: camera.screenY(dot.y), width, height, dot };
  }

  /**
   * The topmost at a pixel. A dot within a few pixels wins over the box that it is in.
   * @param {number} x
   * @param {number} y
   */
  pick(x, y) {
    let best;
    let least = 5;
    for (const spot of this.spots) {
      const away = Math.max(0, Math.abs(spot.x - x) - spot.width / 2, Math.abs(spot.y - y) - spot.height / 2);
      const score = spot.dot.width && spot.width > 12 && spot.height > 12 ? away + 3 : away;
      if (score <= least) [best, least] = [spot.dot.id, score];
    }
    return best;
  }

  /**
   * @param {import("./places.js").Places} places
   * @param {import("./places.js").Layer} layer
   */
  rgbOf(places, { tint }) {
    return tint >= 0 ? tintRgb(tint) : themeRgb(this.board && places.layers.length > 1 ? "line" : "faint");
  }

  /** Clears the pixels, and fits them and the canvas to its box. */
  clear() {
    const { pen, camera } = this;
    const ratio = devicePixelRatio;
    const [width, height] = [Math.round(camera.width * ratio), Math.round(camera.height * ratio)];
    if (width === this.pixels.width && height === this.pixels.height && ratio === this.pixels.ratio) {
      this.pixels.data.fill(0);
      return;
    }
    this.pixels = new Pixels(width, height, ratio);
    Object.assign(pen.canvas, { width, height });
    pen.scale(ratio, ratio);
    pen.font = this.font;
  }

  /** @param {Scene} scene */
  draw(scene) {
    const { pen, camera } = this;
    const { plan, dots, extent } = scene.places;
    const spacing = extent.bounds ? 2 * halfSpan(extent.bounds) / Math.sqrt(dots.length) * camera.scale : 0;
    this.board = plan.x.whole && plan.y.whole && camera.scale > 6;
    this.dotSize = Math.round(this.board ? Math.min(camera.scale * 0.85, 60) : Math.max(1, Math.min(8, spacing * 0.4 || 8)));
    this.clear();
    const boxes = this.paintDots(scene);
    this.paintMarks(scene);
    pen.putImageData(this.pixels.image, 0, 0);
    this.drawBoxes(boxes);
    this.drawMoves(scene);
    this.drawSelection(scene.places.locator);
    this.drawScale(plan);
  }

  /**
   * Crowds are under rarer things, and on a board each dot is smaller than the one that it stands on.
   * Returns the boxes that are too big to be dots, biggest first.
   * @param {Scene} scene
   */
  paintDots({ places, lit }) {
    const { pixels, camera: { width, height } } = this;
    /** @type {BigSpot[]} */
    const boxes = [];
    const small = [];
    const piles = new Map();
    for (const layer of [...places.layers].sort((a, b) => b.count - a.count)) {
      const rgb = this.rgbOf(places, layer);
      const [bright, dim] = [pixelOf(rgb), pixelOf(rgb, 56)];
      for (const dot of layer.dots) {
        let at = this.spotOf(dot);
        if (!(Math.abs(2 * at.x - width) <= width + at.width && Math.abs(2 * at.y - height) <= height + at.height)) continue;
        const isLit = !lit || lit(dot.id);
        if (dot.width && at.width > 12 && at.height > 12) {
          boxes.push({ ...at, lit: isLit, rgb });
          continue;
        }
        if (this.board && !dot.width) {
          const square = Math.round(at.y) * 65536 + Math.round(at.x);
          const under = piles.get(square) ?? 0;
          piles.set(square, under + 1);
          if (under) at = this.spotOf(dot, this.dotSize * 0.62 ** Math.min(under, 2));
        }
        pixels.fill(at.x - at.width / 2, at.y - at.height / 2, at.width, at.height, isLit ? bright : dim, !isLit);
        small.push(at);
      }
    }
    boxes.sort((a, b) => b.dot.width * b.dot.height - a.dot.width * a.dot.height);
    this.spots = [...boxes, ...small];
    return boxes;
  }

  /**
   * Where too many differ for outlines, the dots themselves take the colour of a change.
   * @param {Scene} scene
   */
  paintMarks({ places, marks }) {
    const crowded = (marks.changed?.size ?? 0) > mostOutlines;
    for (const status of /** @type {const} */ (["changed", "despawned", "spawned"])) {
      const pixel = pixelOf(themeRgb(status));
      const line = status === "changed" && !this.app.film.compares ? 1 : 2;
      for (const id of marks[status] ?? []) {
        const dot = places.locator.locate(id);
        if (!dot) continue;
        const at = this.spotOf(dot);
        if (crowded && status === "changed" && !dot.width) {
          this.pixels.fill(at.x - at.width / 2, at.y - at.height / 2, at.width, at.height, pixel);
        } else this.pixels.outline(at, this.board || at.width > 12 ? 0 : line, line, pixel);
      }
    }
  }

  /**
   * Under all that is drawn so far, with their names over it.
   * @param {BigSpot[]} boxes
   */
  drawBoxes(boxes) {
    const { pen } = this;
    pen.globalCompositeOperation = "destination-over";
    for (const { x, y, width, height, dot, lit, rgb } of [...boxes].reverse()) {
      pen.beginPath();
      if (dot.round) pen.arc(x, y, width / 2, 0, 2 * Math.PI);
      else pen.rect(x - width / 2 + 0.5, y - height / 2 + 0.5, width - 1, height - 1);
      pen.fillStyle = pen.strokeStyle = rgbStyle(rgb);
      pen.globalAlpha = lit ? 0.8 : 0.25;
      pen.stroke();
      pen.globalAlpha *= 0.16;
      pen.fill();
    }
    pen.globalCompositeOperation = "source-over";
    pen.globalAlpha = 1;
    pen.fillStyle = rgbStyle(themeRgb("text"));
    drawLabels(pen, boxes.filter(({ lit, width }) => lit && width > 30).slice(0, 200).map(({ x, y, width, height, dot }) =>
      ({ text: this.app.film.name(dot.id), left: x - width / 2, top: y - height / 2, room: width })));
  }

  /**
   * In a comparison, a line from each entity that differs to its place in the other world.
   * @param {Scene} scene
   */
  drawMoves({ places, marks: { changed } }) {
    const { pen, app: { film } } = this;
    if (!film.compares || !changed || changed.size > mostOutlines) return;
    const other = new Locator(places.plan, (id) => film.other(id));
    pen.beginPath();
    for (const id of changed) {
      const [here, there] = [places.locator.locate(id), other.locate(id)].map((dot) => dot && this.spotOf(dot));
      if (!here || !there || Math.hypot(here.x - there.x, here.y - there.y) < 3) continue;
      pen.moveTo(here.x, here.y);
      pen.lineTo(there.x, there.y);
      pen.moveTo(there.x + 2.5, there.y);
      pen.arc(there.x, there.y, 2.5, 0, 2 * Math.PI);
    }
    pen.strokeStyle = rgbStyle(themeRgb("changed"));
    pen.stroke();
  }

  /**
   * Outlines the selected entity, with lines to what it is related to.
   * @param {Locator} locator
   */
  drawSelection(locator) {
    const { pen, app: { film, state } } = this;
    const locate = (/** @type {string} */ id) => {
      const dot = locator.locate(id);
      return dot && this.spotOf(dot);
    };
    /** @type {(at: Spot, gap: number) => void} */
    const outline = ({ x, y, width, height }, gap) =>
      pen.strokeRect(x - width / 2 - gap, y - height / 2 - gap, width + 2 * gap, height + 2 * gap);
    const from = locate(state.selected);
    pen.strokeStyle = rgbStyle(themeRgb("text"));
    pen.globalAlpha = 0.55;
    for (const name of Object.keys(film.globals.schema.relations ?? {})) {
      for (const side of /** @type {Side[]} */ (["targets", "sources"])) {
        for (const id of film.related(state.selected, name, side).slice(0, from ? mostRelationLines : mostOutlines)) {
          const to = locate(id);
          if (from && to) pen.stroke(new Path2D(`M${from.x} ${from.y}L${to.x} ${to.y}`));
          else if (to) outline(to, 2);
        }
      }
    }
    pen.globalAlpha = 1;
    pen.lineWidth = 2;
    if (from) outline(from, 4);
    pen.lineWidth = 1;
  }

  /**
   * A bar of a round length, and the way that each axis runs.
   * @param {import("./map-plan.js").MapPlan} plan
   */
  drawScale({ x, y, up }) {
    const { pen, camera: { scale, height } } = this;
    const length = roundLength(80 / scale);
    const text = `${rounded(length)}     ${x.name} →   ${y.name} ${up ? "↑" : "↓"}`;
    const bar = Math.round(length * scale);
    pen.fillStyle = rgbStyle(themeRgb("back"));
    pen.fillRect(6, height - 19, bar + pen.measureText(text).width + 18, 17);
    pen.fillStyle = rgbStyle(themeRgb("faint"));
    pen.fillRect(12, height - 11, bar, 2);
    pen.fillText(text, bar + 18, height - 6);
  }
}
