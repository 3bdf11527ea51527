//! What deciding an entry in a batch touches, and the most that it can cost an agent.

use super::Plan;
use super::batch::{BatchGroup, Order};
use super::facts::MemberFacts;
use crate::graph::{Read, Val};
use crate::layout::{self, EntryLayout};
use crate::tape::{Survey, Work};
use std::collections::BTreeSet;

/// The columns that deciding the entry touches.
#[derive(Debug, Default)]
pub struct Footprint {
    pub numbers: Columns,
    pub words: Columns,
    pub senses: Vec<usize>,
    /// The senses whose claims it reads, each with whether that is just for its sensed items.
    pub claims: Vec<(Option<u32>, bool)>,
}

#[derive(Debug, Default)]
pub struct Columns {
    /// These include the written ones.
    pub read: Vec<u32>,
    pub written: Vec<u32>,
}

/// Alone, an agent opens each group and scores each member at most once.
pub fn survey(
    plan: &Plan,
    entry: EntryLayout,
    groups: &[BatchGroup],
    members: &[MemberFacts],
) -> (Work, Footprint) {
    let (mut survey, mut work) = (Survey::new(&plan.graph), Work::default());
    let mut numbers = BTreeSet::from([entry.score]);
    let mut words: BTreeSet<u32> = entry.words().chain([layout::TICKETS]).collect();
    words.remove(&entry.throws());
    let mut has_dice = false;
    let mut looked_at: Vec<u32> = plan.layout.arguments.iter().cloned().flatten().collect();
    for group in groups {
        work += survey.once(group.settings.outputs());
        // The base's tape also scores the members that the archetype has replaced.
        let own = group
            .members
            .clone()
            .next()
            .map(|first| &plan.groups[plan.member(first).group as usize]);
        if let Some(inherited) = own.and_then(|it| it.plain_scores.as_ref()?.inherited.as_ref()) {
            work += survey.once(inherited.outputs());
        }
        has_dice |= matches!(group.order, Order::Ratio(_));
        for member in group.members.clone() {
            let Some(bundle) = plan.bundle(member) else { continue };
            // The gates hold every test, and a motive that has none is never scored in a batch.
            let gates = bundle.gates.iter().flatten().copied();
            let scored: Vec<Val> = gates.chain(bundle.gates.map(|_| bundle.score())).collect();
            work += survey.once(&scored);
            for binder in &bundle.binders {
                // Once to shorten the list, and once to score it.
                work += survey.for_each_item(&scored, *binder);
                work += survey.for_each_item(&scored, *binder);
            }
            let facts = &members[member as usize];
            for outcome in
                bundle.outcomes.iter().map(|own| survey.once(own.outputs())).collect::<Vec<_>>()
            {
                work += outcome;
                facts.hold_check.iter().for_each(|_| work += outcome);
            }
            for check in facts.hold_check.iter().chain(&facts.stage_checks) {
                work += survey.once(check.outputs());
            }
            // Alone, a job is evaluated by id, which costs a search of its lists for each field.
            let claims = survey.claims.clone();
            for by_id in bundle.by_id.iter().flat_map(|own| [own; 2]) {
                for routine in by_id.outcomes.iter().chain([&by_id.detail]) {
                    work += survey.once(routine.outputs());
                }
                let untils = by_id.steps.iter().flat_map(|step| &step.calls).map(|call| call.until);
                work += survey.once(&Vec::from_iter(
                    untils.chain(by_id.until.iter().map(|it| it.value.parts[0])),
                ));
            }
            survey.claims = claims;
            survey.senses.extend(&bundle.lists);
            looked_at.extend(facts.note);
            for (memory, ..) in bundle.steps.iter().flat_map(|step| &step.remembers) {
                numbers.extend(plan.layout.memories[*memory].columns());
            }
            for motive in facts.transition.iter().flat_map(|own| &own.motives) {
                numbers.extend(motive.paths);
                words.extend(motive.cooldown.map(|(column, _)| column));
            }
        }
    }

    let claims = Vec::from_iter(survey.claims);
    let (mut read_numbers, mut read_words) = (numbers.clone(), words.clone());
    read_words.extend(looked_at.into_iter().chain([layout::CLOCK]));
    for read in survey.reads.into_iter().chain(has_dice.then_some(Read::Dice)) {
        match read {
            Read::Number(column) => read_numbers.extend([column]),
            Read::Word(column) | Read::Since(column) | Read::Reached(column) => {
                read_words.extend([column])
            }
            Read::Dice => read_words.extend([layout::SEED, entry.throws()]),
            Read::World(_)
            | Read::Time
            | Read::Day
            | Read::Step
            | Read::Amount
            | Read::Given(_)
            | Read::Key
            | Read::Field(..) => {}
        }
    }
    let columns =
        |read, written| Columns { read: Vec::from_iter(read), written: Vec::from_iter(written) };
    let footprint = Footprint {
        numbers: columns(read_numbers, numbers),
        words: columns(read_words, words),
        senses: survey.senses.into_iter().collect(),
        claims,
    };
    (work, footprint)
}
