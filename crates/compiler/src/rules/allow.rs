//! `// allow(rule-name): reason`, and the two warnings about such comments.

use super::catalogue::{Entry, Example::Text, find, nearest};
use super::scripts::block;
use super::{Certainty, Finding};
use crate::diagnostic::{Diagnostic, Severity, Span};
use crate::source::{Source, SourceKind, Sources};
use crate::suggest::did_you_mean;
use crate::syntax::ast::{
    Archetype, Ast, Cast, CastRows, Comment, Declaration, MotiveLine, Part, Patch, Scene, Test,
};
use rustc_hash::FxHashMap;
use std::path::Path;

pub const STALE: Entry = Entry {
    code: "stale-allow",
    severity: Severity::Warning,
    summary: "An `allow` comment has nothing to allow.",
    reason: "The warning that it silenced is gone, so the comment misleads its readers and would \
hide\nthe next real one. `temperament check --fix` removes it.",
    bad: Text(
        "
input health: 0..100
action flee

archetype Deer {
  // allow(impossible-guard): fleeing is off until the animation is done
  motive flee { when health < 30 }
  decide first { flee }
}",
    ),
    good: Text(
        "
input health: 0..100
action flee

archetype Deer {
  // allow(impossible-guard): fleeing is off until the animation is done
  motive flee { when health < 0 }
  decide first { flee }
}",
    ),
};

pub const BAD: Entry = Entry {
    code: "bad-allow",
    severity: Severity::Warning,
    summary: "An `allow` comment names no warning, or gives no reason.",
    reason: "The form is `// allow(rule-name): reason`, with commas between several names. Only \
warnings\ncan be allowed.",
    bad: Text(
        "
// allow(test-without-expect)
test \"a quiet day\" { wait 1h }",
    ),
    good: Text(
        "
// allow(test-without-expect): it only shows the timeline
test \"a quiet day\" { wait 1h }",
    ),
};

/// One name of one comment.
struct Allow<'a> {
    code: &'static str,
    source: &'a Source,
    comment: &'a Comment,
    name: Span,
    /// With a comma, if the comment has other names.
    listed: Option<Span>,
    covers: Span,
}

/// Suppresses the findings that a comment covers, and adds those about the comments themselves.
pub fn apply(sources: &Sources, findings: &mut Vec<Finding>) {
    let mut allows = Vec::new();
    let mut complaints = Vec::new();
    for source in sources.iter() {
        let mut declarations = None;
        for comment in source.ast.comments.iter().filter(|it| is_allow(it)) {
            let declarations = declarations.get_or_insert_with(|| blocks(&source.ast));
            let covers = coverage(source, comment, declarations);
            read(source, comment, covers, &mut allows, &mut complaints);
        }
    }
    if !allows.is_empty() {
        add_casts(sources, findings);
        let needed = suppress(&allows, findings);
        let stale = allows.iter().zip(needed).filter(|(_, is_needed)| !is_needed);
        findings
            .extend(stale.map(|(allow, _)| Finding::new(allow.stale(), Certainty::Provisional)));
    }
    findings.extend(complaints.into_iter().map(|it| Finding::new(it, Certainty::Certain)));
}

/// A sheet has no comments, so the `allow` for a row goes above the `cast` that reads it.
fn add_casts(sources: &Sources, findings: &mut [Finding]) {
    let mut casts: FxHashMap<_, Vec<Span>> = FxHashMap::default();
    for line in sources.iter().flat_map(|source| &source.ast.declarations) {
        if let Declaration::Cast(Cast { rows: CastRows::From(path), .. }) = &line.kind {
            casts.entry(Path::new(&path.value).file_name()).or_default().push(line.span);
        }
    }
    for Finding { warning, causes, .. } in findings {
        let files = causes.iter().chain([&warning.span]).map(|span| &sources[span.file]);
        let sheets = files.filter(|source| source.kind == SourceKind::Sheet);
        let readers: Vec<_> = sheets.filter_map(|it| casts.get(&it.path.file_name())).collect();
        causes.extend(readers.into_iter().flatten());
    }
}

/// Says which of the allows cover anything.
fn suppress(allows: &[Allow], findings: &mut [Finding]) -> Vec<bool> {
    let mut places = Vec::new();
    for (index, finding) in findings.iter().enumerate() {
        let spans = finding.causes.iter().chain([&finding.warning.span]);
        places.extend(spans.map(|span| ((finding.warning.code, span.file, span.start), index)));
    }
    places.sort_unstable();
    // For each place, how many allows begin there less how many have just ended.
    let mut changes = vec![0_isize; places.len() + 1];
    let needed = allows.iter().map(|Allow { code, covers, .. }| {
        let from = places.partition_point(|it| it.0 < (*code, covers.file, covers.start));
        let to = places.partition_point(|it| it.0 < (*code, covers.file, covers.end));
        changes[from] += 1;
        changes[to] -= 1;
        from < to
    });
    let needed = needed.collect();
    let mut open = 0;
    for (&(_, index), change) in places.iter().zip(changes) {
        open += change;
        if open > 0 {
            findings[index].certainty = Certainty::Suppressed;
        }
    }
    needed
}

fn is_allow(comment: &Comment) -> bool {
    !comment.is_doc && comment.text.trim_start().starts_with("allow(")
}

