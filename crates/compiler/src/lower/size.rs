//! The limit on a whole program. Inheritance multiplies text, so it is counted before it is spent.

use super::Lowering;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::inherit::Family;
use crate::syntax::ast::Part;
use temperament_runtime::limits::MAX_PROGRAM_NODES;

/// What a tank, motive, group or the like takes beside its expressions, in nodes.
pub(super) const DECLARATION: usize = 8;
/// Names and guards are copied as text into each archetype that has them.
pub(super) const BYTES_PER_NODE: usize = 32;

/// What each archetype's own lines add to any archetype that is flattened with them.
pub(super) fn of_layers(family: &Family) -> Vec<usize> {
    let declarations = |part: &Part| match part {
        Part::Tank(tank) => tank.names.len(),
        Part::Group(group) => 1 + group.lines.len() / 2,
        _ => 1,
    };
    let sizes = (0..family.all.len()).map(|index| {
        let parts = family.parts(index);
        let size = |(count, span): (usize, Span)| {
            count * DECLARATION + span.range().len() / BYTES_PER_NODE
        };
        1 + parts.map(|line| (declarations(&line.kind), line.span)).map(size).sum::<usize>()
    });
    sizes.collect()
}

impl Lowering<'_> {
    /// Whether lowering must stop, which is reported at the first place that asks.
    pub(super) fn is_too_large(&mut self, span: Span) -> bool {
        let is_too_large = self.size + self.ir.nodes.len() > MAX_PROGRAM_NODES;
        // After another error, heirs that would share a body may not.
        if is_too_large && self.report.errors.is_empty() {
            self.report.add(too_large(self.report.heir.map_or(span, |(name, _)| name.span)));
        }
        is_too_large
    }
}

pub(crate) fn too_large(span: Span) -> Diagnostic {
    let message = format!("the program passes the limit of {MAX_PROGRAM_NODES} nodes here");
    Diagnostic::error(Code::LimitExceeded, span, message).with_help(
        "an heir counts again each inherited line that reads what it redefines: \
         put what differs in traits, or split the program",
    )
}
