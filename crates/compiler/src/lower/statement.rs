//! The statements of a test, other than those that change which agent it runs on.

use super::Lowering;
use super::context::ExprContext;
use super::names::{ACTION, ENTRY, EVENT, SENSE, SET};
use super::script::{Spawned, TestScopes};
use super::units::Measure;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::kind::{Kind, Set};
use crate::script::{Command, Computed, ExpectedStep, Item, Operand, Subject};
use crate::syntax::ast::{
    ActionCall, Ast, Binding, ExprId, ExprKind, Line, Name, Operator, Row, Statement, Table,
};
use rustc_hash::FxHashMap;
use temperament_runtime::ir::Type;

/// One statement being lowered.
struct StatementLowering<'a, 'l> {
    lowering: &'l mut Lowering<'a>,
    scopes: &'l mut TestScopes<'a>,
    spawned: &'l Spawned,
    context: ExprContext<'a, 'a>,
    span: Span,
}

impl<'a> Lowering<'a> {
    pub(super) fn statement(
        &mut self,
        scopes: &mut TestScopes<'a>,
        spawned: &Spawned,
        line: &'a Line<Statement>,
    ) -> Option<Command> {
        StatementLowering {
            context: self.context(line.span),
            lowering: self,
            scopes,
            spawned,
            span: line.span,
        }
        .command(&line.kind)
    }
}

