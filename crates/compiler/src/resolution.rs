//! What the compiler learned about a program beyond its IR, for the lints and the editor.

use crate::diagnostic::{Diagnostic, FileId, Span};
use crate::source::Sources;
use rustc_hash::FxHashSet;
use temperament_runtime::ir::{Ir, NodeId, PlaceId};

/// A program without errors.
#[derive(Clone, Copy)]
pub struct Checked<'a> {
    pub ir: &'a Ir,
    /// Each with its text and its AST.
    pub sources: &'a Sources,
    pub root: FileId,
    pub resolution: &'a Resolution,
}

#[derive(Clone, Debug, Default)]
pub struct Resolution {
    /// By `PlaceId`: a whole expression, or the name of a declaration or member. An inherited thing
    /// has the same span in every heir; a merged tank, motive or group has its first declaration's.
    pub spans: Vec<Span>,
    /// For each of the IR's archetypes and then each of its heirs, the ancestors in the order in
    /// which they apply. Archetypes are numbered so throughout.
    pub ancestors: Vec<Vec<u32>>,
    /// For each archetype, its name and its whole declaration. Filled with `Options::references`.
    pub archetypes: Vec<(String, Span)>,
    /// Each path that names a file, and that file. Filled with `Options::references`.
    pub imports: Vec<(Span, FileId)>,
    /// The names of the declarations that something uses, tests included. A tank counts only when
    /// it is read, and a repeated event or action marks its first declaration.
    /// Filled with `Options::lints`.
    pub used: FxHashSet<Span>,
    /// Filled with `Options::references`. An inherited line has one for each heir that has
    /// tables of its own.
    pub references: Vec<Reference>,
    /// Declarations that must keep the same name, such as a motive and the action that it does by
    /// default. Filled with `Options::references`.
    pub ties: Vec<(Span, Span)>,
    /// What is doubtful in each sheet, with the path in the `rain from` that reads it.
    pub sheet_warnings: Vec<(Diagnostic, Span)>,
    /// Each quoted path that opened only because this system ignores case, and how to write it.
    pub miscased: Vec<(Span, String)>,
    /// Each quoted folder, with a file in it that is not read although it seems meant to be, such
    /// as `wolf.NPC` or `wolf.npc.txt`.
    pub skipped: Vec<(Span, String)>,
    /// The files in the order in which their patches apply.
    pub order: Vec<FileId>,
}

/// A name that stands for a declaration, or that declares it again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reference {
    pub span: Span,
    /// The name in the declaration.
    pub target: Span,
    /// The archetype in which it was resolved.
    pub archetype: Option<u32>,
    /// Its value, where it has one.
    pub node: Option<NodeId>,
}

impl Checked<'_> {
    pub fn span(&self, place: PlaceId) -> Span {
        self.resolution.spans[place.0 as usize]
    }
}
