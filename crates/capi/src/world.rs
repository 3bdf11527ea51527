//! Worlds, their agents and their clocks.

use std::ffi::c_char;

use temperament::{Agent, Decisions, Key, Report, Seed, Var, World};

use crate::crowd::Buffers;
use crate::decisions::Lent;
use crate::faults::LentFaults;
use crate::names::TmtHandle;
use crate::parts::TmtPart;
use crate::pointers::{array, fill, free, null, output, owned, shared, text};
use crate::program::TmtProgram;
use crate::status::{Result, TMT_SPLIT, TmtStatus, call, refuse};
use crate::text::{Format, TmtFormat, owned_text};
use crate::values::TmtValue;

/// Agents, their state, and the program that they run.
pub struct TmtWorld {
    pub(crate) inner: World,
    /// While this is true, `parts` borrow `inner`, and no reference to the whole may be made.
    pub(crate) is_split: bool,
    pub(crate) parts: Vec<TmtPart>,
    pub(crate) buffers: Buffers,
    pub(crate) decided: Decisions,
    /// Apart from the crowd's, so that a game can decide for an agent as it walks through them.
    pub(crate) one: Lent,
    pub(crate) faults: LentFaults,
}

/// An agent of a world. It goes stale when the agent is despawned.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct TmtAgent {
    /// The number that the game gave at spawn.
    pub key: u64,
    /// Its place in tmt_set_column's array. Indexes count from 0, and a later agent reuses one.
    pub index: u32,
    /// Tells it from the other agents that have had its index.
    pub generation: u32,
}

/// Makes a world with no agents, at 00:00 on day 0. The seed makes all of its dice.
///
/// `*world` is owned: tmt_world_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_world_new(
    program: *const TmtProgram,
    seed: u64,
    world: *mut *mut TmtWorld,
) -> TmtStatus {
    call(|| unsafe {
        let program = shared(program, "program")?;
        let world = output(world, "world")?;
        world.write(owned(TmtWorld::new(World::new(&program.0, Seed(seed)))));
        Ok(())
    })
}

/// Copies a world, as for rollback. Agents and handles are good in both.
///
/// `*copy` is owned: tmt_world_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_world_clone(
    world: *const TmtWorld,
    copy: *mut *mut TmtWorld,
) -> TmtStatus {
    call(|| unsafe {
        let world = TmtWorld::shared(world)?;
        let copy = output(copy, "copy")?;
        copy.write(owned(TmtWorld::new(world.inner.clone())));
        Ok(())
    })
}

/// Swaps in another program, and moves all state over by name. Agents and handles stay good.
///
/// `*report` is owned: tmt_text_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_world_reload(
    world: *mut TmtWorld,
    program: *const TmtProgram,
    format: TmtFormat,
    report: *mut *mut c_char,
) -> TmtStatus {
    call(|| unsafe {
        let world = TmtWorld::unique(world)?;
        let program = shared(program, "program")?;
        let format = Format::new(format)?;
        let report = output(report, "report")?;
        report.write(format.report(&Report::Loaded(world.inner.reload(&program.0))));
        Ok(())
    })
}

/// Frees a world, and all that it has lent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_world_free(world: *mut TmtWorld) {
    if !world.is_null() {
        unsafe { crate::parts::tmt_join(world) };
    }
    unsafe { free(world) }
}

/// Adds an agent. No two living agents may have the same key, which fixes the agent's dice.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_spawn(
    world: *mut TmtWorld,
    archetype: *const c_char,
    key: u64,
    agent: *mut TmtAgent,
) -> TmtStatus {
    call(|| unsafe {
        let world = TmtWorld::unique(world)?;
        let agent = output(agent, "agent")?;
        agent.write(world.inner.spawn(text(archetype, "archetype")?, Key(key))?.into());
        Ok(())
    })
}

/// Like tmt_spawn, with one of `values` for each of `vars`. They are there before its tanks start,
/// so a `start` sees these traits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_spawn_with(
    world: *mut TmtWorld,
    archetype: *const c_char,
    key: u64,
    vars: *const TmtHandle,
    values: *const TmtValue,
    count: usize,
    agent: *mut TmtAgent,
) -> TmtStatus {
    call(|| unsafe {
        let world = TmtWorld::unique(world)?;
        let archetype = text(archetype, "archetype")?;
        let agent = output(agent, "agent")?;
        let given = (array(vars, count, "vars")?.iter().zip(array(values, count, "values")?))
            .map(|(var, value)| Ok((Var::from_bits(*var), value.read()?)))
            .collect::<Result<Vec<_>>>()?;
        agent.write(world.inner.spawn_with(archetype, Key(key), &given)?.into());
        Ok(())
    })
}

/// Removes an agent, which frees its key.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_despawn(world: *mut TmtWorld, agent: TmtAgent) -> TmtStatus {
    call(|| Ok(unsafe { TmtWorld::unique(world) }?.inner.despawn(agent.into())?))
}

