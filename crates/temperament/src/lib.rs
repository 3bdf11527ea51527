//! NPC behaviour in a small language, hot-reloaded while the game runs.
//!
//! A [`Source`] turns `.npc` files into a [`Program`] and follows their edits. A [`World`] runs
//! that program for any number of agents.
//!
//! ```no_run
//! use temperament::{Key, Seed, Source, World};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let mut source = Source::watch("behaviors/arena.npc")?;
//! let mut world = World::new(source.program(), Seed(7));
//! let health = world.var("health")?;
//! let wolf = world.spawn("Wolf", Key(1))?;
//! loop {
//!     if let Some(report) = source.apply(&mut world) {
//!         eprintln!("{report}");
//!     }
//!     world.set(wolf, health, 80.0)?;
//!     world.advance(1.0 / 60.0)?;
//!     for step in world.decide(wolf)?.steps() {
//!         println!("{}", world.name(step.action));
//!     }
//! }
//! # }
//! ```
//!
//! A shipped game that needs no compiler can depend on `temperament-runtime` alone, and load built
//! IR with [`Program::from_ron`].

#![warn(missing_docs)]

mod diagnostic;
mod excerpt;
mod memory;
mod report;
mod source;

// What the command line and the adapters share. None of it is a promise.
#[doc(hidden)]
pub mod disk;
#[doc(hidden)]
pub mod driving;
#[doc(hidden)]
pub mod inspector;
#[doc(hidden)]
pub mod output;
#[doc(hidden)]
pub mod recording;
#[doc(hidden)]
pub mod snapshot;
#[doc(hidden)]
pub mod watch;

pub use diagnostic::{Diagnostic, Note, Severity};
#[doc(inline)]
pub use disk::write_atomically;
#[doc(inline)]
pub use inspector::{Access, Inspector};
pub use memory::{Built, MemoryFiles, compile_text};
#[doc(inline)]
pub use recording::Recorder;
pub use report::{LoadError, Report};
pub use source::Source;
#[doc(hidden)]
pub use temperament_calls as calls;
pub use temperament_runtime::*;
#[doc(hidden)]
pub use {report::kept_to, temperament_compiler::contract::Contract};

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Nothing that this crate locks can be left half-written by a panic.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
