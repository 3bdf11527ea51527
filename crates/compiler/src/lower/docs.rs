//! Copies `///` comments into the IR, for games and tools to show.

use super::Lowering;
use crate::kind::Set;
use crate::syntax::ast::{Ast, Declaration, Field, Line, Name, Part};
use rustc_hash::FxHashSet;
use temperament_runtime::ir::Documented;

impl<'a> Lowering<'a> {
    pub(super) fn docs(&mut self, asts: &[&'a Ast]) {
        asts.iter().flat_map(|ast| &ast.declarations).for_each(|line| _ = self.document_top(line));
        // Several files may declare one event or action. The first comment stands.
        let mut seen = FxHashSet::default();
        self.ir.docs.retain(|(what, _)| seen.insert(*what));
    }

    fn document_top(&mut self, line: &'a Line<Declaration>) -> Option<()> {
        match &line.kind {
            Declaration::Input(it) | Declaration::World(it) => {
                let first = self.program.get(Set::Value, it.name.as_str())?;
                let place = *self.places.get(&first.span)?;
                self.document(Documented::Place(place), line);
            }
            Declaration::Enum(it) => {
                let of = self.index_of(Set::Value, &it.name)?;
                self.document(Documented::Enum(of), line);
                for (index, variant) in (0..).zip(&it.variants) {
                    self.document(Documented::Variant(of, index), variant);
                }
            }
            Declaration::Sense(it) => {
                self.document(Documented::Sense(self.index_of(Set::Value, &it.name)?), line);
                for field in &it.fields {
                    if let Field::Variable(variable) = &field.kind {
                        self.document_place(&variable.name, field);
                    }
                }
            }
            Declaration::Events(events) => {
                for it in events {
                    self.document(Documented::Event(self.index_of(Set::Event, &it.name)?), line);
                }
            }
            Declaration::Actions(actions) => {
                for it in actions {
                    self.document(Documented::Action(self.index_of(Set::Action, &it.name)?), line);
                }
            }
            Declaration::Archetype(it) => {
                self.document_place(&it.name, line);
                self.document_parts(&it.parts);
            }
            Declaration::Patch(it) => self.document_parts(&it.parts),
            Declaration::Import(_)
            | Declaration::Cast(_)
            | Declaration::DayLasts(_)
            | Declaration::Renamed(..)
            | Declaration::Scene(_)
            | Declaration::Const(_)
            | Declaration::Function(_)
            | Declaration::Curve(_)
            | Declaration::Test(_)
            | Declaration::Broken(_) => {}
        }
        Some(())
    }

    fn document_parts(&mut self, parts: &[Line<Part>]) {
        for part in parts {
            let named = part.kind.declares().filter(|(kind, _)| kind.set() != Set::Function);
            named.into_iter().flat_map(|it| it.1).for_each(|it| self.document_place(it, part));
        }
    }

    fn index_of(&self, set: Set, name: &'a Name) -> Option<u32> {
        self.program.get(set, name.as_str())?.index()
    }

    fn document_place<T>(&mut self, name: &Name, line: &Line<T>) {
        if let Some(&place) = self.places.get(&name.span) {
            self.document(Documented::Place(place), line);
        }
    }

    fn document<T>(&mut self, what: Documented, line: &Line<T>) {
        self.ir.docs.extend(line.doc.clone().map(|doc| (what, doc)));
    }
}
