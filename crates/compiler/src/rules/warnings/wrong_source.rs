use crate::diagnostic::{Diagnostic, Severity};
use crate::ranges::effects;
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::family::Family;
use crate::rules::walk::{Message, Survey};
use rustc_hash::{FxHashMap, FxHashSet};
use temperament_runtime::ir::{Archetype, Effect, Recipients, Trigger};

pub const RULE: Entry = Entry {
    code: "wrong-source",
    severity: Severity::Warning,
    summary: "A message has no `by`, so its source is the sender, who seems not to be of the event's sense.",
    reason: "\
Without `by`, the source is the sender's key. If the event is about `enemies` and
the message goes to `allies`, they take the sender for the enemy. Where the sender
is meant, `by enemies(me)` says so. A message to the target of the sender's own
motive, as when a wolf bites a sheep, is taken to be about the sender.",
    bad: Text(
        "
sense allies { distance: 0.. }
sense enemies { distance: 0.. }
event spotted(enemies), warned(enemies)
action attack(enemies)

archetype Guard {
  tank threat for e in enemies
  rain {
    | event  | threat |
    | warned |    50% |
  }
  on spotted(e) { emit warned to a in allies }
  motive attack for e in enemies { term e.threat }
  decide best { attack }
}",
    ),
    good: Text(
        "
sense allies { distance: 0.. }
sense enemies { distance: 0.. }
event spotted(enemies), warned(enemies)
action attack(enemies)

archetype Guard {
  tank threat for e in enemies
  rain {
    | event  | threat |
    | warned |    50% |
  }
  on spotted(e) { emit warned by e to a in allies }
  motive attack for e in enemies { term e.threat }
  decide best { attack }
}",
    ),
};

pub fn check(family: &Family, survey: &Survey) -> Vec<Diagnostic> {
    let mut habits = FxHashMap::default();
    let mut found = Vec::new();
    for message in survey.messages.iter().filter(|it| it.to != it.source) {
        let habits = habits.entry(family.body(message.archetype));
        let habits = habits.or_insert_with(|| Habits::new(family.archetype(message.archetype)));
        // A sender that knows the event, or the sense, as being about others is not one of them.
        let is_foreign =
            habits.events.contains(&message.event) || habits.watched.contains(&message.source);
        let is_foreign =
            is_foreign && !message.is_to_target && !habits.addressed.contains(&message.source);
        if message.at_hand.is_some() || is_foreign {
            found.push(warning(family, message));
        }
    }
    found
}

/// What an archetype does with events and senses.
struct Habits {
    /// Those that it responds to.
    events: FxHashSet<u32>,
    /// The senses that it has motives or tanks for.
    watched: FxHashSet<u32>,
    /// The senses that it sends messages through, so that they hold its own kind.
    addressed: FxHashSet<u32>,
}

impl Habits {
    fn new(archetype: &Archetype) -> Habits {
        let targets = archetype.motives.iter().flat_map(|it| &it.targets).filter(|it| !it.is_enum);
        let addressed = effects(archetype).filter_map(|effect| match effect {
            Effect::Send(it) => match it.to {
                Recipients::Each { sense, .. } => Some(sense),
                Recipients::One(_) => None,
            },
            _ => None,
        });
        Habits {
            events: responses(archetype).collect(),
            watched: targets
                .map(|it| it.over)
                .chain(archetype.item_tanks.iter().map(|it| it.sense))
                .collect(),
            addressed: addressed.collect(),
        }
    }
}

/// The events that the archetype has rain or a reaction for, some more than once.
pub fn responses(archetype: &Archetype) -> impl Iterator<Item = u32> {
    let reactions = archetype.reactions.iter().filter_map(|it| match it.trigger {
        Trigger::Event(event) => Some(event),
        _ => None,
    });
    archetype.rain.iter().chain(&archetype.item_rain).map(|it| it.event).chain(reactions)
}

fn warning(
    family: &Family,
    &Message { event, span, source, to, at_hand, .. }: &Message,
) -> Diagnostic {
    let ir = family.checked.ir;
    let event = &ir.events[event as usize];
    let [source, to] = [source, to].map(|it| &ir.senses[it as usize].name);
    let message = format!(
        "this message has no `by`, so `{to}` take its sender for the one of `{source}` that `{event}` is about"
    );
    let text = family.checked.sources.one_line(span);
    let help = match at_hand {
        Some(item) => {
            format!("write `{text} by {item}`, or `by {source}(me)` if it is about the sender")
        }
        None => format!(
            "after `{text}`, say `by` which of `{source}`; or `by {source}(me)` if it is about the sender"
        ),
    };
    RULE.warning(span, message).with_help(help)
}
