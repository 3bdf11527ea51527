//! Puts each breach of a contract at the declaration that it is about.

use super::Contract;
use super::breaches::{Breach, NEVER_SENT, Sort};
use crate::compilation::Compilation;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::source::SourceKind;
use crate::syntax::ast::{Declaration, Field, Name, Part};
use std::collections::BTreeMap;

impl Contract {
    /// Nothing, if the files have errors of their own.
    pub fn check(&self, compilation: &Compilation) -> Vec<Diagnostic> {
        let Some(program) = &compilation.program else { return Vec::new() };
        let places = declarations(compilation);
        let top = Span::new(compilation.root, 0..0);
        let located =
            self.breaches(program).into_iter().map(|Breach { is_error, message, help, about }| {
                let span = about
                    .and_then(|(sort, name)| places.get(&(sort, name)).copied())
                    .unwrap_or(top);
                match is_error {
                    true => Diagnostic::error(Code::BrokenContract, span, message).with_help(help),
                    false => Diagnostic::warning(NEVER_SENT.code, span, message).with_help(help),
                }
            });
        located.collect()
    }
}

fn declarations(compilation: &Compilation) -> BTreeMap<(Sort<'_>, String), Span> {
    let mut places = BTreeMap::new();
    let mut add =
        |sort, name: &Name| _ = places.entry((sort, name.text.clone())).or_insert(name.span);
    let sources = compilation.sources.iter().filter(|it| it.kind != SourceKind::Prelude);
    for line in sources.flat_map(|it| &it.ast.declarations) {
        match &line.kind {
            Declaration::Input(it) => add(Sort::Input, &it.name),
            Declaration::World(it) => add(Sort::World, &it.name),
            Declaration::Events(all) => all.iter().for_each(|it| add(Sort::Event, &it.name)),
            Declaration::Actions(all) => all.iter().for_each(|it| add(Sort::Action, &it.name)),
            Declaration::Enum(of) => {
                add(Sort::Enum, &of.name);
                of.variants.iter().for_each(|it| add(Sort::Variant(of.name.as_str()), &it.kind));
            }
            Declaration::Sense(sense) => {
                add(Sort::Sense, &sense.name);
                for field in &sense.fields {
                    if let Field::Variable(it) = &field.kind {
                        add(Sort::Field(sense.name.as_str()), &it.name);
                    }
                }
            }
            Declaration::Archetype(archetype) => {
                add(Sort::Archetype, &archetype.name);
                for part in &archetype.parts {
                    if let Part::Group(group) = &part.kind {
                        add(Sort::Entry, &group.name);
                    }
                }
            }
            _ => {}
        }
    }
    places
}
