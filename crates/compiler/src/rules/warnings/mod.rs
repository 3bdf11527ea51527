//! One rule to a file, each with its explanation and examples.

mod always_beaten;
mod backwards_factor;
mod bare_number;
mod below_floor;
mod clashing_parents;
mod clashing_patches;
mod dithering_guard;
pub mod division_by_zero;
mod empty_argument;
pub mod empty_sense;
mod empty_window;
mod endless_claim;
mod endless_hold;
mod endless_stage;
mod idle_hours;
mod idle_rename;
mod idle_valve;
mod ignored_tank;
mod impossible_guard;
mod message_ring;
mod miscased_path;
mod missing_percent;
mod misspelt_override;
pub mod negative_root;
mod out_of_range;
mod overlong_window;
mod pairing;
mod range_without_roll;
mod real_hours;
mod same_item;
mod skipped_file;
mod skipped_walk;
mod stray_percent;
mod swallowed_fill;
mod test_without_expect;
mod uncounted_share;
mod unfilled_item_tank;
mod unfilled_tank;
mod unmade_claim;
mod unreachable_member;
mod unreached_level;
mod unreached_peak;
mod unsensed_item;
mod unstarted_cooldown;
mod unused;
mod unwritten_memory;
mod window;
mod wrong_source;
mod wrong_unit;
mod zero_ratio;

use super::attribution::{LocalFinding, attribute};
use super::context::RuleContext;
use super::extent::{Allowance, Body, Extent, own_lines};
use super::family::Family;
use super::tanks::TankLines;
use super::{Certainty, Entry, Finding, fault};
use crate::diagnostic::{Diagnostic, Span};
use crate::ranges::{FreeLocals, Ranges, Replaced};
use missing_percent::RainStyle;
use rustc_hash::FxHashSet;
use std::cell::{LazyCell, OnceCell};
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
    &unfilled_item_tank::RULE,
    &swallowed_fill::RULE,
    &unreached_level::RULE,
    &idle_valve::RULE,
    &endless_hold::RULE,
    &endless_stage::RULE,
    &skipped_walk::RULE,
    &dithering_guard::RULE,
    &unstarted_cooldown::RULE,
    &unwritten_memory::RULE,
    &ignored_tank::RULE,
    &backwards_factor::RULE,
    &unsensed_item::RULE,
    &empty_argument::RULE,
    &same_item::RULE,
    &wrong_source::RULE,
    &message_ring::RULE,
    &unmade_claim::RULE,
    &endless_claim::RULE,
    &unreached_peak::RULE,
    &empty_window::RULE,
    &overlong_window::RULE,
    &idle_hours::RULE,
    &missing_percent::RULE,
    &stray_percent::RULE,
    &bare_number::RULE,
    &wrong_unit::RULE,
    &real_hours::RULE,
    &out_of_range::RULE,
    &range_without_roll::RULE,
    &unused::RULE,
    &misspelt_override::RULE,
    &clashing_parents::RULE,
    &clashing_patches::RULE,
    &idle_rename::RULE,
    &test_without_expect::RULE,
    &uncounted_share::RULE,
    &miscased_path::RULE,
    &skipped_file::RULE,
];

/// Those that say that nothing needs or supplies something, which a file's importers may do.
pub const ABOUT_USE: [&Entry; 5] = [
    &unused::RULE,
    &unfilled_tank::RULE,
    &unfilled_item_tank::RULE,
    &unmade_claim::RULE,
    &idle_rename::RULE,
];

pub fn check(family: &Family) -> Vec<Finding> {
    let resolution = family.checked.resolution;
    let mut findings = check_archetypes(family);
    pairing::check(family, &mut findings);
    unused::check_names(family, &mut findings);
    test_without_expect::check(family, &mut findings);
    // Another program that imports the file may have the name, or an agent that ends the ring.
    let open = idle_rename::check(family).into_iter().chain(message_ring::check(family));
    findings.extend(open.map(|it| Finding::new(it, Certainty::Provisional)));
    findings.extend(clashing_patches::check(family).into_iter().map(certain));

    // That nothing reads a misspelt name is no news.
    let misspelt = misspelt_override::check(family);
    let spans: FxHashSet<Span> = misspelt.iter().map(|it| it.span).collect();
    let repeats = findings.iter_mut().filter(|it| spans.contains(&it.warning.span));
    repeats.for_each(|it| it.certainty = Certainty::Suppressed);
    findings.extend(misspelt.into_iter().map(|it| Finding::new(it, Certainty::Provisional)));

    findings.extend(clashing_parents::check(family).into_iter().map(certain));
    findings.extend(resolution.miscased.iter().map(miscased_path::warning).map(certain));
    findings.extend(skipped_file::check(&resolution.skipped).into_iter().map(certain));
    for (warning, path) in &resolution.sheet_warnings {
        findings.push(Finding { causes: vec![*path], ..certain(warning.clone()) });
    }
    findings
}

fn certain(warning: Diagnostic) -> Finding {
    Finding::new(warning, Certainty::Certain)
}

