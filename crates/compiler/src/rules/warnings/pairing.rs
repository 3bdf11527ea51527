//! Runs the rules that read the walk's pairings, and gives them words.

use super::{
    bare_number, certain, impossible_guard, missing_percent, out_of_range, real_hours,
    stray_percent, uncounted_share, wrong_source, wrong_unit,
};
use crate::diagnostic::{Diagnostic, Span};
use crate::rules::context::excerpt;
use crate::rules::family::Family;
use crate::rules::walk::{Expecter, Figure, Pairing, Relation, Survey};
use crate::rules::{Certainty, Finding};
use crate::source::{PRELUDE, Sources};
use crate::suggest::proposal;
use std::collections::BTreeMap;

/// `found` has the findings about each archetype already.
pub(super) fn check(family: &Family, found: &mut Vec<Finding>) {
    let sources = family.checked.sources;
    let survey = Survey::new(family);
    let habits = stray_percent::habits(&survey);
    let has_percent_valve = missing_percent::has_percent_valve(&survey);
    let guards =
        found.iter().enumerate().filter(|it| it.1.warning.code == impossible_guard::RULE.code);
    let guards: BTreeMap<Span, usize> =
        guards.map(|(index, it)| (it.warning.span, index)).collect();

    // One for each place.
    let mut own: BTreeMap<Span, Finding> = BTreeMap::new();
    let mut add = |it: Finding| _ = own.entry(it.warning.span).or_insert(it);
    for pairing in &survey.pairings {
        let warning = (wrong_unit::check(sources, &survey, pairing))
            .or_else(|| bare_number::check(sources, &survey, pairing))
            .or_else(|| stray_percent::check(sources, &survey, &habits, pairing))
            .or_else(|| missing_percent::check(sources, has_percent_valve, pairing));
        if let Some(warning) = warning {
            add(certain(warning));
        } else if let Some(warning) = out_of_range::check(sources, pairing) {
            let at = pairing.found.span;
            let guard = guards.range(..Span { end: u32::MAX, ..at }).next_back();
            match (guard.filter(|it| it.0.contains(at)), proposal(&warning)) {
                // `impossible-guard` has said it, but may not know what to type.
                (Some((_, &guard)), Some(text)) => {
                    found[guard].warning.help = Some(format!("for a percentage, write `{text}`"));
                }
                (Some(_), None) => {}
                // An heir in another program may have a wider range.
                (None, _) if matches!(pairing.relation, Relation::Compared(_)) => {
                    add(Finding::new(warning, Certainty::Provisional));
                }
                (None, _) => add(certain(warning)),
            }
        }
    }
    let times = wrong_unit::check_dial(sources, &survey).into_iter();
    times.chain(real_hours::check(sources, &survey)).map(certain).for_each(add);
    found.extend(wrong_source::check(family, &survey).into_iter().map(certain));
    for &(low, high) in &survey.rolls {
        // To correct one end alone might put it beyond the other.
        let text = |end| proposal(&own.get(&end)?.warning);
        let Some(help) = text(low).zip(text(high)).map(|(a, b)| format!("write `{a}..{b}`")) else {
            continue;
        };
        own.remove(&low);
        own.entry(high).and_modify(|it| {
            it.warning.span = low.to(high);
            it.warning.help = Some(help);
        });
    }
    found.extend(own.into_values());
    found.extend(survey.ratios.iter().flat_map(|it| missing_percent::check_ratio(it)).map(certain));
    found.extend(uncounted_share::check(family, &survey).into_iter().map(certain));
}

/// What expects the value, in backticks.
pub fn expecter(sources: &Sources, pairing: &Pairing) -> String {
    match pairing.expected.by {
        Expecter::Word(word) => format!("`{word}`"),
        Expecter::Text(span) => format!("`{}`", excerpt(sources, span)),
    }
}

/// Shows where a figure is read, if it gets there through a name.
pub fn with_use(warning: Diagnostic, pairing: &Pairing, figure: Figure) -> Diagnostic {
    match Some(pairing.found.span).filter(|it| !it.contains(figure.span) && it.file != PRELUDE) {
        Some(span) => warning.with_label(span, "it is read here"),
        None => warning,
    }
}
