//! The limits on how much text is read. Memory follows the tokens far more than the bytes.

use crate::diagnostic::{Code, Diagnostic, FileId, Span};
use crate::source::{Source, SourceKind};
use crate::syntax;
use temperament_runtime::limits::{MAX_PROGRAM_BYTES, MAX_PROGRAM_TOKENS};

/// A workspace keeps the files of all its programs, up to this many of the largest.
const PROGRAMS: usize = 2;
/// An error takes about as much memory as this many tokens.
const ERROR: usize = 4;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Size {
    bytes: usize,
    tokens: usize,
}

impl Size {
    pub fn add(&mut self, source: &Source) {
        self.bytes += source.text.len();
        self.tokens += tokens(source);
    }

    pub fn remove(&mut self, source: &Source) {
        self.bytes = self.bytes.saturating_sub(source.text.len());
        self.tokens = self.tokens.saturating_sub(tokens(source));
    }

    pub fn program_error(self, root: FileId) -> Option<Diagnostic> {
        let mut error = syntax::too_many_tokens(root);
        if self.bytes > MAX_PROGRAM_BYTES {
            let most = MAX_PROGRAM_BYTES >> 20;
            error.message = format!("the program passes the limit of {most} MiB of text");
        }
        (self.bytes > MAX_PROGRAM_BYTES || self.tokens > MAX_PROGRAM_TOKENS).then_some(error)
    }

    /// Why no more can be read.
    pub fn workspace_error(self, file: FileId) -> Option<Diagnostic> {
        let bytes = PROGRAMS * MAX_PROGRAM_BYTES;
        let tokens = PROGRAMS * MAX_PROGRAM_TOKENS;
        (self.bytes > bytes || self.tokens > tokens).then(|| {
            let message = format!(
                "this file was not read, because those before it pass the limit of \
                 {tokens} words and symbols, or {} MiB, for files that are checked together",
                bytes >> 20
            );
            Diagnostic::error(Code::LimitExceeded, Span::new(file, 0..0), message)
                .with_help("check fewer programs at a time")
        })
    }
}

fn tokens(source: &Source) -> usize {
    let cells = || source.text.bytes().filter(|it| b",;|\t\r\n".contains(it)).count();
    let tokens = if source.kind == SourceKind::Sheet { cells() } else { source.tokens };
    tokens + ERROR * source.errors.len()
}
