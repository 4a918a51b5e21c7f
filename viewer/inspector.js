// All of the selected entity, or of the world when none is selected, with what is only on the other side of its changes.
import { declaredType } from "./declared.js";
import { blameSection } from "./blame.js";
import { box, button, handle, make, patchChildren, setChildren, sign, statusText, tellingHandle } from "./dom.js";
import { own } from "./edit.js";
import { Folds } from "./folds.js";
import { hasPairEdits, relatedOnlyThere } from "./hierarchy.js";
import { lifeNotice } from "./life.js";
import { countText } from "./text.js";
import { fieldChangeLine, stringValue, valueRows } from "./values.js";

/** The numbers of `stele::Role`, by the key that the schema has for each. */
const roleNumbers = { components: 0, relations: 1, resources: 2 };

/** @type {Named<string>} */
const statusOfOp = { add: "spawned", link: "spawned", remove: "despawned", unlink: "despawned" };

/** The sections of one drawing of the inspector. */
class Inspection {
  /**
   * @param {App} app
   * @param {Folds} folds
   */
  constructor(app, folds) {
    this.app = app;
    this.film = app.film;
    this.folds = folds;
    this.id = app.state.selected;
    this.changes = this.film.changes().get(this.id);
    /** That of what is only on the other side. */
    this.absence = this.film.side === "new" ? "despawned" : "spawned";
  }

  /**
   * The sign and the note for a component or pair that is on one side only.
   * @param {string} status
   */
  marks(status) {
    const { film } = this;
    const word = film.kind === "runs" ? statusText(film, status) : status === "spawned" ? "added" : "removed";
    // All that an entity has comes and goes with it.
    const told = status && film.status(this.id) !== status;
    return { mark: status && sign(status), note: told ? make("span", `note ${status}`, word) : undefined };
  }

  /**
   * The fields of a component, payload or resource, and whether the listed changes bring it or take it.
   * @param {keyof roleNumbers} role
   * @param {string} name
   * @param {Json} value
   * @param {string} target
   */
  typed(role, name, value, target = "") {
    const { app, film, folds, id } = this;
    const changes = this.changes.filter((one) => one[2] === roleNumbers[role] && one[3] === name && (one[7] ?? "") === target);
    const status = changes.map(([op]) => own(statusOfOp, op)).find(Boolean) ?? "";
    const leaves = changes.filter(([op]) => op === "set");
    const title = target ? `${name} → ${target}` : name;
    const probe = { id, role, type: name, target };
    const { schema } = status === this.absence ? film.otherGlobals() : film.globals;
    const rows = valueRows({ app, folds, title, probe, changes: new Map(leaves.map((change) => [change[4], change])) }, {
      name,
      type: declaredType(own(schema[role], name)),
      value: value ?? {},
      path: target ? [role, name, { target }, "value"] : [role, name],
      field: "",
    });
    // Such as the keys that a map has lost.
    const lacking = leaves.filter((change) => change[film.side === "new" ? 6 : 5] === null);
    rows.append(...folds.paged(`${title} lacks`, lacking.length, (index) => {
      const [, entity, number, type, field, before, after] = lacking[index];
      return fieldChangeLine(film, [before === null ? "add" : "remove", entity, number, type, field, before, after]);
    }));
    return { ...this.marks(status), rows, className: status === this.absence ? "elsewhere" : "" };
  }

  /**
   * The changes that tell of a component or pair that is only on the other side.
   * @param {keyof roleNumbers} role
   */
  absent(role) {
    return this.changes.filter((change) => change[2] === roleNumbers[role] && own(statusOfOp, change[0]) === this.absence);
  }

  /**
   * @param {"components" | "resources"} role
   * @param {Named<Json> | undefined} values
   */
  typedSections(role, values) {
    const absent = role === "components" ? this.absent(role).map((change) => change[3]) : [];
    return [...new Set([...Object.keys(values ?? {}), ...absent])].sort().map((name) => {
      const value = own(values, name) ?? own(this.film.other(this.id)?.components, name);
      const { mark, note, rows, className } = this.typed(role, name, value);
      const isTag = value && !rows.firstChild;
      return make("section", className, make("h3", "", mark, name, isTag && make("span", "note", "tag"), note), rows);
    });
  }

  /**
   * @param {string} title
   * @param {string} note
   * @param {number} count
   * @param {(index: number) => HTMLElement} row
   */
  listSection(title, note, count, row) {
    const rows = make("div", "fields", ...this.folds.paged(title, count, row));
    return count ? [make("section", "", make("h3", "", title, make("span", "note", note)), rows)] : [];
  }

