//! The words that may start a line of each kind of block, each with an example and its meaning.

use super::cursor::Block;

pub struct Keyword {
    pub word: &'static str,
    pub example: &'static str,
    pub doc: &'static str,
}

const fn keyword(word: &'static str, example: &'static str, doc: &'static str) -> Keyword {
    Keyword { word, example, doc }
}

pub fn of(block: Block) -> &'static [Keyword] {
    match block {
        Block::Top => TOP,
        Block::Archetype => ARCHETYPE,
        Block::Tank => TANK,
        Block::Window => WINDOW,
        Block::Motive => MOTIVE,
        Block::Best => GROUP,
        Block::Group => &GROUP[..4],
        Block::Reaction => REACTION,
        Block::Test => TEST,
        Block::Function => &MOTIVE[..1],
        _ => &[],
    }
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

#[rustfmt::skip]
const TOP: &[Keyword] = &[
    keyword("import", "import \"creatures/\"", "Reads a file, or every `.npc` file in a folder."),
    keyword("const", "const reach = 1.5", "A constant."),
    keyword("enum", "enum Place { home, forge }", "A type with named variants."),
    keyword("input", "input health: 0..100 = 100", "A value that the game sets for each agent."),
    keyword("world", "world alarm: bool", "A value that the game sets for all agents."),
    keyword("sense", "sense enemies { distance: 0.. }", "A list that the game gives each agent."),
    keyword("event", "event bitten, fed", "Something that the game reports to an agent."),
    keyword("action", "action flee, attack(enemies)", "Something that the game carries out."),
    keyword("fn", "fn twice(x) = 2 * x", "A function."),
    keyword("curve", "curve wariness { 0: 1, 20: 0 }", "A function through these points."),
    keyword("archetype", "archetype Wolf extends Beast { … }", "A kind of agent."),
    keyword("test", "test \"it flees\" { … }", "A script that `temperament test` runs."),
];

#[rustfmt::skip]
const ARCHETYPE: &[Keyword] = &[
    keyword("trait", "trait nerve: 0..100 = 40..60", "A value of each agent. A range as its default is rolled at spawn."),
    keyword("tank", "tank fear { leak 2 per s }", "A level that events fill and time drains."),
    keyword("rain", "rain { | event | fear | … }", "How much each event adds to each tank. `rain from \"rain.csv\"` reads a sheet."),
    keyword("valve", "valve fear = 150%", "Scales the rain that raises a tank."),
    keyword("window", "window night { from 21:00, to 07:00 }", "A value that follows the time of day."),
    keyword("let", "let hurt = 1 - health / 100", "A named expression."),
    keyword("fn", "fn near(e: enemies) = e.distance < reach", "A function that sees the agent's values."),
    keyword("curve", "curve wariness { 0: 1, 20: 0 }", "A function through these points."),
    keyword("motive", "motive attack for e in enemies { … }", "Scores something that the agent could do."),
    keyword("best", "best combat { attack, flee }", "A group that chooses by score."),
    keyword("ratio", "ratio ajr { attack : join = 2 : 3 }", "A group that chooses by dice."),
    keyword("first", "first urgent { flee, sleep }", "A group that chooses by priority."),
    keyword("decide", "decide best { … }", "Makes a group an entry that the game can ask."),
    keyword("override", "override motive flee { … }", "Replaces an inherited motive or group."),
    keyword("extend", "extend motive flee { hold 10s }", "Adds to an inherited motive or group."),
    keyword("reroll", "reroll 5s", "How often the dice are thrown anew; or `never`."),
    keyword("memory", "memory last_seen: point", "A value of each agent that the file writes."),
    keyword("on", "on bitten { set calm = false }", "Reacts to an event, or to a motive's `start`, `finish` or `fail`."),
];

#[rustfmt::skip]
const TANK: &[Keyword] = &[
    keyword("range", "range -100..100", "The level's bounds; `0..100` by default."),
    keyword("rest", "rest 20", "The level that it leaks toward; 0 by default."),
    keyword("start", "start 30", "The level at spawn; `rest` by default."),
    keyword("leak", "leak 2 per s", "Moves toward `rest` at this rate."),
    keyword("halflife", "halflife 30s", "Halves its distance from `rest` in this time."),
    keyword("fill", "fill 4 per h", "A steady inflow."),
];

