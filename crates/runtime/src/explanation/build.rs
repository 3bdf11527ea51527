//! Explains a finished selection, by asking the same selection about every member.

use super::{
    CandidateExplanation, Explanation, GroupExplanation, Hold, JobExplanation, Verdict, tanks,
};
use crate::agent::Outcome;
use crate::decide::{GroupSettings, Items, Pool, Ranked, Selection};
use crate::layout;
use crate::plan::{GroupPlan, Rule};
use crate::program::Compiled;
use crate::value::Value;
use crate::{text, time};

/// How many of a member's available candidates are shown, and how many of the others.
const SHOWN: usize = 5;
const SHOWN_UNAVAILABLE: usize = 3;
/// How many of a member's candidates are kept to count ranks by.
const RANKED: usize = 512;

pub struct Explainer<'a> {
    pub program: &'a Compiled,
    pub selection: Selection<'a>,
    /// The list and id of every target that has been described.
    pub targets: std::collections::BTreeSet<(usize, u64)>,
}

/// One member's available candidates, by rank, whatever the floor.
struct Field {
    member: u32,
    pool: Pool,
    is_whole: bool,
}

/// A group that has chosen, and all that it chose among.
struct Contest<'a> {
    group: &'a GroupPlan,
    settings: GroupSettings,
    fields: Vec<Field>,
    pick: Option<(Ranked, Items)>,
    hold: Option<Hold>,
    /// A ratio's parts.
    parts: Vec<f64>,
    /// How many candidates a `best` picks among, and their total weight.
    lottery: Option<(usize, f64)>,
}

/// Without an outcome, the agent has no such entry.
pub fn explain<'a>(
    program: &'a Compiled,
    selection: Selection<'a>,
    outcome: Option<&Outcome>,
) -> Explanation {
    let scene = selection.scene;
    let mut explainer = Explainer { program, selection, targets: Default::default() };
    let mut explanation = Explanation {
        archetype: scene.archetype().into(),
        entry: String::new(),
        choice: "nothing".into(),
        path: Vec::new(),
        score: 0.0,
        groups: Vec::new(),
        tanks: tanks::tanks(&scene),
        levels: Vec::new(),
        job: None,
        ended: None,
    };
    let Some(outcome) = outcome else { return explanation };
    let entry = explainer.selection.entry();
    explanation.entry.clone_from(&entry.name);
    explanation.score = outcome.score;
    explanation.path = outcome
        .taken
        .path
        .iter()
        .map(|member| scene.plan.member(*member).name.to_string())
        .collect();
    if !outcome.taken.path.is_empty() {
        let steps = outcome.steps.iter().map(|step| {
            let index = program.vocabulary.actions.iter().position(|action| *action == step.action);
            let name = index.map_or("", |index| &program.ir.actions[index].name);
            text::call(
                name,
                step.args.iter().map(|value| explainer.show(*value, |x| x.to_string())),
            )
        });
        explanation.choice = steps.collect::<Vec<_>>().join(" then ");
    }

    let mut groups = scene.plan.groups_below(entry.root);
    groups.retain(|group| explainer.selection.selector.has_asked(*group));
    groups.sort_by_key(|group| {
        *group != entry.root
            && !outcome.taken.path.iter().any(|member| scene.plan.member(*member).group == *group)
    });
    explanation.groups = groups.into_iter().map(|group| explainer.group(group)).collect();
    explanation.levels =
        tanks::levels(&program.vocabulary, &scene, explainer.selection.machine, &explainer.targets);
    explanation.job = scene.plan.job(&outcome.taken.path).map(|(motive, job)| JobExplanation {
        motive: scene.plan.motives[motive].name.clone(),
        stage: job.stages[outcome.stage as usize].name.clone(),
        index: outcome.stage as usize,
        count: job.stages.len(),
        resumed: outcome.resumes,
    });
    explanation
}

impl<'a> Explainer<'a> {
    pub fn show(&self, value: Value, number: fn(f64) -> String) -> String {
        text::value(value, number, |variant| {
            let enums = self.program.vocabulary.enums.iter();
            let mut variants = enums.flat_map(|of| of.handles.iter().zip(&of.variants));
            variants.find(|(handle, _)| **handle == variant).map_or("?", |(_, name)| name)
        })
    }

