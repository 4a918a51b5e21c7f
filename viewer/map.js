// The map: its camera, tools, notices and legend around the picture. All of it follows from the world and the address.
import { Camera, steerCamera } from "./camera.js";
import { box, make, part } from "./dom.js";
import { extentOf, halfSpan, roundBounds } from "./extent.js";
import { createMapChoices } from "./map-choices.js";
import { changeMarks, mostOutlines } from "./map-marks.js";
import { MapPicture } from "./map-picture.js";
import { anyFields, planMap, setMapOptions } from "./map-plan.js";
import { rgbStyle } from "./paint.js";
import { Places } from "./places.js";
import { counted, rounded } from "./text.js";
import { readAxis } from "./vectors.js";

/** The options that decide where entities are, and those that only decide how that is seen. */
const placeOptions = ["pos", "xaxis", "yaxis", "up", "parent", "size", "anchor"];
const cameraOptions = ["at", "scale", "fit", "follow"];

/**
 * Gives an element new children only if what they say has changed.
 * @param {HTMLElement} element
 * @param {{text: string, count?: number, look?: string, fill?: string}[]} entries
 */
function showMapKey(element, entries) {
  const said = JSON.stringify(entries);
  if (element.dataset.said === said) return;
  element.dataset.said = said;
  element.replaceChildren(...entries.map(({ text, count, look = "", fill }) => {
    const swatch = make("span", `swatch ${look}`);
    if (fill) swatch.style.background = fill;
    return make("span", "", swatch, text, count !== undefined && make("span", "note", count.toLocaleString("en")));
  }));
}

class MapView {
  /** @param {App} app */
  constructor(app) {
    this.app = app;
    this.canvas = part("map", HTMLCanvasElement);
    this.camera = new Camera(app);
    this.picture = new MapPicture(app, this.canvas, this.camera);
    this.drawChoices = createMapChoices(app);
    /** @type {Places | undefined} */
    this.places = undefined;
    /** Whether the tick of a new address is still on its way, so that the world is not the one that it means. */
    this.arriving = false;
    /** What the places and the picture were last made from. */
    this.made = { places: "", picture: "" };
    /** @type {string | undefined} The label stays with it as the ticks pass, until the pointer moves. */
    this.hovered = undefined;
  }

  get searching() {
    return Boolean(this.app.state.query.trim()) || this.app.state.changedOnly;
  }

  draw() {
    const { app, camera, made } = this;
    const { film, state } = app;
    const options = (/** @type {string[]} */ names) => names.map((name) => app.option(name));
    const placesKey = () => JSON.stringify([film.version, this.arriving, options(placeOptions)]);
    if (made.places !== placesKey()) {
      const plan = planMap(app);
      this.places = plan && new Places(film, plan);
      // In the address, defaults last during play, and a link has them too.
      for (const [name, value] of Object.entries(plan && !this.arriving ? plan.defaults : {})) {
        if (!app.option(name)) app.setOption(name, value);
      }
      made.places = placesKey();
    }
    const { places } = this;
    this.drawChoices(places?.plan);
    box("map-shown").hidden = box("map-fit").hidden = box("map-follow").hidden = !places;
    box("map-follow").setAttribute("aria-pressed", String(app.option("follow") === "1"));
    const pictureKey = JSON.stringify([made.places, options(cameraOptions), state.selected, state.query, state.changedOnly,
      camera.width, camera.height, devicePixelRatio, document.documentElement.dataset.theme]);
    if (!places || !camera.width || !camera.height || made.picture === pictureKey) return;
    made.picture = pictureKey;

    const marks = changeMarks(film);
    const found = this.searching ? new Set(app.found()) : undefined;
    const differing = film.compares ? Object.values(marks).filter((ids) => ids?.size) : [];
    const lit = found ? (/** @type {string} */ id) => found.has(id)
      : differing.length ? (/** @type {string} */ id) => differing.some((ids) => ids?.has(id)) : undefined;
    const followed = app.option("follow") === "1" && places.locator.locate(state.selected);
    camera.aim(this.boundsToFit(places), places.plan.up, followed || undefined);
    this.picture.draw({ places, marks, lit });
    this.drawLegend(places, marks);
    this.drawNotices(places);
    this.drawHover();
  }

  /**
   * Those of all but the outliers, or after Fit of what the search finds, with some of its surroundings.
   * @param {Places} places
   */
  boundsToFit({ extent: { bounds = [0, 0, 0, 0] }, locator }) {
    const hits = this.searching && this.app.option("fit") ? this.app.found().flatMap((id) => locator.locate(id) ?? []) : [];
    const [all, some] = [roundBounds(bounds), extentOf(hits).bounds];
    return some ? roundBounds(some, halfSpan(all) / 10) : all;
  }

