//! Errors in how the text is written.

use crate::diagnostic::Severity;
use crate::rules::catalogue::Entry;
use crate::rules::catalogue::Example::{Made, Text};

pub const UNEXPECTED_TEXT: Entry = Entry {
    code: "unexpected-text",
    severity: Severity::Error,
    summary: "A line has something that doesn't belong where it stands.",
    reason: "\
The message says what could stand there. Often an operator or a comma is missing.",
    bad: Text(
        "
input health: 0..100
action flee

archetype Wolf {
  motive flee { when health 30 }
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

pub const INCOMPLETE_LINE: Entry = Entry {
    code: "incomplete-line",
    severity: Severity::Error,
    summary: "A line ends before it is complete.",
    reason: "\
A line continues only inside `( )`, after an operator, `=`, `then` or `else`, and
before `and`, `or`, `then` or `else`.",
    bad: Text("const reach ="),
    good: Text("const reach = 1.5"),
};

pub const UNKNOWN_KEYWORD: Entry = Entry {
    code: "unknown-keyword",
    severity: Severity::Error,
    summary: "A line starts with a word that isn't a keyword there.",
    reason: "\
Keywords are in lower case. The help names the nearest one.",
    bad: Text("inptu health: 0..100"),
    good: Text("input health: 0..100"),
};

pub const MISPLACED_LINE: Entry = Entry {
    code: "misplaced-line",
    severity: Severity::Error,
    summary: "A line is in the wrong kind of block.",
    reason: "\
What the game and the files agree on (inputs, senses, events, actions) stands at the
top level. Traits, tanks, motives and groups stand in an archetype.",
    bad: Text(
        "
archetype Wolf {
  input health: 0..100
}",
    ),
    good: Text(
        "input health: 0..100

archetype Wolf {}",
    ),
};

pub const RESERVED_WORD: Entry = Entry {
    code: "reserved-word",
    severity: Severity::Error,
    summary: "A reserved word is used as a name.",
    reason: "\
Only `and`, `or`, `not`, `if`, `then`, `else`, `for`, `in`, `where`, `per`, `true`
and `false` are reserved.",
    bad: Text("enum Door { in, out }"),
    good: Text("enum Door { inside, outside }"),
};

pub const MISSING_BRACE: Entry = Entry {
    code: "missing-brace",
    severity: Severity::Error,
    summary: "A `{` or a `}` is missing.",
    reason: "\
The place is worked out from the indentation.",
    bad: Text(
        "
archetype Wolf {
  tank fear { fill 2 per s
  tank anger { fill 1 per s }
}",
    ),
    good: Text(
        "
archetype Wolf {
  tank fear { fill 2 per s }
  tank anger { fill 1 per s }
}",
    ),
};

pub const EXTRA_BRACE: Entry = Entry {
    code: "extra-brace",
    severity: Severity::Error,
    summary: "A `}` closes nothing.",
    reason: "\
The place is worked out from the indentation.",
    bad: Text(
        "
archetype Wolf {
  tank fear { fill 2 per s }}
}",
    ),
    good: Text(
        "
archetype Wolf {
  tank fear { fill 2 per s }
}",
    ),
};

pub const UNMATCHED_PARENTHESIS: Entry = Entry {
    code: "unmatched-parenthesis",
    severity: Severity::Error,
    summary: "A `(` is never closed, or a `)` closes nothing.",
    reason: "\
Each needs its partner within the same expression.",
    bad: Text("const reach = (1 + 2"),
    good: Text("const reach = (1 + 2)"),
};

pub const UNCLOSED_TEXT: Entry = Entry {
    code: "unclosed-text",
    severity: Severity::Error,
    summary: "Quoted text has no closing quote.",
    reason: "\
It must end on the line on which it starts.",
    bad: Text(
        "test \"it adds up {
  expect 1 + 1 == 2
}",
    ),
    good: Text(
        "test \"it adds up\" {
  expect 1 + 1 == 2
}",
    ),
};

pub const FOREIGN_OPERATOR: Entry = Entry {
    code: "foreign-operator",
    severity: Severity::Error,
    summary: "An operator comes from another language.",
    reason: "\
Write `and`, `or` and `not` for `&&`, `||` and `!`, and `^` for `**`.",
    bad: Text(
        "
input health: 0..100
action flee

archetype Wolf {
  motive flee { when health > 0 && health < 30 }
  decide first { flee }
}",
    ),
    good: Text(
        "
input health: 0..100
action flee

archetype Wolf {
  motive flee { when health > 0 and health < 30 }
  decide first { flee }
}",
    ),
};

pub const SINGLE_EQUALS: Entry = Entry {
    code: "single-equals",
    severity: Severity::Error,
    summary: "`=` is used to compare.",
    reason: "\
`=` gives something a name or a value; `==` compares.",
    bad: Text(
        "
input health: 0..100
action flee

archetype Wolf {
  motive flee { when health = 0 }
  decide first { flee }
}",
    ),
    good: Text(
        "
input health: 0..100
action flee

archetype Wolf {
  motive flee { when health == 0 }
  decide first { flee }
}",
    ),
};

pub const CHAINED_COMPARISON: Entry = Entry {
    code: "chained-comparison",
    severity: Severity::Error,
    summary: "Two comparisons are run together.",
    reason: "\
Join them with `and`.",
    bad: Text(
        "
input health: 0..100
action flee

archetype Wolf {
  motive flee { when 0 < health < 30 }
  decide first { flee }
}",
    ),
    good: Text(
        "
input health: 0..100
action flee

archetype Wolf {
  motive flee { when 0 < health and health < 30 }
  decide first { flee }
}",
    ),
};

pub const FOREIGN_COMMENT: Entry = Entry {
    code: "foreign-comment",
    severity: Severity::Error,
    summary: "A comment is written as in another language.",
    reason: "\
A comment starts with `//` and ends with its line.",
    bad: Text(
        "# how far it can bite
const reach = 1.5",
    ),
    good: Text(
        "// how far it can bite
const reach = 1.5",
    ),
};

pub const STRAY_PUNCTUATION: Entry = Entry {
    code: "stray-punctuation",
    severity: Severity::Error,
    summary: "A line has punctuation that the language does without.",
    reason: "\
A setting's value follows its keyword directly, and no line ends in `;`.",
    bad: Text(
        "
archetype Wolf {
  tank fear { fill: 2 per s }
}",
    ),
    good: Text(
        "
archetype Wolf {
  tank fear { fill 2 per s }
}",
    ),
};

pub const DECIMAL_COMMA: Entry = Entry {
    code: "decimal-comma",
    severity: Severity::Error,
    summary: "A number has a comma in it.",
    reason: "\
A comma separates items. Write a decimal point, and group digits with `_`.",
    bad: Text("const reach = 1,5"),
    good: Text("const reach = 1.5"),
};

pub const BAD_NUMBER: Entry = Entry {
    code: "bad-number",
    severity: Severity::Error,
    summary: "A number is malformed or too large.",
    reason: "\
Write a digit on both sides of the point, and no suffix but `%` or a unit of time.",
    bad: Text("const half = .5"),
    good: Text("const half = 0.5"),
};

pub const BAD_UNIT: Entry = Entry {
    code: "bad-unit",
    severity: Severity::Error,
    summary: "A unit is unknown, or stands apart from its number.",
    reason: "\
The units are `ms`, `s`, `min`, `h`, `turn` and `turns`, written directly after the
number.",
    bad: Text("const nap = 10 min"),
    good: Text("const nap = 10min"),
};

pub const BAD_TIME: Entry = Entry {
    code: "bad-time",
    severity: Severity::Error,
    summary: "A time of day is not on the 24-hour dial.",
    reason: "\
Write hours, a colon and two digits of minutes. A window runs across midnight by
itself.",
    bad: Text(
        "
archetype Wolf {
  window night { from 22:00, to 25:00 }
}",
    ),
    good: Text(
        "
archetype Wolf {
  window night { from 22:00, to 01:00 }
}",
    ),
};

pub const LOOKALIKE_CHARACTER: Entry = Entry {
    code: "lookalike-character",
    severity: Severity::Error,
    summary: "A character only looks like the one that is meant.",
    reason: "\
Word processors and web pages put in curly quotes, dashes and `×`. Type the plain
character.",
    bad: Text("const cold = –5"),
    good: Text("const cold = -5"),
};

pub const INVISIBLE_CHARACTER: Entry = Entry {
    code: "invisible-character",
    severity: Severity::Error,
    summary: "The text has a character that can't be seen.",
    reason: "\
Zero-width spaces, soft hyphens and direction marks come with pasted text, and would
make two names that look the same differ.",
    bad: Made("`const reach = 1.5`, with a zero-width space in the name.", || {
        Some("const re\u{200B}ach = 1.5".into())
    }),
    good: Text("const reach = 1.5"),
};

pub const TABLE_ROW: Entry = Entry {
    code: "table-row",
    severity: Severity::Error,
    summary: "A table's row doesn't fit its header.",
    reason: "\
Every row starts and ends with `|` and has a cell for each column, even an empty
one.",
    bad: Text(
        "
event bitten

archetype Wolf {
  tank fear, anger
  rain {
    | event  | fear | anger |
    | bitten |  70% |
  }
}",
    ),
    good: Text(
        "
event bitten

archetype Wolf {
  tank fear, anger
  rain {
    | event  | fear | anger |
    | bitten |  70% |       |
  }
}",
    ),
};

pub const RATIO_PARTS: Entry = Entry {
    code: "ratio-parts",
    severity: Severity::Error,
    summary: "A ratio doesn't have one part for each member.",
    reason: "\
The members and their parts are two lists of the same length.",
    bad: Text(
        "
action attack, wander

archetype Wolf {
  decide ratio { attack : wander = 2 : 1 : 1 }
}",
    ),
    good: Text(
        "
action attack, wander

archetype Wolf {
  decide ratio { attack : wander = 2 : 1 }
}",
    ),
};
