//! Current choices and jobs' notes by name, and what becomes of one that the program no longer has.

use crate::agent::{Actor, Ids, Taken};
use crate::changes::{Effect, Kind, Tally};
use crate::eval::Scene;
use crate::handle::{Action, Entry, Ticket};
use crate::layout::{CLOCK, EntryLayout};
use crate::named::{
    NamedState, StoredChoice, StoredEntry, StoredMember, StoredNote, StoredStage, Targets,
};
use crate::plan::{Call, EntryPlan, JobPlan, Plan, Progress};
use crate::program::Compiled;
use crate::time::NEVER;

pub fn stow(program: &Compiled, scene: &Scene<'_>, state: &mut NamedState) {
    let plan = scene.plan;
    for (index, EntryPlan { name, layout, .. }) in plan.entries.iter().enumerate() {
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
        let arguments = argument_columns(scene, index, &path)
            .map(|it| (scene.word(it), scene.word(it + 1) != 0));
        let choice = path.last().map(|leaf| StoredChoice {
            ticket: Ticket(scene.word(layout.ticket)),
            score: scene.page.number(layout.score, scene.row),
            actions: actions(program, plan, *leaf).map(Into::into).collect(),
            path: members.collect(),
            began: Some(scene.word(layout.began())),
            arguments: arguments.collect(),
            stage: plan.job(&path).map(|(_, job)| stow_stage(scene, *layout, job)),
        });
        let targets = (0..layout.targets).filter_map(|target| {
            let list = scene.word(layout.target_sense(target)).checked_sub(1)?;
            let name = plan.layout.lists.name(&program.vocabulary, list as usize);
            Some((name.into(), scene.word(layout.target_id(target))))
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
    for (index, entry) in plan.entries.iter().enumerate() {
        let Some(StoredEntry { throws, targets, choice }) = state.entries.remove(&entry.name)
        else {
            continue;
        };
        let layout = entry.layout;
        actor.set_word(layout.throws(), throws);
        let lists = targets.iter().filter_map(|(name, id)| {
            Some((plan.layout.lists.named(&program.vocabulary, name)?, id))
        });
        for (target, (list, id)) in (0..layout.targets).zip(lists) {
            actor.set_word(layout.target_sense(target), list as u64 + 1);
            actor.set_word(layout.target_id(target), *id);
        }
        let Some(choice) = choice else { continue };
        let Some(taken) = find(program, plan, entry, &choice, &targets) else {
            lost.push((entry.name.clone(), choice, targets));
            continue;
        };
        actor.set_word(layout.ticket, choice.ticket.0);
        actor.set_word(layout.began(), choice.began.unwrap_or(actor.word(CLOCK)));
        actor.page.set_number(layout.score, actor.row, choice.score);
        (0..)
            .zip(&taken.path)
            .for_each(|(depth, member)| actor.set_word(layout.member(depth), (*member).into()));
        actor.count_paths(&taken.path, 1.0);
        if let Some(((_, job), stage)) = plan.job(&taken.path).zip(choice.stage.as_ref()) {
            restore_stage(actor, layout, job, stage);
        }
        // An argument that wasn't recalled before was most likely the target.
        let unknown = (taken.targets.first().copied().unwrap_or(0), false);
        let columns: Vec<u32> = argument_columns(&actor.view().0, index, &taken.path).collect();
        for (at, column) in columns.into_iter().enumerate() {
            let (id, is_recalled) = choice.arguments.get(at).copied().unwrap_or(unknown);
            actor.set_word(column, id);
            actor.set_word(column + 1, is_recalled.into());
        }
        kept.push((index, taken, choice));
    }
    for (name, entry) in &mut state.entries {
        lost.extend(
            entry.choice.take().map(|choice| (name.clone(), choice, entry.targets.clone())),
        );
    }

    // Durations may ask what is current, so they wait until every path is back.
    actor.machine.work = 0;
    for (index, taken, choice) in kept {
        restore_deadlines(actor, index, &taken, &choice);
    }
    for (entry, choice, targets) in lost {
        // A cooldown may throw dice.
        actor.machine.entry = plan.entry(Entry::named(&entry)).unwrap_or(plan.default_entry);
        actor.report_later(entry, choice.ticket);
        let leaf = choice.path.last().map_or("", |member| &member.member);
        tally.count(Effect::Ended, Kind::Motive, leaf);
        for name in choice.path.iter().flat_map(|member| member.member.split(" then ")) {
            let Some(motive) = plan.motives.iter().position(|motive| motive.name == name) else {
                continue;
            };
            let ids =
                ids(program, plan, &plan.bundles[motive].lists, &targets).filter(|_| name == leaf);
            actor.cool(motive, &ids.unwrap_or_default());
        }
    }
}

pub fn stow_note(program: &Compiled, motive: usize, scene: &Scene<'_>, state: &mut NamedState) {
    let (plan, own) = (scene.plan, &scene.plan.motives[motive]);
    let (Some((progress, ids)), Some(note), Some(job)) =
        (scene.note(motive), plan.layout.notes[motive], &own.job)
    else {
        return;
    };
    let lists = plan.bundles[motive]
        .lists
        .iter()
        .map(|list| plan.layout.lists.name(&program.vocabulary, *list).into());
    let (end, spent) = (scene.word(note.end), scene.word(note.spent));
    let note = StoredNote {
        end,
        targets: lists.zip(ids).collect(),
        stage: job.name_of(progress.resumed),
        spent,
    };
    state.notes.insert(own.name.clone(), note);
}

/// One that no longer fits lies dormant, unless the motive leaves another.
pub fn restore_note(
    program: &Compiled,
    motive: usize,
    actor: &mut Actor<'_>,
    state: &mut NamedState,
) {
    let (plan, own) = (actor.plan, &actor.plan.motives[motive]);
    let (Some(stored), Some(note), Some(job)) =
        (state.notes.get(&own.name), plan.layout.notes[motive], &own.job)
    else {
        return;
    };
    let ids = ids(program, plan, &plan.bundles[motive].lists, &stored.targets);
    let Some((ids, stage)) = ids.zip(job.named(&stored.stage)) else { return };
    let words = [stored.end, stage.into(), stored.spent].into_iter().chain(ids);
    note.words().zip(words).for_each(|(column, word)| actor.set_word(column, word));
    state.notes.remove(&own.name);
}

/// The names of the actions that a member does, unless it is a job.
pub fn actions<'a>(
    program: &'a Compiled,
    plan: &'a Plan,
    member: u32,
) -> impl Iterator<Item = &'a str> {
    let calls = plan
        .bundle(member)
        .filter(|bundle| !bundle.is_job())
        .into_iter()
        .flat_map(|it| it.calls(0));
    calls.filter_map(|Call { action: Action(bits), .. }| Some(&*program.names.get(bits)?.1))
}

/// The first word of each argument that the current choice keeps.
fn argument_columns(
    scene: &Scene<'_>,
    index: usize,
    path: &[u32],
) -> impl Iterator<Item = u32> + use<> {
    let plan = scene.plan;
    let stage = plan.job(path).map_or(0, |_| scene.word(plan.entries[index].layout.job().stage));
    let calls = path
        .last()
        .and_then(|leaf| plan.bundle(*leaf))
        .into_iter()
        .flat_map(|it| it.calls(stage as u32));
    plan.layout.arguments[index].clone().step_by(2).take(calls.flat_map(Call::recalled).count())
}

/// The targets' ids, if they are from these lists, and any variants among them still exist.
fn ids(program: &Compiled, plan: &Plan, lists: &[usize], targets: &Targets) -> Option<Ids> {
    let (vocabulary, all) = (&program.vocabulary, &plan.layout.lists);
    let fits = |(list, (name, id)): (&usize, &(String, u64))| {
        let variants = all.enum_of(*list).map(|of| &vocabulary.enums[of as usize].handles);
        all.name(vocabulary, *list) == name
            && variants.is_none_or(|own| own.iter().any(|it| it.0 == *id))
    };
    (lists.len() == targets.len() && lists.iter().zip(targets).all(fits))
        .then(|| targets.iter().map(|it| it.1).collect())
}

/// The same choice in this program.
fn find(
    program: &Compiled,
    plan: &Plan,
    entry: &EntryPlan,
    choice: &StoredChoice,
    targets: &Targets,
) -> Option<Taken> {
    let route = choice.path.iter().map(|member| (member.member.as_str(), member.fallback));
    let path = plan.find_path(entry.root, route)?;
    let leaf = *path.last()?;
    let does_the_same = match (plan.job(&path), &choice.stage) {
        (Some((_, job)), Some(stage)) => job.named(&stage.name).is_some(),
        (None, None) => actions(program, plan, leaf).eq(&choice.actions),
        _ => false,
    };
    let targets = ids(program, plan, &plan.bundle(leaf)?.lists, targets)?;
    does_the_same.then_some(Taken { path, targets })
}

fn stow_stage(scene: &Scene<'_>, entry: EntryLayout, job: &JobPlan) -> StoredStage {
    let words = entry.job();
    let deadline = |column| Some(scene.word(column)).filter(|end| *end != NEVER);
    StoredStage {
        name: job.name_of(scene.word(words.stage) as u32),
        began: scene.word(words.began),
        lasts: deadline(words.lasts),
        timeout: deadline(words.timeout),
        resumed: job.name_of(scene.word(words.resumed) as u32),
        spent: scene.word(words.spent),
        after: scene.word(words.after),
    }
}

fn restore_stage(actor: &mut Actor<'_>, entry: EntryLayout, job: &JobPlan, stored: &StoredStage) {
    let (words, stage) = (entry.job(), job.named(&stored.name).unwrap_or(0));
    let has_stage = |resumed: &u32| {
        job.remaining(Progress { next: stage, resumed: *resumed }).any(|it| it.0 == stage)
    };
    let resumed = job.named(&stored.resumed).filter(has_stage);
    actor.set_word(words.stage, stage.into());
    actor.set_word(words.began, stored.began);
    actor.set_word(words.resumed, resumed.unwrap_or(0).into());
    actor.set_word(words.spent, resumed.map_or(0, |_| stored.spent));
    actor.set_word(words.after, stored.after);
}

/// A duration that the edit has added begins now.
fn restore_deadlines(actor: &mut Actor<'_>, index: usize, taken: &Taken, choice: &StoredChoice) {
    let (plan, layout, ids) = (actor.plan, actor.plan.entries[index].layout, &taken.targets);
    actor.machine.entry = index;
    for ((depth, member), stored) in (0..).zip(&taken.path).zip(&choice.path) {
        let Some(motive) = plan.motive(*member) else { continue };
        let is_timed = matches!(motive.hold, Some(Some(_)));
        let hold = stored.hold.filter(|end| !(is_timed && *end == NEVER));
        let hold = hold.unwrap_or_else(|| actor.hold_from_now(motive, ids));
        let limit = stored.limit.unwrap_or_else(|| actor.limit_from_now(motive, ids));
        for (column, end) in [(layout.hold(depth), hold), (layout.limit(depth), limit)] {
            column.into_iter().for_each(|column| actor.set_word(column, end));
        }
    }
    let Some(((_, job), stored)) = plan.job(&taken.path).zip(choice.stage.as_ref()) else { return };
    let stage = &job.stages[actor.word(layout.job().stage) as usize];
    let kept = [(&stage.lasts, stored.lasts), (&stage.timeout, stored.timeout)];
    let kept = kept.map(|(line, end)| if line.is_some() { end } else { Some(NEVER) });
    let fresh =
        if kept.contains(&None) { actor.stage_deadlines(layout, job, ids) } else { [NEVER; 2] };
    actor.set_word(layout.job().lasts, kept[0].unwrap_or(fresh[0]));
    actor.set_word(layout.job().timeout, kept[1].unwrap_or(fresh[1]));
}
