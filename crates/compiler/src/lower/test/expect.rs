//! The forms of `expect`.

use super::statement::StatementLowering;
use crate::diagnostic::{Code, Diagnostic};
use crate::lower::names::ACTION;
use crate::lower::optional;
use crate::script::{Command, Comparison, Condition, ExpectedStep, Operand};
use crate::syntax::ast::{ActionCall, Ast, ExprId, ExprKind, Operator, Overall};
use temperament_runtime::ir::Type;

/// A condition is taken apart to this depth.
const DEPTH: usize = 16;

/// The two sides of a comparison, and whether they are numbers.
struct Sides {
    left: Operand,
    comparison: Comparison,
    right: Operand,
    are_numbers: bool,
}

impl<'a> StatementLowering<'a, '_> {
    pub fn expect(
        &mut self,
        id: ExprId,
        within: Option<ExprId>,
        overall: Option<Overall>,
    ) -> Option<Command> {
        let tolerance = within.map(|id| self.typed(id, Type::Number, "`within`"));
        let context = self.context;
        let cases = match overall {
            Some(Overall::Cases(id)) => self.cases(Some(id)),
            Some(Overall::Average) | None => Some(None),
        };
        self.lowering.for_each_spawned(self.scopes, self.spawned, |this| {
            this.typed(context, id, Type::Bool, "`expect`")
        })?;
        let sides = self.sides(id)?;
        let is_near =
            sides.as_ref().is_some_and(|it| it.are_numbers && it.comparison == Comparison::Equal);
        if let Some(within) = within.filter(|_| !is_near) {
            let message = "`within` needs an `==` between two numbers";
            let error = Diagnostic::error(Code::TypeMismatch, context.ast[within].span, message);
            return self
                .lowering
                .report
                .fail(error.with_help("write `expect a == b within 0.5`, or remove `within`"));
        }
        let (within, cases) = (optional(tolerance)?, cases?);
        match (sides, overall) {
            (
                Some(Sides { left, comparison, right, are_numbers: true }),
                Some(Overall::Average),
            ) => Some(Command::ExpectAverage { left, comparison, right, within }),
            (_, Some(Overall::Average)) => {
                let message = "`on average` needs one comparison of two numbers";
                let help = "write `expect a > b on average`; for how often something holds, `in 90% of cases`";
                let error = Diagnostic::error(Code::TypeMismatch, context.ast[id].span, message);
                self.lowering.report.fail(error.with_help(help))
            }
            (Some(Sides { left, right, .. }), _) if is_near => {
                Some(Command::ExpectNear { left, right, within, cases })
            }
            (sides, _) => {
                let condition = self.typed(id, Type::Bool, "`expect`")?;
                let parts = match &sides {
                    Some(Sides { left, comparison, right, are_numbers: true }) => {
                        Condition::Compare {
                            left: left.clone(),
                            comparison: *comparison,
                            right: right.clone(),
                        }
                    }
                    None if self.lowering.options.tests => self.parts(id, DEPTH)?,
                    Some(_) | None => Condition::Truth(condition.clone()),
                };
                Some(Command::Expect {
                    condition,
                    sides: sides.map(|it| (it.left, it.right)),
                    parts,
                    cases,
                })
            }
        }
    }

    /// The share after `in`, if one is written.
    pub fn cases(&mut self, id: Option<ExprId>) -> Option<Option<f64>> {
        optional(id.map(|id| self.lowering.odds(self.context, id, "the share of cases")))
    }

    /// `Some(None)` if it is no comparison.
    fn sides(&mut self, id: ExprId) -> Option<Option<Sides>> {
        let Some((left, comparison, right)) = comparison(self.context.ast, id) else {
            return Some(None);
        };
        let (left, ty) = self.operand(left, None)?;
        let (right, _) = self.operand(right, None)?;
        Some(Some(Sides { left, comparison, right, are_numbers: ty == Type::Number }))
    }

    fn parts(&mut self, id: ExprId, depth: usize) -> Option<Condition> {
        let ast = self.context.ast;
        let id = without_parentheses(ast, id);
        match &ast[id].kind {
            ExprKind::Not(inner) if depth > 0 => {
                return Some(Condition::Not(Box::new(self.parts(*inner, depth - 1)?)));
            }
            kind @ ExprKind::Chain(_, links)
                if depth > 0 && matches!(links[0].operator, Operator::And | Operator::Or) =>
            {
                let all = kind
                    .operands()
                    .into_iter()
                    .map(|id| self.parts(id, depth - 1))
                    .collect::<Option<_>>()?;
                return Some(if links[0].operator == Operator::And {
                    Condition::All(all)
                } else {
                    Condition::Any(all)
                });
            }
            _ => {}
        }
        Some(match self.sides(id)? {
            Some(Sides { left, comparison, right, are_numbers: true }) => {
                Condition::Compare { left, comparison, right }
            }
            Some(_) | None => Condition::Truth(self.typed(id, Type::Bool, "`expect`")?),
        })
    }

    pub fn expected_step(&mut self, action_call: &'a ActionCall) -> Option<ExpectedStep> {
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
            Type::Item(sense) => self.item(id, Some(sense), &format!("`{name}`")),
            _ => self.typed(id, ty, &format!("`{name}`")),
        });
        let arguments = arguments.collect::<Vec<_>>().into_iter().collect::<Option<_>>()?;
        Some(ExpectedStep { action: name.text.clone(), arguments: Some(arguments) })
    }
}

fn without_parentheses(ast: &Ast, mut id: ExprId) -> ExprId {
    while let ExprKind::Paren(inner) = ast[id].kind {
        id = inner;
    }
    id
}

fn comparison(ast: &Ast, id: ExprId) -> Option<(ExprId, Comparison, ExprId)> {
    let ExprKind::Chain(left, links) = &ast[without_parentheses(ast, id)].kind else { return None };
    let [link] = links[..] else { return None };
    let comparison = match link.operator {
        Operator::Equal => Comparison::Equal,
        Operator::NotEqual => Comparison::NotEqual,
        Operator::Less => Comparison::Less,
        Operator::LessOrEqual => Comparison::LessOrEqual,
        Operator::Greater => Comparison::Greater,
        Operator::GreaterOrEqual => Comparison::GreaterOrEqual,
        _ => return None,
    };
    Some((*left, comparison, link.operand))
}
