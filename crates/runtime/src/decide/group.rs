//! How `first`, `ratio` and `best` choose.
//!
//! A group chooses once in a selection, by whichever route it is reached. Its state says how far it
//! has got, so a paused selection resumes by walking down the same route.

use super::{Flow, GroupSettings, Items, Pool, Ranked, Selection, Selector};
use crate::dice;
use crate::plan::{Bundle, GroupPlan, Keep, PlainScores, Rule};
use std::hint::select_unpredictable;

#[derive(Clone, Default)]
pub struct GroupState {
    visit: u64,
    is_done: bool,
    is_falling_back: bool,
    /// How many members have been tried.
    next: usize,
    /// The score of a motive whose group hasn't finished choosing.
    waiting: Option<f64>,
    /// A ratio's members, in the order that the dice give them.
    order: Vec<(f64, u32)>,
    /// Once it is done, this holds just its pick.
    pub pool: Pool,
}

impl Selector {
    /// What a group has chosen in this selection.
    #[inline]
    pub fn pick(&self, group: u32) -> Option<(Ranked, &[u32])> {
        let state = &self.groups[group as usize];
        let pick =
            state.pool.ranked.first().filter(|_| state.visit == self.visit && state.is_done)?;
        Some((*pick, state.pool.items(pick)))
    }

    pub fn has_asked(&self, group: u32) -> bool {
        self.groups[group as usize].visit == self.visit
    }
}

