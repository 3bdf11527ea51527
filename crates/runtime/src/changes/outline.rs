//! Every named thing of a program, as a list of settings that can be compared one by one.
//!
//! No pattern here has `..`, so a new setting doesn't build until a reload can report it.

use super::Kind;
use super::fingerprint::{Fingerprints, name, variant_name};
use crate::dice::hash;
use crate::ir::{self, Bounds, Choice, Constant, Decay, Floor, Ir, Keep};
use crate::ir::{NodeId, Op, Placed, Range, Rule, Trigger, Type};
use crate::text;
use rustc_hash::FxHashSet;
use std::collections::{BTreeMap, BTreeSet};
use std::iter::repeat;

pub type Thing = (Kind, String);
pub type Outline = BTreeMap<Thing, Vec<Setting>>;

#[derive(Clone)]
pub struct Setting {
    /// Lines that may repeat, such as `when`, share one.
    pub name: String,
    pub print: u64,
    /// Its value in words or as written, if that is known.
    pub text: Option<String>,
    pub expression: Option<(NodeId, Unit)>,
}

#[derive(Clone, Copy)]
pub enum Unit {
    Plain,
    Percent,
    Duration,
    TimeOfDay,
    Rate,
}

impl Unit {
    pub fn show(self, ir: &Ir, constant: Constant) -> String {
        let x = match constant {
            Constant::Number(x) => x,
            Constant::Bool(holds) => return holds.to_string(),
            Constant::Point(x, y, z) => {
                return text::value(crate::value::Point { x, y, z }.into(), text::number, |_| "");
            }
            Constant::Variant(of, variant) => return variant_name(ir, of, variant).into(),
            Constant::Nothing(_) => return "nothing".into(),
        };
        match self {
            Unit::Plain => text::number(x),
            Unit::Percent => format!("{}%", text::number(x * 100.0)),
            Unit::Duration => text::duration(x),
            Unit::TimeOfDay => text::time_of_day(x),
            Unit::Rate => {
                let is_round =
                    |(seconds, _): &_| text::rough(x * seconds) == text::number(x * seconds);
                let mut units = [(1.0, "s"), (60.0, "min")].into_iter().filter(is_round);
                let (seconds, unit) = units.next().unwrap_or((3600.0, "h"));
                format!("{} per {unit}", text::number(x * seconds))
            }
        }
    }
}

pub fn words(name: &str, text: impl Into<String>) -> Setting {
    let text = text.into();
    Setting { name: name.into(), print: hash(&text), text: Some(text), expression: None }
}

/// Shown rounded, but compared exactly.
fn exactly(name: &str, text: String, value: impl std::fmt::Debug) -> Setting {
    Setting { print: hash(&format!("{value:?}")), ..words(name, text) }
}

fn range(name: &str, range: Range) -> Setting {
    let end = |end: f64| if end.is_finite() { text::number(end) } else { String::new() };
    exactly(name, format!("{}..{}", end(range.low), end(range.high)), range)
}

pub fn type_name(ir: &Ir, ty: Type) -> &str {
    match ty {
        Type::Number => "number",
        Type::Bool => "bool",
        Type::Point => "point",
        Type::Enum(of) => name(&ir.enums, of, |it| &it.name),
        Type::Item(of) => name(&ir.senses, of, |it| &it.name),
    }
}

fn list<'a>(names: impl Iterator<Item = &'a str>) -> String {
    format!("({})", names.collect::<Vec<_>>().join(", "))
}

pub fn of_trait(ir: &Ir, ir::Trait { slot: own, roll, chance }: &ir::Trait) -> Vec<Setting> {
    let [ty, default] = slot(ir, own);
    let odds = |odds| format!("chance({})", Unit::Percent.show(ir, Constant::Number(odds)));
    let chance = chance.map(|chance| exactly("default", odds(chance), chance));
    vec![ty, roll.map(|roll| range("default", roll)).or(chance).unwrap_or(default)]
}

