//! Loading without a watcher, from disk and from memory, and the errors that it gives.

use std::path::PathBuf;

use temperament::{Key, MemoryFiles, Seed, Severity, Source, World, compile_text};

use crate::game::{Game, WOLF, text};

#[test]
fn a_loaded_source_changes_only_when_asked() {
    let mut game = Game::start(|_| {}, |root| Source::load(root).unwrap());
    game.write(WOLF, text(WOLF, 1));
    game.assert_quiet();
    assert!(game.source.reload(&mut game.world).is_loaded());
    game.write(WOLF, "archetype Wolf {");
    assert!(game.source.reload(&mut game.world).changes().is_none());
    assert_eq!(game.number("version"), 1.0);
    game.assert_nothing_lost();
}

#[test]
fn a_report_names_the_setting_with_both_values_and_counts_what_was_clamped() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("wolf.npc");
    let wolf = "input health: 0..100 = 40\narchetype Wolf { tank fear { halflife 20s } }";
    std::fs::write(&path, wolf).unwrap();
    let mut source = Source::load(&path).unwrap();
    let mut world = World::new(source.program(), Seed(0));
    let agent = world.spawn("Wolf", Key(1)).unwrap();
    world.set(agent, world.var("health").unwrap(), 90.0).unwrap();

    std::fs::write(&path, wolf.replace("20s", "30s").replace("100", "50")).unwrap();
    let report = source.reload(&mut world).to_string();
    for line in
        ["changed tank `fear` in Wolf: halflife 20s -> 30s", "clamped input `health` for 1 agent"]
    {
        assert!(report.contains(&format!("\n  {line}")), "{report}");
    }
}

#[test]
fn what_a_game_holds_can_cross_threads() {
    fn crosses<T: Send + Sync + 'static>(_: &T) {}
    let mut game = Game::start(|_| {}, |root| Source::watch(root).unwrap());
    crosses(&game.source);
    let report = game.source.reload(&mut game.world);
    crosses(&report);
    assert!(std::thread::spawn(move || report.is_loaded()).join().unwrap());
}

#[test]
fn memory_files_say_what_is_still_needed() {
    let paths = |paths: &[&str]| paths.iter().map(PathBuf::from).collect::<Vec<_>>();
    let mut files = MemoryFiles::new();
    files.insert("ai/root.npc", "import \"../words.npc\"\nimport \"pack/\"");
    let built = files.compile("ai/root.npc");
    assert!(built.program.is_err());
    assert_eq!(built.files, paths(&["ai/root.npc"]));
    assert_eq!((built.missing, built.folders), (paths(&["words.npc"]), paths(&["ai/pack"])));

    files.insert("words.npc", "action howl");
    files.insert_folder("ai/pack");
    assert_eq!(files.compile("ai/root.npc").program.unwrap().archetypes().count(), 0);
    files.insert("ai/pack/wolf.npc", "archetype Wolf { decide first { howl } }");
    let built = files.compile("ai/root.npc");
    assert!(built.program.unwrap().archetypes().eq(["Wolf"]));
    assert_eq!((built.files.len(), built.missing.len()), (3, 0));
}

#[test]
fn an_error_carries_its_place_its_line_and_its_help() {
    let error = compile_text("a.npc", "const 狼 = 1\nconst fear = 2\nconst b = 狼 + feer\n");
    let error = error.map(drop).unwrap_err();
    let [found] = error.diagnostics() else { panic!("{error}") };
    assert_eq!((found.severity, found.file.as_str()), (Severity::Error, "a.npc"));
    assert_eq!((found.line, found.column, found.end_line, found.end_column), (3, 15, 3, 19));
    let printed = error.to_string();
    let lines: Vec<_> = printed.lines().collect();
    assert!(lines[0].starts_with("a.npc:3:15: error[unknown-name]: "), "{printed}");
    // The wolf is two columns wide.
    assert_eq!(lines[1..3], ["  | const b = 狼 + feer", "  |                ^^^^"]);
    assert_eq!(lines[3], "  help: did you mean `fear`?");
}

#[test]
fn a_long_line_is_clipped_and_a_long_list_is_cut() {
    let names: Vec<_> = (0..500).map(|index| format!("unknown_{index}")).collect();
    let error = compile_text("a.npc", &format!("const a = {}", names.join(" + ")));
    let error = error.map(drop).unwrap_err();
    assert_eq!(error.diagnostics().len(), 500);
    let middle = error.diagnostics()[250].source_line();
    assert!(middle.starts_with('…') && middle.contains("unknown_250") && middle.len() < 250);
    assert!(error.to_string().ends_with("and 480 more"));
}

#[test]
fn miette_can_draw_an_error() {
    let error = compile_text("a.npc", "\nconst b = feer\n").map(drop).unwrap_err();
    let mut drawn = String::new();
    let handler = miette::NarratableReportHandler::new();
    handler.render_report(&mut drawn, &error.diagnostics()[0]).unwrap();
    for part in ["unknown-name", "snippet line 2: const b = feer", "columns 11 to 14"] {
        assert!(drawn.contains(part), "{drawn}");
    }
}
