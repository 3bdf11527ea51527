//! Everything in an archetype that moves a tank or waits for it, and how fast the level can move.

use super::context::RuleContext;
use crate::ranges::arithmetic::{add, divide, max, multiply};
use crate::ranges::{Graph, Id, Kind, Numbers, Ranges, Role, Root, Within, effects};
use crate::resolution::Checked;
use temperament_runtime::ir::{self, Binary, Decay, Does, Effect, Placed, RainCell, Written};

pub struct TankLines<'a> {
    pub tank: &'a ir::Tank,
    /// Of an item tank.
    pub sense: Option<u32>,
    pub rain: Vec<&'a RainCell>,
    /// Each line that fills or drains it, by rising motive.
    pub flows: Vec<Flow>,
    /// Whether a reaction or a stage sets it.
    pub is_set: bool,
    /// Whether an expression reads it, or a motive bears its name.
    pub is_used: bool,
    pub guards: Vec<Threshold>,
    pub untils: Vec<Threshold>,
}

#[derive(Clone, Copy)]
pub struct Flow {
    pub motive: u32,
    /// `None` for the motive's own.
    pub stage: Option<u32>,
    pub rate: Placed,
}

/// A comparison of the tank with a level, without which a guard or an `until` can't be true.
#[derive(Clone, Copy)]
pub struct Threshold {
    pub motive: u32,
    pub stage: Option<u32>,
    pub line: Placed,
    /// The expression that reads the tank.
    pub reader: Id,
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

/// The plain tanks, and then the item tanks.
pub fn tanks(archetype: &ir::Archetype) -> impl Iterator<Item = &ir::Tank> {
    archetype.tanks.iter().chain(archetype.item_tanks.iter().map(|it| &it.tank))
}

impl<'a> TankLines<'a> {
    /// For each of the archetype's [`tanks`].
    pub fn all(checked: Checked, archetype: &'a ir::Archetype, ranges: &Ranges) -> Vec<Self> {
        let lines = |tank: &'a ir::Tank, sense| TankLines {
            tank,
            sense,
            rain: Vec::new(),
            flows: Vec::new(),
            is_set: false,
            guards: Vec::new(),
            untils: Vec::new(),
            is_used: checked.resolution.used.contains(&checked.span(tank.place)),
        };
        let mut all: Vec<_> = archetype.tanks.iter().map(|it| lines(it, None)).collect();
        all.extend(archetype.item_tanks.iter().map(|it| lines(&it.tank, Some(it.sense))));
        let at = |tank: u32, has_items: bool| {
            tank as usize + if has_items { archetype.tanks.len() } else { 0 }
        };
        for (cells, has_items) in [(&archetype.rain, false), (&archetype.item_rain, true)] {
            cells.iter().for_each(|cell| all[at(cell.tank, has_items)].rain.push(cell));
        }
        for (index, motive) in (0..).zip(&archetype.motives) {
            let stages = (0..).zip(motive.stages()).map(|(stage, it)| (Some(stage), &it.flows));
            for (stage, flows) in std::iter::once((None, &motive.flows)).chain(stages) {
                for &ir::Flow { tank, rate, target } in flows {
                    all[at(tank, target.is_some())].flows.push(Flow { motive: index, stage, rate });
                }
            }
            if let Some(tank) = ranges.lines[index as usize].tank {
                all[tank as usize].is_used = true;
            }
        }
        for effect in effects(archetype) {
            match *effect {
                Effect::Set(Written::Tank(tank), _) => all[at(tank, false)].is_set = true,
                Effect::SetLevel(tank, ..) => all[at(tank, true)].is_set = true,
                _ => {}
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
                for (tank, has_items, threshold) in thresholds(&ranges.graph, id, motive, root) {
                    let lines = &mut all[at(tank, has_items)];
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

    /// As the threshold's motive writes it: `fear`, or `p.opinion`.
    pub fn name(&self, context: &RuleContext, threshold: &Threshold) -> String {
        let targets = &context.archetype.motives[threshold.motive as usize].targets;
        match targets.iter().find(|it| !it.is_enum && Some(it.over) == self.sense) {
            Some(target) => format!("{}.{}", target.name, self.tank.name),
            None => self.tank.name.clone(),
        }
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

    /// The rates at which the threshold's motive, in its stage, moves it.
    pub fn flows_of(&self, at: &Threshold) -> impl Iterator<Item = Placed> {
        let first = self.flows.partition_point(|it| it.motive < at.motive);
        let own = self.flows[first..].iter().take_while(|it| it.motive == at.motive);
        own.filter(|it| it.stage.is_none() || it.stage == at.stage).map(|it| it.rate)
    }

    /// What those add each second.
    pub fn own_flow(&self, context: &RuleContext, at: &Threshold) -> Numbers {
        self.flows_of(at).map(|it| context.numbers(it)).fold(Numbers::ZERO, add)
    }

    /// What is added each second while a threshold is waited for, or else at any time.
    pub fn inflow(&self, context: &RuleContext, current: Option<&Threshold>) -> Numbers {
        if self.flows.len() > MAX_FLOWS {
            return Numbers::ANY;
        }
        let archetype = context.archetype;
        let nests = |motive: u32| matches!(archetype.motives[motive as usize].does, Does::Group(_));
        let flows = self.flows.iter().map(|&Flow { motive, stage, rate }| match current {
            Some(it) if it.motive == motive => match (stage, it.stage) {
                (Some(_), None) => context.numbers(rate).union(Numbers::ZERO),
                (Some(own), Some(present)) if own != present => Numbers::ZERO,
                _ => context.numbers(rate),
            },
            Some(it) if archetype.entries.len() <= 1 && !nests(it.motive) && !nests(motive) => {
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
        settings
            .chain(self.rain.iter().map(|it| it.value))
            .chain(self.flows.iter().map(|it| it.rate))
    }

    /// How many lines a rule about it looks at.
    pub fn size(&self) -> usize {
        self.rain.len()
            + (1 + self.flows.len().min(MAX_FLOWS)) * (1 + self.guards.len() + self.untils.len())
    }
}

/// Each comparison that the line needs, with its tank and whether that is an item tank.
fn thresholds(
    graph: &Graph,
    root: Id,
    motive: u32,
    Root { line, stage, .. }: Root,
) -> Vec<(u32, bool, Threshold)> {
    // With several items at hand, a flow may be for another than the one that is compared.
    let is_only_item = |item: Id| {
        let targets = graph.archetype.motives[motive as usize].targets.iter();
        matches!(graph[item].kind, Kind::Target(..))
            && targets.filter(|it| Some(it.ty()) == graph[item].ty).count() == 1
    };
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
        for ((reader, level), side) in [(a, b), (b, a)].into_iter().zip(sides) {
            let (tank, has_items) = match graph[reader].kind {
                Kind::Tank(tank) => (tank, false),
                Kind::Level(tank) if is_only_item(graph[reader].operands[0]) => (tank, true),
                _ => continue,
            };
            if graph[level].reads == 0 || matches!(graph[level].kind, Kind::Trait(_)) {
                let level = graph[level].value.numbers;
                let threshold =
                    Threshold { motive, stage, line, reader, level, side, is_inclusive };
                found.push((tank, has_items, threshold));
            }
        }
    }
    found
}
