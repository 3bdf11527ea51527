//! Moves pages of agents from one version of an archetype to the next.
//!
//! A slot that both versions store alike is copied by the column. Only the rest goes by name,
//! agent by agent.

use super::alike::{AlikeBases, Version, are_alike};
use super::slot::{StateSlot, slots};
use crate::agent::Actor;
use crate::changes::{Effect, Kind, Tally};
use crate::eval::{Machine, Scene, Shared};
use crate::handle::Var;
use crate::layout::{self, Cell};
use crate::named::{Fit, NamedState, Role, StoredValue, Values, tagged, with_tags};
use crate::page::Page;
use crate::plan::Own;
use crate::program::Compiled;
use rustc_hash::{FxHashMap, FxHashSet};
use std::mem::discriminant;

pub struct Migration<'a> {
    old: Version<'a>,
    new: Version<'a>,
    /// For each of the old plan's heirs, which of the new one's it is.
    heirs: Vec<usize>,
    twins: Vec<(StateSlot, StateSlot)>,
    stowed: Vec<StateSlot>,
    restored: Vec<StateSlot>,
}

/// What a reload gathers as it goes.
pub struct Progress<'a> {
    pub tally: Tally,
    /// What earlier reloads' removed values started as, and then this one's.
    pub earlier_starts: &'a Values,
    pub starts: Values,
}

impl<'a> Migration<'a> {
    /// `None` unless the archetypes of all the pages' agents go on, and go on sharing a plan.
    pub fn new(
        old: &'a Compiled,
        new: &'a Compiled,
        pages: &[Page],
        bases: &mut AlikeBases,
    ) -> Option<Migration<'a>> {
        let old = Version::new(old, pages.first()?.plan_index);
        let mut heirs = vec![0; old.plan.heirs.all.len() + 1];
        let present: FxHashSet<u64> = match old.plan.layout.heir {
            Some(column) => pages.iter().flat_map(|page| page.words(column)).copied().collect(),
            None => [0].into_iter().collect(),
        };
        let mut plan = None;
        for heir in present.into_iter().map(|heir| heir as usize) {
            let next = new.by_name.get(old.plan.name_of(heir)).filter(|_| !old.plan.frozen)?;
            heirs[heir] = (*plan.get_or_insert(next.plan) == next.plan).then_some(next.heir)?;
        }
        let new = Version::new(new, plan?);

