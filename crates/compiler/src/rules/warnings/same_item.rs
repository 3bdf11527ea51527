use crate::diagnostic::Severity;
use crate::ranges::{Facts, Id, Kind};
use crate::rules::attribution::{About, LocalFinding};
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::context::RuleContext;
use temperament_runtime::ir::{Binary, Builtin};

pub const RULE: Entry = Entry {
    code: "same-item",
    severity: Severity::Warning,
    summary: "Two `for` variables go over one sense, and may be the same item.",
    reason: "\
A motive offers every item with every item, itself included, so an agent tells Ann
the gossip about Ann. The rule stays quiet if a line compares the two, or if the
guards ask different things of them.",
    bad: Text(
        "
sense people { distance: 0.. }
action gossip(people, people)

archetype Neighbour {
  motive gossip for listener in people, subject in people {
    when listener.distance < 3
  }
  decide best { gossip }
}",
    ),
    good: Text(
        "
sense people { distance: 0.. }
action gossip(people, people)

archetype Neighbour {
  motive gossip for listener in people, subject in people {
    when listener.distance < 3
    when listener != subject
  }
  decide best { gossip }
}",
    ),
};

/// Of one motive's `for` variables, this many are compared with each other.
const MAX_TARGETS: usize = 8;

pub fn check<'a>(context: &RuleContext<'_, 'a>, found: &mut Vec<LocalFinding<'a>>) {
    for (index, motive) in (0..).zip(&context.archetype.motives) {
        let targets = || (0..).zip(&motive.targets).take(MAX_TARGETS).filter(|it| !it.1.is_enum);
        let mut pairs = targets().flat_map(|a| targets().map(move |b| (a, b)));
        let same = pairs.find(|(a, b)| {
            a.0 < b.0
                && a.1.over == b.1.over
                && may_coincide(context, index, [a.0, b.0]) == Some(true)
        });
        let Some(((_, a), (_, b))) = same else { continue };
        let sense = &context.checked.ir.senses[a.over as usize].name;
        let message = format!(
            "in `{}`, `{}` and `{}` may be the same one of `{sense}`",
            motive.name, a.name, b.name
        );
        let help = format!("add `when {} != {}` to the motive", a.name, b.name);
        let warning = RULE.warning(context.span(motive.place), message).with_help(help);
        found.push(context.finding(About::Choice(&motive.name), warning).unless_a_part());
    }
}

/// `None` if there is too much to search.
fn may_coincide(context: &RuleContext, motive: u32, targets: [u32; 2]) -> Option<bool> {
    let graph = &context.ranges.graph;
    let lines = &context.ranges.lines[motive as usize];
    let bounds = &context.ranges.motive_bounds[motive as usize];
    let [a, b] = targets.map(|it| Kind::Target(motive, it));
    let reads = |id: Id, target: Kind| {
        context.search(&[id], |it| it == target).is_none_or(|it| !it.is_empty())
    };
    let mut facts = Facts::with(graph, bounds.known.clone());
    let mut tells_apart = |id: Id| match (graph[id].kind, &graph[id].operands[..]) {
        (Kind::Opaque(_), _) => true,
        (Kind::Binary(Binary::Add | Binary::Multiply | Binary::And | Binary::Or), _) => false,
        (Kind::Binary(_) | Kind::Builtin(Builtin::Distance), &[x, y]) => {
            (reads(x, a) && reads(y, b)) || (reads(x, b) && reads(y, a))
        }
        // As in `when medic.is_fit and not patient.is_fit`.
        (kind, &[item]) if graph[item].kind == a => {
            let other = graph.find(b, &[]).and_then(|it| graph.find(kind, &[it]));
            other.is_some_and(|other| !facts.value(id).meets(facts.value(other)))
        }
        _ => false,
    };
    let all =
        context.search(&[&lines.guards[..], &lines.factors, &lines.terms].concat(), |_| true)?;
    Some(!bounds.score.is_empty() && !all.into_iter().any(&mut tells_apart))
}
