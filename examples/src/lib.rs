//! Three small terminal games. Each reports what its creatures perceive and carries out what they
//! choose; the choosing is all in `behaviors/`.

pub mod arena;
pub mod tactics;
pub mod village;

mod game;
mod journal;
mod launch;
mod map;

mod panel;
mod terminal;

pub use game::{Failure, Game, Session};
pub use journal::Journal;
pub use launch::launch;
