//! The analysis against the runtime: nothing that really happens is outside the analysed ranges,
//! and nothing that a warning calls impossible happens.

use std::collections::BTreeMap;
use std::path::Path;
use temperament_compiler::ranges::{Availability, Available, FreeLocals, Known, Ranges};
use temperament_compiler::{Compilation, MemoryFiles, Options, compile};
use temperament_runtime::explanation::Verdict;
use temperament_runtime::ir::{Archetype, Choice, Group};
use temperament_runtime::{Agent, Key, Seed, Value, World};
use temperament_tests::random::{self, ARCHETYPES, Dice, stir};

const STEPS: usize = 30;

/// `SEEDS=100000` searches for longer.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("SEEDS").map_or(120, |count| count.parse().unwrap())
}

fn compiled(text: &str, lints: bool) -> Compilation {
    let files = MemoryFiles::from_iter([("main.npc", text)]);
    let compilation =
        compile(Path::new("main.npc"), &files, Options { lints, ..Options::default() });
    assert!(!compilation.has_errors(), "{text}\n{:#?}", compilation.diagnostics);
    compilation
}

/// Calls `look` after each of the game's random steps, for each of the named archetypes.
fn play(
    compilation: &Compilation,
    seed: u64,
    names: [&str; 2],
    mut look: impl FnMut(&mut World, Agent, &Ranges),
) {
    let program = compilation.program.as_ref().unwrap();
    let ir = program.ir();
    let mut dice = Dice::new(!seed);
    let free = FreeLocals::new(ir);
    for name in names {
        let ranges =
            Ranges::new(ir, &free, ir.archetypes.iter().find(|it| it.name == name).unwrap());
        let mut world = World::new(program, Seed(seed));
        let agent = world.spawn(name, Key(1)).unwrap();
        for _ in 0..STEPS {
            stir(&mut world, agent, &mut dice).unwrap();
            look(&mut world, agent, &ranges);
        }
    }
}

#[test]
fn values_and_scores_stay_within_their_ranges() {
    let mut scored = 0;
    let mut bounded = 0;
    let mut values = 0;
    for seed in seeds() {
        // An entry for each motive alone shows every score.
        let probes: String =
            (0..8).map(|i| format!("decide best only_m{i} {{ m{i}, floor none }}\n")).collect();
        let probes = ARCHETYPES
            .map(|name| format!("archetype Probed{name} extends {name} {{\n{probes}}}\n"));
        let text = random::program(seed) + &probes.concat();
        play(
            &compiled(&text, false),
            seed,
            ["ProbedBase", "ProbedHeir"],
            |world, agent, ranges| {
                let place = || format!("of {} with seed {seed}:\n{text}", ranges.archetype.name);
                for it in &ranges.archetype.lets {
                    let range = ranges.value(it.value);
                    let value = world.get(agent, world.var(&it.name).unwrap()).unwrap();
                    let is_within = match value {
                        Value::Number(number) => range.numbers.contains(number),
                        Value::Bool(truth) => range.can_be(truth),
                        other => panic!("no random `let` is {other:?}"),
                    };
                    assert!(is_within, "{} is {value:?}, not in {range:?}, {}", it.name, place());
                    values += 1;
                    bounded += usize::from(range.numbers.is_finite());
                }
                for (motive, bounds) in ranges.archetype.motives.iter().zip(&ranges.motive_bounds) {
                    let Ok(entry) = world.entry(&format!("only_{}", motive.name)) else { continue };
                    let decision = world.decide_in(agent, entry).unwrap();
                    let name = &motive.name;
                    let score = decision.score();
                    if let temperament_runtime::ir::Does::Group(_) = motive.does {
                        continue;
                    } else if decision.action().is_some() {
                        assert!(
                            bounds.score.contains(score),
                            "{name} scores {score}, not {:?}, {}",
                            bounds.score,
                            place()
                        );
                        scored += 1;
                    } else {
                        assert!(!bounds.always_available, "{name} is unavailable, {}", place());
                    }
                }
            },
        );
    }
    assert!(scored > 50 * seeds().end, "only {scored} scores were seen");
    assert!(2 * bounded > values, "only {bounded} of {values} ranges were finite");
}

