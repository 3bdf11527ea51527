//! Counts faults, each at the place that caused it.

use super::{Machine, Scene};
use crate::graph::{Binder, PRESENT, Typed, fault_of};
use crate::ir::{PlaceId, Type};
use crate::plan::{Bundle, Call, Check};

impl Machine {
    pub fn fault(&mut self, place: PlaceId, count: u64) {
        if count > 0 {
            *self.faults.entry(place).or_default() += count;
        }
    }

    /// Counts the fault that a gate below 0 names. `lane` is the item that isn't among `bound`.
    #[cold]
    pub fn gate_fault(
        &mut self,
        gate: f64,
        bundle: &Bundle,
        scene: &Scene<'_>,
        lane: Option<(Binder, u32)>,
    ) {
        match fault_of(gate) {
            (place, None) => self.fault(place, 1),
            (_, Some(step)) => self.score_fault(step, bundle, scene, lane),
        }
    }

    /// Counts a score that isn't finite: at the step's first term that isn't, or else at its motive.
    #[cold]
    pub fn score_fault(
        &mut self,
        step: usize,
        bundle: &Bundle,
        scene: &Scene<'_>,
        lane: Option<(Binder, u32)>,
    ) {
        let (step, second) = (&bundle.steps[step], self.second.get_or_insert_default());
        second.entry = self.entry;
        second.work = self.work;
        second.enter(scene);
        second.given.clone_from(&self.given);
        second.ties.claims.clone_from(&self.ties.claims);
        second.bound.clone_from(&self.bound);
        if let Some((binder, item)) = lane {
            second.bound[binder.0 as usize] = item;
        }
        second.compute(&step.each_term, scene);
        self.work = second.work;
        second.ties.claims = None;
        let mut terms = step.terms.iter().zip(&step.term_places);
        let faulty = terms.find(|(term, _)| !second.value(**term).is_finite());
        let place = faulty.map_or(step.place, |(_, place)| *place);
        if !self.is_exhausted(scene) {
            self.fault(place, 1);
        }
    }

    /// The place of the first argument that faults, among those that have been computed.
    pub fn faulty_argument(&self, call: &Call) -> Option<PlaceId> {
        let faults = |typed: &Typed| match (typed.ty, self.parts(typed)) {
            (Type::Item(_), parts) => parts[PRESENT] == 0.0,
            (_, parts) => !parts.iter().all(|part| part.is_finite()),
        };
        call.arguments.iter().find(|argument| faults(&argument.0)).map(|argument| argument.1)
    }

    /// Counts the faults among checks that have been computed.
    #[inline]
    pub fn report(&mut self, checks: &[Check]) {
        for Check(faulty, place) in checks {
            self.fault(*place, self.value(*faulty) as u64);
        }
    }
}
