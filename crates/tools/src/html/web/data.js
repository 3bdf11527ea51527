// Unpacks what a page embeds. Nothing here draws, and nothing that draws knows the packed form.

/** @param {string} id @returns {unknown} */
function embedded(id) {
  return JSON.parse(document.getElementById(id)?.textContent ?? "null");
}

export function readHeading() {
  return /** @type {Heading} */ (embedded("heading"));
}

/** @returns {Agent[]} */
export function readAgents() {
  const { agents, texts } =
    /** @type {{ agents: Agent<Packed.Span, Packed.Moment, Packed.Mark>[], texts: string[] }} */ (
      embedded("data")
    );
  const unpack = new Unpacker(texts);
  return agents.map(({ entries, lanes, failure, ...agent }) => ({
    ...agent,
    entries: entries.map((entry) => ({
      ...entry,
      spans: entry.spans.map((span) => unpack.span(span)),
      moments: entry.moments.map((moment) => unpack.moment(moment)),
    })),
    lanes: lanes.map((lane) => ({ ...lane, marks: lane.marks.map((mark) => unpack.mark(mark)) })),
    failure: failure?.state ? { entry: null, state: unpack.moment(failure.state) } : failure,
  }));
}

/** @returns {Sweep} */
export function readSweep() {
  const sweep = /** @type {Sweep<Packed.Why> & { texts: string[] }} */ (embedded("data"));
  const unpack = new Unpacker(sweep.texts);
  return { ...sweep, explained: sweep.explained.map((it) => ({ ...it, why: unpack.why(it.why) })) };
}

export class Unpacker {
  /** @param {string[]} texts */
  constructor(texts) {
    this.text = (/** @type {Packed.Text} */ index) => texts[index] ?? "";
  }

  /**
   * One choice, or `count` brief ones of one kind that cover `covered` of the axis between them.
   * @param {Packed.Span} packed
   */
  span([from, to, covered, seconds, kind, text, decision, count]) {
    return { from, to, covered, seconds, kind, text: this.text(text), decision, count };
  }

  /** The last of `count` events. `order` counts all of the agent's. @param {Packed.Mark} packed */
  mark([at, elapsed, order, text, count]) {
    return { at, elapsed, order, text: this.text(text), count };
  }

  /** An explained decision, with the agent's windows as it saw them. @param {Packed.Moment} packed */
  moment([[at, elapsed, dial, order, decision, isChange], windows, why]) {
    const when = { at, elapsed, dial, order, decision, isChange: isChange === 1 };
    const values = windows.map((value) => (value === null ? null : Number(value)));
    return { ...when, windows: values, why: this.why(why) };
  }

  /** @param {Packed.Why} packed */
  why([choice, score, path, groups, tanks]) {
    const { text } = this;
    return {
      choice: text(choice),
      score: Number(score),
      path: path.map(text),
      groups: groups.map(([name, rule, place, hold, others, candidates]) => ({
        name: text(name),
        rule: text(rule),
        place: text(place),
        hold: hold === null ? null : text(hold),
        /** How many candidates aren't listed, and then their counts by reason. */
        others: others.map(text),
        candidates: candidates.map((candidate) => this.candidate(candidate)),
      })),
      tanks: tanks.map(([name, level, low, high, rain]) => ({
        name: text(name),
        level: Number(level),
        low: Number(low),
        high: Number(high),
        rain: rain.map(([event, seconds, added]) => {
          return { event: text(event), seconds, added: Number(added) };
        }),
      })),
    };
  }

  /** @param {Packed.Candidate} packed */
  candidate([member, label, place, chosen, verdict, score, inertia, remarks, steps]) {
    const { text } = this;
    /** @param {Packed.Part} packed */
    const part = ([label, value, place]) => {
      return { label: text(label), value: Number(value), place: text(place) };
    };
    return {
      member: text(member),
      label: text(label),
      place: text(place),
      isChosen: chosen === 1,
      verdict: text(verdict),
      score: score === null ? null : Number(score),
      inertia: Number(inertia),
      remarks: remarks.map(text),
      steps: steps.map(([motive, score, sum, mean, factors, terms]) => ({
        motive: text(motive),
        score: Number(score),
        sum: Number(sum),
        isMean: mean === 1,
        factors: factors.map(part),
        terms: terms.map(part),
      })),
    };
  }
}
