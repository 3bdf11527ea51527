//! A recording, told to the page and the CSV.

use temperament::calls::{Call, Id};
use temperament::{Agent, Key, World};

use crate::Error;
use crate::page::{Note, Trace};
use temperament_tools as situation;
use temperament_tools::replay::{Playback, subject};

/// Plays it all, and notes what touches the agents that are `followed`.
pub fn tell(mut playback: Playback<'_>, followed: &[Id], trace: &mut Trace) -> Result<(), Error> {
    while let Some(call) = playback.next_call()? {
        let asked = situation::decider(&call).filter(|(key, _)| followed.contains(key));
        let asked =
            asked.and_then(|(key, entry)| situation::find(&playback.world, key, entry).ok());
        if let Some((agent, entry)) = asked {
            let explain = trace.wants_explanation().then(|| playback.world.explain(agent, entry));
            let explanation = explain.and_then(Result::ok);
            let Some(decision) = playback.make(&call)? else { continue };
            let (world, steps) = (&playback.world, decision.steps().collect::<Vec<_>>());
            let (score, changed, explanation) =
                (decision.score(), decision.changed(), explanation.as_ref());
            let note = Note::Decided { entry, steps: &steps, score, changed, explanation };
            trace.note(world, agent, playback.elapsed(), note);
            continue;
        }
        if let Call::Despawn { agent: key } = &call
            && let Some(agent) =
                playback.world.agent(Key(key.0)).ok().filter(|_| followed.contains(key))
        {
            trace.note(&playback.world, agent, playback.elapsed(), Note::Remark("despawns"));
        }
        playback.make(&call)?;
        let world = &playback.world;
        let touched = followed.iter().filter(|key| subject(&call).is_none_or(|it| it == **key));
        for agent in touched.filter_map(|key| world.agent(Key(key.0)).ok()) {
            if let Some(note) = note(world, agent, &call) {
                trace.note(world, agent, playback.elapsed(), note);
            }
        }
    }
    Ok(())
}

fn note<'a>(world: &World, agent: Agent, call: &'a Call) -> Option<Note<'a>> {
    let entry = |name| Some(situation::find(world, Id(agent.key().0), name).ok()?.1);
    Some(match call {
        Call::Spawn { .. } => Note::Spawned,
        Call::Advance { .. } => Note::Advanced,
        Call::Set { name, value, .. } => Note::Set { name, value: value.to_value(world).ok()? },
        Call::See { sense, items, .. } => Note::Saw { sense, items: items.len() },
        Call::Emit { event, amount, .. } => Note::Emitted { event, amount: amount.map(|it| it.0) },
        Call::Finish(ending) => Note::Finished { entry: entry(&ending.entry)? },
        Call::Fail(ending) => Note::Failed { entry: entry(&ending.entry)? },
        Call::Program { .. } => Note::Reloaded,
        _ => return None,
    })
}
