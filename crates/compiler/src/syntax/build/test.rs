//! Tests and their statements.

use super::{Builder, Built, Failed, Pair, Pairs, Place, inner, keyword, split_block, take};
use crate::diagnostic::{Code, Diagnostic};
use crate::syntax::ast::{ExprKind, Line, Number, OnDoing, Overall, Scene, Spawn, Statement, Test};
use temperament_grammar::Rule;

impl<'a> Builder<'a> {
    pub(super) fn test(&mut self, pair: Pair<'a>) -> Built<Test> {
        let (header, block) = split_block(pair, Rule::statements);
        let test = self.test_header(header);
        let statements = self.statements(block.ok_or(Failed)?);
        test.map(|test| Test { statements, ..test })
    }

    fn test_header(&mut self, mut pairs: Pairs<'a>) -> Built<Test> {
        let name = self.text(&mut pairs)?;
        let seeds = self.clause(&mut pairs, Rule::seeds)?;
        self.done(pairs).map(|()| Test { name, seeds, statements: Vec::new() })
    }

    pub(super) fn scene(&mut self, pair: Pair<'a>) -> Built<Scene> {
        let (name, statements) = self.named_block(pair, Rule::statements, Self::statements)?;
        Ok(Scene { name, statements })
    }

    // Apart from the other statements, so that only small frames recurse.
    fn statements(&mut self, block: Pair<'a>) -> Vec<Line<Statement>> {
        let read = |this: &mut Self, pair: Pair<'a>| match pair.as_rule() {
            Rule::repeat => this.repeat(pair),
            Rule::with_each => this.with_each(pair),
            Rule::on_doing => this.on_doing(pair),
            _ => this.statement(pair),
        };
        self.lines(block, Place::Test, read, |_| Statement::Broken)
    }

    fn repeat(&mut self, pair: Pair<'a>) -> Built<Statement> {
        let (mut header, block) = split_block(pair, Rule::statements);
        let count = self.value(&mut header).and_then(|count| self.done(header).map(|()| count));
        let statements = self.statements(block.ok_or(Failed)?);
        Ok(Statement::Repeat(count?, statements))
    }

    fn with_each(&mut self, pair: Pair<'a>) -> Built<Statement> {
        let (header, block) = split_block(pair, Rule::statements);
        let names = self.names(header)?;
        Ok(Statement::WithEach(names, self.statements(block.ok_or(Failed)?)))
    }

    fn on_doing(&mut self, pair: Pair<'a>) -> Built<Statement> {
        let (header, block) = split_block(pair, Rule::statements);
        let on_doing = self.on_doing_header(header);
        let statements = self.statements(block.ok_or(Failed)?);
        on_doing.map(|on_doing| Statement::OnDoing(OnDoing { statements, ..on_doing }))
    }

    fn on_doing_header(&mut self, mut pairs: Pairs<'a>) -> Built<OnDoing> {
        let action = self.name(&mut pairs)?;
        let variables = self.variables(&mut pairs)?;
        let after = self.clause(&mut pairs, Rule::after)?;
        self.done(pairs).map(|()| OnDoing { action, variables, after, statements: Vec::new() })
    }

    fn statement(&mut self, pair: Pair<'a>) -> Built<Statement> {
        let rule = pair.as_rule();
        let word = keyword(&pair);
        match rule {
            Rule::set => return self.assignment(pair).map(Statement::Set),
            Rule::wait => return self.setting(pair).map(Statement::Wait),
            Rule::seed => return self.seed(pair),
            Rule::emit => return self.emit(pair).map(Statement::Emit),
            _ => {}
        }
        let pairs = &mut self.after_keyword(pair);
        Ok(match (rule, word) {
            (Rule::spawn, _) => Statement::Spawn(Spawn {
                count: take(pairs, Rule::sum).map(|count| self.expr(count)).transpose()?,
                archetype: self.name(pairs)?,
                name: self.optional_name(pairs)?,
            }),
            (Rule::named, "with") => Statement::With(self.name(pairs)?),
            (Rule::named, "despawn") => Statement::Despawn(self.name(pairs)?),
            (Rule::named, _) => Statement::Play(self.name(pairs)?),
            (Rule::see, _) => {
                let name = self.name(pairs)?;
                Statement::See(name, self.need(pairs).and_then(|table| self.table(table))?)
            }
            (Rule::ask, "decide") => Statement::Decide(self.optional_name(pairs)?),
            (Rule::ask, "finish") => Statement::Finish(self.optional_name(pairs)?),
            (Rule::ask, _) => Statement::Fail(self.optional_name(pairs)?),
            (Rule::finish_after, _) => {
                Statement::FinishAfter(self.name(pairs)?, self.value(pairs)?)
            }
            (Rule::run, _) => {
                let duration = self.value(pairs)?;
                let every = self.clause(pairs, Rule::every)?;
                Statement::Run { duration, every, until: self.until(pairs)? }
            }
            (Rule::expect, _) => {
                let condition = self.condition(pairs)?;
                let within = self.clause(pairs, Rule::within)?;
                let overall = match take(pairs, Rule::average) {
                    Some(average) => self.done(inner(average)).map(|()| Some(Overall::Average))?,
                    None => self.clause(pairs, Rule::cases)?.map(Overall::Cases),
                };
                Statement::Expect { condition, within, overall }
            }
            _ => {
                let is_negated = take(pairs, Rule::not).is_some();
                let mut steps = Vec::new();
                while let Some(step) = take(pairs, Rule::call) {
                    steps.push(self.action_call(step)?);
                }
                let entry = take(pairs, Rule::name).map(|entry| self.name_of(&entry));
                let cases = self.clause(pairs, Rule::cases)?;
                self.maybe(pairs)?;
                Statement::ExpectChoice { steps, entry, is_negated, cases }
            }
        })
    }

    fn seed(&mut self, pair: Pair<'a>) -> Built<Statement> {
        let value = self.setting(pair)?;
        let span = self.ast[value].span;
        match self.pop(value) {
            ExprKind::Number(Number { integer: Some(seed), .. }) => Ok(Statement::Seed(seed)),
            ExprKind::Error => Err(Failed),
            _ => {
                let message = format!("a seed is a whole number from 0 to {}", u64::MAX);
                self.fail(
                    Diagnostic::error(Code::BadNumber, span, message)
                        .with_help("write it like `seed 7`"),
                )
            }
        }
    }
}
