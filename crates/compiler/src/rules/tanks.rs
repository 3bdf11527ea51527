//! Everything in an archetype that moves a tank or waits for it, and how fast the level can move.

use super::context::RuleContext;
use crate::ranges::arithmetic::{add, divide, max, multiply};
use crate::ranges::{Graph, Id, Kind, Numbers, Ranges, Role, Within};
use crate::resolution::Checked;
use temperament_runtime::ir::{self, Binary, Decay, Does, Effect, Placed, RainCell, Written};

pub struct TankLines<'a> {
    pub index: u32,
    pub tank: &'a ir::Tank,
    pub rain: Vec<&'a RainCell>,
    /// Each motive that fills or drains it, and the rate.
    pub flows: Vec<(u32, Placed)>,
    /// Whether a reaction sets it.
    pub is_set: bool,
    /// Whether an expression reads it, or a motive bears its name.
    pub is_used: bool,
    pub guards: Vec<Threshold>,
    pub untils: Vec<Threshold>,
}

/// A comparison of the tank with a level, without which a guard or an `until` can't be true.
#[derive(Clone, Copy)]
pub struct Threshold {
    pub motive: u32,
    pub line: Placed,
    pub level: Numbers,
    pub side: Side,
    /// Whether the level itself passes.
    pub is_inclusive: bool,
}

/// Where the tank must be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Above,
    Below,
    At,
}

/// Of one line.
const MAX_CONDITIONS: usize = 32;
/// With more flows than this, a tank is taken to move at any rate.
const MAX_FLOWS: usize = 256;

impl<'a> TankLines<'a> {
    /// For each tank of the archetype.
    pub fn all(checked: Checked, archetype: &'a ir::Archetype, ranges: &Ranges) -> Vec<Self> {
        let lines = |(index, tank): (u32, &'a ir::Tank)| TankLines {
            index,
            tank,
            rain: Vec::new(),
            flows: Vec::new(),
            is_set: false,
            guards: Vec::new(),
            untils: Vec::new(),
            is_used: checked.resolution.used.contains(&checked.span(tank.place)),
        };
        let mut all: Vec<_> = (0..).zip(&archetype.tanks).map(lines).collect();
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
        for &root in &ranges.roots {
            let (Within::Motive(motive), Role::Guard(_) | Role::Until) = (root.within, root.role)
            else {
                continue;
            };
            let id = ranges.root_id(root);
            // `impossible-guard` speaks of the rest.
            if ranges.graph[id].value.can_be(true) {
                for (tank, threshold) in thresholds(&ranges.graph, id, motive, root.line) {
                    let lines = &mut all[tank as usize];
                    let list = if root.role == Role::Until {
                        &mut lines.untils
                    } else {
                        &mut lines.guards
                    };
                    list.push(threshold);
                }
            }
        }
        all
    }

    /// Whether an event or a reaction can move it that way.
    pub fn can_jump(&self, context: &RuleContext, side: Side) -> bool {
        let wanted = match side {
            Side::Above => Numbers::ABOVE_ZERO,
            Side::Below => Numbers::BELOW_ZERO,
            Side::At => Numbers::ABOVE_ZERO.union(Numbers::BELOW_ZERO),
        };
        self.is_set || self.rain.iter().any(|cell| context.numbers(cell.value).meets(wanted))
    }

    /// The rates at which the motive itself moves it.
    pub fn flows_of(&self, motive: u32) -> impl Iterator<Item = Placed> {
        let first = self.flows.partition_point(|it| it.0 < motive);
        self.flows[first..].iter().take_while(move |it| it.0 == motive).map(|it| it.1)
    }

    /// What the motive itself adds each second.
    pub fn own_flow(&self, context: &RuleContext, motive: u32) -> Numbers {
        self.flows_of(motive).map(|it| context.numbers(it)).fold(Numbers::ZERO, add)
    }

