//! The statements of a test, as calls on a world.

use std::ops::Range;

use temperament_compiler::script::{
    self, Command, Computed, Item, Operand, Script, Statement, Subject,
};
use temperament_runtime::{
    Action, Agent, Decision, Entry, Explanation, Follower, Key, Program, Seed, Ticket, Value, Var,
    World, WorldEvent,
};

use super::budget::{Budget, Cost, Ticks};
use super::{EVENTS_KEPT, Failure, Outcome, Played, Runner, Stop};
use crate::{Error, Moment, Monitor, Observer, Progress};

/// Steps, decisions and rounds between two reports of progress.
const REPORT_EVERY: u64 = 64;
const STAGE_KEY: Key = Key(0);

pub(super) struct Player<'a> {
    pub world: &'a mut World,
    observer: &'a mut dyn Observer,
    follower: Option<Follower>,
    name: &'a str,
    monitor: Monitor<'a>,
    budget: Budget,
    /// How often the budget has been spent from.
    spends: u64,
    /// The game time at which the latest `run` starts and ends.
    running: Range<Ticks>,
    agent: Agent,
    /// The agent's entries, in order of declaration.
    entries: Vec<Track>,
    finish_after: Vec<(Action, Ticks)>,
    elapsed: Ticks,
    score: f64,
    tally: Tally,
    /// How many `run` and `repeat` statements are being played.
    depth: usize,
}

struct Track {
    entry: Entry,
    default: bool,
    current: Option<(Ticket, Action, Ticks)>,
}

/// The default entry's decisions in the latest outermost `run` or `repeat`.
struct Tally {
    decisions: u64,
    switches: u64,
    /// Each action that the test asks about, the world value for its share, and its count.
    shares: Vec<(Action, Var, u64)>,
}

impl<'a> Player<'a> {
    /// Gives the error too if the monitor stopped it.
    pub fn play(
        program: &Program,
        script: &Script,
        runner: Runner<'_>,
        observer: &mut dyn Observer,
    ) -> (Outcome, Option<Error>) {
        let mut world = World::new(program, Seed(script.seed));
        world.set_work_limit(runner.limits.work);
        world.keep_events(EVENTS_KEPT);
        let (played, elapsed, key) = match Player::new(&mut world, script, runner, observer) {
            Ok(mut player) => {
                (player.block(&script.statements), player.elapsed.seconds(), player.agent.key())
            }
            Err(stop) => (Err(stop), 0.0, STAGE_KEY),
        };
        let (mut failure, error) = match played {
            Ok(()) => (None, None),
            Err(Stop::Refused(message)) => (Some(Failure::new(script.span, message)), None),
            Err(Stop::Failed(failure)) => (Some(failure), None),
            Err(Stop::Interrupted(error)) => (None, Some(error)),
        };
        if let Some(failure) = &mut failure {
            failure.agent = (key != STAGE_KEY).then_some(key);
        }
        (Outcome { failure, elapsed, faults: world.take_faults(), world }, error)
    }