fn read<'a>(
    source: &'a Source,
    comment: &'a Comment,
    covers: Span,
    allows: &mut Vec<Allow<'a>>,
    complaints: &mut Vec<Diagnostic>,
) {
    const FORM: &str = "write `// allow(rule-name): reason`";
    let text = &source.text[comment.span.range()];
    let start = text.find('(').map_or(0, |at| at + 1);
    let Some((names, rest)) = text[start..].split_once(')') else {
        return complaints
            .push(BAD.warning(comment.span, "this `allow` has no `)`").with_help(FORM));
    };
    let first = comment.span.range().start + start;
    let mut at = first;
    let end = first + names.len();
    for written in names.split(',') {
        let name = written.trim();
        let after = at + written.len();
        let from = at + written.len() - written.trim_start().len();
        let span = Span::new(source.id, from..from + name.len());
        match find(name) {
            Some(entry) if is_allowable(entry) => {
                let next = end - source.text[(after + 1).min(end)..end].trim_start().len();
                let listed = if after < end { from..next } else { at - 1..end };
                let listed = names.contains(',').then(|| Span::new(source.id, listed));
                allows.push(Allow {
                    code: entry.code,
                    source,
                    comment,
                    name: span,
                    listed,
                    covers,
                });
            }
            Some(entry) => {
                complaints.push(BAD.warning(span, format!("`{name}` can't be allowed")).with_help(
                    format!("`temperament rule {}` says how to put it right", entry.code),
                ))
            }
            None if name.is_empty() => {
                complaints.push(BAD.warning(comment.span, "a name is missing").with_help(FORM));
            }
            None => complaints.push(
                BAD.warning(span, format!("there is no rule named `{name}`")).with_help(
                    nearest(name).map_or("`temperament rule` lists them".to_owned(), did_you_mean),
                ),
            ),
        }
        at = after + 1;
    }
    if rest.trim_start().strip_prefix(':').is_none_or(|reason| reason.trim().is_empty()) {
        let help = format!("write `// allow({}): ` and then why", names.trim());
        complaints.push(BAD.warning(comment.span, "this `allow` gives no reason").with_help(help));
    }
}

fn is_allowable(entry: &Entry) -> bool {
    entry.severity == Severity::Warning && entry.code != STALE.code && entry.code != BAD.code
}

/// The comment's own line if there is code on it, else the next line of code; and the rest of
/// whatever begins on that line.
fn coverage(source: &Source, comment: &Comment, blocks: &[Span]) -> Span {
    let mut at = comment.span.start;
    if comment.own_line {
        let later = source.ast.comments.partition_point(|it| it.span.start < at);
        // A bound keeps a file of nothing but such comments from taking quadratic time.
        for skipped in source.ast.comments[later..].iter().take(100) {
            if skipped.span.start != at {
                break;
            }
            let rest = source.text[skipped.span.range().end..].trim_start();
            at = (source.text.len() - rest.len()) as u32;
        }
    }
    let line = source.line_range(source.position(at).line);
    let from = blocks.partition_point(|span| span.range().start < line.start);
    let begun = blocks[from..].iter().take_while(|span| span.range().start < line.end);
    begun.fold(Span::new(source.id, line.clone()), |all, span| all.to(*span))
}

/// Everything that may go on for several lines, by where it starts.
fn blocks(ast: &Ast) -> Vec<Span> {
    let mut spans = Vec::new();
    let mut add = |span: Span| spans.push(span);
    let mut statements = Vec::new();
    for declaration in &ast.declarations {
        add(declaration.span);
        match &declaration.kind {
            Declaration::Test(Test { statements: lines, .. })
            | Declaration::Scene(Scene { statements: lines, .. }) => statements.extend(lines),
            Declaration::Archetype(Archetype { parts, .. })
            | Declaration::Patch(Patch { parts, .. }) => {
                for part in parts {
                    add(part.span);
                    match &part.kind {
                        Part::Motive(motive) => {
                            for line in &motive.lines {
                                add(line.span);
                                if let MotiveLine::Stage(stage) = &line.kind {
                                    stage.lines.iter().for_each(|it| add(it.span));
                                }
                            }
                        }
                        Part::Reaction(reaction) => {
                            reaction.effects.iter().for_each(|it| add(it.span))
                        }
                        Part::Group(group) => group.lines.iter().for_each(|it| add(it.span)),
                        _ => {}
                    }
                }
            }
            _ => {}
        }
    }
    while let Some(statement) = statements.pop() {
        add(statement.span);
        statements.extend(block(&statement.kind));
    }
    spans.sort_unstable();
    spans
}

impl Allow<'_> {
    fn stale(&self) -> Diagnostic {
        let Allow { code, source, comment, .. } = *self;
        let line = source.position(comment.span.start).line;
        let whole = if comment.own_line {
            let next = source.line_range(line + 1).start;
            source.line_range(line).start..next
        } else {
            source.text[..comment.span.range().start].trim_end().len()..comment.span.range().end
        };
        STALE
            .warning(self.name, format!("there is no `{code}` warning here to allow"))
            .with_help(if self.listed.is_some() {
                "remove this name"
            } else {
                "remove the comment"
            })
            .with_fix(self.listed.unwrap_or(Span::new(source.id, whole)), "")
    }
}
