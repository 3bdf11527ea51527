// What `temperament inspect` answers. Its side is `cli/src/inspect/routes.rs`.

interface CrowdRow {
  key: string;
  name: string | null;
  archetype: string;
  action: string;
  choice: string;
  age: number | null;
}

interface Crowd {
  link: "attached" | "waiting" | "recording";
  file: string;
  /** Counts the games that have been attached. */
  games: number;
  readOnly: boolean;
  status: { paused: string | null; selected: [key: string, count: number] | null };
  total: number;
  matching: number;
  rows: CrowdRow[];
  shares: [action: string, count: number][];
  followed: Record<string, string[]>;
  /** The latest edit's outcome, or the game's latest refusal. */
  notice: { number: number; isGood: boolean; text: string } | null;
  canUndo: boolean;
}

interface Followed {
  data: unknown;
  name: string | null;
  motives: string[];
  values: string[];
  events: string[];
  /** Whether some of its decisions came out otherwise when they were made again. */
  differs: boolean;
}

interface Listing {
  file: string;
  version: string;
  lines: (string | { text: string; offset: number; name: string })[][];
}

interface Edit {
  file: string;
  line: number;
  name: string;
  was: string;
  becomes: string;
}

interface Expectation {
  test: string;
  text: string;
}

interface Proposal {
  test: string;
  isFaithful: boolean;
  tuning: {
    result: "passing" | "found" | "not_found";
    trials: number;
    changes: Edit[];
    effects: {
      edits: string[];
      decisions: number;
      changed: number;
      actions: [string, number, number][];
    }[];
    obstacles: (Expectation & { cause: string; against: Expectation[] })[];
  };
}

interface Answers {
  crowd: Crowd;
  agent: Followed | null;
  follow: null;
  pause: null;
  set: null;
  emit: null;
  listings: Listing[];
  edit: null;
  undo: null;
  propose: Proposal;
  accept: null;
}
