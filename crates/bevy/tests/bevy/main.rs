//! Real headless apps, on real files.

mod agents;
#[path = "../../examples/den/console.rs"]
mod console;
mod crowds;
mod edits;
mod game;
mod inspecting;
mod items;
mod scripted;
