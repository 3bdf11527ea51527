//! The explanations of the warnings about sheets.

use crate::diagnostic::Severity;
use crate::rules::{Entry, Example::Files};

pub const RULES: [Entry; 2] = [UNREAD_CELL, DOUBTFUL_NUMBER];

const DEER: (&str, &str) = (
    "main.npc",
    "
event bitten, fed
action flee

archetype Deer {
  tank flee
  rain from \"rain.csv\"
  on fed { set flee = 0 }
  decide best { flee }
}",
);

pub(super) const UNREAD_CELL: Entry = Entry {
    code: "unread-cell",
    severity: Severity::Warning,
    summary: "Part of a sheet looks like data, but is passed over.",
    reason: "\
Titles, notes and row numbers around a table are passed over. So is a row that was
sorted above the header, or that a stray `\"` has made part of a note, and its event
then does nothing. The message gives the cause. To keep such cells on purpose, put an
`allow` above the `rain from` line.",
    bad: Files(&[DEER, ("rain.csv", "fed,-10%\nevent,flee\nbitten,70%")]),
    good: Files(&[DEER, ("rain.csv", "event,flee\nbitten,70%\nfed,-10%")]),
};

pub(super) const DOUBTFUL_NUMBER: Entry = Entry {
    code: "doubtful-number",
    severity: Severity::Warning,
    summary: "A cell such as `1.250` is read as 1.25, but may mean 1250.",
    reason: "\
A spreadsheet in German and some other languages may put commas between cells, and a
point between thousands. Any cell such as `0.5` shows that the point is a decimal one,
and then there is no doubt.",
    bad: Files(&[DEER, ("rain.csv", "event,flee\nbitten,1.250\nfed,-10%")]),
    good: Files(&[DEER, ("rain.csv", "event,flee\nbitten,1.25\nfed,-10%")]),
};
