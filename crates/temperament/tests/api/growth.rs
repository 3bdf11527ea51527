//! A large mod or crowd costs what it should, and one that is too large leaves the game running.

use std::fs;

use temperament::limits::{MAX_IR_BYTES, MAX_PROGRAM_BYTES, MAX_SOURCE_BYTES};
use temperament::recording::verify;
use temperament::{Key, Recorder, Seed, Source, World, compile_text};

/// A parent with 200 motives, and one-line heirs.
fn cast(heirs: usize) -> String {
    let motive = |n| format!("  motive m{n} {{ term nerve + {n}, do nap }}\n");
    let motives: String = (0..200).map(motive).collect();
    let members: Vec<_> = (0..200).map(|n| format!("m{n}")).collect();
    let heir = |n| format!("archetype H{n} extends Parent {{ trait nerve = {n} }}\n");
    format!(
        "action nap\narchetype Parent {{\n  trait nerve = 1\n{motives}  decide best {{ {} }}\n}}\n{}",
        members.join(", "),
        (0..heirs).map(heir).collect::<String>()
    )
}

#[test]
fn two_thousand_heirs_reload_and_record_at_the_cost_of_their_text() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().join("cast.npc");
    let recording = folder.path().join("game.jsonl");
    let size = || fs::metadata(&recording).unwrap().len() as usize;
    fs::write(&root, cast(0)).unwrap();
    let mut source = Source::load(&root).unwrap();
    let mut world = World::new(source.program(), Seed(1));
    let recorder = Recorder::to_file(&mut world, &recording).unwrap();
    let parent = size();

    fs::write(&root, cast(2000)).unwrap();
    assert!(source.reload(&mut world).is_loaded());
    let last = world.spawn("H1999", Key(1)).unwrap();
    assert_eq!(world.decide(last).unwrap().score(), 1999.0 + 199.0);
    recorder.stop(&mut world).unwrap();
    // The parent is there twice: before the reload, and after it.
    let heirs = size() - 2 * parent;
    assert!(heirs < 10 * (cast(2000).len() - cast(0).len()), "{heirs} bytes");
    assert_eq!(verify(&recording), Ok(1));
}

#[test]
fn a_mod_over_a_limit_is_refused_and_the_game_goes_on() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let cat = "action nap\narchetype Cat { decide best { nap } }";
    fs::create_dir(path("mods")).unwrap();
    fs::write(path("root.npc"), format!("import \"mods/\"\n{cat}")).unwrap();
    fs::write(path("built.ron"), compile_text("cat.npc", cat).unwrap().to_ron()).unwrap();
    let sources = ["root.npc", "built.ron"].map(|root| Source::load(path(root)).unwrap());

    let comment = format!("//{}", "x".repeat(MAX_SOURCE_BYTES - 2));
    for number in 0..=MAX_PROGRAM_BYTES / MAX_SOURCE_BYTES {
        fs::write(path(&format!("mods/{number}.npc")), &comment).unwrap();
    }
    fs::File::create(path("built.ron")).unwrap().set_len(MAX_IR_BYTES as u64 + 1).unwrap();
    for (mut source, limit) in sources.into_iter().zip([MAX_PROGRAM_BYTES, MAX_IR_BYTES]) {
        let mut world = World::new(source.program(), Seed(1));
        let cat = world.spawn("Cat", Key(1)).unwrap();
        let report = source.reload(&mut world);
        assert!(
            report.diagnostics()[0].message.contains(&format!("{} MiB", limit >> 20)),
            "{report}"
        );
        assert_eq!(world.decide(cat).unwrap().action(), world.action("nap").ok());
    }
}

#[test]
fn recording_a_crowd_and_its_load_holds_one_agent_at_a_time() {
    let text = "input a\ninput b\naction nap\narchetype Cat { tank joy { fill 1 per s }\ndecide best { nap } }";
    let program = compile_text("cat.npc", text).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let peaks = [200, 2000].map(|count| {
        let mut world = World::new(&program, Seed(1));
        (0..count).for_each(|key| _ = world.spawn("Cat", Key(key)).unwrap());
        let save = world.save();
        // To replace a file, a recorder first reads up to 64 KiB of it, whatever the crowd.
        let path = folder.path().join(format!("crowd-{count}.jsonl"));
        let mut recorder = None;
        let start =
            allocation_counter::measure(|| recorder = Recorder::to_file(&mut world, &path).ok());
        let mut recorder = recorder.unwrap();
        world.load(&save).unwrap();
        let load = allocation_counter::measure(|| recorder.record(&mut world).unwrap());
        let restored = crate::packing::unpacked(&path).matches("restore_agent").count();
        assert_eq!(restored as u64, 2 * count);
        start.bytes_max.max(load.bytes_max)
    });
    // A copy of an agent takes over 100 bytes.
    assert!(peaks[1] < peaks[0] + 20 * 1800, "{peaks:?}");
}
