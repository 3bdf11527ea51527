//! What a refused call returns.

use crate::ir::PlaceId;
use serde::Serialize;
use std::fmt;

/// The result of a call that may be refused.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a call was refused. A refused call changes nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct Error(Box<Details>);

/// The sort of mistake behind an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The agent was despawned, or was never in this world.
    StaleAgent,
    /// The program or the agent has nothing of that name.
    UnknownName,
    /// The value has the wrong type, or the name can't be used that way.
    WrongType,
    /// A key, an item's id or a field was given twice.
    Duplicate,
    /// A NaN or infinite number, a negative step, or an array of the wrong length.
    BadValue,
    /// A limit was reached.
    Limit,
    /// The proposal's program, current choice or targets are gone.
    StaleProposal,
    /// Built IR or a save is damaged, or comes from a newer release.
    BadData,
}

/// Which limit an [`ErrorKind::Limit`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// Nodes evaluated for one decision; see [`World::set_work_limit`](crate::World::set_work_limit).
    Work,
    /// How far an agent's clock can go.
    Clock,
    /// The depth of groups, calls, loops or emitted events.
    Nesting,
    /// The size of one archetype.
    Nodes,
    /// The size of the whole program.
    Program,
    /// Spots in a packed circle.
    Spots,
}

/// A place in a source file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Location {
    /// Relative to the root file's folder.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// Counted in characters, from 1.
    pub column: u32,
}

#[derive(Clone, Debug, PartialEq)]
struct Details {
    kind: ErrorKind,
    limit: Option<Limit>,
    message: String,
    place: Option<PlaceId>,
    location: Option<Location>,
}

/// A kind of error, or one of the limits.
pub struct Cause(ErrorKind, Option<Limit>);

impl From<ErrorKind> for Cause {
    fn from(kind: ErrorKind) -> Cause {
        Cause(kind, None)
    }
}

impl From<Limit> for Cause {
    fn from(limit: Limit) -> Cause {
        Cause(ErrorKind::Limit, Some(limit))
    }
}

impl Error {
    /// The sort of mistake.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The limit that was reached, if that is the mistake.
    pub fn limit(&self) -> Option<Limit> {
        self.0.limit
    }

    /// The place in the source that is concerned, if any.
    pub fn location(&self) -> Option<&Location> {
        self.0.location.as_ref()
    }

    #[doc(hidden)]
    pub fn place(&self) -> Option<PlaceId> {
        self.0.place
    }

    /// The cause, without the location.
    #[doc(hidden)]
    pub fn message(&self) -> &str {
        &self.0.message
    }

    #[doc(hidden)]
    #[cold]
    pub fn new(cause: impl Into<Cause>, message: String) -> Error {
        let Cause(kind, limit) = cause.into();
        Error(Box::new(Details { kind, limit, message, place: None, location: None }))
    }

    /// Keeps a place that is already known, since that one is nearer the cause.
    pub(crate) fn at(mut self, place: PlaceId) -> Error {
        self.0.place.get_or_insert(place);
        self
    }

    pub(crate) fn located(mut self, ir: &crate::ir::Ir) -> Error {
        self.0.location = self.0.place.map(|place| ir.location(place));
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.location() {
            Some(location) => write!(f, "{} (at {location})", self.0.message),
            None => f.write_str(&self.0.message),
        }
    }
}

impl std::error::Error for Error {}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

macro_rules! fail {
    ($kind:expr, $($message:tt)+) => {
        return Err($crate::error::Error::new($kind, format!($($message)+)))
    };
}
pub(crate) use fail;

/// Refuses IR that no compiler would have written.
macro_rules! damaged {
    ($($message:tt)+) => {
        $crate::error::fail!(
            $crate::error::ErrorKind::BadData, "the IR is damaged: {}", format_args!($($message)+)
        )
    };
}
pub(crate) use damaged;

/// Follows one of the IR's indexes.
pub(crate) fn pick<'a, T, L>(table: &'a L, index: u32, what: &str) -> Result<&'a T>
where
    L: std::ops::Index<usize, Output = T> + ?Sized,
    &'a L: IntoIterator<IntoIter: ExactSizeIterator>,
{
    let count = table.into_iter().len();
    if index as usize >= count {
        damaged!("it refers to {what} {index}, but has only {count}");
    }
    Ok(&table[index as usize])
}
