//! Agents' state, and everything that changes one agent.

mod choice;
mod job;
mod level;
mod rain;
mod reaction;
mod taken;
mod tank;

pub use choice::{Ending, Outcome};
pub use job::{Next, Opening, StageEnd};
pub use taken::{Ids, Taken};
pub use tank::advance;

use crate::dice;
use crate::eval::{Machine, Scene, Shared};
use crate::layout::{self, Cell, Parts, TraitCell};
use crate::page::Page;
use crate::plan::{Formula, Own, Plan};
use crate::time;

/// One agent, open to change.
pub struct Actor<'a> {
    pub plan: &'a Plan,
    pub shared: &'a Shared,
    pub page: &'a mut Page,
    pub row: usize,
    pub machine: &'a mut Machine,
}

impl Actor<'_> {
    #[inline]
    pub fn view(&mut self) -> (Scene<'_>, &mut Machine) {
        (
            Scene { plan: self.plan, shared: self.shared, page: self.page, row: self.row },
            self.machine,
        )
    }

    #[inline]
    pub fn word(&self, column: u32) -> u64 {
        self.page.word(column, self.row)
    }

    #[inline]
    pub fn set_word(&mut self, column: u32, word: u64) {
        self.page.set_word(column, self.row, word);
    }

    #[inline]
    pub fn write(&mut self, cell: &Cell, parts: Parts) {
        self.page.write(cell, self.row, parts);
    }

    /// Makes it one of its plan's heirs, with that one's numbers.
    pub fn become_heir(&mut self, heir: usize) {
        let plan = self.plan;
        let Some(column) = plan.layout.heir else { return };
        self.set_word(column, heir as u64);
        let own = plan.heir(heir).into_iter().flat_map(|heir| &heir.numbers);
        for (column, number) in plan.heirs.numbers.iter().chain(own) {
            self.page.set_number(*column, self.row, *number);
        }
    }

    /// Gives a trait the value that the file says. A roll keeps its place within the range.
    pub fn follow_file(&mut self, index: usize) {
        let heir = self.view().0.heir();
        let TraitCell { cell, roll, chance, overwritten, .. } = self.plan.trait_of(heir, index);
        let place = || {
            let mut rolls = self.page.extras(self.row).into_iter().flat_map(|extras| &extras.rolls);
            let name = rolls.find(|own| own.0 == cell.name).map_or(&cell.name, |own| &own.1);
            dice::unit(dice::mix(dice::mix(self.word(layout::SEED), dice::TRAIT), dice::hash(name)))
        };
        let rolled = roll.map(|roll| roll.low + (roll.high - roll.low) * place());
        let rolled = rolled.or_else(|| chance.map(|odds| crate::math::truth(place() < odds)));
        let parts =
            rolled.and_then(|rolled| cell.admit([rolled, 0.0, 0.0])).unwrap_or(cell.default);
        self.write(cell, parts);
        self.page.set_number(*overwritten, self.row, 0.0);
    }

    /// The formula's value on the agent as it is now; NaN once the work limit is passed.
    fn evaluate(&mut self, formula: &Formula) -> Parts {
        let (scene, machine) = self.view();
        if machine.is_exhausted(&scene) {
            return [f64::NAN; 3];
        }
        machine.enter(&scene);
        machine.evaluate(formula, &scene)
    }

    /// A number or a truth of a motive, whose targets have these ids.
    fn value_for(&mut self, formula: &Formula, ids: &[u64]) -> f64 {
        self.plan.graph.as_constant(formula.value.parts[0]).unwrap_or_else(|| {
            self.machine.give_ids(ids);
            self.evaluate(formula)[0]
        })
    }

    /// When a duration that begins now will end.
    pub fn deadline(&mut self, duration: &Formula, ids: &[u64]) -> u64 {
        self.word(layout::CLOCK).saturating_add(time::ticks(self.value_for(duration, ids)))
    }
}

impl Plan {
    /// Where a value of the archetype's own is stored, and the column that marks it overwritten.
    #[inline]
    pub fn stored(&self, own: Own) -> Option<(&Cell, Option<u32>)> {
        match own {
            Own::Trait(index) => {
                let own = &self.layout.traits[index];
                Some((&own.cell, Some(own.overwritten)))
            }
            Own::Tank(index) => Some((&self.layout.tanks[index], None)),
            Own::Memory(index) => Some((&self.layout.memories[index], None)),
            Own::Let(_) | Own::ItemTank(_) => None,
        }
    }
}
