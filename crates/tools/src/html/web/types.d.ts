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

interface Lane<Marks = Mark> {
  name: string;
  /** `life` is for a spawn, a despawn, a load or a reload. */
  kind: "event" | "life" | "call";
  marks: Marks[];
}

interface Agent<Spans = Span, Moments = Moment, Marks = Mark> {
  key: string;
  archetype: string;
  /** The axis counts decisions, not seconds. */
  timeless: boolean;
  from: number;
  to: number;
  /** How long it was in the world. */
  seconds: number;
  /** How far the dial is ahead of the run's seconds, if that never changes. */
  dialLead: number | null;
  tanks: Tank[];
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
  type Why = [choice: Text, score: Figure, path: Text[], Group[], Tank[]];
  type When = [at: number, elapsed: number, dial: number, order: number, decision: number, 0 | 1];
  type Moment = [When, windows: (Figure | null)[], Why];
  type Span = [number, number, number, number, kind: number, Text, decision: number, count: number];
  type Mark = [at: number, elapsed: number, order: number, Text, count: number];
}
