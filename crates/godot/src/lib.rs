//! Temperament for Godot 4. This is the one class, `NpcRuntime`, that the add-on's nodes stand on.

mod convert;
mod crowd;
mod runtime;
mod values;

use godot::prelude::*;

struct Temperament;

#[gdextension]
unsafe impl ExtensionLibrary for Temperament {}

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
