// Making elements. Users' text only ever becomes text nodes and attribute values.
import { own } from "./edit.js";
import { countText } from "./text.js";

/** @typedef {Node | string | false | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {string} className
 * @param {...Child} children
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  for (const child of children) {
    if (child) element.append(child);
  }
  return element;
}

/**
 * @param {string} className
 * @param {() => void} action
 * @param {...Child} children
 */
export function button(className, action, ...children) {
  const element = make("button", className, ...children);
  element.onclick = action;
  return element;
}

/**
 * As `replaceChildren`, but a child that stays is never taken out, so it keeps the focus and a click in progress.
 * @param {Element} parent
 * @param {Node[]} children
 */
export function setChildren(parent, children) {
  const staying = new Set(children);
  for (const child of [...parent.childNodes]) {
    if (!staying.has(child)) child.remove();
  }
  let next = parent.firstChild;
  for (const child of children) {
    if (child === next) next = next.nextSibling;
    else parent.insertBefore(child, next);
  }
}

/** These have no state but their attributes and `onclick`. */
const patchable = new Set(["#text", "BUTTON", "DETAILS", "DIV", "H2", "H3", "SECTION", "SPAN", "SUMMARY"]);

/**
 * @param {HTMLElement} element
 * @param {HTMLElement} model
 */
function patchElement(element, model) {
  for (const name of element.getAttributeNames()) {
    if (!model.hasAttribute(name)) element.removeAttribute(name);
  }
  for (const name of model.getAttributeNames()) {
    const value = model.getAttribute(name) ?? "";
    if (element.getAttribute(name) === value) continue;
    // The page's policy refuses the attribute itself.
    if (name === "style") element.style.cssText = value;
    else element.setAttribute(name, value);
  }
  if (element.onclick !== model.onclick) element.onclick = model.onclick;
  const children = [];
  for (let child = model.firstChild; child; child = child.nextSibling) children.push(child);
  patchChildren(element, children);
}

/**
 * Makes the children look like these new ones, by changing those that are there. So the focus, the scroll and a click
 * in progress outlast a tick. A handler must not refer to its own element, which may be only the model for another.
 * @param {Element} parent
 * @param {Node[]} models
 */
export function patchChildren(parent, models) {
  let next = parent.firstChild;
  for (const model of models) {
    const child = next;
    next = child?.nextSibling ?? null;
    if (!child) parent.append(model);
    else if (child.nodeName !== model.nodeName || !patchable.has(model.nodeName)) child.replaceWith(model);
    else if (child instanceof HTMLElement && model instanceof HTMLElement) patchElement(child, model);
    else if (child.nodeValue !== model.nodeValue) child.nodeValue = model.nodeValue;
  }
  while (parent.childNodes.length > models.length) parent.lastChild?.remove();
}

/**
 * An element of page.html.
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} kind
 */
export function part(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof kind)) throw new Error(`the page has no #${id}`);
  return element;
}

/** @param {string} id */
export function box(id) {
  return part(id, HTMLElement);
}

/**
 * Offers these choices and returns the chosen one, which stays as long as it is among them.
 * @param {HTMLSelectElement} select
 * @param {string[]} names
 */
export function offer(select, names) {
  if (names.length !== select.length || names.some((name, i) => select.options[i].value !== name)) {
    const chosen = select.value;
    select.replaceChildren(...names.map((name) => new Option(name, name, false, name === chosen)));
  }
  return select.value;
}

/**
 * Appends the first rows, and a button for more.
 * @param {HTMLElement} parent
 * @param {number} count
 * @param {(index: number) => Node} row
 */
export function appendPaged(parent, count, row, first = 0) {
  const end = Math.min(count, first + (first ? 500 : 30));
  for (let index = first; index < end; ++index) parent.append(row(index));
  if (end === count) return;
  const more = button("more", () => {
    more.remove();
    appendPaged(parent, count, row, end);
  }, `${countText(count - end)} more`);
  parent.append(more);
}

/**
 * Clears a canvas and fits it to its box. Drawing is then in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 */
export function freshCanvas(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = `11px ${getComputedStyle(canvas).fontFamily}`;
  return { pen, width, height };
}

/**
 * A colour of page.css, in today's theme.
 * @param {string} name
 */
export function colour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/** @param {number} index */
export function hue(index) {
  return colour(`hue${index % 8}`);
}

/**
 * An entity's id and name, and whether it is known not to be alive: it may be gone, or yet to spawn.
 * A click on any `data-id` selects it.
 * @param {import("./film.js").Film} film
 * @param {string} id
 * @param {"button" | "span"} tag
 */
export function handle(film, id, tag = "button") {
  const dead = !film.entities[id] && (!film.partial || Boolean(film.recall(id)));
  const name = film.name(id);
  const element = make(tag, dead ? "handle dead" : "handle",
    make("span", "id", id), name && make("span", "name", name), dead && make("span", "badge", "not alive"));
  element.dataset.id = id;
  return element;
}

/**
 * The names of an entity's components.
 * @param {import("./film.js").Film} film
 * @param {string} id
 */
export function typeNames(film, id) {
  return make("span", "types", Object.keys(film.recall(id)?.components ?? {}).filter((name) => name !== "Name").join(" "));
}

/**
 * A handle that says what the entity is, if it has no name.
 * @param {import("./film.js").Film} film
 * @param {string} id
 * @param {"button" | "span"} tag
 */
export function tellingHandle(film, id, tag = "button") {
  const element = handle(film, id, tag);
  if (!film.name(id)) element.append(typeNames(film, id));
  return element;
}

/** @param {string} status */
export function sign(status) {
  return make("span", `sign ${status}`, { spawned: "+", despawned: "−", changed: "~" }[status]);
}

/**
 * A status of the film in words. Between two runs, nothing has happened: they only differ.
 * @param {import("./film.js").Film} film
 * @param {string} status
 */
export function statusText(film, status) {
  const ofRuns = { spawned: "only in the second run", despawned: "only in the first run", changed: "different" };
  return (film.kind === "runs" && own(ofRuns, status)) || status;
}
