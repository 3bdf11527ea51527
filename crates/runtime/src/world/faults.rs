//! The places where the program's arithmetic or its messages went wrong.

use super::World;
use crate::error::Location;
use crate::ir::{Does, Ir, Type};
use std::collections::BTreeMap;
use std::fmt;

/// A place where a factor, score, argument, rate, rain cell, written value or message went wrong. The
/// candidate was unavailable, or the flow, write or message was skipped.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fault {
    /// Where.
    pub location: Location,
    /// How often.
    pub count: u64,
    /// What went wrong, as far as the running program tells.
    pub cause: FaultCause,
}

/// What a [`Fault`] is. Its `Display` is a phrase for a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FaultCause {
    /// A value came out NaN or infinite.
    NotFinite,
    /// An action's argument was `nothing`.
    Nothing,
    /// The sender already had 1,024 messages waiting.
    TooManyMessages,
}

impl World {
    /// The faults since this was last called, in the order of their places.
    pub fn take_faults(&mut self) -> Vec<Fault> {
        let faults = self.all_faults();
        self.forget_faults();
        let causes = if faults.is_empty() { BTreeMap::new() } else { causes(&self.program.0.ir) };
        let faults = faults.into_iter().map(|(location, count)| {
            let cause = causes.get(&location).copied().unwrap_or(FaultCause::NotFinite);
            Fault { location, count, cause }
        });
        faults.collect()
    }

    pub(super) fn all_faults(&self) -> BTreeMap<Location, u64> {
        let mut faults = self.faults.clone();
        for (place, count) in
            self.spares.iter().chain([&self.scratch]).flat_map(|scratch| &scratch.machine.faults)
        {
            let total = faults.entry(self.program.0.ir.location(*place)).or_default();
            *total = total.saturating_add(*count);
        }
        faults
    }

    pub(super) fn forget_faults(&mut self) {
        self.faults.clear();
        self.spares
            .iter_mut()
            .chain([&mut self.scratch])
            .for_each(|scratch| scratch.machine.faults.clear());
    }
}

/// The places whose faults aren't of arithmetic.
fn causes(ir: &Ir) -> BTreeMap<Location, FaultCause> {
    let mut all = BTreeMap::new();
    for motive in ir.motives() {
        let plain = if let Does::Action(action, given) = &motive.does {
            Some((action, given))
        } else {
            None
        };
        for (action, given) in
            motive.stages().iter().map(|it| (&it.action, &it.arguments)).chain(plain)
        {
            let pairs = given.iter().zip(&ir.actions[*action as usize].parameters);
            let items = pairs.filter(|(_, ty)| matches!(ty, Type::Item(_)));
            all.extend(items.map(|(placed, _)| (ir.location(placed.1), FaultCause::Nothing)));
        }
    }
    all.extend(ir.messages().map(|it| (ir.location(it.place), FaultCause::TooManyMessages)));
    all
}

impl fmt::Display for FaultCause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            FaultCause::NotFinite => "a value was NaN or infinite",
            FaultCause::Nothing => "an argument was `nothing`",
            FaultCause::TooManyMessages => {
                "a message was dropped, since its sender had 1024 waiting"
            }
        })
    }
}
