// A tick's inputs: on one line beside the count of its changes, and in full when that line is opened.
import { box, make, patchChildren } from "./dom.js";

/**
 * Those of two runs, with the inputs that the other lacks in that place marked.
 * @param {string[]} first
 * @param {string[]} second
 */
function inputsOfRuns(first, second) {
  return [first, second].map((inputs, run) => make("div", "run",
    make("span", "key", run ? "Second run" : "First run"),
    make("div", "", !inputs.length && make("div", "null", "no inputs"), ...inputs.map((input, index) =>
      make("div", first[index] === second[index] ? "" : run ? "new" : "old", input)))));
}

/** @param {App} app */
export function createInputs(app) {
  const [line, all] = [box("inputs"), box("all-inputs")];
  let open = false;
  line.onclick = () => app.setOption("inputs", open ? "0" : "1");
  let drawn = "";
  return () => {
    const key = `${app.film.version} ${app.option("inputs")}`;
    if (key === drawn) return;
    drawn = key;
    const { inputs, oldInputs } = app.film.frame;
    const shown = inputs ?? oldInputs ?? [];
    const differ = Boolean(inputs && oldInputs && inputs.join("\n") !== oldInputs.join("\n"));
    open = app.option("inputs") ? app.option("inputs") === "1" : differ;
    line.hidden = !differ && !shown.length && !open;
    line.textContent = differ ? "The inputs differ" : open ? "Inputs" : shown.join("   ");
    line.classList.toggle("differ", differ);
    line.setAttribute("aria-expanded", String(open));
    all.hidden = !open;
    if (!open) return;
    const lines = differ ? inputsOfRuns(oldInputs ?? [], shown) : shown.map((input) => make("div", "", input));
    patchChildren(all, lines.length ? lines : [make("div", "null", "no inputs")]);
  };
}
