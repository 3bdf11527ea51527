// What the drawing code is given. A page embeds it with its long lists packed into tuples, which
// only `data.js` reads.

/** `null` stands for no value. */
type Amount = number | null;
/** Positions and values by turns, for drawing only. A `null` value begins a gap. */
type Line = Amount[];

interface Heading {
  title: string;
  source: string;
  passed: boolean | null;
  failure: string | null;
  remarks: string[];
}

type Why = ReturnType<import("./data.js").Unpacker["why"]>;
type Candidate = Why["groups"][number]["candidates"][number];
type Step = Candidate["steps"][number];
type Moment = ReturnType<import("./data.js").Unpacker["moment"]>;
type Span = ReturnType<import("./data.js").Unpacker["span"]>;
type Mark = ReturnType<import("./data.js").Unpacker["mark"]>;
type Stage = ReturnType<import("./data.js").Unpacker["stage"]>;

/** Why a job's stage ended. */
type Ending =
  | "finished"
  | "until"
  | "lasted"
  | "limit"
  | "timeout"
  | "failed"
  | "fault"
  | "interrupted"
  | "forgotten"
  | "cut"
  | "open";

/** The choices with the same actions. */
interface Kind {
  name: string;
  decisions: number;
  starts: number;
  seconds: number;
  longest: number;
  /** Seconds in each half hour of the day. */
  hours: number[];
}

interface Group {
  name: string;
  rule: string;
  members: { name: string; does: string; line: Line }[];
}

interface Entry<Spans = Span, Moments = Moment> {
  name: string;
  decisions: number;
  switches: number;
  /** How many decisions the scores were read at. */
  read: number;
  kinds: Kind[];
  spans: Spans[];
  groups: Group[];
  moments: Moments[];
}

interface Tank {
  name: string;
  low: Amount;
  high: Amount;
  least: number;
  most: number;
  atCap: number;
  line: Line;
}

interface ItemTank {
  name: string;
  sense: string;
  /** How many items were ever away from rest, unless they were too many to count. */
  stirred: number | null;
  /** The strongest first. */
  items: { id: string; line: Line }[];
}

interface Job<Stages = Stage> {
  name: string;
  totals: { action: string; endings: [Ending, number][] }[];
  /** A long run keeps only its first ones. */
  stages: Stages[];
}

interface Lane<Marks = Mark> {
  name: string;
  /** `life` is for a spawn, a despawn, a load, a reload or a `forget`. */
  kind: "event" | "received" | "sent" | "life" | "call";
  marks: Marks[];
}

interface Agent<Spans = Span, Moments = Moment, Marks = Mark, Stages = Stage> {
  key: string;
  /** What a test calls it. */
  name: string | null;
  archetype: string;
  /** The axis counts decisions, not seconds. */
  timeless: boolean;
  from: number;
  to: number;
  /** How long it was in the world. */
  seconds: number;
  /** Seconds of the dial in one of the run. */
  dialRate: number;
  /** How far the dial is ahead of the run's seconds at that rate, if that never changes. */
  dialLead: number | null;
  tanks: Tank[];
  itemTanks: ItemTank[];
  jobs: Job<Stages>[];
  windows: { name: string; line: Line }[];
  dial: { name: string; line: Line }[];
  /** The default one first. */
  entries: Entry<Spans, Moments>[];
  lanes: Lane<Marks>[];
  neverChosen: [motive: string, place: string][];
  /** Where a test failed: at an entry's last decision, or later, with the agent in this state. */
  failure: { entry: string; state: null } | { entry: null; state: Moments } | null;
}

interface Axis {
  name: string;
  values: number[];
  labels: string[];
  kind: "number" | "timeOfDay" | "named";
}

/** A part of a row in which one choice wins. It lasts until the next. */
interface Stretch {
  from: number;
  /** `from 50`, or `above 48`. */
  start: string;
  /** As the terminal lists it: `from bravery 50`. */
  words: string;
  /** An index into `names`. */
  winner: number;
  /** The first column that isn't before it. */
  column: number;
  /** A value inside it, if it is too short to hold a column. */
  inside: { at: number; label: string } | null;
}

interface Sweep<Whys = Why> {
  across: Axis;
  up: Axis | null;
  names: string[];
  rows: Stretch[][];
  explained: { row: number; at: number; why: Whys }[];
}

declare namespace Packed {
  /** An index into the page's `texts`. */
  type Text = number;
  /** Already rounded as it is shown. What isn't finite is a string. */
  type Figure = number | string;
  type Part = [label: Text, value: Figure, place: Text];
  type Step = [motive: Text, score: Figure, sum: Figure, mean: 0 | 1, factors: Part[], Part[]];
  type Candidate = [
    member: Text,
    label: Text,
    place: Text,
    chosen: 0 | 1,
    verdict: Text,
    score: Figure | null,
    inertia: Figure,
    remarks: Text[],
    steps: Step[],
    holders: Text[],
  ];
  type Group = [
    name: Text,
    rule: Text,
    place: Text,
    hold: Text | null,
    others: Text[],
    Candidate[],
  ];
  type Rain = [event: Text, seconds: number, added: Figure];
  type Tank = [name: Text, level: Figure, low: Figure, high: Figure, Rain[]];
  type Level = [name: Text, level: Figure, Rain[]];
  type Job = [motive: Text, stage: Text, index: number, count: number, resumed: 0 | 1];
  type Ended = [motive: Text, stage: Text, Ending];
  type Why = [
    choice: Text,
    score: Figure,
    path: Text[],
    Group[],
    Tank[],
    Level[],
    Job | null,
    Ended | null,
  ];
  type Stage = [
    number,
    number,
    number,
    index: number,
    count: number,
    Text,
    Ending,
    by: Text | null,
  ];
  type When = [at: number, elapsed: number, dial: number, order: number, decision: number, 0 | 1];
  type Moment = [When, windows: (Figure | null)[], Why, levels: (Figure | null)[]];
  type Span = [number, number, number, number, kind: number, Text, decision: number, count: number];
  type Mark = [at: number, elapsed: number, order: number, Text, count: number];
}
