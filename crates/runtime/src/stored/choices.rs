//! Current choices by name, and what becomes of one that the program no longer has.

use crate::agent::Actor;
use crate::changes::{Effect, Kind, Tally};
use crate::eval::Scene;
use crate::handle::{Sense, Ticket};
use crate::ir::Does;
use crate::layout::CLOCK;
use crate::named::{NamedState, StoredChoice, StoredEntry, StoredMember};
use crate::plan::{EntryPlan, Path};
use crate::program::Compiled;
use crate::time::NEVER;

pub fn stow(program: &Compiled, scene: &Scene<'_>, state: &mut NamedState) {
    let plan = scene.plan;
    for EntryPlan { name, layout, .. } in &plan.entries {
        let path = scene.path(*layout);
        let members = (0..).zip(&path).map(|(depth, member)| {
            let motive = plan.motive(*member);
            let end =
                |column: Option<u32>, has: bool| column.filter(|_| has).map(|end| scene.word(end));
            StoredMember {
                member: plan.member(*member).name.to_string(),
                fallback: plan.is_fallback(*member),
                hold: end(layout.hold(depth), motive.is_some_and(|motive| motive.hold.is_some())),
                limit: end(
                    layout.limit(depth),
                    motive.is_some_and(|motive| motive.limit.is_some()),
                ),
            }
        });
        let choice = path.last().map(|leaf| StoredChoice {
            ticket: Ticket(scene.word(layout.ticket)),
            score: scene.page.number(layout.score, scene.row),
            actions: actions(program, scene.page.plan_index, *leaf).cloned().collect(),
            path: members.collect(),
            began: Some(scene.word(layout.began())),
        });
        let targets = (0..layout.targets).filter_map(|target| {
            let sense = scene.word(layout.target_sense(target)).checked_sub(1)?;
            Some((
                program.vocabulary.senses[sense as usize].name.clone(),
                scene.word(layout.target_id(target)),
            ))
        });
        let entry =
            StoredEntry { throws: scene.word(layout.throws()), targets: targets.collect(), choice };
        state.entries.insert(name.clone(), entry);
    }
}

pub fn restore(
    program: &Compiled,
    actor: &mut Actor<'_>,
    state: &mut NamedState,
    tally: &mut Tally,
) {
    if state.entries.is_empty() {
        return;
    }
    let plan = actor.plan;
    let (mut kept, mut lost) = (Vec::new(), Vec::new());
    for entry in &plan.entries {
        let Some(StoredEntry { throws, targets, choice }) = state.entries.remove(&entry.name)
        else {
            continue;
        };
        let layout = entry.layout;
        actor.set_word(layout.throws(), throws);
        let senses = targets.iter().filter_map(|(sense, id)| {
            Some((program.vocabulary.sense_index.get(&Sense::named(sense))?, id))
        });
        for (target, (sense, id)) in (0..layout.targets).zip(senses) {
            actor.set_word(layout.target_sense(target), *sense as u64 + 1);
            actor.set_word(layout.target_id(target), *id);
        }

        let Some(choice) = choice else { continue };
        let route = choice.path.iter().map(|member| (member.member.as_str(), member.fallback));
        let is_the_same = |path: &Path| {
            path.last().is_some_and(|leaf| {
                let senses = plan.senses(*leaf).map(|sense| &program.vocabulary.senses[sense].name);
                senses.eq(targets.iter().map(|target| &target.0))
                    && actions(program, actor.page.plan_index, *leaf).eq(&choice.actions)
            })
        };
        let Some(path) = plan.find_path(entry.root, route).filter(is_the_same) else {
            lost.push((entry.name.clone(), choice));
            continue;
        };
        actor.set_word(layout.ticket, choice.ticket.0);
        actor.set_word(layout.began(), choice.began.unwrap_or(actor.word(CLOCK)));
        actor.page.set_number(layout.score, actor.row, choice.score);
        (0..)
            .zip(&path)
            .for_each(|(depth, member)| actor.set_word(layout.member(depth), (*member).into()));
        plan.motives_on(&path).for_each(|motive| _ = actor.join(motive));
        kept.push((layout, path, choice));
    }
    for (name, entry) in &mut state.entries {
        lost.extend(entry.choice.take().map(|choice| (name.clone(), choice)));
    }

    // Durations may ask what is current, so they wait until every path is back.
    actor.machine.work = 0;
    for (layout, path, choice) in kept {
        for ((depth, member), stored) in (0..).zip(path).zip(choice.path) {
            let Some(motive) = plan.motive(member) else { continue };
            // A hold or limit that the edit has added, or given a duration, begins now.
            let is_timed = matches!(motive.hold, Some(Some(_)));
            let hold = stored.hold.filter(|end| !(is_timed && *end == NEVER));
            let hold = hold.unwrap_or_else(|| actor.hold_from_now(motive));
            let limit = stored.limit.unwrap_or_else(|| actor.limit_from_now(motive));
            for (column, end) in [(layout.hold(depth), hold), (layout.limit(depth), limit)] {
                column.into_iter().for_each(|column| actor.set_word(column, end));
            }
        }
    }
    for (entry, choice) in lost {
        actor.report_later(entry, choice.ticket);
        let leaf = choice.path.last().map_or("", |member| &member.member);
        tally.count(Effect::Ended, Kind::Motive, leaf);
        for name in choice.path.iter().flat_map(|member| member.member.split(" then ")) {
            plan.motives
                .iter()
                .position(|motive| motive.name == name)
                .into_iter()
                .for_each(|motive| actor.cool(motive));
        }
    }
}

/// The names of the actions that a member does.
pub fn actions(
    program: &Compiled,
    plan_index: usize,
    member: u32,
) -> impl Iterator<Item = &String> {
    let steps =
        program.plans[plan_index].bundle(member).into_iter().flat_map(|bundle| &bundle.steps);
    steps.filter_map(move |step| {
        match program.ir.archetypes[plan_index].motives[step.motive as usize].does {
            Does::Action(action, _) => Some(&program.ir.actions[action as usize].name),
            Does::Group(_) | Does::Stages(_) => None,
        }
    })
}
