//! Errors about whole files, and about sizes.

use crate::diagnostic::Severity;
use crate::rules::catalogue::Entry;
use crate::rules::catalogue::Example::{Files, Made, Text};
use temperament_runtime::limits::MAX_SOURCE_BYTES;

pub const UNREADABLE_FILE: Entry = Entry {
    code: "unreadable-file",
    severity: Severity::Error,
    summary: "A file that was named on the command line, or by the game, can't be read.",
    reason: "\
The message gives the system's reason. Check the path and the file's permissions.",
    bad: Made("A path at which there is no file.", || None),
    good: Text("event bitten"),
};

pub const MISSING_FILE: Entry = Entry {
    code: "missing-file",
    severity: Severity::Error,
    summary: "An `import`, a `rain from` or a `cast … from` names something that can't be read.",
    reason: "\
The path is relative to the file that holds the line. A folder's path ends in `/`.",
    bad: Text("import \"wolves.npc\""),
    good: Files(&[("main.npc", "import \"wolves.npc\""), ("wolves.npc", "archetype Wolf {}")]),
};

pub const BAD_ENCODING: Entry = Entry {
    code: "bad-encoding",
    severity: Severity::Error,
    summary: "A file isn't text in UTF-8, or in UTF-16 with a byte order mark.",
    reason: "\
Save it again as UTF-8. A spreadsheet must be saved as CSV or TSV, not as a
workbook.",
    bad: Made("`event café`, saved as Windows-1252.", || Some(b"event caf\xE9".to_vec())),
    good: Text("event café"),
};

pub const MERGE_CONFLICT: Entry = Entry {
    code: "merge-conflict",
    severity: Severity::Error,
    summary: "A file or a sheet still has the markers of a merge conflict.",
    reason: "\
Choose between the two sides, and delete the marker lines. Until then nothing else in
the file is checked, and neither `check --fix` nor `fmt` rewrites it.",
    bad: Made(
        "Two values of one `const`, between `<<<<<<<`, `=======` and `>>>>>>>` lines.",
        || Some("<<<<<<< ours\nconst a = 1\n=======\nconst a = 2\n>>>>>>> theirs\n".into()),
    ),
    good: Text("const a = 2"),
};

pub const FILE_TOO_LARGE: Entry = Entry {
    code: "file-too-large",
    severity: Severity::Error,
    summary: "A file is larger than 16 MiB.",
    reason: "\
Split it into several files and `import` them, or their folder.",
    bad: Made("A file of more than 16 MiB.", || Some(vec![b' '; MAX_SOURCE_BYTES + 1])),
    good: Text("event bitten"),
};

pub const TOO_MANY_ERRORS: Entry = Entry {
    code: "too-many-errors",
    severity: Severity::Error,
    summary: "A file has so many syntax errors that the rest are left out.",
    reason: "\
It is probably not a behaviour file at all. If it is, put the first errors right and
check it again.",
    bad: Made("Twenty thousand lines of prose.", || {
        Some("Once upon a time\n".repeat(20_000).into())
    }),
    good: Text("// Once upon a time"),
};

pub const NESTING_TOO_DEEP: Entry = Entry {
    code: "nesting-too-deep",
    severity: Severity::Error,
    summary: "Brackets or operators are nested more than 128 deep.",
    reason: "\
Name the inner parts with `let`, `const` or `fn`.",
    bad: Made("A number inside 200 pairs of parentheses.", || {
        Some(format!("const a = {}1{}", "(".repeat(200), ")".repeat(200)).into())
    }),
    good: Text(
        "const inner = (1 + 2) * 3
const outer = (inner + 4) * 5",
    ),
};

pub const CHAIN_TOO_LONG: Entry = Entry {
    code: "chain-too-long",
    severity: Severity::Error,
    summary: "One expression has more than 1,000 operators in a row.",
    reason: "\
Name parts of it with `let`, `const` or `fn`.",
    bad: Made("A sum of 2,000 numbers.", || {
        Some(format!("const a = 1{}", " + 1".repeat(1_999)).into())
    }),
    good: Text(
        "const some = 1 + 2 + 3
const all = some + 4 + 5",
    ),
};

pub const LIMIT_EXCEEDED: Entry = Entry {
    code: "limit-exceeded",
    severity: Severity::Error,
    summary: "A program passes one of the limits on its size.",
    reason: "\
Inheritance, groups, function calls and emitted events nest at most 128 deep, and an
archetype has at most 1,000,000 nodes once its functions are inlined. A whole program
has at most 2,000,000 nodes, 2,000,000 words and symbols, and 64 MiB of text. The
message names the limit.",
    bad: Made("200 archetypes, each of which extends the one before.", || {
        let heirs = (1..200).map(|i| format!("archetype A{i} extends A{} {{}}\n", i - 1));
        Some(format!("archetype A0 {{}}\n{}", heirs.collect::<String>()).into())
    }),
    good: Text(
        "archetype Beast {}
archetype Wolf extends Beast {}",
    ),
};

pub const BROKEN_CONTRACT: Entry = Entry {
    code: "broken-contract",
    severity: Severity::Error,
    summary: "An edit would break the game that a contract describes.",
    reason: "\
A name that the game uses is gone or has another type, an action has other arguments,
or an action can be chosen that the game doesn't carry out. Undo that, or have the game
and its [contract](contracts.md) changed too. A `renamed` line carries state over, but
the game still asks for the old name.",
    bad: Files(&[
        ("main.npc", "event nipped"),
        ("game.json", r#"{ "version": 1, "events": { "bitten": null } }"#),
    ]),
    good: Files(&[
        ("main.npc", "event bitten"),
        ("game.json", r#"{ "version": 1, "events": { "bitten": null } }"#),
    ]),
};
