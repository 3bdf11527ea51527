//! Loading, and edits to the files of a running app.

use std::fs;

use bevy_ecs::prelude::*;
use bevy_temperament::prelude::*;

use crate::game::{Game, WOLF, logged};

/// An archetype that always does this action.
fn doing(archetype: &str, action: &str) -> String {
    format!("action {action}\narchetype {archetype} {{ decide first {{ {action} }} }}\n")
}

#[test]
fn an_edit_keeps_the_state_and_is_reported_once() {
    let mut game = Game::new(&[("kept.npc", WOLF)]);
    let wolf = game.wolf("kept.npc");
    game.send(Emit::new(wolf, "bitten"));
    game.until_action(wolf, "flee");

    game.write("kept.npc", &WOLF.replace("fear > 50", "fear > 80"));
    let mut reloads = Vec::new();
    game.until("reload", |game| {
        reloads = game.heard::<Reloaded>();
        !reloads.is_empty()
    });
    game.linger(|game| reloads.extend(game.heard::<Reloaded>()));
    game.tick();
    assert_eq!((game.action(wolf), game.number(wolf, "fear")), (Some("wander"), 70.0));
    assert_eq!(reloads.len(), 1);
    assert!(reloads[0].changes.changed[0].contains("flee"));
    assert_eq!(logged("INFO kept.npc reloaded").len(), 1);
}

#[test]
fn a_broken_import_leaves_the_last_program_until_it_is_fixed() {
    let root = "import \"../parts/brittle.npc\"";
    let mut game = Game::new(&[("npcs/root.npc", root), ("parts/brittle.npc", WOLF)]);
    let wolf = game.wolf("npcs/root.npc");
    game.write("parts/brittle.npc", &WOLF.replace("when fear", "when feer"));
    assert_eq!(game.until_broken().diagnostics[0].code, "unknown-name");
    game.linger(|game| assert!(game.heard::<NotReloaded>().is_empty()));
    let errors = logged("parts/brittle.npc:10:22: error[unknown-name]");
    assert!(errors.len() == 1 && errors[0].starts_with("ERROR npcs/root.npc not reloaded"));
    fs::remove_file(game.path("parts/brittle.npc")).unwrap();
    assert_eq!(game.until_broken().diagnostics[0].code, "missing-file");
    game.send(Emit::new(wolf, "bitten"));
    game.tick();
    assert_eq!(game.action(wolf), Some("flee"));

    game.write("parts/brittle.npc", &WOLF.replace("flee", "howl"));
    game.until_action(wolf, "howl");
    assert_eq!(game.number(wolf, "fear"), 70.0);
}

#[test]
fn a_first_load_recovers_from_a_missing_root_and_a_missing_then_broken_import() {
    let mut game = Game::new(&[("other.txt", "")]);
    let npc = Npc::new(game.load("root.npc"), "Wolf");
    let wolf = game.spawn(npc);
    game.send(Emit::new(wolf, "bitten"));
    game.until_failure("root.npc");
    game.write("root.npc", "import \"new/wolf.npc\"");
    game.until_failure("error[missing-file]");
    game.write("new/wolf.npc", "archetype Wolf {");
    game.until_failure("new/wolf.npc:1");
    game.until("log", |_| logged("new/wolf.npc:1").iter().any(|it| it.starts_with("ERROR")));
    game.tick();
    assert_eq!(game.action(wolf), None);
    game.write("new/wolf.npc", WOLF);
    // The bite has waited for it.
    game.until_action(wolf, "flee");
}

#[test]
fn two_loaded_files_may_import_each_other() {
    let text =
        |other, archetype, action| format!("import \"{other}\"\n{}", doing(archetype, action));
    let (a, b) = (text("b.npc", "Wolf", "howl"), text("a.npc", "Fox", "bark"));
    let mut game = Game::new(&[("a.npc", &a), ("b.npc", &b)]);
    let wolves = [game.wolf("a.npc"), game.wolf("b.npc")];
    for action in ["growl", "sleep"] {
        game.write("a.npc", &text("b.npc", "Wolf", action));
        wolves.into_iter().for_each(|wolf| game.until_action(wolf, action));
    }
}

#[test]
fn files_join_and_leave_an_imported_folder() {
    for import in ["import \"pack/\"", "import \"pack\""] {
        let mut game = Game::new(&[("root.npc", import), ("pack/wolf.npc", WOLF)]);
        let npc = Npc::new(game.loaded("root.npc"), "Fox");
        let fox = game.spawn(npc);
        game.tick();
        game.write("pack/fox.npc", &doing("Fox", "bark"));
        game.until_action(fox, "bark");

        game.heard::<Decided>();
        fs::remove_file(game.path("pack/fox.npc")).unwrap();
        game.until("reload", |game| {
            game.heard::<Reloaded>().iter().any(|it| !it.changes.removed.is_empty())
        });
        game.tick();
        let decided = game.heard::<Decided>();
        assert_eq!((game.action(fox), decided.len(), decided[0].ended[0].0), (None, 1, 1));
    }
}

#[test]
fn a_root_may_import_its_own_folder() {
    let mut game = Game::new(&[("root.npc", "import \"./\""), ("wolf.npc", WOLF)]);
    let wolf = game.wolf("root.npc");
    assert_eq!(game.action(wolf), Some("wander"));
}

