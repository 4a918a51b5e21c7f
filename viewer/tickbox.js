// The box that shows the tick, and takes a tick or a mark to go to.
import { goToNamed } from "./address.js";
import { box, part } from "./dom.js";

/**
 * @param {App} app
 * @param {() => void} pause
 */
export function createTickBox(app, pause) {
  const input = part("tick", HTMLInputElement);
  /** While the box holds anything else, the user has typed that, and it stays. */
  let written = "";
  const write = () => {
    input.value = written = app.film.frame.tick;
    input.style.width = `calc(${Math.max(7, String(app.ticks.last).length + 1)}ch + 18px)`;
    if (document.activeElement === input) input.select();
  };
  const commit = () => {
    const text = input.value.trim();
    if (text && text !== written) {
      pause();
      app.during(goToNamed(app, text));
    }
    write();
  };
  input.onmousedown = (event) => {
    if (document.activeElement === input) return;
    // The browser would put a caret in place of the selection.
    event.preventDefault();
    input.focus();
  };
  input.onfocus = () => input.select();
  input.oninput = pause;
  input.onchange = commit;
  input.onkeydown = (event) => {
    if (event.isComposing || (event.key !== "Enter" && event.key !== "Escape")) return;
    event.preventDefault();
    if (event.key === "Enter") commit();
    else write();
    box("track").focus();
  };
  return () => {
    if (input.value === written && written !== app.film.frame.tick) write();
  };
}
