//! Text that the library hands out: reports, explanations, names and saves.

use std::ffi::{CString, c_char};

use serde_json::json;
use temperament::changes::StateChange;
use temperament::{Changes, Explanation, Report};

use crate::status::{Result, TMT_BAD_VALUE, TMT_INTERNAL, refuse};

/// The form of a report or an explanation.
pub type TmtFormat = u32;
/// Lines for a log or an on-screen console. The wording may change between releases.
pub const TMT_FORMAT_TEXT: TmtFormat = 0;
/// One JSON object, for tools. Later releases only add to it.
pub const TMT_JSON: TmtFormat = 1;

/// Frees text that is marked as owned.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_text_free(text: *mut c_char) {
    if !text.is_null() {
        drop(unsafe { CString::from_raw(text) });
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Format {
    Text,
    Json,
}

impl Format {
    pub(crate) fn new(format: TmtFormat) -> Result<Format> {
        match format {
            TMT_FORMAT_TEXT => Ok(Format::Text),
            TMT_JSON => Ok(Format::Json),
            _ => Err(refuse(TMT_BAD_VALUE, format!("{format} is not a TmtFormat"))),
        }
    }

    pub(crate) fn explanation(self, explanation: &Explanation) -> Result<*mut c_char> {
        Ok(owned_text(match self {
            Format::Text => explanation.to_string(),
            Format::Json => serde_json::to_string(explanation)
                .map_err(|error| refuse(TMT_INTERNAL, error.to_string()))?,
        }))
    }

    pub(crate) fn report(self, report: &Report) -> *mut c_char {
        let none = Changes::default();
        let changes = report.changes().unwrap_or(&none);
        owned_text(match self {
            Format::Text => report.to_string(),
            Format::Json => json!({
                "loaded": report.is_loaded(),
                "added": changes.added,
                "removed": changes.removed,
                "changed": changes.changed,
                "details": lines(&changes.details),
                "state": lines(&changes.state),
                "new_actions": changes.new_actions,
                "new_inputs": changes.new_inputs,
            "likely_renames": changes.likely_renames,
                "lost": changes.lost,
                "diagnostics": report.diagnostics(),
            })
            .to_string(),
        })
    }

    pub(crate) fn load_report(self, state: &[StateChange]) -> *mut c_char {
        match self {
            _ if state.is_empty() => std::ptr::null_mut(),
            Format::Text => owned_text(lines(state).join("\n")),
            Format::Json => owned_text(json!({ "state": lines(state) }).to_string()),
        }
    }
}

fn lines(all: &[impl ToString]) -> Vec<String> {
    all.iter().map(ToString::to_string).collect()
}

pub(crate) fn owned_text(text: impl Into<String>) -> *mut c_char {
    c_string(text.into()).into_raw()
}

/// A message may quote a zero byte from a file, which would cut it short.
pub(crate) fn c_string(text: String) -> CString {
    let whole = if text.contains('\0') { text.replace('\0', "\u{fffd}") } else { text };
    CString::new(whole).unwrap_or_default()
}
