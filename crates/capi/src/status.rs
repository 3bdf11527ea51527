//! How a call says that it was refused, and why.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use temperament::{Error, ErrorKind, LoadError};

use crate::text::c_string;

/// What this header declares. It rises whenever a release adds something.
pub const TMT_API_LEVEL: u32 = 2;

/// TMT_OK, or the sort of mistake for which a call was refused.
pub type TmtStatus = i32;
/// The call was carried out.
pub const TMT_OK: TmtStatus = 0;
/// A pointer was null.
pub const TMT_NULL_POINTER: TmtStatus = 1;
/// Some text was not UTF-8.
pub const TMT_BAD_UTF8: TmtStatus = 2;
/// A NaN or infinite number, a negative step, an array that is too short, or an unknown constant.
pub const TMT_BAD_VALUE: TmtStatus = 3;
/// The program or the agent has nothing of that name.
pub const TMT_UNKNOWN_NAME: TmtStatus = 4;
/// The value has the wrong type, or the name can't be used that way.
pub const TMT_WRONG_TYPE: TmtStatus = 5;
/// A key, an item's id or a field was given twice.
pub const TMT_DUPLICATE: TmtStatus = 6;
/// The agent was despawned, or was never in this world.
pub const TMT_STALE_AGENT: TmtStatus = 7;
/// The proposal was committed already, or its program, current choice or targets are gone.
pub const TMT_STALE_PROPOSAL: TmtStatus = 8;
/// A limit was reached.
pub const TMT_LIMIT: TmtStatus = 9;
/// Built IR or a save is damaged, or comes from a newer release.
pub const TMT_BAD_DATA: TmtStatus = 10;
/// A program's files have errors, or a file can't be read or written.
pub const TMT_BAD_FILE: TmtStatus = 11;
/// A bug in Temperament. Unlike any other refusal, it may have left its objects half changed.
pub const TMT_INTERNAL: TmtStatus = 12;
/// The world is split into parts, until tmt_join.
pub const TMT_SPLIT: TmtStatus = 13;

/// The TMT_API_LEVEL that the library was built with. A game needs its header's, or a higher one.
#[unsafe(no_mangle)]
pub extern "C" fn tmt_api_level() -> u32 {
    TMT_API_LEVEL
}

/// Why this thread's latest refused call was refused; empty if there was none.
///
/// Lent until the thread's next refused call, or its end.
#[unsafe(no_mangle)]
pub extern "C" fn tmt_last_error() -> *const c_char {
    let last = LAST_ERROR.try_with(|last| last.borrow().as_deref().map(|text| text.as_ptr()));
    last.ok().flatten().unwrap_or(c"".as_ptr())
}

thread_local! {
    static LAST_ERROR: RefCell<Option<CString>> = const { RefCell::new(None) };
}

pub(crate) type Result<T> = std::result::Result<T, Refusal>;

pub(crate) struct Refusal {
    status: TmtStatus,
    message: String,
}

#[cold]
pub(crate) fn refuse(status: TmtStatus, message: impl Into<String>) -> Refusal {
    Refusal { status, message: message.into() }
}

/// Runs a function's body, so that neither an error nor a panic leaves it as anything but a status.
#[inline]
pub(crate) fn call(body: impl FnOnce() -> Result<()>) -> TmtStatus {
    let refusal = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return TMT_OK,
        Ok(Err(refusal)) => refusal,
        Err(panic) => {
            let formatted = panic.downcast_ref::<String>().map(String::as_str);
            let cause = formatted.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
            refuse(TMT_INTERNAL, format!("a bug in Temperament: {cause}"))
        }
    };
    // A thread that is ending has nowhere to keep the message.
    _ = LAST_ERROR.try_with(|last| last.replace(Some(c_string(refusal.message))));
    refusal.status
}

pub(crate) fn status_of(error: &Error) -> TmtStatus {
    match error.kind() {
        ErrorKind::StaleAgent => TMT_STALE_AGENT,
        ErrorKind::UnknownName => TMT_UNKNOWN_NAME,
        ErrorKind::WrongType => TMT_WRONG_TYPE,
        ErrorKind::Duplicate => TMT_DUPLICATE,
        ErrorKind::Limit => TMT_LIMIT,
        ErrorKind::StaleProposal => TMT_STALE_PROPOSAL,
        ErrorKind::BadData => TMT_BAD_DATA,
        _ => TMT_BAD_VALUE,
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Refusal {
        refuse(status_of(&error), error.to_string())
    }
}

impl From<LoadError> for Refusal {
    fn from(error: LoadError) -> Refusal {
        refuse(TMT_BAD_FILE, error.to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::ffi::CStr;

    #[test]
    fn a_panic_becomes_a_status_and_a_message_of_its_own_thread() {
        let last = || unsafe { CStr::from_ptr(tmt_last_error()) }.to_str().unwrap().to_owned();
        assert_eq!(call(|| panic!("row {} is gone", last().len())), TMT_INTERNAL);
        assert_eq!(last(), "a bug in Temperament: row 0 is gone");
        assert_eq!(std::thread::spawn(last).join().unwrap(), "");
    }
}
