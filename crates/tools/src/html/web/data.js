// Unpacks what a page embeds. Nothing here draws, and nothing that draws knows the packed form.

/** @param {string} id @returns {unknown} */
function embedded(id) {
  return JSON.parse(document.getElementById(id)?.textContent ?? "null");
}

export function readHeading() {
  return /** @type {Heading} */ (embedded("heading"));
}

/** @param {unknown} packed @returns {Agent[]} */
export function readAgents(packed = embedded("data")) {
  const { agents, texts } =
    /** @type {{ agents: Agent<Packed.Span, Packed.Moment, Packed.Mark, Packed.Stage>[], texts: string[] }} */ (
      packed
    );
  const unpack = new Unpacker(texts);
  return agents.map(({ entries, lanes, jobs, failure, ...agent }) => ({
    ...agent,
    jobs: jobs.map((job) => ({ ...job, stages: job.stages.map((stage) => unpack.stage(stage)) })),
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

  /** One stage of a job. `by` is the choice that interrupted it. @param {Packed.Stage} packed */
  stage([from, to, seconds, index, count, text, ending, by]) {
    const words = { text: this.text(text), by: by === null ? null : this.text(by) };
    return { from, to, seconds, index, count, ending, ...words };
  }

  /** An explained decision, with the windows and item levels there. @param {Packed.Moment} packed */
  moment([[at, elapsed, dial, order, decision, isChange], windows, why, levels]) {
    const when = { at, elapsed, dial, order, decision, isChange: isChange === 1 };
    /** @param {Packed.Figure | null} value */
    const amount = (value) => (value === null ? null : Number(value));
    return {
      ...when,
      windows: windows.map(amount),
      levels: levels.map(amount),
      why: this.why(why),
    };
  }

  /** @param {Packed.Rain[]} packed */
  rain(packed) {
    return packed.map(([event, seconds, added]) => {
      return { event: this.text(event), seconds, added: Number(added) };
    });
  }

  /** @param {Packed.Why} packed */
  why([choice, score, path, groups, tanks, levels, job, ended]) {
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
        rain: this.rain(rain),
      })),
      levels: levels.map(([name, level, rain]) => {
        return { name: text(name), level: Number(level), rain: this.rain(rain) };
      }),
      job: job && { motive: text(job[0]), index: job[2], count: job[3], isResumed: job[4] === 1 },
      ended: ended && { motive: text(ended[0]), stage: text(ended[1]), ending: ended[2] },
    };
  }

  /** @param {Packed.Candidate} packed */
  candidate([member, label, place, chosen, verdict, score, inertia, remarks, steps, holders]) {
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
      /** The keys of the agents that have a claim that it wanted. */
      holders: holders.map(text),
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
