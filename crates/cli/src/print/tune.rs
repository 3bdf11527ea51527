//! What `tune` found, in words.

use temperament_runtime::text::count;
use temperament_tools::tune::{
    Cause, Change, Effects, Expectation, Moved, Obstacle, State, Tuning, Verdict,
};
use temperament_tools::words::share;

use crate::output::{BAD, BOLD, DIM, GOOD, Out, PLAIN, WARN};

const MOST_MOVED: usize = 6;
const MOST_ACTIONS: usize = 4;

pub fn print(out: &mut Out, tuning: &Tuning, wants_write: bool, is_written: bool) {
    let Tuning { tests, failing, candidates, trials, .. } = *tuning;
    if tuning.result == Verdict::Passing {
        match tests {
            0 => out.line(DIM, "These files have no `test`. Say what should happen in one, and `tune` finds the numbers."),
            _ => out.line(GOOD, format_args!("{tests} passed, 0 failed: there is nothing to tune.")),
        };
        return;
    }
    let (tests, numbers) = (count(tests, "test"), count(candidates, "number"));
    let fail = if failing == 1 { "fails" } else { "fail" };
    let trials = count(trials as usize, "trial");
    out.line(PLAIN, format_args!("{failing} of {tests} {fail}. Searched {numbers} in {trials}."));
    if tuning.is_interrupted {
        out.line(WARN, "The search was stopped, so this is only the best so far.");
    }
    match tuning.result {
        Verdict::Found => print_answer(out, tuning),
        Verdict::Passing | Verdict::NotFound => print_miss(out, tuning),
    }
    out.end_line();
    match tuning.result {
        Verdict::Found if is_written => out.line(GOOD, "The edit is written, and all tests pass."),
        Verdict::Found if wants_write => {
            out.line(WARN, "All tests pass with this edit, but nothing was written.")
        }
        Verdict::Found => out.line(GOOD, "All tests pass with this edit. `--write` makes it."),
        Verdict::Passing | Verdict::NotFound => {
            out.line(BAD, "No edit was found under which all tests pass, and nothing was written.")
        }
    };
    if tuning.result == Verdict::NotFound && tuning.trials >= tuning.budget * 9 / 10 {
        out.line(
            DIM,
            "The trials ran out: `--trials` gives more, and `--only` spends them on fewer numbers.",
        );
    }
}

fn print_answer(out: &mut Out, tuning: &Tuning) {
    heading(out, format_args!("Change {}", count(tuning.changes.len(), "number")));
    print_edit(out, tuning);
    let (mended, moved): (Vec<_>, Vec<_>) =
        tuning.expectations.iter().partition(|it| !it.was.holds);
    heading(out, "Expectations");
    print_moved(out, &mended);
    for it in &tuning.confirmations {
        let seeds = count(it.seeds as usize, "seed");
        let seeds = format!("{seeds} that the search never saw, from {}", it.first_seed);
        match it.holds {
            true => {
                out.raw("  ").line(GOOD, format_args!("\"{}\" also passes on {seeds}.", it.test))
            }
            false => out
                .raw("  ")
                .line(WARN, format_args!("Not confirmed: \"{}\" fails on {seeds}.", it.test)),
        };
    }
    if !tuning.runners_up.is_empty() {
        heading(out, "Runners-up");
        for changes in &tuning.runners_up {
            for (index, change) in changes.iter().enumerate() {
                print_change(out, if index == 0 { "  " } else { "    and " }, change);
            }
        }
    }
    heading(out, "What else changes");
    print_moved(out, &moved[..moved.len().min(MOST_MOVED)]);
    if let Some(more @ 1..) = moved.len().checked_sub(MOST_MOVED) {
        out.line(DIM, format_args!("  and {more} more that still hold"));
    }
    tuning.effects.iter().for_each(|it| print_effects(out, it));
}

fn print_miss(out: &mut Out, tuning: &Tuning) {
    tuning.obstacles.iter().for_each(|it| print_obstacle(out, it, tuning));
    for refusal in &tuning.refusals {
        heading(out, "This passes every test, but adds a warning");
        refusal.changes.iter().for_each(|it| print_change(out, "  ", it));
        out.raw("  ").line(WARN, &refusal.warning);
    }
    if !tuning.changes.is_empty() {
        heading(out, "The nearest miss");
        print_edit(out, tuning);
        out.end_line();
    } else {
        heading(out, "No edit came nearer than the files as they are");
    }
    let missed = tuning.expectations.iter().filter(|it| !it.was.holds || !it.becomes.holds);
    print_moved(out, &missed.collect::<Vec<_>>());
}

