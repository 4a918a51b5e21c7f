// Where in a recording an entity lived.
import { box, button, make } from "./dom.js";
import { plainTerm } from "./search.js";
import { caseless } from "./unicode.js";

/**
 * @typedef {{id: string, name: string, first: string, last: string, began: boolean, ended: boolean}} Life
 * `began` and `ended` say whether the ticks just outside it were seen.
 */

/**
 * What the server does for the question `lives`.
 * @param {import("./embedded.js").EmbeddedSource} source
 * @param {string} term An id or a name.
 */
async function livesInPage(source, term) {
  /** @type {Life[]} */
  const lives = [];
  /** @type {Map<string, Life>} */
  const living = new Map();
  const { first, last } = source.ticks;
  const name = caseless(term);
  await source.scan({ first, end: last + BigInt(1) }, (film) => {
    const { tick } = film.frame;
    // A name is text, which no column holds.
    for (const id of film.tick === first ? film.living() : Object.keys(film.frame.entities)) {
      const life = living.get(id);
      const matches = film.entities[id] && (id === term || caseless(film.name(id)) === name);
      if (matches && !life) {
        living.set(id, { id, name: "", first: tick, last: tick, began: film.tick !== first, ended: false });
        lives.push(/** @type {Life} */ (living.get(id)));
      } else if (!matches && life) {
        life.ended = living.delete(id);
      }
    }
    for (const life of living.values()) Object.assign(life, { last: tick, name: film.name(life.id) });
  });
  return lives;
}

/** @type {Map<string, {ticks: unknown, pending: boolean, lives: Promise<Life[]>}>} The last few answers. */
const knownLives = new Map();

/**
 * @param {App} app
 * @param {string} term
 */
function livesOf(app, term) {
  const { run } = app.film;
  const key = `${app.outline.version} ${run} ${term}`;
  const known = knownLives.get(key);
  if (known?.ticks === app.ticks || known?.pending) return known.lives;
  // A journal that has grown is asked again, after a pause that leaves the processor to the game.
  const lives = app.during(new Promise((resume) => setTimeout(resume, known ? 2000 : 0))
    .then(() => app.source.answer({ ask: "lives", term, run }, (source) => livesInPage(source, term))));
  const entry = { ticks: app.ticks, pending: true, lives };
  lives.catch(() => {}).then(() => (entry.pending = false));
  knownLives.set(key, entry);
  if (knownLives.size > 64) knownLives.delete(knownLives.keys().next().value);
  return lives;
}

/**
 * Such as "Alive from 184 to 190", with links to both ticks.
 * @param {App} app
 * @param {Life} life
 */
function lifeSpan(app, { id, first, last }) {
  const link = (/** @type {string} */ tick) => button("link", () => {
    app.go(BigInt(tick));
    app.set({ selected: id });
  }, tick);
  return ["Alive from ", link(first), " to ", link(last)];
}

/** @param {import("./film.js").Film} film */
function nowhereText({ partial }) {
  return partial ? "This page was made without it, or it is not alive." : "It is not alive anywhere in this page.";
}

/**
 * Of the life that is nearest to the tick that is shown.
 * @param {App} app
 * @param {Life[]} lives
 */
function lifeSentences(app, lives) {
  const { film } = app;
  const life = lives.filter(({ last }) => BigInt(last) < film.tick).pop() ?? lives[0];
  if (!life) return [nowhereText(film)];
  const [first, end] = [BigInt(life.first), BigInt(life.last) + BigInt(1)];
  // Where the page lacks the neighbouring tick, the spawn or despawn may have been at another.
  const event = end <= film.tick ? `Despawned ${life.ended && app.ticks.has(end) ? `at ${end}` : `after ${life.last}`}`
    : `Spawns ${life.began && app.ticks.has(first - BigInt(1)) ? "at" : "by"} ${first}`;
  return [life.name && make("span", "name", life.name), `${event}. `, ...lifeSpan(app, life), "."];
}

/** The notice that was made last. It is kept while its text stays, so that its links work during play. */
let lastLifeNotice = make("p", "life");

/**
 * For an entity that is not alive in the world that is shown.
 * @param {App} app
 * @param {string} id
 */
export function lifeNotice(app, id) {
  const { film } = app;
  if (film.compares && film.other(id)) {
    const side = film.side === "old" ? "new" : "old";
    const where = film.timed ? `${side === "old" ? "first" : "second"} run` : `${side} world`;
    return make("p", "life", button("link", () => app.set({ side }), `See it alive in the ${where}`));
  }
  if (!film.timed) return make("p", "life", nowhereText(film));
  if (lastLifeNotice.dataset.of !== id) {
    lastLifeNotice = make("p", "life", "Looking for its life…");
    lastLifeNotice.dataset.of = id;
  }
  const notice = lastLifeNotice;
  livesOf(app, id).then((lives) => lifeSentences(app, lives), (error) => [String(error.message)]).then((parts) => {
    const fresh = make("p", "", ...parts);
    if (fresh.textContent !== notice.textContent) notice.replaceChildren(...fresh.childNodes);
  });
  return notice;
}

/**
 * Under a search that finds nothing: the lives of the entities that have that id or name at other ticks.
 * @param {App} app
 */
export function createLives(app) {
  const most = 20;
  let [shown, asking, askedOf] = ["", false, app.ticks];
  const rows = (/** @type {Life[]} */ lives) => [
    ...lives.slice(0, most).map((life) => make("p", "life", make("span", "id", life.id), " ",
      life.name && make("span", "name", life.name), ...lifeSpan(app, life))),
    ...(lives.length > most ? [make("p", "", `and ${(lives.length - most).toLocaleString("en")} more`)] : [])];
  const show = (/** @type {Life[]} */ lives) => {
    const fresh = make("div", "", ...rows(lives));
    if (fresh.textContent !== box("lives").textContent) box("lives").replaceChildren(...fresh.childNodes);
    asking = false;
    app.set({});
  };
  return () => {
    const plain = app.state.changedOnly ? "" : plainTerm(app.state.query);
    // An id also finds what points at it.
    const term = plain && (/^\d+v\d+$/.test(plain) ? !app.film.entities[plain] : !app.found().length) ? plain : "";
    const about = term && `${app.outline.version} ${app.film.run} ${term}`;
    if (about !== shown) show([]);
    else if (asking || askedOf === app.ticks) return;
    [shown, askedOf, asking] = [about, app.ticks, Boolean(term)];
    if (!term) return;
    // Not for each letter that is typed.
    app.during(new Promise((resume) => setTimeout(resume, 250)).then(async () => {
      const lives = about === shown ? await livesOf(app, term).catch(() => []) : [];
      if (about === shown) show(lives);
    }));
  };
}
