//! Temperament's C API. `include/temperament.h` is generated from this crate, and opens with the
//! contract that every function's `unsafe` rests on.
//!
//! Each function checks all of its pointers, outputs included, before it changes anything.

// In the order of the header.
mod status;

mod text;

mod program;

mod world;

mod names;

mod values;

mod columns;

mod decisions;

mod items;

mod faults;

mod parts;

mod search;

mod saves;

mod watching;

mod crowd;
mod pointers;
mod staging;
