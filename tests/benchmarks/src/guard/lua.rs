//! The guard under LuaJIT, with the whole loop in Lua. The game's data is put into Lua's tables, and
//! the orders are taken out, off the clock.

use super::{Codes, Sights};
use crate::Result;
use crate::game::stage::{Ending, Frame};
use crate::game::{Mind, Order, spot};
use mlua::{Function, Lua, Table};
use temperament::Point;

pub struct Jit {
    codes: Codes,
    game: Table,
    tick: Function,
    orders: Function,
    _lua: Lua,
}

impl Jit {
    pub fn new(agents: usize, codes: Codes) -> Result<Jit> {
        let lua = Lua::new();
        let game = lua.create_table()?;
        for name in ["noises", "endings", "enemies"] {
            game.set(name, lua.create_table()?)?;
        }
        let (tick, orders) = lua.load(include_str!("guard.lua")).call((agents, &game))?;
        Ok(Jit { codes, game, tick, orders, _lua: lua })
    }

    fn fill(&self, name: &str, numbers: impl Iterator<Item = f64>) -> Result<()> {
        let table: Table = self.game.get(name)?;
        Ok((1..).zip(numbers).try_for_each(|(at, number)| table.raw_seti(at, number))?)
    }
}

impl Mind for Jit {
    fn receive(&mut self, frame: &Frame) -> Result<()> {
        let Sights { noises, hearers, spans, ids, positions, visibilities, .. } = Sights::of(frame);
        let noise = |&agent: &usize| {
            let Point { x, y, z } = noises[agent];
            [agent as f64 + 1.0, x, y, z]
        };
        let ending = |&Ending { agent, ticket, has_failed }: &Ending| {
            [agent as f64 + 1.0, ticket.into(), u8::from(has_failed).into()]
        };
        let enemy = |agent: usize, at: usize| {
            let Point { x, y, z } = positions[at];
            [agent as f64 + 1.0, ids[at] as f64, visibilities[at], x, y, z]
        };
        let seen = |agent: usize| spans[agent].clone().flat_map(move |at| enemy(agent, at));
        self.fill("noises", hearers.iter().flat_map(noise))?;
        self.fill("endings", frame.endings.iter().flat_map(ending))?;
        self.fill("enemies", (0..spans.len()).flat_map(seen))
    }

    fn think(&mut self, frame: &Frame) -> Result<()> {
        let (noises, enemies) = (frame.events[0].len(), frame.senses[0].ids.len());
        Ok(self.tick.call((frame.steps, noises, frame.endings.len(), enemies))?)
    }

    fn order(&self, entry: usize, agent: usize) -> Order {
        let Codes { chase, go, search, patrol, say, lines } = self.codes;
        let (deed, ticket, quarry, x, y, line, line_ticket): (usize, _, _, _, _, usize, _) =
            self.orders.call(agent + 1).expect("every guard has these numbers");
        if entry == 0 {
            let deeds = [(0, 0), (chase, quarry), (go, spot(Point::new(x, y))), (search, 0)];
            let (action, argument) = deeds.get(deed).copied().unwrap_or((patrol, 0));
            Order { action, ticket, argument }
        } else {
            let order =
                |line: usize| Order { action: say, ticket: line_ticket, argument: lines[line] };
            line.checked_sub(1).map_or(Order::default(), order)
        }
    }
}
