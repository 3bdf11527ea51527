use std::{collections::BTreeSet, sync::LazyLock};

use temperament::Entry;
use temperament_examples::arena::Arena;

use crate::{Folder, log, play, screen};

const ARENA: &str = env!("CARGO_BIN_EXE_arena");
const MINUTES: f64 = 3.0;
const CREATURES: f64 = 12.0;

static LOGS: LazyLock<[String; 2]> =
    LazyLock::new(|| ["1", "2"].map(|seed| log(ARENA, &["--seed", seed])));

/// A line such as ` 12.3  wolf 5: attack zombie 9, 4.1 away, at home, to avenge`.
#[derive(Debug)]
struct Choice<'a> {
    time: f64,
    who: &'a str,
    what: &'a str,
    verb: &'a str,
    distance: Option<f64>,
    at_home: bool,
    is_revenge: bool,
}

fn choices<'a>(log: &'a str, breed: &'a str) -> impl Iterator<Item = Choice<'a>> {
    let all = log.lines().filter_map(|line| {
        let (time, rest) = line.trim_start().split_once("  ")?;
        let (who, rest) = rest.split_once(": ")?;
        let what = rest.split(", ").next()?;
        Some(Choice {
            time: time.parse().unwrap(),
            who,
            what,
            verb: what.split(' ').next()?,
            distance: rest.split(", ").find_map(|part| part.strip_suffix(" away")?.parse().ok()),
            at_home: rest.contains("at home"),
            is_revenge: rest.ends_with("to avenge"),
        })
    });
    all.filter(move |choice| choice.who.starts_with(breed))
}

fn count(breed: &str, verbs: &[&str]) -> usize {
    LOGS.iter()
        .flat_map(|log| choices(log, breed))
        .filter(|choice| verbs.contains(&choice.verb))
        .count()
}

#[test]
fn a_seed_always_plays_the_same_game() {
    assert_eq!(log(ARENA, &[]), LOGS[0]);
    assert_ne!(LOGS[0], LOGS[1]);
}

#[test]
fn it_is_still_lively_in_its_last_minute() {
    for log in &*LOGS {
        let late = |line: &&str| line[..5].trim().parse::<f64>().unwrap() > 60.0 * (MINUTES - 1.0);
        for news in ["kills", "returns", "picks up"] {
            assert!(log.lines().filter(late).any(|line| line.contains(news)), "nobody {news}");
        }
    }
}

#[test]
fn zombies_only_attack_circle_and_wander() {
    let verbs: BTreeSet<_> =
        LOGS.iter().flat_map(|log| choices(log, "zombie")).map(|c| c.verb).collect();
    assert_eq!(verbs, ["attack", "circle", "wander"].into());
}

#[test]
fn wolves_seek_company_and_are_bolder_at_the_den() {
    assert!(count("wolf", &["join"]) > count("wolf", &["patrol"]));
    let is_unprovoked = |choice: &Choice| choice.verb == "attack" && !choice.is_revenge;
    let attacks = || LOGS.iter().flat_map(|log| choices(log, "wolf")).filter(is_unprovoked);
    // Aggressiveness 40 and a sight of 11.
    let from_afar = |choice: &Choice| choice.distance.unwrap() > 0.4 * 11.0 + 0.05;
    assert!(attacks().filter(from_afar).filter(|choice| choice.at_home).count() >= 10);
    assert!(attacks().any(|choice| !choice.at_home));
    let strays: Vec<_> = attacks().filter(from_afar).filter(|choice| !choice.at_home).collect();
    assert!(strays.is_empty(), "{strays:?}");
}

#[test]
fn wolves_avenge_a_packmate_from_farther_than_they_would_pick_a_fight() {
    let revenges = LOGS.iter().flat_map(|log| choices(log, "wolf")).filter(|c| c.is_revenge);
    let from_afar = revenges.filter(|choice| !choice.at_home && choice.distance.unwrap() > 5.0);
    assert!(from_afar.count() >= 5);
}

