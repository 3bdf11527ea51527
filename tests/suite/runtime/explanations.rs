//! An explanation tells the truth about the decision.

use super::play::{Happening, entries, populated, programs};
use super::{Game, random};
use temperament::explanation::{CandidateExplanation, Verdict};
use temperament::{Entry, Explanation};

#[test]
fn its_numbers_recompute_the_score_and_its_winner_is_the_decision() {
    for (number, program) in programs(25).iter().enumerate() {
        let (mut world, mut random) = (populated(program, 0..4), random(number as u64));
        let (agents, entries): (Vec<_>, _) = (world.agents().collect(), entries(&world));
        for agent in agents.iter().cycle().take(48) {
            let happening = Happening::new(&world, &mut random);
            happening.set_inputs(&mut world, *agent);
            happening.perceive(&mut world, *agent);
            world.advance(0.3).unwrap();
            for entry in &entries {
                let before = world.save();
                let Ok(explanation) = world.explain(*agent, *entry) else { continue };
                assert_eq!(world.save(), before, "asking changed something");
                let decision = world.decide_in(*agent, *entry).unwrap();

                let actions: Vec<&str> =
                    decision.steps().map(|step| world.name(step.action)).collect();
                let told =
                    explanation.choice.split(" then ").map(|step| step.split('(').next().unwrap());
                assert!(
                    told.eq(actions.iter().copied().chain(actions.is_empty().then_some("nothing"))),
                    "{explanation}"
                );
                assert_eq!(explanation.score, decision.score());
                check(&explanation);
            }
        }
    }
}

fn check(explanation: &Explanation) {
    let mut path = Vec::new();
    for group in &explanation.groups {
        group.candidates.iter().for_each(recompute);
        let chosen: Vec<_> = group
            .candidates
            .iter()
            .filter(|candidate| candidate.verdict == Verdict::Chosen)
            .collect();
        assert!(chosen.len() <= 1, "{explanation}");
        if let (Some(winner), true) = (chosen.first(), path.len() < explanation.path.len()) {
            path.push(winner.member.clone());
            if path.len() == explanation.path.len() && group.hold.is_none() {
                assert_eq!(winner.score, Some(explanation.score), "{explanation}");
            }
        }
        let odds: f64 = group.candidates.iter().filter_map(|candidate| candidate.odds).sum();
        assert!(
            odds < 1.0 + 1e-9 && (group.omitted > 0 || odds == 0.0 || odds > 1.0 - 1e-9),
            "{explanation}"
        );
        let is_behind = |candidate: &CandidateExplanation| {
            !matches!(candidate.verdict, Verdict::Outscored { gap: ..0.0, .. })
        };
        assert!(group.candidates.iter().all(is_behind), "{explanation}");
    }
    assert_eq!(path, explanation.path, "{explanation}");
}

fn recompute(candidate: &CandidateExplanation) {
    let Some(score) = candidate.score else { return };
    let steps = candidate.steps.iter().map(|step| {
        let product: f64 = step.factors.iter().map(|factor| factor.value).product();
        let mean = product.powf(1.0 / step.factors.len().max(1) as f64);
        assert!(
            if step.mean {
                (step.product - mean).abs() <= 1e-15 * mean
            } else {
                step.product == product
            },
            "{candidate:?}"
        );
        step.product * step.terms.iter().map(|term| term.value).sum::<f64>()
    });
    assert_eq!(steps.sum::<f64>(), score, "{candidate:?}");
}

const SOLDIER: &str = "
input ammo = 3
sense foes { distance: 0.. }
event hit
action flee, shoot(foes), rest, shout, pray, idle, wave
archetype Soldier {
  trait nerve = 60
  tank fear
  rain {
    | event | fear |
    | hit   |  40% |
  }
  motive flee { when fear > nerve, term 100, hold 5s }
  motive shoot for f in foes { factor ammo, term 10 / f.distance }
  motive rest { term 4 }
  motive shout { term 50, cooldown 30s }
  motive pray { term 1 }
  motive wave { term 1 / (ammo - 3) }
  decide best { flee, shoot, rest, shout, pray, wave, floor 2, margin 1, fallback idle }
}";

