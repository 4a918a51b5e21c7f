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
      map?: Type; key?: Type; values?: Json[]; size?: number; id?: number; ref?: number };
type Declaration = { id?: number; fields?: Field[]; exclusive?: boolean; ordered?: boolean; on_target_despawn?: string };
type Schema = { components?: Named<Declaration>; relations?: Named<Declaration>; resources?: Named<Declaration> };

type Pair = { target: string; value?: Json };
type Entity = { components?: Named<Json>; relations?: Named<Pair[]>; sources?: Named<string[]> };
type Globals = { schema: Schema; resources: Named<Json>; metadata: [string, string][] };
/** Which way to follow a relation. */
type Side = "targets" | "sources";

/** Readable text, which is in pieces if it has handles; or null for no value. */
type Shown = string | (string | [id: string])[] | null;
/** Elements that a long list has lost or gained, as `stele diff` prints them. The indices are those of their side. */
type ListEdit = [op: "remove" | "add", first: number, last: number, items: Shown];
/** A change to a long list has its two sizes, and its first edits with the number of places that those leave out. */
type Change = [
  op: string, entity: string | null, role: number, type: string, field: string, before: Shown, after: Shown,
  target?: string | null, edits?: ListEdit[], morePlaces?: number,
];

/** New values for one field of a component, in many entities. See lib/src/view/columns.hpp. */
type Column = {
  path: (string | number)[];
  /** As a diff names it. */
  field: string;
  /** Each entity's slot, as the distance from the one before. */
  slots: number[];
  values: Json[];
  /** The film works these out. */
  ids?: string[];
};

/** The way from one world to another, with what to say about it. Ticks are text, since not all of them fit a double. */
type Frame = {
  /** It starts from nothing. */
  fresh?: boolean;
  globals: Edit;
  entities: Record<string, Edit>;
  /** Those that the columns do not hold. */
  changes: Change[];
  columns: Column[];
  tick: string;
  /** Not for a world that was renumbered. */
  hash?: string;
  /** The tick that its changes start from. The first of a recording has none. */
  since?: string;
  /** How many ticks the journal lacks just before this one. */
  gap?: string;
  inputs?: string[];
  /** Of the old world of a diff, or of the first of two runs. */
  oldHash?: string;
  oldInputs?: string[];
  /** Of two runs: the one that has this tick, if the other lacks it. */
  onlyIn?: 0 | 1;
  /** Of two runs: the worlds are those at this checkpoint, and not at the tick's end. */
  checkpoint?: string;
};

/** Each is a first tick, and the one after the last. */
type TickRanges = [string, string][];
/** From `first` up to, but not including, `end`. */
type Stretch = { first: bigint; end: bigint };

/** All that a page knows before it has a frame. A world or a diff has the one tick 0. */
type Outline = {
  kind: "world" | "diff" | "journal" | "runs";
  title: string;
  note: string;
  ticks: TickRanges;
  /** The ticks that follow some that the recording lacks, or that are left out as damaged. */
  gaps: string[];
  marks: [tick: string, name: string][];
  /** It holds only some of the entities. */
  partial?: boolean;
  /** Of a page in a file: how many ticks each block has, and the size of each tick's frame. */
  blocks?: number[];
  activity?: number[];
  /** Of a page in a file: between the ends of its range are ticks that it lacks. */
  holes?: boolean;
  /** Of a served page. It changes when ticks that the page may have read have been replaced. */
  version?: string;
  complaint?: string;
  /** Of two runs: the ticks of each, what comparing them has found, and where to look. */
  runs?: TickRanges[];
  finding?: string;
  difference?: string;
};

type WorldSide = "old" | "new";
type Toward = "earlier" | "later" | "";
/** A tick that cannot be shown, and the nearest that can. */
type Detour = { tick: string; why: "absent" | "unstored" | "damaged"; before: string | null; after: string | null };
/** The frames to cross, from the new side of the last move's `frame` to that of this one's. */
type Move = { crossed: Frame[]; frame: Frame; detour?: Detour };
/** For the server, which goes by its `ask`. */
type Question = Record<string, string | number | bigint>;
/** The page's own blocks, or its server. */
type Source = {
  outline: Outline;
  /** A place in it, whose moves must all be shown, on one film. */
  reel(): { to(tick: bigint, toward: Toward): Promise<Move> };
  answer<T>(question: Question, workOut: (source: import("./embedded.js").EmbeddedSource) => Promise<T>): Promise<T>;
};

/** The browsers have it, but not yet the type checker. */
declare class DecompressionStream extends TransformStream { constructor(format: string); }

/** A member, an element, the pair with a target, or a map's value. These stay right as lists change. */
type Step = string | number | { target: string } | { key: Json };
/** A number to plot. `id` is "" for a resource, and `target` unless it is in a pair's payload. */
type Probe = {
  id: string;
  role: string;
  type: string;
  target: string;
  /** From the type, as a diff names it. */
  field: string;
  /** From the entity, or from the globals. */
  path: Step[];
};

type State = {
  /** The one that is shown, or on its way. */
  tick: bigint;
  /** Of a comparison. */
  side: WorldSide;
  /** Whether to go on to the last tick when the journal grows. */
  following: boolean;
  /** An entity, or "" for the world as a whole. */
  selected: string;
  view: string;
  query: string;
  changedOnly: boolean;
  plot: Probe | null;
  /** See `Application.option`. */
  options: Record<string, string>;
};
type App = import("./app.js").Application;
