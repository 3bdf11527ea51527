//! The same citizens under LuaJIT, with the whole loop and all its data in Lua.

use super::{Inputs, OFFSETS, START};
use crate::Result;
use crate::race::{Contender, FRAME};
use mlua::{Function, Lua, Table};

pub struct Jit {
    tick: Function,
    chosen: Table,
    _lua: Lua,
}

impl Jit {
    pub fn new(inputs: &Inputs, traits: &[[f64; 3]]) -> Result<Jit> {
        let lua = Lua::new();
        let arguments =
            (inputs.rows.as_flattened().to_vec(), traits.as_flattened().to_vec(), START, FRAME);
        let (tick, chosen) = lua.load(include_str!("crowd.lua")).call(arguments)?;
        Ok(Jit { tick, chosen, _lua: lua })
    }
}

impl Contender for Jit {
    fn tick(&mut self, frame: usize) -> Result<()> {
        Ok(self.tick.call(frame % OFFSETS)?)
    }

    fn choices(&self) -> Vec<u64> {
        self.chosen.sequence_values().map(|choice| choice.unwrap_or(u64::MAX)).collect()
    }
}
