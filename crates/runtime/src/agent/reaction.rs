//! Runs reactions, and sends their messages.

use super::{Actor, Ending, Taken};
use crate::graph::PRESENT;
use crate::handle::Key;
use crate::layout::{Parts, Vocabulary};
use crate::plan::{Effect, Formula, MotivePlan, Own, Reaction, Send, To};
use crate::ties::Message;
use smallvec::SmallVec;

impl Actor<'_> {
    /// Runs a block's lines in order, each on the state that the one before left. `given` is what the
    /// machine is given for them.
    pub(super) fn react(
        &mut self,
        vocabulary: &Vocabulary,
        effects: &[Effect],
        amount: f64,
        given: &[f64],
    ) {
        for effect in effects {
            self.machine.amount = amount;
            self.machine.give(given.iter().copied());
            match effect {
                Effect::When(holds) if self.evaluate(holds)[0] > 0.0 => {}
                Effect::When(_) => return,
                Effect::Set(own, value) => self.set(*own, value),
                Effect::SetLevel(tank, item, level) => {
                    let Some(id) = id_of(self.evaluate(item)) else { continue };
                    self.finite(level)
                        .into_iter()
                        .for_each(|level| self.set_item_level(*tank, id, level));
                }
                Effect::Emit(event, amount, by) => {
                    let source = by.as_ref().and_then(|by| id_of(self.evaluate(by)));
                    self.finite(amount)
                        .into_iter()
                        .for_each(|amount| self.emit(vocabulary, *event, amount, source));
                }
                Effect::Send(send) => self.send(vocabulary, send),
            }
        }
    }

    /// The same, for a motive whose targets have these ids.
    pub(super) fn react_for(&mut self, vocabulary: &Vocabulary, effects: &[Effect], ids: &[u64]) {
        let given: SmallVec<[f64; 4]> = ids.iter().copied().map(f64::from_bits).collect();
        self.react(vocabulary, effects, 0.0, &given);
    }

    pub(super) fn react_to_end(&mut self, vocabulary: &Vocabulary, ended: &Taken, ending: Ending) {
        let plan = self.plan;
        for (position, (motive, ids)) in ended.motives(plan).enumerate() {
            let motive_plan = &plan.motives[motive];
            let reactions = if ending == Ending::Failed {
                &motive_plan.on_fail
            } else {
                &motive_plan.on_finish
            };
            let mut earlier = ended.motives(plan).take(position);
            let is_new = [
                !earlier.clone().any(|own| own.0 == motive),
                !earlier.any(|own| own == (motive, ids)),
            ];
            self.react_if(vocabulary, reactions, is_new, ids);
        }
    }

    /// Runs the reactions of what the first choice has, and neither the second nor another entry.
    pub(super) fn react_to_move(
        &mut self,
        vocabulary: &Vocabulary,
        entry: usize,
        [these, those]: [&Taken; 2],
        reactions: impl Fn(&MotivePlan) -> &Vec<Reaction>,
    ) {
        let plan = self.plan;
        for (position, (motive, ids)) in these.motives(plan).enumerate() {
            let reactions = reactions(&plan.motives[motive]);
            if reactions.is_empty() {
                continue;
            }
            let is_alone = [false, true].map(|names_targets| {
                let is_alike = |own: &[u64]| !names_targets || own == ids;
                let mut others = these.motives(plan).take(position).chain(those.motives(plan));
                !(others.any(|own| own.0 == motive && is_alike(own.1))
                    || self.has_motive(Some(entry), motive, is_alike))
            });
            self.react_if(vocabulary, reactions, is_alone, ids);
        }
    }

    /// `runs` says whether the plain blocks do, and whether those that name the targets do.
    fn react_if(
        &mut self,
        vocabulary: &Vocabulary,
        reactions: &[Reaction],
        runs: [bool; 2],
        ids: &[u64],
    ) {
        for reaction in reactions.iter().filter(|own| runs[usize::from(own.names_targets)]) {
            self.react_for(vocabulary, &reaction.effects, ids);
        }
    }

    fn set(&mut self, own: Own, value: &Formula) {
        let Some((cell, overwritten)) = self.plan.stored(own) else { return };
        let Some(parts) = cell.admit(self.evaluate(value)) else {
            return self.machine.fault(value.place, 1);
        };
        self.write(cell, parts);
        if let Some(overwritten) = overwritten {
            self.page.set_number(overwritten, self.row, 1.0);
        }
    }

    fn finite(&mut self, formula: &Formula) -> Option<f64> {
        let number = self.evaluate(formula)[0];
        self.machine.fault(formula.place, (!number.is_finite()).into());
        number.is_finite().then_some(number)
    }

    fn send(&mut self, vocabulary: &Vocabulary, send: &Send) {
        match &send.to {
            To::One(item) => {
                let to = id_of(self.evaluate(item));
                to.into_iter().for_each(|to| self.send_to(vocabulary, send, to));
            }
            To::Each(binder, filter) => {
                let (scene, machine) = self.view();
                machine.enter(&scene);
                for item in 0..scene.list(*binder).len() as u32 {
                    let (scene, machine) = self.view();
                    machine.bound[binder.0 as usize] = item;
                    let to = scene.list(*binder).id(item);
                    if filter
                        .as_ref()
                        .is_none_or(|filter| machine.evaluate(filter, &scene)[0] > 0.0)
                    {
                        self.send_to(vocabulary, send, to);
                    }
                }
            }
        }
    }

    /// The machine has entered the agent.
    fn send_to(&mut self, vocabulary: &Vocabulary, send: &Send, to: u64) {
        let (scene, machine) = self.view();
        let (from, amount) = (scene.key(), machine.evaluate(&send.amount, &scene)[0]);
        let source =
            send.by.as_ref().map_or(Some(from.0), |by| id_of(machine.evaluate(by, &scene)));
        if !amount.is_finite() || machine.is_exhausted(&scene) {
            return machine.fault(send.amount.place, 1);
        }
        let source = source.filter(|_| vocabulary.sources[send.event].is_some());
        let event = vocabulary.event_handles[send.event];
        if !machine.ties.mail.send(Message { from, to: Key(to), event, amount, source }) {
            machine.fault(send.place, 1);
        }
    }
}

/// Past the work limit every part is NaN, which is no item.
fn id_of(item: Parts) -> Option<u64> {
    (item[PRESENT] > 0.0).then(|| item[0].to_bits())
}