/// Finds the living agent with this key.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_agent(
    world: *const TmtWorld,
    key: u64,
    agent: *mut TmtAgent,
) -> TmtStatus {
    call(|| unsafe {
        let world = TmtWorld::shared(world)?;
        let agent = output(agent, "agent")?;
        agent.write(world.inner.agent(Key(key))?.into());
        Ok(())
    })
}

/// Writes the first `capacity` living agents, by rising index. `*count` is how many there are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_agents(
    world: *const TmtWorld,
    agents: *mut TmtAgent,
    capacity: usize,
    count: *mut usize,
) -> TmtStatus {
    call(|| unsafe {
        let living = TmtWorld::shared(world)?.inner.agents().map(TmtAgent::from);
        fill(living, (agents, "agents"), capacity, count)
    })
}

/// The name of an agent's archetype.
///
/// `*name` is owned: tmt_text_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_archetype(
    world: *const TmtWorld,
    agent: TmtAgent,
    name: *mut *mut c_char,
) -> TmtStatus {
    call(|| unsafe {
        let world = TmtWorld::shared(world)?;
        let name = output(name, "name")?;
        name.write(owned_text(world.inner.archetype(agent.into())?));
        Ok(())
    })
}

/// Delivers the waiting messages, turns the dial, and advances every agent's clock and tanks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_advance(world: *mut TmtWorld, seconds: f64) -> TmtStatus {
    call(|| Ok(unsafe { TmtWorld::unique(world) }?.inner.advance(seconds)?))
}

/// Delivers one agent's messages and advances its clock and tanks, but leaves the dial alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_advance_agent(
    world: *mut TmtWorld,
    agent: TmtAgent,
    seconds: f64,
) -> TmtStatus {
    call(|| Ok(unsafe { TmtWorld::unique(world) }?.inner.advance_agent(agent.into(), seconds)?))
}

/// Reads the dial: the seconds since midnight, and the whole days that have passed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_get_dial(
    world: *const TmtWorld,
    time: *mut f64,
    day: *mut f64,
) -> TmtStatus {
    call(|| unsafe {
        let world = &TmtWorld::shared(world)?.inner;
        let time = output(time, "time")?;
        let day = output(day, "day")?;
        time.write(world.time());
        day.write(world.day());
        Ok(())
    })
}

/// Sets the time of day, wrapping round the dial. It keeps the day, and advances nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_set_time(world: *mut TmtWorld, seconds: f64) -> TmtStatus {
    call(|| Ok(unsafe { TmtWorld::unique(world) }?.inner.set_time(seconds)?))
}

/// Sets the day, rounding down. It advances nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_set_day(world: *mut TmtWorld, day: f64) -> TmtStatus {
    call(|| Ok(unsafe { TmtWorld::unique(world) }?.inner.set_day(day)?))
}

/// Sets how many nodes one agent's decision may evaluate. The default is 100,000,000.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_set_work_limit(world: *mut TmtWorld, nodes: u64) -> TmtStatus {
    call(|| unsafe { TmtWorld::unique(world) }.map(|world| world.inner.set_work_limit(nodes)))
}

/// Makes each agent keep its latest `count` events, for explanations to show. The default is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_keep_events(world: *mut TmtWorld, count: usize) -> TmtStatus {
    call(|| unsafe { TmtWorld::unique(world) }.map(|world| world.inner.keep_events(count)))
}

impl TmtWorld {
    #[inline]
    pub(crate) unsafe fn shared<'a>(world: *const TmtWorld) -> Result<&'a TmtWorld> {
        unsafe { TmtWorld::check(world).map(|()| &*world) }
    }

    #[inline]
    pub(crate) unsafe fn unique<'a>(world: *mut TmtWorld) -> Result<&'a mut TmtWorld> {
        unsafe { TmtWorld::check(world).map(|()| &mut *world) }
    }

    #[inline]
    unsafe fn check(world: *const TmtWorld) -> Result<()> {
        if world.is_null() {
            return Err(null("world"));
        }
        if unsafe { (*world).is_split } {
            return Err(refuse(TMT_SPLIT, "the world is split into parts, until it is joined"));
        }
        Ok(())
    }

    fn new(inner: World) -> TmtWorld {
        TmtWorld {
            inner,
            is_split: false,
            parts: Vec::new(),
            buffers: Buffers::default(),
            decided: Decisions::default(),
            one: Lent::default(),
            faults: LentFaults::default(),
        }
    }
}

impl From<Agent> for TmtAgent {
    #[inline]
    fn from(agent: Agent) -> TmtAgent {
        let (key, slot) = agent.to_bits();
        TmtAgent { key, index: slot as u32, generation: (slot >> 32) as u32 }
    }
}

impl From<TmtAgent> for Agent {
    #[inline]
    fn from(agent: TmtAgent) -> Agent {
        Agent::from_bits(agent.key, u64::from(agent.generation) << 32 | u64::from(agent.index))
    }
}
