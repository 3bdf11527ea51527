//! Deciding, `run`, and the stand-in that plays the game's part in it.

use temperament_compiler::script::{self, Operand, Statement};
use temperament_runtime::{Action, Decision, Entry, Explanation, Ticket, Value, Var};

use super::budget::{Cost, Ticks};
use super::player::Player;
use super::{Failure, Played, Stop};
use crate::Check;

/// The choice or stage that an entry is carrying out.
pub(super) struct Current {
    ticket: Ticket,
    action: Action,
    /// As of the latest decision.
    arguments: Vec<Value>,
    since: Ticks,
    /// The `on doing` lines that have been played for this ticket.
    played: Vec<usize>,
}

/// An `on doing` line that the test has reached.
#[derive(Clone, Copy)]
pub(super) struct StandIn<'a> {
    pub at: &'a Statement,
    pub action: Action,
    pub arguments: &'a [String],
    pub after: Option<&'a Operand>,
    pub body: &'a [Statement],
}

/// A `share(…)` that the test reads.
pub(super) struct Share {
    pub action: Action,
    /// `None` is the default entry.
    pub entry: Option<Entry>,
    pub var: Var,
}

/// Decisions in one outermost `run` or `repeat`.
#[derive(Default)]
pub(super) struct Tally {
    /// Which one. An earlier one's counts are void.
    epoch: u64,
    switches: u64,
    /// For each share, the decisions with its action, and all of its entry.
    shares: Vec<[u64; 2]>,
}

