//! The game of `tests/engines`, played through components and messages.

#[path = "../../../../tests/engines/script.rs"]
mod script;

use std::collections::BTreeMap;

use bevy_temperament::prelude::*;
use script::{Call, ENTRIES, FIELDS, Given, SEED};

use crate::game::{Game, Turn};

#[test]
fn bevy_plays_the_scripted_game() {
    let plugin = TemperamentPlugin::new(Turn).with_seed(SEED);
    let mut game = Game::with(plugin, &[("game.npc", &script::read("game.npc"))]);
    let behavior = game.loaded("game.npc");
    let (mut entities, mut played) = (BTreeMap::new(), String::new());
    for call in script::calls() {
        let current = |key| Some((entities[&key], game.choices(entities[&key]).main().ticket()?));
        match call {
            Call::Edit => {
                game.write("game.npc", &script::read("edited.npc"));
                game.until("reload", |game| !game.heard::<Reloaded>().is_empty());
            }
            Call::Spawn(key, archetype) => {
                entities
                    .insert(key, game.spawn(Npc::new(behavior.clone(), archetype).with_key(key)));
            }
            Call::Despawn(key) => _ = game.app.world_mut().despawn(entities.remove(&key).unwrap()),
            Call::World(name, given) => {
                game.app.world_mut().resource_mut::<WorldInputs>().set(&name, datum(given));
            }
            Call::Set(key, name, given) => game.inputs(entities[&key]).set(&name, datum(given)),
            Call::See(key, items) => {
                let mut senses = game.app.world_mut().get_mut::<Senses>(entities[&key]).unwrap();
                senses.see("prey", FIELDS, items.into_iter().map(|(id, row)| (id, row.map(datum))));
            }
            Call::Finish(key) => {
                current(key)
                    .into_iter()
                    .for_each(|(entity, ticket)| game.send(Finish { entity, ticket }));
            }
            Call::Fail(key) => {
                current(key)
                    .into_iter()
                    .for_each(|(entity, ticket)| game.send(Fail { entity, ticket }));
            }
            Call::Emit(key, event, amount) => {
                game.send(Emit::new(entities[&key], event).with_amount(amount));
            }
            Call::Tick(seconds) => {
                game.app.insert_resource(Pace::Step(seconds));
                game.tick();
                let news = game.heard::<Decided>();
                for entry in ENTRIES {
                    for (key, entity) in &entities {
                        let news = news.iter().find(|it| it.entity == *entity && it.entry == entry);
                        played += &line(entry, *key, game.choices(*entity), news);
                    }
                }
            }
        }
    }
    script::assert_same_decisions(&played);
}

fn line(entry: &str, key: u64, choices: &Choices, news: Option<&Decided>) -> String {
    let choice = choices.entry(entry);
    assert!(news.is_none_or(|news| news.choice == *choice));
    let steps = choice.steps().iter();
    let decided = script::Decided {
        entry,
        key,
        ticket: choice.ticket().map_or(0, |ticket| ticket.0),
        changed: news.is_some_and(|news| news.changed),
        score: choice.score(),
        ended: news.iter().flat_map(|news| &news.ended).map(|ticket| ticket.0).collect(),
        steps: steps.map(|it| (it.action.clone(), it.args.iter().map(given).collect())).collect(),
    };
    decided.line()
}

fn datum(given: Given) -> Datum {
    match given {
        Given::Number(number) => number.into(),
        Given::Bool(truth) => truth.into(),
        Given::Point(point) => point.into(),
        Given::Variant(name) => name.into(),
        Given::Item(id) => Datum::Item(id),
    }
}

fn given(datum: &Datum) -> Given {
    match datum {
        Datum::Number(number) => Given::Number(*number),
        Datum::Bool(truth) => Given::Bool(*truth),
        Datum::Point(point) => Given::Point([point.x, point.y]),
        Datum::Variant(name) => Given::Variant(name.to_string()),
        item => Given::Item(item.item().unwrap()),
    }
}