#[rustfmt::skip]
const WINDOW: &[Keyword] = &[
    keyword("from", "from 21:00", "When it opens."),
    keyword("to", "to 07:00", "When it closes."),
    keyword("center", "center 02:00", "Its middle, with `span` in place of `from` and `to`."),
    keyword("span", "span 10h", "Its length, ramps included."),
    keyword("ramp", "ramp 1h", "How long it takes to rise and to fall; `0s` by default."),
    keyword("peak", "peak 1.5", "Its value inside; 1 by default."),
    keyword("base", "base 0.2", "Its value outside; 0 by default."),
];

#[rustfmt::skip]
const MOTIVE: &[Keyword] = &[
    keyword("let", "let far = e.distance > 10", "A name for the lines below."),
    keyword("when", "when fear > nerve", "A guard: the candidate is available only if it holds."),
    keyword("weights", "weights { fatigue: 1, boredom: 0.2 }", "One term for each value, times its weight."),
    keyword("term", "term closeness = 1 / (1 + e.distance)", "Adds to the score."),
    keyword("factor", "factor night", "Multiplies the score."),
    keyword("combine", "combine mean", "Takes the factors' geometric mean in place of their product."),
    keyword("do", "do attack(e)", "The action or group; by default the action of the motive's name."),
    keyword("hold", "hold 5s or until safe", "Keeps this choice without deciding again."),
    keyword("limit", "limit 20s", "Finishes the choice once it has lasted this long."),
    keyword("cooldown", "cooldown 10s", "Unavailable for this long after it stops being current."),
    keyword("retry", "retry 3s", "Unavailable for this long after it fails; `1s` by default."),
    keyword("drain", "drain fatigue by 12 per h", "Lowers a tank while the motive is current."),
    keyword("fill", "fill fatigue by 3 per h", "Raises a tank while the motive is current."),
    keyword("assume", "assume position = s.position", "What the later steps of a sequence see."),
    keyword("remember", "remember last_seen = e.position", "Writes a memory whenever this candidate is chosen or kept."),
];

/// The first four belong to every group.
#[rustfmt::skip]
const GROUP: &[Keyword] = &[
    keyword("inertia", "inertia 20%", "Adds this share to the current candidate's score."),
    keyword("margin", "margin 0.05", "Adds this amount to the current candidate's score."),
    keyword("floor", "floor 0", "A score must be above this; or `none`."),
    keyword("fallback", "fallback wander", "Tried when the group would otherwise choose nothing."),
    keyword("difficulty", "difficulty 0.8", "1 picks the best candidate, and 0 any of them."),
    keyword("top", "top 3", "Picks among this many of the best."),
    keyword("pick", "pick weighted", "Picks in proportion to the scores."),
];

#[rustfmt::skip]
const REACTION: &[Keyword] = &[
    keyword("set", "set phase = searching", "Writes a memory, tank or trait."),
    keyword("emit", "emit alarmed 50", "Sends the agent an event."),
];

#[rustfmt::skip]
const TEST: &[Keyword] = &[
    keyword("seed", "seed 7", "The world's seed, before the first `spawn`."),
    keyword("spawn", "spawn Wolf", "Adds an agent, which the lines below act on."),
    keyword("set", "set health = 30", "Writes a value, or `time` or `day`."),
    keyword("see", "see enemies { | distance | … }", "Replaces a sense's items."),
    keyword("emit", "emit bitten 35", "Sends the agent an event."),
    keyword("wait", "wait 10s", "Advances the world in one step, without deciding."),
    keyword("decide", "decide in speech", "Makes one decision."),
    keyword("finish", "finish attack after 2s", "Finishes the current choice; with `after`, has `run` do so."),
    keyword("fail", "fail", "Fails the current choice."),
    keyword("run", "run 8h every 1min until doing(sleep)", "Decides and advances, over and over."),
    keyword("repeat", "repeat 100 { … }", "Runs its lines this many times."),
    keyword("expect", "expect choice attack(7)", "Fails the test unless a condition holds, or the choice is this one."),
];
