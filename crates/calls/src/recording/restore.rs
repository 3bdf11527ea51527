//! Carries out the calls that only a recording needs. Their cargo is RON in a string, which no
//! JSON tool will round.

use temperament_runtime::Recorded;
use temperament_runtime::{Agent, Decision, Entry, Program, Save, World};

use crate::{Answer, Number, Refusal};

pub fn program(world: &mut World, ir: &str) -> Result<Answer, Refusal> {
    Ok(Answer::Report { report: world.reload(&Program::from_ron(ir)?).to_string() })
}

pub fn state(world: &mut World, save: &str) -> Result<(), Refusal> {
    Ok(world.load(&Save::from_ron(save)?)?)
}

pub fn agent(world: &mut World, save: &str) -> Result<(), Refusal> {
    world.load_agent(&Save::from_ron(save)?)?;
    Ok(())
}

pub fn dial(world: &mut World, time: Option<Number>, day: Option<Number>) -> Result<(), Refusal> {
    match (time, day) {
        (Some(time), None) => Ok(world.set_time(time.0)?),
        (None, Some(day)) => Ok(world.set_day(day.0)?),
        _ => Err(Refusal::new("`dial` takes either \"time\" or \"day\"")),
    }
}

pub fn commit(
    world: &mut World,
    agent: Agent,
    entry: Entry,
    proposal: &str,
) -> Result<Decision, Refusal> {
    let recorded: Recorded = ron::from_str(proposal)
        .map_err(|error| Refusal::new(format!("the proposal is damaged: {}", error.code)))?;
    Ok(world.recommit(agent, entry, &recorded)?)
}