#[test]
fn at_most_two_close_on_a_foe_and_the_dead_are_forgiven() {
    let mut session = Folder::new().session::<Arena>(1);
    let grudge = session.world.var("grudge").unwrap();
    let (mut most, mut forgiven) = (0, 0);
    for _ in 0..900 {
        let held: Vec<_> = session
            .world
            .agents()
            .flat_map(|wolf| {
                let levels = session.world.state(wolf).unwrap().levels.into_iter();
                levels.flat_map(|tank| tank.items).map(move |(foe, _)| (wolf, foe))
            })
            .collect();
        let log = play(&mut session, 1);
        let world = &session.world;
        let dead = log.lines().filter_map(|line| line.split_once(" kills ")?.1.split_once(' '));
        for dead in dead.map(|(_, id)| id.parse::<u64>().unwrap()) {
            for &(wolf, _) in held.iter().filter(|(_, foe)| *foe == dead) {
                if let Ok(level) = world.level(wolf, grudge, dead) {
                    assert_eq!(level, 0.0);
                    forgiven += 1;
                }
            }
        }

        let choices = world.agents().filter_map(|it| world.current(it, Entry::DEFAULT).unwrap());
        let attacks =
            choices.filter(|it| it.steps().any(|step| world.name(step.action) == "attack"));
        let foes: Vec<u64> = attacks.map(|choice| choice.targets[0]).collect();
        let attackers = |foe: &u64| foes.iter().filter(|other| *other == foe).count();
        most = foes.iter().map(attackers).fold(most, usize::max);
    }
    assert_eq!(most, 2);
    assert!(forgiven > 0);
}

#[test]
fn the_cautious_shoot_hide_and_run_while_the_reckless_charge() {
    assert!(count("cautious", &["shoot"]) > 3 * count("cautious", &["attack"]));
    assert!(count("cautious", &["hide"]) >= 5);
    assert!(count("cautious", &["flee", "retreat"]) >= 5);
    assert!(count("reckless", &["attack"]) > count("reckless", &["shoot"]));
    assert_eq!(count("reckless", &["flee", "retreat", "hide"]), 0);
}

#[test]
fn nobody_dithers() {
    for log in &*LOGS {
        let mut all: Vec<_> = choices(log, "").collect();
        assert!((all.len() as f64) < 30.0 * MINUTES * CREATURES, "{} changes of mind", all.len());
        all.sort_by_key(|choice| choice.who);
        // To one thing, to another, back and away again, all in two seconds.
        let dithers = |four: &&[Choice]| {
            let [a, b, c, d] = four else { return false };
            a.who == d.who && a.what == c.what && b.what == d.what && d.time - a.time < 2.0
        };
        assert_eq!(all.windows(4).find(dithers).map(|four| format!("{four:?}")), None);
    }
}

#[test]
fn an_edit_changes_the_wolves_at_once_and_keeps_their_moods() {
    let folder = Folder::new();
    let mut session = folder.session::<Arena>(1);
    let joins = |log: &str| choices(log, "wolf").filter(|choice| choice.verb == "join").count();
    assert!(joins(&play(&mut session, 200)) > 0);

    let wolf =
        session.world.agents().find(|it| session.world.archetype(*it) == Ok("PackWolf")).unwrap();
    let hunt = session.world.var("hunt").unwrap();
    session.world.set(wolf, hunt, 77.0).unwrap();
    folder.edit("arena.npc", "  ratio ajr = 2 : 3 : 1", "  ratio ajr = 1 : 0 : 0");
    folder.edit("arena.npc", "  ratio escaping = 1 : 2 : 1", "  ratio escaping = 1 : 2 : 0");
    assert!(session.source.reload(&mut session.world).is_loaded());
    assert_eq!(session.world.get(wolf, hunt).unwrap().number(), Some(77.0));
    assert_eq!(joins(&play(&mut session, 200)), 0);
}

#[test]
fn the_game_outlives_an_archetype() {
    let folder = Folder::new();
    let mut session = folder.session::<Arena>(1);
    folder.edit("arena.npc", "GraveZombie", "Ghoul");
    assert!(session.source.reload(&mut session.world).is_loaded());
    let log = play(&mut session, 600);
    assert!(log.contains("kills zombie") && choices(&log, "zombie").next().is_none(), "{log}");

    folder.edit("arena.npc", "Ghoul", "GraveZombie");
    assert!(session.source.reload(&mut session.world).is_loaded());
    assert!(choices(&play(&mut session, 100), "zombie").next().is_some());
}

#[test]
fn the_panel_shows_tanks_scores_and_why_the_losers_lost() {
    let mut session = Folder::new().session::<Arena>(1);
    play(&mut session, 1);
    let screen = screen(&session, 80, 24);
    for part in ["CautiousSoldier", "Now: ", "stealth ·", "best main", "▶ajr", "floor"] {
        assert!(screen.contains(part), "no `{part}` in\n{screen}");
    }
}
