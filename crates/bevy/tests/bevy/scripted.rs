//! The games of `tests/engines`, played through components and messages.

#[path = "../../../../tests/engines/script.rs"]
mod script;

use std::collections::BTreeMap;

use bevy_asset::Handle;
use bevy_ecs::entity::Entity;
use bevy_temperament::prelude::*;
use script::{Call, ENTRIES, FIELDS, GAMES, Given, Question, Reply, SEED};

use crate::game::{Game, Turn};

#[test]
fn bevy_plays_the_scripted_games() {
    GAMES.into_iter().for_each(play);
}

fn play(name: &str) {
    let plugin = TemperamentPlugin::new(Turn).with_seed(SEED);
    let mut game = Game::with(plugin, &[("game.npc", &script::read(name, "game.npc"))]);
    let behavior = game.loaded("game.npc");
    let (mut entities, mut played) = (BTreeMap::new(), String::new());
    for call in script::calls(name) {
        let current = |key| Some((entities[&key], game.choices(entities[&key]).main().ticket()?));
        match call {
            Call::Edit => {
                game.write("game.npc", &script::read(name, "edited.npc"));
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
            Call::Near(key, sense, items) => {
                let items = items.into_iter().map(|(id, distance)| (id, [distance]));
                game.senses(entities[&key]).see(&sense, ["distance"], items);
            }
            Call::EmitBy(key, event, amount, source) => {
                game.send(Emit::new(entities[&key], event).with_amount(amount).by(source))
            }
            Call::SetLevel(key, tank, item, level) => {
                game.send(SetLevel::new(entities[&key], tank, item, level))
            }
            Call::Forget(sense, item) => game.send(Forget::new(sense, item)),
            Call::Ask(question) => played += &ask(&game, &behavior, &entities, question).line(),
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
    script::assert_same_decisions(name, &played);
}

fn ask(
    game: &Game,
    behavior: &Handle<Behavior>,
    entities: &BTreeMap<u64, Entity>,
    question: Question,
) -> Reply {
    let worlds = game.worlds();
    match question {
        Question::Level(key, tank, item) => {
            Reply::Level(worlds.level(entities[&key], &tank, item).unwrap())
        }
        Question::Memory(key, name) => {
            let (world, agent) = worlds.agent(entities[&key]).unwrap();
            Reply::Memory(world.get(agent, world.var(&name).unwrap()).unwrap().item())
        }
        Question::Claims(item, variant) => {
            let item = item.as_ref().map(|(sense, id)| (sense.as_str(), (*id).into()));
            let holders = worlds.claims(behavior, item, variant.as_deref()).unwrap();
            Reply::Claims(holders.iter().map(|it| worlds.agent(*it).unwrap().1.key().0).collect())
        }
        Question::Stage(key) => {
            let stage = game.choices(entities[&key]).main().stage();
            Reply::Stage(
                stage.map(|it| (it.index, it.count, it.after.map(|why| format!("{why:?}")))),
            )
        }
    }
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
        Given::Nothing => Datum::Nothing,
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