  /**
   * @param {Places} places
   * @param {ReturnType<typeof changeMarks>} marks
   */
  drawLegend(places, marks) {
    const { kind } = this.app.film;
    showMapKey(box("legend"), places.layers.map((layer) =>
      ({ text: layer.name, count: layer.dots.length, fill: rgbStyle(this.picture.rgbOf(places, layer)) })));
    const words = kind === "runs" ? { spawned: "second run only", despawned: "first run only", changed: "different" } : undefined;
    showMapKey(box("map-marks"), /** @type {const} */ (["spawned", "despawned", "changed"]).flatMap((look) => {
      const ids = marks[look];
      if (!ids) return [{ text: `over ${mostOutlines} changed, not outlined`, look: "none" }];
      return ids.size ? [{ text: words?.[look] ?? look, look }] : [];
    }));
  }

  /** @param {Places} places */
  drawNotices({ extent: { outliers }, lost, dots, plan }) {
    /** @type {(id: string, text: string | false) => void} */
    const say = (id, text) => {
      box(id).hidden = !text;
      if (text && box(id).textContent !== text) box(id).textContent = text;
    };
    const some = (/** @type {unknown[]} */ { length }) => counted(length, "entity", "entities");
    const { selected } = this.app.state;
    const fields = plan.position.name === anyFields ? "both fields" : plan.position.name;
    say("map-far", outliers.length > 0 && `${some(outliers)} far from the rest`);
    say("map-lost", lost.length > 0 && `${some(lost)} at NaN or infinity`);
    say("map-status", !dots.length && !lost.length ? `No entity has ${fields}`
      : this.app.option("follow") === "1" && !this.camera.following
        && (selected ? `${selected} is not on the map` : "Select an entity to follow"));
  }

  drawHover() {
    const { places, hovered, app: { film } } = this;
    const dot = hovered && film.entities[hovered] && places?.locator.locate(hovered);
    let text = "";
    if (places && dot) {
      const { position, x, y, parent } = places.plan;
      const axes = parent || position.name === anyFields ? [x, y] : position.axes;
      const values = axes.map((axis) => (axis === x ? dot.atX : axis === y ? dot.atY : readAxis(film.entities[dot.id], axis)));
      text = `${dot.id} ${film.name(dot.id)}  at ${values.map((value) => rounded(value ?? NaN)).join(", ")}`;
    }
    if (box("map-hover").textContent !== text) box("map-hover").textContent = text;
  }

  fit() {
    setMapOptions(this.app, { at: "", scale: "", follow: "", fit: this.searching ? "found" : "" });
  }

  /** Either way the camera stays where it is, which is also where it goes when the selection has no position. */
  toggleFollow() {
    this.camera.keep({ follow: this.app.option("follow") === "1" ? "" : "1" });
  }

  /**
   * Selects the next of these, and brings it to the middle if it has a place.
   * @param {string[]} ids
   */
  visit(ids) {
    const selected = ids[(ids.indexOf(this.app.state.selected) + 1) % ids.length];
    const dot = this.places?.locator.locate(selected);
    this.app.set({ selected });
    if (dot) this.camera.keep({ at: `${dot.x},${dot.y}` });
  }
}

/** @param {App} app */
export function createMap(app) {
  const view = new MapView(app);
  const { camera, canvas, picture } = view;
  steerCamera(canvas, camera, (x, y) => app.set({ selected: picture.pick(x, y) ?? "" }));
  canvas.onpointermove = canvas.onpointerleave = (event) => {
    view.hovered = event.buttons || event.type === "pointerleave" ? undefined : picture.pick(event.offsetX, event.offsetY);
    view.drawHover();
  };
  // To ask for the size while drawing would make the browser lay out the page in the middle of every tick.
  new ResizeObserver(([{ contentRect }]) => {
    [camera.width, camera.height] = [Math.floor(contentRect.width), Math.floor(contentRect.height)];
    if (camera.width) view.draw();
  }).observe(canvas);
  addEventListener("popstate", async () => {
    view.arriving = true;
    await app.loaded;
    view.arriving = false;
  });
  box("map-fit").onclick = () => view.fit();
  box("map-follow").onclick = () => view.toggleFollow();
  box("map-far").onclick = () => view.visit(view.places?.extent.outliers.map(({ id }) => id) ?? []);
  box("map-lost").onclick = () => view.visit(view.places?.lost ?? []);

  const actions = {
    f: () => view.fit(),
    F: () => view.toggleFollow(),
    "+": () => camera.zoom(1.5),
    "=": () => camera.zoom(1.5),
    "-": () => camera.zoom(1 / 1.5),
    w: () => camera.pan(0, -80),
    a: () => camera.pan(-80, 0),
    s: () => camera.pan(0, 80),
    d: () => camera.pan(80, 0),
  };
  // A map that is hidden has no place to move from.
  const keys = Object.fromEntries(Object.entries(actions).map(([key, action]) => [key, () => camera.width && action()]));
  return { draw: () => view.draw(), keys };
}
