// The selected entity between its sources, on the left, and its targets, on the right. A second
// step is shown if all of it fits.
import { box, colour, freshCanvas, hue, make, part, patchChildren, tellingHandle } from "./dom.js";
import { heldHandles } from "./handles.js";
import { countText } from "./text.js";

/**
 * @typedef {{id: string, via: string, tint: number}} Link `tint` is -1 for a handle in a field.
 * @typedef {Link & {from?: Spot, more?: number, x: number, y: number}} Spot
 */

const spotPitch = 44;

/**
 * At most `room` links, shared fairly among the relations, and how many there are in all.
 * @param {import("./film.js").Film} film
 * @param {string} id
 * @param {Side} side
 * @param {number} room
 */
function linksOf(film, id, side, room) {
  const { relations } = film.globals.schema;
  let total = 0;
  const groups = Object.keys(relations ?? {}).map((via, tint) => {
    const ids = film.related(id, via, side);
    total += ids.length;
    return ids.slice(0, room).map((other) => ({ id: other, via, tint }));
  });
  if (side === "targets") {
    const held = heldHandles(film.globals.schema, film.entities[id] ?? {});
    total += held.length;
    groups.push(held.slice(0, room).map((one) => ({ ...one, tint: -1 })));
  }
  const fitting = total > room ? room - 1 : room;
  while (groups.flat().length > fitting) groups.reduce((a, b) => (b.length >= a.length ? b : a)).pop();
  return { links: groups.flat(), total };
}

/**
 * The next column out from `inner`. What does not fit is counted in a spot of its own.
 * @param {import("./film.js").Film} film
 * @param {Spot[]} inner
 * @param {Side} side
 * @param {number} room
 * @returns {Spot[]}
 */
function nextColumn(film, inner, side, room) {
  const linked = inner.filter((spot) => spot.id && linksOf(film, spot.id, side, 1).total);
  return linked.flatMap((from) => {
    const { links, total } = linksOf(film, from.id, side, Math.floor(room / linked.length));
    const rest = total > links.length ? [{ id: "", via: "", tint: -1, more: total - links.length }] : [];
    return [...links, ...rest].map((link) => ({ ...link, from, x: 0, y: 0 }));
  });
}

/**
 * From a source's right edge to its target's left.
 * @param {CanvasRenderingContext2D} pen
 * @param {Spot[]} ends
 * @param {number} width Of a spot.
 */
function drawArrow(pen, ends, width) {
  const [source, target] = ends.sort((a, b) => a.x - b.x);
  const [start, end] = [source.x + width / 2, target.x - width / 2];
  pen.beginPath();
  pen.moveTo(start, source.y);
  pen.bezierCurveTo((start + end) / 2, source.y, (start + end) / 2 - 6, target.y, end - 6, target.y);
  pen.stroke();
  pen.fill(new Path2D(`M${end} ${target.y}l-7 -4v8z`));
}

/** @param {App} app */
export function createGraph({ film, state }) {
  const spots = box("spots");
  const edges = part("edges", HTMLCanvasElement);
  let [drawn, centred] = ["", ""];
  return () => {
    const { theme } = document.documentElement.dataset;
    const key = [film.version, state.selected, theme, edges.clientWidth, edges.clientHeight, devicePixelRatio].join();
    if (key === drawn) return;
    drawn = key;
    const { pen, width, height } = freshCanvas(edges);
    const focused = spots.contains(document.activeElement);
    box("graph-empty").hidden = Boolean(state.selected);
    if (!state.selected) return spots.replaceChildren();

    const room = Math.max(2, Math.floor((height - 8) / spotPitch));
    /** @type {Spot[]} */
    const centre = [{ id: state.selected, via: "", tint: -1, x: 0, y: 0 }];
    const [left, right] = /** @type {Side[]} */ (["sources", "targets"]).map((side) => {
      const near = nextColumn(film, centre, side, room);
      const far = width < 560 ? [] : nextColumn(film, near, side, room);
      return [near, far.some((spot) => spot.more) ? [] : far].filter((column) => column.length);
    });
    const columns = [...left.reverse(), centre, ...right];
    const pitch = Math.min(260, width / columns.length);
    const spotWidth = Math.min(180, pitch - (width < 560 ? 20 : 36));
    columns.forEach((column, across) => column.forEach((spot, down) => {
      spot.x = width / 2 + (across - (columns.length - 1) / 2) * pitch;
      spot.y = height / 2 + (down - (column.length - 1) / 2) * spotPitch;
    }));

    pen.lineWidth = 1.5;
    patchChildren(spots, columns.flat().map((spot) => {
      const element = spot.more ? make("div", "spot rest", `${countText(spot.more)} more`)
        : make("button", spot.from ? "spot" : "spot selected",
          tellingHandle(film, spot.id, "span"), make("span", "via", spot.via));
      if (spot.id) element.dataset.id = spot.id;
      element.title = `${spot.id} ${film.name(spot.id)}\n${spot.via}`.trim();
      Object.assign(element.style, { left: `${spot.x}px`, top: `${spot.y}px`, width: `${spotWidth}px` });
      if (spot.tint >= 0) element.style.color = hue(spot.tint);
      if (!spot.from) return element;
      pen.strokeStyle = pen.fillStyle = spot.tint < 0 ? colour("faint") : hue(spot.tint);
      pen.setLineDash(spot.tint < 0 ? [3, 3] : []);
      drawArrow(pen, [spot, spot.from], spotWidth);
      return element;
    }));
    const middle = spots.querySelector(".selected");
    if (focused && centred !== state.selected && middle instanceof HTMLElement) middle.focus();
    centred = state.selected;
  };
}
