//! Everything in an archetype that moves a tank, gathered by tank.

use crate::ranges::Ranges;
use crate::resolution::Checked;
use temperament_runtime::ir::{self, Decay, Effect, Placed, RainCell, Written};

pub struct TankLines<'a> {
    pub tank: &'a ir::Tank,
    pub rain: Vec<&'a RainCell>,
    /// Each motive that fills or drains it, and the rate.
    pub flows: Vec<(u32, Placed)>,
    /// Whether a reaction sets it.
    pub is_set: bool,
    /// Whether an expression reads it, or a motive bears its name.
    pub is_used: bool,
}

impl<'a> TankLines<'a> {
    /// For each tank of the archetype.
    pub fn all(checked: Checked, archetype: &'a ir::Archetype, ranges: &Ranges) -> Vec<Self> {
        let lines = |tank: &'a ir::Tank| TankLines {
            tank,
            rain: Vec::new(),
            flows: Vec::new(),
            is_set: false,
            is_used: checked.resolution.used.contains(&checked.span(tank.place)),
        };
        let mut all: Vec<_> = archetype.tanks.iter().map(lines).collect();
        for cell in &archetype.rain {
            all[cell.tank as usize].rain.push(cell);
        }
        for (index, motive) in (0..).zip(&archetype.motives) {
            for flow in &motive.flows {
                all[flow.tank as usize].flows.push((index, flow.rate));
            }
            if let Some(tank) = ranges.lines[index as usize].tank {
                all[tank as usize].is_used = true;
            }
        }
        for effect in archetype.reactions.iter().flat_map(|reaction| &reaction.effects) {
            if let Effect::Set(Written::Tank(tank), _) = *effect {
                all[tank as usize].is_set = true;
            }
        }
        all
    }

    /// Its settings, rain cells and flows.
    pub fn numbers(&self) -> impl Iterator<Item = Placed> {
        let ir::Tank { name: _, place: _, range: _, rest, start, decay, fill, valve } = *self.tank;
        let decay = decay.map(|(Decay::Leak(it) | Decay::Halflife(it))| it);
        let settings = [rest, start, decay, fill, valve].into_iter().flatten();
        settings.chain(self.rain.iter().map(|it| it.value)).chain(self.flows.iter().map(|it| it.1))
    }

    /// How many lines a rule about it looks at.
    pub fn size(&self) -> usize {
        self.rain.len() + self.flows.len()
    }
}
