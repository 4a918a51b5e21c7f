// Entities at their `x` and `y`: as boxes if they have a `width` and `height`, or else as dots.
import { Camera } from "./camera.js";
import { box, colour, freshCanvas, hue, make, offer, part } from "./dom.js";
import { Crowd, drawLabels } from "./paint.js";
import { Places, boundsOf, structsWith } from "./places.js";
import { rounded } from "./text.js";

// More than these would hide the map.
const mostOutlines = 500;
const mostLines = 100;

class MapView {
  /** @param {App} app */
  constructor(app) {
    this.app = app;
    this.canvas = part("map", HTMLCanvasElement);
    this.camera = new Camera(this.canvas, () => app.set({}), (x, y) => app.set({ selected: this.pick(x, y)?.id ?? "" }));
    this.places = new Places(app.film, []);
    this.projection = this.camera.projection();
    this.dotSize = 1;
    /** Whole positions that are far enough apart are the squares of a board. */
    this.board = false;
    /** What the search found, as it gave them and as a set. */
    this.found = { ids: [""], set: new Set() };
  }

  /**
   * A dot's middle and size in pixels.
   * @param {import("./places.js").Dot} dot
   */
  onScreen({ x, y, width, height }, dotSize = this.dotSize) {
    const to = this.projection;
    const least = width ? 3 : dotSize;
    return {
      x: (x + width / 2) * to[0] + to[2],
      y: (y + height / 2) * to[1] + to[3],
      width: Math.max(least, width * to[0]),
      height: Math.max(least, height * to[0]),
    };
  }

  /**
   * Visits what is in sight of a layer. On a board, each dot is smaller than the one that it stands on.
   * @param {import("./places.js").Layer} layer
   * @param {Map<string, number>} piles How many are on each square so far.
   * @param {(dot: import("./places.js").Dot, at: ReturnType<MapView["onScreen"]>) => void} visit
   */
  eachDot(layer, piles, visit) {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    for (const dot of layer.dots) {
      let at = this.onScreen(dot);
      if (Math.abs(2 * at.x - width) > width + at.width || Math.abs(2 * at.y - height) > height + at.height) continue;
      if (this.board && !dot.width) {
        const square = `${dot.x} ${dot.y}`;
        const under = piles.get(square) ?? 0;
        piles.set(square, under + 1);
        at = this.onScreen(dot, this.dotSize * 0.62 ** Math.min(under, 2));
      }
      visit(dot, at);
    }
  }

  /**
   * The topmost at a pixel, or else the nearest within a few.
   * @param {number} x
   * @param {number} y
   */
  pick(x, y) {
    /** @type {import("./places.js").Dot | undefined} */
    let best;
    let least = 5;
    const piles = new Map();
    for (const layer of this.places.layers()) {
      this.eachDot(layer, piles, (dot, at) => {
        const away = Math.max(0, Math.abs(at.x - x) - at.width / 2, Math.abs(at.y - y) - at.height / 2);
        if (away <= least) [best, least] = [dot, away];
      });
    }
    return best;
  }

  /** @param {import("./places.js").Layer} layer */
  tint({ tint }) {
    if (tint >= 0) return hue(tint);
    return colour(this.board && this.places.layersByName.size > 1 ? "line" : "faint");
  }

  /** Shows what the search finds, or else all of this frame. */
  fit() {
    const { camera, places, app } = this;
    const hits = app.state.query || app.state.changedOnly ? app.found().flatMap((id) => places.locate(id) ?? []) : [];
    places.bounds = boundsOf(places.dots.values());
    camera.free = hits.length > 0;
    camera.fit(boundsOf(hits));
  }

  draw() {
    const { camera, places } = this;
    const { pen } = freshCanvas(this.canvas);
    places.update();
    const { bounds } = places;
    if (!camera.free) camera.fit(bounds);
    this.projection = camera.projection();
    const spacing = Math.sqrt((bounds[2] - bounds[0] || 1) * (bounds[3] - bounds[1] || 1) / places.dots.size);
    this.board = places.whole && camera.scale > 6;
    this.dotSize = this.board ? Math.min(camera.scale * 0.85, 60) : Math.max(1, Math.min(8, spacing * camera.scale * 0.5));
    const labels = this.drawDots(pen);
    this.drawMarks(pen);
    pen.fillStyle = colour("text");
    drawLabels(pen, labels);
    box("legend").replaceChildren(...places.layers().slice(0, 12).map((layer) => {
      const swatch = make("span", "swatch");
      swatch.style.background = this.tint(layer);
      return make("span", "", swatch, layer.name, make("span", "note", layer.dots.size.toLocaleString("en")));
    }));
    if (this.app.film.changes().size > mostOutlines) {
      box("legend").append(make("span", "note", `Changes are not outlined: over ${mostOutlines} entities have some`));
    }
  }

