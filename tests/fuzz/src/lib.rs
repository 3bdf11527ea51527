//! Each function takes any bytes, and must neither panic nor hang. `tests/fuzz/run` runs them.

use std::path::Path;
use std::sync::LazyLock;
use temperament::calls::{Answer, Call, recording::Reader};
use temperament::{Contract, Decisions, Entry, Key, Program, Save, Seed, Value, World};
use temperament_compiler::{FileId, MemoryFiles, Options, compile, format::format};
use temperament_tools::bindings;
use temperament_tools::script::{Limits, play};

const LIMITS: Limits = Limits { work: 100_000, steps: 200 };

static EVERYTHING: LazyLock<Program> = LazyLock::new(|| {
    Program::from_ron(include_str!("../../portable/fixtures/everything.v1.ron")).unwrap()
});

static TOGETHER: LazyLock<Program> = LazyLock::new(|| {
    Program::from_ron(include_str!("../../portable/fixtures/together.v2.ron")).unwrap()
});

/// Through check, fmt and a run.
pub fn source(bytes: &[u8]) {
    let mut files = MemoryFiles::default();
    files.insert("a.npc", bytes);
    check_and_run(&files);
    if let Some(tidy) =
        std::str::from_utf8(bytes).ok().and_then(|text| format(FileId(0), text).ok())
    {
        assert_eq!(format(FileId(0), &tidy).ok(), Some(tidy), "formatting isn't stable");
    }
}

/// As a rain table, and as a cast.
pub fn csv(bytes: &[u8]) {
    let mut files = MemoryFiles::default();
    files.insert(
        "a.npc",
        "event rocket_hit, fed\narchetype A {\n tank flee, hunt\n rain from \"rain.csv\"\n}\n",
    );
    files.insert("rain.csv", bytes);
    check_and_run(&files);
    cast(bytes);
}

fn cast(bytes: &[u8]) {
    let mut files = MemoryFiles::default();
    files.insert("a.npc", include_str!("../seeds/beast.npc"));
    files.insert("cast.csv", bytes);
    check_and_run(&files);
}

/// As RON, or as postcard, in which far more mutations get past the parser.
pub fn ir(bytes: &[u8]) {
    let program = match std::str::from_utf8(bytes) {
        Ok(text) if text.starts_with('(') => Program::from_ron(text).ok(),
        _ => postcard::from_bytes(bytes).ok().and_then(|ir| Program::from_ir(ir).ok()),
    };
    program.iter().for_each(run);
}

pub fn save(bytes: &[u8]) {
    let save = match std::str::from_utf8(bytes) {
        Ok(text) if text.starts_with('(') => Save::from_ron(text).ok(),
        _ => postcard::from_bytes(bytes).ok(),
    };
    let Some(save) = save else { return };
    for program in [&EVERYTHING, &TOGETHER] {
        let mut world = World::new(program, Seed(0));
        if world.load(&save).is_ok() || world.load_agent(&save).is_ok() {
            exercise(&mut world);
        }
    }
}

pub fn calls(bytes: &[u8]) {
    for program in [&EVERYTHING, &TOGETHER] {
        let lines = bytes.split(|byte| *byte == b'\n');
        make_calls(program, lines.filter_map(|line| Call::parse(line).ok()));
    }
}

pub fn recording(bytes: &[u8]) {
    if let Ok(reader) = Reader::new(bytes) {
        make_calls(&TOGETHER, reader.map_while(Result::ok).map(|it| it.1).take(2000));
    }
}

/// Through the check, and into each language.
pub fn contract(bytes: &[u8]) {
    let Ok(contract) = Contract::from_json(bytes) else { return };
    assert_eq!(Contract::from_json(contract.to_json().as_bytes()).as_ref(), Ok(&contract));
    _ = (contract.breaches(&EVERYTHING), contract.breaches(&TOGETHER));
    _ = (bindings::rust(&contract), bindings::csharp(&contract, "a"), bindings::c(&contract, "a"));
}

fn make_calls(program: &Program, calls: impl Iterator<Item = Call>) {
    let mut world = World::new(program, Seed(0));
    for call in calls {
        // These would take their paths from the fuzzer.
        if matches!(call, Call::Save { .. } | Call::Load { .. }) {
            continue;
        }
        let before = world.clone();
        let answer = call.apply(&mut world);
        assert!(!Answer::line(&answer).trim_end().contains('\n'));
        assert!(
            answer.is_ok() || world.save() == before.save(),
            "a refused call changed the world"
        );
    }
}

fn check_and_run(files: &MemoryFiles) {
    let compilation = compile(
        Path::new("a.npc"),
        files,
        Options { tests: true, lints: true, references: true, shares_always: true },
    );
    for diagnostic in &compilation.diagnostics {
        let shown = temperament::Diagnostic::new(diagnostic, &compilation.sources);
        assert!(
            !format!("{shown:#}").contains("IR is damaged"),
            "the compiler let a mistake through: {shown}"
        );
    }
    if let Some(program) = &compilation.program {
        compilation
            .scripts
            .iter()
            .take(4)
            .for_each(|script| _ = play(program, script, LIMITS, &mut ()));
        run(program);
    }
}

/// Also swaps it for another program and back, under running agents.
fn run(program: &Program) {
    let mut world = World::new(program, Seed(0));
    world.set_work_limit(LIMITS.work);
    // Hidden archetypes of tests, and names that aren't in NFC, may be refused.
    (0..3)
        .zip(program.archetypes().chain(program.archetypes()))
        .for_each(|(key, archetype)| _ = world.spawn(archetype, Key(key)));
    exercise(&mut world);
    world.reload(&EVERYTHING);
    world.reload(program);
    exercise(&mut world);
}

fn exercise(world: &mut World) {
    let (program, agents): (_, Vec<_>) =
        (world.program().clone(), world.agents().take(3).collect());
    world.keep_events(2);
    for agent in agents {
        for sense in &program.ir().senses {
            _ = world.sense(&sense.name).and_then(|sense| {
                world.see(agent, sense, &[], (1..4).map(|id| (id, [] as [Value; 0])))
            });
        }
        for event in &program.ir().events {
            _ = world.event(event).and_then(|event| world.emit(agent, event));
            _ = world.event(event).and_then(|event| world.emit_by(agent, event, 50.0, 2));
        }
        for entry in world.entries(agent).unwrap() {
            _ = world.explain(agent, entry).map(|explanation| explanation.to_string());
            _ = world.decide_in(agent, entry);
            if agent.key().0 % 2 == 0 {
                world.fail_in(agent, entry).unwrap();
            }
        }
    }
    for sense in &program.ir().senses {
        _ = world.sense(&sense.name).and_then(|sense| world.forget(sense, 1));
    }
    _ = world.advance(0.7);
    world.decide_all(Entry::DEFAULT, &mut Decisions::default()).unwrap();
    let save = postcard::to_allocvec(&world.save()).unwrap();
    world.load(&postcard::from_bytes(&save).expect("it wrote a save that it can't read")).unwrap();
}
