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

use super::attribution::{LocalFinding, attribute};
use super::context::RuleContext;
use super::extent::{Allowance, Body, Extent};
use super::family::Family;
use super::tanks::TankLines;
use super::{Entry, Finding, fault};
use crate::ranges::{FreeLocals, Ranges, Replaced};
use rustc_hash::FxHashMap;
use std::cell::LazyCell;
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
    let mut allowance = Allowance::new(checked.sources);
    let mut extents = vec![Extent::Whole; checked.ir.archetypes.len() + checked.ir.heirs.len()];
    let mut locals = Vec::new();
    let mut lasting = Vec::new();
    let mut findings = Vec::new();

    let mut by_body: Vec<u32> = family.archetypes().collect();
    by_body.sort_by_key(|&index| (family.body(index), index));
    for sharers in by_body.chunk_by(|&a, &b| family.body(a) == family.body(b)) {
        let archetype = family.archetype(sharers[0]);
        let ranges = Ranges::new(checked.ir, &free, archetype);
        let tanks = TankLines::all(checked, archetype, &ranges);
        let check_whole = |index, replaced: Replaced, found: &mut Vec<_>| {
            let own = (!replaced.is_empty())
                .then(|| Ranges::replacing(checked.ir, &free, archetype, replaced));
            let context = &RuleContext::new(family, index, own.as_ref().unwrap_or(&ranges));
            tanks.iter().for_each(|tank| check_tank(context, tank, &amounts, found));
            check_choices(context, found);
        };
        let context = &RuleContext::new(family, sharers[0], &ranges);
        range_without_roll::check(context, &mut findings);
        stray_percent::check(context, &mut findings);
        check_whole(sharers[0], Replaced::default(), &mut locals);

        let body = LazyCell::new(|| Body::new(&ranges, &tanks));
        let mut open = Replaced::default();
        for (index, heir) in sharers.iter().filter_map(|&it| Some((it, family.sharing(it)?))) {
            let context = &RuleContext::new(family, index, &ranges);
            stray_percent::check(context, &mut findings);
            extents[index as usize] = allowance.extent(&body, heir);
            match &extents[index as usize] {
                Extent::Whole => {
                    let replaced = heir.numbers.iter().map(|(old, new)| (*old, Some(new.0)));
                    check_whole(index, replaced.collect(), &mut locals);
                }
                Extent::Tanks(changed) => {
                    for &tank in changed {
                        check_tank(context, &tanks[tank as usize], &amounts, &mut locals);
                    }
                }
                Extent::Skipped => open.extend(heir.numbers.iter().map(|it| (it.0, None))),
            }
        }
        if !open.is_empty() {
            check_whole(sharers[0], open, &mut lasting);
        }
    }
    findings.extend(attribute(family, &extents, locals, &lasting));
    family.archetypes().for_each(|index| clashing_parents::check(family, index, &mut findings));
    stray_percent::check_top_level(family, &mut findings);
    unused::check_names(family, &mut findings);
    test_without_expect::check(checked.sources, &mut findings);
    findings
}

/// The rules that follow from the ranges alone.
fn check_choices<'a>(context: &RuleContext<'_, 'a>, found: &mut Vec<LocalFinding<'a>>) {
    impossible_guard::check(context, found);
    below_floor::check(context, found);
    always_beaten::check(context, found);
    unreachable_member::check(context, found);
    zero_ratio::check(context, found);
    fault::check(context, found);
    ignored_tank::check(context, found);
    backwards_factor::check(context, found);
    for window in context.archetype.lets.iter().filter_map(|it| Window::new(context, it)) {
        found.extend(unreached_peak::check(context, &window));
        found.extend(empty_window::check(context, &window));
        found.extend(overlong_window::check(context, &window));
    }
    idle_hours::check(context, found);
    unused::check(context, found);
}

/// The rules that read one tank's settings, rain and flows.
fn check_tank<'a>(
    context: &RuleContext<'_, 'a>,
    lines: &TankLines<'a>,
    amounts: &FxHashMap<&str, f64>,
    found: &mut Vec<LocalFinding<'a>>,
) {
    let first = found.len();
    found.extend(unfilled_tank::check(context, lines));
    found.extend(swallowed_fill::check(context, lines));
    found.extend(unused::check_tank(context, lines));
    missing_percent::check(context, lines, amounts, found);
    found[first..].iter_mut().for_each(|it| it.tank = Some(&lines.tank.name));
}
