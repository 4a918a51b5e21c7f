// All of the selected entity, or of the world when none is selected.
import { blameSection } from "./blame.js";
import { changeLine, hasLine } from "./changes.js";
import { appendPaged, box, button, handle, make, setChildren, sign, tellingHandle } from "./dom.js";
import { own } from "./edit.js";
import { lifeNotice } from "./life.js";
import { valueRows } from "./values.js";

/** The numbers of `stele::Role`, by the key that the schema has for each. */
const roleNumbers = { components: 0, relations: 1, resources: 2 };

/** @type {Set<string>} */
const toggled = new Set();

/**
 * The fields of a component, payload or resource, and whether the listed changes brought it.
 * @param {App} app
 * @param {keyof roleNumbers} role
 * @param {string} name
 * @param {Json} value
 * @param {string} [target]
 */
function typedRows(app, role, name, value, target) {
  const { film, state } = app;
  const changes = (film.changes().get(state.selected) ?? [])
    .filter((change) => change[2] === roleNumbers[role] && change[3] === name && change[7] === target);
  const came = changes.some(([op]) => op === "add" || op === "link");
  const went = changes.some(([op]) => op === "remove" || op === "unlink");
  const owner = {
    app,
    toggled,
    title: target ? `${name} → ${target}` : name,
    probe: { id: state.selected, role, type: name, target: target ?? "" },
    changes: new Map(changes.filter(([op]) => op === "set").map((change) => [change[4], change])),
  };
  const type = { struct: own(film.globals.schema[role], name)?.fields ?? [] };
  const path = target ? [role, name, { target }, "value"] : [role, name];
  return {
    mark: (came || went) && sign(came ? "spawned" : "despawned"),
    rows: valueRows(owner, { name, type, value: value ?? {}, path, field: "" }),
  };
}

/**
 * @param {App} app
 * @param {"components" | "resources"} role
 * @param {Named<Json> | undefined} values
 */
function typedSections(app, role, values) {
  return Object.keys(values ?? {}).sort().map((name) => {
    const { mark, rows } = typedRows(app, role, name, own(values, name));
    return make("section", "", make("h3", "", mark, name, !rows.firstChild && make("span", "note", "tag")), rows);
  });
}

/**
 * @param {string} title
 * @param {string} note
 * @param {number} count
 * @param {(index: number) => Node} row
 */
function listSection(title, note, count, row) {
  const rows = make("div", "fields");
  appendPaged(rows, count, row);
  return count ? [make("section", "", make("h3", "", title, make("span", "note", note)), rows)] : [];
}

/**
 * @param {App} app
 * @param {Entity} entity
 */
function relationSections(app, entity) {
  const targets = Object.entries(entity.relations ?? {}).flatMap(([name, pairs]) =>
    listSection(`${name} →`, pairs.length > 1 ? `${pairs.length} targets` : "target", pairs.length, (index) => {
      const { mark, rows } = typedRows(app, "relations", name, pairs[index].value, pairs[index].target);
      return make("div", "pair", make("div", "field", mark, tellingHandle(app.film, pairs[index].target)), rows);
    }));
  const sources = Object.entries(entity.sources ?? {}).flatMap(([name, ids]) =>
    listSection(`${name} ←`, ids.length > 1 ? `${ids.length} sources` : "source", ids.length, (index) =>
      make("div", "field", tellingHandle(app.film, ids[index]))));
  return [...targets, ...sources];
}

/** @param {App} app */
function blameSections(app) {
  return app.film.kind === "journal" ? [blameSection(app)] : [];
}

/** @param {App} app */
function worldSections(app) {
  const { film, film: { counts } } = app;
  const types = [...counts.keys()].filter((name) => counts.get(name)).sort();
  const { metadata, resources } = film.globals;
  return [
    make("h2", "", "World"),
    ...blameSections(app),
    ...typedSections(app, "resources", resources),
    ...listSection("Metadata", "", metadata.length, (index) =>
      make("div", "field", make("span", "key", metadata[index][0]), make("span", "string", metadata[index][1]))),
    ...listSection("Entities by type", "", types.length, (index) => {
      const name = types[index];
      const find = () => app.set({ query: /\s/.test(name) ? `has:"${name}"` : `has:${name}` });
      return make("div", "field tally", button("link", find, name), counts.get(name)?.toLocaleString("en"));
    }),
  ];
}

/** @param {App} app */
function entitySections(app) {
  const { film, state: { selected: id } } = app;
  const entity = film.entities[id];
  const status = entity && film.status(id);
  const title = make("h2", "", handle(film, id, "span"), status && make("span", `badge ${status}`, status));
  if (entity) {
    const components = typedSections(app, "components", entity.components);
    return [title, ...blameSections(app), ...components, ...relationSections(app, entity)];
  }

  const lines = (film.changes().get(id) ?? []).filter(hasLine);
  return [
    title,
    lifeNotice(app, id),
    ...listSection("Changes", "", lines.length, (index) => changeLine(film, lines[index])),
  ];
}

/** @param {App} app */
export function createInspector(app) {
  const { state } = app;
  const panel = box("inspector");
  const controls = () => [...panel.querySelectorAll("button, summary")];
  let made = "";
  let shown = "";
  return () => {
    const key = JSON.stringify([state.selected, app.film.version, state.plot, document.documentElement.dataset.theme]);
    if (key === made) return;
    const focus = controls().findIndex((control) => control === document.activeElement);
    setChildren(panel, state.selected ? entitySections(app) : worldSections(app));
    const same = shown === state.selected;
    if (!same) panel.scrollTop = 0;
    const heir = same && controls()[focus];
    const lost = focus >= 0 && !panel.contains(document.activeElement);
    if (lost) (heir instanceof HTMLElement ? heir : panel).focus({ preventScroll: true });
    [made, shown] = [key, state.selected];
  };
}
