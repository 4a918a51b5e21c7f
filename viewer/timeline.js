// A journal's ticks side by side, and the controls that move through them.
import { goToNamed } from "./address.js";
import { box, part } from "./dom.js";
import { counted } from "./text.js";

/** @param {App} app */
export function createTimeline(app) {
  const tick = part("tick", HTMLInputElement);
  tick.onchange = () => app.during(goToNamed(app, tick.value.trim()));
  box("back").onclick = () => app.step(-1);
  box("forward").onclick = () => app.step(1);
  const draw = () => {
    const { ticks, film: { frame } } = app;
    if (document.activeElement !== tick) tick.value = frame.tick;
    box("span").textContent = `${counted(ticks.count, "tick")}, ${ticks.first} to ${ticks.last}`;
    box("gap").textContent = frame.gap ? `after a gap of ${frame.gap}` : "";
  };
  return { draw, keys: {} };
}
