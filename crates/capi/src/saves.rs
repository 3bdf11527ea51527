//! Saves, as text.

use std::ffi::c_char;

use temperament::Save;

use crate::pointers::{output, text};
use crate::status::{TMT_BAD_FILE, TmtStatus, call, refuse};
use crate::text::{Format, TmtFormat, owned_text};
use crate::world::{TmtAgent, TmtWorld};

/// Saves everything but the program, the work limit and how many events are kept.
///
/// `*save` is owned: tmt_text_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_save(world: *const TmtWorld, save: *mut *mut c_char) -> TmtStatus {
    call(|| unsafe {
        let world = TmtWorld::shared(world)?;
        let save = output(save, "save")?;
        save.write(owned_text(world.inner.save().to_ron()));
        Ok(())
    })
}

/// Replaces the world's state with a save's, keeping the program, which may have been edited since.
/// tmt_agent finds the agents by their keys, and tmt_load_report says what found no place.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_load(world: *mut TmtWorld, save: *const c_char) -> TmtStatus {
    call(|| unsafe {
        let world = TmtWorld::unique(world)?;
        Ok(world.inner.load(&Save::from_ron(text(save, "save")?)?)?)
    })
}

/// Saves one agent, as when its region is streamed out.
///
/// `*save` is owned: tmt_text_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_save_agent(
    world: *const TmtWorld,
    agent: TmtAgent,
    save: *mut *mut c_char,
) -> TmtStatus {
    call(|| unsafe {
        let world = TmtWorld::shared(world)?;
        let save = output(save, "save")?;
        save.write(owned_text(world.inner.save_agent(agent.into())?.to_ron()));
        Ok(())
    })
}

/// Adds a saved agent, under its own key and with its own dice.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_load_agent(
    world: *mut TmtWorld,
    save: *const c_char,
    agent: *mut TmtAgent,
) -> TmtStatus {
    call(|| unsafe {
        let world = TmtWorld::unique(world)?;
        let agent = output(agent, "agent")?;
        agent.write(world.inner.load_agent(&Save::from_ron(text(save, "save")?)?)?.into());
        Ok(())
    })
}

/// Says what the latest tmt_load or tmt_load_agent couldn't keep as it was saved, because the program
/// has been edited since: state that lies dormant or was reset or clamped, and frozen agents.
///
/// `*report` is null if all of it found its place, and otherwise owned: tmt_text_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_load_report(
    world: *const TmtWorld,
    format: TmtFormat,
    report: *mut *mut c_char,
) -> TmtStatus {
    call(|| unsafe {
        let world = TmtWorld::shared(world)?;
        let format = Format::new(format)?;
        output(report, "report")?.write(format.load_report(world.inner.load_report()));
        Ok(())
    })
}

/// Writes text such as a save to a file, whole or not at all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_write_atomically(
    path: *const c_char,
    content: *const c_char,
) -> TmtStatus {
    call(|| {
        let (path, content) = unsafe { (text(path, "path")?, text(content, "content")?) };
        temperament::write_atomically(path, content)
            .map_err(|error| refuse(TMT_BAD_FILE, format!("can't write `{path}`: {error}")))
    })
}
