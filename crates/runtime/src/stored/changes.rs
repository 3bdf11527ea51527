//! What a reload added, removed and changed.
//!
//! Each named thing has a fingerprint of its meaning, so comments, layout and order don't count.

use crate::dice::{hash, mix};
use crate::graph::{Def, Read, Typed, Val};
use crate::ir::Type;
use crate::layout::{self, Cell};
use crate::plan::{Effect, Formula, Keep, Own, Plan, Rule};
use crate::program::Compiled;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::fmt;

/// What differs between two programs. Its `Display` is a report for the designer.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Changes {
    /// Descriptions such as "tank `fear` in Beast, Wolf".
    pub added: Vec<String>,
    /// The same, of what is gone. Its state lies dormant.
    pub removed: Vec<String>,
    /// The same, of what now means something else.
    pub changed: Vec<String>,
    /// The names of actions that the game may not carry out yet.
    pub new_actions: Vec<String>,
    /// The names of inputs, world values, senses and fields that the game may not give yet.
    pub new_inputs: Vec<String>,
}

/// For each kind, name and archetype (or none), a fingerprint.
pub type Outline = BTreeMap<(&'static str, String, String), u64>;

impl Changes {
    /// Whether the two programs behave alike.
    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && self.removed.is_empty() && self.changed.is_empty()
    }

    pub(crate) fn between(old: &Compiled, new: &Compiled) -> Changes {
        let [before, after] = [old, new].map(outline);
        let (before, after) = (&before, &after);
        // A new archetype is one addition, not one for each of its parts.
        let is_in_both = |archetype: &String| {
            archetype.is_empty()
                || [old, new].iter().all(|program| program.by_name.contains_key(archetype))
        };
        let only_in = |these: &Outline, others: &Outline| {
            describe(
                these.keys().filter(|thing| !others.contains_key(thing) && is_in_both(&thing.2)),
            )
        };
        let new_names = |kinds: &[&str]| {
            let things = after
                .keys()
                .filter(|thing| kinds.contains(&thing.0) && !before.contains_key(thing));
            things.map(|thing| thing.1.clone()).collect()
        };
        let changed = after
            .iter()
            .filter(|(thing, print)| before.get(thing).is_some_and(|was| was != *print));
        Changes {
            added: only_in(after, before),
            removed: only_in(before, after),
            changed: describe(changed.map(|(thing, _)| thing)),
            new_actions: new_names(&["action"]),
            new_inputs: new_names(&["input", "world value", "sense", "field"]),
        }
    }
}

impl fmt::Display for Changes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = Vec::new();
        for (verb, things) in
            [("added", &self.added), ("removed", &self.removed), ("changed", &self.changed)]
        {
            lines.extend(things.iter().map(|thing| format!("{verb} {thing}")));
        }
        for (warning, names) in [("carry out", &self.new_actions), ("give", &self.new_inputs)] {
            lines.extend(
                (!names.is_empty())
                    .then(|| format!("the game may not {warning} `{}` yet", names.join("`, `"))),
            );
        }
        f.write_str(if lines.is_empty() { "no change in behaviour" } else { "" })?;
        f.write_str(&lines.join("\n"))
    }
}

fn describe<'a>(things: impl Iterator<Item = &'a (&'static str, String, String)>) -> Vec<String> {
    const LISTED: usize = 6;
    let things: Vec<_> = things.collect();
    let alike = things.chunk_by(|a, b| (a.0, &a.1) == (b.0, &b.1));
    let lines = alike.map(|alike| {
        let (kind, name, _) = alike[0];
        let owners: Vec<&str> = alike.iter().take(LISTED).map(|thing| thing.2.as_str()).collect();
        let thing = if name.is_empty() { format!("`{kind}`") } else { format!("{kind} `{name}`") };
        match alike.len().saturating_sub(LISTED) {
            _ if owners == [""] => thing,
            0 => format!("{thing} in {}", owners.join(", ")),
            more => format!("{thing} in {} and {more} more", owners.join(", ")),
        }
    });
    lines.collect()
}

fn all(words: impl IntoIterator<Item = u64>) -> u64 {
    words.into_iter().fold(1, mix)
}

fn cell_print(cell: &Cell) -> u64 {
    let default = match &cell.choices {
        Some(choices) => {
            mix(hash(&choices.name), hash(&choices.variants[cell.default[0] as usize]))
        }
        None => all(cell.default.map(f64::to_bits)),
    };
    all([
        default,
        cell.range.low.to_bits(),
        cell.range.high.to_bits(),
        u64::from(cell.ty == Type::Bool),
        cell.columns().len() as u64,
    ])
}

