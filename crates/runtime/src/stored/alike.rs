//! One version of an archetype, and whether the next stores a slot in the same way.

use super::slot::StateSlot;
use crate::ir::Table;
use crate::layout::Cell;
use crate::plan::Plan;
use crate::program::Compiled;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
pub struct Version<'a> {
    pub program: &'a Compiled,
    pub plan: &'a Plan,
    pub plan_index: usize,
}

/// For the plans of an old base and a new one, whether their choices are stored alike.
pub type AlikeBases = FxHashMap<[usize; 2], bool>;

impl<'a> Version<'a> {
    pub fn new(program: &'a Compiled, plan_index: usize) -> Version<'a> {
        Version { program, plan: &program.plans[plan_index], plan_index }
    }

    pub fn cell(self, slot: StateSlot) -> Option<&'a Cell> {
        let layout = &self.plan.layout;
        match slot {
            StateSlot::Input(index) => Some(&self.program.vocabulary.inputs[index]),
            StateSlot::Trait(index) => Some(&layout.traits[index].cell),
            StateSlot::Memory(index) => Some(&layout.memories[index]),
            StateSlot::Tank(index) => Some(&layout.tanks[index]),
            _ => None,
        }
    }

    pub fn name(self, slot: StateSlot) -> &'a str {
        match slot {
            StateSlot::Sense(sense) => &self.program.vocabulary.senses[sense].name,
            StateSlot::Since(event) => &self.program.vocabulary.events[event],
            StateSlot::Variants(list) => {
                self.plan.layout.lists.name(&self.program.vocabulary, list)
            }
            StateSlot::Cooldown(motive) | StateSlot::Note(motive) => {
                &self.plan.motives[motive].name
            }
            _ => self.cell(slot).map_or("", |cell| &cell.name),
        }
    }

    /// What gives a list's ids their meaning.
    fn list(self, list: usize) -> impl PartialEq + 'a {
        let (vocabulary, lists) = (&self.program.vocabulary, &self.plan.layout.lists);
        (
            lists.name(vocabulary, list),
            lists.enum_of(list).map(|of| &vocabulary.enums[of as usize].variants),
        )
    }

    /// The same for a motive's targets and stages.
    fn job(self, motive: usize) -> impl PartialEq + 'a {
        let stages = self.plan.motives[motive].job.iter().flat_map(|job| &job.stages);
        let stages =
            stages.map(|it| (&it.name, it.always, it.lasts.is_some(), it.timeout.is_some()));
        let bundle = &self.plan.bundles[motive];
        let recalled =
            bundle.steps.iter().flat_map(|step| &step.calls).map(|call| call.recalled().count());
        (
            Vec::from_iter(bundle.lists.iter().map(|list| self.list(*list))),
            Vec::from_iter(stages),
            Vec::from_iter(recalled),
        )
    }

    /// The same for a sense's columns of levels.
    fn levels(self, sense: usize) -> impl PartialEq + 'a {
        let lists = &self.plan.layout.lists;
        let tanks = lists
            .levels_of(sense)
            .into_iter()
            .flat_map(|own| &own.tanks)
            .map(|it| &lists.item_tanks[*it]);
        Vec::from_iter(tanks.map(|tank| (&tank.cell.name, tank.cell.range, tank.keep)))
    }

    /// The same for a motive's part in the choices.
    fn motive(self, index: usize) -> impl PartialEq + 'a {
        let motive = &self.plan.motives[index];
        (
            self.job(index),
            &motive.name,
            motive.hold.as_ref().map(Option::is_some),
            motive.limit.is_some(),
            self.plan.layout.tracked[index].is_some(),
        )
    }

    fn member(self, index: u32) -> impl PartialEq + 'a {
        let Version { program, plan, .. } = self;
        let member = plan.member(index);
        (
            &member.name,
            member.group,
            member.child,
            plan.is_fallback(index),
            Vec::from_iter(plan.senses(index)),
            Vec::from_iter(super::choices::actions(program, plan, index)),
        )
    }

    fn entries(self) -> impl Iterator<Item = impl PartialEq + 'a> {
        let entries = self.plan.entries.iter();
        entries.map(|it| (&it.name, it.root, it.layout.words().len(), it.layout.holds))
    }

    fn base(self) -> Option<Version<'a>> {
        let base = self.plan.family;
        (base != self.plan_index).then(|| Version::new(self.program, base))
    }
}

pub fn are_alike<'a>(
    (old, was): (Version<'a>, StateSlot),
    (new, slot): (Version<'a>, StateSlot),
    bases: &mut AlikeBases,
) -> bool {
    match (was, slot) {
        (StateSlot::Sense(was), StateSlot::Sense(sense)) => {
            let has_same_levels = old.levels(was) == new.levels(sense);
            let (was, fields) = (
                &old.program.vocabulary.senses[was].fields,
                &new.program.vocabulary.senses[sense].fields,
            );
            let same = |(a, b): (&Cell, &Cell)| {
                a.name == b.name && a.range == b.range && a.is_stored_like(b)
            };
            has_same_levels && was.len() == fields.len() && was.iter().zip(fields).all(same)
        }
        (StateSlot::Variants(was), StateSlot::Variants(list)) => old.list(was) == new.list(list),
        (StateSlot::Note(was), StateSlot::Note(motive)) => old.job(was) == new.job(motive),
        (StateSlot::Choices, _) => have_like_choices(old, new, bases),
        _ => old.cell(was).zip(new.cell(slot)).is_none_or(|(was, cell)| was.is_stored_like(cell)),
    }
}

/// Whether all that gives the choices' columns their meaning is the same.
fn have_like_choices<'a>(old: Version<'a>, new: Version<'a>, bases: &mut AlikeBases) -> bool {
    /// The rows to compare, unless the tables can't be alike.
    fn rows<T>(old: &Table<T>, new: &Table<T>, is_own: bool) -> Option<Vec<usize>> {
        match is_own {
            true => old.origins().eq(new.origins()).then(|| old.own().map(|it| it.0).collect()),
            false => (old.len() == new.len()).then(|| (0..old.len()).collect()),
        }
    }
    let both = old.base().zip(new.base());
    if let Some((old, new)) = both {
        let compare = || have_like_choices(old, new, &mut AlikeBases::default());
        if !*bases.entry([old.plan_index, new.plan_index]).or_insert_with(compare) {
            return false;
        }
    }
    let ([was, is], is_own) = ([old.plan, new.plan], both.is_some());
    let motives = rows(&was.motives, &is.motives, is_own).zip(rows(
        &was.layout.tracked,
        &is.layout.tracked,
        is_own,
    ));
    let has_motive = |row: &usize| old.motive(*row) == new.motive(*row);
    let has_member = |row: &usize| *row == 0 || old.member(*row as u32) == new.member(*row as u32);
    old.entries().eq(new.entries())
        && motives.is_some_and(|(own, tracked)| {
            own.iter().chain(tracked.iter().filter(|_| is_own)).all(has_motive)
        })
        && rows(&was.members, &is.members, is_own).is_some_and(|all| all.iter().all(has_member))
}
