//! Every place where an expression can stand in a test, and what is expected there.

use super::{Relation, Scale, Scope, Unit, Walk};
use crate::syntax::ast::{Statement, Test};
use rustc_hash::FxHashSet;

impl<'a> Walk<'_, 'a> {
    pub(super) fn test(&mut self, scope: Scope<'a>, test: &'a Test) {
        let mut scope = Scope { in_test: true, ..scope };
        let mut observed = FxHashSet::default();
        let mut written = Vec::new();
        for statement in crate::rules::scripts::statements(test) {
            let before = self.survey.pairings.len();
            match statement {
                Statement::Spawn(name) => scope.archetype = self.family.find(name.as_str()),
                Statement::Set(it) => self.set(scope, it, Relation::Given),
                Statement::See(sense, table) => {
                    let sense = self.names.sense(sense);
                    let cells =
                        table.rows.iter().flat_map(|row| table.columns.iter().zip(&row.cells));
                    for (column, cell) in
                        cells.filter_map(|(column, cell)| Some((column, (*cell)?)))
                    {
                        let field = self.field(sense, column);
                        let value = self.infer(scope, cell);
                        self.give(field, Relation::Given, value);
                    }
                }
                Statement::Emit(event, amount) => self.emit(scope, event, *amount),
                Statement::Wait(it) => self.duration(scope, "wait", Some(*it)),
                Statement::Run { duration, every, until } => {
                    self.duration(scope, "run", Some(*duration));
                    self.duration(scope, "every", *every);
                    until.iter().for_each(|&it| self.anything(scope, it));
                }
                Statement::FinishAfter(_, it) => self.duration(scope, "after", Some(*it)),
                // Its statements come next.
                Statement::Repeat(count, _) => {
                    self.setting(scope, "repeat", Unit::Plain, Scale::Count, *count)
                }
                Statement::Expect { condition, within } => {
                    self.compared = None;
                    self.anything(scope, *condition);
                    if let Some((sides, within)) = self.compared.zip(*within) {
                        let within = self.infer(scope, within);
                        sides
                            .iter()
                            .for_each(|it| self.pair(it.expects(), Relation::Tolerance, within));
                    }
                }
                Statement::ExpectChoice { steps, entry: _ } => {
                    steps.iter().for_each(|step| self.action(scope, step, Relation::Written));
                }
                Statement::Seed(_)
                | Statement::Decide(_)
                | Statement::Finish(_)
                | Statement::Fail(_)
                | Statement::Broken => {}
            }
            for (index, pairing) in self.survey.pairings.iter().enumerate().skip(before) {
                match (pairing.relation, pairing.expected.scale) {
                    (Relation::Given, Scale::Of(quantity)) => written.push((index, quantity)),
                    (Relation::Compared(_), Scale::Of(quantity)) => _ = observed.insert(quantity),
                    _ => {}
                }
            }
        }
        // A test that looks at what it wrote may be about the clamping.
        for (index, _) in written.into_iter().filter(|it| observed.contains(&it.1)) {
            self.survey.pairings[index].expected.numbers = crate::ranges::Numbers::ANY;
        }
    }
}
