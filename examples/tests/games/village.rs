use std::{collections::BTreeSet, fs, sync::LazyLock};

use ratatui::crossterm::event::KeyCode;
use temperament::{Key, Value};
use temperament_examples::{Game, Session, village::Village};

use crate::{Folder, log, play, screen};

const PEOPLE: [&str; 8] =
    ["Baker", "Cooper", "Dyer", "Fletcher", "Miller", "Smith", "Tanner", "Watchman"];
const DAY: usize = 24 * 60;
/// The minutes of the game, counted from its first midnight.
const GAME: std::ops::Range<usize> = 7 * 60..7 * 60 + 3 * DAY;

static LOG: LazyLock<String> = LazyLock::new(|| log(env!("CARGO_BIN_EXE_village"), &[]));

/// A line such as `2 07:40  Smith: craft bench 1, for work`.
#[derive(Clone, Copy, Debug)]
struct Stage<'a> {
    minute: usize,
    doing: &'a str,
    motive: &'a str,
}

/// The minute and the rest of each line that starts so.
fn lines<'a>(log: &'a str, start: &str) -> impl Iterator<Item = (usize, &'a str)> {
    log.lines().filter_map(move |line| {
        let (when, rest) = line.split_once("  ")?;
        let numbers: Vec<usize> = when.split([' ', ':']).map(|it| it.parse().unwrap()).collect();
        Some(((numbers[0] - 1) * DAY + numbers[1] * 60 + numbers[2], rest.strip_prefix(start)?))
    })
}

fn stages<'a>(log: &'a str, person: &str) -> Vec<Stage<'a>> {
    let stage = |(minute, rest): (usize, &'a str)| {
        let (doing, motive) = rest.strip_prefix(": ")?.split_once(", for ")?;
        Some(Stage { minute, doing, motive })
    };
    lines(log, person).filter_map(stage).collect()
}

/// What a person is doing in each minute of the game.
fn timeline(person: &str) -> Vec<&'static str> {
    let stages = stages(&LOG, person);
    GAME.map(|minute| stages[stages.partition_point(|it| it.minute <= minute) - 1].doing).collect()
}

fn minutes(person: &str, actions: &[&str]) -> Vec<usize> {
    let is_one = |doing: &str| actions.iter().any(|action| doing.starts_with(action));
    GAME.zip(timeline(person)).filter(|(_, doing)| is_one(doing)).map(|it| it.0).collect()
}

fn share_by_day(person: &str, actions: &[&str]) -> f64 {
    let minutes = minutes(person, actions);
    minutes.iter().filter(|&minute| (7 * 60..19 * 60).contains(&(minute % DAY))).count() as f64
        / minutes.len() as f64
}

fn press(session: &mut Session<Village>, key: char) {
    session.game.press(KeyCode::Char(key), &mut session.world, &mut session.journal).unwrap();
}

#[test]
fn a_seed_always_plays_the_same_game_and_another_plays_another() {
    let morning = |seed| play(&mut Folder::new().session::<Village>(seed), 200);
    assert!(LOG.starts_with(&morning(1)));
    assert_ne!(morning(1), morning(2));
}

#[test]
fn the_smith_works_by_day_and_the_watchman_by_night() {
    assert!(share_by_day("Smith", &["craft"]) > 0.9);
    assert!(share_by_day("Smith", &["lie_down", "doze"]) < 0.2);
    assert!(share_by_day("Watchman", &["craft"]) < 0.1);
    assert!(share_by_day("Watchman", &["lie_down", "doze"]) > 0.8);
}

#[test]
fn everybody_sleeps_works_and_eats() {
    for person in PEOPLE {
        for (actions, hours) in [
            (&["lie_down", "doze"][..], 6.0..10.5),
            (&["craft"], 4.0..13.0),
            (&["cook", "dine"], 0.5..5.0),
        ] {
            let daily = minutes(person, actions).len() as f64 / 60.0 / 3.0;
            assert!(hours.contains(&daily), "{person}: {actions:?} for {daily} hours a day");
        }
    }
}

#[test]
fn no_bed_bench_or_stove_is_shared_and_so_somebody_sleeps_on_the_floor() {
    let timelines = PEOPLE.map(timeline);
    for minute in 0..GAME.len() {
        let doings = timelines.iter().map(|timeline| timeline[minute]);
        let uses =
            |doing: &&str| ["lie_down", "craft", "cook"].iter().any(|it| doing.starts_with(it));
        let uses: Vec<_> = doings.filter(uses).collect();
        assert_eq!(uses.iter().collect::<BTreeSet<_>>().len(), uses.len(), "{minute}: {uses:?}");
    }
    assert!(LOG.contains("sleeps on the floor"));
}

#[test]
fn there_are_chats_gossip_quarrels_and_second_helpings() {
    for news in [" chats with ", " tells ", " insults ", "Cooper has seconds"] {
        assert!(LOG.contains(news), "no `{news}`");
    }
    assert!(!LOG.contains("Smith has seconds"));
}

