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

use super::context::RuleContext;
use super::family::Family;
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
    let mut locals = Vec::new();
    let mut findings = Vec::new();
    for index in family.archetypes() {
        let ranges = Ranges::new(checked.ir, &free, family.archetype(index));
        let context = &RuleContext::new(family, index, &ranges);
        let found = &mut locals;
        impossible_guard::check(context, found);
        below_floor::check(context, found);
        always_beaten::check(context, found);
        unreachable_member::check(context, found);
        zero_ratio::check(context, found);
        fault::check(context, found);
        unfilled_tank::check(context, found);
        swallowed_fill::check(context, found);
        ignored_tank::check(context, found);
        backwards_factor::check(context, found);
        for window in context.archetype.lets.iter().filter_map(|it| Window::new(context, it)) {
            found.extend(unreached_peak::check(context, &window));
            found.extend(empty_window::check(context, &window));
            found.extend(overlong_window::check(context, &window));
        }
        idle_hours::check(context, found);
        missing_percent::check(context, &amounts, found);
        unused::check(context, found);

        stray_percent::check(context, &mut findings);
        range_without_roll::check(context, &mut findings);
        clashing_parents::check(context, &mut findings);
    }
    findings.extend(family.attribute(locals));
    stray_percent::check_top_level(family, &mut findings);
    unused::check_names(family, &mut findings);
    test_without_expect::check(checked.sources, &mut findings);
    findings
}
