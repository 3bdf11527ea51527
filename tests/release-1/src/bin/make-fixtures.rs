//! Writes the fixtures into a folder. Only release 1 may run this; `remake` sees to that.

use release_1::game::{self, FRAMES, Game, SAVED_AT, STREAMED};
use release_1::{Result, commands, tour};
use std::fs::write;
use std::path::PathBuf;

fn main() -> Result<()> {
    let folder = PathBuf::from(std::env::args().nth(1).ok_or("name the folder to write in")?);
    let mut all = Game::from_source("all.npc")?;
    write(folder.join("all.v1.ron"), all.world.program().to_ron())?;
    let mut trace = all.play(0..SAVED_AT)?;
    let agent = all.world.save_agent(all.world.agent(STREAMED)?)?;
    for (name, save) in [("world", all.world.save()), ("agent", agent)] {
        write(folder.join(format!("{name}.v1.ron")), save.to_ron())?;
        let bytes = postcard::to_allocvec(&save).map_err(|error| error.to_string())?;
        write(folder.join(format!("{name}.v1.postcard")), bytes)?;
    }
    trace.extend(all.play(SAVED_AT..FRAMES)?);
    write(folder.join("all.txt"), trace.concat())?;

    game::record(&folder.join("guard.v1.jsonl"))?;
    write(folder.join("tour.txt"), tour::run()?)?;
    let answers = commands::run(&std::env::current_exe()?.with_file_name("command"))?;
    Ok(write(folder.join("commands.json"), format!("{answers:#}\n"))?)
}