impl Player<'_> {
    pub fn tallied(&mut self, play: impl FnOnce(&mut Self) -> Played) -> Played {
        self.depth += 1;
        let played = play(self);
        self.depth -= 1;
        played
    }

    /// Called once a statement has read its own operands, which may ask about the last tally.
    pub fn begin_tally(&mut self) {
        self.epoch += u64::from(self.depth == 1);
    }

    /// Who has the score and the tally. A test that names nobody keeps one of each for all.
    fn scorer(&self) -> usize {
        if self.script.names_agents { self.in_hand } else { 0 }
    }

    /// Writes the values that only a test has to where its expressions read them.
    pub fn publish(&mut self) -> Played {
        let actor = &self.actors[self.scorer()];
        let tally = Some(&actor.tally).filter(|tally| tally.epoch == self.epoch);
        for (name, value) in [
            (script::ELAPSED, self.elapsed.seconds()),
            (script::SCORE, actor.score),
            (script::SWITCHES, tally.map_or(0, |tally| tally.switches) as f64),
        ] {
            self.world.set_world(self.world.var(name)?, value)?;
        }
        for (index, share) in self.shares.iter().enumerate() {
            let [part, all] =
                tally.and_then(|it| it.shares.get(index)).copied().unwrap_or_default();
            self.world.set_world(share.var, part as f64 / all.max(1) as f64)?;
        }
        Ok(())
    }

    pub fn run(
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
        let deciders = self.deciders();
        if until.is_none() {
            let entries = deciders.iter().map(|it| self.actors[*it].entries.len() as u64).sum();
            self.budget.afford(Cost::STEP.plus(Cost::DECISION.times(entries)).times(steps))?;
        }
        self.begin_tally();
        self.running = self.elapsed..Ticks(self.elapsed.0.saturating_add(left.0));
        self.observer.running(steps);
        let in_hand = self.in_hand;
        while left > Ticks(0) {
            for &actor in &deciders {
                self.in_hand = actor;
                self.take_turn(at)?;
            }
            self.in_hand = in_hand;
            if let Some(until) = until {
                let held = self.truth(until)?;
                self.checked(at, Check { held, ..Check::default() }, None)?;
                if held {
                    self.met(at);
                    return Ok(());
                }
            }
            let step = every.min(left);
            self.advance(at, step)?;
            left.0 -= step.0;
        }
        self.unmet_untils += u64::from(until.is_some());
        match until.filter(|_| !self.observer.goes_on()) {
            Some(until) => Err(Stop::Failed(Failure::new(until.span, "this never came true"))),
            None => Ok(()),
        }
    }

    /// Decides each entry of the agent in hand.
    fn take_turn(&mut self, at: &Statement) -> Played {
        let tracks = 0..self.actors[self.in_hand].entries.len();
        // `finish … after` comes before any entry decides, but after that choice's `on doing`.
        for track in tracks.clone() {
            if self.is_overdue(track) {
                self.stand_in(track)?;
                self.finish_if_overdue(at, track)?;
            }
        }
        for track in tracks {
            self.stand_in(track)?;
            self.decide(at, track, None)?;
        }
        Ok(())
    }

    fn current(&self, track: usize) -> Option<&Current> {
        self.actors[self.in_hand].entries[track].current.as_ref()
    }

    fn is_overdue(&self, track: usize) -> bool {
        self.current(track).is_some_and(|current| {
            let lasted = Ticks(self.elapsed.0 - current.since.0);
            self.finish_after.iter().any(|it| it.0 == current.action && lasted >= it.1)
        })
    }

    fn finish_if_overdue(&mut self, at: &Statement, track: usize) -> Played {
        if let Some(current) = self.actors[self.in_hand].entries[track].current.take() {
            self.world.finish(self.agent(), current.ticket)?;
            self.tell(at, None);
        }
        Ok(())
    }

    /// Plays the `on doing` blocks that are due for an entry of the agent in hand.
    fn stand_in(&mut self, track: usize) -> Played {
        for index in 0..self.stand_ins.len() {
            let line = self.stand_ins[index];
            if self.is_due(index, track).map_err(|stop| stop.at(line.at.span))? {
                let current = self.actors[self.in_hand].entries[track].current.iter_mut();
                current.for_each(|current| current.played.push(index));
                self.due = Some(track);
                self.block(line.body)?;
                self.due = None;
            }
        }
        Ok(())
    }

    fn is_due(&mut self, index: usize, track: usize) -> Played<bool> {
        let line = self.stand_ins[index];
        let actor = &self.actors[self.in_hand];
        let current = actor.entries[track].current.as_ref();
        let Some(current) =
            current.filter(|it| it.action == line.action && !it.played.contains(&index))
        else {
            return Ok(false);
        };
        for (memory, value) in line.arguments.iter().zip(&current.arguments) {
            self.world.set(actor.agent, self.world.var(memory)?, *value)?;
        }
        let lasted = Ticks(self.elapsed.0 - current.since.0);
        let after = line.after.map_or(Ok(0.0), |after| self.number(after))?;
        Ok(lasted >= Ticks::from_seconds(after))
    }

    /// `finish` or `fail`. In an `on doing` block, it means the choice that is due, while that lasts.
    pub fn end(&mut self, at: &Statement, entry: &Option<String>, has_failed: bool) -> Played {
        let due = self.due.filter(|_| entry.is_none());
        let track = due.map_or_else(|| self.track(entry), Ok)?;
        let agent = self.agent();
        let track = &mut self.actors[self.in_hand].entries[track];
        if track.current.take().is_none() && due.is_some() {
            return Ok(());
        }
        match has_failed {
            true => self.world.fail_in(agent, track.entry)?,
            false => self.world.finish_in(agent, track.entry)?,
        }
        self.tell(at, None);
        Ok(())
    }

    pub fn entry(&self, track: usize) -> Entry {
        self.actors[self.in_hand].entries[track].entry
    }

    /// The explanation of the decision that an entry would make now.
    pub fn explain(&self, track: usize) -> Option<Explanation> {
        // If it can't be had, deciding gives the error.
        self.world.explain(self.agent(), self.entry(track)).ok()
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
        let decision = self.world.decide_in(self.agent(), self.entry(track))?;
        self.follow(track, &decision);
        self.count(track, &decision);
        self.tell(at, explanation);
        Ok(decision)
    }

    fn follow(&mut self, track: usize, decision: &Decision) {
        let slot = &mut self.actors[self.in_hand].entries[track].current;
        let before = slot.take();
        *slot = decision.ticket().zip(decision.steps().next()).map(|(ticket, step)| {
            let mut current = before.filter(|it| it.ticket == ticket).unwrap_or(Current {
                ticket,
                action: step.action,
                arguments: Vec::new(),
                since: self.elapsed,
                played: Vec::new(),
            });
            current.action = step.action;
            step.args.clone_into(&mut current.arguments);
            current
        });
    }

    fn count(&mut self, track: usize, decision: &Decision) {
        let entry = self.entry(track);
        let is_default = self.actors[self.in_hand].entries[track].is_default;
        let scorer = self.scorer();
        let actor = &mut self.actors[scorer];
        actor.score = decision.score();
        if self.depth == 0 {
            return;
        }
        if actor.tally.epoch != self.epoch {
            let shares = vec![[0; 2]; self.shares.len()];
            actor.tally = Tally { epoch: self.epoch, switches: 0, shares };
        }
        actor.tally.switches += u64::from(is_default && decision.changed());
        for (share, [part, all]) in self.shares.iter().zip(&mut actor.tally.shares) {
            if share.entry.map_or(is_default, |it| it == entry) {
                *part += u64::from(decision.steps().any(|step| step.action == share.action));
                *all += 1;
            }
        }
    }
}
