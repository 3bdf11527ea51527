//! From names to handles and back.

use std::ffi::c_char;

use temperament::{Sense, Var};

use crate::pointers::{output, text};
use crate::status::{TMT_BAD_VALUE, TMT_UNKNOWN_NAME, TmtStatus, call, refuse};
use crate::text::owned_text;
use crate::world::TmtWorld;

/// Stands for a name. Compare handles with ==. They hold across reloads, saves and worlds.
pub type TmtHandle = u64;
/// The handle of an agent's `main` entry, or else its first.
#[allow(dead_code, reason = "for the header")]
pub const TMT_DEFAULT_ENTRY: TmtHandle = 0;

/// A set of names.
pub type TmtKind = u32;
/// Inputs, world values, traits, tanks, memories, windows and `let`s.
pub const TMT_KIND_VAR: TmtKind = 1;
/// What the game reports to an agent.
pub const TMT_KIND_EVENT: TmtKind = 2;
/// What the game carries out.
pub const TMT_KIND_ACTION: TmtKind = 3;
/// The lists that the game gives each agent.
pub const TMT_KIND_SENSE: TmtKind = 4;
/// Enums' variants, given as `home` or `Place.home`.
pub const TMT_KIND_VARIANT: TmtKind = 5;
/// The groups that the game can ask for a decision.
pub const TMT_KIND_ENTRY: TmtKind = 6;

/// Finds the handle of a name. Do it once, not every frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_handle(
    world: *const TmtWorld,
    kind: TmtKind,
    name: *const c_char,
    handle: *mut TmtHandle,
) -> TmtStatus {
    call(|| unsafe {
        let world = &TmtWorld::shared(world)?.inner;
        let name = text(name, "name")?;
        let handle = output(handle, "handle")?;
        handle.write(match kind {
            TMT_KIND_VAR => world.var(name)?.to_bits(),
            TMT_KIND_EVENT => world.event(name)?.to_bits(),
            TMT_KIND_ACTION => world.action(name)?.to_bits(),
            TMT_KIND_SENSE => world.sense(name)?.to_bits(),
            TMT_KIND_VARIANT => world.variant(name)?.to_bits(),
            TMT_KIND_ENTRY => world.entry(name)?.to_bits(),
            _ => return Err(refuse(TMT_BAD_VALUE, format!("{kind} is not a TmtKind"))),
        });
        Ok(())
    })
}

/// Finds the handle of one of a sense's fields.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_field(
    world: *const TmtWorld,
    sense: TmtHandle,
    name: *const c_char,
    field: *mut TmtHandle,
) -> TmtStatus {
    call(|| unsafe {
        let world = &TmtWorld::shared(world)?.inner;
        let name = text(name, "name")?;
        let field = output(field, "field")?;
        field.write(world.field(Sense::from_bits(sense), name)?.to_bits());
        Ok(())
    })
}

/// The name behind a handle of any kind.
///
/// `*name` is owned: tmt_text_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_name(
    world: *const TmtWorld,
    handle: TmtHandle,
    name: *mut *mut c_char,
) -> TmtStatus {
    call(|| unsafe {
        let world = &TmtWorld::shared(world)?.inner;
        let name = output(name, "name")?;
        // All kinds share one table, so any of them will do.
        match world.name(Var::from_bits(handle)) {
            "?" => {
                return Err(refuse(TMT_UNKNOWN_NAME, format!("no name has the handle {handle}")));
            }
            known => name.write(owned_text(known)),
        };
        Ok(())
    })
}
