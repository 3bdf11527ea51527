//! Events: their rain, and the reactions to them.

use super::Actor;
use crate::layout::{self, Vocabulary};
use crate::page::EventRecord;
use crate::plan::{Effect, EventPlan};

impl Actor<'_> {
    pub fn emit(&mut self, vocabulary: &Vocabulary, event: usize, amount: f64) {
        if let Some(plan) = self.plan.events.get(&event) {
            self.rain(&vocabulary.events[event], plan, amount);
            self.set_word(layout::since(event), self.word(layout::CLOCK));
            self.react(vocabulary, &plan.effects, amount);
        } else {
            self.set_word(layout::since(event), self.word(layout::CLOCK));
        }
    }

    /// Runs a reaction's lines in order, each on the state that the one before left.
    pub fn react(&mut self, vocabulary: &Vocabulary, effects: &[Effect], amount: f64) {
        for effect in effects {
            let (Effect::Set(_, formula) | Effect::Emit(_, formula)) = effect;
            self.machine.amount = amount;
            let parts = self.evaluate(formula);
            match effect {
                Effect::Emit(event, _) if parts[0].is_finite() => {
                    self.emit(vocabulary, *event, parts[0])
                }
                Effect::Emit(..) => self.machine.fault(formula.place, 1),
                Effect::Set(own, _) => {
                    let Some((cell, overwritten)) = self.plan.stored(*own) else { continue };
                    let Some(parts) = cell.admit(parts) else {
                        self.machine.fault(formula.place, 1);
                        continue;
                    };
                    self.write(cell, parts);
                    if let Some(overwritten) = overwritten {
                        self.page.set_number(overwritten, self.row, 1.0);
                    }
                }
            }
        }
    }

    fn rain(&mut self, name: &str, event: &EventPlan, amount: f64) {
        if event.rain.is_empty() {
            return;
        }
        let (scene, machine) = self.view();
        machine.amount = amount;
        machine.enter(&scene);
        machine.compute(&event.routine, &scene);

        let mut changes = Vec::new();
        for drop in &event.rain {
            let (tank, added) =
                (&self.plan.layout.tanks[drop.tank], self.machine.value(drop.added.0));
            if !added.is_finite() {
                let is_valve = self.machine.value(drop.poured.0).is_finite();
                self.machine.fault(if is_valve { drop.added.1 } else { drop.poured.1 }, 1);
                continue;
            }
            self.set_level(drop.tank, self.page.number(tank.column, self.row) + added);
            if self.shared.history > 0 && added != 0.0 {
                changes.push((tank.name.clone(), added));
            }
        }
        if !changes.is_empty() {
            let clock = self.word(layout::CLOCK);
            let history = &mut self.page.extras_mut(self.row).history;
            history.push_back(EventRecord { event: name.into(), clock, amount, added: changes });
            history.drain(..history.len().saturating_sub(self.shared.history));
        }
    }
}
