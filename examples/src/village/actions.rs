//! Agent to game: walking, and showing what is done and said. The file ends all but the walks.

use temperament::{Decision, Result, Variant, World};

use super::{STEP, Village, bindings::Action};
use crate::{Journal, map::toward};

const SPEED: f64 = 9.0;
const STROLL: f64 = 0.25;
/// Near enough to use a thing, or to talk.
const ARRIVED: f64 = 1.3;

impl Village {
    pub(super) fn act(
        &mut self,
        world: &mut World,
        journal: &mut Journal,
        me: usize,
    ) -> Result<()> {
        let agent = self.people[me].agent;
        let decision = world.decide(agent)?;
        let action = decision.action().map_or("idle", |action| world.name(action));
        if decision.changed() {
            self.people[me].action = action.into();
            self.people[me].waypoint = None;
            self.report(world, journal, me, &decision)?;
        }

        let at = self.people[me].position;
        match self.action(&decision) {
            Some(Action::Walk(goal)) => {
                if at.distance(goal) > ARRIVED {
                    self.people[me].position = toward(at, goal, SPEED * STEP);
                } else if let Some(ticket) = decision.ticket() {
                    world.finish(agent, ticket)?;
                }
            }
            Some(Action::Stroll) => {
                let goal = self.people[me].waypoint.unwrap_or_else(|| self.spot_on_green());
                self.people[me].position = toward(at, goal, STROLL * SPEED * STEP);
                self.people[me].waypoint = (at != goal).then_some(goal);
            }
            // Any other action is done on the spot.
            Some(Action::Remark(_)) | None => {}
        }
        Ok(())
    }

    fn action(&self, decision: &Decision) -> Option<Action> {
        self.names.action(decision.steps().next()?)
    }

    pub(super) fn speak(
        &mut self,
        world: &mut World,
        journal: &mut Journal,
        me: usize,
    ) -> Result<()> {
        let decision = world.decide_in(self.people[me].agent, self.names.entries.speech)?;
        match self.action(&decision) {
            Some(Action::Remark(line)) if decision.changed() => {
                let words = words_of(world, line);
                journal.detail(clock(world), format!("{} says \"{words}\"", self.people[me].name));
                self.people[me].saying = Some(words);
            }
            Some(_) => {}
            None => self.people[me].saying = None,
        }
        Ok(())
    }

    fn report(
        &mut self,
        world: &World,
        journal: &mut Journal,
        me: usize,
        decision: &Decision,
    ) -> Result<()> {
        let choice = world.current(self.people[me].agent, temperament::Entry::DEFAULT)?;
        let motive = choice.map_or(String::new(), |choice| choice.motive);
        let items = decision.steps().flat_map(|step| step.args).filter_map(|arg| arg.item());
        let items: Vec<String> = items.map(|id| self.name_of(id)).collect();

        let person = &mut self.people[me];
        let (name, action) = (&person.name, person.action.as_str());
        person.doing = format!("{action} {}", items.join(", ")).trim_end().into();
        let news = match (action, &items[..]) {
            ("chat", [other]) => Some(format!("{name} chats with {other}")),
            ("whisper", [other, about]) => Some(format!("{name} tells {other} about {about}")),
            ("insult", [other]) => Some(format!("{name} insults {other}")),
            ("doze", _) => Some(format!("{name} sleeps on the floor")),
            ("gorge", _) => Some(format!("{name} has seconds")),
            _ => None,
        };
        journal.detail(clock(world), format!("{name}: {}, for {motive}", person.doing));
        if let Some(news) = news {
            journal.headline(clock(world), news);
        }
        person.motive = motive;
        Ok(())
    }
}

/// Such as `2 07:40`, on the second day.
pub fn clock(world: &World) -> String {
    let minute = (world.time() / 60.0).floor();
    format!("{} {}", world.day() + 1.0, temperament::text::time_of_day(60.0 * minute))
}

/// A line's words are its variant's `///` comment, so they reload with the file.
fn words_of(world: &World, line: Variant) -> String {
    for of in world.program().schema().enums {
        for variant in of.variants {
            if world.variant(&format!("{}.{}", of.name, variant.name)) == Ok(line) {
                return if variant.doc.is_empty() { variant.name } else { variant.doc };
            }
        }
    }
    String::new()
}
