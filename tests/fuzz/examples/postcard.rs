//! Turns built IR on standard input into postcard, as a seed.

use std::io::{Write, read_to_string, stdin, stdout};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let program = temperament::Program::from_ron(&read_to_string(stdin())?)?;
    Ok(stdout().write_all(&postcard::to_allocvec(program.ir())?)?)
}
