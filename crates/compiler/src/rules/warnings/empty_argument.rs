use crate::diagnostic::Severity;
use crate::ranges::{Facts, Id, Kind, Role, Root, Value};
use crate::rules::attribution::LocalFinding;
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::context::RuleContext;
use temperament_runtime::ir::{Effect, Trigger, Type, Written};

pub const RULE: Entry = Entry {
    code: "empty-argument",
    severity: Severity::Warning,
    summary: "An action's argument may be `nothing`.",
    reason: "\
A memory holds `nothing` until it is written and after the game forgets its item, and
`argmax` and `argmin` give it when no item qualifies. As an argument it is a fault,
and the candidate is unavailable. A guard says that this case is expected.",
    bad: Text(
        "
sense people { distance: 0.. }
action stare(people), idle

archetype Sentry {
  let nearest = argmin(p.distance for p in people)
  motive stare { do stare(nearest) }
  decide first { stare, idle }
}",
    ),
    good: Text(
        "
sense people { distance: 0.. }
action stare(people), idle

archetype Sentry {
  let nearest = argmin(p.distance for p in people)
  motive stare { when nearest != nothing, do stare(nearest) }
  decide first { stare, idle }
}",
    ),
};

pub fn check<'a>(context: &RuleContext<'_, 'a>, found: &mut Vec<LocalFinding<'a>>) {
    let graph = &context.ranges.graph;
    for (index, motive) in (0..).zip(&context.archetype.motives) {
        let mut seen = Vec::new();
        for &root in context.roots_of(index).iter().filter(|it| it.role == Role::Argument) {
            let item = context.ranges.root_id(root);
            let (Some(Type::Item(sense)), true) =
                (graph[item].ty, graph[item].value.meets(Value::NOTHING))
            else {
                continue;
            };
            if seen.contains(&item) {
                continue;
            }
            seen.push(item);
            let mut facts = Facts::new(graph);
            if is_written_by_job(context, index, root, item)
                || is_looked_at(context, index, item)
                || !facts.assume(item, Value::NOTHING)
                || !context.can_choose(index, facts)
            {
                continue;
            }
            let span = context.span(root.line.1);
            let outcome = match root.stage {
                Some(1..) => format!("fails `{}`", motive.name),
                Some(0) | None => format!("makes `{}` unavailable", motive.name),
            };
            let message = format!(
                "`{}` may be `nothing`, which as an argument is a fault, and {outcome}",
                context.text(span)
            );
            let text = context.checked.sources.one_line(span);
            let help = match graph[item].kind {
                Kind::Nothing(_) => format!(
                    "give it an item of `{}`",
                    context.checked.ir.senses[sense as usize].name
                ),
                _ if text.starts_with("if ") => {
                    format!("add `when ({text}) != nothing` to the motive")
                }
                _ => format!("add `when {text} != nothing` to the motive"),
            };
            found.push(
                context.line_finding(RULE.warning(span, message).with_help(help)).unless_a_part(),
            );
        }
    }
}

/// Whether a condition or a score tests the item, or looks through the sense that it is picked
/// from. That may rule out `nothing` in a way that the ranges can't follow.
fn is_looked_at(context: &RuleContext, motive: u32, item: Id) -> bool {
    let graph = &context.ranges.graph;
    let lines = context.roots_of(motive).iter();
    let lines = lines.filter(|it| {
        matches!(it.role, Role::Guard(_) | Role::Score | Role::Condition | Role::Until)
    });
    let lines: Vec<_> = lines.map(|&it| context.ranges.root_id(it)).collect();
    let is_picked = |kind| matches!(kind, Kind::Aggregate(_) | Kind::Memory(_));
    let Some(parts) = context.search(&[item], is_picked) else { return true };
    let parts: Vec<_> =
        parts.into_iter().filter(|&it| matches!(graph[it].ty, Some(Type::Item(_)))).collect();
    let looks = |id: Id| match graph[id].kind {
        Kind::Opaque(_) => true,
        _ if id == item || parts.contains(&id) => true,
        Kind::Sensed(_) => parts.iter().any(|&it| graph[it].operands.first() == Some(&id)),
        _ => false,
    };
    context.search(&lines, |_| true).is_none_or(|all| all.into_iter().any(looks))
}

/// Whether the job may have stored an item there by the time that it gets to this stage.
fn is_written_by_job(context: &RuleContext, index: u32, root: Root, item: Id) -> bool {
    let (Some(stage @ 1..), Kind::Memory(memory)) = (root.stage, context.ranges.graph[item].kind)
    else {
        return false;
    };
    let motive = &context.archetype.motives[index as usize];
    let starts =
        context.archetype.reactions.iter().filter(|it| it.trigger == Trigger::Start(index));
    let earlier = motive.stages()[..stage as usize].iter().flat_map(|it| &it.effects);
    let writes =
        |effect: &Effect| matches!(*effect, Effect::Set(Written::Memory(it), _) if it == memory);
    motive.remembers.iter().any(|it| it.memory == memory)
        || earlier.chain(starts.flat_map(|it| &it.effects)).any(writes)
}
