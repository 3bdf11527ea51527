use crate::diagnostic::Severity;
use crate::ranges::{Facts, Id, Kind, Numbers, Role, Value, figure};
use crate::rules::attribution::LocalFinding;
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::context::RuleContext;
use temperament_runtime::ir::{Binary, Constant, Slot};

pub const RULE: Entry = Entry {
    code: "unsensed-item",
    severity: Severity::Warning,
    summary: "A motive reads a field of a remembered item without asking whether it is sensed.",
    reason: "\
A memory keeps its item after the item has left the sense, and holds `nothing` at
first. The fields then have their defaults, so an enemy who is long gone is at
distance 0. The rule stays quiet if the defaults rule the motive out anyway, or if it
reads a `bool` field or one with a default of its own, which may stand for \"away\".",
    bad: Text(
        "
sense people { distance: 0.. }
event insulted(people)
action scowl, idle

archetype Neighbour {
  memory rival: people
  on insulted(p) { set rival = p }
  motive scowl { when rival.distance < 5 }
  decide first { scowl, idle }
}",
    ),
    good: Text(
        "
sense people { distance: 0.. }
event insulted(people)
action scowl, idle

archetype Neighbour {
  memory rival: people
  on insulted(p) { set rival = p }
  motive scowl { when sensed(rival), when rival.distance < 5 }
  decide first { scowl, idle }
}",
    ),
};

pub fn check<'a>(context: &RuleContext<'_, 'a>, found: &mut Vec<LocalFinding<'a>>) {
    let graph = &context.ranges.graph;
    if !context.archetype.memories.iter().any(|it| matches!(it.default, Constant::Nothing(_))) {
        return;
    }
    for motive in 0..context.archetype.motives.len() as u32 {
        let roots: Vec<_> =
            context.roots_of(motive).iter().map(|&it| context.ranges.root_id(it)).collect();
        let is_about_items = |kind| {
            matches!(
                kind,
                Kind::Field(_) | Kind::IsSensed | Kind::Opaque(_) | Kind::Binary(Binary::Equal)
            )
        };
        let all = context.search(&roots, is_about_items).unwrap_or_default();
        let fields = all.iter().filter(|&&it| matches!(graph[it].kind, Kind::Field(_)));
        let mut items: Vec<Id> = fields.map(|&it| graph[it].operands[0]).collect();
        items.retain(|&it| matches!(graph[it].kind, Kind::Memory(_)));
        items.sort_unstable();
        items.dedup();
        found.extend(items.into_iter().filter_map(|item| check_item(context, motive, item, &all)));
    }
}

/// `all` has the motive's fields and its tests of items.
fn check_item<'a>(
    context: &RuleContext<'_, 'a>,
    motive: u32,
    item: Id,
    all: &[Id],
) -> Option<LocalFinding<'a>> {
    let graph = &context.ranges.graph;
    let mut facts = Facts::new(graph);
    for &id in all {
        let expr = &graph[id];
        let is_possible = match expr.kind {
            Kind::Opaque(_) => false,
            _ if !expr.operands.contains(&item) => true,
            Kind::Field(_) => plain_default(graph.slot(expr.kind, &expr.operands)?)
                .is_some_and(|it| facts.assume(id, it)),
            // An item that equals a `for` variable is sensed.
            Kind::Binary(_) => {
                expr.operands.iter().any(|&it| matches!(graph[it].kind, Kind::Nothing(_)))
            }
            _ => false,
        };
        is_possible.then_some(())?;
    }
    let is_away =
        graph.find(Kind::IsSensed, &[item]).is_none_or(|it| facts.assume(it, Value::FALSE));
    if !is_away || !context.can_choose(motive, facts) {
        return None;
    }
    // What a stage or a `remember` reads, an earlier line may have seen to.
    let lines = context.roots_of(motive).iter().filter(|it| {
        it.stage.is_none_or(|it| it == 0)
            && matches!(it.role, Role::Guard(_) | Role::Score | Role::Argument)
    });
    let (root, field) = lines.into_iter().find_map(|&root| {
        let fields =
            context.search(&[context.ranges.root_id(root)], |it| matches!(it, Kind::Field(_)))?;
        Some((root, fields.into_iter().find(|&it| graph[it].operands[0] == item)?))
    })?;
    let slot = graph.slot(graph[field].kind, &[item])?;
    let name = context.state_name(item)?;
    let default = match slot.default {
        Constant::Number(number) => figure(number.max(slot.range.low).min(slot.range.high)),
        _ => "its default".to_owned(),
    };
    let message = format!(
        "`{name}.{}` is {default} while `{name}` isn't sensed, and `{}` can still be chosen then",
        slot.name, context.archetype.motives[motive as usize].name
    );
    let warning = RULE
        .warning(context.span(root.line.1), message)
        .with_help(format!("add `when sensed({name})`"));
    Some(context.line_finding(warning).unless_a_part())
}

/// The field's default, unless that may have been picked to say that the item is away.
fn plain_default(slot: &Slot) -> Option<Value> {
    let clamp = |number: f64| number.max(slot.range.low).min(slot.range.high);
    match slot.default {
        Constant::Number(it) => (clamp(it) == clamp(0.0)).then(|| Numbers::only(clamp(it)).into()),
        Constant::Point(0.0, 0.0, 0.0) | Constant::Variant(_, 0) => {
            Some(Value::constant(slot.default))
        }
        Constant::Point(..) | Constant::Variant(..) | Constant::Bool(_) | Constant::Nothing(_) => {
            None
        }
    }
}
