// What `html/figures.rs` embeds in the pages of a population and of an outcome.

declare namespace Figures {
  type Unit = "number" | "percent" | "duration";

  /** A tenth of the cases lie below `low`, and a tenth above `high`. */
  interface Spread {
    least: number;
    low: number;
    median: number;
    high: number;
    greatest: number;
    mean: number;
  }

  interface Driver {
    name: string;
    correlation: number;
    isClear: boolean;
    isBool: boolean;
    dots: [trait: number, figure: number, held: boolean, who: string][];
  }

  interface Figure {
    /** Null if the figure is only whether its line held, as 1 or 0. */
    text: string | null;
    unit: Unit;
    summary: string;
    spread: Spread | null;
    bounds: number[];
    bins: [from: number, to: number, held: number, missed: number][];
    drivers: Driver[];
    worst: { value: string; seed: string; name: string | null; traits: string }[];
  }

  interface Line {
    text: string;
    place: string;
    passed: boolean | null;
    verdict: string;
    figures: Figure[];
  }

  interface Test {
    name: string;
    place: string;
    passed: boolean;
    seeds: number;
    notices: string[];
    lines: Line[];
  }

  interface Sample {
    at: number;
    label: string;
    spread: Spread | null;
    /** The least, median, greatest and mean, as the terminal has them. */
    shown: string[] | null;
    cases: number;
    passes: boolean | null;
  }

  interface Plot {
    figure: string;
    unit: Unit;
    isBool: boolean;
    axis: string;
    isNamed: boolean;
    curves: { name: string | null; samples: Sample[] }[];
  }
}
