use super::wrong_source::responses;
use crate::diagnostic::{Diagnostic, Severity};
use crate::graph::components;
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::family::Family;
use crate::suggest::arrows;
use rustc_hash::{FxHashMap, FxHashSet};
use temperament_runtime::ir::{
    Archetype, Effect, Ir, Message, NodeId, Op, PlaceId, Recipients, Trigger,
};

pub const RULE: Entry = Entry {
    code: "message-ring",
    severity: Severity::Warning,
    summary: "Messages answer each other in a ring, and no `when` ever stops them.",
    reason: "\
Each agent that gets the event passes it on, so two who sense each other keep it
going for ever, and in a crowd the messages multiply at every step until they reach
their limit. A `where` on the distance doesn't help. Stop the ring with a `when`: on a
memory or a tank that says \"I know already\", or on an amount that shrinks at each hop.",
    bad: Text(
        "
sense allies { distance: 0.. }
event alarm
action idle

archetype Guard {
  on alarm { emit alarm to a in allies }
  decide first { idle }
}",
    ),
    good: Text(
        "
sense allies { distance: 0.. }
event alarm
action idle

archetype Guard {
  on alarm { when amount > 10, emit alarm amount / 2 to a in allies }
  decide first { idle }
}",
    ),
};

/// Of a `where`.
const MAX_NODES: usize = 64;

pub fn check(family: &Family) -> Vec<Diagnostic> {
    let ir = family.checked.ir;
    let mut responders = vec![0; ir.events.len()];
    // For one event that leads to another: in how many archetypes, and by what message.
    let mut links: FxHashMap<(u32, u32), (u32, Option<PlaceId>)> = FxHashMap::default();
    // A part that decides nothing may be given its `when` by an heir.
    for archetype in ir.archetypes.iter().filter(|it| !it.entries.is_empty()) {
        let events: FxHashSet<u32> = responses(archetype).collect();
        events.into_iter().for_each(|event| responders[event as usize] += 1);
        for (link, message) in certain_links(ir, archetype) {
            let known = links.entry(link).or_default();
            *known = (known.0 + 1, known.1.or(message));
        }
    }
    // If some who get the event don't pass it on, it may go only to those.
    links.retain(|link, known| known.0 == responders[link.0 as usize]);
    let mut edges = vec![Vec::new(); ir.events.len()];
    links.keys().for_each(|&(from, to)| edges[from as usize].push(to as usize));
    edges.iter_mut().for_each(|it| it.sort_unstable());

    let rings = components(&edges).into_iter().filter(|it| it.is_cycle);
    let warning = |ring: crate::graph::Component| {
        let circle = ring.circle(&edges, ring.nodes[0]);
        let (place, sent) = circle.windows(2).find_map(|pair| {
            Some((links.get(&(pair[0] as u32, pair[1] as u32))?.1?, &ir.events[pair[1]]))
        })?;
        let names = arrows(circle.iter().map(|&event| ir.events[event].as_str()));
        let message = format!("nothing stops this ring of messages: {names}");
        let help = format!(
            "put a `when` before it, as in `when amount > 10`, and send `{sent} amount / 2`"
        );
        Some(RULE.warning(family.checked.span(place), message).with_help(help))
    };
    rings.filter_map(warning).collect()
}

/// Each event that always leads to another, with the message that does it, if one does.
fn certain_links(ir: &Ir, archetype: &Archetype) -> FxHashMap<(u32, u32), Option<PlaceId>> {
    let mut links = FxHashMap::default();
    for reaction in &archetype.reactions {
        let Trigger::Event(from) = reaction.trigger else { continue };
        for effect in &reaction.effects {
            let (to, place) = match effect {
                Effect::When(_) => break,
                Effect::Emit(to, _) | Effect::EmitBy(to, ..) => (*to, None),
                Effect::Send(message) if keeps_going(ir, message) => {
                    (message.event, Some(message.place))
                }
                Effect::Send(_) | Effect::Set(..) | Effect::SetLevel(..) => continue,
            };
            links.entry((from, to)).or_insert(place);
        }
    }
    links
}

/// Whether those who get it can be expected to reach the sender in their turn.
fn keeps_going(ir: &Ir, message: &Message) -> bool {
    match message.to {
        // A reply to the event's source.
        Recipients::One(to) => message.by.is_none() && ir.nodes[to.0.0 as usize].0 == Op::Local(1),
        Recipients::Each { sense, filter, .. } => {
            filter.is_none_or(|it| is_about_distance(ir, sense, it.0))
        }
    }
}

/// Whether a `where` only picks who is near, or leaves out the source. Neither wears off.
fn is_about_distance(ir: &Ir, sense: u32, filter: NodeId) -> bool {
    let fields = &ir.senses[sense as usize].fields;
    let mut pending = vec![filter];
    for _ in 0..MAX_NODES {
        let Some(node) = pending.pop() else { return true };
        let op = &ir.nodes[node.0 as usize].0;
        match *op {
            Op::Field(_, field)
                if fields.get(field as usize).is_some_and(|it| it.name.starts_with("dist")) => {}
            // Local 0 is the amount.
            Op::Constant(_) | Op::Binary(..) | Op::Not(_) | Op::Local(1..) => {}
            _ => return false,
        }
        pending.extend(op.operands());
    }
    false
}
