//! A crowd split into parts, for the game's own job system.

use temperament::{Entry, Event, Part, Ticket, Var};

use crate::columns::{TmtColumn, TmtSkipped, TmtSpan};
use crate::crowd::{Buffers, Items, Skips};
use crate::decisions::TmtDecision;
use crate::names::TmtHandle;
use crate::pointers::{check_array, fill, null, output, unique};
use crate::status::{Result, TMT_BAD_VALUE, TmtStatus, call, refuse};
use crate::values::TmtValue;
use crate::world::{TmtAgent, TmtWorld};

/// Some of a world's agents, for one job to take through a frame. Different parts may be used on
/// different threads at once, and give the same bits as the whole world would.
#[derive(Default)]
pub struct TmtPart {
    /// It borrows its world, which refuses every call until this is gone.
    inner: Option<Part<'static>>,
    buffers: Buffers,
}

/// Advances the world by `seconds`, leaving the agents' share of the step to at most `capacity` parts
/// of about equal size. A part takes its step before it first decides, or else at tmt_join. `*count`
/// is how many there are. Waiting messages are delivered first, and all agents whose archetypes
/// use claims go to one part.
///
/// The parts are lent until tmt_join. Meanwhile the world refuses other calls with TMT_SPLIT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_split(
    world: *mut TmtWorld,
    seconds: f64,
    parts: *mut *mut TmtPart,
    capacity: usize,
    count: *mut usize,
) -> TmtStatus {
    call(|| unsafe {
        let TmtWorld { inner, is_split, parts: own, .. } = TmtWorld::unique(world)?;
        check_array(parts.cast(), capacity, size_of::<*mut TmtPart>(), "parts")?;
        let count = output(count, "count")?;
        let split = inner.split(capacity, seconds)?;
        *is_split = true;
        count.write(split.len());
        own.resize_with(own.len().max(split.len()), TmtPart::default);
        for (index, (own, part)) in own.iter_mut().zip(split).enumerate() {
            own.inner = Some(part);
            parts.add(index).write(own);
        }
        Ok(())
    })
}

/// Ends a split, once all of its jobs are done. It does nothing to a world that is whole.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_join(world: *mut TmtWorld) -> TmtStatus {
    call(|| unsafe {
        if world.is_null() {
            return Err(null("world"));
        }
        for part in &mut (*world).parts {
            part.inner = None;
        }
        (*world).is_split = false;
        Ok(())
    })
}

/// Writes the first `capacity` of a part's agents. `*count` is how many it has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_part_agents(
    part: *mut TmtPart,
    agents: *mut TmtAgent,
    capacity: usize,
    count: *mut usize,
) -> TmtStatus {
    call(|| unsafe {
        let (part, _) = open(part)?;
        fill(part.agents().map(TmtAgent::from), (agents, "agents"), capacity, count)
    })
}

/// tmt_set, for one of a part's agents.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_part_set(
    part: *mut TmtPart,
    agent: TmtAgent,
    var: TmtHandle,
    value: TmtValue,
) -> TmtStatus {
    call(|| unsafe {
        let (part, _) = open(part)?;
        Ok(part.set(agent.into(), Var::from_bits(var), value.read()?)?)
    })
}

/// tmt_emit, for one of a part's agents.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_part_emit(
    part: *mut TmtPart,
    agent: TmtAgent,
    event: TmtHandle,
    amount: f64,
) -> TmtStatus {
    call(|| unsafe {
        let (part, _) = open(part)?;
        Ok(part.emit_amount(agent.into(), Event::from_bits(event), amount)?)
    })
}

/// tmt_emit_by, for one of a part's agents.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_part_emit_by(
    part: *mut TmtPart,
    agent: TmtAgent,
    event: TmtHandle,
    amount: f64,
    source: u64,
) -> TmtStatus {
    call(|| unsafe {
        let (part, _) = open(part)?;
        Ok(part.emit_by(agent.into(), Event::from_bits(event), amount, source)?)
    })
}

/// tmt_get_level, for one of a part's agents.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_part_get_level(
    part: *mut TmtPart,
    agent: TmtAgent,
    var: TmtHandle,
    item: u64,
    level: *mut f64,
) -> TmtStatus {
    call(|| unsafe {
        let (part, _) = open(part)?;
        let level = output(level, "level")?;
        level.write(part.level(agent.into(), Var::from_bits(var), item)?);
        Ok(())
    })
}