    fn new(
        world: &'a mut World,
        script: &'a Script,
        runner: Runner<'a>,
        observer: &'a mut dyn Observer,
    ) -> Played<Player<'a>> {
        let shares = (script.shares.iter())
            .map(|share| Ok((world.action(&share.action)?, world.var(&share.world)?, 0)))
            .collect::<Played<_>>()?;
        Ok(Player {
            agent: world.spawn(script::STAGE, STAGE_KEY)?,
            follower: observer.wants_events().then(|| world.follow()),
            world,
            observer,
            name: &script.name,
            monitor: runner.monitor,
            budget: Budget::new(runner.limits.steps),
            spends: 0,
            running: Ticks(0)..Ticks(0),
            entries: Vec::new(),
            finish_after: Vec::new(),
            elapsed: Ticks(0),
            score: 0.0,
            tally: Tally { decisions: 0, switches: 0, shares },
            depth: 0,
        })
    }

    fn block(&mut self, statements: &[Statement]) -> Played {
        statements.iter().try_for_each(|statement| {
            self.statement(statement).map_err(|stop| stop.at(statement.span))
        })
    }

    fn statement(&mut self, at: &Statement) -> Played {
        match &at.command {
            Command::Spawn { archetype } => self.spawn(at, archetype)?,
            Command::Set { subject, value } => self.set(at, subject, value)?,
            Command::See { sense, fields, items } => self.see(at, sense, fields, items)?,
            Command::Emit { event, amount } => {
                let amount = amount.as_ref().map(|amount| self.number(amount)).transpose()?;
                match (self.world.event(event)?, amount) {
                    (event, Some(amount)) => self.world.emit_amount(self.agent, event, amount)?,
                    (event, None) => self.world.emit(self.agent, event)?,
                }
                self.tell(at, None);
            }
            Command::Wait { duration } => {
                let duration = self.finite_duration(duration)?;
                self.advance(at, duration)?;
            }
            Command::Decide { entry } => _ = self.decide(at, self.track(entry)?, None)?,
            Command::Finish { entry } => {
                let entry = self.clear(self.track(entry)?);
                self.world.finish_in(self.agent, entry)?;
                self.tell(at, None);
            }
            Command::Fail { entry } => {
                let entry = self.clear(self.track(entry)?);
                self.world.fail_in(self.agent, entry)?;
                self.tell(at, None);
            }
            Command::Run { duration, every, until } => {
                self.tallied(|player| player.run(at, duration, every.as_ref(), until.as_ref()))?;
            }
            Command::FinishAfter { action, duration } => {
                let action = self.world.action(action)?;
                let duration = Ticks::from_seconds(self.number(duration)?);
                self.finish_after.retain(|(earlier, _)| *earlier != action);
                self.finish_after.push((action, duration));
            }
            Command::Repeat { count, body } => self.tallied(|player| player.repeat(count, body))?,
            Command::Expect { condition, sides } => self.expect(at, condition, sides.as_ref())?,
            Command::ExpectNear { left, right, within } => {
                self.expect_near(at, left, right, within.as_ref())?;
            }
            Command::ExpectChoice { steps, entry } => {
                self.expect_choice(at, steps, self.track(entry)?)?;
            }
        }
        Ok(())
    }

    fn spawn(&mut self, at: &Statement, archetype: &str) -> Played {
        self.agent = self.world.spawn(archetype, Key(self.agent.key().0 + 1))?;
        let default = self.world.default_entry(self.agent)?;
        let track = |entry| Track { entry, default: Some(entry) == default, current: None };
        self.entries = self.world.entries(self.agent)?.into_iter().map(track).collect();
        self.tell(at, None);
        Ok(())
    }

    fn set(&mut self, at: &Statement, subject: &Subject, operand: &Operand) -> Played {
        let value = self.value(operand)?;
        match subject {
            Subject::Agent(name) => self.world.set(self.agent, self.world.var(name)?, value)?,
            Subject::World(name) => self.world.set_world(self.world.var(name)?, value)?,
            Subject::Time => self.world.set_time(as_number(value)?)?,
            Subject::Day => self.world.set_day(as_number(value)?)?,
        }
        self.tell(at, None);
        Ok(())
    }

    fn see(&mut self, at: &Statement, name: &str, fields: &[String], items: &[Item]) -> Played {
        let sense = self.world.sense(name)?;
        let fields = fields.iter().map(|field| self.world.field(sense, field));
        let fields = fields.collect::<Result<Vec<_>, _>>()?;
        let rows = (items.iter())
            .map(|item| item.values.iter().map(|value| self.value(value)).collect())
            .collect::<Played<Vec<Vec<Value>>>>()?;
        self.world.see(self.agent, sense, &fields, items.iter().map(|item| item.id).zip(rows))?;
        self.tell(at, None);
        Ok(())
    }

    fn tallied(&mut self, play: impl FnOnce(&mut Self) -> Played) -> Played {
        self.depth += 1;
        let played = play(self);
        self.depth -= 1;
        played
    }

    /// Called once a statement has read its own operands, which may ask about the last tally.
    fn begin_tally(&mut self) {
        if self.depth == 1 {
            self.tally.decisions = 0;
            self.tally.switches = 0;
            self.tally.shares.iter_mut().for_each(|(_, _, count)| *count = 0);
        }
    }

    fn repeat(&mut self, count: &Operand, body: &[Statement]) -> Played {
        let count = self.number(count)?;
        if count < 0.0 || count.fract() != 0.0 {
            return Err(Stop::Refused(format!("`repeat` takes a whole number, not {count}")));
        }
        self.budget.afford(Cost::of_repeat(count as u64, body))?;
        self.begin_tally();
        for round in 1..=count as u64 {
            self.spend(Cost::ROUND)?;
            self.block(body).map_err(|mut stop| {
                if let Stop::Failed(failure) = &mut stop {
                    failure.rounds.push(round);
                }
                stop
            })?;
        }
        Ok(())
    }

    fn run(
        &mut self,
        at: &Statement,
        duration: &Operand,
        every: Option<&Operand>,
        until: Option<&Operand>,
    ) -> Played {
        let mut left = self.finite_duration(duration)?;
        let every = every.map_or(Ok(Ticks::SECOND), |every| self.finite_duration(every))?;
        let steps = (left.steps_of(every))
            .ok_or_else(|| Stop::Refused("`every` must be longer than no time at all".into()))?;
        if until.is_none() {
            let step = Cost::STEP.plus(Cost::DECISION.times(self.entries.len() as u64));
            self.budget.afford(step.times(steps))?;
        }
        self.begin_tally();
        self.running = self.elapsed..Ticks(self.elapsed.0.saturating_add(left.0));
        self.observer.running(steps);
        while left > Ticks(0) {
            self.finish_what_is_due(at)?;
            for track in 0..self.entries.len() {
                self.decide(at, track, None)?;
            }
            if until.map_or(Ok(false), |until| self.truth(until))? {
                self.met(at);
                return Ok(());
            }
            let step = every.min(left);
            self.advance(at, step)?;
            left.0 -= step.0;
        }
        match until {
            Some(until) => Err(Stop::Failed(Failure::new(until.span, "this never came true"))),
            None => Ok(()),
        }
    }

    fn finish_what_is_due(&mut self, at: &Statement) -> Played {
        for track in 0..self.entries.len() {
            let Some((ticket, action, since)) = self.entries[track].current else { continue };
            let lasted = Ticks(self.elapsed.0 - since.0);
            if self.finish_after.iter().any(|&(named, after)| named == action && lasted >= after) {
                self.clear(track);
                self.world.finish(self.agent, ticket)?;
                self.tell(at, None);
            }
        }
        Ok(())
    }

    fn advance(&mut self, at: &Statement, time: Ticks) -> Played {
        self.spend(Cost::STEP)?;
        self.world.advance(time.seconds())?;
        self.elapsed.0 = self.elapsed.0.saturating_add(time.0);
        self.tell(at, None);
        Ok(())
    }

    fn spend(&mut self, cost: Cost) -> Played {
        self.budget.spend(cost)?;
        self.spends += 1;
        if !self.spends.is_multiple_of(REPORT_EVERY) {
            return Ok(());
        }
        let Range { start, end } = self.running;
        let share = (self.elapsed < end)
            .then(|| (self.elapsed.0 - start.0) as f64 / (end.0 - start.0) as f64);
        let progress = Progress { task: self.name, share, played: Some(self.elapsed.seconds()) };
        self.monitor.report(progress).map_err(Stop::Interrupted)
    }

    pub fn entry(&self, track: usize) -> Entry {
        self.entries[track].entry
    }

    /// The explanation of the decision that an entry would make now.
    pub fn explain(&self, track: usize) -> Option<Explanation> {
        // If it can't be had, deciding gives the error.
        self.world.explain(self.agent, self.entries[track].entry).ok()
    }

    pub fn decide(
        &mut self,
        at: &Statement,
        track: usize,
        explanation: Option<&Explanation>,
    ) -> Played<Decision> {
        self.spend(Cost::DECISION)?;
        let wanted = self.observer.wants_explanation();
        let asked = if wanted && explanation.is_none() { self.explain(track) } else { None };
        let explanation = explanation.or(asked.as_ref()).filter(|_| wanted);

        let Track { entry, default, current } = self.entries[track];
        let decision = self.world.decide_in(self.agent, entry)?;
        self.entries[track].current =
            decision.ticket().zip(decision.action()).map(|(new, action)| {
                let same = current.filter(|&(old, ..)| old == new);
                (new, action, same.map_or(self.elapsed, |(.., since)| since))
            });
        self.score = decision.score();
        if default && self.depth > 0 {
            self.tally.decisions += 1;
            self.tally.switches += u64::from(decision.changed());
            for (action, _, count) in &mut self.tally.shares {
                *count += u64::from(decision.steps().any(|step| step.action == *action));
            }
        }
        self.tell(at, explanation);
        Ok(decision)
    }

    fn track(&self, name: &Option<String>) -> Played<usize> {
        let entry = name.as_ref().map(|name| self.world.entry(name)).transpose()?;
        let is_it = |track: &Track| entry.map_or(track.default, |entry| entry == track.entry);
        self.entries.iter().position(is_it).ok_or_else(|| {
            Stop::Refused(match (self.world.archetype(self.agent).unwrap_or_default(), name) {
                (script::STAGE, _) => "there is no agent yet; `spawn` one first".into(),
                (archetype, Some(name)) => format!("`{archetype}` has no entry named `{name}`"),
                (archetype, None) => format!("`{archetype}` has no `decide`"),
            })
        })
    }

    fn clear(&mut self, track: usize) -> Entry {
        self.entries[track].current = None;
        self.entries[track].entry
    }

    /// Hands the observer the events of the latest call.
    fn tell(&mut self, at: &Statement, explanation: Option<&Explanation>) {
        let Some(follower) = &self.follower else { return };
        for event in self.world.events(follower).unwrap_or_default() {
            if matches!(event, WorldEvent::Set { var, .. } if script::is_hidden(self.world.name(var)))
            {
                continue;
            }
            let (observer, moment) = self.moment(at);
            observer.event(Moment { explanation, ..moment }, &event);
        }
    }

    pub fn met(&mut self, at: &Statement) {
        let (observer, moment) = self.moment(at);
        observer.met(moment);
    }

    fn moment<'m>(&'m mut self, at: &'m Statement) -> (&'m mut dyn Observer, Moment<'m>) {
        let moment = Moment {
            world: self.world,
            agent: self.agent,
            elapsed: self.elapsed.seconds(),
            statement: Some(at),
            explanation: None,
        };
        (self.observer, moment)
    }

    pub fn value(&mut self, operand: &Operand) -> Played<Value> {
        Ok(match &operand.value {
            Computed::Number(number) => Value::Number(*number),
            Computed::Bool(truth) => Value::Bool(*truth),
            Computed::Point(point) => Value::Point((*point).into()),
            Computed::Variant(name) => Value::Variant(self.world.variant(name)?),
            Computed::Item(id) => Value::Item(*id),
            Computed::Let(name) => {
                self.publish()?;
                self.world.get(self.agent, self.world.var(name)?)?
            }
        })
    }

    /// Writes the values that only a test has to where its expressions read them.
    fn publish(&mut self) -> Played {
        let Tally { decisions, switches, shares } = &self.tally;
        for (name, value) in [
            (script::ELAPSED, self.elapsed.seconds()),
            (script::SCORE, self.score),
            (script::SWITCHES, *switches as f64),
        ] {
            self.world.set_world(self.world.var(name)?, value)?;
        }
        for &(_, var, count) in shares {
            self.world.set_world(var, count as f64 / (*decisions).max(1) as f64)?;
        }
        Ok(())
    }

    pub fn number(&mut self, operand: &Operand) -> Played<f64> {
        as_number(self.value(operand)?)
    }

    pub fn truth(&mut self, operand: &Operand) -> Played<bool> {
        Ok(self.value(operand)? == Value::Bool(true))
    }

    fn finite_duration(&mut self, operand: &Operand) -> Played<Ticks> {
        match self.number(operand)? {
            f64::INFINITY => Err(Stop::Failed(Failure::new(operand.span, "this time is infinite"))),
            seconds => Ok(Ticks::from_seconds(seconds)),
        }
    }
}

fn as_number(value: Value) -> Played<f64> {
    value.number().ok_or_else(|| Stop::Refused("this needs a number".into()))
}
