//! What the `temperament` command computes: it takes files and gives data, and knows no terminal,
//! clock or disk.
//!
//! Games depend on `temperament` instead: this crate's API may change in any release.

pub mod bindings;
pub mod correct;
pub mod diff;
mod error;
pub mod figures;
pub mod html;
mod observer;
pub mod parallel;
mod progress;
pub mod replay;
pub mod results;
pub mod script;
mod situation;
pub mod suite;
pub mod sweep;
pub mod timeline;
pub mod tune;
pub mod words;

pub use error::{Error, Result};
pub use observer::{Check, Moment, Observer};
pub use progress::{Monitor, Progress};
pub use situation::{quantity, quantity_in};