fn outline(program: &Compiled) -> Outline {
    let (ir, vocabulary) = (&program.ir, &program.vocabulary);
    let mut outline = Outline::new();
    let mut add =
        |kind, name: &str, print| outline.insert((kind, name.into(), String::new()), print);
    vocabulary.inputs.iter().for_each(|cell| _ = add("input", &cell.name, cell_print(cell)));
    vocabulary.worlds.iter().for_each(|cell| _ = add("world value", &cell.name, cell_print(cell)));
    ir.enums
        .iter()
        .for_each(|of| _ = add("enum", &of.name, all(of.variants.iter().map(|name| hash(name)))));
    ir.events.iter().for_each(|name| _ = add("event", name, 0));
    program.by_name.keys().for_each(|name| _ = add("archetype", name, 0));
    for sense in &vocabulary.senses {
        add("sense", &sense.name, 0);
        sense.fields.iter().for_each(|field| {
            _ = add("field", &format!("{}.{}", sense.name, field.name), cell_print(field))
        });
    }
    for action in &ir.actions {
        let parameters = action.parameters.iter().map(|ty| match *ty {
            Type::Enum(of) => ir.enums.get(of as usize).map_or(0, |of| hash(&of.name)),
            Type::Item(sense) => ir.senses.get(sense as usize).map_or(0, |sense| hash(&sense.name)),
            plain => hash(&format!("{plain:?}")),
        });
        add("action", &action.name, all(parameters));
    }
    for (plan, archetype) in program.plans.iter().zip(&ir.archetypes) {
        let prints = Prints::new(program, plan);
        prints.outline(archetype, |kind, name, print| {
            _ = outline.insert((kind, name.into(), plan.name.clone()), print)
        });
    }
    outline
}

/// A fingerprint for each value of an archetype's graph, with names in place of columns.
struct Prints<'a> {
    program: &'a Compiled,
    plan: &'a Plan,
    values: Vec<u64>,
}

impl<'a> Prints<'a> {
    fn new(program: &'a Compiled, plan: &'a Plan) -> Prints<'a> {
        let (vocabulary, layout) = (&program.vocabulary, &plan.layout);
        let name_in = |cells: &[Cell], column: u32| {
            let cell = cells.get(cells.partition_point(|cell| cell.columns().end <= column));
            cell.filter(|cell| cell.column <= column)
                .map(|cell| mix(hash(&cell.name), (column - cell.column).into()))
        };
        let traits: Vec<Cell> = layout.traits.iter().map(|own| own.cell.clone()).collect();
        let by_motive = |columns: &[Option<u32>]| -> FxHashMap<u32, u64> {
            columns
                .iter()
                .zip(&plan.motives)
                .filter_map(|(column, motive)| Some(((*column)?, hash(&motive.name))))
                .collect()
        };
        let (tracked, cooldowns) = (by_motive(&layout.tracked), by_motive(&layout.cooldowns));
        let read_print = |read| match read {
            Read::World(column) => name_in(&vocabulary.worlds, column),
            Read::Number(column) => {
                let mut tables =
                    [&vocabulary.inputs, &traits, &layout.tanks, &layout.memories].into_iter();
                tables
                    .find_map(|cells| name_in(cells, column))
                    .or(tracked.get(&column).map(|motive| !motive))
            }
            Read::Since(column) => {
                Some(mix(hash(&vocabulary.events[(column - layout::FIXED_WORDS) as usize]), 9))
            }
            Read::Reached(column) => cooldowns.get(&column).copied(),
            Read::Field(binder, column) => {
                let sense = &vocabulary.senses[plan.graph.sense(binder)];
                Some(all([
                    hash(&sense.name),
                    plan.graph.number(binder).into(),
                    name_in(&sense.fields, column).unwrap_or(0),
                ]))
            }
            Read::Word(_) => None,
            _ => Some(hash(&format!("{read:?}"))),
        };

