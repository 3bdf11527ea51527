// What the Rust side embeds in a page. Long lists are tuples, to keep the page small.

/** An index into the page's `texts`. */
type Said = number;
/** `null` stands for what isn't finite. */
type Amount = number | null;
/** Positions and values by turns. A `null` value begins a gap. */
type Line = Amount[];

interface Heading {
  title: string;
  source: string;
  passed: boolean | null;
  failure: string | null;
  remarks: string[];
}

type Part = [label: Said, value: Amount, place: Said];
type Step = [motive: Said, score: Amount, mean: number, factors: Part[], terms: Part[]];
type Candidate = [
  member: Said,
  label: Said,
  place: Said,
  /** 1: chosen; 2: a fallback. */
  flags: number,
  verdict: Said,
  score: Amount,
  inertia: Amount,
  rank: Amount,
  odds: Amount,
  steps: Step[],
];
type Contest = [
  name: Said,
  rule: Said,
  place: Said,
  hold: Said | null,
  omitted: number,
  candidates: Candidate[],
];
type Rainfall = [event: Said, ago: number, added: Amount];
type Level = [name: Said, level: number, low: Amount, high: Amount, events: Rainfall[]];
type Why = [choice: Said, score: Amount, path: Said[], groups: Contest[], tanks: Level[]];

/** One choice, or `count` brief ones of one kind that cover `covered` of the axis between them. */
type Span = [
  from: number,
  to: number,
  covered: number,
  seconds: number,
  kind: number,
  text: Said,
  decision: number,
  count: number,
];
/** The last of `count` happenings. `order` counts everything that happened to the agent. */
type Mark = [at: number, elapsed: number, order: number, text: Said, count: number];
type When = [
  at: number,
  elapsed: number,
  dial: number,
  order: number,
  decision: number,
  isChange: number,
];
type Moment = [when: When, why: Why];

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

interface Entry {
  name: string;
  decisions: number;
  switches: number;
  /** How many decisions the scores were read at. */
  read: number;
  kinds: Kind[];
  spans: Span[];
  groups: Group[];
  moments: Moment[];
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

interface Agent {
  key: string;
  archetype: string;
  /** The axis counts decisions, not seconds. */
  timeless: boolean;
  from: number;
  to: number;
  seconds: number;
  /** How far the dial is ahead of the run's seconds, if that never changes. */
  dialLead: number | null;
  tanks: Tank[];
  windows: { name: string; line: Line }[];
  dial: { name: string; line: Line }[];
  /** The default one first. */
  entries: Entry[];
  lanes: { name: string; isEvent: boolean; marks: Mark[] }[];
  neverChosen: [motive: string, place: string][];
}

interface Run {
  agents: Agent[];
  omitted: number;
}

interface Axis {
  name: string;
  values: number[];
  labels: string[];
  kind: "number" | "timeOfDay" | "named";
}

interface Threshold {
  row: number;
  at: number;
  label: string;
  before: string;
  after: string;
}

interface Sweep {
  across: Axis;
  up: Axis | null;
  names: string[];
  /** Row by row, as indexes into `names`. */
  cells: number[];
  thresholds: Threshold[];
  explained: [cell: number, why: Why][];
}