fn slot(ir: &Ir, slot: &ir::Slot) -> [Setting; 2] {
    let ir::Slot { name: _, range: bounds, default, place: _ } = *slot;
    let ty = match default.ty() {
        Type::Number if bounds != Range::ANY => range("type", bounds),
        ty => words("type", type_name(ir, ty)),
    };
    let shown = Unit::Plain.show(ir, default);
    let default = match default {
        Constant::Variant(..) | Constant::Nothing(_) => words("default", shown),
        _ => exactly("default", shown, default),
    };
    [ty, default]
}

/// All but the archetypes.
pub fn vocabulary(ir: &Ir) -> Outline {
    let Ir {
        enums,
        inputs,
        worlds,
        senses,
        events,
        actions,
        sources,
        day,
        // These count where an archetype uses them.
        nodes: _,
        functions: _,
        curves: _,
        archetypes: _,
        heirs: _,
        // These change no behaviour.
        version: _,
        files: _,
        places: _,
        docs: _,
        renames: _,
    } = ir;
    let mut all = Outline::new();
    let mut add = |kind, name: &str, settings| _ = all.insert((kind, name.into()), settings);
    inputs.iter().for_each(|own| add(Kind::Input, &own.name, slot(ir, own).into()));
    worlds.iter().for_each(|own| add(Kind::WorldValue, &own.name, slot(ir, own).into()));
    let sources: BTreeMap<u32, u32> = sources.iter().copied().collect();
    for (index, event) in (0..).zip(events) {
        let source = sources.get(&index).map(|sense| type_name(ir, Type::Item(*sense)));
        add(Kind::Event, event, Vec::from_iter(source.map(|sense| words("source", sense))));
    }
    let day = day.unwrap_or(crate::time::DAY_SECONDS);
    add(Kind::Day, "", vec![exactly("", text::duration(day), day)]);
    for ir::Enum { name, variants } in enums {
        add(Kind::Enum, name, variants.iter().map(|variant| words("variant", variant)).collect());
    }
    for ir::Sense { name, fields } in senses {
        add(Kind::Sense, name, Vec::new());
        for field in fields {
            add(Kind::Field, &format!("{name}.{}", field.name), slot(ir, field).into());
        }
    }
    for ir::Action { name, parameters } in actions {
        let types = list(parameters.iter().map(|ty| type_name(ir, *ty)));
        add(Kind::Action, name, vec![words("parameters", types)]);
    }
    all
}

/// The part of an archetype that an outline is to have.
pub struct Only<'a> {
    /// A valve comes with its tank, and a window is wanted as a `let`.
    pub things: BTreeSet<(Kind, &'a str)>,
    /// The motives among those.
    pub motives: BTreeSet<usize>,
    /// Whether a group gives only the places of the members and parts that it inherits.
    pub is_brief: bool,
}

