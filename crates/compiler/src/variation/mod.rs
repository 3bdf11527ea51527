//! A program compiled again with other tests or other numbers. No text is edited, so every span
//! keeps its meaning, and no file is read.

mod literals;
mod marks;
mod outline;
mod reach;
mod spelling;

pub use literals::Literal;
pub use spelling::{Form, Spelling};

use crate::compilation::{Compilation, Options};
use crate::diagnostic::{Code, Diagnostic, FileId, Span};
use crate::source::Source;
use crate::syntax::ast::Declaration;
use crate::workspace::Loaded;
use std::collections::BTreeMap;
use std::sync::Arc;
use temperament_runtime::ir::Constant;

/// Far above the id of any file that is read.
pub(crate) const FIRST_EXTRA: FileId = FileId(1 << 31);

/// How to depart from a program's files. The default changes nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Variation {
    /// Texts of `test` blocks, whose scripts follow the program's own. Each becomes a file.
    pub extra_tests: Vec<String>,
    /// Leave out the program's own tests.
    pub omits_own_tests: bool,
    /// Values, in seconds and fractions, for what is written at these places. Each is a cell of a
    /// sheet or a whole numeric expression: a literal, `-5`, `2 per s`, the value of a `const`.
    /// Explanations still quote the text as it is written.
    pub numbers: BTreeMap<Span, f64>,
}

impl Variation {
    /// Which of the extra texts a span is in, if any.
    pub fn extra_index(span: Span) -> Option<usize> {
        span.file.0.checked_sub(FIRST_EXTRA.0).map(|index| index as usize)
    }
}

impl Compilation {
    /// Where the value of a numeric `const` is written, and what it comes to.
    pub fn constant(&self, name: &str) -> Option<(Span, f64)> {
        let (declared, value) = self.sources.iter().find_map(|source| {
            source.ast.declarations.iter().find_map(|line| match &line.kind {
                Declaration::Const(it) if it.name.text == name => {
                    Some((it.name.span, source.ast[it.value].span))
                }
                _ => None,
            })
        })?;
        let resolved =
            self.vary(&Variation::default(), Options { references: true, ..Options::default() });
        let mut references = resolved.resolution.references.iter();
        let node = references.find_map(|it| it.node.filter(|_| it.target == declared))?;
        match resolved.program?.ir().constant(node) {
            Ok(Some(Constant::Number(number))) => Some((value, number)),
            _ => None,
        }
    }

    /// Compiles the same files again. Variations don't add up: each starts from the files.
    pub fn vary(&self, variation: &Variation, options: Options) -> Compilation {
        let mut loaded = Loaded::clone(&self.loaded);
        loaded.variation = variation.clone();
        for (id, text) in (FIRST_EXTRA.0..).map(FileId).zip(&variation.extra_tests) {
            let mut source = Source::behavior(id, "<tests>".into(), text.as_bytes());
            let others = source.ast.declarations.extract_if(.., |line| {
                !matches!(line.kind, Declaration::Test(_) | Declaration::Broken(_))
            });
            source.errors.extend(others.map(|line| {
                Diagnostic::error(Code::MisplacedLine, line.span, "only tests can be added here")
                    .with_help("move this into one of the program's files")
            }));
            loaded.names.insert(id, source.path.clone());
            loaded.add(&Arc::new(source));
        }
        Compilation::of(&loaded, self.loaded.clone(), options)
    }
}