    fn group(&mut self, index: u32) -> GroupExplanation {
        let contest = self.contest(index);
        let (scene, group) = (self.selection.scene, contest.group);
        let (mut candidates, mut omitted) = (Vec::new(), 0.0);
        let mut ruled_out = Vec::new();
        for field in &contest.fields {
            let before = candidates.len();
            let picked = contest.pick.as_ref().filter(|(pick, _)| pick.member == field.member);
            let is_picked = |items: &[u32]| picked.is_some_and(|(_, own)| own.as_slice() == items);
            let all = field
                .pool
                .ranked
                .iter()
                .map(|ranked| (ranked, field.pool.items(ranked)))
                .enumerate();
            for (place, (ranked, items)) in
                all.filter(|(place, (_, items))| *place < SHOWN || is_picked(items))
            {
                let mut candidate = self.candidate(field.member, items);
                candidate.score = scene.plan.bundle(field.member).map(|_| ranked.score);
                candidate.inertia = ranked.adjusted - ranked.score;
                contest.judge(self, field, place, &mut candidate);
                candidates.push((Some(ranked.adjusted), candidate));
            }
            // A hold keeps its candidate without asking whether it is still available.
            let is_listed = |items: &[u32]| {
                field.pool.ranked.iter().any(|ranked| field.pool.items(ranked) == items)
            };
            if let Some((_, items)) = picked.filter(|(_, items)| !is_listed(items)) {
                let mut candidate = self.candidate(field.member, items);
                candidate.verdict = Verdict::Chosen;
                candidates.push((None, candidate));
            }
            let room = if field.pool.ranked.len() < SHOWN { SHOWN_UNAVAILABLE } else { 0 };
            let picked = picked.map(|(_, items)| items.as_slice());
            let (unavailable, others) = self.unavailable(field.member, room, &field.pool, picked);
            ruled_out.extend(others);
            candidates.extend(unavailable.into_iter().map(|candidate| (None, candidate)));
            let size =
                scene.plan.bundle(field.member).map_or(1.0, |bundle| scene.candidates(bundle));
            omitted += crate::math::max(size - (candidates.len() - before) as f64, 0.0);
        }
        if let Rule::Best { .. } = group.rule {
            let key = |(adjusted, own): &(Option<f64>, CandidateExplanation)| {
                (own.fallback, -adjusted.unwrap_or(f64::NEG_INFINITY))
            };
            candidates
                .sort_by(|a, b| key(a).partial_cmp(&key(b)).unwrap_or(std::cmp::Ordering::Equal));
        }
        GroupExplanation {
            name: group.name.clone(),
            rule: match group.rule {
                Rule::First => "first",
                Rule::Ratio(_) => "ratio",
                Rule::Best { .. } => "best",
            },
            location: self.program.ir.location(group.place),
            hold: contest.hold,
            candidates: candidates.into_iter().map(|(_, candidate)| candidate).collect(),
            omitted: omitted as u64,
            ruled_out,
        }
    }

    fn contest(&mut self, index: u32) -> Contest<'a> {
        let selection = &mut self.selection;
        let (scene, group) = (selection.scene, &selection.scene.plan.groups[index as usize]);
        let pick =
            selection.selector.pick(index).map(|(pick, items)| (pick, Items::from_slice(items)));
        let hold = selection.held_member(index).and(selection.holder()).map(|(member, end)| Hold {
            motive: scene.plan.member(member).name.to_string(),
            left: (end < time::NEVER - 1).then(|| time::seconds(end - scene.word(layout::CLOCK))),
        });
        selection.machine.work = 0;
        let settings = selection.settings(group);
        let is_lottery =
            matches!(group.rule, Rule::Best { keep, .. } if selection.kept(keep, usize::MAX) > 1);

        let decided = selection.state(index).clone();
        let fields = group.with_fallback().map(|member| {
            selection.machine.work = 0;
            let pool = &mut selection.state(index).pool;
            pool.reset(GroupSettings { floor: f64::NEG_INFINITY, ..settings }, true);
            pool.cap = (!is_lottery).then_some(RANKED);
            // A member that the decision never needed may pass the work limit. It is shown in part.
            let is_done = selection.offer(index, member).is_ok();
            selection.selector.abandon_search();
            let mut pool = std::mem::take(&mut selection.state(index).pool);
            pool.sort();
            pool.ranked.truncate(pool.cap.unwrap_or(usize::MAX));
            Field { member, is_whole: is_done && Some(pool.ranked.len()) != pool.cap, pool }
        });
        let fields: Vec<Field> = fields.collect();
        *selection.state(index) = decided;

