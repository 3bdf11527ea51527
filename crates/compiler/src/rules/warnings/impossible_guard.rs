use crate::diagnostic::{Diagnostic, Severity};
use crate::ranges::dial::EDGE;
use crate::ranges::{Facts, FailingLine, Kind, Role, Root, Scope, Value, Within};
use crate::rules::attribution::{About, LocalFinding};
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::context::{RuleContext, at_least, at_most};
use rustc_hash::FxHashSet;
use temperament_runtime::ir::{Binary, NodeId, Op, Placed};
use temperament_runtime::text::time_of_day;

pub const RULE: Entry = Entry {
    code: "impossible-guard",
    severity: Severity::Warning,
    summary: "A guard, an `until` or an `and` is never true.",
    reason: "\
No value within the declared ranges passes the guard, alone or after the guards
before it, so the motive is never available. A guard that a named constant turns
off, or that an heir adds to turn off an inherited motive, is taken to be
deliberate. The same goes for an `until`, for the `when` of a stage or a reaction,
and for an `and` in any line whose two sides rule each other out.",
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
    let mut report = |root: Root, warning: Option<Diagnostic>| {
        let about = About::Line(context.span(root.line.1));
        found.extend(warning.map(|it| context.finding(about, it).blaming_heir(true)));
    };
    let mut seen = FxHashSet::default();
    for &root in &ranges.roots {
        let warning = match (root.within, root.role) {
            (Within::Motive(motive), Role::Guard(position))
                if ranges.motive_bounds[motive as usize].failing_line
                    == Some(FailingLine::Guard(position)) =>
            {
                guard(context, root, motive as usize, position)
            }
            (_, Role::Until | Role::Condition)
                if !ranges.graph[ranges.root_id(root)].value.can_be(true) =>
            {
                let outcome = match (root.role, root.stage, root.recipient) {
                    (Role::Until, None, _) => "it never ends the hold",
                    (Role::Until, Some(_), _) => "it never ends the stage",
                    (_, _, Some(_)) => "the message goes to nobody",
                    (_, Some(_), None) => "the stage is always passed over",
                    (_, None, None) => "the lines after it never run",
                };
                let help = &format!("{outcome}: change the condition or the range");
                Diagnosis::new(context, root, &[]).warning(root.line.0, "", help)
            }
            _ => continue,
        };
        report(root, warning);
        // The cause isn't to be reported again.
        contradiction(context, root, &mut seen);
    }
    for &root in &ranges.roots {
        let help = "change one side of the `and`";
        let node = contradiction(context, root, &mut seen);
        report(
            root,
            node.and_then(|it| {
                Diagnosis { is_condition: false, ..Diagnosis::new(context, root, &[]) }
                    .warning(it, "", help)
            }),
        );
    }
}

fn guard(context: &RuleContext, root: Root, index: usize, position: usize) -> Option<Diagnostic> {
    let motive = &context.archetype.motives[index];
    let lines = &context.ranges.lines[index];
    let mut diagnosis = Diagnosis::new(context, root, &motive.guards[position].shown);
    let is_alone = !diagnosis.facts.clone().assume(lines.guards[position], Value::TRUE);
    if !is_alone {
        lines.pass(&mut diagnosis.facts, position, 0).ok()?;
    }
    let earlier = motive.guards[..position].iter().rev().take(3).rev();
    let earlier: Vec<_> = earlier.map(|it| context.text(context.span(it.value.1))).collect();
    let given = match (is_alone, motive.targets.iter().find(|it| !it.is_enum)) {
        (true, _) => String::new(),
        (false, Some(target)) if position == 0 => {
            let sense = &context.checked.ir.senses[target.over as usize].name;
            format!("`{}` is one of `{sense}`, so ", target.name)
        }
        (false, _) => format!("once `{}` holds, ", earlier.join(" and ")),
    };
    let help = format!("`{}` is never available: change the guard or the range", motive.name);
    diagnosis.warning(root.line.0, &given, &help)
}

