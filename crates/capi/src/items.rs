//! What ties agents to items and to each other: levels, sources and claims.

use temperament::{Event, Sense, Var, Variant};

use crate::names::TmtHandle;
use crate::pointers::{fill, output};
use crate::status::{TMT_BAD_VALUE, TmtStatus, call, refuse};
use crate::world::{TmtAgent, TmtWorld};

/// Like tmt_emit, with the id of the item that caused the event. The item needn't be sensed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_emit_by(
    world: *mut TmtWorld,
    agent: TmtAgent,
    event: TmtHandle,
    amount: f64,
    source: u64,
) -> TmtStatus {
    call(|| {
        let world = &mut unsafe { TmtWorld::unique(world) }?.inner;
        Ok(world.emit_by(agent.into(), Event::from_bits(event), amount, source)?)
    })
}

/// Reads one item's level in an agent's item tank.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_get_level(
    world: *const TmtWorld,
    agent: TmtAgent,
    var: TmtHandle,
    item: u64,
    level: *mut f64,
) -> TmtStatus {
    call(|| unsafe {
        let world = &TmtWorld::shared(world)?.inner;
        let level = output(level, "level")?;
        level.write(world.level(agent.into(), Var::from_bits(var), item)?);
        Ok(())
    })
}

/// Sets one item's level in an agent's item tank. It is clamped into the tank's range.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_set_level(
    world: *mut TmtWorld,
    agent: TmtAgent,
    var: TmtHandle,
    item: u64,
    level: f64,
) -> TmtStatus {
    call(|| {
        let world = &mut unsafe { TmtWorld::unique(world) }?.inner;
        Ok(world.set_level(agent.into(), Var::from_bits(var), item, level)?)
    })
}

/// Makes every agent forget an item, as when it dies and its id will be used again. Choices that
/// target it end, its levels go to rest, and memories of it become TMT_NOTHING. Senses keep it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_forget(
    world: *mut TmtWorld,
    sense: TmtHandle,
    item: u64,
) -> TmtStatus {
    call(|| Ok(unsafe { TmtWorld::unique(world) }?.inner.forget(Sense::from_bits(sense), item)?))
}

/// Writes the first `capacity` agents that have a claim, by rising key. `*count` is how many there
/// are. `variant` is 0 for a claim with no `as`; `sense` is 0 for a variant by itself.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_claims(
    world: *const TmtWorld,
    sense: TmtHandle,
    item: u64,
    variant: TmtHandle,
    agents: *mut TmtAgent,
    capacity: usize,
    count: *mut usize,
) -> TmtStatus {
    call(|| unsafe {
        let world = &TmtWorld::shared(world)?.inner;
        if sense == 0 && variant == 0 {
            return Err(refuse(TMT_BAD_VALUE, "a claim has a sense, a variant or both"));
        }
        let item = (sense != 0).then(|| (Sense::from_bits(sense), item));
        let holders = world.claims(item, (variant != 0).then(|| Variant::from_bits(variant)))?;
        fill(holders.into_iter().map(TmtAgent::from), (agents, "agents"), capacity, count)
    })
}
