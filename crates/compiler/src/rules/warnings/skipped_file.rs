use crate::diagnostic::{Diagnostic, Severity, Span};
use crate::rules::catalogue::{Entry, Example::Files};
use crate::suggest::listed;

pub const RULE: Entry = Entry {
    code: "skipped-file",
    severity: Severity::Warning,
    summary: "An imported folder has a file that looks like a behaviour, but isn't read.",
    reason: "\
A folder's files are imported only if their names end in `.npc`, in lower case. An
editor that adds `.txt` to a name leaves the file out of the program.",
    bad: Files(&[
        ("main.npc", "import \"beasts/\""),
        ("beasts/elk.npc", "archetype Elk {}"),
        ("beasts/wolf.npc.txt", "archetype Wolf {}"),
    ]),
    good: Files(&[
        ("main.npc", "import \"beasts/\""),
        ("beasts/elk.npc", "archetype Elk {}"),
        ("beasts/wolf.npc", "archetype Wolf {}"),
    ]),
};

/// One warning for each import.
pub fn check(skipped: &[(Span, String)]) -> Vec<Diagnostic> {
    let mut skipped: Vec<_> = skipped.iter().collect();
    skipped.sort();
    let warning = |same: &[&(Span, String)]| {
        let message = format!("this import leaves out {}", listed(same.iter().map(|it| &*it.1)));
        RULE.warning(same[0].0, message).with_help("make the name end in `.npc`, or move the file")
    };
    skipped.chunk_by(|a, b| a.0 == b.0).map(warning).collect()
}
