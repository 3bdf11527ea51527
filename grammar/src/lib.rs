//! The pest grammar of `.npc` files.
//!
//! [`Rule::file`] accepts any text: mistakes come back as pairs of their own, so that one run
//! can report them all. The rules are an implementation detail of `temperament-compiler`.

pub use generated::{Grammar, Rule};

#[allow(missing_docs)]
mod generated {
    /// The parser: `Grammar::parse(Rule::file, text)`, with `pest::Parser` in scope.
    #[derive(pest_derive::Parser)]
    #[grammar = "npc.pest"]
    pub struct Grammar;
}
