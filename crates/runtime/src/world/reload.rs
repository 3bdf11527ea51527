//! Swapping the program under running agents.

use super::World;
use super::context::Scratch;
use super::events::WorldEvent;
use crate::changes::{Changes, Effect, Tally};
use crate::eval::Scene;
use crate::named::{Role, Values, stow_value};
use crate::program::Program;
use crate::stored::{Migration, Progress, Renames, StoredAgent, take_value};
use std::sync::Arc;

impl World {
    /// Swaps in another program, and moves all state over by name.
    ///
    /// State whose name has gone lies dormant until the name returns, and so does an agent whose
    /// archetype has gone. Handles stay good.
    pub fn reload(&mut self, program: &Program) -> Changes {
        if self.program.is(program) {
            return Changes::default();
        }
        let faults = self.all_faults();
        self.forget_faults();
        self.faults = faults;
        self.dormant = self.stowed_world_values();
        let earlier = std::mem::replace(&mut self.program, program.clone());
        let (old, new) = (&*earlier.0, &*program.0);
        let (mut tally, renames) = (Tally::default(), Renames::new(new, &old.ir.renames));
        renames.world_values(&mut self.dormant);
        self.restore_messages(&self.stored_messages(), &renames);
        self.scratch.machine.ties.claims = None;
        self.restore_world_values(&mut tally);
        Arc::make_mut(&mut self.names).succeed(old, new);
        self.spares.iter_mut().chain([&mut self.scratch]).for_each(Scratch::forget_program);

        let (mut unmatched, mut bases) = (Vec::new(), <_>::default());
        let mut progress =
            Progress { tally, earlier_starts: &self.names.starts, starts: Values::new() };
        for pages in self.roster.take_all() {
            let is_free = |it: &Migration| !self.roster.has_placed(it.plan_index());
            match Migration::new(old, new, &pages, &mut bases).filter(is_free) {
                Some(migration) => {
                    let moved = pages.into_iter().map(|page| {
                        migration.apply(
                            page,
                            &self.shared,
                            &mut self.scratch.machine,
                            &mut progress,
                        )
                    });
                    self.roster.place_all(migration.plan_index(), moved.collect());
                }
                None => unmatched.extend(pages),
            }
        }
        let Progress { mut tally, starts, .. } = progress;
        Arc::make_mut(&mut self.names).starts.extend(starts);
        // Agents that freeze, thaw, stay frozen, are renamed, or begin or cease to share a plan go one by
        // one.
        for (page, row) in
            unmatched.iter().flat_map(|page| (0..page.len()).map(move |row| (page, row)))
        {
            let mut stored = StoredAgent::of(
                old,
                &Scene { plan: &old.plans[page.plan_index], shared: &self.shared, page, row },
            );
            renames.agent(&mut stored);
            self.settle(page.agents[row], stored, &mut tally);
        }
        self.index_claims();
        self.log(|| WorldEvent::Reloaded { program: program.clone() });
        // The next decision reports a choice that has ended.
        let state = tally.into_changes().filter(|change| change.effect != Effect::Ended).collect();
        Changes { state, lost: self.names.lost(old, new), ..earlier.changes_to(program) }
    }

    /// Takes the program's world values out of the dormant ones.
    pub(super) fn restore_world_values(&mut self, tally: &mut Tally) {
        self.shared.values.clear();
        for cell in &self.program.0.vocabulary.worlds {
            let parts =
                take_value(&mut self.dormant, Role::World, cell, tally).unwrap_or(cell.default);
            self.shared.values.extend(&parts[..cell.columns().len()]);
        }
        self.shared.version += 1;
    }

    pub(super) fn stowed_world_values(&self) -> Values {
        let mut values = self.dormant.clone();
        for cell in &self.program.0.vocabulary.worlds {
            stow_value(
                &mut values,
                Role::World,
                cell,
                cell.gather(|column| self.shared.values[column as usize]),
            );
        }
        values
    }
}