#[test]
fn a_table_that_is_saved_by_renaming_reloads() {
    let text = "event bitten\naction nap\narchetype Wolf {\n tank fear\n rain from \"rain.csv\"\n decide first { nap }\n}";
    let mut game = Game::new(&[("wolf.npc", text), ("rain.csv", "event,fear\nbitten,70%\n")]);
    let wolf = game.wolf("wolf.npc");
    game.write("rain.tmp", "event,fear\nbitten,25%\n");
    fs::rename(game.path("rain.tmp"), game.path("rain.csv")).unwrap();
    game.until("reload", |game| !game.heard::<Reloaded>().is_empty());
    game.send(Emit::new(wolf, "bitten").with_amount(40));
    game.tick();
    assert_eq!(game.number(wolf, "fear"), 10.0);
}

#[test]
fn a_file_that_has_become_empty_is_a_save_in_progress() {
    let mut game = Game::new(&[("wolf.npc", WOLF)]);
    let wolf = game.wolf("wolf.npc");
    game.write("wolf.npc", "");
    game.linger(|game| {
        assert!(game.heard::<Reloaded>().is_empty());
        assert!(game.heard::<NotReloaded>().is_empty());
    });
    game.write("wolf.npc", &doing("Wolf", "howl"));
    game.until_action(wolf, "howl");
}

#[test]
fn built_ir_loads_and_reloads() {
    let ir = |action| temperament::compile_text("w.npc", &doing("Wolf", action)).unwrap().to_ron();
    let mut game = Game::new(&[("built.ron", &ir("howl"))]);
    let wolf = game.wolf("built.ron");
    assert_eq!(game.action(wolf), Some("howl"));
    game.write("built.ron", &ir("sleep")[..40]);
    assert!(game.until_broken().text.contains("IR"));
    game.linger(|game| assert!(game.heard::<NotReloaded>().is_empty()));
    game.write("built.ron", &ir("sleep"));
    game.until_action(wolf, "sleep");
}

#[test]
fn an_import_stays_inside_the_assets_folder() {
    let mut game = Game::new(&[("root.npc", "import \"../wolf.npc\""), ("../wolf.npc", WOLF)]);
    let _behavior = game.load("root.npc");
    game.until_failure("outside the assets folder");
}

#[test]
fn the_game_can_hold_a_reload_back() {
    #[derive(Resource)]
    struct BetweenFights;

    let mut game = Game::new(&[("wolf.npc", WOLF)]);
    let gate = NpcSystems::Reload.run_if(resource_exists::<BetweenFights>);
    game.app.configure_sets(bevy_app::PreUpdate, gate);
    let wolf = game.wolf("wolf.npc");
    game.write("wolf.npc", &doing("Wolf", "howl"));
    game.linger(|game| assert!(game.heard::<Reloaded>().is_empty()));
    game.app.insert_resource(BetweenFights);
    game.until_action(wolf, "howl");
}

#[test]
fn a_refused_input_is_logged_once_and_arrives_when_an_edit_declares_it() {
    let mut game = Game::new(&[("wolf.npc", WOLF)]);
    let wolves = [game.wolf("wolf.npc"), game.wolf("wolf.npc")];
    for wolf in wolves {
        game.inputs(wolf).set("thirst", 42);
        game.tick();
    }
    assert_eq!(logged("`thirst`").len(), 1);
    game.write("wolf.npc", &format!("input thirst\n{WOLF}"));
    game.until("reload", |game| !game.heard::<Reloaded>().is_empty());
    game.tick();
    assert_eq!(wolves.map(|wolf| game.number(wolf, "thirst")), [42.0; 2]);
}

#[test]
fn a_mod_over_the_size_limit_leaves_the_game_running() {
    let root = format!("import \"mods/\"\n{WOLF}");
    let mut game = Game::new(&[("wolf.npc", &root), ("mods/empty.npc", "")]);
    let wolf = game.wolf("wolf.npc");
    // Four are at the limit. They arrive at once, as a folder.
    for number in 0..5 {
        game.write(&format!("huge/{number}.npc"), &"\n".repeat(16 << 20));
    }
    game.write("wolf.npc", &root.replace("mods/", "huge/"));
    assert!(game.until_broken().text.contains("64 MiB"));
    game.tick();
    assert_eq!(game.action(wolf), Some("wander"));
}

#[test]
fn an_edit_that_would_break_the_contract_is_refused() {
    let contract =
        r#"{ "version": 1, "inputs": { "health": "number" }, "allows_other_actions": true }"#;
    let plugin = TemperamentPlugin::new(crate::game::Turn).with_contract("bound.npc", contract);
    let mut game = Game::with(plugin, &[("bound.npc", WOLF)]);
    let wolf = game.wolf("bound.npc");
    game.write("bound.npc", &WOLF.replace("health", "life"));
    let refused = game.until_broken();
    assert_eq!(
        (&*refused.diagnostics[0].code, refused.diagnostics[0].line),
        ("broken-contract", 1)
    );
    assert_eq!(game.number(wolf, "health"), 100.0);
}