/// An `and` whose sides can each be true, but not together, among the nodes not yet seen.
fn contradiction(
    context: &RuleContext,
    root: Root,
    seen: &mut FxHashSet<NodeId>,
) -> Option<NodeId> {
    let ranges = context.ranges;
    let can_be_true =
        |node| Some(ranges.graph[ranges.find(node, ranges.scope(root))?].value.can_be(true));
    let mut pending = vec![root.line.0];
    let mut found = None;
    while let Some(node) = pending.pop() {
        if !seen.insert(node) {
            continue;
        }
        let op = &context.checked.ir.nodes[node.0 as usize].0;
        if let Op::Binary(Binary::And, a, b) = *op
            && [node, a, b].map(can_be_true) == [Some(false), Some(true), Some(true)]
        {
            found = Some(node);
        }
        pending.extend(op.operands());
        // Of a function's body, only what reads no parameter is found.
        if let Op::Call(function, _) = *op {
            pending.push(context.checked.ir.functions[function as usize].body);
        }
    }
    found
}

struct Diagnosis<'i, 'a> {
    context: &'i RuleContext<'i, 'a>,
    /// Whether the whole of a guard or an `until` is judged, and not a part of a line.
    is_condition: bool,
    line: Placed,
    shown: &'i [(String, NodeId)],
    scope: Scope,
    facts: Facts<'i>,
}

impl<'i, 'a> Diagnosis<'i, 'a> {
    fn new(context: &'i RuleContext<'i, 'a>, root: Root, shown: &'i [(String, NodeId)]) -> Self {
        let facts = Facts::new(&context.ranges.graph);
        Diagnosis {
            context,
            is_condition: true,
            line: root.line,
            shown,
            scope: context.ranges.scope(root),
            facts,
        }
    }

    /// For a condition that is never true. `given` says what else that takes.
    fn warning(mut self, node: NodeId, given: &str, help: &str) -> Option<Diagnostic> {
        let context = self.context;
        let span =
            if self.is_condition { context.span(self.line.1) } else { context.node_span(node) };
        let (failing_part, truth) = self.failing_part(node);
        let is_constant = |id| context.ranges.graph[id].reads == 0;
        if context.ranges.find(failing_part, self.scope).is_some_and(is_constant)
            && context.is_switch(span)
        {
            return None;
        }
        let never = format!("`{}` is never true", context.text(span));
        if let Some((after, before)) = self.across_midnight(failing_part) {
            let [after, before] = [after, before].map(time_of_day);
            let message =
                format!("no time of day is both after {after} and before {before}, so {never}");
            let help = format!(
                "for the hours across midnight, join the two with `or`, or use a window: \
                 `window night {{ from {after}, to {before} }}`"
            );
            return Some(RULE.warning(span, message).with_help(help));
        }
        let message = match self.reason(failing_part, truth) {
            Some(reason) => format!("{given}{reason}, so {never}"),
            None => format!("{given}{never}"),
        };
        Some(RULE.warning(span, message).with_help(help))
    }

    /// The two times, if the comparison fails because `time` is known to be on the other side.
    fn across_midnight(&mut self, node: NodeId) -> Option<(f64, f64)> {
        let graph = &self.context.ranges.graph;
        let expr = &graph[self.context.ranges.find(node, self.scope)?];
        let (Kind::Binary(Binary::Less | Binary::LessOrEqual), &[a, b], true) =
            (expr.kind, &expr.operands[..], expr.value.can_be(true))
        else {
            return None;
        };
        let after = self.facts.numbers(a).low() + EDGE;
        let before = self.facts.numbers(b).high() + EDGE;
        [a, b].iter().any(|&it| graph[it].kind == Kind::Time).then_some((after, before))
    }

    /// The part of the condition that fails, and the truth that it would need to have.
    fn failing_part(&mut self, mut node: NodeId) -> (NodeId, bool) {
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
        let shown = self.shown.iter().find(|it| it.1 == node).map(|it| &*it.0);
        let named = context.let_name(node);
        let id = context.ranges.find(node, self.scope)?;
        let name = shown.or(context.state_name(id)).or(named).map(str::to_owned);
        let varies = context.ranges.graph[id].reads != 0;
        name.or_else(|| varies.then(|| context.text(context.node_span(node))))
    }
}