impl<'a> StatementLowering<'a, '_> {
    fn command(&mut self, statement: &'a Statement) -> Option<Command> {
        Some(match statement {
            Statement::Seed(_) => {
                let message = "`seed` must come before the first `spawn`, outside any `repeat`";
                let error = Diagnostic::error(Code::MisplacedStatement, self.span, message);
                return self
                    .lowering
                    .report
                    .fail(error.with_help("move it to the top of the test"));
            }
            Statement::Set(binding) => self.set(binding)?,
            Statement::See(sense, table) => self.see(sense, table)?,
            Statement::Emit(event, amount) => {
                let found = self.lowering.find(event, &EVENT);
                let amount = optional(amount.map(|id| self.typed(id, Type::Number, "an amount")))?;
                found.and(self.needs_agent())?;
                Command::Emit { event: event.text.clone(), amount }
            }
            Statement::Wait(id) => Command::Wait { duration: self.duration(*id, "wait")? },
            Statement::Decide(entry) => Command::Decide { entry: self.entry(entry.as_ref())? },
            Statement::Finish(entry) => Command::Finish { entry: self.entry(entry.as_ref())? },
            Statement::Fail(entry) => Command::Fail { entry: self.entry(entry.as_ref())? },
            Statement::Run { duration, every, until } => {
                let duration = self.duration(*duration, "run");
                let every = every.map(|id| self.step(id));
                let until = until.map(|id| self.typed(id, Type::Bool, "`until`"));
                Command::Run {
                    duration: duration?,
                    every: optional(every)?,
                    until: optional(until)?,
                }
            }
            Statement::FinishAfter(action, id) => {
                let found = self.lowering.find(action, &ACTION);
                Command::FinishAfter {
                    action: action.text.clone(),
                    duration: found.and(self.duration(*id, "after"))?,
                }
            }
            Statement::Expect { condition, within } => self.expect(*condition, *within)?,
            Statement::ExpectChoice { steps, entry } => {
                let steps: Vec<_> =
                    steps.iter().map(|action_call| self.expected_step(action_call)).collect();
                let entry = self.entry(entry.as_ref())?;
                Command::ExpectChoice { steps: steps.into_iter().collect::<Option<_>>()?, entry }
            }
            Statement::Spawn(_) | Statement::Repeat(..) | Statement::Broken => return None,
        })
    }

    fn operand(&mut self, id: ExprId, wanted: Option<(Type, &str)>) -> Option<(Operand, Type)> {
        self.lowering.operand(self.scopes, self.spawned, self.context, id, wanted)
    }

    fn typed(&mut self, id: ExprId, ty: Type, what: &str) -> Option<Operand> {
        Some(self.operand(id, Some((ty, what)))?.0)
    }

    fn duration(&mut self, id: ExprId, word: &str) -> Option<Operand> {
        let context = self.context;
        let lower =
            |this: &mut Lowering<'a>| Some(this.measured(context, id, Measure::Duration, word)?.0);
        Some(self.lowering.operand_from(self.scopes, self.spawned, context.ast[id].span, lower)?.0)
    }

    fn step(&mut self, id: ExprId) -> Option<Operand> {
        let step = self.duration(id, "every")?;
        if matches!(step.value, Computed::Number(seconds) if seconds <= 0.0 || seconds.is_nan()) {
            let error =
                Diagnostic::error(Code::BadValue, step.span, "`every` needs a time above 0");
            return self
                .lowering
                .report
                .fail(error.with_help("write a step such as `every 100ms`"));
        }
        Some(step)
    }

    fn needs_agent(&mut self) -> Option<()> {
        if !self.spawned.contains(&self.scopes.stand_in) {
            return Some(());
        }
        // One missing `spawn` is one mistake, however many lines follow it.
        if !std::mem::replace(&mut self.lowering.lacks_spawn, true) {
            let error =
                Diagnostic::error(Code::MisplacedStatement, self.span, "there is no agent yet");
            let first = self.lowering.ir.archetypes.first().filter(|_| self.scopes.stand_in > 0);
            let help =
                format!("write `spawn {}` above this line", first.map_or("…", |it| &it.name));
            self.lowering.report.add(error.with_help(help));
        }
        None
    }

    fn entry(&mut self, name: Option<&'a Name>) -> Option<Option<String>> {
        self.needs_agent()?;
        let span = self.span;
        self.lowering.for_each_spawned(self.scopes, self.spawned, |this| {
            let (index, owner) = this.own.owner?;
            let group = name.map(|name| this.find_index(name, &ENTRY));
            let entries = &this.ir.archetypes[this.sharing.body_of(index as usize)].entries;
            let gaps = &this.own.gaps;
            let error = match (name, group) {
                (Some(name), Some(group)) if !entries.contains(&group?) => {
                    let message = format!("`{name}` is a group of `{owner}`, but not an entry");
                    Diagnostic::error(Code::WrongKind, name.span, message)
                        .with_help("write `decide` before the group")
                }
                (None, _)
                    if entries.is_empty()
                        && !gaps.is_open
                        && gaps.lost(Set::Member).next().is_none() =>
                {
                    let message = format!("`{owner}` has no entry, so it decides nothing");
                    let error = Diagnostic::error(Code::MisplacedStatement, span, message);
                    error.with_help(format!("add `decide best {{ … }}` to `{owner}`"))
                }
                _ => return Some(()),
            };
            this.report.fail(error)
        })?;
        Some(name.map(|name| name.text.clone()))
    }

    fn set(&mut self, Binding { name, value }: &'a Binding) -> Option<Command> {
        let context = self.context;
        let mut subject = Subject::Time;
        let operand = self.lowering.operand_from(
            self.scopes,
            self.spawned,
            context.ast[*value].span,
            |this| {
                let ty = match (name.as_str(), this.lookup(Set::Value, name.as_str())) {
                    (word @ ("time" | "day"), None) => {
                        subject = if word == "time" { Subject::Time } else { Subject::Day };
                        Some(Type::Number)
                    }
                    _ => this.find(name, &SET).and_then(|symbol| {
                        let kind = if symbol.kind == Kind::World {
                            Subject::World
                        } else {
                            Subject::Agent
                        };
                        subject = kind(name.text.clone());
                        symbol.slot().map(|(_, ty)| ty)
                    }),
                };
                Some(this.written(context, *value, ty, name)?.0)
            },
        )?;
        if let Subject::Agent(_) = subject {
            self.needs_agent()?;
        }
        Some(Command::Set { subject, value: operand.0 })
    }

    fn see(&mut self, name: &'a Name, table: &'a Table) -> Option<Command> {
        let sense = self.lowering.find_index(name, &SENSE)?;
        let mut seen = FxHashMap::default();
        let mut id_column = None;
        let mut fields = Vec::new();
        for (column, heading) in table.columns.iter().enumerate() {
            if let Some(first) = seen.insert(heading.as_str(), heading.span) {
                self.lowering.report.duplicate_setting(
                    &format!("the column `{heading}`"),
                    heading.span,
                    first,
                );
            } else if heading.text == "id" {
                id_column = Some(column);
            } else if heading.text.is_empty() {
                let error =
                    Diagnostic::error(Code::BadTable, heading.span, "this column has no heading");
                self.lowering.report.add(error.with_help("write `id` or a field's name above it"));
            } else if let Some(field) = self.lowering.find_field(sense, heading) {
                self.lowering.refer(heading.span, field.span, None);
                fields.extend(field.slot().map(|(index, ty)| (column, heading, index, ty)));
            }
        }
        let mut ids = FxHashMap::default();
        let mut items = Vec::new();
        for (number, row) in (1..).zip(&table.rows) {
            let written = id_column.and_then(|column| cell(row, column));
            let id = written.map_or(Some(number), |id| self.id(id));
            let span = written.map_or(row.span, |id| self.context.ast[id].span);
            if let Some((id, first)) = id.and_then(|id| Some((id, ids.insert(id, span)?))) {
                self.lowering.report.duplicate_setting(&format!("the id {id}"), span, first);
            }
            let values =
                fields.iter().map(|&(column, heading, index, ty)| match cell(row, column) {
                    Some(id) => self.typed(id, ty, &format!("`{heading}`")),
                    None => {
                        let default =
                            self.lowering.ir.senses[sense as usize].fields[index as usize].default;
                        Some(Operand { span: row.span, value: self.lowering.computed(default) })
                    }
                });
            let values: Vec<_> = values.collect();
            items
                .push(id.zip(values.into_iter().collect()).map(|(id, values)| Item { id, values }));
        }
        self.needs_agent()?;
        let fields = fields.iter().map(|(_, heading, ..)| heading.text.clone()).collect();
        Some(Command::See {
            sense: name.text.clone(),
            fields,
            items: items.into_iter().collect::<Option<_>>()?,
        })
    }

    /// An item's id: digits, which are exact up to 2^64, or any constant whole number.
    fn id(&mut self, id: ExprId) -> Option<u64> {
        if let ExprKind::Number(number) = self.context.ast[id].kind
            && number.integer.is_some()
        {
            return number.integer;
        }
        let operand = self.typed(id, Type::Number, "an id")?;
        match operand.value {
            Computed::Number(it) if it.fract() == 0.0 && (0.0..=2f64.powi(53)).contains(&it) => {
                Some(it as u64)
            }
            _ => {
                let error = Diagnostic::error(
                    Code::BadValue,
                    operand.span,
                    "an id is a constant whole number, 0 or more",
                );
                self.lowering.report.fail(error.with_help("write the item's id, as in `7`"))
            }
        }
    }

    fn expect(&mut self, id: ExprId, within: Option<ExprId>) -> Option<Command> {
        let tolerance = within.map(|id| self.typed(id, Type::Number, "`within`"));
        let context = self.context;
        let sides = comparison(self.context.ast, id);
        self.lowering.for_each_spawned(self.scopes, self.spawned, |this| {
            this.typed(context, id, Type::Bool, "`expect`")
        })?;
        let sides = match sides {
            Some((left, operator, right)) => {
                Some((self.operand(left, None)?, operator, self.operand(right, None)?))
            }
            None => None,
        };
        match (sides, within) {
            (Some(((left, Type::Number), Operator::Equal, (right, _))), _) => {
                Some(Command::ExpectNear { left, right, within: optional(tolerance)? })
            }
            (_, Some(within)) => {
                let message = "`within` needs an `==` between two numbers";
                let error =
                    Diagnostic::error(Code::TypeMismatch, context.ast[within].span, message);
                self.lowering
                    .report
                    .fail(error.with_help("write `expect a == b within 0.5`, or remove `within`"))
            }
            (sides, None) => {
                let sides = sides.map(|((left, _), _, (right, _))| (left, right));
                Some(Command::Expect { condition: self.typed(id, Type::Bool, "`expect`")?, sides })
            }
        }
    }

    fn expected_step(&mut self, action_call: &'a ActionCall) -> Option<ExpectedStep> {
        let name = &action_call.name;
        if self.lowering.peek(name.as_str(), &ACTION).is_none() {
            // Among an agent's names, the error can say that this is a motive or a group.
            return self
                .lowering
                .for_each_spawned(self.scopes, self.spawned, |this| this.find(name, &ACTION))
                .and(None);
        }
        let index = self.lowering.find_index(name, &ACTION)?;
        let Some(written) = &action_call.arguments else {
            return Some(ExpectedStep { action: name.text.clone(), arguments: None });
        };
        let signature = self.lowering.vocabulary.signatures[index as usize].clone()?;
        if signature.len() != written.len() {
            let usage = self.lowering.action_usage(index, None);
            return self.lowering.miscounted(
                name,
                signature.len(),
                written.len(),
                action_call.span,
                &usage,
            );
        }
        let arguments = written.iter().zip(signature).map(|(&id, (ty, _))| match ty {
            Type::Item(_) => Some(Operand {
                span: self.context.ast[id].span,
                value: Computed::Item(self.id(id)?),
            }),
            _ => self.typed(id, ty, &format!("`{name}`")),
        });
        let arguments = arguments.collect::<Vec<_>>().into_iter().collect::<Option<_>>()?;
        Some(ExpectedStep { action: name.text.clone(), arguments: Some(arguments) })
    }
}

fn cell(row: &Row, column: usize) -> Option<ExprId> {
    *row.cells.get(column)?
}

/// Fails only if a part is both written and wrong.
fn optional<T>(part: Option<Option<T>>) -> Option<Option<T>> {
    part.map_or(Some(None), |written| written.map(Some))
}

fn comparison(ast: &Ast, mut id: ExprId) -> Option<(ExprId, Operator, ExprId)> {
    use Operator::*;
    while let ExprKind::Paren(inner) = ast[id].kind {
        id = inner;
    }
    let ExprKind::Chain(left, links) = &ast[id].kind else { return None };
    let [link] = links[..] else { return None };
    let compares =
        matches!(link.operator, Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual);
    compares.then_some((*left, link.operator, link.operand))
}