fn print_obstacle(out: &mut Out, obstacle: &Obstacle, tuning: &Tuning) {
    let is_cut_short = tuning.is_interrupted || tuning.trials >= tuning.budget * 9 / 10;
    heading(
        out,
        match obstacle.cause {
            Cause::Opposed if is_cut_short => "In the trials so far, these pull against each other",
            Cause::Opposed => "These pull against each other",
            Cause::OutOfReach => "No trial went far enough for this",
            Cause::Unmoved if is_cut_short => "No number tried so far moves this",
            Cause::Unmoved => "No number that may change moves this",
        },
    );
    for it in std::iter::once(&obstacle.expectation).chain(&obstacle.against) {
        out.raw("  ")
            .text(PLAIN, &it.text)
            .raw("  ")
            .line(DIM, format_args!("in \"{}\", {}", it.test, place(it)));
    }
    if obstacle.cause == Cause::Opposed {
        let others = if obstacle.against.len() == 1 { "the second" } else { "one of the others" };
        out.line(PLAIN, format_args!("  Whenever the first held, {others} failed, as with:"));
        obstacle.holds_with.iter().for_each(|it| print_change(out, "    ", it));
    }
}

/// The numbers by name, and then as a diff.
fn print_edit(out: &mut Out, tuning: &Tuning) {
    tuning.changes.iter().for_each(|it| print_change(out, "  ", it));
    out.end_line();
    for file in &tuning.files {
        out.line(BOLD, format_args!("--- {}", file.file))
            .line(BOLD, format_args!("+++ {}", file.file));
        for it in &file.lines {
            out.line(DIM, format_args!("@@ -{0} +{0} @@", it.line));
            out.line(BAD, format_args!("-{}", it.was)).line(GOOD, format_args!("+{}", it.becomes));
        }
    }
}

fn print_change(out: &mut Out, lead: &str, change: &Change) {
    let Change { file, line, column, name, was, becomes, .. } = change;
    out.raw(lead).text(PLAIN, format_args!("{name}: {was} -> {becomes}")).raw("  ");
    out.line(DIM, format_args!("{file}:{line}:{column}"));
}

fn print_moved(out: &mut Out, moved: &[&Moved]) {
    let mut test = None;
    for it in moved {
        let expectation = &it.expectation;
        if test.replace(&expectation.test) != Some(&expectation.test) {
            out.raw("  ").line(PLAIN, &expectation.test);
        }
        out.raw("    ").text(PLAIN, &expectation.text).raw("  ").line(DIM, place(expectation));
        print_state(out, "was", &it.was);
        if it.becomes != it.was {
            print_state(out, "becomes", &it.becomes);
        }
        it.fresh.iter().for_each(|state| print_state(out, "fresh", state));
    }
}

fn print_state(out: &mut Out, when: &str, state: &State) {
    let (style, word) = if state.holds { (GOOD, "ok  ") } else { (BAD, "FAIL") };
    out.text(DIM, format_args!("      {when:9}"))
        .text(style, word)
        .raw("  ")
        .line(PLAIN, &state.figure);
}

fn print_effects(out: &mut Out, effects: &Effects) {
    let Effects { file, edits, decisions, changed, actions, .. } = effects;
    edits.iter().for_each(|edit| _ = out.raw("  ").line(PLAIN, edit));
    let shifts = actions.iter().take(MOST_ACTIONS).map(|(action, was, becomes)| {
        format!("{action} {} -> {}", share(*was, *decisions), share(*becomes, *decisions))
    });
    let all = count(*decisions as usize, "decision");
    out.line(PLAIN, format_args!("  In situations drawn for {file}, {changed} of {all} change."));
    if !actions.is_empty() {
        out.raw("    ").line(PLAIN, shifts.collect::<Vec<_>>().join(", "));
    }
}

fn heading(out: &mut Out, text: impl std::fmt::Display) {
    out.end_line().line(BOLD, text);
}

fn place(expectation: &Expectation) -> String {
    format!("{}:{}", expectation.file, expectation.line)
}
