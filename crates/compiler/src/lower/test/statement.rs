//! The statements of a test, other than those that change which agent it runs on.

use super::{Spawned, TestScopes};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::kind::{Kind, Set};
use crate::lower::context::ExprContext;
use crate::lower::item::WrittenId;
use crate::lower::names::{ACTION, EVENT, SENSE, SET};
use crate::lower::units::Measure;
use crate::lower::{Lowering, optional};
use crate::script::{Command, Computed, Item, Operand, Recipients, Subject};
use crate::syntax::ast::{Assignment, Emit, ExprId, Line, Name, Recipient, Row, Statement, Table};
use rustc_hash::FxHashMap;
use temperament_runtime::ir::Type;

/// One statement being lowered.
pub(super) struct StatementLowering<'a, 'l> {
    pub lowering: &'l mut Lowering<'a>,
    pub scopes: &'l mut TestScopes<'a>,
    pub spawned: &'l Spawned,
    pub context: ExprContext<'a, 'a>,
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
                let message = "`seed` must come before the first `spawn`, outside any block";
                let error = Diagnostic::error(Code::MisplacedStatement, self.span, message);
                return self
                    .lowering
                    .report
                    .fail(error.with_help("move it to the top of the test"));
            }
            Statement::Set(Assignment { item: Some(item), name, value }) => {
                self.set_level(*item, name, *value)?
            }
            Statement::Set(Assignment { item: None, name, value }) => self.set(name, *value)?,
            Statement::See(sense, table) => self.see(sense, table)?,
            Statement::Emit(emit) => self.emit(emit)?,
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
            Statement::Expect { condition, within, overall } => {
                self.expect(*condition, *within, *overall)?
            }
            Statement::ExpectChoice { steps, entry, is_negated, cases } => {
                let cases = self.cases(*cases);
                let steps: Vec<_> =
                    steps.iter().map(|action_call| self.expected_step(action_call)).collect();
                let entry = self.entry(entry.as_ref())?;
                Command::ExpectChoice {
                    steps: steps.into_iter().collect::<Option<_>>()?,
                    entry,
                    is_negated: *is_negated,
                    cases: cases?,
                }
            }
            Statement::Spawn(_)
            | Statement::Despawn(_)
            | Statement::With(_)
            | Statement::WithEach(..)
            | Statement::Play(_)
            | Statement::OnDoing(_)
            | Statement::Repeat(..)
            | Statement::Broken => return None,
        })
    }

    pub fn operand(&mut self, id: ExprId, wanted: Option<(Type, &str)>) -> Option<(Operand, Type)> {
        self.lowering.operand(self.scopes, self.spawned, self.context, id, wanted)
    }

    pub fn typed(&mut self, id: ExprId, ty: Type, what: &str) -> Option<Operand> {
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
            if let Some(name) = name {
                return this.find_entry(name);
            }
            let (index, owner) = this.own.owner?;
            let entries = &this.ir.archetypes[this.sharing.body_of(index as usize)].entries;
            let gaps = &this.own.gaps;
            if !entries.is_empty() || gaps.is_open || gaps.lost(Set::Member).next().is_some() {
                return Some(());
            }
            let message = format!("`{owner}` has no entry, so it decides nothing");
            let error = Diagnostic::error(Code::MisplacedStatement, span, message);
            this.report.fail(error.with_help(format!("add `decide best {{ … }}` to `{owner}`")))
        })?;
        Some(name.map(|name| name.text.clone()))
    }

    fn emit(&mut self, emit: &'a Emit) -> Option<Command> {
        let Emit { event: name, amount, by, to } = emit;
        let context = self.context;
        let event = self.lowering.find_index(name, &EVENT);
        let outer = self.lowering.testing.as_ref()?.variables.len();
        let to = to.as_ref().map(|to| self.recipients(to));
        let amount = amount.map(|id| {
            let lower = |this: &mut Lowering<'a>| this.amount(context, id, name);
            Some(
                self.lowering
                    .operand_from(self.scopes, self.spawned, context.ast[id].span, lower)?
                    .0,
            )
        });
        let by = by.map(|id| {
            let sense = self.lowering.source_of(event?, name, context.ast[id].span, "`by`")?;
            self.item(id, Some(sense), &format!("the source of `{name}`"))
        });
        self.lowering.testing.as_mut()?.variables.truncate(outer);
        let amount = optional(amount)?;
        event.and(self.needs_agent())?;
        Some(Command::Emit {
            event: name.text.clone(),
            amount,
            by: optional(by)?,
            to: optional(to)?,
        })
    }

    /// Leaves the variable of `to a in allies` in scope.
    fn recipients(&mut self, to: &'a Recipient) -> Option<Recipients> {
        match to {
            Recipient::One(id) => self.item(*id, None, "`to`").map(Recipients::One),
            Recipient::Each(target, filter) => {
                self.needs_agent();
                let ty = self.lowering.find_index(&target.sense, &SENSE).map(Type::Item);
                let spawned =
                    self.spawned.iter().copied().filter(|&it| it != self.scopes.stand_in).collect();
                let memory = self.lowering.declare_variable(&spawned, &target.variable, ty)?;
                let filter = optional(filter.map(|id| self.typed(id, Type::Bool, "`where`")))?;
                Some(Recipients::Each { sense: target.sense.text.clone(), memory, filter })
            }
        }
    }

    fn set_level(&mut self, item: ExprId, name: &'a Name, value: ExprId) -> Option<Command> {
        let context = self.context;
        let span = context.ast[item].span;
        let value = self.typed(value, Type::Number, &format!("`{name}`"));
        self.needs_agent()?;
        let (item, _) = self.lowering.operand_from(self.scopes, self.spawned, span, |this| {
            let item = this.expression(context, item);
            this.written_level(item.zip(Some(span)), name).and(item)
        })?;
        Some(Command::Set {
            subject: Subject::Level { tank: name.text.clone(), item },
            value: value?,
        })
    }

    fn set(&mut self, name: &'a Name, value: ExprId) -> Option<Command> {
        let context = self.context;
        let mut subject = Subject::Time;
        let mut sense = None;
        let operand = self.lowering.operand_from(
            self.scopes,
            self.spawned,
            context.ast[value].span,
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
                if let Some(Type::Item(of)) = ty.filter(|_| this.is_bare_id(context, value)) {
                    sense = Some(of);
                    return None;
                }
                Some(this.written(context, value, ty, name)?.0)
            },
        );
        let value = if sense.is_some() { self.id(value)? } else { operand?.0 };
        if let Subject::Agent(_) = subject {
            self.needs_agent()?;
        }
        Some(Command::Set { subject, value })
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
            let id = written
                .map_or(Some(Operand { span: row.span, value: Computed::Item(number) }), |id| {
                    self.id(id)
                });
            let span = written.map_or(row.span, |id| self.context.ast[id].span);
            let text = id.as_ref().map(|id| match &id.value {
                Computed::Item(id) => id.to_string(),
                _ => format!("`{}`", self.lowering.excerpt(span)),
            });
            if let Some((id, first)) = text.and_then(|id| Some((id.clone(), ids.insert(id, span)?)))
            {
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

    /// An item's id: digits, an agent's name, or any constant whole number.
    fn id(&mut self, id: ExprId) -> Option<Operand> {
        let span = self.context.ast[id].span;
        if self.lowering.is_bare_id(self.context, id) {
            let value = match self.lowering.written_id(self.context, id)? {
                WrittenId::Exactly(id) => Computed::Item(id),
                WrittenId::Agent(name, _) => Computed::Agent(name.text.clone()),
            };
            return Some(Operand { span, value });
        }
        let number = self.typed(id, Type::Number, "an id")?;
        self.number_as_id(number)
    }

    fn number_as_id(&mut self, Operand { span, value }: Operand) -> Option<Operand> {
        let Computed::Number(number) = value else { return self.lowering.not_an_id(span) };
        Some(Operand { span, value: Computed::Item(self.lowering.number_as_id(number, span)?) })
    }

    /// An item of this sense, or else of any; or a bare id.
    pub fn item(&mut self, id: ExprId, sense: Option<u32>, what: &str) -> Option<Operand> {
        let context = self.context;
        let span = context.ast[id].span;
        if self.lowering.is_bare_id(context, id) {
            return self.id(id);
        }
        let (operand, ty) =
            self.lowering.operand_from(self.scopes, self.spawned, span, |this| {
                let node = this.expression(context, id)?;
                match (this.ty(node), sense) {
                    (Type::Number, _) => Some(node),
                    (_, Some(sense)) => {
                        this.expect(Some(node), span, Type::Item(sense), || what.into())
                    }
                    (_, None) => this.any_item(node, span, what),
                }
            })?;
        if ty == Type::Number { self.number_as_id(operand) } else { Some(operand) }
    }
}

fn cell(row: &Row, column: usize) -> Option<ExprId> {
    *row.cells.get(column)?
}
