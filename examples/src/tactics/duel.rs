//! A whole battle between agents, with no screen: the measure of a difficulty.

use temperament::{Program, Result, Seed, World};

use super::{
    battle::{Battle, Side},
    bindings::Names,
    senses,
};

/// Plays blue against red at these difficulties, and gives the winner. A draw has none.
pub fn duel(program: &Program, seed: u64, blue: f64, red: f64) -> Result<Option<Side>> {
    let mut world = World::new(program, Seed(seed));
    let names = Names::resolve(&world)?;
    let skill = world.var("skill")?;
    let mut battle = Battle::new(&mut world, seed)?;
    for unit in &battle.units {
        world.set(unit.agent, skill, if unit.side == Side::Blue { blue } else { red })?;
    }
    while !battle.is_over() {
        senses::brief(&names, &mut world, &battle)?;
        let agent = battle.actor().agent;
        let decision = world.decide(agent)?;
        for step in decision.steps() {
            if let Some(order) = names
                .action(step)
                .and_then(|it| senses::order(it, &battle))
                .filter(|&order| battle.allows(order))
            {
                battle.perform(order);
            }
        }
        if let Some(ticket) = decision.ticket() {
            world.finish(agent, ticket)?;
        }
        battle.end_turn()?;
    }
    Ok(battle.winner())
}
