//! The statements of a test, as calls on a world.

use std::collections::BTreeMap;
use std::ops::Range;

use temperament_compiler::Span;
use temperament_compiler::script::{
    self, Command, Comparison, Computed, Operand, Script, Statement,
};
use temperament_runtime::{
    Action, Agent, Explanation, Follower, Key, Program, Seed, Value, World, WorldEvent,
};

use super::agents::{Actor, Roster};
use super::budget::{Budget, Cost, Ticks};
use super::inputs::Message;
use super::run::{Share, StandIn};
use super::{EVENTS_KEPT, Expectation, Failure, Outcome, Played, Runner, Stop};
use crate::{Check, Error, Moment, Monitor, Observer, Progress};

/// Steps, decisions and rounds between two reports of progress.
const REPORT_EVERY: u64 = 64;
const STAGE_KEY: Key = Key(0);

pub(super) struct Player<'a> {
    pub world: &'a mut World,
    pub script: &'a Script,
    pub seed: u64,
    pub observer: &'a mut dyn Observer,
    follower: Option<Follower>,
    monitor: Monitor<'a>,
    pub budget: Budget,
    /// How often the budget has been spent from.
    spends: u64,
    pub elapsed: Ticks,
    /// The game time at which the latest `run` starts and ends.
    pub running: Range<Ticks>,

    /// The first is the stage.
    pub actors: Vec<Actor>,
    pub in_hand: usize,
    pub roster: Roster<'a>,

    pub finish_after: Vec<(Action, Ticks)>,
    /// In the order written.
    pub stand_ins: Vec<StandIn<'a>>,
    /// The entry for which an `on doing` block is being played.
    pub due: Option<usize>,

    pub shares: Vec<Share>,
    /// How many `run` and `repeat` statements are being played.
    pub depth: usize,
    /// How many outermost ones have begun.
    pub epoch: u64,

    pub expectations: Vec<Expectation>,
    /// The index of each.
    pub lines: BTreeMap<Span, usize>,
    pub keeps_cases: bool,
    pub unmet_untils: u64,
}

impl<'a> Player<'a> {
    /// Gives the error too if the monitor stopped it.
    pub fn play(
        program: &Program,
        script: &Script,
        seed: u64,
        runner: Runner<'_>,
        observer: &mut dyn Observer,
    ) -> (Outcome, Option<Error>) {
        let mut world = World::new(program, Seed(seed));
        world.set_work_limit(runner.limits.work);
        world.keep_events(EVENTS_KEPT);
        let (played, state) = match Player::new(&mut world, script, seed, runner, observer) {
            Ok(mut player) => {
                let played = player.block(&script.statements);
                let key = Some(player.agent().key()).filter(|key| *key != STAGE_KEY);
                let Player { elapsed, roster, expectations, unmet_untils, .. } = player;
                (played, (elapsed.seconds(), key, roster.names, expectations, unmet_untils))
            }
            Err(stop) => (Err(stop), Default::default()),
        };
        let (elapsed, in_hand, names, expectations, unmet_untils) = state;
        let (failure, error) = match played.map_err(|stop| stop.at(script.span)) {
            Ok(()) | Err(Stop::Refused(_)) => (None, None),
            Err(Stop::Failed(failure)) => {
                (Some(Box::new(Failure { agent: in_hand, ..*failure })), None)
            }
            Err(Stop::Interrupted(error)) => (None, Some(error)),
        };
        let faults = world.take_faults();
        (
            Outcome {
                failure,
                elapsed,
                faults,
                world,
                seed,
                in_hand,
                names,
                expectations,
                unmet_untils,
            },
            error,
        )
    }

