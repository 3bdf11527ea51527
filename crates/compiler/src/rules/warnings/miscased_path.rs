use crate::diagnostic::{Diagnostic, Severity, Span};
use crate::rules::catalogue::{Entry, Example::Files};

pub const RULE: Entry = Entry {
    code: "miscased-path",
    severity: Severity::Warning,
    summary: "A path is written in another case than the file's own.",
    reason: "\
Windows and macOS open the file all the same, and that is where this warning is
given. On Linux, and so on most build servers, the file isn't found.
`temperament check --fix` corrects the path.",
    bad: Files(&[("main.npc", "import \"Wolf.npc\""), ("wolf.npc", "archetype Wolf {}")]),
    good: Files(&[("main.npc", "import \"wolf.npc\""), ("wolf.npc", "archetype Wolf {}")]),
};

pub fn warning((span, path): &(Span, String)) -> Diagnostic {
    let quoted = format!("\"{}\"", path.replace('\\', "\\\\").replace('"', "\\\""));
    let message = format!("the file is named {quoted}, so this path won't open on Linux");
    RULE.warning(*span, message).with_help(format!("write `{quoted}`")).with_fix(*span, quoted)
}
