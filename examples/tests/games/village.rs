use std::sync::LazyLock;

use crate::log;

const PEOPLE: [&str; 4] = ["Smith", "Early bird", "Reveller", "Night stoker"];
const DAYS: usize = 3;
const DAY: usize = 24 * 60;

static LOG: LazyLock<String> = LazyLock::new(|| log(env!("CARGO_BIN_EXE_village"), &[]));

/// The minute and the rest of each line such as `day 2 07:40  Smith: work at forge`.
fn lines(person: &str) -> impl Iterator<Item = (usize, &'static str)> {
    LOG.lines().filter_map(move |line| {
        let (when, rest) = line.split_once("  ")?;
        let numbers: Vec<usize> =
            when.split([' ', ':']).filter_map(|part| part.parse().ok()).collect();
        Some(((numbers[0] - 1) * DAY + numbers[1] * 60 + numbers[2], rest.strip_prefix(person)?))
    })
}

fn choices(person: &str) -> Vec<(usize, &'static str)> {
    lines(person).filter_map(|(minute, rest)| Some((minute, rest.strip_prefix(": ")?))).collect()
}

/// The minutes of the whole game in which `action` was a person's choice.
fn minutes(person: &str, action: &str) -> Vec<usize> {
    let choices = choices(person);
    let chosen = |minute: &usize| choices.iter().rfind(|(from, _)| from <= minute).unwrap().1;
    (0..DAYS * DAY).filter(|minute| chosen(minute).starts_with(action)).collect()
}

fn share_by_day(person: &str, action: &str) -> f64 {
    let minutes = minutes(person, action);
    minutes.iter().filter(|&minute| (7 * 60..19 * 60).contains(&(minute % DAY))).count() as f64
        / minutes.len() as f64
}

#[test]
fn the_smith_works_by_day_and_the_stoker_by_night() {
    assert!(share_by_day("Smith", "work") > 0.95 && share_by_day("Smith", "sleep") < 0.1);
    assert!(
        share_by_day("Night stoker", "work") < 0.05 && share_by_day("Night stoker", "sleep") > 0.9
    );
}

#[test]
fn everybody_sleeps_works_eats_and_drinks_every_day() {
    for person in PEOPLE {
        for (action, hours) in
            [("sleep", 6.0..10.5), ("work", 4.0..11.0), ("eat", 0.5..4.0), ("drink", 0.5..4.0)]
        {
            let daily = minutes(person, action).len() as f64 / 60.0 / DAYS as f64;
            assert!(hours.contains(&daily), "{person}: {action} for {daily} hours a day");
        }
        for place in ["home", "forge", "tavern"] {
            let visits =
                lines(person).filter(|(_, rest)| rest.strip_prefix(" reaches ") == Some(place));
            assert!(visits.count() >= DAYS - 1, "{person} seldom reaches {place}");
        }
    }
}

#[test]
fn the_early_bird_is_first_at_work_and_the_reveller_longest_at_the_tavern() {
    let start = |person| minutes(person, "work").into_iter().find(|&minute| minute > DAY).unwrap();
    assert!(start("Early bird") < start("Smith") && start("Smith") < start("Reveller"));
    let revels = |person| minutes(person, "drink").len() + minutes(person, "gossip").len();
    assert_eq!(PEOPLE.into_iter().max_by_key(|&person| revels(person)), Some("Reveller"));
}

#[test]
fn nobody_dithers_or_turns_back_on_the_road() {
    for person in PEOPLE {
        let choices = choices(person);
        assert!(choices.len() <= 12 * DAYS, "{person}: {choices:?}");
        for pair in choices.windows(2) {
            let [(from, choice), (to, _)] = pair else { unreachable!() };
            assert!(to - from >= 20, "{person}: {pair:?}");
            let place = choice.rsplit(' ').next().unwrap();
            let last_reached = lines(person)
                .filter(|(minute, _)| minute < to)
                .filter_map(|(_, rest)| rest.strip_prefix(" reaches "));
            assert_eq!(last_reached.last().unwrap_or("home"), place, "{person}: {pair:?}");
        }
    }
}