    /// What is added each second while the motive is current, or else at any time.
    pub fn inflow(&self, context: &RuleContext, current: Option<u32>) -> Numbers {
        if self.flows.len() > MAX_FLOWS {
            return Numbers::ANY;
        }
        let archetype = context.archetype;
        let nests = |motive: u32| matches!(archetype.motives[motive as usize].does, Does::Group(_));
        let flows = self.flows.iter().map(|&(motive, rate)| match current {
            Some(it) if it == motive => context.numbers(rate),
            Some(it) if archetype.entries.len() <= 1 && !nests(it) && !nests(motive) => {
                Numbers::ZERO
            }
            _ => context.numbers(rate).union(Numbers::ZERO),
        });
        flows.fold(self.fill(context), add)
    }

    pub fn fill(&self, context: &RuleContext) -> Numbers {
        self.tank.fill.map_or(Numbers::ZERO, |it| context.numbers(it))
    }

    pub fn rest(&self, context: &RuleContext) -> Numbers {
        let rest = self.tank.rest.map_or(Numbers::ZERO, |it| context.numbers(it));
        let clamp = |level: f64| level.max(self.tank.range.low).min(self.tank.range.high);
        Numbers::between(clamp(rest.low()), clamp(rest.high()))
    }

    /// What its leak or half-life adds each second at that level.
    pub fn decay(&self, context: &RuleContext, level: f64) -> Numbers {
        let rest = self.rest(context);
        match self.tank.decay {
            None => Numbers::ZERO,
            Some(Decay::Leak(leak)) => {
                let direction =
                    |rest: f64| if rest == level { 0.0 } else { (rest - level).signum() };
                let directions = Numbers::between(direction(rest.low()), direction(rest.high()));
                multiply(max(context.numbers(leak), Numbers::ZERO), directions)
            }
            Some(Decay::Halflife(time)) if context.numbers(time).low() > 0.0 => {
                let gap = add(rest, Numbers::only(-level));
                divide(multiply(gap, Numbers::only(std::f64::consts::LN_2)), context.numbers(time))
            }
            Some(Decay::Halflife(_)) => Numbers::ANY,
        }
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
        self.rain.len()
            + (1 + self.flows.len().min(MAX_FLOWS)) * (1 + self.guards.len() + self.untils.len())
    }
}

/// Each comparison of a tank that the line needs.
fn thresholds(graph: &Graph, root: Id, motive: u32, line: Placed) -> Vec<(u32, Threshold)> {
    let mut pending = vec![(root, true)];
    let mut found = Vec::new();
    for _ in 0..MAX_CONDITIONS {
        let Some((id, truth)) = pending.pop() else { break };
        let (binary, a, b) = match (graph[id].kind, &graph[id].operands[..]) {
            (Kind::Not, &[inner]) => {
                pending.push((inner, !truth));
                continue;
            }
            (Kind::Binary(binary), &[a, b]) => (binary, a, b),
            _ => continue,
        };
        // The sides that `a` and `b` must be on.
        let (sides, is_inclusive) = match (binary, truth) {
            (Binary::And, true) | (Binary::Or, false) => {
                pending.extend([(b, truth), (a, truth)]);
                continue;
            }
            (Binary::Less | Binary::LessOrEqual, true) => {
                ([Side::Below, Side::Above], binary != Binary::Less)
            }
            (Binary::Less | Binary::LessOrEqual, false) => {
                ([Side::Above, Side::Below], binary == Binary::Less)
            }
            (Binary::Equal, true) | (Binary::NotEqual, false) => ([Side::At; 2], true),
            _ => continue,
        };
        for ((tank, level), side) in [(a, b), (b, a)].into_iter().zip(sides) {
            let is_steady = graph[level].reads == 0 || matches!(graph[level].kind, Kind::Trait(_));
            if let (Kind::Tank(tank), true) = (graph[tank].kind, is_steady) {
                let level = graph[level].value.numbers;
                found.push((tank, Threshold { motive, line, level, side, is_inclusive }));
            }
        }
    }
    found
}

/// The unit that suits a rate, and its seconds.
pub fn rate_unit(per_second: f64) -> (&'static str, f64) {
    match per_second.abs() {
        0.1.. => ("s", 1.0),
        rate if rate * 60.0 >= 1.0 => ("min", 60.0),
        _ => ("h", 3600.0),
    }
}