/// tmt_set_level, for one of a part's agents.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_part_set_level(
    part: *mut TmtPart,
    agent: TmtAgent,
    var: TmtHandle,
    item: u64,
    level: f64,
) -> TmtStatus {
    call(|| unsafe {
        let (part, _) = open(part)?;
        Ok(part.set_level(agent.into(), Var::from_bits(var), item, level)?)
    })
}

/// tmt_set_columns. Every part takes the whole columns, and reads its own agents' values. What a part
/// lends lasts as the world's does, and no longer than the part.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_part_set_columns(
    part: *mut TmtPart,
    columns: *const TmtColumn,
    column_count: usize,
    count: usize,
    skipped: *mut *const TmtSkipped,
    skipped_count: *mut usize,
) -> TmtStatus {
    call(|| unsafe {
        let (part, buffers) = open(part)?;
        let skips = Skips::wanted(skipped, skipped_count)?;
        buffers.set_columns(part, columns, column_count, count, skips)
    })
}

/// tmt_see, for one of a part's agents.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_part_see(
    part: *mut TmtPart,
    agent: TmtAgent,
    sense: TmtHandle,
    ids: *const u64,
    count: usize,
    columns: *const TmtColumn,
    column_count: usize,
) -> TmtStatus {
    call(|| unsafe {
        let (part, buffers) = open(part)?;
        buffers.see(part, agent, Items { sense, ids, count, columns, column_count })
    })
}

/// tmt_see_all. Every part takes all the spans, and reads its own agents'.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_part_see_all(
    part: *mut TmtPart,
    sense: TmtHandle,
    spans: *const TmtSpan,
    span_count: usize,
    ids: *const u64,
    count: usize,
    columns: *const TmtColumn,
    column_count: usize,
    skipped: *mut *const TmtSkipped,
    skipped_count: *mut usize,
) -> TmtStatus {
    call(|| unsafe {
        let (part, buffers) = open(part)?;
        let skips = Skips::wanted(skipped, skipped_count)?;
        let items = Items { sense, ids, count, columns, column_count };
        buffers.see_all(part, spans, span_count, items, skips)
    })
}

/// tmt_decide_all, for a part's agents.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_part_decide_all(
    part: *mut TmtPart,
    entry: TmtHandle,
    decisions: *mut *const TmtDecision,
    count: *mut usize,
) -> TmtStatus {
    call(|| unsafe {
        let (part, buffers) = open(part)?;
        let decisions = output(decisions, "decisions")?;
        let count = output(count, "count")?;
        let made = part.decide_all(Entry::from_bits(entry))?;
        let held = buffers.decisions.hold_all(made);
        decisions.write(held.as_ptr());
        count.write(held.len());
        Ok(())
    })
}

/// tmt_decide_some. Every part takes the whole list, and decides for its own agents.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_part_decide_some(
    part: *mut TmtPart,
    agents: *const TmtAgent,
    agent_count: usize,
    entry: TmtHandle,
    decisions: *mut *const TmtDecision,
    count: *mut usize,
) -> TmtStatus {
    call(|| unsafe {
        let (part, buffers) = open(part)?;
        let decisions = output(decisions, "decisions")?;
        let count = output(count, "count")?;
        let made =
            part.decide_some(buffers.agents(agents, agent_count)?, Entry::from_bits(entry))?;
        let held = buffers.decisions.hold_all(made);
        decisions.write(held.as_ptr());
        count.write(held.len());
        Ok(())
    })
}

/// tmt_finish, for one of a part's agents.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_part_finish(
    part: *mut TmtPart,
    agent: TmtAgent,
    ticket: u64,
    was_current: *mut bool,
) -> TmtStatus {
    call(|| unsafe {
        let (part, _) = open(part)?;
        let was_current = output(was_current, "was_current")?;
        was_current.write(part.finish(agent.into(), Ticket(ticket))?);
        Ok(())
    })
}

/// tmt_fail, for one of a part's agents.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_part_fail(
    part: *mut TmtPart,
    agent: TmtAgent,
    ticket: u64,
    was_current: *mut bool,
) -> TmtStatus {
    call(|| unsafe {
        let (part, _) = open(part)?;
        let was_current = output(was_current, "was_current")?;
        was_current.write(part.fail(agent.into(), Ticket(ticket))?);
        Ok(())
    })
}

unsafe fn open<'a>(part: *mut TmtPart) -> Result<(&'a mut Part<'static>, &'a mut Buffers)> {
    let TmtPart { inner, buffers } = unsafe { unique(part, "part") }?;
    let joined = || refuse(TMT_BAD_VALUE, "this part's world has been joined");
    Ok((inner.as_mut().ok_or_else(joined)?, buffers))
}
