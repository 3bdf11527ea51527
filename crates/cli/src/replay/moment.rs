//! A recorded decision, and the agent's changes of choice that led to it.

use std::collections::{BTreeMap, VecDeque};

use temperament::calls::{Call, DecisionAnswer, Ending, Json};
use temperament::{Explanation, Key, Save, World};
use temperament_runtime::ir::Constant;

use super::audit::Wanted;
use super::{Playback, subject};
use crate::Trouble;
use crate::situation::{self, FIRST};

/// The most earlier decisions, finishes and failures that a test can play again.
const DEEDS_KEPT: usize = 8;

pub struct Moment {
    pub elapsed: f64,
    pub decision: DecisionAnswer,
    pub explanation: Explanation,
    pub is_file: bool,
    /// It was proposed earlier than it was committed, or by part of a search.
    pub is_commit: bool,
    /// The last is the decision.
    pub deeds: Vec<Deed>,
}

/// A call that changed the agent's choice, and the state that it met.
pub struct Deed {
    pub call: Call,
    pub save: Save,
    pub worlds: BTreeMap<String, Json>,
    pub time: f64,
    pub day: f64,
}

impl Moment {
    /// Plays up to the wanted decision, which is on `line`.
    pub fn at(mut playback: Playback<'_>, wanted: &Wanted, line: u64) -> Result<Moment, Trouble> {
        let mut deeds = VecDeque::new();
        while let Some(call) = playback.next()? {
            let is_own = subject(&call) == Some(wanted.agent);
            let deed = is_own.then(|| Deed::before(&playback.world, &call)).flatten();
            let is_it = playback.calls.line == line && wanted.admits(&playback, &call);
            let explanation = is_it.then(|| {
                let (agent, entry) = situation::find(&playback.world, wanted.agent, &wanted.entry)?;
                playback.world.explain(agent, entry)
            });
            let decision = playback.make(&call)?;
            if matches!(call, Call::Restore { .. })
                || is_own && matches!(call, Call::Despawn { .. })
            {
                deeds.clear();
            }
            deeds.extend(deed.filter(|_| is_it || decision.as_ref().is_none_or(|it| it.changed())));
            deeds.drain(..deeds.len().saturating_sub(DEEDS_KEPT + 1));
            if let (Some(explanation), Some(decision)) = (explanation, decision) {
                return Ok(Moment {
                    elapsed: playback.elapsed(),
                    decision: temperament::recording::answer(&playback.world, &decision),
                    explanation: explanation.map_err(|cause| playback.calls.refusal(cause))?,
                    is_file: playback.is_running_file(),
                    is_commit: matches!(call, Call::Commit { .. }),
                    deeds: deeds.into(),
                });
            }
        }
        Err(playback.calls.refusal("it changed while it was being read"))
    }
}

impl Deed {
    fn before(world: &World, call: &Call) -> Option<Deed> {
        let key = subject(call)?;
        let entry = |name| situation::unless_default(world, key, name);
        let ending = |it: &Ending| Ending {
            agent: FIRST,
            entry: situation::unless_default(world, key, &it.entry),
            ticket: None,
        };
        let deed = match call {
            Call::Finish(it) => Call::Finish(ending(it)),
            Call::Fail(it) => Call::Fail(ending(it)),
            _ => situation::decide(FIRST, entry(situation::decider(call)?.1)),
        };
        let save = world.save_agent(world.agent(Key(key.0)).ok()?).ok()?;
        let ir = world.program().ir();
        let worlds = ir.worlds.iter().filter_map(|slot| {
            let value = world.get_world(world.var(&slot.name).ok()?).ok()?;
            let value = match (Json::from_value(value, world), slot.default) {
                (Json::Word(word), Constant::Variant(of, _)) => {
                    Json::Word(format!("{}.{word}", ir.enums[of as usize].name))
                }
                (value, _) => value,
            };
            Some((slot.name.clone(), value))
        });
        Some(Deed {
            call: deed,
            save,
            worlds: worlds.collect(),
            time: world.time(),
            day: world.day(),
        })
    }
}