/// It has no sequences.
pub fn archetype(prints: &mut Fingerprints<'_>, only: Option<&Only<'_>>) -> Outline {
    let wants = |kind, name: &str| only.is_none_or(|only| only.things.contains(&(kind, name)));
    let (ir, archetype) = (prints.ir, prints.archetype);
    let ir::Archetype {
        name: _,
        place: _,
        base: _,
        traits,
        tanks,
        memories,
        lets,
        rain,
        motives,
        groups,
        entries,
        reroll,
        reactions,
        item_tanks,
        item_rain,
    } = archetype;
    let event = |event: u32| name(&ir.events, event, |it| it);
    let own_tanks = tanks.iter().map(|tank| &*tank.name).collect();
    let mut out = Outliner { prints, tanks: own_tanks, all: Outline::new(), lines: Vec::new() };
    let interval = reroll.map_or("never".into(), text::duration);
    out.lines.push(exactly("", interval, reroll));
    out.end(Kind::Reroll, "");
    for own in traits.iter().filter(|it| wants(Kind::Trait, &it.slot.name)) {
        out.lines = of_trait(ir, own);
        out.end(Kind::Trait, &own.slot.name);
    }
    for memory in memories.iter().filter(|it| wants(Kind::Memory, &it.name)) {
        out.lines = slot(ir, memory).into();
        out.end(Kind::Memory, &memory.name);
    }
    lets.iter().filter(|it| wants(Kind::Let, &it.name)).for_each(|named| out.computed(named));
    tanks.iter().filter(|it| wants(Kind::Tank, &it.name)).for_each(|tank| out.tank(tank));
    for cell in rain.iter().filter(|it| wants(Kind::Rain, event(it.event))) {
        out.line(out.tank_name(cell.tank), Some(cell.value), Unit::Percent);
        out.end(Kind::Rain, event(cell.event));
    }
    for ir::ItemTank { tank, sense, keep } in
        item_tanks.iter().filter(|it| wants(Kind::Tank, &it.tank.name))
    {
        out.prints.locals = vec![Type::Item(*sense)];
        out.lines.push(words("for", type_name(ir, Type::Item(*sense))));
        out.lines.push(words("keep", keep.to_string()));
        out.tank(tank);
        out.prints.locals.clear();
    }
    for cell in item_rain.iter().filter(|it| wants(Kind::Rain, event(it.event))) {
        out.line(out.item_tank_name(cell.tank), Some(cell.value), Unit::Percent);
        out.end(Kind::Rain, event(cell.event));
    }
    match only {
        Some(only) => {
            only.motives.iter().flat_map(|it| motives.get(*it)).for_each(|it| out.motive(it))
        }
        None => motives.iter().for_each(|motive| out.motive(motive)),
    }
    for reaction in reactions {
        let is_wanted = match reaction.trigger {
            Trigger::Event(it) => wants(Kind::Reaction, event(it)),
            trigger => trigger.motive().is_some_and(|it| wants(Kind::Motive, out.motive_name(it))),
        };
        if is_wanted {
            out.reaction(reaction);
        }
    }
    for group in groups.iter().filter(|it| wants(Kind::Group, &it.name)) {
        out.group(group, only.is_some_and(|only| only.is_brief));
    }
    let group_name = |group: &u32| name(groups, *group, |it| &it.name);
    let default = entries.iter().find(|it| group_name(it) == "main").or(entries.first());
    for entry in entries.iter().filter(|it| wants(Kind::Group, group_name(it))) {
        out.lines
            .push(words("entry", if Some(entry) == default { "by default" } else { "by name" }));
        out.end(Kind::Group, group_name(entry));
    }
    out.all
}

/// Each is a thing with no settings.
pub fn sequences(archetype: &ir::Archetype) -> Vec<Thing> {
    let members = archetype.groups.iter().flat_map(|it| it.members.iter().chain(&it.fallback));
    let sequences = members.filter(|member| matches!(member.0, Choice::Sequence(_)));
    sequences.map(|member| (Kind::Sequence, member_name(archetype, member))).collect()
}

fn member_name(archetype: &ir::Archetype, ir::Member(choice, _): &ir::Member) -> String {
    let motive = |motive: &u32| name(&archetype.motives, *motive, |it| &it.name).to_owned();
    match choice {
        Choice::Motive(index) => motive(index),
        Choice::Group(group) => name(&archetype.groups, *group, |it| &it.name).into(),
        Choice::Sequence(steps) => text::sequence(steps.iter().map(motive)),
    }
}

pub struct Outliner<'a, 'b> {
    pub prints: &'b mut Fingerprints<'a>,
    /// The names of the plain ones.
    pub tanks: FxHashSet<&'a str>,
    pub all: Outline,
    /// Of the thing in hand.
    pub lines: Vec<Setting>,
}

