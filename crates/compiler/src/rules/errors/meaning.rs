//! Errors in types, values and settings.

use crate::diagnostic::Severity;
use crate::rules::catalogue::Entry;
use crate::rules::catalogue::Example::Text;

pub const TYPE_MISMATCH: Entry = Entry {
    code: "type-mismatch",
    severity: Severity::Error,
    summary: "A value has another type than is needed there.",
    reason: "\
Types never convert by themselves. Compare a number to get a truth, and use `if` to
get a number from one.",
    bad: Text(
        "
input health: 0..100
action flee

archetype Wolf {
  motive flee { when health }
  decide first { flee }
}",
    ),
    good: Text(
        "
input health: 0..100
action flee

archetype Wolf {
  motive flee { when health < 30 }
  decide first { flee }
}",
    ),
};

pub const WRONG_ARGUMENTS: Entry = Entry {
    code: "wrong-arguments",
    severity: Severity::Error,
    summary: "A function or an action is given the wrong number or kind of arguments.",
    reason: "\
The help shows how it is called. Without `do`, a motive passes its `for` variables
to the action of its own name.",
    bad: Text("const reach = clamp(5, 1)"),
    good: Text("const reach = clamp(5, 1, 3)"),
};

pub const NOT_CONSTANT: Entry = Entry {
    code: "not-constant",
    severity: Severity::Error,
    summary: "A value that must be fixed reads something that changes.",
    reason: "\
Constants, ranges, defaults, curves and `reroll` are worked out once. A tank's
`rest` and `start` may also read traits.",
    bad: Text(
        "
input health: 0..100
const half = health / 2",
    ),
    good: Text(
        "
input health: 0..100
fn half() = health / 2",
    ),
};

pub const BAD_VALUE: Entry = Entry {
    code: "bad-value",
    severity: Severity::Error,
    summary: "A value is outside what makes sense there.",
    reason: "\
For example, a range runs from low to high, a constant is finite, and a curve's x
rises.",
    bad: Text("input health: 100..0"),
    good: Text("input health: 0..100"),
};

