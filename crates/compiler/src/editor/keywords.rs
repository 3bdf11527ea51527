//! The words that the editor explains: the parser's keywords, and the values that need no declaration.

use super::cursor::Block;
use crate::syntax::keywords::{Keyword, OF_EVERY_GROUP, Place, keyword};

/// Those that may start a line.
pub fn of(block: Block) -> &'static [Keyword] {
    let place = match block {
        Block::Top => Place::File,
        Block::Archetype => Place::Archetype,
        Block::Tank => Place::Tank,
        Block::Window => Place::Window,
        Block::Motive => Place::Motive,
        Block::Weights => Place::Weights,
        Block::Best => Place::Group,
        Block::Group => return OF_EVERY_GROUP,
        Block::Reaction => Place::Reaction,
        Block::Test => Place::Test,
        Block::Function => Place::Function,
        Block::Sense => Place::Sense,
        Block::Rain | Block::See => Place::Table,
        Block::Other => return &[],
    };
    place.keywords()
}

#[rustfmt::skip]
pub const VALUES: &[Keyword] = &[
    keyword("time", "time > 18:00", "The time of day, in seconds since midnight."),
    keyword("day", "mod(day, 7) == 0", "Whole days passed."),
];

#[rustfmt::skip]
pub const TEST_VALUES: &[Keyword] = &[
    keyword("elapsed", "expect elapsed == 3s", "The time that this test has advanced."),
    keyword("score", "expect score == 40", "The last decision's score."),
    keyword("switches", "expect switches <= 5", "How many decisions of the latest `run` or `repeat` changed the choice."),
];
