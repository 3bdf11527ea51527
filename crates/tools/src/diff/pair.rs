//! Two worlds that get the same calls.

use temperament_calls::{Call, Id, Json, Refusal};
use temperament_runtime::{Explanation, Proposal, Seed, World, text};

use super::Comparison;
use crate::script::EVENTS_KEPT;
use crate::situation::{self, Declarations, Settable};

pub struct Pair<'a>([Side<'a>; 2]);

struct Side<'a> {
    declarations: &'a Declarations,
    world: World,
    /// How many calls its program couldn't take, and why not the first.
    refused: Option<(usize, String)>,
}

type Explanations = [Result<Explanation, String>; 2];

impl<'a> Pair<'a> {
    pub fn new(programs: &'a [Declarations; 2], seed: u64) -> Pair<'a> {
        Pair(programs.each_ref().map(|declarations| {
            let mut world = World::new(declarations.program(), Seed(seed));
            world.keep_events(EVENTS_KEPT);
            Side { declarations, world, refused: None }
        }))
    }

    pub fn old(&self) -> &World {
        &self.0[0].world
    }

    /// Counts the call if it is a decision, and explains it if it is the first to have changed.
    pub fn make(
        &mut self,
        call: &Call,
        comparison: &mut Comparison,
    ) -> Result<Option<Explanations>, Refusal> {
        let Some((agent, entry)) = situation::decider(call) else {
            return self.0.iter_mut().try_for_each(|side| side.make(call)).map(|()| None);
        };
        let proposals = self.0.each_ref().map(|side| side.evaluate(agent, entry));
        let steps = [0, 1].map(|side| match &proposals[side] {
            Ok(proposal) => situation::named(&self.0[side].world, proposal.steps()),
            Err(_) => Vec::new(),
        });
        let is_first = proposals.iter().any(Result::is_ok)
            && comparison.count([&steps[0], &steps[1]])
            && comparison.changed == 1;
        let explanations =
            is_first.then(|| self.0.each_ref().map(|side| side.explain(agent, entry)));
        for (side, proposal) in self.0.iter_mut().zip(proposals) {
            if let Err(error) = proposal.and_then(|proposal| side.world.commit(proposal)) {
                side.refuse(error.into());
            }
        }
        Ok(explanations)
    }

    pub fn refusals(&self) -> impl Iterator<Item = String> {
        self.0.iter().zip(["old", "new"]).filter_map(|(side, name)| {
            let (count, cause) = side.refused.as_ref()?;
            let count = text::count(*count, "call");
            Some(format!("The {name} program went without {count}. The first: {cause}."))
        })
    }
}

impl Side<'_> {
    /// Only damage is an error: either program may lack what a call names.
    fn make(&mut self, call: &Call) -> Result<(), Refusal> {
        let made = match call {
            Call::Program { .. } => return Ok(()),
            Call::Restore { .. } | Call::RestoreAgent { .. } => {
                return call.apply(&mut self.world).map(drop);
            }
            Call::See { .. } | Call::Spawn { .. } => call
                .apply(&mut self.world)
                .or_else(|_| self.known_values(call).apply(&mut self.world)),
            _ => call.apply(&mut self.world),
        };
        made.map_err(|refusal| self.refuse(refusal)).ok();
        Ok(())
    }

    /// The items or the agent are there, even for a program that lacks one of their values.
    fn known_values(&self, call: &Call) -> Call {
        let mut call = call.clone();
        let is_among = |known: &[Settable], name: &String, value: &Json| {
            known.iter().any(|own| own.name == *name && own.accept(value).is_some())
        };
        if let Call::See { sense, items, .. } = &mut call {
            let fields = self.declarations.fields(sense);
            for item in items {
                item.fields.retain(|name, value| is_among(fields, name, value));
            }
        } else if let Call::Spawn { archetype, values, .. } = &mut call {
            let known = self.declarations.settables(archetype);
            values.retain(|name, value| is_among(&known, name, value));
        }
        call
    }

    fn evaluate(&self, agent: Id, entry: &Option<String>) -> temperament_runtime::Result<Proposal> {
        let (agent, entry) = situation::find(&self.world, agent, entry)?;
        self.world.evaluate(agent, entry)
    }

    fn explain(&self, agent: Id, entry: &Option<String>) -> Result<Explanation, String> {
        let found = situation::find(&self.world, agent, entry);
        let explanation = found.and_then(|(agent, entry)| self.world.explain(agent, entry));
        explanation.map_err(|error| match &self.refused {
            Some((_, cause)) if error.kind() == temperament_runtime::ErrorKind::StaleAgent => {
                cause.clone()
            }
            _ => error.to_string(),
        })
    }

    fn refuse(&mut self, refusal: Refusal) {
        self.refused.get_or_insert((0, refusal.error)).0 += 1;
    }
}
