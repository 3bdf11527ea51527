//! How a long job tells how far it is, and how it is stopped.

use std::ops::ControlFlow;

use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress<'a> {
    /// A test's name, or what is being done.
    pub task: &'a str,
    /// From 0 to 1, where the end is known.
    pub share: Option<f64>,
    /// Seconds of game time, in a test.
    pub played: Option<f64>,
}

type Callback<'a> = dyn Fn(Progress<'_>) -> ControlFlow<()> + Sync + 'a;

/// The callback that a job reports to. It is called often, so it should be quick. The default
/// does nothing.
#[derive(Clone, Copy, Default)]
pub struct Monitor<'a>(Option<&'a Callback<'a>>);

impl<'a> Monitor<'a> {
    /// `Break` ends the job with [`Error::Cancelled`].
    pub fn new(callback: &'a Callback<'a>) -> Monitor<'a> {
        Monitor(Some(callback))
    }

    pub fn report(self, progress: Progress<'_>) -> Result<()> {
        match self.0.map(|callback| callback(progress)) {
            Some(ControlFlow::Break(())) => Err(Error::Cancelled),
            Some(ControlFlow::Continue(())) | None => Ok(()),
        }
    }

    /// Reports that so many parts of a task are done.
    pub fn count(self, task: &str, done: u64, all: u64) -> Result<()> {
        self.report(Progress { task, share: Some(done as f64 / all.max(1) as f64), played: None })
    }
}