impl<'a> Outliner<'a, '_> {
    pub fn end(&mut self, kind: Kind, name: &str) {
        self.all.entry((kind, name.into())).or_default().append(&mut self.lines);
    }

    pub fn line(&mut self, name: &str, value: Option<Placed>, unit: Unit) {
        let Some(Placed(node, _)) = value else { return };
        let print = self.prints.of(node);
        self.lines.push(Setting {
            name: name.into(),
            print,
            text: None,
            expression: Some((node, unit)),
        });
    }

    pub fn written(&mut self, name: &str, text: &str, value: Placed) {
        self.line(name, Some(value), Unit::Plain);
        self.lines.last_mut().into_iter().for_each(|line| line.text = Some(format!("`{text}`")));
    }

    pub fn item_tank_name(&self, tank: u32) -> &'a str {
        name(&self.prints.archetype.item_tanks, tank, |it| &it.tank.name)
    }

    pub fn tank_name(&self, tank: u32) -> &'a str {
        name(&self.prints.archetype.tanks, tank, |it| &it.name)
    }

    pub fn motive_name(&self, motive: u32) -> &'a str {
        name(&self.prints.archetype.motives, motive, |it| &it.name)
    }

    fn computed(&mut self, ir::Let { name, value }: &ir::Let) {
        let Some(&Op::Window { bounds, ramp, peak, base }) = self.prints.op(value.0) else {
            let print = self.prints.of_definition(value.0);
            let expression = Some((value.0, Unit::Plain));
            self.lines.push(Setting { name: String::new(), print, text: None, expression });
            return self.end(Kind::Let, name);
        };
        let [first, second] = match bounds {
            Bounds::Centered { center, span } => {
                [("center", center, Unit::TimeOfDay), ("span", span, Unit::Duration)]
            }
            Bounds::Between { from, to } => {
                [("from", from, Unit::TimeOfDay), ("to", to, Unit::TimeOfDay)]
            }
        };
        let heights = [("peak", peak, Unit::Plain), ("base", base, Unit::Plain)];
        for (name, node, unit) in
            [first, second, ("ramp", ramp, Unit::Duration)].into_iter().chain(heights)
        {
            self.line(name, Some(Placed(node, value.1)), unit);
        }
        self.end(Kind::Window, name);
    }

    fn tank(&mut self, tank: &ir::Tank) {
        let ir::Tank { name, place: _, range: bounds, rest, start, decay, fill, valve } = tank;
        self.lines.push(range("range", *bounds));
        self.line("rest", *rest, Unit::Plain);
        self.line("start", *start, Unit::Plain);
        match *decay {
            Some(Decay::Leak(leak)) => self.line("leak", Some(leak), Unit::Rate),
            Some(Decay::Halflife(time)) => self.line("halflife", Some(time), Unit::Duration),
            None => {}
        }
        self.line("fill", *fill, Unit::Rate);
        self.end(Kind::Tank, name);
        // Every tank has a valve, so declaring one is a change.
        self.line("", *valve, Unit::Percent);
        if valve.is_none() {
            self.lines.push(Setting { print: Fingerprints::number(1.0), ..words("", "100%") });
        }
        self.end(Kind::Valve, name);
    }

    fn group(&mut self, group: &ir::Group, is_brief: bool) {
        let ir::Group { name, place: _, rule, members, fallback, inertia, margin, floor } = group;
        let archetype = self.prints.archetype;
        if is_brief {
            let runs =
                members.origins().chain(rule.parts().into_iter().flat_map(ir::Table::origins));
            self.lines.push(words("inherits", format!("{:?}", Vec::from_iter(runs))));
        }
        let members: Vec<_> =
            members.own_or_all(is_brief).map(|member| member_name(archetype, member)).collect();
        self.lines.push(words("rule", rule.word()));
        match rule {
            Rule::First => {}
            Rule::Ratio(parts) => {
                for (member, part) in members
                    .iter()
                    .map(String::as_str)
                    .chain(repeat(""))
                    .zip(parts.own_or_all(is_brief))
                {
                    self.line(&format!("part of {member}"), Some(*part), Unit::Plain);
                }
            }
            Rule::Best { keep, weighted } => {
                match *keep {
                    Some(Keep::Difficulty(it)) => self.line("difficulty", Some(it), Unit::Plain),
                    Some(Keep::Top(it)) => self.line("top", Some(it), Unit::Plain),
                    None => {}
                }
                self.lines.extend(weighted.then(|| words("pick", "weighted")));
            }
        }
        self.lines.extend(members.into_iter().map(|member| words("member", member)));
        let fallback =
            fallback.as_ref().map(|member| words("fallback", member_name(archetype, member)));
        self.lines.extend(fallback);
        self.line("inertia", *inertia, Unit::Percent);
        self.line("margin", *margin, Unit::Plain);
        match *floor {
            Floor::Zero => {}
            Floor::None => self.lines.push(words("floor", "none")),
            Floor::At(floor) => self.line("floor", Some(floor), Unit::Plain),
        }
        self.end(Kind::Group, name);
    }
}
