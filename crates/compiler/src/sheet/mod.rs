//! Rain tables as spreadsheets save them.

mod encoding;

pub(crate) use encoding::decode;
