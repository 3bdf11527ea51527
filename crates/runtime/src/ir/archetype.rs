//! An archetype, flattened: its tables have all that it inherits.

use super::{Motive, NodeId, PlaceId, Range, Reaction, Slot, Table};
use serde::{Deserialize, Deserializer, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Archetype {
    pub name: String,
    pub place: PlaceId,
    /// The archetype whose rows its tables inherit, which has no base itself. The members and parts
    /// of a group are inherited from the group at the same index.
    #[serde(default)]
    pub base: Option<u32>,
    pub traits: Table<Trait>,
    pub tanks: Table<Tank>,
    pub memories: Table<Slot>,
    /// Windows and `let`s, so that a game can read them. Expressions use their nodes directly.
    pub lets: Table<Let>,
    pub rain: Table<RainCell>,
    pub motives: Table<Motive>,
    pub groups: Table<Group>,
    /// The groups that a game can ask, in the order of their declaration.
    pub entries: Vec<u32>,
    /// Seconds between throws of the dice; `None` is `reroll never`.
    pub reroll: Option<f64>,
    /// In the order in which they run: ancestors' first.
    pub reactions: Table<Reaction>,
    #[serde(default)]
    pub item_tanks: Table<ItemTank>,
    /// Cells whose tank is an item tank. Each event has a source of that tank's sense.
    #[serde(default)]
    pub item_rain: Table<RainCell>,
}

/// Says something once for each of an archetype's tables.
macro_rules! each_table {
    ($say:ident) => {
        $say!(
            traits, tanks, memories, lets, rain, motives, groups, reactions, item_tanks, item_rain
        )
    };
}

impl Archetype {
    /// A copy that has shared its rows. A clone of that inherits them all.
    pub fn shared(&self) -> Archetype {
        let mut copy = self.clone();
        for Group { members, rule, .. } in copy.groups.own_mut() {
            members.share();
            if let Rule::Ratio(parts) = rule {
                parts.share();
            }
        }
        macro_rules! share {
            ($($table:ident),+) => {{ $(copy.$table.share();)+ }};
        }
        each_table!(share);
        copy
    }

    /// Whether each row that it inherits has kept its index.
    pub fn is_aligned(&self) -> bool {
        macro_rules! all {
            ($($table:ident),+) => { $(self.$table.is_aligned())&&+ };
        }
        each_table!(all)
    }

    /// How many rows it has, its groups' members included.
    pub fn rows(&self) -> usize {
        macro_rules! sum {
            ($($table:ident),+) => { 0 $(+ self.$table.len())+ };
        }
        each_table!(sum) + self.groups.iter().map(|group| group.members.len()).sum::<usize>()
    }

    fn link(&mut self, shared: Option<&Archetype>) -> bool {
        macro_rules! link {
            ($($table:ident),+) => { $(self.$table.link(shared.map(|it| &it.$table)))&&+ };
        }
        let own: Vec<usize> = self.groups.own().map(|(index, _)| index).collect();
        each_table!(link)
            && own.into_iter().all(|index| {
                let (group, base) =
                    (&mut self.groups[index], shared.and_then(|it| it.groups.get(index)));
                group.members.link(base.map(|it| &it.members))
                    && match &mut group.rule {
                        Rule::Ratio(parts) => parts.link(base.and_then(|it| it.rule.parts())),
                        Rule::First | Rule::Best { .. } => true,
                    }
            })
    }
}

/// Reads the archetypes, and gives each the rows that it inherits.
pub(super) fn read_all<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Archetype>, D::Error> {
    let mut all = Vec::<Archetype>::deserialize(from)?;
    let refuse = |heir: &Archetype| {
        let name = &heir.name;
        serde::de::Error::custom(format!("it is damaged: `{name}` inherits what isn't there"))
    };
    if let Some(at) = all.iter_mut().position(|it| it.base.is_none() && !it.link(None)) {
        return Err(refuse(&all[at]));
    }
    let mut shared = BTreeMap::new();
    for at in 0..all.len() {
        let Some(base) = all[at].base else { continue };
        let whole = all.get(base as usize).filter(|it| it.base.is_none());
        let base = shared.entry(base).or_insert_with(|| whole.map(Archetype::shared));
        if base.is_none() || !all[at].link(base.as_ref()) {
            return Err(refuse(&all[at]));
        }
    }
    Ok(all)
}

/// An archetype that differs from another only in numbers, and so shares its tables and its plan.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Heir {
    pub name: String,
    pub place: PlaceId,
    /// The archetype whose tables it has.
    pub body: u32,
    /// Each takes the place of the body's trait at that index, and has its name, type and range.
    pub traits: Vec<(u32, Trait)>,
    /// Where the body reads the first node, this heir reads the second. Both are constants of
    /// one type: finite numbers, truths or variants. They may be expressions, such as `4 per h`.
    pub numbers: Vec<(NodeId, Placed)>,
}

/// An expression with the place that its faults and explanations point to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Placed(pub NodeId, pub PlaceId);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trait {
    pub slot: Slot,
    /// Finite bounds of a roll at spawn, which replaces the slot's default.
    pub roll: Option<Range>,
    /// For a `bool`, the finite odds that it is rolled true at spawn.
    #[serde(default)]
    pub chance: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tank {
    pub name: String,
    pub place: PlaceId,
    pub range: Range,
    pub rest: Option<Placed>,
    pub start: Option<Placed>,
    pub decay: Option<Decay>,
    /// For each second.
    pub fill: Option<Placed>,
    pub valve: Option<Placed>,
}

/// A tank with a level for each id of a sense.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ItemTank {
    /// It has no `start`. In its `decay` and `fill`, the item is `Op::Local(0)`.
    pub tank: Tank,
    pub sense: u32,
    /// How many items that aren't sensed keep their levels: at most `limits::MAX_KEEP`.
    pub keep: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Decay {
    /// For each second.
    Leak(Placed),
    Halflife(Placed),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Let {
    pub name: String,
    pub value: Placed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RainCell {
    pub event: u32,
    pub tank: u32,
    pub value: Placed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Group {
    pub name: String,
    pub place: PlaceId,
    pub rule: Rule,
    pub members: Table<Member>,
    pub fallback: Option<Member>,
    pub inertia: Option<Placed>,
    pub margin: Option<Placed>,
    pub floor: Floor,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Rule {
    First,
    /// One part for each member.
    Ratio(Table<Placed>),
    Best {
        keep: Option<Keep>,
        weighted: bool,
    },
}

impl Rule {
    pub fn parts(&self) -> Option<&Table<Placed>> {
        if let Rule::Ratio(parts) = self { Some(parts) } else { None }
    }
    pub fn word(&self) -> &'static str {
        match self {
            Rule::First => "first",
            Rule::Ratio(_) => "ratio",
            Rule::Best { .. } => "best",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Keep {
    Difficulty(Placed),
    Top(Placed),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Floor {
    Zero,
    None,
    At(Placed),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Member(pub Choice, pub PlaceId);

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Choice {
    Motive(u32),
    Group(u32),
    /// Two or more motives.
    Sequence(Vec<u32>),
}

impl Choice {
    /// The motive that it is, or its steps.
    pub fn motives(&self) -> &[u32] {
        match self {
            Choice::Motive(motive) => std::slice::from_ref(motive),
            Choice::Sequence(steps) => steps,
            Choice::Group(_) => &[],
        }
    }
}