  /**
   * Dims what the search does not find, and returns the labels of the boxes.
   * @param {CanvasRenderingContext2D} pen
   */
  drawDots(pen) {
    const { film, state } = this.app;
    const ids = state.query || state.changedOnly ? this.app.found() : undefined;
    if (ids && ids !== this.found.ids) this.found = { ids, set: new Set(ids) };
    const crowd = new Crowd(pen);
    /** @type {{id: string, at: ReturnType<MapView["onScreen"]>, lit: boolean, tint: string}[]} */
    const boxes = [];
    const piles = new Map();
    for (const layer of this.places.layers()) {
      const tint = this.tint(layer);
      crowd.dip(tint);
      this.eachDot(layer, piles, (dot, at) => {
        const lit = !ids || this.found.set.has(dot.id);
        if (dot.width && at.width > 12 && at.height > 12) boxes.push({ id: dot.id, at, lit, tint });
        else crowd.add(at, lit);
      });
    }
    crowd.show();

    const labels = [];
    pen.globalCompositeOperation = "destination-over";
    for (const { id, at, lit, tint } of boxes.reverse()) {
      const [left, top] = [at.x - at.width / 2, at.y - at.height / 2];
      pen.fillStyle = pen.strokeStyle = tint;
      pen.globalAlpha = lit ? 0.8 : 0.2;
      pen.strokeRect(left + 0.5, top + 0.5, at.width - 1, at.height - 1);
      pen.globalAlpha *= 0.16;
      pen.fillRect(left, top, at.width, at.height);
      if (lit && at.width > 30 && labels.length < 200) labels.unshift({ text: film.name(id), left, top, room: at.width });
    }
    pen.globalCompositeOperation = "source-over";
    pen.globalAlpha = 1;
    return labels;
  }

  /**
   * Outlines what changed and what is selected, with lines to what that is related to.
   * @param {CanvasRenderingContext2D} pen
   */
  drawMarks(pen) {
    const { film, state } = this.app;
    const locate = (/** @type {string} */ id) => {
      const dot = this.places.locate(id);
      return dot && this.onScreen(dot);
    };
    /** @type {(id: string, gap: number) => void} */
    const outline = (id, gap) => {
      const at = locate(id);
      if (at) pen.strokeRect(at.x - at.width / 2 - gap, at.y - at.height / 2 - gap, at.width + 2 * gap, at.height + 2 * gap);
    };
    const styles = { spawned: colour("spawned"), despawned: colour("despawned"), changed: colour("changed"), "": "" };
    pen.lineWidth = 1.5;
    for (const id of film.changes().size <= mostOutlines ? film.changes().keys() : []) {
      pen.strokeStyle = styles[film.status(id)];
      outline(id, this.board ? 0 : 1.5);
    }
    const from = locate(state.selected);
    pen.strokeStyle = colour("text");
    pen.lineWidth = 1;
    pen.globalAlpha = 0.55;
    for (const name of Object.keys(film.globals.schema.relations ?? {})) {
      for (const side of /** @type {Side[]} */ (["targets", "sources"])) {
        for (const id of film.related(state.selected, name, side).slice(0, from ? mostLines : mostOutlines)) {
          const to = locate(id);
          if (from && to) pen.stroke(new Path2D(`M${from.x} ${from.y}L${to.x} ${to.y}`));
          else outline(id, 2);
        }
      }
    }
    pen.globalAlpha = 1;
    pen.lineWidth = 2;
    outline(state.selected, 3.5);
  }
}

/** @param {App} app */
export function createMap(app) {
  const view = new MapView(app);
  const { camera, canvas } = view;
  const choice = part("map-type", HTMLSelectElement);
  const up = part("map-up", HTMLInputElement);
  choice.onchange = up.onchange = () => app.set({});
  /** @type {Record<string, () => unknown>} */
  const keys = {
    f: () => view.fit(),
    "+": () => camera.zoom(1.5),
    "=": () => camera.zoom(1.5),
    "-": () => camera.zoom(1 / 1.5),
    w: () => camera.pan(0, -80),
    a: () => camera.pan(-80, 0),
    s: () => camera.pan(0, 80),
    d: () => camera.pan(80, 0),
  };
  box("map-fit").onclick = () => {
    keys.f();
    app.set({});
  };
  canvas.onpointermove = canvas.onpointerleave = (event) => {
    const dot = event.buttons || event.type === "pointerleave" ? undefined : view.pick(event.offsetX, event.offsetY);
    box("map-hover").textContent = dot ? `${dot.id} ${app.film.name(dot.id)}  at ${rounded(dot.x)}, ${rounded(dot.y)}` : "";
  };
  const draw = () => {
    const positions = structsWith(app.film.globals.schema, "x", "y");
    if (offer(choice, positions.map((path) => path.join("."))) !== view.places.position.join(".")) {
      view.places = new Places(app.film, positions[choice.selectedIndex]);
      camera.free = false;
    }
    camera.down = up.checked ? -1 : 1;
    view.draw();
  };
  return { draw, keys };
}
