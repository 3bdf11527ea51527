//! Tests and their statements.

use super::{Builder, Built, Failed, Pair, Place, inner, keyword, split_block, take};
use crate::diagnostic::{Code, Diagnostic};
use crate::syntax::ast::{ExprKind, Line, Number, Statement, Test};
use temperament_grammar::Rule;

impl<'a> Builder<'a> {
    pub(super) fn test(&mut self, pair: Pair<'a>) -> Built<Test> {
        let (mut header, block) = split_block(pair, Rule::statements);
        let name = self.text(&mut header).and_then(|name| self.done(header).map(|()| name));
        let statements = self.statements(block.ok_or(Failed)?);
        Ok(Test { name: name?, statements })
    }

    // Apart from the other statements, so that only small frames recurse.
    fn statements(&mut self, block: Pair<'a>) -> Vec<Line<Statement>> {
        let read = |this: &mut Self, pair: Pair<'a>| match pair.as_rule() {
            Rule::repeat => this.repeat(pair),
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

    fn statement(&mut self, pair: Pair<'a>) -> Built<Statement> {
        let rule = pair.as_rule();
        let word = keyword(&pair);
        match rule {
            Rule::set => return self.binding(pair).map(Statement::Set),
            Rule::wait => return self.setting(pair).map(Statement::Wait),
            Rule::seed => return self.seed(pair),
            Rule::emit => {
                return self.emit(pair).map(|(name, amount)| Statement::Emit(name, amount));
            }
            _ => {}
        }
        let pairs = &mut self.after_keyword(pair);
        Ok(match (rule, word) {
            (Rule::spawn, _) => Statement::Spawn(self.name(pairs)?),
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
                let every =
                    take(pairs, Rule::every).map(|it| self.value(&mut inner(it))).transpose()?;
                Statement::Run { duration, every, until: self.until(pairs)? }
            }
            (Rule::expect, _) => {
                let condition = self.condition(pairs)?;
                Statement::Expect { condition, within: self.optional_value(pairs)? }
            }
            _ => {
                let mut steps = Vec::new();
                while let Some(step) = take(pairs, Rule::call) {
                    steps.push(self.action_call(step)?);
                }
                Statement::ExpectChoice { steps, entry: self.optional_name(pairs)? }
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