    fn new(
        world: &'a mut World,
        script: &'a Script,
        seed: u64,
        runner: Runner<'a>,
        observer: &'a mut dyn Observer,
    ) -> Played<Player<'a>> {
        let share = |share: &script::Share| {
            Ok(Share {
                action: world.action(&share.action)?,
                entry: share.entry.as_ref().map(|name| world.entry(name)).transpose()?,
                var: world.var(&share.world)?,
            })
        };
        let shares = script.shares.iter().map(share).collect::<Played<_>>()?;
        let expectations = Expectation::all(script);
        Ok(Player {
            actors: vec![Actor::new(world.spawn(script::STAGE, STAGE_KEY)?, Vec::new())],
            follower: observer.wants_events().then(|| world.follow()),
            world,
            script,
            seed,
            observer,
            monitor: runner.monitor,
            budget: Budget::new(runner.limits.steps),
            spends: 0,
            elapsed: Ticks(0),
            running: Ticks(0)..Ticks(0),
            in_hand: 0,
            roster: Roster::default(),
            finish_after: Vec::new(),
            stand_ins: Vec::new(),
            due: None,
            shares,
            depth: 0,
            epoch: 0,
            lines: expectations.iter().map(|line| line.span).zip(0..).collect(),
            expectations,
            keeps_cases: super::is_population(script),
            unmet_untils: 0,
        })
    }

    pub fn block(&mut self, statements: &'a [Statement]) -> Played {
        statements.iter().try_for_each(|statement| {
            self.statement(statement).map_err(|stop| stop.at(statement.span))
        })
    }

    fn statement(&mut self, at: &'a Statement) -> Played {
        match &at.command {
            Command::Spawn { archetype, count, name, key_world } => {
                self.spawn(at, archetype, *count, name.as_deref())?;
                if let Some(name) = key_world {
                    self.world.set_world(self.world.var(name)?, self.in_hand as f64)?;
                }
            }
            Command::With { name } => self.with(name)?,
            Command::WithEach { names, body } => self.with_each(names, body)?,
            Command::Despawn { name } => self.despawn(at, name)?,
            Command::Set { subject, value } => self.set(at, subject, value)?,
            Command::See { sense, fields, items } => self.see(at, sense, fields, items)?,
            Command::Emit { event, amount, by, to } => {
                let event = self.world.event(event)?;
                let message = Message { event, amount: amount.as_ref(), by: by.as_ref() };
                self.emit(at, &message, to.as_ref())?;
            }
            Command::Wait { duration } => {
                let duration = self.finite_duration(duration)?;
                self.advance(at, duration)?;
            }
            Command::Decide { entry } => _ = self.decide(at, self.track(entry)?, None)?,
            Command::Finish { entry } => self.end(at, entry, false)?,
            Command::Fail { entry } => self.end(at, entry, true)?,
            Command::Run { duration, every, until } => {
                self.tallied(|player| player.run(at, duration, every.as_ref(), until.as_ref()))?;
            }
            Command::FinishAfter { action, duration } => {
                let action = self.world.action(action)?;
                let duration = Ticks::from_seconds(self.number(duration)?);
                self.finish_after.retain(|(earlier, _)| *earlier != action);
                self.finish_after.push((action, duration));
            }
            Command::OnDoing { action, arguments, after, body } => {
                if self.stand_ins.iter().all(|known| known.at.span != at.span) {
                    let action = self.world.action(action)?;
                    let after = after.as_ref();
                    self.stand_ins.push(StandIn { at, action, arguments, after, body });
                }
            }
            Command::Repeat { count, body } => self.tallied(|player| player.repeat(count, body))?,
            Command::Expect { condition, sides, .. } => {
                self.expect(at, condition, sides.as_ref())?
            }
            Command::ExpectNear { left, right, within, .. } => {
                self.expect_numbers(at, Comparison::Equal, [left, right], within.as_ref())?;
            }
            Command::ExpectAverage { left, comparison, right, within } => {
                self.expect_numbers(at, *comparison, [left, right], within.as_ref())?;
            }
            Command::ExpectChoice { steps, entry, is_negated, .. } => {
                self.expect_choice(at, steps, self.track(entry)?, *is_negated)?;
            }
        }
        Ok(())
    }

    fn repeat(&mut self, count: &Operand, body: &'a [Statement]) -> Played {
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

    pub fn advance(&mut self, at: &Statement, time: Ticks) -> Played {
        self.spend(Cost::STEP)?;
        self.world.advance(time.seconds())?;
        let before = self.elapsed;
        let after = Ticks(before.0.saturating_add(time.0));
        for event in self.events() {
            // Messages are delivered before any time passes.
            let is_delivery = matches!(event, WorldEvent::Delivered { .. });
            self.elapsed = if is_delivery { before } else { after };
            self.tell_of(at, &event, None);
        }
        self.elapsed = after;
        Ok(())
    }

    pub fn spend(&mut self, cost: Cost) -> Played {
        self.budget.spend(cost)?;
        self.spends += 1;
        if !self.spends.is_multiple_of(REPORT_EVERY) {
            return Ok(());
        }
        let Range { start, end } = self.running;
        let share = (self.elapsed < end)
            .then(|| (self.elapsed.0 - start.0) as f64 / (end.0 - start.0) as f64);
        let played = Some(self.elapsed.seconds());
        self.monitor
            .report(Progress { task: &self.script.name, share, played })
            .map_err(Stop::Interrupted)
    }

    /// Hands the observer the events of the latest call.
    pub fn tell(&mut self, at: &Statement, explanation: Option<&Explanation>) {
        self.events().iter().for_each(|event| self.tell_of(at, event, explanation));
    }

    fn events(&mut self) -> Vec<WorldEvent> {
        let Some(follower) = &self.follower else { return Vec::new() };
        let mut events = self.world.events(follower).unwrap_or_default();
        events.retain(|event| {
            !matches!(event, WorldEvent::Set { var, .. } if script::is_hidden(self.world.name(*var)))
        });
        events
    }

    fn tell_of(&mut self, at: &Statement, event: &WorldEvent, explanation: Option<&Explanation>) {
        let (observer, moment) = self.moment(at, event.agent());
        observer.event(Moment { explanation, ..moment }, event);
        if event.agent().is_none() {
            for other in self.deciders() {
                if other != self.in_hand {
                    let (observer, moment) = self.moment(at, Some(self.actors[other].agent));
                    observer.event_for_other(moment, event);
                }
            }
        }
    }

    pub fn met(&mut self, at: &Statement) {
        let (observer, moment) = self.moment(at, None);
        observer.met(moment);
    }

    pub fn checked(
        &mut self,
        at: &Statement,
        check: Check<'_>,
        explanation: Option<&Explanation>,
    ) -> Played {
        self.publish()?;
        let (observer, moment) = self.moment(at, None);
        observer.checked(Moment { explanation, ..moment }, check);
        Ok(())
    }

    fn moment<'m>(
        &'m mut self,
        at: &'m Statement,
        agent: Option<Agent>,
    ) -> (&'m mut dyn Observer, Moment<'m>) {
        let agent = agent.unwrap_or(self.agent());
        let moment = Moment {
            world: self.world,
            agent,
            name: self.roster.names.get(&agent.key()).map(|name| &**name),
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
            Computed::Nothing => Value::Nothing,
            Computed::Agent(name) => Value::Item(self.named(name)? as u64),
            Computed::Let(name) => {
                self.publish()?;
                self.world.get(self.agent(), self.world.var(name)?)?
            }
        })
    }

    pub fn number(&mut self, operand: &Operand) -> Played<f64> {
        as_number(self.value(operand)?)
    }

    pub fn truth(&mut self, operand: &Operand) -> Played<bool> {
        Ok(self.value(operand)? == Value::Bool(true))
    }

    pub fn finite_duration(&mut self, operand: &Operand) -> Played<Ticks> {
        match self.number(operand)? {
            f64::INFINITY => Err(Stop::Failed(Failure::new(operand.span, "this time is infinite"))),
            seconds => Ok(Ticks::from_seconds(seconds)),
        }
    }
}

pub(super) fn as_number(value: Value) -> Played<f64> {
    value.number().ok_or_else(|| Stop::Refused("this needs a number".into()))
}
