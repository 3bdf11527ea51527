//! An edit that is undone leaves every value as it was, and dormant state doesn't pile up.

use super::{Game, program};
use proptest::prelude::*;
use proptest::sample::select;
use temperament::changes::Effect;
use temperament::{Key, Point, Save, Seed, Value, World};

const NAMES: [&str; 3] = ["a", "b", "c"];
const ROLES: [&str; 8] = ["", "input", "world", "field", "trait", "memory", "tank", "let"];
const TYPES: [&str; 8] = [
    ": 0..100 = 5",
    ": 0..100 = 50",
    ": 0..10",
    " = 20..30",
    ": bool",
    ": point",
    ": Mood",
    ": Other",
];
const MOODS: [&str; 4] = ["calm, wary, wild", "wild, calm", "wary", "wary, wild, calm, sly"];

/// Each name's role and type, the enum's name and variants, and the archetype's name.
#[derive(Clone, Debug)]
struct Draft([(&'static str, &'static str); 3], &'static str, &'static str, &'static str);

fn draft() -> impl Strategy<Value = Draft> {
    let values = proptest::array::uniform3((select(&ROLES[..]), select(&TYPES[..])));
    (values, select(&["Mood", "Temper"][..]), select(&MOODS[..]), select(&["A", "A", "A", "B"][..]))
        .prop_map(|(values, name, moods, archetype)| Draft(values, name, moods, archetype))
}

impl Draft {
    fn text(&self) -> String {
        let (mut top, mut fields, mut own) = (String::new(), String::new(), String::new());
        for (name, (role, ty)) in NAMES.iter().zip(self.0) {
            let ty = ty.replace("Mood", self.1);
            let ty = if role == "trait" { ty } else { ty.replace("20..30", "20") };
            match role {
                "input" | "world" => top += &format!("{role} {name}{ty}\n"),
                "field" => fields += &format!("{name}{ty}\n"),
                "trait" | "memory" => own += &format!("{role} {name}{ty}\n"),
                "tank" if ty == ": 0..10" => own += &format!("tank {name} {{ range 0..10 }}\n"),
                "tank" => own += &format!("tank {name} {{ start {} }}\n", ty.len()),
                "let" => own += &format!("let {name} = 1\n"),
                _ => {}
            }
        }
        let Draft(_, name, moods, archetype) = self;
        format!(
            "enum {name} {{ {moods} }}\nenum Other {{ far, near }}\n{top}sense s {{ z\n{fields} }}\n\
             archetype {archetype} {{\n{own}}}"
        )
    }
}

/// Gives each name whichever of these values it takes.
fn write(world: &mut World, key: u64, number: f64, variant: &str) {
    let agent = world.agent(Key(key)).unwrap();
    let variants = [variant, "near"].map(|name| world.variant(name).ok().map(Value::from));
    let values = [number.into(), true.into(), Point::new(number, 1.0).into()];
    let (sense, mut fields, mut row) = (world.sense("s").unwrap(), Vec::new(), Vec::new());
    for (name, value) in NAMES.iter().flat_map(|name| {
        values.into_iter().chain(variants.into_iter().flatten()).map(move |value| (name, value))
    }) {
        if let Ok(var) = world.var(name) {
            _ = world.set(agent, var, value).or_else(|_| world.set_world(var, value));
        } else if let Ok(field) = world.field(sense, name)
            && world.see(agent, sense, &[field], [(1, [value])]).is_ok()
        {
            fields.push(field);
            row.push(value);
        }
    }
    world.see(agent, sense, &fields, [(1, row)]).unwrap();
}

/// Every value of every agent, and the world's, by name.
fn values(world: &World) -> Vec<(String, Value)> {
    let mut all = Vec::new();
    for state in world.agents().map(|agent| world.state(agent).unwrap()) {
        let own = [state.inputs, state.traits, state.tanks, state.memories].into_iter().flatten();
        all.extend(own.map(|own| (own.name, own.value)));
        for (_, row) in &state.senses[0].items {
            let names = state.senses[0].fields.iter().map(|field| format!("s.{field}"));
            all.extend(names.zip(row.iter().copied()));
        }
    }
    for declared in world.program().schema().world_values {
        let value = world.get_world(world.var(&declared.name).unwrap()).unwrap();
        all.push((declared.name, value));
    }
    all
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn an_undone_edit_changes_no_value_but_those_reported_clamped(
        before in draft(),
        edited in draft(),
        number in select(&[5.0, 9.0, 70.0][..]),
        variant in select(&["calm", "wary", "wild"][..]),
        through_a_save: bool,
    ) {
        let original = program(&before.text());
        let mut world = World::new(&original, Seed(3));
        (0..3).for_each(|key| _ = world.spawn(before.3, Key(key)).unwrap());
        write(&mut world, 1, number, variant);
        let was = values(&world);

        let report = world.reload(&program(&edited.text()));
        if through_a_save {
            world.load(&Save::from_ron(&world.save().to_ron()).unwrap()).unwrap();
        }
        world.reload(&original);

        let now = values(&world);
        prop_assert_eq!(was.len(), now.len());
        let differing = was.iter().zip(&now).filter(|(was, now)| was != now);
        let mut differing: Vec<&str> = differing.map(|(was, _)| was.0.as_str()).collect();
        let clamped = report.state.iter().filter(|change| change.effect == Effect::Clamped);
        let mut counted: Vec<&str> = clamped.flat_map(|it| vec![it.name.as_str(); it.count]).collect();
        differing.sort_unstable();
        counted.sort_unstable();
        prop_assert_eq!(differing, counted, "{}\n{}", before.text(), edited.text());
    }
}

#[test]
fn a_value_that_loses_its_type_or_role_is_counted_and_comes_back() {
    let text = "enum Mood { calm, wild }\narchetype A {\nmemory gold = 1\nmemory mood: Mood }";
    for (from, to, reset) in [
        ("Mood", "Temper", "reset memory `mood` for 1 agent"),
        ("memory gold", "trait gold", "reset trait `gold` for 1 agent"),
        ("gold = 1", "gold: bool", "reset memory `gold` for 1 agent"),
    ] {
        let mut game = Game::new(text);
        let wild = game.world.variant("wild").unwrap();
        game.set("gold", 7.0);
        game.set("mood", wild);
        assert!(game.edit(&text.replace(from, to)).contains(reset));
        assert!(!game.edit(text).contains("reset"));
        assert_eq!((game.number("gold"), game.get("mood")), (7.0, wild.into()));
    }
}

#[test]
fn untouched_values_can_be_renamed_without_growing_the_save() {
    let text = |n: u32| {
        format!(
            "input i{n}\narchetype A {{\ntrait r{n} = 1..9\ntrait t{n} = 3\nmemory m{n} = 2\n\
             tank k{n} {{ start 10 }}\ntank v{n} {{ start r{n} }} }}"
        )
    };
    let mut game = Game::new(&text(10));
    (2..50).for_each(|key| _ = game.world.spawn("A", Key(key)).unwrap());
    let mut sizes = Vec::new();
    for n in 11..30 {
        game.edit(&text(n));
        let last = game.world.agent(Key(49)).unwrap();
        sizes.push(game.world.save_agent(last).unwrap().to_ron().matches("Number").count());
    }
    // Its six values, and the two that it alone had of those just removed.
    assert!(sizes.iter().all(|size| *size == 8), "{sizes:?}");
    assert_eq!(["k10", "t10", "m12"].map(|name| game.number(name)), [10.0, 3.0, 2.0]);

    game.set("k10", 44.0);
    game.edit(&text(10));
    assert_eq!(game.number("k10"), 44.0);
}
