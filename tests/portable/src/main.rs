//! With no arguments, succeeds if both runs give their golden hashes. With a save and a frame, takes
//! the run up there and prints the hash of the rest.

use portable::{FRAMES, GOLDEN, Run, together};
use std::error::Error;
use std::process::ExitCode;
use temperament_runtime::Save;

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let run = Run::stored()?;
    if let [save, frame] = std::env::args().skip(1).collect::<Vec<_>>().as_slice() {
        let frame = frame.parse()?;
        let mut world = run.empty_before(frame);
        world.load(&Save::from_ron(&std::fs::read_to_string(save)?)?)?;
        println!("{}", run.play(&mut world, frame..FRAMES)?);
        return Ok(ExitCode::SUCCESS);
    }
    let hash = run.play(&mut run.start()?, 0..FRAMES)?;
    let second = together::play(&mut together::start(&together::stored()?)?, 0..FRAMES)?;
    println!("{hash:#018x} {second:#018x}");
    Ok(if [hash, second] == [GOLDEN, together::GOLDEN] {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}