impl Selection<'_> {
    /// Whether the group chooses anything.
    pub fn choose(&mut self, index: u32) -> Flow<bool> {
        let group = &self.scene.plan.groups[index as usize];
        if !self.selector.has_asked(index) {
            self.open(index, group);
        }
        if !self.state(index).is_done {
            match (self.held_member(index), &group.rule) {
                (Some(member), _) => self.keep_held(index, group, member)?,
                (None, Rule::Best { keep, weighted }) => {
                    self.best(index, group, *keep, *weighted)?
                }
                (None, Rule::First) => self.first_of(index, group.members.len(), |_, next| {
                    Some(group.members.start + next as u32)
                })?,
                (None, Rule::Ratio(_)) => {
                    let count = self.state(index).order.len();
                    self.first_of(index, count, |state, next| Some(state.order[next].1))?;
                }
            }
            let GroupState { pool, is_falling_back, .. } = self.state(index);
            if pool.ranked.is_empty() {
                pool.reset(GroupSettings { floor: f64::NEG_INFINITY, ..pool.settings }, false);
                *is_falling_back = true;
            }
            if let (Some(fallback), true) = (group.fallback, *is_falling_back) {
                self.offer(index, fallback)?;
            }
            self.state(index).is_done = true;
        }
        Ok(!self.state(index).pool.ranked.is_empty())
    }

    /// The group's settings for this agent.
    #[inline]
    pub fn settings(&mut self, group: &GroupPlan) -> GroupSettings {
        self.machine.compute(&group.settings, &self.scene);
        let [inertia, margin, floor] =
            [group.inertia, group.margin, group.floor].map(|setting| self.machine.value(setting));
        GroupSettings { inertia, margin, floor }
    }

    /// How many of `available` candidates a `best` picks among.
    pub fn kept(&self, keep: Keep, available: usize) -> usize {
        let all = available as f64;
        let count = match keep {
            Keep::Top(top) => self.machine.value(top),
            Keep::Difficulty(difficulty) => all - self.machine.value(difficulty) * all,
        };
        (count.round() as usize).clamp(1, available.max(1))
    }

    /// Whether this member is its group's current one.
    #[inline]
    pub fn is_incumbent(&self, member: u32) -> bool {
        let (plan, member) = (self.scene.plan, self.scene.plan.member(member));
        let mut current = self.selector.current.iter().map(|own| plan.member(*own));
        current.any(|own| own.group == member.group && own.is_like(member))
    }

    /// Where the targets of the group's current candidate are, if it is this member and they
    /// are all still there.
    pub fn incumbent(&self, member: u32) -> Option<Items> {
        let bundle = self.scene.plan.bundle(member).filter(|_| self.is_incumbent(member))?;
        if bundle.is_job() {
            return self.current_job_items(bundle);
        }
        self.scene.find(bundle, self.scene.targets(self.entry().layout, &self.selector.current))
    }

    #[inline]
    pub fn state(&mut self, group: u32) -> &mut GroupState {
        &mut self.selector.groups[group as usize]
    }

    /// Offers a member's available candidates to its group's pool.
    #[inline]
    pub fn offer(&mut self, group: u32, member: u32) -> Flow<()> {
        let plan = self.scene.plan;
        let Some(bundle) = plan.bundle(member) else {
            if let Some(child) = plan.member(member).child
                && self.choose(child)?
            {
                self.state(group).pool.put(0.0, 0.0, member, &[]);
            }
            return Ok(());
        };
        if bundle.is_job()
            && !self.selector.is_searching()
            && !self.offer_job(group, member, bundle)?
        {
            return Ok(());
        }
        if !bundle.binders.is_empty() {
            return self.search(group, member, bundle);
        }
        let Some(score) = self.state(group).waiting.take().or_else(|| self.score_plain(bundle))
        else {
            return self.within_limit();
        };
        let is_current =
            self.state(group).pool.settings.has_favourite() && self.is_incumbent(member);
        let state = self.state(group);
        let adjusted = if is_current { state.pool.settings.favour(score) } else { score };
        if adjusted > state.pool.threshold() {
            if let Some(child) = bundle.child {
                state.waiting = Some(score);
                let chooses = self.choose(child)?;
                self.state(group).waiting = None;
                if !chooses {
                    return Ok(());
                }
            }
            self.state(group).pool.put(adjusted, score, member, &[]);
        }
        self.within_limit()
    }

    /// Tries the tests that read no variable, and then computes what the rest needs.
    #[inline]
    pub(super) fn pass_head(&mut self, bundle: &Bundle) -> bool {
        let head = &bundle.scoring(&self.scene.plan.graph).head;
        for test in &head.tests {
            self.machine.run_scalar(&test.tape, &self.scene);
            let gate = self.machine.scalar(test.gate);
            if gate <= 0.0 {
                if gate < 0.0 && self.within_limit().is_ok() {
                    self.machine.gate_fault(gate, bundle, &self.scene, None);
                }
                return false;
            }
        }
        self.machine.run_scalar(&head.rest, &self.scene);
        true
    }

    #[inline]
    fn score_plain(&mut self, bundle: &Bundle) -> Option<f64> {
        let is_waiting = self.scene.has_retries(bundle) && self.scene.is_waiting(bundle, |_| 0);
        if is_waiting { None } else { self.score_head(bundle) }
    }

    /// The score of a bundle that has no binder, if its tests pass.
    #[inline]
    pub(super) fn score_head(&mut self, bundle: &Bundle) -> Option<f64> {
        let (score, _) = bundle.score?;
        if !self.pass_head(bundle) {
            return None;
        }
        let score = self.machine.value(score);
        if !score.is_finite() && self.within_limit().is_ok() {
            self.machine.score_fault(bundle.steps.len() - 1, bundle, &self.scene, None);
        }
        score.is_finite().then_some(score)
    }

    #[inline]
    fn open(&mut self, index: u32, group: &GroupPlan) {
        let settings = self.settings(group);
        self.machine.report(&group.checks);
        let keeps_all =
            matches!(group.rule, Rule::Best { keep, .. } if self.kept(keep, usize::MAX) > 1);
        let visit = self.selector.visit;
        let state = self.state(index);
        state.visit = visit;
        state.is_done = false;
        state.is_falling_back = false;
        state.next = 0;
        state.waiting = None;
        state.pool.reset(settings, keeps_all);

        if let Rule::Ratio(parts) = &group.rule {
            let mut order = std::mem::take(&mut state.order);
            order.clear();
            let parts = parts.iter().map(|part| self.machine.value(*part));
            order.extend(parts.zip(group.members.clone()).filter(|(part, _)| *part > 0.0));
            if order.len() > 1 {
                let dice = self.dice();
                for (part, member) in &mut order {
                    *part = dice::race(dice::mix(dice, self.scene.plan.member(*member).die), *part);
                }
                order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            }
            self.state(index).order = order;
        }
    }

    /// Tries `count` members in turn, until one is available.
    #[inline]
    pub(super) fn first_of(
        &mut self,
        index: u32,
        count: usize,
        member: impl Fn(&GroupState, usize) -> Option<u32>,
    ) -> Flow<()> {
        while self.state(index).next < count {
            let state = self.state(index);
            if let Some(member) = member(state, state.next) {
                self.offer(index, member)?;
            }
            let state = self.state(index);
            state.next = if state.pool.ranked.is_empty() { state.next + 1 } else { count };
        }
        Ok(())
    }

    /// Scores all the members in one tape, so that they share their values and their dispatch. If
    /// any has a fault or a retry, it leaves them to be offered one by one.
    #[inline]
    fn best_of_plain(&mut self, index: u32, group: &GroupPlan, scores: &PlainScores) {
        if self.state(index).pool.keeps_all || self.scene.retries().is_some() {
            return;
        }
        if let Some(inherited) = &scores.inherited {
            self.machine.compute(inherited, &self.scene);
        }
        self.machine.compute(&scores.own, &self.scene);
        let settings = self.state(index).pool.settings;
        let mut current = self.selector.current.iter().copied();
        let current = current.find(|own| group.members.contains(own) && settings.has_favourite());
        let (mut best, mut bar, mut is_sound) = (0, settings.floor, true);
        let values = &scores.values;
        values.for_each_run(|start, run| {
            for (member, [gate, score]) in (group.members.start + start as u32..).zip(run) {
                let (gate, score) = (self.machine.value(*gate), self.machine.value(*score));
                let adjusted =
                    select_unpredictable(Some(member) == current, settings.favour(score), score);
                let offered = select_unpredictable(gate > 0.0, adjusted, f64::NEG_INFINITY);
                best = select_unpredictable(offered > bar, member, best);
                bar = if offered > bar { offered } else { bar };
                is_sound &= (gate == 0.0) | ((gate > 0.0) & score.is_finite());
            }
        });
        if is_sound {
            self.state(index).next = group.members.len();
            if best != 0 {
                let score = self.machine.value(values[(best - group.members.start) as usize][1]);
                self.state(index).pool.put(bar, score, best, &[]);
            }
        }
    }

    fn best(&mut self, index: u32, group: &GroupPlan, keep: Keep, weighted: bool) -> Flow<()> {
        if let Some(scores) = &group.plain_scores
            && self.state(index).next == 0
        {
            self.best_of_plain(index, group, scores);
        }
        while self.state(index).next < group.members.len() {
            let member = group.members.start + self.state(index).next as u32;
            self.offer(index, member)?;
            self.state(index).next += 1;
        }
        let available = self.state(index).pool.ranked.len();
        if available > 1 {
            let (count, dice, scene) = (self.kept(keep, available), self.dice(), self.scene);
            let entry = self.entry().layout;
            let pool = &mut self.state(index).pool;
            pool.keep(count);
            let race = |ranked: &Ranked| {
                let items = pool.items(ranked);
                let ids = scene.plan.bundle(ranked.member).into_iter().flat_map(|bundle| {
                    (0..bundle.lists.len())
                        .map(move |target| scene.id(entry, bundle, items, target))
                });
                let die =
                    ids.fold(dice::mix(dice, scene.plan.member(ranked.member).die), dice::mix);
                (dice::race(die, if weighted { ranked.adjusted } else { 1.0 }), *ranked)
            };
            let winner = pool
                .ranked
                .iter()
                .map(race)
                .min_by(|a, b| a.0.total_cmp(&b.0).then_with(|| pool.order(&a.1, &b.1)));
            pool.ranked.clear();
            pool.ranked.extend(winner.map(|winner| winner.1));
        }
        Ok(())
    }
}