/// The rules that read each archetype's ranges.
fn check_archetypes(family: &Family) -> Vec<Finding> {
    let checked = family.checked;
    let parts: Vec<OnceCell<Box<_>>> = vec![OnceCell::new(); checked.ir.archetypes.len()];
    let free = FreeLocals::new(checked.ir);
    let claims = unmade_claim::Made::new(checked.ir);
    let mut allowance = Allowance::new(checked.sources);
    let mut extents = vec![Extent::Whole; checked.ir.archetypes.len() + checked.ir.heirs.len()];
    let mut locals = Vec::new();
    let mut lasting = Vec::new();
    let mut findings = Vec::new();

    let mut by_body: Vec<u32> = family.archetypes().collect();
    by_body.sort_by_key(|&index| (family.body(index), index));
    for sharers in by_body.chunk_by(|&a, &b| family.body(a) == family.body(b)) {
        let archetype = family.archetype(sharers[0]);
        let base = archetype.base.map(|base| family.archetype(base));
        if let (Some(base), [index], true) = (base, sharers, allowance.is_spent()) {
            let own = parts[*index as usize].get_or_init(|| Box::new(own_lines(archetype)));
            let ranges = Ranges::new(checked.ir, &free, own);
            let context = &RuleContext::new(family, *index, &ranges).within(own);
            range_without_roll::check(context, &mut findings);
            check_lines(context, &mut locals);
            below_floor::factors(context, &mut locals);
            unused::check(context, Some(base), &mut locals);
            extents[*index as usize] = Extent::Own;
            continue;
        }
        let ranges = Ranges::new(checked.ir, &free, archetype);
        if base.is_some() {
            allowance.spend(&ranges);
        }
        let tanks = TankLines::all(checked, archetype, &ranges);
        let context = &RuleContext::new(family, sharers[0], &ranges);
        let style = RainStyle::new(context);
        range_without_roll::check(context, &mut findings);
        let check_whole = |index, replaced: Replaced, found: &mut Vec<_>| {
            let own = (!replaced.is_empty())
                .then(|| Ranges::replacing(checked.ir, &free, archetype, replaced));
            let context = &RuleContext::new(family, index, own.as_ref().unwrap_or(&ranges));
            let own_tanks = own.as_ref().map(|own| TankLines::all(checked, archetype, own));
            own_tanks
                .as_ref()
                .unwrap_or(&tanks)
                .iter()
                .for_each(|tank| check_tank(context, tank, &style, found));
            check_choices(context, found);
            unmade_claim::check(context, &claims, found);
        };
        check_whole(sharers[0], Replaced::default(), &mut locals);

        let body = LazyCell::new(|| Body::new(&ranges, &tanks));
        let mut open = Replaced::default();
        for (index, heir) in sharers.iter().filter_map(|&it| Some((it, family.sharing(it)?))) {
            let context = &RuleContext::new(family, index, &ranges);
            extents[index as usize] = allowance.extent(&body, heir);
            match &extents[index as usize] {
                Extent::Whole => {
                    let replaced = heir.numbers.iter().map(|(old, new)| (*old, Some(new.0)));
                    check_whole(index, replaced.collect(), &mut locals);
                }
                Extent::Tanks(changed) => {
                    for &tank in changed {
                        check_tank(context, &tanks[tank as usize], &style, &mut locals);
                    }
                }
                Extent::Skipped | Extent::Own => {
                    open.extend(heir.numbers.iter().map(|it| (it.0, None)))
                }
            }
        }
        if !open.is_empty() {
            check_whole(sharers[0], open, &mut lasting);
        }
    }
    findings.extend(attribute(family, &extents, locals, &lasting));
    findings
}

/// The rules that follow from a line's own ranges.
fn check_lines<'a>(context: &RuleContext<'_, 'a>, found: &mut Vec<LocalFinding<'a>>) {
    impossible_guard::check(context, found);
    fault::check(context, found);
    ignored_tank::check(context, found);
    backwards_factor::check(context, found);
    for window in context.archetype.lets.iter().filter_map(|it| Window::new(context, it)) {
        found.extend(unreached_peak::check(context, &window));
        found.extend(empty_window::check(context, &window));
        found.extend(overlong_window::check(context, &window));
    }
}

/// The rules that follow from the ranges alone.
fn check_choices<'a>(context: &RuleContext<'_, 'a>, found: &mut Vec<LocalFinding<'a>>) {
    check_lines(context, found);
    below_floor::check(context, found);
    always_beaten::check(context, found);
    unreachable_member::check(context, found);
    zero_ratio::check(context, found);
    idle_hours::check(context, found);
    unused::check(context, None, found);
    unstarted_cooldown::check(context, found);
    unwritten_memory::check(context, found);
    unsensed_item::check(context, found);
    empty_argument::check(context, found);
    same_item::check(context, found);
    endless_claim::check(context, found);
    skipped_walk::check(context, found);
    let floors =
        context.archetype.groups.iter().flat_map(|it| stray_percent::check_group(context, it));
    found.extend(floors.map(|it| context.line_finding(it)));
}

/// The rules that read one tank's settings, rain and flows.
fn check_tank<'a>(
    context: &RuleContext<'_, 'a>,
    lines: &TankLines<'a>,
    style: &RainStyle,
    found: &mut Vec<LocalFinding<'a>>,
) {
    let first = found.len();
    found.extend(unfilled_tank::check(context, lines));
    found.extend(unfilled_item_tank::check(context, lines));
    found.extend(swallowed_fill::check(context, lines));
    found.extend(unused::check_tank(context, lines));
    found.extend(idle_valve::check(context, lines));
    for until in &lines.untils {
        found.extend(endless_hold::check(context, lines, until));
        found.extend(endless_stage::check(context, lines, until));
    }
    for guard in &lines.guards {
        found.extend(unreached_level::check(context, lines, guard));
        found.extend(dithering_guard::check(context, lines, guard));
    }
    missing_percent::check_rain(context, lines, style, found);
    found[first..].iter_mut().for_each(|it| it.tank = Some(&lines.tank.name));
}
