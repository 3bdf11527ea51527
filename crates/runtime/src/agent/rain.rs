//! Events: their rain, and the reactions to them.

use super::Actor;
use crate::layout::{self, Vocabulary};
use crate::page::EventRecord;
use crate::plan::EventPlan;

impl Actor<'_> {
    pub fn emit(
        &mut self,
        vocabulary: &Vocabulary,
        event: usize,
        amount: f64,
        source: Option<u64>,
    ) {
        let Some(plan) = self.plan.events.get(&event) else {
            return self.set_word(layout::since(event), self.word(layout::CLOCK));
        };
        let source = source.filter(|_| vocabulary.sources[event].is_some());
        self.rain(&vocabulary.events[event], plan, amount, source);
        self.set_word(layout::since(event), self.word(layout::CLOCK));
        let given = source.map_or([0.0; 2], |id| [f64::from_bits(id), 1.0]);
        for reaction in &plan.reactions {
            self.react(vocabulary, &reaction.effects, amount, &given);
        }
    }

    fn rain(&mut self, name: &str, event: &EventPlan, amount: f64, source: Option<u64>) {
        if event.rain.is_empty() {
            return;
        }
        let (scene, machine) = self.view();
        machine.amount = amount;
        machine.enter(&scene);
        machine.compute(&event.routine, &scene);

        let mut changes = Vec::new();
        // An item tank's `rest` is evaluated as it is written, which takes the machine.
        let mut for_item = smallvec::SmallVec::<[(usize, f64); 8]>::new();
        for drop in event.rain.iter().filter(|drop| !drop.is_for_item || source.is_some()) {
            let added = self.machine.value(drop.added.0);
            if !added.is_finite() {
                let is_valve = self.machine.value(drop.poured.0).is_finite();
                self.machine.fault(if is_valve { drop.added.1 } else { drop.poured.1 }, 1);
                continue;
            }
            let tank = if drop.is_for_item {
                for_item.push((drop.tank, added));
                &self.plan.layout.lists.item_tanks[drop.tank].cell
            } else {
                let tank = &self.plan.layout.tanks[drop.tank];
                self.set_level(drop.tank, self.page.number(tank.column, self.row) + added);
                tank
            };
            if self.shared.history > 0 && added != 0.0 {
                changes.push((tank.name.clone(), added));
            }
        }
        for ((tank, added), id) in for_item.into_iter().zip(source.into_iter().cycle()) {
            let (scene, machine) = self.view();
            let level = scene.item_level(tank, id, machine) + added;
            self.set_item_level(tank, id, level);
        }
        if !changes.is_empty() {
            let clock = self.word(layout::CLOCK);
            let history = &mut self.page.extras_mut(self.row).history;
            history.push_back(EventRecord {
                event: name.into(),
                clock,
                amount,
                added: changes,
                source,
            });
            history.drain(..history.len().saturating_sub(self.shared.history));
        }
    }
}
