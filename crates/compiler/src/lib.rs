//! Turns `.npc` text into a program and diagnostics, without touching the disk.

pub mod diagnostic;
pub mod syntax;
