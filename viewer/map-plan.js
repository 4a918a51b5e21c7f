// What the map shows: the choices in the address, and defaults from the world for the rest.
import { own } from "./edit.js";
import { spreadOf } from "./extent.js";
import { readAxis, vectorsOf } from "./vectors.js";

/**
 * @typedef {import("./vectors.js").Axis} Axis
 * @typedef {import("./vectors.js").Vector} Vector
 * @typedef {{width: Axis, height: Axis, factor: number, centred: boolean, round: boolean}} Sizing
 * @typedef {object} MapPlan
 * @property {Vector} position
 * @property {Axis} x What runs across the screen.
 * @property {Axis} y
 * @property {Record<string, string>} defaults The options for what was decided by this tick's entities.
 * @property {boolean} up Whether `y` grows toward the top.
 * @property {string} parent The relation whose targets' positions are added, or "".
 * @property {Sizing[]} sizes An entity has the first that it can.
 */

/** The value of the option `pos` under which any two numbers are the axes. */
export const anyFields = "*";

/**
 * @param {App} app
 * @param {Record<string, string>} options
 */
export function setMapOptions(app, options) {
  for (const [name, value] of Object.entries(options)) app.setOption(name, value);
}

/**
 * The chosen position, or else the likeliest that most entities have.
 * @param {App} app
 * @returns {Vector | undefined}
 */
export function mapPosition(app) {
  const { positions, numbers } = vectorsOf(app.film);
  const name = app.option("pos");
  if (name === anyFields) return { name, axes: numbers, rank: 0 };
  const count = (/** @type {Vector} */ { axes }) => app.film.counts.get(String(axes[0].path[0])) ?? 0;
  const named = (/** @type {Vector} */ one) => Number(one.rank > 1 && count(one) > 0);
  return positions.find((one) => one.name === name) ?? positions.filter(({ rank }) => rank)
    .sort((a, b) => named(b) - named(a) || count(b) - count(a) || b.rank - a.rank)[0];
}

/**
 * Of the first three axes, the two along which the entities are spread most. `sure` unless they are all in one line.
 * @param {import("./film.js").Film} film
 * @param {Axis[]} axes
 */
function widestAxes(film, axes) {
  const spreads = axes.slice(0, 3).map((axis) => {
    const numbers = film.living().map((id) => readAxis(film.entities[id], axis) ?? NaN).filter(Number.isFinite);
    return { axis, ...spreadOf(numbers) };
  }).sort((a, b) => b.trimmed - a.trimmed || b.all - a.all);
  return { pair: axes.filter((axis) => axis === spreads[0].axis || axis === spreads[1].axis), sure: spreads[1].all > 0 };
}

/**
 * @param {App} app
 * @param {Vector} position
 * @returns {{x?: Axis, y?: Axis, measured: boolean}}
 */
export function mapAxes(app, { name, axes }) {
  const [x, y] = ["xaxis", "yaxis"].map((option) => axes.find((axis) => axis.name === app.option(option)));
  if ((x && y) || name === anyFields) return { x, y, measured: false };
  const { pair, sure } = axes.length > 2 ? widestAxes(app.film, axes) : { pair: axes, sure: false };
  const first = x ?? pair.find((axis) => axis !== y) ?? pair[0];
  const second = y ?? (pair[1] === first ? pair[0] : pair[1]);
  return { x: first, y: second, measured: sure };
}

/**
 * @param {App} app
 * @param {string[]} along The names of the sides that run across and down.
 * @returns {Sizing[]}
 */
function mapSizes(app, along) {
  const { sizes } = vectorsOf(app.film);
  const chosen = sizes.filter(({ name }) => name === app.option("size"));
  const anchor = own({ centre: true, corner: false }, app.option("anchor"));
  return (chosen.length || app.option("size") === "-" ? chosen : sizes.filter(({ rank }) => rank)).flatMap((size) => {
    const [width, height] = along.map((name) => size.axes.find((axis) => axis.name === name));
    return width && height ? [{ width, height, factor: size.factor, centred: anchor ?? size.centred, round: size.round }] : [];
  });
}

/**
 * Nothing while there are no two axes.
 * @param {App} app
 * @returns {MapPlan | undefined}
 */
export function planMap(app) {
  const { film } = app;
  const position = mapPosition(app);
  if (!position) return undefined;
  const { x, y, measured } = mapAxes(app, position);
  if (!x || !y) return undefined;
  const rivals = vectorsOf(film).positions.filter(({ rank }) => rank).length > 1;
  const inUse = Boolean(film.counts.get(String(x.path[0])));
  const free = position.name === anyFields;
  return {
    position, x, y,
    defaults: { ...(rivals && inUse ? { pos: position.name } : {}), ...(measured ? { xaxis: x.name, yaxis: y.name } : {}) },
    // Most 2D games count rows from the top. In 3D, y is up or north.
    up: app.option("up") ? app.option("up") === "1" : position.axes.length > 2 && y.name === "y",
    parent: own(film.globals.schema.relations, app.option("parent")) ? app.option("parent") : "",
    sizes: mapSizes(app, free ? ["x", "y"] : [x, y].map((axis) =>
      (position.axes.length > 2 ? axis.name : "xy"[position.axes.indexOf(axis)]))),
  };
}