        let mut values: Vec<u64> = Vec::with_capacity(plan.graph.len());
        for (_, info) in plan.graph.iter() {
            let print = |value: Val| values[value.0 as usize];
            values.push(match info.def {
                Def::Constant(bits) => mix(0, bits),
                Def::Read(read) => read_print(read).unwrap_or(0),
                Def::Apply(function, operands) => mix(all(operands.map(print)), function as u64),
                Def::Curve(curve, x) => {
                    let points = plan.graph.curves[curve as usize].iter();
                    mix(all(points.flat_map(|(x, y)| [x.to_bits(), y.to_bits()])), print(x))
                }
                Def::Fold(fold, binder, body) => all([
                    fold as u64,
                    hash(&vocabulary.senses[plan.graph.sense(binder)].name),
                    print(body),
                ]),
            });
        }
        Prints { program, plan, values }
    }

    fn value(&self, value: Val) -> u64 {
        self.values[value.0 as usize]
    }

    fn typed(&self, typed: &Typed) -> u64 {
        all(typed.parts.iter().map(|part| self.value(*part)))
    }

    fn formula(&self, formula: Option<&Formula>) -> u64 {
        formula.map_or(0, |formula| self.typed(&formula.value))
    }

    fn effects(&self, effects: &[Effect]) -> u64 {
        all(effects.iter().map(|effect| match effect {
            Effect::Emit(event, amount) => {
                mix(!hash(&self.program.vocabulary.events[*event]), self.typed(&amount.value))
            }
            Effect::Set(own, value) => mix(
                self.plan.stored(*own).map_or(0, |(cell, _)| hash(&cell.name)),
                self.typed(&value.value),
            ),
        }))
    }

    fn outline(
        &self,
        archetype: &crate::ir::Archetype,
        mut add: impl FnMut(&'static str, &str, u64),
    ) {
        let (plan, layout) = (self.plan, &self.plan.layout);
        add("reroll", "", plan.reroll);
        for own in plan.own.values() {
            match *own {
                Own::Let(index) => {
                    let named = &archetype.lets[index];
                    let is_window = matches!(
                        self.program.ir.nodes[named.value.0.0 as usize].0,
                        crate::ir::Op::Window { .. }
                    );
                    add(
                        if is_window { "window" } else { "let" },
                        &named.name,
                        self.formula(plan.lets.get(index)),
                    );
                }
                Own::Memory(index) => {
                    add("memory", &layout.memories[index].name, cell_print(&layout.memories[index]))
                }
                Own::Trait(index) => {
                    let own = &layout.traits[index];
                    let roll =
                        own.roll.map_or(0, |roll| all([roll.low, roll.high].map(f64::to_bits)));
                    add("trait", &own.cell.name, mix(cell_print(&own.cell), roll));
                }
                Own::Tank(index) => {
                    let after = plan
                        .tanks
                        .moving
                        .iter()
                        .find(|tank| tank.0 == index)
                        .map_or(0, |tank| self.value(tank.1));
                    let cell = &layout.tanks[index];
                    add(
                        "tank",
                        &cell.name,
                        all([cell_print(cell), self.value(plan.tanks.starts[index].level), after]),
                    );
                }
            }
        }
        for (event, follows) in &plan.events {
            let name = &self.program.vocabulary.events[*event];
            if !follows.rain.is_empty() {
                let drops = follows
                    .rain
                    .iter()
                    .map(|drop| mix(hash(&layout.tanks[drop.tank].name), self.value(drop.added.0)));
                add("rain of", name, drops.fold(0, u64::wrapping_add));
            }
            if !follows.effects.is_empty() {
                add("reaction to", name, self.effects(&follows.effects));
            }
        }
        for (motive, bundle) in plan.motives.iter().zip(&plan.bundles) {
            let steps = bundle.steps.iter().map(|step| {
                let guards = step.guards.iter().map(|guard| self.value(guard.0));
                let arguments = step.arguments.iter().map(|argument| self.typed(&argument.0));
                let remembers = step.remembers.iter().map(|(memory, value, _)| {
                    mix(hash(&layout.memories[*memory].name), self.typed(value))
                });
                all([
                    all(guards),
                    self.value(step.score),
                    step.action.map_or(0, |action| action.0),
                    all(arguments),
                    all(remembers),
                ])
            });
            let hold = motive.hold.as_ref().map_or(0, |duration| !self.formula(duration.as_ref()));
            let durations = [&bundle.until, &motive.limit, &motive.cooldown, &motive.retry]
                .map(|own| self.formula(own.as_ref()));
            let reactions = [&motive.on_start, &motive.on_finish, &motive.on_fail]
                .map(|effects| self.effects(effects));
            let child = bundle.child.map_or(0, |child| hash(&plan.groups[child as usize].name));
            add(
                "motive",
                &motive.name,
                all([all(steps), hold, all(durations), all(reactions), child]),
            );
        }
        // An `assume` shows only in what later steps make of it.
        for sequence in &plan.bundles[plan.motives.len()..] {
            let guards = sequence
                .steps
                .iter()
                .flat_map(|step| &step.guards)
                .map(|guard| self.value(guard.0));
            add("sequence", &sequence.name, mix(all(guards), self.value(sequence.score())));
        }
        for (index, group) in (0..).zip(&plan.groups) {
            let rule = match &group.rule {
                Rule::First => 0,
                Rule::Ratio(parts) => all(parts.iter().map(|part| self.value(*part))),
                Rule::Best { keep: Keep::Top(top), weighted } => {
                    all([1, self.value(*top), (*weighted).into()])
                }
                Rule::Best { keep: Keep::Difficulty(share), weighted } => {
                    all([2, self.value(*share), (*weighted).into()])
                }
            };
            let members = all(group.with_fallback().map(|member| hash(&plan.member(member).name)));
            let settings =
                all([group.inertia, group.margin, group.floor].map(|setting| self.value(setting)));
            let entry = plan
                .entries
                .iter()
                .position(|entry| entry.root == index)
                .map_or(0, |entry| 1 + u64::from(entry == plan.default_entry));
            add(
                "group",
                &group.name,
                all([rule, members, group.fallback.is_some().into(), settings, entry]),
            );
        }
    }
}
