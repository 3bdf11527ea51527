//! Comparisons in words and tables.

use std::cmp::Reverse;

use temperament_runtime::text;
use temperament_tools::diff::{Comparison, FirstChange, Shifts};
use temperament_tools::words::{code, share};

use crate::document::Block;
use crate::output::{BOLD, GOOD, PLAIN, WARN};

const MOST_TURNS: usize = 6;
const MOST_NOTES: usize = 6;

/// `names` are the old program's and the new one's.
pub fn blocks(comparisons: &[Comparison], names: &[String; 2]) -> Vec<Block> {
    let mut blocks: Vec<_> = comparisons.iter().flat_map(summary).collect();
    let first = comparisons.iter().find_map(|comparison| comparison.first.as_ref());
    blocks.extend(first.into_iter().flat_map(|first| explained(first, names)));
    blocks
}

fn summary(comparison: &Comparison) -> Vec<Block> {
    let Comparison { over, decisions, changed, notes, untouched, .. } = comparison;
    let all = text::count(*decisions as usize, "decision");
    let mut blocks = vec![match (changed, decisions) {
        (_, 0) if *untouched > 0 => Block::Paragraph(
            PLAIN,
            "No situation was drawn: the edit reaches no archetype that decides.".into(),
        ),
        (_, 0) => Block::Paragraph(PLAIN, format!("Over {over}: there is no decision to compare.")),
        (0, _) => Block::Paragraph(GOOD, format!("Over {over}: 0 of {all} changed.")),
        _ => Block::Paragraph(
            BOLD,
            format!("Over {over}: {changed} of {all} changed ({}).", share(*changed, *decisions)),
        ),
    }];
    if *decisions > 0 && *untouched > 0 {
        let others = text::count(*untouched, "other archetype");
        blocks.push(Block::Paragraph(PLAIN, format!("The edit doesn't reach {others}.")));
    }
    if *changed > 0 {
        blocks.extend([shares(comparison), turns(comparison)]);
    }
    blocks.extend(comparison.shifts.iter().flat_map(shifts));
    blocks.extend(notes.iter().take(MOST_NOTES).map(|note| Block::Paragraph(WARN, note.clone())));
    let more = notes.len().saturating_sub(MOST_NOTES);
    blocks.extend((more > 0).then(|| Block::Paragraph(WARN, format!("And {more} more such."))));
    blocks
}

fn shifts(Shifts { test, seeds, lines }: &Shifts) -> Vec<Block> {
    let over = format!("In {}, over {}", code(test), text::count(*seeds as usize, "seed"));
    let mut rows = vec![["figure", "before", "after"].map(String::from).to_vec()];
    for line in lines.iter().filter(|line| line.has_moved) {
        let verdict = |side: usize| {
            let held = line.held.as_ref().map(|held| format!(", held in {}", held[side]));
            format!(
                "{}{}",
                if line.passed[side] { "passes" } else { "fails" },
                held.unwrap_or_default()
            )
        };
        rows.push(vec![code(&line.text), verdict(0), verdict(1)]);
        let figures = line.figures.iter().cloned();
        rows.extend(figures.map(|(text, [old, new])| vec![format!("  {}", code(text)), old, new]));
    }
    match lines.iter().filter(|line| line.has_moved).count() {
        0 => vec![Block::Paragraph(GOOD, format!("{over}: no figure moved."))],
        moved => {
            let all = text::count(lines.len(), "expectation");
            let heading = format!("{over}: {moved} of {all} moved.");
            vec![Block::Paragraph(BOLD, heading), Block::Table { left: 3, rows }]
        }
    }
}

/// The largest shift comes first.
fn shares(comparison: &Comparison) -> Block {
    let mut actions: Vec<_> = comparison.actions.iter().collect();
    actions.sort_by_key(|(_, [before, after])| Reverse(before.abs_diff(*after)));
    let mut rows = vec![["action", "before", "after", "decisions"].map(String::from).to_vec()];
    rows.extend(actions.into_iter().map(|(action, &[before, after])| {
        let shift = if before == after {
            String::new()
        } else {
            format!("{:+}", after as i64 - before as i64)
        };
        let [before, after] = [before, after].map(|count| share(count, comparison.decisions));
        vec![action.clone(), before, after, shift]
    }));
    Block::Table { left: 1, rows }
}

fn turns(comparison: &Comparison) -> Block {
    let mut turns: Vec<_> = comparison.turns.iter().collect();
    turns.sort_by_key(|(_, count)| Reverse(**count));
    let mut rows = vec![["was", "is now", "decisions"].map(String::from).to_vec()];
    rows.extend(turns.iter().take(MOST_TURNS).map(|([before, after], count)| {
        let after =
            if before == after { format!("{after}, with other arguments") } else { after.clone() };
        vec![before.clone(), after, count.to_string()]
    }));
    let others: u64 = turns.iter().skip(MOST_TURNS).map(|(_, count)| **count).sum();
    rows.extend((others > 0).then(|| vec!["others".into(), String::new(), others.to_string()]));
    Block::Table { left: 2, rows }
}

fn explained(first: &FirstChange, names: &[String; 2]) -> Vec<Block> {
    let choices = first
        .explanations
        .each_ref()
        .map(|it| code(it.as_ref().map_or("nothing", |it| &it.choice)));
    let [before, after] = choices;
    let mut blocks = vec![Block::Paragraph(
        BOLD,
        format!("The first change is from {before} to {after}: {}.", first.place),
    )];
    blocks.extend(
        first.test.clone().map(|test| Block::Listing("The situation, cut down:".into(), test)),
    );
    for ((when, name), explanation) in
        ["Before", "After"].iter().zip(names).zip(&first.explanations)
    {
        let text = explanation
            .as_ref()
            .map_or_else(|cause| format!("There is no decision: {cause}"), ToString::to_string);
        blocks.push(Block::Listing(format!("{when}, in {name}:"), text));
    }
    blocks
}
