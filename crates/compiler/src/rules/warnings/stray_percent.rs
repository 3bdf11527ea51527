use super::literals::{literal, statements, tests};
use crate::diagnostic::Severity;
use crate::diagnostic::{Diagnostic, Span};
use crate::ranges::{Kind, figure};
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::context::RuleContext;
use crate::rules::family::Family;
use crate::rules::{Certainty, Finding};
use crate::syntax::ast::{
    Ast, Declaration, Effect, ExprId, Initial, Part, Statement, TankSetting, Unit, Variable,
};
use temperament_runtime::ir::{self, Binary, Constant, Op, Range};

pub const RULE: Entry = Entry {
    code: "stray-percent",
    severity: Severity::Warning,
    summary: "A percentage is given to, or compared with, a value that runs to 100.",
    reason: "\
`50%` is the number 0.5, not half of the range. For a trait, tank, input or memory
that runs 0..100, that is next to nothing.",
    bad: Text(
        "
archetype Knight {
  trait bravery: 0..100 = 50%
}",
    ),
    good: Text(
        "
archetype Knight {
  trait bravery: 0..100 = 50
}",
    ),
};

/// A range that ends lower, such as 0..10, may well be one of multipliers.
const SMALLEST_TOP: f64 = 50.0;

/// Defaults, settings, reactions and comparisons.
pub fn check(context: &RuleContext, found: &mut Vec<Finding>) {
    let written = context.family.written(context.index);
    let mut given = Given {
        ast: written.ast,
        ir: context.checked.ir,
        archetype: Some(context.archetype),
        found,
    };
    for part in &written.archetype.parts {
        match &part.kind {
            Part::Trait(variable) | Part::Memory(variable) => given.default(variable),
            Part::Tank(tank) => {
                for setting in &tank.settings {
                    if let TankSetting::Start(value) | TankSetting::Rest(value) = setting.kind {
                        tank.names.iter().for_each(|name| given.value(name.as_str(), value));
                    }
                }
            }
            Part::Reaction(reaction) => {
                for effect in &reaction.effects {
                    if let Effect::Set(binding) = &effect.kind {
                        given.value(binding.name.as_str(), binding.value);
                    }
                }
            }
            _ => {}
        }
    }
    if context.family.sharing(context.index).is_none() {
        comparisons(context, found);
    }
}

/// Inputs, world values and tests.
pub fn check_top_level(family: &Family, found: &mut Vec<Finding>) {
    let ir = family.checked.ir;
    for ast in family.checked.sources.iter().map(|source| &source.ast) {
        let mut given = Given { ast, ir, archetype: None, found };
        for declaration in &ast.declarations {
            if let Declaration::Input(variable) | Declaration::World(variable) = &declaration.kind {
                given.default(variable);
            }
        }
        for statement in tests(ast).flat_map(statements) {
            match statement {
                Statement::Spawn(name) => {
                    given.archetype = family.find(name.as_str()).map(|it| family.archetype(it))
                }
                Statement::Set(binding) => given.value(binding.name.as_str(), binding.value),
                _ => {}
            }
        }
    }
}

struct Given<'g> {
    ast: &'g Ast,
    ir: &'g ir::Ir,
    archetype: Option<&'g ir::Archetype>,
    found: &'g mut Vec<Finding>,
}

impl Given<'_> {
    fn default(&mut self, variable: &Variable) {
        match variable.default {
            Some(Initial::Value(value) | Initial::Roll(_, value)) => {
                self.value(variable.name.as_str(), value)
            }
            None => {}
        }
    }

    fn value(&mut self, name: &str, value: ExprId) {
        let Some(number) = literal(self.ast, value).filter(|it| it.unit == Unit::Percent) else {
            return;
        };
        let own = self.archetype.into_iter();
        let own = own.flat_map(|it| it.traits.iter().map(|it| &it.slot).chain(&it.memories));
        let slots =
            own.chain(&self.ir.inputs).chain(&self.ir.worlds).map(|it| (&it.name, it.range));
        let tanks =
            self.archetype.into_iter().flat_map(|it| &it.tanks).map(|it| (&it.name, it.range));
        if let Some((_, range)) = tanks.chain(slots).find(|it| it.0 == name) {
            let warning = warning(self.ast[value].span, number.value, name, range);
            self.found.extend(warning.map(|it| Finding::new(it, Certainty::Certain)));
        }
    }
}

fn comparisons(context: &RuleContext, found: &mut Vec<Finding>) {
    let graph = &context.ranges.graph;
    let ir = context.checked.ir;
    for (_, expr) in graph.iter() {
        let (Kind::Binary(Binary::Less | Binary::LessOrEqual), Some(origin)) =
            (expr.kind, expr.origin)
        else {
            continue;
        };
        let Some(&state) = expr.operands.iter().find(|&&it| graph[it].kind.is_state()) else {
            continue;
        };
        for side in ir.nodes[origin.0 as usize].0.operands() {
            let Op::Constant(Constant::Number(value)) = ir.nodes[side.0 as usize].0 else {
                continue;
            };
            let span = context.node_span(side);
            let whole = context.node_span(origin);
            let numbers = graph[state].value.numbers;
            let range = Range { low: numbers.low(), high: numbers.high() };
            let field = graph.slot(graph[state].kind, &graph[state].operands).map(|it| &*it.name);
            if let Some(name) = field.or(context.state_name(state))
                && context.family.written(context.index).span.contains(whole)
                && whole.contains(span)
                && context.checked.sources.text(span).ends_with('%')
            {
                found.extend(
                    warning(span, value, name, range)
                        .map(|it| Finding::new(it, Certainty::Certain)),
                );
            }
        }
    }
}

fn warning(span: Span, value: f64, name: &str, Range { low, high }: Range) -> Option<Diagnostic> {
    let is_wide = (SMALLEST_TOP..f64::MAX).contains(&high) && low > f64::MIN;
    if !is_wide || value == 0.0 || value.abs() > 1.0 {
        return None;
    }
    let percent = figure(value * 100.0);
    let range = format!("{}..{}", figure(low), figure(high));
    let message = format!("`{percent}%` is {}, but `{name}` runs {range}", figure(value));
    Some(RULE.warning(span, message).with_help(format!("write `{}`", figure(value * high))))
}
