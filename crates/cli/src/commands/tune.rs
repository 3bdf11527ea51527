//! `temperament tune`.

use crate::output::Out;
use crate::{Done, Error};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Args, _: &mut Out) -> Done {
    Err(Error::new("`tune` can't search yet"))
}
