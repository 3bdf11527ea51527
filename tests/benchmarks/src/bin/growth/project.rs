//! Large projects: many archetypes, many tests.

use crate::cost::{Cost, of_answer_or_refusal, of_call, of_command};
use crate::{Case, Result};
use std::fs;
use temperament::{Seed, Source, World};

pub const CHECK: &str = "check --format short main.npc";

pub fn cases() -> Vec<Case> {
    vec![
        Case::new("KB of archetypes: check", 2_000, archetypes, |_| of_answer_or_refusal(CHECK)),
        Case::new("KB of archetypes: fmt", 2_000, archetypes, |_| format()),
        Case::new("KB of archetypes: reload", 2_000, archetypes, |_| reload_or_refusal()),
        // The dearest refusal: few enough words to be read, and too many nodes.
        Case::new("KB, just too many: check", 4_000, archetypes, |_| of_answer_or_refusal(CHECK)),
        Case::new("KB, too many: check", 60_000, archetypes, |_| of_answer_or_refusal(CHECK)),
        Case::new("KB, too many: fmt", 60_000, archetypes, |_| format()),
        Case::new("KB, too many: reload", 60_000, archetypes, |_| reload_or_refusal()),
        Case::new("archetypes with a test each", 3000, tested, |size| {
            of_command("test main.npc", 0, &format!("{size} passed"))
        }),
        Case::new("archetypes, one edited: diff", 200, edited, diff)
            .with("of the edited one's time, for each other", 0.05),
    ]
}

pub fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

/// As a modder's script might write them, in files of at most 15 MB.
fn archetypes(kilobytes: usize) -> Result<()> {
    let one = |at: usize| {
        format!(
            "archetype A{at:07} {{\n  tank need {{ fill {} per h }}\n  \
             motive eat {{ term need }}\n  decide best {{ eat }}\n}}\n",
            1 + at % 9
        )
    };
    let count = 1000 * kilobytes / (one(0).len() + 1);
    let in_a_file = 15_000_000 / (one(0).len() + 1);
    fs::create_dir("mod")?;
    for first in (0..count).step_by(in_a_file) {
        let text = lines(in_a_file.min(count - first), |at| one(first + at));
        fs::write(format!("mod/{first}.npc"), text.trim_end().to_string() + "\n")?;
    }
    Ok(fs::write("main.npc", "import \"mod/\"\n\naction eat\n")?)
}

fn format() -> Result<Cost> {
    of_answer_or_refusal("fmt --check mod")
}

/// A running game meets the mod.
fn reload_or_refusal() -> Result<Cost> {
    fs::write("live.npc", "action eat\n")?;
    let mut source = Source::load("live.npc")?;
    let mut world = World::new(source.program(), Seed(7));
    fs::copy("main.npc", "live.npc")?;
    let (cost, report) = of_call(|| Ok(source.reload(&mut world)))?;
    if !report.is_loaded() && !report.to_string().contains("limit") {
        return Err(report.to_string().into());
    }
    Ok(Cost { is_refused: !report.is_loaded(), ..cost })
}

fn creature(at: usize, nerve: usize) -> String {
    format!(
        "archetype Beast{at} {{\n  tank fear {{ leak {} per s }}\n  \
         motive flee {{ when fear > {nerve} or health < 20, hold 2s }}\n  \
         motive hunt for p in prey {{ term 1 / (1 + p.distance) }}\n  \
         on bitten {{ set fear = 80 }}\n  decide first {{ flee, hunt, fallback roam }}\n}}\n\
         test \"beast {at} runs\" {{\n  spawn Beast{at}\n  emit bitten\n  expect choice flee\n}}",
        1 + at % 9
    )
}

fn creatures(count: usize, first_nerve: usize) -> String {
    "input health: 0..100 = 100\nsense prey { distance: 0.. }\nevent bitten\n\
     action flee, hunt(prey), roam\n"
        .to_string()
        + &lines(count, |at| creature(at, if at == 0 { first_nerve } else { 50 }))
}

fn tested(size: usize) -> Result<()> {
    Ok(fs::write("main.npc", creatures(size, 50))?)
}

fn edited(size: usize) -> Result<()> {
    for (name, count) in [("all", size), ("one", 1)] {
        fs::write(format!("{name}.npc"), creatures(count, 50))?;
        fs::write(format!("{name}-edited.npc"), creatures(count, 20))?;
    }
    Ok(())
}

fn diff(size: usize) -> Result<Cost> {
    let all = of_command("diff all.npc all-edited.npc", 1, "Beast0")?;
    let one = of_command("diff one.npc one-edited.npc", 1, "Beast0")?;
    Ok(Cost { own: (all.seconds - one.seconds) / (size - 1) as f64 / one.seconds, ..all })
}