fn verdicts(game: &Game) -> Vec<String> {
    let explanation = game.world.explain(game.agent, Entry::DEFAULT).unwrap();
    explanation.groups[0]
        .candidates
        .iter()
        .map(|candidate| format!("{}: {}", candidate.label, candidate.verdict))
        .collect()
}

#[test]
fn each_loser_has_its_reason() {
    let mut game = Game::new(SOLDIER);
    game.world.keep_events(8);
    assert_eq!(game.choice(), "shout");
    game.world.finish_in(game.agent, Entry::DEFAULT).unwrap();
    game.emit("hit");
    game.wait(12.0);
    game.see("foes", "distance", &[(7, 2.0), (8, 3.0)]);
    let expected = [
        "shoot(7): chosen",
        "shoot(8): 5 behind shoot(7)",
        "rest: 11 behind shoot(7)",
        "pray: not above the floor of 2",
        "flee: `fear > nerve` is false: fear = 40, nerve = 60 (test.npc:13:22)",
        "shout: `shout` is in cooldown for 18s more",
        "wave: a value is NaN or infinite (test.npc:18:22)",
        "idle: fallback, not needed",
    ];
    assert_eq!(verdicts(&game), expected);
    let tanks = game.world.explain(game.agent, Entry::DEFAULT).unwrap().tanks;
    assert_eq!(tanks[0].to_string(), "fear 40: +40 from hit 12s ago");

    game.emit("hit");
    assert_eq!(game.choice(), "flee");
    game.wait(2.0);
    game.see("foes", "distance", &[]);
    let verdicts = verdicts(&game);
    assert!(verdicts.contains(&"rest: `flee` holds for up to 3s more".into()), "{verdicts:?}");
    assert!(verdicts.contains(&"shoot: nothing in `foes`".into()), "{verdicts:?}");
}

#[test]
fn a_huge_list_is_cut_to_its_top_few() {
    let mut game = Game::new(SOLDIER);
    let foes: Vec<(u64, f64)> = (1..=5000).map(|id| (id, 5001.0 - id as f64)).collect();
    game.see("foes", "distance", &foes);
    let group = game.world.explain(game.agent, Entry::DEFAULT).unwrap().groups.remove(0);
    let shots = group.candidates.iter().filter(|candidate| candidate.member == "shoot");
    let shots: Vec<_> = shots.map(|shot| (shot.steps[0].targets[0], shot.rank.unwrap())).collect();
    assert_eq!(shots, [(5000, 2), (4999, 3), (4998, 4), (4997, 5), (4996, 6)]);
    assert_eq!(group.omitted, 4995);
}

#[test]
fn the_candidates_that_got_furthest_are_shown_and_the_rest_counted() {
    for guards in ["when o.kind == 1\nwhen o.kind == 2", "when o.kind == 1 and o.kind == 2"] {
        let mut game = Game::new(&format!(
            "sense objects {{ kind }}\naction work(objects), idle\narchetype A {{\n\
             motive work for o in objects {{\n{guards}\n}}\ndecide best {{ work, fallback idle }} }}"
        ));
        let objects: Vec<_> =
            (1..=3000).map(|id| (id, if id == 2500 { 1.0 } else { 0.0 })).collect();
        game.see("objects", "kind", &objects);
        let explanation = game.world.explain(game.agent, Entry::DEFAULT).unwrap();
        let group = &explanation.groups[0];
        let labels: Vec<_> = group.candidates.iter().map(|it| it.label.as_str()).collect();
        assert_eq!(labels, ["work(2500)", "work(1)", "work(2)", "idle"]);
        let first = guards.lines().next().unwrap().trim_start_matches("when ");
        let counted = format!("and 2997 more\n        2997 of work: `{first}` is false");
        assert!(explanation.to_string().ends_with(&counted), "{explanation}");
    }
}
