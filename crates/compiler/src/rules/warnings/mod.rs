//! One rule to a file, each with its explanation and examples.

mod always_beaten;
mod backwards_factor;
mod below_floor;
mod clashing_parents;
pub mod division_by_zero;
pub mod empty_sense;
mod empty_window;
mod idle_hours;
mod ignored_tank;
mod impossible_guard;
mod literals;
mod missing_percent;
pub mod negative_root;
mod overlong_window;
mod range_without_roll;
mod stray_percent;
mod swallowed_fill;
mod test_without_expect;
pub mod unfilled_tank;
mod unreachable_member;
mod unreached_peak;
pub mod unused;
mod window;
mod zero_ratio;

use super::family::Family;
use super::subject::Subject;
use super::{Entry, Finding, fault};
use crate::ranges::{FreeLocals, Ranges};
use window::Window;

/// In the manual's order.
pub const ALL: &[&Entry] = &[
    &impossible_guard::RULE,
    &below_floor::RULE,
    &always_beaten::RULE,
    &unreachable_member::RULE,
    &zero_ratio::RULE,
    &division_by_zero::RULE,
    &negative_root::RULE,
    &empty_sense::RULE,
    &unfilled_tank::RULE,
    &swallowed_fill::RULE,
    &ignored_tank::RULE,
    &backwards_factor::RULE,
    &unreached_peak::RULE,
    &empty_window::RULE,
    &overlong_window::RULE,
    &idle_hours::RULE,
    &missing_percent::RULE,
    &stray_percent::RULE,
    &range_without_roll::RULE,
    &unused::RULE,
    &clashing_parents::RULE,
    &test_without_expect::RULE,
];

pub fn check(family: &Family) -> Vec<Finding> {
    let checked = family.checked;
    let free = FreeLocals::new(checked.ir);
    let amounts = missing_percent::smallest_amounts(checked.sources);
    let (mut suspicions, mut findings) = (Vec::new(), Vec::new());
    for index in family.archetypes() {
        let ranges = Ranges::new(checked.ir, &free, family.archetype(index));
        let (subject, found) = (&Subject::new(family, index, &ranges), &mut suspicions);
        impossible_guard::check(subject, found);
        below_floor::check(subject, found);
        always_beaten::check(subject, found);
        unreachable_member::check(subject, found);
        zero_ratio::check(subject, found);
        fault::check(subject, found);
        unfilled_tank::check(subject, found);
        swallowed_fill::check(subject, found);
        ignored_tank::check(subject, found);
        backwards_factor::check(subject, found);
        for window in subject.archetype.lets.iter().filter_map(|it| Window::new(subject, it)) {
            found.extend(unreached_peak::check(subject, &window));
            found.extend(empty_window::check(subject, &window));
            found.extend(overlong_window::check(subject, &window));
        }
        idle_hours::check(subject, found);
        missing_percent::check(subject, &amounts, found);
        unused::check(subject, found);

        stray_percent::check(subject, &mut findings);
        range_without_roll::check(subject, &mut findings);
        clashing_parents::check(subject, &mut findings);
    }
    findings.extend(family.judge(suspicions));
    stray_percent::check_top_level(family, &mut findings);
    unused::check_names(family, &mut findings);
    test_without_expect::check(checked.sources, &mut findings);
    findings
}
