// The data that lib/src/view writes into the page, and the state that the panels share.

/** A value in the JSON form of docs/formats.md. Only its `Type` says what it is. */
type Json = any;
/** Keyed by users' names, so it is read with `own`. */
type Named<T> = Record<string, T>;
/** See lib/src/view/edit.hpp. */
type Edit = any;

type Field = { name: string; type: Type };
type Type =
  | string
  | { enum?: string[]; list?: Type; array?: Type; optional?: Type; struct?: Field[]; variant?: Field[];
      map?: Type; key?: Type };
type Declaration = { fields?: Field[]; exclusive?: boolean; ordered?: boolean };
type Schema = { components?: Named<Declaration>; relations?: Named<Declaration>; resources?: Named<Declaration> };

type Pair = { target: string; value?: Json };
type Entity = { components?: Named<Json>; relations?: Named<Pair[]>; sources?: Named<string[]> };
type Globals = { schema: Schema; resources: Named<Json>; metadata: [string, string][] };
/** Which way to follow a relation. */
type Side = "targets" | "sources";

/** Readable text, or handles with null for those left out, or null for no value. */
type Shown = string | (string | null)[] | null;
type Change = [
  op: string, entity: string | null, role: number, type: string, field: string, before: Shown, after: Shown,
  target?: string,
];

type Frame = {
  /** Not for a world that was renumbered. */
  hash?: string;
  /** It is not shown: it is the world that the next frame's changes start from. */
  lead?: boolean;
  globals: Edit;
  entities: Record<string, Edit>;
  /** Since the frame before. */
  changes: Change[];
  tick?: string;
  /** How many ticks the journal lacks just before this one. */
  gap?: string;
  marks?: string[];
  inputs?: string[];
};
type Data = { kind: "world" | "diff" | "journal"; title: string; note: string; frames: Frame[] };

/** A member, an element, the pair with a target, or a map's value. These stay right as lists change. */
type Step = string | number | { target: string } | { key: Json };
/** A number to plot: of an entity, or with "" of the resources. */
type Probe = { id: string; label: string; path: Step[] };

type State = {
  frame: number;
  /** An entity, or "" for the world as a whole. */
  selected: string;
  view: string;
  query: string;
  changedOnly: boolean;
  plot: Probe | null;
};
type App = {
  film: import("./film.js").Film;
  state: State;
  /** Changes the state, and draws before the next paint. */
  set(changes: Partial<State>): void;
  /** The same, but draws at once. */
  setNow(changes: Partial<State>): void;
  /** The entities that the search lets through, by id. The same array until they change. */
  found(): string[];
};