pub const MISSING_UNIT: Entry = Entry {
    code: "missing-unit",
    severity: Severity::Error,
    summary: "A duration or a rate is written as a bare number.",
    reason: "\
Nobody can tell whether `5` means seconds or turns. Write `5s` for a duration and `2
per s` for a rate.",
    bad: Text(
        "
input health: 0..100
action flee

archetype Wolf {
  motive flee { hold 5 }
  decide first { flee }
}",
    ),
    good: Text(
        "
input health: 0..100
action flee

archetype Wolf {
  motive flee { hold 5s }
  decide first { flee }
}",
    ),
};

pub const PERCENT_LEAK: Entry = Entry {
    code: "percent-leak",
    severity: Severity::Error,
    summary: "A leak is written as a percentage.",
    reason: "\
A `leak` is a fixed amount for each unit of time. For a share of the level, use
`halflife`.",
    bad: Text(
        "
archetype Wolf {
  tank fear { start 50, leak 5% per s }
}",
    ),
    good: Text(
        "
archetype Wolf {
  tank fear { start 50, halflife 14s }
}",
    ),
};

pub const DUPLICATE_SETTING: Entry = Entry {
    code: "duplicate-setting",
    severity: Severity::Error,
    summary: "A setting or a rain cell is given twice.",
    reason: "\
Keep one. An heir may give it again, and then replaces it.",
    bad: Text(
        "
input health: 0..100
action flee

archetype Wolf {
  motive flee { hold 5s, hold 10s }
  decide first { flee }
}",
    ),
    good: Text(
        "
input health: 0..100
action flee

archetype Wolf {
  motive flee { hold 5s }
  decide first { flee }
}",
    ),
};

pub const CONFLICTING_SETTINGS: Entry = Entry {
    code: "conflicting-settings",
    severity: Severity::Error,
    summary: "Two settings can't be used together.",
    reason: "\
A tank has `leak` or `halflife`; a group has `top` or `difficulty`; a window has
`from` and `to`, or `center` and `span`.",
    bad: Text(
        "
archetype Wolf {
  tank fear { start 50, leak 2 per s, halflife 30s }
}",
    ),
    good: Text(
        "
archetype Wolf {
  tank fear { start 50, leak 2 per s }
}",
    ),
};

pub const MISSING_SETTING: Entry = Entry {
    code: "missing-setting",
    severity: Severity::Error,
    summary: "A declaration lacks something that it can't do without.",
    reason: "\
A window needs both of its bounds, a curve a point, an enum a variant and a ratio
its parts.",
    bad: Text(
        "
archetype Wolf {
  window night { from 22:00 }
}",
    ),
    good: Text(
        "
archetype Wolf {
  window night { from 22:00, to 06:00 }
}",
    ),
};

pub const WRONG_GROUP: Entry = Entry {
    code: "wrong-group",
    severity: Severity::Error,
    summary: "A line belongs in another kind of group.",
    reason: "\
Sequences, `top`, `difficulty` and `pick` are for `best`, and parts are for `ratio`.",
    bad: Text(
        "
action attack, wander

archetype Wolf {
  decide first { attack, wander, top 2 }
}",
    ),
    good: Text(
        "
action attack, wander

archetype Wolf {
  decide best { attack, wander, top 2 }
}",
    ),
};

pub const BAD_MEMBER: Entry = Entry {
    code: "bad-member",
    severity: Severity::Error,
    summary: "Something can't be a member of that group.",
    reason: "\
A member of `best` needs a score, so a group must be wrapped in a motive. An action
with arguments needs a motive that supplies them.",
    bad: Text(
        "
sense enemies { distance: 0.. }
action attack(enemies)

archetype Wolf {
  decide best { attack }
}",
    ),
    good: Text(
        "
sense enemies { distance: 0.. }
action attack(enemies)

archetype Wolf {
  motive attack for e in enemies { term 1 / (1 + e.distance) }
  decide best { attack }
}",
    ),
};

pub const BAD_SEQUENCE: Entry = Entry {
    code: "bad-sequence",
    severity: Severity::Error,
    summary: "A motive can't be a step of a sequence.",
    reason: "\
A step does an action, is no job, and has no `hold`, `limit`, `fill` or `drain`.",
    bad: Text(
        "
action move, attack

archetype Wolf {
  motive move { term 2, hold 2s }
  decide best { move then attack }
}",
    ),
    good: Text(
        "
action move, attack

archetype Wolf {
  motive move { term 2 }
  decide best { move then attack }
}",
    ),
};

pub const BAD_SOURCE: Entry = Entry {
    code: "bad-source",
    severity: Severity::Error,
    summary: "An event's source is missing, or is written as its amount.",
    reason: "\
`event insulted(people)` declares a source. Only then can `by` give one, `on` name it, or
the event rain on a tank for each of that sense's items.",
    bad: Text(
        "
sense people { distance }
event insulted
archetype Colonist {
  memory rival: people
  on insulted(p) { set rival = p }
}",
    ),
    good: Text(
        "
sense people { distance }
event insulted(people)
archetype Colonist {
  memory rival: people
  on insulted(p) { set rival = p }
}",
    ),
};

pub const BAD_CLAIM: Entry = Entry {
    code: "bad-claim",
    severity: Severity::Error,
    summary: "A claim names something that can't be claimed.",
    reason: "\
A claim is on one of the motive's `for` variables, on a variant, or on the first `as` the
second.",
    bad: Text(
        "
sense beds { comfort }
action sleep(beds)
archetype Colonist {
  motive sleep for b in beds { claim b.comfort }
  decide first { sleep }
}",
    ),
    good: Text(
        "
sense beds { comfort }
action sleep(beds)
archetype Colonist {
  motive sleep for b in beds { claim b }
  decide first { sleep }
}",
    ),
};

pub const BAD_JOB: Entry = Entry {
    code: "bad-job",
    severity: Severity::Error,
    summary: "A motive that isn't a job has a line that only a job can use.",
    reason: "\
`resume` goes back to the stage at which a job was interrupted, so it needs stages.",
    bad: Text(
        "
action fetch, cook
archetype Cook {
  motive dine { do cook, resume 1h }
  decide first { dine }
}",
    ),
    good: Text(
        "
action fetch, cook
archetype Cook {
  motive dine { stage fetch, stage cook, resume 1h }
  decide first { dine }
}",
    ),
};

pub const MISPLACED_DICE: Entry = Entry {
    code: "misplaced-dice",
    severity: Severity::Error,
    summary: "`chance` or `random` is used where there are no dice.",
    reason: "\
A die is named by its motive, so it may stand only in a motive's `let`, `when`,
`term`, `factor` and `do` lines, its durations, its claims and its stages' arguments. No flow
may use one, even through a `let`. A `bool` trait may be rolled with `chance`.",
    bad: Text(
        "
action howl

archetype Wolf {
  let moved = chance(10%)
  motive howl { when moved }
  decide first { howl }
}",
    ),
    good: Text(
        "
action howl

archetype Wolf {
  motive howl { when chance(10%) }
  decide first { howl }
}",
    ),
};

pub const MISPLACED_GAME_TIME: Entry = Entry {
    code: "misplaced-game-time",
    severity: Severity::Error,
    summary: "A unit of game time is used in `day lasts` or in a window.",
    reason: "\
`days`, `gh` and `gmin` are shares of `day lasts`, so it can't use them. A window is already
in the dial's terms, where `1h` is a 24th of the day.",
    bad: Text(
        "
day lasts 20min
archetype Baker {
  window night { from 22:00, to 06:00, ramp 1gh }
}",
    ),
    good: Text(
        "
day lasts 20min
archetype Baker {
  window night { from 22:00, to 06:00, ramp 1h }
}",
    ),
};

pub const BAD_TABLE: Entry = Entry {
    code: "bad-table",
    severity: Severity::Error,
    summary: "A table has a column without a heading, or a sheet can't be read as a table.",
    reason: "\
A rain table's columns are tanks, and those of `see` are fields.",
    bad: Text(
        "
event bitten

archetype Wolf {
  tank fear
  rain {
    | event  |      |
    | bitten |  70% |
  }
}",
    ),
    good: Text(
        "
event bitten

archetype Wolf {
  tank fear
  rain {
    | event  | fear |
    | bitten |  70% |
  }
}",
    ),
};

pub const MISPLACED_STATEMENT: Entry = Entry {
    code: "misplaced-statement",
    severity: Severity::Error,
    summary: "A test's statement comes at the wrong time.",
    reason: "\
`seed` comes before the first `spawn`, and whatever needs an agent comes after it.
An agent's name is used after its `spawn`. `on doing` holds only `set`, `see`, `emit`,
`finish` and `fail`.",
    bad: Text(
        "
action wander

archetype Wolf { decide first { wander } }

test \"it wanders\" {
  expect choice wander
}",
    ),
    good: Text(
        "
action wander

archetype Wolf { decide first { wander } }

test \"it wanders\" {
  spawn Wolf
  expect choice wander
}",
    ),
};
