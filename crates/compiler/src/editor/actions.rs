//! The edits that an editor offers for one file.

use crate::diagnostic::{Diagnostic, Edit, Span};
use crate::format::format;
use crate::sheet;
use crate::source::{Source, SourceKind};
use crate::suggest::proposal;

pub struct Action {
    pub title: String,
    pub edits: Vec<Edit>,
    /// Whether it is certain to be what was meant.
    pub is_fix: bool,
}

/// A finding's certain fix, or else its guesses; and then a comment that allows it.
pub fn actions(source: &Source, finding: &Diagnostic) -> Vec<Action> {
    let guess = |text: String| Action {
        title: format!("Change to `{text}`"),
        edits: vec![Edit { span: finding.span, text }],
        is_fix: false,
    };
    let mut actions = Vec::new();
    if !finding.fix.is_empty() {
        let title = format!("Fix: {}", finding.help.as_ref().unwrap_or(&finding.message));
        actions.push(Action { title, edits: finding.fix.clone(), is_fix: true });
    } else if let Some(texts) = sheet::choices(source, finding) {
        actions.extend(texts.map(guess));
    } else if let Some(text) = proposal(finding) {
        actions.push(guess(text.into()));
    }
    actions.extend(allowance(source, finding));
    actions
}

fn allowance(source: &Source, warning: &Diagnostic) -> Option<Action> {
    if warning.is_error() || warning.code.ends_with("-allow") || source.kind != SourceKind::Behavior
    {
        return None;
    }
    let line = source.line_range(source.position(warning.span.start).line);
    let text = &source.text[line.clone()];
    let indent = &text[..text.len() - text.trim_start().len()];
    let end = if source.text.contains("\r\n") { "\r\n" } else { "\n" };
    let text = format!("{indent}// allow({}): intended{end}", warning.code);
    let edits = vec![Edit { span: Span::new(source.id, line.start..line.start), text }];
    Some(Action { title: format!("Allow `{}` here", warning.code), edits, is_fix: false })
}

/// Replaces only the lines from the first change to the last, so that marks elsewhere stay put.
/// `None` for a sheet, or a file with syntax errors.
pub fn formatting(source: &Source) -> Option<Vec<Edit>> {
    fn same<'t>(a: impl Iterator<Item = &'t str>, b: impl Iterator<Item = &'t str>) -> usize {
        a.zip(b).take_while(|(a, b)| a == b).map(|(line, _)| line.len()).sum()
    }
    let old = Some(&source.text).filter(|_| source.kind == SourceKind::Behavior)?;
    let new = format(source.id, old).ok()?;
    if *old == new {
        return Some(Vec::new());
    }
    let head = same(old.split_inclusive('\n'), new.split_inclusive('\n'));
    let tail =
        same(old[head..].split_inclusive('\n').rev(), new[head..].split_inclusive('\n').rev());
    let span = Span::new(source.id, head..old.len() - tail);
    Some(vec![Edit { span, text: new[head..new.len() - tail].into() }])
}

/// Why an editor may count lines and columns in a file otherwise than we do, so that an edit would
/// damage it. `shown` is the editor's text, if it has sent one.
pub fn uncertain_places(source: &Source, shown: Option<&str>) -> Option<&'static str> {
    let is_sheet = source.kind == SourceKind::Sheet;
    let is_synced = source.path.extension().is_some_and(|it| it == "csv" || it == "tsv");
    let has_lone_return = source.text.matches('\r').count() > source.text.matches("\r\n").count();
    if source.is_guessed {
        Some("it is not UTF-8; save it as \"CSV UTF-8\"")
    } else if shown.is_some_and(|text| text != source.text) {
        Some("the editor has decoded it wrongly; open it again as UTF-8")
    } else if has_lone_return && (is_sheet || shown.is_none()) {
        Some("its lines end in CR alone; save it with LF or CRLF")
    } else if is_sheet && !is_synced && shown.is_none() {
        Some("it may have unsaved changes, which editors share only for `.csv` and `.tsv` files")
    } else {
        None
    }
}