  /** @param {string} name */
  targetsSection(name) {
    const { film, id } = this;
    const here = own(film.entities[id]?.relations, name) ?? [];
    const absent = new Set(this.absent("relations").filter((change) => change[3] === name).map((change) => change[7]));
    const there = (absent.size && own(film.other(id)?.relations, name)?.filter(({ target }) => absent.has(target))) || [];
    // What has gone is first, so that a long list does not hide it.
    const pairs = there.concat(here);
    return this.listSection(`${name} →`, here.length > 1 ? `${here.length} targets` : "target", pairs.length, (index) => {
      const { target, value } = pairs[index];
      const { mark, note, rows, className } = this.typed("relations", name, value, target);
      return make("div", `pair ${className}`, make("div", "field", mark, tellingHandle(film, target), note), rows);
    });
  }

  /** @param {string} name */
  sourcesSection(name) {
    const { film, id } = this;
    const statusOf = (/** @type {string} */ source) => {
      const changes = film.changes().written.get(source) ?? [];
      const link = changes.find(([op, , , type, , , , target]) => op !== "set" && type === name && target === id);
      return own(statusOfOp, link?.[0] ?? "") ?? "";
    };
    const here = film.related(id, name, "sources");
    const there = relatedOnlyThere(film, id, name, "sources").filter(statusOf);
    const sources = there.concat(here);
    return this.listSection(`${name} ←`, here.length > 1 ? `${here.length} sources` : "source", sources.length, (index) => {
      const { mark, note } = this.marks(statusOf(sources[index]));
      return make("div", index < there.length ? "elsewhere" : "",
        make("div", "field", mark, tellingHandle(film, sources[index]), note));
    });
  }

  entitySections() {
    const { film, id } = this;
    const entity = film.entities[id];
    const sides = [entity, hasPairEdits(film, id) ? film.other(id) : undefined];
    const names = (/** @type {"relations" | "sources"} */ key) =>
      [...new Set(sides.flatMap((side) => Object.keys(side?.[key] ?? {})))].sort();
    return [
      ...this.typedSections("components", entity?.components),
      ...names("relations").flatMap((name) => this.targetsSection(name)),
      ...names("sources").flatMap((name) => this.sourcesSection(name)),
    ];
  }

  worldSections() {
    const { app, folds, film: { counts, globals: { metadata, resources } } } = this;
    const types = [...counts.keys()].filter((name) => counts.get(name)).sort();
    return [
      ...this.typedSections("resources", resources),
      ...this.listSection("Metadata", "", metadata.length, (index) => {
        const [key, text] = metadata[index];
        return make("div", "field", make("span", "key", key), stringValue(folds, `Metadata ${key}`, text));
      }),
      ...this.listSection("Entities by type", "", types.length, (index) => {
        const name = types[index];
        const find = () => app.set({ query: /^\w+$/.test(name) ? `has:${name}` : `has:"${name.replaceAll("\"", "\"\"")}"` });
        return make("div", "field tally", button("link", find, name), countText(counts.get(name) ?? 0));
      }),
    ];
  }

  title() {
    const { film, id } = this;
    if (!id) return [make("span", "", "World")];
    const name = handle(film, id, "span");
    // The notice under the title says when it is alive.
    name.querySelector(".badge")?.remove();
    const status = film.entities[id] && film.status(id);
    const native = film.enttId(id);
    return [name, ...(native ? [make("span", "note", `EnTT ${native}`)] : []),
      ...(status ? [make("span", `badge ${status}`, statusText(film, status))] : [])];
  }
}

/** @param {App} app */
export function createInspector(app) {
  const { film, state } = app;
  const panel = box("inspector");
  const [title, sections] = [make("h2", ""), make("div", "")];
  const folds = new Folds(app);
  let [made, shown] = ["", ""];
  return () => {
    const { selected } = state;
    const key = JSON.stringify([selected, film.version, folds.version, state.plot, document.documentElement.dataset.theme]);
    if (key === made) return;
    const focused = panel.contains(document.activeElement);
    const inspection = new Inspection(app, folds);
    const alive = !selected || film.entities[selected];
    const notices = !alive ? [lifeNotice(app, selected)] : film.timed ? [blameSection(app)] : [];
    if (shown !== selected) {
      sections.replaceChildren();
      panel.scrollTop = 0;
    }
    setChildren(panel, [title, ...notices, sections]);
    patchChildren(title, inspection.title());
    patchChildren(sections, selected ? inspection.entitySections() : inspection.worldSections());
    if (focused && !panel.contains(document.activeElement)) panel.focus({ preventScroll: true });
    [made, shown] = [key, selected];
  };
}
