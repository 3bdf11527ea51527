//! A recording's verdict, its agents, and one agent's story.

use std::path::Path;

use temperament::calls::Id;
use temperament_runtime::text;
use temperament_tools::replay::{Audit, EntrySummary, Moment, Row, Shares};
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
    let from = text::duration(audit.from);
    let to = text::duration(audit.to);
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
    let shown = || audit.agents.iter().take(MOST_AGENTS);
    let mut rows = vec![
        ["agent", "archetype", "entry", "decisions", "share of time"].map(String::from).to_vec(),
    ];
    for (key, agent) in shown() {
        let mut who = [key.0.to_string(), agent.archetypes.join(", ")];
        if agent.lives > 1 {
            who[1] += &format!(" ({} lives)", agent.lives);
        }
        for entry in &agent.entries {
            let what = [entry.name.clone(), entry.decisions.to_string(), shares(entry)];
            rows.push(std::mem::take(&mut who).into_iter().chain(what).collect());
        }
    }
    if shown().flat_map(|(_, agent)| &agent.entries).all(|entry| entry.is_default) {
        rows.iter_mut().for_each(|row| _ = row.remove(2));
    }
    document::print(out.end_line(), &[Block::Table { left: rows[0].len(), rows }]);
    if audit.agents.len() > MOST_AGENTS {
        out.line(DIM, format_args!("  and {} more", audit.agents.len() - MOST_AGENTS));
    }
    out.end_line().line(DIM, "`--agent KEY` shows what happened to one of them.");
}

fn shares(entry: &EntrySummary) -> String {
    let Shares { parts, whole, are_of_time } = entry.shares();
    let first = parts.iter().take(MOST_CHOICES);
    let first = first.map(|(choice, part)| format!("{choice} {}", words::share(*part, whole)));
    let listed: Vec<_> = first.chain((parts.len() > MOST_CHOICES).then(|| "…".into())).collect();
    listed.join(", ") + if are_of_time { "" } else { " (of decisions: none took any time)" }
}

pub fn print_story(out: &mut Out, audit: &Audit, rows: &[Row]) {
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
        if audit.reads_time {
            out.text(PLAIN, text::time_of_day(row.time_of_day)).raw("  ");
        }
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

pub fn print_moment(out: &mut Out, audit: &Audit, moment: &Moment) {
    let Moment { agent: Id(key), line, choice, .. } = moment;
    let mut time = text::duration(moment.elapsed);
    if audit.reads_time {
        time += &format!(", {} on the dial", text::time_of_day(moment.time_of_day));
    }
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
    if let Some(next) = audit.found.next_day.map(text::duration) {
        out.line(DIM, format_args!("That time of day comes again: `--at \"{next}\"` is the next."));
    }
    out.line(DIM, "`--as-test` prints this moment as a test.");
}
