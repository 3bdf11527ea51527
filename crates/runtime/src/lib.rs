//! Runs built Temperament behaviour. It knows no parser, file, wall clock or global.

#[doc(hidden)]
pub mod ir;
#[doc(hidden)]
pub mod limits;
