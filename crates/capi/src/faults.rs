//! What a program skipped as it ran.

use std::ffi::{CString, c_char};

use temperament::{Fault, FaultCause};

use crate::pointers::output;
use crate::status::{TMT_BAD_VALUE, TmtStatus, call, refuse};
use crate::text::c_string;
use crate::world::TmtWorld;

/// A place where something went wrong, so that it was skipped. tmt_fault_cause says what.
#[repr(C)]
pub struct TmtFault {
    /// From the root file's folder. Lent for as long as the fault is.
    pub file: *const c_char,
    /// Counted from 1.
    pub line: u32,
    /// Counted in characters, from 1.
    pub column: u32,
    /// How often it happened.
    pub count: u64,
}

/// What went wrong at a fault's place.
pub type TmtFaultCause = u32;
/// A value came out NaN or infinite.
pub const TMT_FAULT_NOT_FINITE: TmtFaultCause = 0;
/// An action's argument was `nothing`.
pub const TMT_FAULT_NOTHING: TmtFaultCause = 1;
/// A message was dropped, since its sender had too many waiting.
pub const TMT_FAULT_TOO_MANY_MESSAGES: TmtFaultCause = 2;

/// The faults that were last taken.
#[derive(Default)]
pub(crate) struct LentFaults {
    faults: Vec<TmtFault>,
    /// What those point into.
    _files: Vec<CString>,
    causes: Vec<FaultCause>,
}

/// The faults since this was last called, in the order of their places.
///
/// `*faults` is lent until this world's next tmt_take_faults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_take_faults(
    world: *mut TmtWorld,
    faults: *mut *const TmtFault,
    count: *mut usize,
) -> TmtStatus {
    call(|| unsafe {
        let world = TmtWorld::unique(world)?;
        let faults = output(faults, "faults")?;
        let count = output(count, "count")?;
        world.faults = LentFaults::new(&world.inner.take_faults());
        faults.write(world.faults.faults.as_ptr());
        count.write(world.faults.faults.len());
        Ok(())
    })
}

/// The cause of the fault at this index of the latest tmt_take_faults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_fault_cause(
    world: *const TmtWorld,
    index: usize,
    cause: *mut TmtFaultCause,
) -> TmtStatus {
    call(|| unsafe {
        let causes = &TmtWorld::shared(world)?.faults.causes;
        let cause = output(cause, "cause")?;
        cause.write(match causes.get(index) {
            Some(FaultCause::Nothing) => TMT_FAULT_NOTHING,
            Some(FaultCause::TooManyMessages) => TMT_FAULT_TOO_MANY_MESSAGES,
            Some(_) => TMT_FAULT_NOT_FINITE,
            None => {
                let message = format!("there is no fault {index}, of the {} taken", causes.len());
                return Err(refuse(TMT_BAD_VALUE, message));
            }
        });
        Ok(())
    })
}

impl LentFaults {
    fn new(taken: &[Fault]) -> LentFaults {
        let files: Vec<_> = taken.iter().map(|it| c_string(it.location.file.clone())).collect();
        let lend = |(fault, file): (&Fault, &CString)| TmtFault {
            file: file.as_ptr(),
            line: fault.location.line,
            column: fault.location.column,
            count: fault.count,
        };
        let faults = taken.iter().zip(&files).map(lend).collect();
        LentFaults { faults, _files: files, causes: taken.iter().map(|it| it.cause).collect() }
    }
}
