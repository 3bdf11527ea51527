//! Whatever a game does, its recording replays to the same decisions.

use std::fs;
use std::path::{Path, PathBuf};

use temperament::recording::{open, verify};
use temperament::{
    Column, Decisions, Entry, Key, Point, Program, Recorder, Seed, Value, World, compile_text,
};

const PACK: &str = "
enum Place { den, woods }
input health: 0..100 = 100
input place: Place
world day: bool
sense prey { position: point, plump: bool }
event bitten
action flee, wander, howl, chase(prey, point), say(Place)

archetype Wolf {
  trait nerve: 0..100 = 20..60
  memory last: point
  tank fear { leak 9 per s }
  window night { from 20:00, to 06:00 }
  rain {
    | event  | fear |
    | bitten |  70% |
  }
  motive flee { when fear > nerve, hold 1s, cooldown 2s }
  motive chase for p in prey {
    when health > 30 and place == woods
    term 1 / (1 + distance(p.position, last)) + quirk(p)
    do chase(p, p.position)
    remember last = p.position
  }
  motive howl { factor night, when not day }
  motive say { do say(place) }
  ratio idle { chase : howl : wander = 3 : 1 : 1 }
  decide first { flee, idle }
  decide best speech { say }
}";

struct Game {
    world: World,
    folder: tempfile::TempDir,
    decisions: u64,
}

fn program(text: &str) -> Program {
    compile_text("pack.npc", text).unwrap()
}

