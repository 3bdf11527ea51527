use crate::diagnostic::Severity;
use crate::ranges::{Kind, Role, Value};
use crate::rules::attribution::{About, LocalFinding};
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::context::RuleContext;
use crate::script::is_hidden;
use temperament_runtime::ir::{Binary, Constant, Effect, Reaction, Trigger, Written};

pub const RULE: Entry = Entry {
    code: "unwritten-memory",
    severity: Severity::Warning,
    summary: "A memory is never written, or never with a variant that it is compared with.",
    reason: "\
No `set` or `remember` gives it that value, in this archetype or in an heir, so the
state is never reached. If the game writes the value, make it an `input` or a trait.
An item can't be either, so a memory of one is taken to be the game's, unless a
reaction has a source of that sense and stores it nowhere.",
    bad: Text(
        "
enum Meal { raw, cooked }
action cook, eat

archetype Cook {
  memory meal: Meal = raw
  motive eat { when meal == cooked }
  on finish cook { set meal = raw }
  decide first { eat, cook }
}",
    ),
    good: Text(
        "
enum Meal { raw, cooked }
action cook, eat

archetype Cook {
  memory meal: Meal = raw
  motive eat { when meal == cooked }
  on finish cook { set meal = cooked }
  decide first { eat, cook }
}",
    ),
};

pub fn check<'a>(context: &RuleContext<'_, 'a>, found: &mut Vec<LocalFinding<'a>>) {
    let ranges = context.ranges;
    let graph = &ranges.graph;
    let memories = &context.archetype.memories;
    if memories.is_empty() {
        return;
    }
    let mut written: Vec<Option<Value>> = vec![None; memories.len()];
    for &root in &ranges.roots {
        if let Role::Write(Written::Memory(index)) = root.role {
            let value = graph[ranges.root_id(root)].value;
            let known = &mut written[index as usize];
            *known = Some(known.map_or(value, |it| it.union(value)));
        }
    }
    let mut report = |name: &'a str, warning| {
        found.push(context.finding(About::Value(name), warning).unless_a_part())
    };

    for (index, memory) in (0..).zip(memories) {
        let name = memory.name.as_str();
        let is_read = graph.find(Kind::Memory(index), &[]).is_some();
        // A test that sets it stands in for a game that does.
        let is_tested = is_hidden(name) || context.family.tested.set.contains(name);
        if !is_read || is_tested || written[index as usize].is_some() {
            continue;
        }
        let help = match memory.default {
    Constant::Nothing(sense) => {
        let Some(event) = dropped_source(context, sense) else { continue };
        format!("store the source, as in `on {event}(x) {{ set {name} = x }}`; if the game writes it, `set` it in a test")
    }
    _ => "`set` it in a reaction, or `remember` it; if the game writes it, make it an `input`".to_owned(),
};
        let message = format!("nothing writes the memory `{name}`, so it keeps its default");
        report(name, RULE.warning(context.span(memory.place), message).with_help(help));
    }

    for (_, expr) in graph.iter() {
        let (Kind::Binary(Binary::Equal | Binary::NotEqual), &[a, b], Some(origin)) =
            (expr.kind, &expr.operands[..], expr.origin)
        else {
            continue;
        };
        let ((Kind::Memory(index), Kind::Variant(of, variant))
        | (Kind::Variant(of, variant), Kind::Memory(index))) = (graph[a].kind, graph[b].kind)
        else {
            continue;
        };
        let memory = &memories[index as usize];
        let Some(values) = written[index as usize] else { continue };
        let values = values.union(Value::constant(memory.default));
        if !values.intersect(Value::variant(variant)).is_empty()
            || context.family.tested.contains(context.node_span(origin))
        {
            continue;
        }
        let name = memory.name.as_str();
        let variant = &context.checked.ir.enums[of as usize].variants[variant as usize];
        let span = context.node_span(origin);
        let outcome = if expr.kind == Kind::Binary(Binary::Equal) { "never" } else { "always" };
        let message = format!(
            "nothing sets `{name}` to `{variant}`, so `{}` is {outcome} true",
            context.text(span)
        );
        let help = format!(
            "a reaction needs `set {name} = {variant}`, or a motive `remember {name} = {variant}`"
        );
        report(name, RULE.warning(span, message).with_help(help));
    }
}

/// An event with a source of that sense, whose reaction neither stores it nor passes it on.
fn dropped_source<'a>(context: &RuleContext<'_, 'a>, sense: u32) -> Option<&'a str> {
    let ir = context.checked.ir;
    let ranges = context.ranges;
    let uses_source = |effect: &Effect| {
        let is_source = |&it: &_| ranges.graph[ranges.id(it)].kind == Kind::Source(sense);
        effect.expressions().iter().any(is_source)
    };
    let dropped = |Reaction { trigger, effects, .. }: &Reaction| match *trigger {
        Trigger::Event(event)
            if ir.source(event) == Some(sense) && !effects.iter().any(uses_source) =>
        {
            Some(&*ir.events[event as usize])
        }
        _ => None,
    };
    context.archetype.reactions.iter().find_map(dropped)
}