        selection.machine.work = 0;
        let (mut parts, mut lottery) = (Vec::new(), None);
        match &group.rule {
            Rule::Ratio(own) => parts.extend(own.iter().map(|part| selection.machine.value(*part))),
            Rule::Best { keep, weighted } if is_lottery => {
                let members = fields.iter().filter(|field| Some(field.member) != group.fallback);
                let scores =
                    members.flat_map(|field| &field.pool.ranked).map(|ranked| ranked.adjusted);
                let mut scores: Vec<f64> = scores.filter(|score| *score > settings.floor).collect();
                scores.sort_by(|a, b| b.total_cmp(a));
                let kept = selection.kept(*keep, scores.len());
                lottery = Some((
                    kept,
                    if *weighted { scores.iter().take(kept).sum() } else { kept as f64 },
                ));
            }
            _ => {}
        }
        Contest { group, settings, fields, pick, hold, parts, lottery }
    }
}

impl Contest<'_> {
    /// Gives an available candidate its rank, odds and verdict.
    fn judge(
        &self,
        explainer: &Explainer<'_>,
        field: &Field,
        place: usize,
        candidate: &mut CandidateExplanation,
    ) {
        let (ranked, has_score) = (field.pool.ranked[place], candidate.score.is_some());
        let clears_floor = |field: &Field, ranked: &Ranked| {
            explainer.selection.scene.plan.bundle(field.member).is_none()
                || ranked.adjusted > self.settings.floor
        };
        let is_in_the_running = !candidate.fallback && clears_floor(field, &ranked);
        let is_best = matches!(self.group.rule, Rule::Best { .. }) && !candidate.fallback;
        candidate.rank = match is_best {
            true => self.rank(field, place).filter(|_| is_in_the_running),
            false => (has_score && field.pool.ranked.len() > 1).then_some(place as u64 + 1),
        };

        let part =
            |member: u32| self.parts.get((member - self.group.members.start) as usize).copied();
        if is_in_the_running && self.hold.is_none() {
            if let (Some((kept, total)), Rule::Best { weighted, .. }) =
                (self.lottery, &self.group.rule)
            {
                let weight = if *weighted { ranked.adjusted } else { 1.0 };
                candidate.odds = candidate
                    .rank
                    .map(|rank| if rank <= kept as u64 { weight / total } else { 0.0 });
            } else if let Some(own) = part(field.member).filter(|_| place == 0) {
                let running = self.fields.iter().filter(|field| {
                    field.pool.ranked.first().is_some_and(|top| clears_floor(field, top))
                });
                let total: f64 =
                    running.filter_map(|field| part(field.member)).filter(|part| *part > 0.0).sum();
                candidate.odds = Some(if own > 0.0 { own / total } else { 0.0 });
            }
        }

        let outscored = |winner: &Ranked, items: &[u32]| Verdict::Outscored {
            by: explainer.label(winner.member, items),
            gap: winner.adjusted - ranked.adjusted,
        };
        let top = &field.pool.ranked[0];
        candidate.verdict = match (&self.pick, &self.hold) {
            (Some((pick, items)), _)
                if pick.member == field.member && items.as_slice() == field.pool.items(&ranked) =>
            {
                Verdict::Chosen
            }
            _ if !candidate.fallback && !is_in_the_running => {
                Verdict::Floor { floor: self.settings.floor }
            }
            (Some((pick, _)), Some(hold))
                if explainer
                    .selection
                    .held_member(explainer.selection.scene.plan.member(field.member).group)
                    == Some(pick.member) =>
            {
                Verdict::Held { by: hold.motive.clone(), left: hold.left }
            }
            (Some((pick, _)), _) if candidate.fallback && pick.member != field.member => {
                Verdict::NotNeeded
            }
            _ if !is_best && place > 0 => outscored(top, field.pool.items(top)),
            _ if part(field.member).is_some_and(|part| part <= 0.0) => Verdict::NoPart,
            _ if candidate.odds.is_some_and(|odds| odds > 0.0) => Verdict::Unlucky,
            (Some((pick, items)), _) if is_best => outscored(pick, items),
            (Some((pick, items)), _) => {
                Verdict::Preceded { by: explainer.label(pick.member, items) }
            }
            (None, _) => Verdict::NotNeeded,
        };
    }

    /// Among all the members' candidates, unless too many rank above it to have been kept.
    fn rank(&self, own: &Field, place: usize) -> Option<u64> {
        let adjusted = own.pool.ranked[place].adjusted;
        let others = self.fields.iter().filter(|field| {
            field.member != own.member && Some(field.member) != self.group.fallback
        });
        let above = others.map(|field| {
            let is_above = |other: &Ranked| {
                other.adjusted > adjusted
                    || (other.adjusted == adjusted && field.member < own.member)
            };
            let count = field.pool.ranked.partition_point(is_above);
            (field.is_whole || count < field.pool.ranked.len()).then_some(count as u64)
        });
        Some(above.sum::<Option<u64>>()? + place as u64 + 1)
    }
}