#[test]
fn what_is_called_impossible_never_happens() {
    let mut claims: BTreeMap<&str, usize> = BTreeMap::new();
    for seed in seeds() {
        let text = random::program(seed);
        let compilation = compiled(&text, true);
        play(&compilation, seed, ARCHETYPES, |world, agent, ranges| {
            let archetype = ranges.archetype;
            let mut availability = Availability::new(ranges, Known::default());
            for &index in &archetype.entries {
                let name = &archetype.groups[index as usize].name;
                let entry = world.entry(name).unwrap();
                let explanation = world.explain(agent, entry).unwrap();
                let chose = world.decide_in(agent, entry).unwrap().action().is_some();
                let wrong = if chose { Available::Never } else { Available::Always };
                assert_ne!(
                    availability.group(index),
                    wrong,
                    "{name} of {}, seed {seed}:\n{text}",
                    archetype.name
                );

                for explained in &explanation.groups {
                    let group =
                        archetype.groups.iter().find(|it| it.name == explained.name).unwrap();
                    for (code, member) in never_chosen(&compilation, archetype, group) {
                        *claims.entry(code).or_default() += 1;
                        let mut own = explained.candidates.iter().filter(|it| it.member == member);
                        assert!(
                            own.all(|candidate| candidate.verdict != Verdict::Chosen),
                            "{code}, yet {} chose {member}, seed {seed}:\n{text}\n{explanation}",
                            archetype.name
                        );
                    }
                }
            }
        });
    }
    let tested: Vec<_> = claims.into_keys().collect();
    assert_eq!(
        tested,
        ["always-beaten", "below-floor", "impossible-guard", "unreachable-member", "zero-ratio"]
    );
}

/// The members that a warning says the group never chooses, with that warning's code.
fn never_chosen(
    compilation: &Compilation,
    archetype: &Archetype,
    group: &Group,
) -> Vec<(&'static str, String)> {
    let span =
        |place: temperament_runtime::ir::PlaceId| compilation.resolution.spans[place.0 as usize];
    let heir_starts = compilation.sources[compilation.root].text.find("archetype Heir").unwrap();
    let warnings = compilation.diagnostics.iter().filter(|it| {
        let is_about_heir =
            it.message.starts_with("in `Heir`") || it.span.range().start > heir_starts;
        is_about_heir == (archetype.name == "Heir")
    });
    let mut claims = Vec::new();
    for warning in warnings {
        for member in &group.members {
            if group.fallback.as_ref().is_some_and(|fallback| fallback.0 == member.0) {
                continue;
            }
            let motives = match &member.0 {
                Choice::Motive(motive) => std::slice::from_ref(motive),
                Choice::Sequence(steps) => steps,
                Choice::Group(_) => &[],
            };
            let mut lines =
                motives.iter().map(|&it| &archetype.motives[it as usize]).flat_map(|it| {
                    it.guards
                        .iter()
                        .map(|it| it.value.1)
                        .chain(it.factors.iter().map(|it| it.value.1))
                });
            let applies = match (warning.code, &group.rule) {
                (
                    "always-beaten" | "unreachable-member" | "below-floor" | "impossible-guard",
                    _,
                ) => warning.span == span(member.1) || lines.any(|line| span(line) == warning.span),
                ("zero-ratio", temperament_runtime::ir::Rule::Ratio(parts)) => {
                    warning.span.contains(span(parts[0].1))
                }
                _ => false,
            };
            if applies {
                claims.push((warning.code, compilation.sources.one_line(span(member.1))));
            }
        }
    }
    claims
}
