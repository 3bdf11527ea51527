//! The recorded run gives the same bits from source, from stored IR, and across a save.

use portable::{EDITED, FRAMES, GOLDEN, Run, together};
use rand::{RngExt, SeedableRng};
use std::process::Command;
use temperament::{Program, Save, compile_text};

/// The frame before which the stored saves were made.
const SAVED_AT: u64 = EDITED.start + 9;

fn fixture(name: &str) -> String {
    std::fs::read_to_string(format!("fixtures/{name}")).unwrap()
}

#[test]
fn source_and_stored_ir_give_the_golden_hash() {
    let compile = |text| compile_text("everything.npc", text).unwrap();
    let fresh = Run(
        compile(include_str!("../fixtures/everything.npc")),
        compile(include_str!("../fixtures/edited.npc")),
    );
    let version_2 = Run(Program::from_ron(&fixture("everything.v2.ron")).unwrap(), fresh.1.clone());
    for run in [Run::stored().unwrap(), version_2, fresh] {
        assert_eq!(run.play(&mut run.start().unwrap(), 0..FRAMES), Ok(GOLDEN));
    }
}

#[test]
fn saved_at_any_frame_it_continues_in_a_new_process() {
    let (run, folder) = (Run::stored().unwrap(), tempfile::tempdir().unwrap());
    let mut random = rand_xoshiro::SplitMix64::seed_from_u64(1);
    let (mut world, mut frame) = (run.start().unwrap(), 0);
    while frame + 30 < FRAMES {
        let next = frame + random.random_range(1..30);
        run.play(&mut world, frame..next).unwrap();
        frame = next;
        let path = folder.path().join("save.ron");
        world.save().write_ron(std::fs::File::create(&path).unwrap()).unwrap();
        assert_eq!(std::fs::read_to_string(&path).unwrap(), world.save().to_ron());
        let output = Command::new(env!("CARGO_BIN_EXE_portable"))
            .arg(path)
            .arg(frame.to_string())
            .output()
            .unwrap();
        let rest = run.play(&mut world.clone(), frame..FRAMES).unwrap();
        assert_eq!(
            String::from_utf8_lossy(&output.stdout).trim(),
            rest.to_string(),
            "frame {frame}: {output:?}"
        );
    }
    let mut unbroken = run.start().unwrap();
    run.play(&mut unbroken, 0..frame).unwrap();
    assert_eq!(run.play(&mut world.clone(), frame..FRAMES), run.play(&mut unbroken, frame..FRAMES));
}

#[test]
fn saves_of_every_format_version_open_whole() {
    let run = Run::stored().unwrap();
    let mut unbroken = run.start().unwrap();
    run.play(&mut unbroken, 0..SAVED_AT).unwrap();
    let rest = run.play(&mut unbroken, SAVED_AT..FRAMES);

    let saves = [1, 2].into_iter().flat_map(|version| {
        let as_text = Save::from_ron(&fixture(&format!("save.v{version}.ron"))).unwrap();
        let bytes = std::fs::read(format!("fixtures/save.v{version}.postcard")).unwrap();
        [as_text, postcard::from_bytes(&bytes).unwrap()]
    });
    for save in saves {
        let mut world = run.empty_before(SAVED_AT);
        world.load(&save).unwrap();
        assert_eq!(run.play(&mut world, SAVED_AT..FRAMES), rest);
    }
}

#[test]
fn agents_together_give_their_golden_hash_and_continue_from_stored_saves() {
    let fresh = compile_text("together.npc", include_str!("../fixtures/together.npc")).unwrap();

    let stored = together::stored().unwrap();
    for program in [&stored, &fresh] {
        let hash = together::play(&mut together::start(program).unwrap(), 0..FRAMES);
        assert_eq!(hash, Ok(together::GOLDEN));
    }

    let mut unbroken = together::start(&stored).unwrap();
    together::play(&mut unbroken, 0..SAVED_AT).unwrap();
    let rest = together::play(&mut unbroken, SAVED_AT..FRAMES);
    let text = fixture("together-save.v2.ron");
    let packed: String = text.split_whitespace().collect();
    for part in ["messages:[(", "stage:Some", "notes:{\"sleep\"", "levels:{\"people\"", "Memory("] {
        assert!(packed.contains(part), "no {part}");
    }
    let bytes = std::fs::read("fixtures/together-save.v2.postcard").unwrap();
    for save in [Save::from_ron(&text).unwrap(), postcard::from_bytes(&bytes).unwrap()] {
        let mut world = together::start(&stored).unwrap();
        world.load(&save).unwrap();
        assert_eq!(together::play(&mut world, SAVED_AT..FRAMES), rest);
    }
}
