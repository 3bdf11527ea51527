//! An error or warning as plain data, which outlives the files that it is about.

use std::fmt::{self, Display};
use std::path::Path;

use serde::Serialize;
use temperament_compiler::{self as compiler, Sources};

use crate::excerpt::{Excerpt, Excerpts};
use crate::text::harmless;

/// Something wrong in a behaviour file.
///
/// `{}` prints one line, `file:line:column: error[code]: message`. `{:#}` adds the source line, a
/// caret and the help. It is also a [`miette::Diagnostic`]. Lines and columns count characters
/// from 1.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Diagnostic {
    /// A kebab-case name such as `unknown-name`, which `temperament rule` explains.
    pub code: String,
    /// Whether it stops the program from loading.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// What to type.
    pub help: Option<String>,
    /// The file's path, starting as the path that was loaded does.
    pub file: String,
    /// The line where it starts.
    pub line: u32,
    /// The column where it starts.
    pub column: u32,
    /// The line where it ends.
    pub end_line: u32,
    /// The column just after its end.
    pub end_column: u32,
    /// Other places that explain it.
    #[serde(skip)]
    pub notes: Vec<Note>,
    #[serde(skip)]
    excerpts: Excerpts,
}

/// A second place that a [`Diagnostic`] points to, such as an earlier declaration.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Note {
    /// What is there.
    pub message: String,
    /// The file's path.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
    /// The column, in characters from 1.
    pub column: u32,
}

/// How serious a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// The program can't be loaded.
    Error,
    /// The program runs, but probably not as meant.
    Warning,
}

impl Diagnostic {
    /// The line that it is on, safe to print. A very long one is clipped around the place.
    pub fn source_line(&self) -> &str {
        self.excerpts.0.first().map_or("", |excerpt| &excerpt.text)
    }

    #[doc(hidden)]
    pub fn new(found: &compiler::Diagnostic, sources: &Sources) -> Diagnostic {
        let mut diagnostic = Diagnostic::within(found, &sources[found.span.file]);
        for label in &found.labels {
            let Some(source) = sources.get(label.span.file) else { continue };
            let compiler::Position { line, column } = source.position(label.span.start);
            let message = label.message.clone();
            let file = name(&source.path);
            diagnostic.notes.push(Note { message, file, line, column });
            diagnostic.excerpts.0.push(Excerpt::new(source, label.span));
        }
        diagnostic
    }

    /// Without its notes, which may be in other files.
    #[doc(hidden)]
    pub fn within(found: &compiler::Diagnostic, source: &compiler::Source) -> Diagnostic {
        let start = source.position(found.span.start);
        let end = source.position(found.span.end);
        Diagnostic {
            code: found.code.to_owned(),
            severity: if found.is_error() { Severity::Error } else { Severity::Warning },
            message: found.message.clone(),
            help: found.help.clone(),
            file: name(&source.path),
            line: start.line,
            column: start.column,
            end_line: end.line,
            end_column: end.column,
            notes: Vec::new(),
            excerpts: Excerpts(vec![Excerpt::new(source, found.span)]),
        }
    }

    /// An error about a file as a whole.
    pub(crate) fn unreadable(path: &Path, cause: impl Display) -> Diagnostic {
        Diagnostic {
            code: "unreadable-file".into(),
            severity: Severity::Error,
            message: format!("can't read `{}`: {cause}", path.display()),
            help: None,
            file: name(path),
            line: 1,
            column: 1,
            end_line: 1,
            end_column: 1,
            notes: Vec::new(),
            excerpts: Excerpts::default(),
        }
    }

    /// The same for miette's own renderer, which shows the place and the code by itself.
    #[doc(hidden)]
    pub fn drawing(&self) -> impl miette::Diagnostic {
        Drawing(self)
    }
}

fn name(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

impl Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Diagnostic { code, severity, line, column, .. } = self;
        let file = harmless(&self.file);
        let message = harmless(&self.message);
        write!(f, "{file}:{line}:{column}: {severity}[{code}]: {message}")?;
        if !f.alternate() {
            return Ok(());
        }
        if let Some(excerpt) = self.excerpts.0.first().filter(|excerpt| !excerpt.text.is_empty()) {
            write!(f, "\n  | {}\n  | {}", excerpt.text, excerpt.carets())?;
        }
        for Note { message, file, line, column } in &self.notes {
            write!(f, "\n  note: {}:{line}:{column}: {}", harmless(file), harmless(message))?;
        }
        self.help.iter().try_for_each(|help| write!(f, "\n  help: {}", harmless(help)))
    }
}

impl Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
        })
    }
}

impl std::error::Error for Diagnostic {}

impl miette::Diagnostic for Diagnostic {
    fn code(&self) -> Option<Box<dyn Display + '_>> {
        Some(Box::new(&self.code))
    }

    fn severity(&self) -> Option<miette::Severity> {
        Some(match self.severity {
            Severity::Error => miette::Severity::Error,
            Severity::Warning => miette::Severity::Warning,
        })
    }

    fn help(&self) -> Option<Box<dyn Display + '_>> {
        Some(Box::new(harmless(self.help.as_ref()?)))
    }

    fn source_code(&self) -> Option<&dyn miette::SourceCode> {
        Some(&self.excerpts)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = miette::LabeledSpan> + '_>> {
        let notes = self.notes.iter().map(|note| Some(harmless(&note.message)));
        let texts = std::iter::once(None).chain(notes).enumerate();
        Some(Box::new(texts.filter_map(|(index, text)| self.excerpts.label(index, text))))
    }
}

#[derive(Debug)]
struct Drawing<'a>(&'a Diagnostic);

impl Display for Drawing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            // With no line to draw, nothing else would say where it is.
            whole if whole.source_line().is_empty() => whole.fmt(f),
            Diagnostic { severity, code, message, .. } => {
                write!(f, "{severity}[{code}]: {}", harmless(message))
            }
        }
    }
}

impl std::error::Error for Drawing<'_> {}

impl miette::Diagnostic for Drawing<'_> {
    fn severity(&self) -> Option<miette::Severity> {
        self.0.severity()
    }

    fn help(&self) -> Option<Box<dyn Display + '_>> {
        self.0.help()
    }

    fn source_code(&self) -> Option<&dyn miette::SourceCode> {
        self.0.source_code()
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = miette::LabeledSpan> + '_>> {
        self.0.labels()
    }
}
