//! Why a job could not be done. A failed test or a broken file is a result, not an error.

use std::fmt::{self, Display};
use std::path::Path;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// The cause, for a designer to read.
    Refused(String),
    /// The progress callback asked to stop.
    Cancelled,
}

impl Error {
    pub fn new(message: impl Into<String>) -> Error {
        Error::Refused(message.into())
    }

    /// `verb` is what could not be done to the file.
    pub fn file(verb: &str, path: &Path, cause: impl Display) -> Error {
        Error::new(format!("can't {verb} `{}`: {cause}", path.display()))
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Error::Refused(message) => message,
            Error::Cancelled => "it was cancelled",
        })
    }
}

impl std::error::Error for Error {}

impl From<temperament_runtime::Error> for Error {
    fn from(error: temperament_runtime::Error) -> Error {
        Error::new(error.to_string())
    }
}

impl From<temperament_calls::Refusal> for Error {
    fn from(refusal: temperament_calls::Refusal) -> Error {
        Error::new(refusal.error)
    }
}
