use crate::diagnostic::Severity;
use crate::ranges::{Facts, FailingLine, Scope, Value};
use crate::rules::attribution::LocalFinding;
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::context::{RuleContext, at_least, at_most};
use temperament_runtime::ir::{Binary, Guard, NodeId, Op};

pub const RULE: Entry = Entry {
    code: "impossible-guard",
    severity: Severity::Warning,
    summary: "A guard is never true.",
    reason: "\
No value within the declared ranges passes the guard, alone or after the guards
before it, so the motive is never available. A guard that a named constant turns
off, or that an heir adds to turn off an inherited motive, is taken to be
deliberate.",
    bad: Text(
        "
action flee

archetype Deer {
  tank fear { fill 1 per s }
  motive flee { when fear > 150 }
  decide first { flee }
}",
    ),
    good: Text(
        "
action flee

archetype Deer {
  tank fear { fill 1 per s }
  motive flee { when fear > 50 }
  decide first { flee }
}",
    ),
};

pub fn check<'a>(context: &RuleContext<'_, 'a>, found: &mut Vec<LocalFinding<'a>>) {
    let ranges = context.ranges;
    for (index, motive) in context.archetype.motives.iter().enumerate() {
        let Some(FailingLine::Guard(position)) = ranges.motive_bounds[index].failing_line else {
            continue;
        };
        let guard = &motive.guards[position];
        let lines = &ranges.lines[index];
        let mut facts = Facts::new(&ranges.graph);
        let is_alone = !facts.clone().assume(lines.guards[position], Value::TRUE);
        if !is_alone && lines.pass(&mut facts, position, 0).is_err() {
            continue;
        }
        let mut diagnosis = Diagnosis { context, guard, scope: lines.scope, facts };
        let (failing_part, truth) = diagnosis.failing_part();
        let span = context.span(guard.value.1);
        let is_constant = |id| ranges.graph[id].reads == 0;
        if ranges.find(failing_part, lines.scope).is_some_and(is_constant)
            && context.is_switch(span)
        {
            continue;
        }

        let never = format!("`{}` is never true", context.text(span));
        let earlier = motive.guards[..position].iter().rev().take(3).rev();
        let earlier: Vec<_> = earlier.map(|it| context.text(context.span(it.value.1))).collect();
        let given = match (is_alone, &motive.targets[..]) {
            (true, _) => String::new(),
            (false, [target, ..]) if position == 0 => {
                let sense = &context.checked.ir.senses[target.sense as usize].name;
                format!("`{}` is one of `{sense}`, so ", target.name)
            }
            (false, _) => format!("once `{}` holds, ", earlier.join(" and ")),
        };
        let message = match diagnosis.reason(failing_part, truth) {
            Some(reason) => format!("{given}{reason}, so {never}"),
            None => format!("{given}{never}"),
        };
        let help = format!("`{}` is never available: change the guard or the range", motive.name);
        found.push(
            context.line_finding(RULE.warning(span, message).with_help(help)).blaming_heir(true),
        );
    }
}

struct Diagnosis<'i, 'a> {
    context: &'i RuleContext<'i, 'a>,
    guard: &'i Guard,
    scope: Scope,
    facts: Facts<'i>,
}

impl Diagnosis<'_, '_> {
    /// The part of the guard that fails, and the truth that it would need to have.
    fn failing_part(&mut self) -> (NodeId, bool) {
        let mut node = self.guard.value.0;
        let mut truth = true;
        loop {
            node = match (&self.context.checked.ir.nodes[node.0 as usize].0, truth) {
                (&Op::Not(inner), _) => {
                    truth = !truth;
                    inner
                }
                (&Op::Binary(Binary::And, a, b), true) | (&Op::Binary(Binary::Or, a, b), false) => {
                    let mut facts = self.facts.clone();
                    let id = self.context.ranges.find(a, self.scope);
                    if id.is_some_and(|id| facts.assume(id, Value::truth(truth))) {
                        self.facts = facts;
                        b
                    } else {
                        a
                    }
                }
                _ => return (node, truth),
            }
        }
    }

    /// The bounds that keep a comparison from having that truth.
    fn reason(&mut self, node: NodeId, truth: bool) -> Option<String> {
        use Binary::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
        let ranges = self.context.ranges;
        let ir = self.context.checked.ir;
        let Op::Binary(binary, a, b) = ir.nodes[node.0 as usize].0 else { return None };
        let [left, right] = [a, b].map(|side| ranges.find(side, self.scope));
        let left = (a, self.facts.numbers(left?));
        let right = (b, self.facts.numbers(right?));
        let (small, large) = match binary {
            Less | LessOrEqual | Greater | GreaterOrEqual | Equal | NotEqual => {
                let is_ordered = !matches!(binary, Equal | NotEqual) || truth == (binary == Equal);
                match (left.1.high() <= right.1.low(), right.1.high() <= left.1.low()) {
                    _ if !is_ordered || left.1.is_empty() => return None,
                    (true, _) => (left, right),
                    (_, true) => (right, left),
                    _ => return None,
                }
            }
            _ => return None,
        };
        let sides = [(small.0, at_most(small.1.high())), (large.0, at_least(large.1.low()))];
        let said = sides.into_iter().filter_map(|(side, bound)| Some((self.name(side)?, bound)));
        let said: Vec<_> = said.map(|(name, bound)| format!("`{name}` {bound}")).collect();
        (!said.is_empty()).then(|| said.join(" and "))
    }

    /// `None` for a figure, which speaks for itself.
    fn name(&self, node: NodeId) -> Option<String> {
        let context = self.context;
        let shown = self.guard.shown.iter().find(|it| it.1 == node).map(|it| &*it.0);
        let named = context.let_name(node);
        let id = context.ranges.find(node, self.scope)?;
        let name = shown.or(context.state_name(id)).or(named).map(str::to_owned);
        let varies = context.ranges.graph[id].reads != 0;
        name.or_else(|| varies.then(|| context.text(context.node_span(node))))
    }
}
