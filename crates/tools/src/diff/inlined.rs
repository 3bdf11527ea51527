//! A test with its scenes written in place, so that it means the same in either program.

use temperament_compiler::script::{Command, Statement};
use temperament_compiler::syntax::ast::{self, Declaration, Line};
use temperament_compiler::{Sources, Span};

/// Scenes that play each other in a circle, or twice over and over, are cut off here. The
/// compiler then refuses the `play` that is left.
const MOST_PLAYS: usize = 10_000;
const MOST_NESTED: usize = 64;

#[derive(Default)]
pub struct Inlined {
    pub text: String,
    /// Where each piece starts in the text, and where it is written.
    pieces: Vec<(u32, Span)>,
    plays: usize,
}

impl Inlined {
    pub fn of(whole: Span, statements: &[Line<ast::Statement>], sources: &Sources) -> Inlined {
        let mut inlined = Inlined::default();
        inlined.copy(whole, statements, sources, 0);
        inlined
    }

    /// What follows the test's name, which ends at `from`, without layout or comments.
    pub fn gist(&self, from: u32, sources: &Sources) -> String {
        let mut spans: Vec<Span> = self.pieces.iter().map(|(_, span)| *span).collect();
        spans.iter_mut().take(1).for_each(|first| first.start = from);
        spans.into_iter().map(|span| sources.one_line(span).replace([' ', ','], "")).collect()
    }

    /// Gives the statements of the compiled text the places where they are written. A line that
    /// is played twice is then one line again.
    pub fn restore_places(&self, statements: &mut [Statement]) {
        for Statement { span, command } in statements {
            *span = self.origin(*span);
            if let Command::Repeat { body, .. }
            | Command::WithEach { body, .. }
            | Command::OnDoing { body, .. } = command
            {
                self.restore_places(body);
            }
        }
    }

    fn origin(&self, span: Span) -> Span {
        let piece = self.pieces.iter().rfind(|(start, _)| *start <= span.start);
        piece.map_or(span, |&(start, origin)| Span {
            start: origin.start + (span.start - start),
            end: origin.end.min(origin.start + (span.end - start)),
            ..origin
        })
    }

    fn copy(
        &mut self,
        mut rest: Span,
        statements: &[Line<ast::Statement>],
        sources: &Sources,
        depth: usize,
    ) {
        for (span, name) in plays(statements) {
            let mut declarations = sources.iter().flat_map(|source| &source.ast.declarations);
            let scene = declarations.find_map(|line| match &line.kind {
                Declaration::Scene(scene) if scene.name.text == name => Some(&scene.statements),
                _ => None,
            });
            let Some(scene) = scene.filter(|_| self.plays < MOST_PLAYS && depth < MOST_NESTED)
            else {
                continue;
            };
            self.plays += 1;
            self.push(Span { end: span.start, ..rest }, sources);
            rest.start = span.end;
            match scene.first().zip(scene.last()) {
                Some((first, last)) => {
                    self.copy(Span { end: last.span.end, ..first.span }, scene, sources, depth + 1);
                }
                // Something must stand between the commas, and this does nothing.
                None => self.text += "set day = day",
            }
        }
        self.push(rest, sources);
    }

    fn push(&mut self, span: Span, sources: &Sources) {
        self.pieces.push((self.text.len() as u32, span));
        self.text += sources.text(span);
    }
}

fn plays(statements: &[Line<ast::Statement>]) -> Vec<(Span, &str)> {
    let mut found = Vec::new();
    for line in statements {
        match &line.kind {
            ast::Statement::Play(name) => found.push((line.span, name.as_str())),
            ast::Statement::Repeat(_, body) | ast::Statement::WithEach(_, body) => {
                found.extend(plays(body))
            }
            ast::Statement::OnDoing(on) => found.extend(plays(&on.statements)),
            _ => {}
        }
    }
    found
}