impl Game {
    fn new() -> Game {
        let mut world = World::new(&program(PACK), Seed(u64::MAX - 6));
        for key in [1, 2, u64::MAX] {
            world.spawn("Wolf", Key(key)).unwrap();
        }
        Game { world, folder: tempfile::tempdir().unwrap(), decisions: 0 }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn record_to(&mut self, name: &str) -> Recorder {
        let path = self.path(name);
        Recorder::to_file(&mut self.world, path).unwrap()
    }

    /// A quarter of a second, with every way to feed a world and to decide.
    fn frame(&mut self, frame: u64) -> temperament::Result<()> {
        let (world, wave) = (&mut self.world, (frame * 37 % 101) as f64);
        let (prey, agents) = (world.sense("prey")?, world.agents().collect::<Vec<_>>());
        let fields = [world.field(prey, "position")?];
        world
            .set_column(world.var("health")?, Column::Numbers(&[wave, 100.0 - wave, 0.1, 50.0]))?;
        world.set_world(world.var("day")?, frame % 16 < 8)?;
        world.set_time(frame as f64 * 4000.0)?;
        world.set_day(frame as f64)?;
        for &agent in &agents {
            world.set(agent, world.var("place")?, world.variant("woods")?)?;
            let at = |x: f64| [Value::Point(Point::new(x / 3.0, 1.0))];
            world.see(agent, prey, &fields, [(u64::MAX - 1, at(wave)), (7, at(50.0))])?;
        }
        if frame.is_multiple_of(9) {
            world.emit_amount(agents[0], world.event("bitten")?, wave)?;
        }
        let early = world.evaluate(agents[0], Entry::DEFAULT)?;
        world.advance_agent(agents[1], 0.1)?;
        drop(world.split(2, 0.25)?);
        let committed = world.commit(early)?;
        let mut crowd = Decisions::default();
        world.decide_all(Entry::DEFAULT, &mut crowd)?;
        world.decide_in(agents[1], world.entry("speech")?)?;
        match (frame % 5, committed.ticket()) {
            (0, Some(ticket)) => _ = world.fail(agents[0], ticket)?,
            (1, _) => world.finish_in(agents[1], Entry::DEFAULT)?,
            _ => {}
        }
        self.decisions += 2 + agents.len() as u64;
        Ok(())
    }

    fn play(&mut self, frames: std::ops::Range<u64>, recorder: &mut Recorder) {
        for frame in frames {
            self.frame(frame).unwrap();
            recorder.record(&mut self.world).unwrap();
        }
    }
}

fn read(path: &Path) -> temperament::calls::recording::Reader<impl std::io::BufRead + use<>> {
    let mut reader = open(path).unwrap();
    reader.by_ref().for_each(|call| _ = call.unwrap());
    reader
}

#[test]
fn reloads_loads_and_rollbacks_replay_exactly() {
    let mut game = Game::new();
    game.frame(0).unwrap();
    game.decisions = 0;
    let mut recorder = game.record_to("a.jsonl");
    game.play(1..20, &mut recorder);
    let (save, rollback) = (game.world.save(), game.world.clone());

    game.world.reload(&program(&PACK.replace("3 : 1 : 1", "1 : 1 : 9").replace("fear", "dread")));
    game.play(20..40, &mut recorder);
    let away = game.world.agent(Key(2)).unwrap();
    let streamed = game.world.save_agent(away).unwrap();
    game.world.despawn(away).unwrap();
    game.world.spawn("Wolf", Key(4)).unwrap();
    game.play(40..45, &mut recorder);
    game.world.load_agent(&streamed).unwrap();
    game.play(45..50, &mut recorder);

    // Both in one frame: the save is written down as the program of that moment took it.
    game.world.load(&save).unwrap();
    game.frame(50).unwrap();
    game.world.reload(&program(&PACK.replace("20..60", "0..5")));
    game.play(51..60, &mut recorder);
    game.world = rollback;
    recorder.record(&mut game.world).unwrap();
    game.play(60..70, &mut recorder);
    recorder.stop(&mut game.world).unwrap();

    assert_eq!(verify(game.path("a.jsonl")), Ok(game.decisions));
    assert_eq!(read(&game.path("a.jsonl")).cut_after(), None);
    assert!(!game.world.is_followed());
}

#[test]
fn a_buffer_keeps_the_last_stretch_within_its_budget() {
    const BUDGET: u64 = 100_000;
    let mut game = Game::new();
    let mut recorder = Recorder::buffered(&mut game.world, BUDGET as usize);
    for round in 0..6 {
        game.play(round * 53..(round + 1) * 53, &mut recorder);
        game.world.reload(&program(&PACK.replace("70%", &format!("{round}5%"))));
        let path = game.path("last.jsonl");
        recorder.save(&mut game.world, &path).unwrap();

        let size = fs::metadata(&path).unwrap().len();
        assert!((BUDGET / 2..=BUDGET).contains(&size), "{size} bytes in round {round}");
        assert!((50..game.decisions).contains(&verify(&path).unwrap()));
        assert_eq!(read(&path).elapsed(), (round + 1) as f64 * 53.0 * 0.25);
    }
}

#[test]
fn values_at_spawn_skipped_agents_and_a_subset_replay() {
    let mut game = Game::new();
    game.world.reload(&program(&PACK.replace("leak 9 per s", "start nerve * 2")));
    let recorder = game.record_to("a.jsonl");
    let world = &mut game.world;
    let [nerve, fear] = ["nerve", "fear"].map(|name| world.var(name).unwrap());
    let cub = world.spawn_with("Wolf", Key(9), &[(nerve, Value::Number(7.0))]).unwrap();
    assert_eq!(world.get(cub, fear).unwrap(), Value::Number(14.0));
    let fears = Column::Floats(&[99.5, 0.1, 99.5, f32::NAN]);
    assert_eq!(world.set_columns_or_skip(&[(fear, fears)]).unwrap()[0].0, cub);
    let first = world.agent(Key(1)).unwrap();
    world.decide_some(&[cub, first], Entry::DEFAULT, &mut Decisions::default()).unwrap();
    recorder.stop(world).unwrap();

    let path = game.path("a.jsonl");
    assert!(fs::read_to_string(&path).unwrap().contains(r#""values":{"nerve":7.0}"#));
    assert_eq!(verify(path), Ok(2));
}

#[test]
fn two_recorders_on_one_world_both_get_every_call() {
    let mut game = Game::new();
    let mut file = game.record_to("all.jsonl");
    game.play(0..2, &mut file);
    let mut buffer = Recorder::buffered(&mut game.world, 1 << 20);
    for frame in 2..6 {
        game.play(frame..frame + 1, if frame % 2 == 0 { &mut file } else { &mut buffer });
    }
    file.stop(&mut game.world).unwrap();
    game.play(6..7, &mut buffer);
    let last = game.path("last.jsonl");
    buffer.save(&mut game.world, &last).unwrap();
    // A frame makes five decisions.
    assert_eq!((verify(game.path("all.jsonl")), verify(last)), (Ok(6 * 5), Ok(5 * 5)));
}

#[test]
fn a_file_recorder_saves_a_copy_and_goes_on() {
    let mut game = Game::new();
    let mut recorder = game.record_to("all.jsonl");
    game.play(0..3, &mut recorder);
    let copy = game.path("copy.jsonl");
    recorder.save(&mut game.world, &copy).unwrap();
    for refused in [game.path("no/folder.jsonl"), game.path("all.jsonl")] {
        assert!(recorder.save(&mut game.world, refused).is_err());
    }
    game.play(3..5, &mut recorder);
    drop(recorder);
    assert_eq!((verify(&copy), verify(game.path("all.jsonl"))), (Ok(3 * 5), Ok(5 * 5)));
    assert_eq!(read(&game.path("all.jsonl")).cut_after(), None);
}

#[test]
fn a_recording_cut_anywhere_replays_up_to_the_cut() {
    let mut game = Game::new();
    let mut recorder = game.record_to("a.jsonl");
    game.play(0..4, &mut recorder);
    std::mem::forget(recorder);
    let whole = fs::read_to_string(game.path("a.jsonl")).unwrap();
    for length in (40..whole.len()).step_by(487).chain([whole.len()]) {
        fs::write(game.path("cut.jsonl"), &whole[..length]).unwrap();
        let lines: Vec<_> = whole.lines().zip(whole[..length].lines()).collect();
        let kept: Vec<_> = lines.iter().filter(|(all, part)| all == part).collect();
        let decisions = kept.iter().filter(|(line, _)| line.contains("\"result\"")).count();
        assert_eq!(verify(game.path("cut.jsonl")), Ok(decisions as u64));
        assert_eq!(read(&game.path("cut.jsonl")).cut_after(), Some(kept.len() as u64));
    }
}

#[test]
fn a_damaged_or_newer_recording_is_refused_with_its_cause() {
    let mut game = Game::new();
    let mut recorder = game.record_to("a.jsonl");
    game.play(0..2, &mut recorder);
    drop(recorder);
    let whole = fs::read_to_string(game.path("a.jsonl")).unwrap();
    let edited = |from: &str, to: &str| whole.replacen(from, to, 1);
    for (text, cause) in [
        (edited(r#""version":2"#, r#""version":3,"more":0"#), "version 3, from a newer release"),
        (edited(r#""version":2"#, r#""version":0"#), "version 0"),
        (edited(r#""restore","#, r#""restore",,"#), "damaged at line 3: the line is not JSON"),
        (edited("(version:2,files", "(version:9,files"), "line 2: can't read the IR"),
        (edited("seed:", "sed:"), "line 3: can't read the save"),
        (edited("broken_holds", "holds"), "the proposal is damaged"),
        (edited(r#""changed":true"#, r#""changed":false"#), "recorded"),
        (edited(r#"{"call":"end"}"#, r#"{"call":"load","path":"a"}"#), "can't read other files"),
        (whole.repeat(2), "goes on after its `end`"),
        (PACK.into(), "it isn't a recording"),
        (String::new(), "it is empty"),
    ] {
        fs::write(game.path("bad.jsonl"), text).unwrap();
        let error = verify(game.path("bad.jsonl")).unwrap_err();
        assert!(error.contains(cause), "{cause}: {error}");
    }
}

#[test]
fn a_recording_of_format_version_1_still_replays() {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/recording-1.jsonl");
    let decisions = fs::read_to_string(&fixture).unwrap().matches("\"result\"").count();
    assert_eq!((verify(&fixture), decisions), (Ok(60), 60));
}

#[test]
fn a_dropped_recorder_leaves_the_world_keeping_nothing() {
    let mut game = Game::new();
    let mut recorder = Recorder::buffered(&mut game.world, 1 << 20);
    game.play(0..3, &mut recorder);
    game.frame(3).unwrap();
    assert!(game.world.is_followed());
    drop(recorder);
    game.frame(4).unwrap();
    assert!(!game.world.is_followed());
}