        let by_name =
            slots(old.program, old.plan).map(|slot| ((discriminant(&slot), old.name(slot)), slot));
        let mut unmatched: FxHashMap<_, _> = by_name.collect();
        let (mut twins, mut restored) = (Vec::new(), Vec::new());
        for slot in slots(new.program, new.plan) {
            let name = (discriminant(&slot), new.name(slot));
            match unmatched.get(&name).filter(|twin| are_alike((old, **twin), (new, slot), bases)) {
                Some(_) => twins.extend(unmatched.remove(&name).map(|twin| (twin, slot))),
                None => restored.push(slot),
            }
        }
        // Renames apply to state by name, so they take every agent that way.
        let [before, after] = [old, new].map(|version| &version.program.ir.renames);
        let has_moves = !(unmatched.is_empty() && restored.is_empty());
        if before != after || (has_moves && !after.is_empty()) {
            return None;
        }
        Some(Migration {
            old,
            new,
            heirs,
            twins,
            stowed: unmatched.into_values().collect(),
            restored,
        })
    }

    /// The plan that it moves pages to.
    pub fn plan_index(&self) -> usize {
        self.new.plan_index
    }

    pub fn apply(
        &self,
        mut from: Page,
        shared: &Shared,
        machine: &mut Machine,
        progress: &mut Progress<'_>,
    ) -> Page {
        let Migration { old, new, .. } = self;
        let mut page = from.successor(new.plan_index, &new.plan.layout);
        for column in 0..layout::FIXED_WORDS {
            page.words_mut(column).copy_from_slice(from.words(column));
        }
        for row in (0..page.len()).filter(|_| new.plan.layout.heir.is_some()) {
            let heir = self.heirs[Scene { plan: old.plan, shared, page: &from, row }.heir()];
            Actor { plan: new.plan, shared, page: &mut page, row, machine }.become_heir(heir);
        }
        for twins in &self.twins {
            self.count_clamped(*twins, &from, &mut progress.tally);
            self.copy(*twins, &mut from, &mut page, shared, machine);
        }
        if self.stowed.is_empty() && self.restored.is_empty() {
            return page;
        }
        for row in 0..page.len() {
            let mut state = page
                .existing_extras(row)
                .map(|extras| std::mem::take(&mut extras.dormant))
                .unwrap_or_default();
            let before = Scene { plan: old.plan, shared, page: &from, row };
            if !self.stowed.is_empty() {
                let has_start =
                    |name: &str| with_tags(progress.earlier_starts, name).next().is_some();
                state.values.retain(|name, stored| stored.0 != Role::Trait || !has_start(name));
            }
            for slot in &self.stowed {
                self.stow(*slot, &before, &mut state, &mut progress.starts);
            }
            let mut actor = Actor { plan: new.plan, shared, page: &mut page, row, machine };
            self.restored.iter().for_each(|slot| {
                slot.restore(new.program, &mut actor, &mut state, &mut progress.tally)
            });
            page.keep_dormant(row, state);
        }
        page
    }

    /// A value that is still at its start, and has no place now, isn't kept for each agent. Only one
    /// that differs from the others', such as a rolled trait, stays until the next removal, for the
    /// game to read.
    fn stow(
        &self,
        slot: StateSlot,
        scene: &Scene<'_>,
        state: &mut NamedState,
        starts: &mut Values,
    ) {
        let name = self.old.name(slot);
        let is_fresh =
            !state.values.contains_key(name) && slot.is_at_start(self.old.program, scene);
        slot.stow(self.old.program, scene, state);
        let (Some(role), Some(stored), true) = (slot.role(), state.values.get_mut(name), is_fresh)
        else {
            return;
        };
        if self
            .successor(name)
            .is_some_and(|(role, cell)| !matches!(stored.fit(role, cell), Fit::OtherType))
        {
            return;
        }
        let key = tagged(name, &self.old.plan.name);
        let start = starts.entry(key).or_insert_with(|| StoredValue(role, stored.1.clone()));
        stored.0 = Role::Trait;
        if start.1 == stored.1 {
            state.values.remove(name);
        }
    }

    /// The stored value that has this name in the new version.
    fn successor(&self, name: &str) -> Option<(Role, &'a Cell)> {
        let var = Var::named(name);
        let role = match self.new.plan.own.get(&var) {
            Some(Own::Trait(_)) => Role::OverwrittenTrait,
            Some(Own::Tank(_)) => Role::Tank,
            Some(Own::Memory(_)) => Role::Memory,
            Some(Own::Let(_) | Own::ItemTank(_)) | None => Role::Input,
        };
        Some((role, self.new.program.stored(self.new.plan, var)?.0))
    }

    fn count_clamped(&self, twins: (StateSlot, StateSlot), from: &Page, tally: &mut Tally) {
        let cells = self.old.cell(twins.0).zip(self.new.cell(twins.1));
        let (Some((was, cell)), Some(role)) =
            (cells.filter(|(a, b)| a.range != b.range), twins.0.role())
        else {
            return;
        };
        for (row, number) in from.numbers(was.column).iter().enumerate() {
            // A trait that follows the file takes its new default anyway.
            let follows_file = matches!(twins.0, StateSlot::Trait(index)
                if from.number(self.old.plan.layout.traits[index].overwritten, row) == 0.0);
            if cell.clamp(*number) != *number && !follows_file {
                tally.count(Effect::Clamped, Kind::of(role), &cell.name);
            }
        }
    }

    fn copy(
        &self,
        twins: (StateSlot, StateSlot),
        from: &mut Page,
        page: &mut Page,
        shared: &Shared,
        machine: &mut Machine,
    ) {
        let (old, new) = (&self.old.plan.layout, &self.new.plan.layout);
        let (mut numbers, mut words) = (Vec::new(), Vec::new());
        if let (Some(was), Some(cell)) = (self.old.cell(twins.0), self.new.cell(twins.1)) {
            for (source, column) in was.columns().zip(cell.columns()) {
                let pairs = page.numbers_mut(column).iter_mut().zip(from.numbers(source));
                pairs.for_each(|(number, before)| *number = cell.clamp(*before));
            }
        }
        match twins {
            (StateSlot::Trait(was), StateSlot::Trait(index)) => {
                let (was, own) = (&old.traits[was], &new.traits[index]);
                numbers.push((was.overwritten, own.overwritten));
                let has_heirs = old.heir.or(new.heir).is_some();
                if has_heirs
                    || (was.cell.default, was.cell.range, was.roll, was.chance)
                        != (own.cell.default, own.cell.range, own.roll, own.chance)
                {
                    for row in
                        (0..page.len()).filter(|row| from.number(was.overwritten, *row) == 0.0)
                    {
                        Actor { plan: self.new.plan, shared, page, row, machine }
                            .follow_file(index);
                    }
                }
            }
            (StateSlot::Sense(was), StateSlot::Sense(sense)) => {
                std::mem::swap(page.sense_mut(sense), from.sense_mut(was));
                if let Some((was, levels)) =
                    old.lists.levels_of(was).zip(new.lists.levels_of(sense))
                {
                    std::mem::swap(page.sense_mut(levels.absent), from.sense_mut(was.absent));
                }
            }
            (StateSlot::Variants(was), StateSlot::Variants(list)) => {
                std::mem::swap(page.sense_mut(list), from.sense_mut(was))
            }
            (StateSlot::Note(was), StateSlot::Note(motive)) => {
                let notes = old.notes[was].zip(new.notes[motive]);
                words.extend(
                    notes.into_iter().flat_map(|(was, note)| was.words().zip(note.words())),
                );
            }
            (StateSlot::Since(was), StateSlot::Since(event)) => {
                words.push((layout::since(was), layout::since(event)))
            }
            (StateSlot::Cooldown(was), StateSlot::Cooldown(motive)) => {
                words.extend(old.cooldowns[was].zip(new.cooldowns[motive]))
            }
            (StateSlot::Choices, _) => {
                for (was, entry) in old.entries.iter().zip(&new.entries) {
                    numbers.push((was.score, entry.score));
                    words.extend(was.words().zip(entry.words()));
                }
                words.extend(
                    old.arguments
                        .iter()
                        .zip(&new.arguments)
                        .flat_map(|(was, own)| was.clone().zip(own.clone())),
                );
                numbers.extend(
                    old.tracked.iter().zip(&new.tracked).filter_map(|(was, paths)| was.zip(*paths)),
                );
            }
            _ => {}
        }
        numbers.into_iter().for_each(|(source, column)| {
            page.numbers_mut(column).copy_from_slice(from.numbers(source))
        });
        words.into_iter().for_each(|(source, column)| {
            page.words_mut(column).copy_from_slice(from.words(source))
        });
    }
}
