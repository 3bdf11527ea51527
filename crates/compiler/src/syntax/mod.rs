//! Text to syntax tree. pest's types stop here.
//!
//! The text is first split into tokens and repaired: habits from other languages are put right,
//! brackets are balanced and nesting is capped. pest parses the repaired text, and the tree is
//! built from its pairs, with spans that point into the original.

pub mod ast;
mod build;
mod conflict;
mod encoding;
pub mod keywords;
pub(crate) mod lex;
pub(crate) mod literal;
mod repair;
mod report;
pub(crate) mod token;

pub(crate) use build::{cell_parts, cell_value, normalized};
pub(crate) use conflict::merge_conflict;
pub use encoding::{Decoded, Encoding, decode};
pub use report::MAX_ERRORS;

use crate::diagnostic::{Code, Diagnostic, FileId, Span};
use ast::{Ast, Broken, Comment, Declaration, Declares, Line};
use report::Report;
use temperament_runtime::limits::{MAX_PROGRAM_TOKENS, MAX_SOURCE_BYTES};

/// Parses any text. The diagnostics are all errors, in source order.
pub fn parse(file: FileId, text: &str) -> (Ast, Vec<Diagnostic>) {
    let (ast, errors, _) = parse_and_count(file, text);
    (ast, errors)
}

/// Also gives the number of tokens that the tree was built from.
pub(crate) fn parse_and_count(file: FileId, text: &str) -> (Ast, Vec<Diagnostic>, usize) {
    if text.len() > MAX_SOURCE_BYTES {
        return (unreadable(file), vec![encoding::too_large(file)], 0);
    }
    if let Some(error) = conflict::any_marker(file, text) {
        return (unreadable(file), vec![error], 0);
    }
    let mut lexed = lex::lex(text);
    if lexed.tokens.len() > MAX_PROGRAM_TOKENS {
        return (unreadable(file), vec![too_many_tokens(file)], 0);
    }
    let mut report = Report::default();
    let repaired = repair::repair(file, text, &mut lexed, &mut report);
    if report.is_full() {
        return (unreadable(file), report.finish(), 0);
    }
    let comments = lexed.comments.iter().filter_map(|at| comment(file, text, at.clone()));
    let ast = Ast { file, comments: comments.collect(), ..Ast::default() };
    let mut ast =
        build::build(ast, text, &lexed.tokens, &repaired, &mut report).unwrap_or_else(|| {
            let message = "this file nests too deeply to be read on this thread's stack";
            let error = Diagnostic::error(Code::NestingTooDeep, Span::new(file, 0..0), message);
            report.add(error.with_help("name some of the inner parts with `let`"));
            unreadable(file)
        });
    let errors = report.finish();
    ast.has_errors = !errors.is_empty();
    (ast, errors, lexed.tokens.len())
}

pub(crate) fn too_many_tokens(file: FileId) -> Diagnostic {
    let message = format!("the program passes the limit of {MAX_PROGRAM_TOKENS} words and symbols");
    Diagnostic::error(Code::LimitExceeded, Span::new(file, 0..0), message)
        .with_help("split it into several programs, or move what archetypes repeat into a parent")
}

/// The tree of a file that might have declared anything.
fn unreadable(file: FileId) -> Ast {
    let kind = Declaration::Broken(Broken { declares: Declares::Import, names: Vec::new() });
    let declarations = vec![Line { kind, span: Span::new(file, 0..0), doc: None }];
    Ast { file, declarations, has_errors: true, ..Ast::default() }
}

fn comment(file: FileId, text: &str, range: std::ops::Range<usize>) -> Option<Comment> {
    let body = text[range.clone()].strip_prefix("//")?;
    let doc = body.strip_prefix('/').filter(|doc| !doc.starts_with('/'));
    let before =
        text[..range.start].trim_end_matches(|c| lex::is_space(c) || matches!(c, ',' | '\u{FEFF}'));
    Some(Comment {
        span: Span::new(file, range),
        text: doc.unwrap_or(body).to_owned(),
        is_doc: doc.is_some(),
        own_line: before.is_empty() || before.ends_with(['\n', '\r']),
    })
}
