//! The tools without a disk or a terminal. What each one finds is tested through the command.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Mutex;

use temperament_compiler::{Compilation, MemoryFiles, Options, compile};
use temperament_tools::replay::{Audit, Playback};
use temperament_tools::script::Runner;
use temperament_tools::suite::Suite;
use temperament_tools::sweep::{Request, Swept, sweep};
use temperament_tools::{Error, Monitor, diff};

const WOLF: &str = "
action flee, wander
archetype Wolf {
  tank fear { start 70, leak 2 per s }
  motive flee { when fear > 50 }
  decide first { flee, fallback wander }
}
test \"at once\" { spawn Wolf, expect choice flee }
test \"a long walk\" { spawn Wolf, run 1000s, expect choice flee }
";

fn compiled(text: &str) -> Compilation {
    let options = Options { tests: true, ..Options::default() };
    compile(Path::new("wolf.npc"), &MemoryFiles::from_iter([("wolf.npc", text)]), options)
}

/// A wolf decides every second for 100 seconds.
fn recording() -> Vec<u8> {
    let start = r#"{"call": "recording", "version": 1}
                   {"call": "spawn", "agent": 1, "archetype": "Wolf"}"#;
    let second = r#"
                   {"call": "decide", "agent": 1}
                   {"call": "advance", "seconds": 1}"#;
    (start.to_owned() + &second.repeat(100)).into()
}

#[test]
fn files_in_memory_give_data() {
    let suite = Suite::gather(&["wolf.npc".into()], &MemoryFiles::from_iter([("wolf.npc", WOLF)]));
    let outcomes = suite.tests.iter().map(|it| Runner::default().play(&it.0, &it.1, &mut ()));
    let failures: Vec<_> = outcomes.map(|it| it.unwrap().failure.map(|it| it.message)).collect();
    assert_eq!(failures, [None, Some("the choice was `wander`".into())]);

    let wolf = compiled(WOLF);
    let program = wolf.program.as_ref().unwrap();
    let request = Request { first: "fear", ..Request::default() };
    let Ok(Swept::Mapped(swept)) = sweep(&wolf, program, request, Runner::default()) else {
        panic!("it has no map")
    };
    let [_, flees] = &swept.map.rows[0].stretches[..] else { panic!("not two choices") };
    assert_eq!(flees.start(&swept.map.across, true), "above fear 50");

    // Fear is above 50 for ten seconds, and above 60 for five.
    let braver = compiled(&WOLF.replace("> 50", "> 60")).program.unwrap();
    let comparison = diff::over_recording([program, &braver], &recording(), Monitor::default());
    assert_eq!(comparison.map(|it| (it.changed, it.decisions)), Ok((5, 100)));
}

#[test]
fn a_test_tells_how_far_it_is() {
    let wolf = compiled(WOLF);
    let told = Mutex::new(Vec::new());
    let note = |progress: temperament_tools::Progress<'_>| {
        assert_eq!(progress.task, "a long walk");
        told.lock().unwrap().extend(progress.played.zip(progress.share));
        ControlFlow::Continue(())
    };
    let runner = Runner { monitor: Monitor::new(&note), ..Runner::default() };
    runner.play(wolf.program.as_ref().unwrap(), &wolf.scripts[1], &mut ()).unwrap();
    let told = told.into_inner().unwrap();
    assert!(told.len() > 10 && told.is_sorted(), "{told:?}");
    assert!(told.iter().all(|(played, share)| (played / 1000.0 - share).abs() < 1e-12), "{told:?}");
}

#[test]
fn every_long_job_can_be_cancelled() {
    let monitor = Monitor::new(&|_| ControlFlow::Break(()));
    let runner = Runner { monitor, ..Runner::default() };
    let [old, new] = [WOLF, &WOLF.replace("> 50", "> 60")].map(compiled);
    let programs = [&old, &new].map(|it| it.program.as_ref().unwrap());
    let changes = programs[0].changes_to(programs[1]);
    let recording = recording();
    let errors = [
        runner.play(programs[0], &old.scripts[1], &mut ()).err(),
        sweep(&old, programs[0], Request { first: "fear", ..Request::default() }, runner).err(),
        Audit::of(Playback::open(programs[0], &recording, monitor).unwrap(), None).err(),
        diff::over_recording(programs, &recording, monitor).err(),
        diff::over_tests([&old, &new], runner).err(),
        diff::over_drawn_situations(programs, &changes, 1, 0, monitor).err(),
    ];
    assert_eq!(errors, [const { Some(Error::Cancelled) }; 6]);
}
