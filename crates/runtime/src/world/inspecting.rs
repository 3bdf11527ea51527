//! Reading what an agent holds and what it is doing, without deciding.

use super::World;
use crate::decision::Steps;
use crate::error::Result;
use crate::eval::{Machine, Scene};
use crate::handle::{Agent, Entry, Ticket};
use crate::inspect::{AgentState, Choice, Stage, StageEnd, state_of};
use crate::layout;
use crate::plan::Bundle;
use crate::stored::StoredAgent;
use crate::time;

impl World {
    /// The agent's values, senses and clocks.
    pub fn state(&self, agent: Agent) -> Result<AgentState> {
        Ok(state_of(&self.program.0, &self.scene(agent)?))
    }

    /// The entry that [`Entry::DEFAULT`] means for this agent, if it has any.
    pub fn default_entry(&self, agent: Agent) -> Result<Option<Entry>> {
        let plan = self.scene(agent)?.plan;
        Ok(plan.entry(Entry::DEFAULT).map(|index| plan.entries[index].handle))
    }

    /// What an entry last chose, unless that has ended. After a load, this tells the game what to
    /// start again, and how far in. Between a job's stages there is nothing to carry out.
    pub fn current(&self, agent: Agent, entry: Entry) -> Result<Option<Choice>> {
        let scene = self.scene(agent)?;
        let plan = scene.plan;
        let Some(index) = plan.entry(entry) else {
            return self.names.check_dormant_entry(&scene, entry).map(|()| None);
        };
        let entry = plan.entries[index].layout;
        let path = scene.path(entry);
        let Some(leaf) = path
            .last()
            .and_then(|member| plan.bundle(*member))
            .filter(|_| scene.word(entry.ticket) != 0)
        else {
            return Ok(None);
        };
        let targets: Vec<u64> = scene.targets(entry, &path).collect();
        let steps = self.steps(&scene, index, leaf, &targets).unwrap_or_else(|| {
            // The arguments are worked out on a copy that senses the missing targets.
            let mut stored = StoredAgent::of(&self.program.0, &scene);
            for (list, id) in leaf.lists.iter().zip(&targets) {
                let sense = self.program.0.vocabulary.senses.get(*list);
                sense.into_iter().for_each(|sense| stored.state.add_item(sense, *id));
            }
            let page = stored.restore(
                agent,
                &self.program.0,
                &self.shared,
                &mut Machine::default(),
                &mut Default::default(),
            );
            let copy = Scene { page: &page, row: 0, ..scene };
            self.steps(&copy, index, leaf, &targets).unwrap_or_default()
        });
        let age = scene.word(layout::CLOCK).saturating_sub(scene.word(entry.began()));
        Ok(Some(Choice {
            ticket: Ticket(scene.word(entry.ticket)),
            motive: leaf.name.to_string(),
            motives: plan.motives_on(&path).map(|own| plan.motives[own].name.clone()).collect(),
            targets,
            score: scene.page.number(entry.score, scene.row),
            age: time::seconds(age),
            stage: plan.job(&path).map(|(_, job)| {
                let index = scene.word(entry.job().stage) as usize;
                let after = StageEnd::from_word(scene.word(entry.job().after));
                Stage {
                    index,
                    count: job.stages.len(),
                    action: job.stages[index].name.clone(),
                    after,
                }
            }),
            steps,
        }))
    }

    /// `None` if a target isn't sensed.
    fn steps(&self, scene: &Scene<'_>, entry: usize, leaf: &Bundle, ids: &[u64]) -> Option<Steps> {
        let layout = scene.plan.entries[entry].layout;
        let (items, stage) = match leaf.is_job() {
            true => (
                ids.iter().map(|_| 0).chain([crate::decide::CURRENT]).collect(),
                scene.progress(layout).next,
            ),
            false => (scene.find(leaf, ids.iter().copied())?, 0),
        };
        let mut machine = Machine::seeing(&self.scratch.machine.ties);
        machine.entry = entry;
        machine.enter(scene);
        let leaf = scene.bind(&mut machine, layout, leaf, &items);
        machine.compute(&leaf.outcomes[stage as usize], scene);
        let mut steps = Steps::default();
        leaf.calls(stage)
            .for_each(|call| steps.push_computed(call, &self.program.0.vocabulary, &machine));
        Some(steps)
    }
}
