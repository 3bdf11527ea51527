//! A recording's verdict, its agents, and one agent's story.

use std::path::Path;

use temperament::calls::Id;
use temperament_runtime::text;
use temperament_tools::replay::{Audit, Moment, Row};
use temperament_tools::{diff, words};
use unicode_width::UnicodeWidthStr;

use super::timeline::look;
use crate::behaviour::Behaviour;
use crate::document::{self, Block};
use crate::output::{BAD, BOLD, DIM, GOOD, Out, PLAIN, WARN};

/// The most agents in the summary.
pub const MOST_AGENTS: usize = 16;
const MOST_CHOICES: usize = 4;
/// Columns that the tanks leave room for; a longer row pushes its own tanks right.
const TEXT_WIDTH: usize = 40;

pub fn print_verdict(out: &mut Out, recording: &Path, audit: &Audit, file: &Behaviour) {
    let (from, to) = (text::duration(audit.from), text::duration(audit.to));
    let mut facts = format!("{from} to {to}, {}", text::count(audit.agents.len(), "agent"));
    if audit.programs.len() > 1 {
        facts += &format!(", {}", text::count(audit.programs.len() - 1, "reload"));
    }
    out.text(BOLD, recording.display()).raw("  ").line(DIM, facts);
    out.line(if audit.mismatches > 0 { BAD } else { GOOD }, audit.verdict());
    if let Some(first) = &audit.first_mismatch {
        out.block(0, PLAIN, first);
        out.line(
            DIM,
            "The recording has been edited, or comes from a release that decides otherwise.",
        );
    }
    audit.cut.iter().for_each(|cut| _ = out.line(WARN, cut));
    let Some(provenance) = audit.provenance(&file.path) else { return };
    match audit.other_program() {
        Some(recorded) => {
            out.text(WARN, provenance).line(WARN, " Since then:");
            let changes = diff::listed(&recorded.changes_to(&file.program));
            document::print(out, &[Block::List(changes)]);
        }
        None => _ = out.line(PLAIN, provenance),
    }
}

pub fn print_agents(out: &mut Out, audit: &Audit) {
    if audit.agents.is_empty() {
        return;
    }
    let mut rows = vec![["agent", "archetype", "decisions", "choices"].map(String::from).to_vec()];
    for (key, summary) in audit.agents.iter().take(MOST_AGENTS) {
        let mut choices: Vec<_> = summary.choices.iter().collect();
        choices.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
        let shares = choices.iter().take(MOST_CHOICES);
        let shares = shares
            .map(|(name, count)| format!("{name} {}", words::share(**count, summary.decisions)));
        let shares: Vec<_> =
            shares.chain((choices.len() > MOST_CHOICES).then(|| "…".into())).collect();
        let (key, decisions) = (key.0.to_string(), summary.decisions.to_string());
        rows.push(vec![key, summary.archetype.clone(), decisions, shares.join(", ")]);
    }
    document::print(out.end_line(), &[Block::Table { left: 4, rows }]);
    if audit.agents.len() > MOST_AGENTS {
        out.line(DIM, format_args!("  and {} more", audit.agents.len() - MOST_AGENTS));
    }
    out.end_line().line(DIM, "`--agent KEY` shows what happened to one of them.");
}

pub fn print_story(out: &mut Out, rows: &[Row]) {
    let text = |row: &Row| match row.times {
        1 => format!("{} {}", look(row.kind).0, row.text),
        times => format!("{} {} ×{times}", look(row.kind).0, row.text),
    };
    let widest = |width: &dyn Fn(&Row) -> usize| rows.iter().map(width).max().unwrap_or(0).max(4);
    let time = widest(&|row| text::duration(row.elapsed).len());
    let line = widest(&|row| row.line.to_string().len());
    let width = widest(&|row| text(row).width()).min(TEXT_WIDTH);
    out.line(DIM, format_args!("  {:>line$}  {:>time$}", "line", "time"));
    for row in rows {
        let text = text(row);
        out.text(
            DIM,
            format_args!("  {:>line$}  {:>time$}  ", row.line, text::duration(row.elapsed)),
        );
        out.text(look(row.kind).2, &text);
        let filled = row.tanks.iter().filter(|tank| tank.level != 0.0);
        let levels: Vec<_> =
            filled.map(|tank| format!("{} {}", tank.name, text::rough(tank.level))).collect();
        if !levels.is_empty() {
            out.raw(" ".repeat(width.saturating_sub(text.width()) + 2))
                .text(DIM, levels.join(", "));
        }
        out.end_line();
    }
    out.end_line().line(DIM, "`--at TIME` or `--line N` explains a decision.");
}

pub fn print_moment(out: &mut Out, moment: &Moment) {
    let Moment { agent: Id(key), line, choice, .. } = moment;
    let time = text::duration(moment.elapsed);
    out.end_line()
        .text(BOLD, format_args!("Agent {key} at {time}"))
        .line(DIM, format_args!("  line {line}"));
    if moment.is_commit {
        out.line(
            WARN,
            format_args!(
                "The game committed a proposal, {choice}. Deciding in full at that moment:"
            ),
        );
    }
    out.block(2, PLAIN, &moment.explanation).end_line();
    if !moment.is_file {
        out.line(WARN, "The places above are in the files as they were then.");
    }
    out.line(DIM, "`--as-test` prints this moment as a test.");
}
