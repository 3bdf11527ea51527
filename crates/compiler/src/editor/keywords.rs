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
        Block::Stage => Place::Stage,
        Block::Curve => Place::Curve,
        Block::Weights => Place::Weights,
        Block::Best => Place::Group,
        Block::Group => return OF_EVERY_GROUP,
        Block::Reaction => Place::Reaction,
        Block::Test => Place::Test,
        Block::Function => Place::Function,
        Block::Sense => Place::Sense,
        Block::Rain | Block::See | Block::Cast => Place::Table,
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
pub const ITEM_VALUES: &[Keyword] = &[
    keyword("nothing", "when rival != nothing", "No item at all."),
    keyword("me", "people(me)", "This agent's key, as the id of an item."),
];

/// The built-ins that have a syntax of their own.
#[rustfmt::skip]
pub const PICKERS: &[Keyword] = &[
    keyword("argmax", "argmax(p.threat for p in people where p.visible)", "The item with the highest value, or `nothing`."),
    keyword("argmin", "argmin(p.distance for p in people)", "The item with the lowest value, or `nothing`."),
];

/// The words that go inside a line, each with the words that such a line may start with.
#[rustfmt::skip]
pub const CLAUSES: &[(&[&str], Keyword)] = &[
    (&["emit"], keyword("by", "emit insulted 35 by p", "The event's source: who did it.")),
    (&["emit"], keyword("to", "emit warned to a in allies where a.distance < 10", "Sends it to other agents, who get it when time next moves.")),
    (&["claim"], keyword("as", "claim f as melee", "A role, which is counted apart from other claims on the same item.")),
    (&["claim"], keyword("up", "claim t up to 4", "How many agents may have it at once; 1 by default.")),
    (&["spawn"], keyword("as", "spawn Colonist as ann", "A name for `with`, which also stands for the agent's key.")),
    (&["cooldown", "retry"], keyword("each", "cooldown 30s for each p", "Counts for each target apart.")),
    (&["on"], keyword("stop", "on stop sleep { … }", "Runs when the motive is no longer current, whatever the reason.")),
    (&["test"], keyword("over", "test \"a week\" over 100 seeds { … }", "Plays the test this many times, each with the next seed.")),
    (&["expect"], keyword("cases", "expect awake in 90% of cases", "Passes if it was true at least this often, over all seeds.")),
    (&["expect"], keyword("average", "expect share(work) > 40% on average", "Compares the means of the two sides, over all seeds.")),
];

#[rustfmt::skip]
pub const TEST_VALUES: &[Keyword] = &[
    keyword("elapsed", "expect elapsed == 3s", "The time that this test has advanced."),
    keyword("score", "expect score == 40", "The last decision's score."),
    keyword("switches", "expect switches <= 5", "How many decisions of the latest `run` or `repeat` changed the choice."),
];
