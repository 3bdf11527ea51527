//! Runs built Temperament behaviour. It knows no parser, file, wall clock or global, so a shipped
//! game can link it alone and load a [`Program`] with [`Program::from_ron`].
//!
//! Everything starts from a [`World`]. No call panics: a refused one returns an [`Error`] and
//! changes nothing.

#![warn(missing_docs)]

mod agent;
pub mod changes;
mod clone;
mod decide;
mod decision;
mod dice;
mod error;
mod eval;
pub mod explanation;
mod format;
mod graph;
mod handle;
pub mod inspect;
#[doc(hidden)]
pub mod ir;
mod layout;
#[doc(hidden)]
pub mod limits;
mod math;
mod named;
mod packing;
mod page;
mod plan;
mod program;
mod stored;
mod tape;
#[doc(hidden)]
pub mod text;
mod ties;
mod time;
mod value;
mod world;

pub use changes::Changes;
pub use decision::{Decision, DecisionRef, Decisions, DecisionsIter, Step};
pub use error::{Error, ErrorKind, Limit, Location, Result};
pub use explanation::Explanation;
pub use handle::{
    Action, Agent, Entry, Event, Field, Handle, Key, Seed, Sense, Ticket, Var, Variant,
};
pub use packing::pack_circles;
pub use program::Program;
pub use stored::Save;
pub use value::{Column, Point, Value};
#[doc(hidden)]
pub use world::Recorded;
pub use world::{Fault, FaultCause, Follower, Part, Proposal, Search, Tank, World, WorldEvent};
