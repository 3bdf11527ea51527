//! Every place where an expression can stand in a test, and what is expected there.

use super::{Inferred, Relation, Scale, Scope, Unit, Walk};
use crate::rules::scripts::block;
use crate::syntax::ast::{ExprId, Line, Name, OnDoing, Overall, Spawn, Statement, Table, Test};
use rustc_hash::{FxHashMap, FxHashSet};

/// The next thing to do in a test.
enum Step<'a> {
    Statement(&'a Line<Statement>),
    /// Leave a block, for this archetype and this many locals.
    Return(Option<u32>, usize),
}

/// Where a test has got to.
struct Player<'a> {
    scope: Scope<'a>,
    pending: Vec<Step<'a>>,
    /// The archetype of each named agent.
    named: FxHashMap<&'a str, Option<u32>>,
}

impl<'a> Walk<'_, 'a> {
    pub(super) fn test(&mut self, scope: Scope<'a>, test: &'a Test) {
        let Test { name: _, seeds, statements } = test;
        let scope = Scope { in_test: true, ..scope };
        self.count(scope, "over", *seeds);
        let mut player = Player { scope, pending: Vec::new(), named: FxHashMap::default() };
        player.enter(statements);
        let mut observed = FxHashSet::default();
        let mut written = Vec::new();
        // The compiler has put every scene in its place already, so their sum is within its limits.
        while let Some(step) = player.pending.pop() {
            let before = self.survey.pairings.len();
            match step {
                Step::Statement(line) => {
                    player.scope.ast = self.family.ast(line.span);
                    self.statement(&mut player, &line.kind);
                }
                Step::Return(archetype, locals) => {
                    player.scope.archetype = archetype;
                    self.locals.truncate(locals);
                }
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

    fn statement(&mut self, player: &mut Player<'a>, statement: &'a Statement) {
        let scope = player.scope;
        let back = Step::Return(scope.archetype, self.locals.len());
        match statement {
            Statement::Spawn(Spawn { count, archetype, name }) => {
                self.count(scope, "spawn", *count);
                player.scope.archetype = self.family.find(archetype.as_str());
                player.named.extend(name.iter().map(|it| (it.as_str(), player.scope.archetype)));
            }
            Statement::With(name) => player.take(name),
            Statement::WithEach(names, _) => {
                player.pending.push(back);
                names.iter().take(1).for_each(|name| player.take(name));
            }
            Statement::Play(name) => {
                if let Some(scene) = self.family.tested.scenes.get(name.as_str()) {
                    player.enter(&scene.statements);
                }
            }
            Statement::OnDoing(it) => {
                player.pending.push(back);
                self.on_doing(scope, it);
            }
            Statement::Set(it) => self.set(scope, it, Relation::Given),
            Statement::See(sense, table) => self.see(scope, sense, table),
            Statement::Emit(it) => self.emit(scope, it, false),
            Statement::Wait(it) => self.duration(scope, "wait", Some(*it)),
            Statement::Run { duration, every, until } => {
                self.duration(scope, "run", Some(*duration));
                self.duration(scope, "every", *every);
                until.iter().for_each(|&it| self.anything(scope, it));
            }
            Statement::FinishAfter(_, it) => self.duration(scope, "after", Some(*it)),
            Statement::Repeat(count, _) => self.count(scope, "repeat", Some(*count)),
            Statement::Expect { condition, within, overall } => {
                self.compared = None;
                self.anything(scope, *condition);
                if let Some((sides, within)) = self.compared.zip(*within) {
                    let within = self.infer(scope, within);
                    sides
                        .iter()
                        .for_each(|it| self.pair(it.expects(), Relation::Tolerance, within));
                }
                match *overall {
                    Some(Overall::Cases(share)) => self.cases(scope, share),
                    Some(Overall::Average) | None => {}
                }
            }
            Statement::ExpectChoice { steps, entry: _, is_negated: _, cases } => {
                steps.iter().for_each(|step| self.action(scope, step, Relation::Written));
                cases.iter().for_each(|&share| self.cases(scope, share));
            }
            Statement::Seed(_)
            | Statement::Despawn(_)
            | Statement::Decide(_)
            | Statement::Finish(_)
            | Statement::Fail(_)
            | Statement::Broken => {}
        }
        player.enter(block(statement));
    }

    /// Binds the action's arguments for the block that follows.
    fn on_doing(&mut self, scope: Scope<'a>, line: &'a OnDoing) {
        let OnDoing { action, variables, after, statements: _ } = line;
        let action = self.names.actions.get(action.as_str()).copied();
        for (index, variable) in variables.iter().enumerate() {
            let typed = action
                .and_then(|(ast, it)| self.parameter(ast, &it.name, it.parameters.get(index)?));
            self.locals
                .push((variable.as_str(), typed.unwrap_or(Inferred::unknown(variable.span))));
        }
        self.duration(scope, "after", *after);
    }

    fn see(&mut self, scope: Scope<'a>, sense: &Name, table: &'a Table) {
        let sense = self.names.sense(sense);
        let cells = table.rows.iter().flat_map(|row| table.columns.iter().zip(&row.cells));
        for (column, cell) in cells.filter_map(|(column, cell)| Some((column, (*cell)?))) {
            let field = self.field(scope, sense, column);
            let value = self.infer(scope, cell);
            self.give(field, Relation::Given, value);
        }
    }

    fn cases(&mut self, scope: Scope<'a>, share: ExprId) {
        self.setting(scope, "of cases", Unit::Plain, Scale::Probability, share);
    }
}

impl<'a> Player<'a> {
    fn enter(&mut self, statements: &'a [Line<Statement>]) {
        self.pending.extend(statements.iter().rev().map(Step::Statement));
    }

    fn take(&mut self, name: &Name) {
        self.scope.archetype = self.named.get(name.as_str()).copied().flatten();
    }
}
