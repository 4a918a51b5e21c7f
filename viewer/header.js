// The top of the page: what it shows, the side of a comparison, the theme, and notices.
import { box, button, part } from "./dom.js";
import { counted } from "./text.js";

/**
 * @param {App} app
 * @param {string} tick
 */
function tickLink(app, tick) {
  return button("link", () => app.go(BigInt(tick)), `Go to tick ${tick}`);
}

/**
 * @param {App} app
 * @param {Detour} detour
 */
function detourNotice(app, { tick, why, before, after }) {
  const reason = {
    absent: "is not in this page",
    unstored: "has only its inputs and hash, since this is an input journal",
    damaged: "is damaged",
  }[why];
  const others = [before, after].flatMap((one) => (one && one !== app.film.frame.tick ? [tickLink(app, one)] : []));
  return [`Tick ${tick} ${reason}. This is tick ${app.film.frame.tick}, the nearest that can be shown. `, ...others];
}

/** @param {App} app */
function findingNotice(app) {
  const { outline: { finding, difference }, film: { frame } } = app;
  const parts = [finding ?? ""];
  if (frame.checkpoint) parts.push(`Both worlds are shown as they were after "${frame.checkpoint}".`);
  if (frame.onlyIn !== undefined) parts.push(`Only the ${frame.onlyIn ? "second" : "first"} run has this tick.`);
  return finding ? [`${parts.join(" ")} `, ...(difference && difference !== frame.tick ? [tickLink(app, difference)] : [])] : [];
}

/** @param {App} app */
export function createHeader(app) {
  const { film } = app;
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (app.option("theme") ? app.option("theme") === "dark" : prefersDark.matches);
  prefersDark.onchange = () => app.set({});
  box("theme").onclick = () => app.setOption("theme", isDark() ? "light" : "dark");
  box("help").onclick = () => part("keys", HTMLDialogElement).showModal();
  const sides = /** @type {WorldSide[]} */ (["old", "new"]);
  sides.forEach((side, run) => {
    box(`${side}-side`).onclick = () => app.set({ side });
    if (film.kind === "runs") box(`${side}-side`).textContent = run ? "Second run" : "First run";
  });

  // A button that is replaced between press and release gets no click.
  let noticed = "";
  return () => {
    const { outline, notice } = app;
    document.documentElement.dataset.theme = isDark() ? "dark" : "light";
    document.title = outline.title ? `${outline.title} · stele` : "stele";
    document.body.className = app.ticks.count ? outline.kind : "world";
    box("title").textContent = outline.title;
    box("note").textContent = outline.note;
    box("complaint").textContent = outline.complaint ?? "";
    for (const side of sides) box(`${side}-side`).setAttribute("aria-pressed", String(side === sides[film.run]));
    const hash = film.side === "old" ? film.frame.oldHash : film.frame.hash;
    box("facts").textContent = app.ticks.count
      ? counted(film.living().length, "entity", "entities") + (hash ? ` · hash ${hash}` : "")
      : "The journal has no ticks";
    const parts = { notice: typeof notice === "string" ? [notice] : detourNotice(app, notice), finding: findingNotice(app) };
    const key = Object.values(parts).flat().map((one) => (typeof one === "string" ? one : one.textContent)).join("\n");
    if (key === noticed) return;
    noticed = key;
    for (const [id, children] of Object.entries(parts)) box(id).replaceChildren(...children.filter(Boolean));
  };
}
