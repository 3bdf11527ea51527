//! Text to syntax tree. pest's types stop here.

pub mod ast;
mod encoding;

pub use encoding::{Decoded, Encoding, decode};

use crate::diagnostic::{Diagnostic, FileId};
use ast::Ast;

/// Parses any text. The diagnostics are all errors, in source order.
pub fn parse(file: FileId, _text: &str) -> (Ast, Vec<Diagnostic>) {
    (Ast { file, ..Ast::default() }, Vec::new())
}