#[test]
fn nobody_says_a_line_twice_in_a_day() {
    for person in PEOPLE {
        let said: Vec<_> = lines(&LOG, &format!("{person} says ")).collect();
        assert!(said.len() >= 3, "{person}: {said:?}");
        for (index, (minute, words)) in said.iter().enumerate() {
            let again = said[index + 1..].iter().find(|later| later.1 == *words);
            assert!(again.is_none_or(|again| again.0 - minute >= DAY), "{person}: {said:?}");
        }
    }
}

#[test]
fn a_cook_who_ran_from_a_storm_goes_back_to_the_stove_and_not_the_larder() {
    let mut session = Folder::new().session::<Village>(1);
    let hunger = session.world.var("hunger").unwrap();
    session.world.set(session.world.agent(Key(1)).unwrap(), hunger, 100.0).unwrap();
    assert!((0..100).any(|_| play(&mut session, 1).contains("Baker: cook")));
    press(&mut session, 's');
    let log = play(&mut session, 200);
    let steps: Vec<_> = stages(&log, "Baker").iter().map(|it| (it.motive, it.doing)).collect();
    let meal = steps.iter().position(|(motive, _)| *motive == "meal").unwrap();
    assert_eq!(steps[0], ("shelter", "walk"));
    assert_eq!(steps[meal..][..3], [("meal", "walk"), ("meal", "cook stove 1"), ("meal", "dine")]);
}

#[test]
fn the_village_follows_its_sheet() {
    let folder = Folder::new();
    let mut session = folder.session::<Village>(1);
    play(&mut session, 10);
    let [baker, cooper, dyer] = [1, 2, 3].map(|key| session.world.agent(Key(key)).unwrap());
    let [opinion, glutton] = ["opinion", "glutton"].map(|name| session.world.var(name).unwrap());
    session.world.set_level(baker, opinion, 2, 40.0).unwrap();
    session.world.set_level(baker, opinion, 3, -40.0).unwrap();

    folder.edit("villagers.csv", "Dyer,", "Rope maker,");
    folder.edit("villagers.csv", ",true,", ",false,");
    assert!(session.source.reload(&mut session.world).is_loaded());
    let log = play(&mut session, 1);
    assert!(log.contains("Dyer leaves") && log.contains("Rope maker moves in"), "{log}");
    assert_eq!(session.world.get(cooper, glutton), Ok(Value::Bool(false)));
    // The newcomer has the Dyer's id, and none of the grudge.
    assert_eq!(session.world.archetype(session.world.agent(dyer.key()).unwrap()), Ok("Rope_maker"));
    assert_eq!(session.world.level(baker, opinion, 3), Ok(0.0));
    assert!(session.world.level(baker, opinion, 2).unwrap() > 39.9);
}

#[test]
fn a_sheet_of_one_or_of_hundreds_still_plays_and_draws() {
    let folder = Folder::new();
    let mut session = folder.session::<Village>(1);
    for (rows, people) in [(200, 24), (1, 1)] {
        let sheet: String = (0..rows).map(|row| format!("Ünal {row},50\n")).collect();
        fs::write(folder.file("villagers.csv"), format!("name,temper\n{sheet}")).unwrap();
        assert!(session.source.reload(&mut session.world).is_loaded());
        for _ in 0..3 {
            play(&mut session, 2);
            press(&mut session, 'v');
            assert!(screen(&session, 60, 18).contains("Ünal 0"));
        }
        assert_eq!(session.world.agents().count(), people);
    }
}

#[test]
fn the_panel_shows_stages_claims_and_opinions() {
    let mut session = Folder::new().session::<Village>(1);
    let baker = session.world.agent(Key(1)).unwrap();
    let opinion = session.world.var("opinion").unwrap();
    session.world.set_level(baker, opinion, 2, 40.0).unwrap();
    play(&mut session, 1);
    press(&mut session, 'v');
    let shown = screen(&session, 80, 24);
    for part in ["work: [walk] craft", "Claims: bench 1", "opinion: Cooper +40", " B      +40"] {
        assert!(shown.contains(part), "no `{part}` in\n{shown}");
    }

    // Six have the benches before the Tanner's day begins.
    let [duty, hunger] = ["duty", "hunger"].map(|name| session.world.var(name).unwrap());
    for key in 1..=6 {
        let agent = session.world.agent(Key(key)).unwrap();
        session.world.set(agent, duty, 100.0).unwrap();
        session.world.set(agent, hunger, 0.0).unwrap();
    }
    for _ in 0..6 {
        session.game.press(KeyCode::Tab, &mut session.world, &mut session.journal).unwrap();
    }
    play(&mut session, 90);
    let shown = screen(&session, 120, 40);
    assert!(shown.contains("taken by "), "{shown}");
}
