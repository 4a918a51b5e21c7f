// The form in which the map's position, axes, parents and sizes are chosen.
import { box, part } from "./dom.js";
import { anyFields, mapAxes, mapPosition, setMapOptions } from "./map-plan.js";
import { vectorsOf } from "./vectors.js";

/**
 * @param {string} option
 * @param {string[][]} choices Each is a value, and its text if that differs.
 * @param {string} value
 */
function showMapChoice(option, choices, value) {
  const select = part(`map-${option}`, HTMLSelectElement);
  // A list that is replaced while it is open closes.
  if (choices.length !== select.length || choices.some(([one], index) => select.options[index].value !== one)) {
    select.replaceChildren(...choices.map(([one, text]) => new Option(text ?? one, one)));
  }
  const index = Math.max(0, choices.findIndex(([one]) => one === value));
  if (select.selectedIndex !== index) select.selectedIndex = index;
}

/**
 * Returns what draws the form, its button, and the reason when there is no map.
 * @param {App} app
 */
export function createMapChoices(app) {
  const [form, opener] = [box("map-choices"), box("map-choose")];
  const open = (/** @type {boolean} */ wanted) => {
    form.hidden = !wanted;
    opener.setAttribute("aria-expanded", String(wanted));
    app.set({});
  };
  const choose = (/** @type {Record<string, string>} */ changes) => setMapOptions(app, changes);
  const unmoved = { at: "", scale: "" };
  /** @type {(option: string, changes: (value: string) => Record<string, string>) => void} */
  const listen = (option, changes) => {
    const select = part(`map-${option}`, HTMLSelectElement);
    select.onchange = () => choose({ ...changes(select.value), [option]: select.value });
  };
  let axes = ["", ""];
  listen("pos", () => ({ ...unmoved, xaxis: "", yaxis: "" }));
  // To choose the other axis is to swap them.
  listen("xaxis", (name) => ({ ...unmoved, yaxis: axes[name === axes[1] ? 0 : 1] }));
  listen("yaxis", (name) => ({ ...unmoved, xaxis: axes[name === axes[0] ? 1 : 0] }));
  for (const option of ["parent", "size", "anchor"]) listen(option, () => ({}));
  const up = part("map-up", HTMLInputElement);
  up.onchange = () => choose({ up: up.checked ? "1" : "0" });

  opener.onclick = () => open(form.hidden);
  box("map-pick").onclick = () => {
    choose({ pos: anyFields });
    open(true);
  };
  box("map").addEventListener("pointerdown", () => open(false));
  for (const element of [form, opener]) {
    element.addEventListener("keydown", (event) => {
      if (event.key !== "Escape" || form.hidden) return;
      event.preventDefault();
      open(false);
      opener.focus();
    });
  }

  return (/** @type {import("./map-plan.js").MapPlan | undefined} */ plan) => {
    const { positions, sizes, numbers } = vectorsOf(app.film);
    const position = plan?.position ?? mapPosition(app);
    const free = position?.name === anyFields;
    const chosen = plan ?? (position && mapAxes(app, position));
    axes = [chosen?.x?.name ?? "", chosen?.y?.name ?? ""];
    const title = plan ? `${free ? "" : `${plan.position.name}: `}${axes.join(", ")}` : "Position";
    if (opener.textContent !== title) opener.textContent = title;
    box("map-none").hidden = Boolean(plan);
    box("map-pick").hidden = numbers.length < 2 || !form.hidden;
    if (!plan) {
      box("map-reason").textContent = numbers.length < 2 ? "There is no map, since the components have fewer than two numbers."
        : free ? "Choose a field for each axis."
          : "There is no map, since no component looks like a position: an x and a y, or an array of two to four numbers.";
    }
    if (form.hidden) return;

    const names = (/** @type {{name: string}[]} */ list) => list.map(({ name }) => [name]);
    const unchosen = [["", "Choose…"]];
    const offered = [...(position ? [] : unchosen), ...names(positions), [anyFields, "Any two fields"]];
    showMapChoice("pos", offered, position?.name ?? "");
    ["xaxis", "yaxis"].forEach((option, index) =>
      showMapChoice(option, [...(axes[index] ? [] : unchosen), ...names(position?.axes ?? [])], axes[index]));
    const relations = Object.keys(app.film.globals.schema.relations ?? {}).map((name) => [name]);
    showMapChoice("parent", [["", "None"], ...relations], app.option("parent"));
    showMapChoice("size", [["", "Automatic"], ["-", "None"], ...names(sizes)], app.option("size"));
    showMapChoice("anchor", [["", "Automatic"], ["corner", "Its corner"], ["centre", "Its centre"]], app.option("anchor"));
    up.checked = Boolean(plan?.up);
    box("map-up-name").textContent = `${free || !plan ? "y" : plan.y.name} up`;
  };
}
