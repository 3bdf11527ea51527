//! Every named thing of a program, as a list of settings that can be compared one by one.
//!
//! No pattern here has `..`, so a new setting doesn't build until a reload can report it.

use super::Kind;
use super::fingerprint::{Fingerprints, name, variant_name};
use crate::dice::hash;
use crate::ir::{self, Assumed, Bounds, Choice, Constant, Decay, Does, Effect, Floor, Ir, Keep};
use crate::ir::{NodeId, Op, Placed, Range, Rule, Trigger, Type, Written};
use crate::text;
use std::collections::BTreeMap;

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

fn words(name: &str, text: impl Into<String>) -> Setting {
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

fn type_name(ir: &Ir, ty: Type) -> &str {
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

pub fn slot(ir: &Ir, slot: &ir::Slot, roll: Option<Range>) -> Vec<Setting> {
    let ir::Slot { name: _, range: bounds, default, place: _ } = *slot;
    let ty = match default.ty() {
        Type::Number if bounds != Range::ANY => range("type", bounds),
        ty => words("type", type_name(ir, ty)),
    };
    let shown = Unit::Plain.show(ir, default);
    let default = match (roll, default) {
        (Some(roll), _) => range("default", roll),
        (None, Constant::Variant(..)) => words("default", shown),
        (None, _) => exactly("default", shown, default),
    };
    vec![ty, default]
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
    } = ir;
    let mut all = Outline::new();
    let mut add = |kind, name: &str, settings| _ = all.insert((kind, name.into()), settings);
    inputs.iter().for_each(|own| add(Kind::Input, &own.name, slot(ir, own, None)));
    worlds.iter().for_each(|own| add(Kind::WorldValue, &own.name, slot(ir, own, None)));
    events.iter().for_each(|event| add(Kind::Event, event, Vec::new()));
    for ir::Enum { name, variants } in enums {
        add(Kind::Enum, name, variants.iter().map(|variant| words("variant", variant)).collect());
    }
    for ir::Sense { name, fields } in senses {
        add(Kind::Sense, name, Vec::new());
        for field in fields {
            add(Kind::Field, &format!("{name}.{}", field.name), slot(ir, field, None));
        }
    }
    for ir::Action { name, parameters } in actions {
        let types = list(parameters.iter().map(|ty| type_name(ir, *ty)));
        add(Kind::Action, name, vec![words("parameters", types)]);
    }
    all
}

pub fn archetype(prints: &mut Fingerprints<'_>) -> Outline {
    let (ir, archetype) = (prints.ir, prints.archetype);
    let ir::Archetype {
        name: _,
        place: _,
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
    } = archetype;
    let mut out = Outliner { prints, all: Outline::new(), lines: Vec::new() };
    let interval = reroll.map_or("never".into(), text::duration);
    out.lines.push(exactly("", interval, reroll));
    out.end(Kind::Reroll, "");
    for ir::Trait { slot: own, roll } in traits {
        out.lines = slot(ir, own, *roll);
        out.end(Kind::Trait, &own.name);
    }
    for memory in memories {
        out.lines = slot(ir, memory, None);
        out.end(Kind::Memory, &memory.name);
    }
    lets.iter().for_each(|named| out.computed(named));
    tanks.iter().for_each(|tank| out.tank(tank));
    for ir::RainCell { event, tank, value } in rain {
        out.line(out.tank_name(*tank), Some(*value), Unit::Percent);
        out.end(Kind::Rain, name(&ir.events, *event, |it| it));
    }
    motives.iter().for_each(|motive| out.motive(motive));
    reactions.iter().for_each(|reaction| out.reaction(reaction));
    groups.iter().for_each(|group| out.group(group));
    let group_name = |group: &u32| name(groups, *group, |it| &it.name);
    let default = entries.iter().find(|it| group_name(it) == "main").or(entries.first());
    for entry in entries {
        out.lines
            .push(words("entry", if Some(entry) == default { "by default" } else { "by name" }));
        out.end(Kind::Group, group_name(entry));
    }
    out.all
}

struct Outliner<'a, 'b> {
    prints: &'b mut Fingerprints<'a>,
    all: Outline,
    /// Of the thing in hand.
    lines: Vec<Setting>,
}

impl<'a> Outliner<'a, '_> {
    fn end(&mut self, kind: Kind, name: &str) {
        self.all.entry((kind, name.into())).or_default().append(&mut self.lines);
    }

    fn line(&mut self, name: &str, value: Option<Placed>, unit: Unit) {
        let Some(Placed(node, _)) = value else { return };
        let print = self.prints.of(node);
        self.lines.push(Setting {
            name: name.into(),
            print,
            text: None,
            expression: Some((node, unit)),
        });
    }

    fn written(&mut self, name: &str, text: &str, value: Placed) {
        self.line(name, Some(value), Unit::Plain);
        self.lines.last_mut().into_iter().for_each(|line| line.text = Some(format!("`{text}`")));
    }

    fn tank_name(&self, tank: u32) -> &'a str {
        name(&self.prints.archetype.tanks, tank, |it| &it.name)
    }

    fn motive_name(&self, motive: u32) -> &'a str {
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

    fn motive(&mut self, motive: &ir::Motive) {
        let (ir, archetype) = (self.prints.ir, self.prints.archetype);
        let ir::Motive {
            name: own,
            place: _,
            targets,
            guards,
            factors,
            terms,
            mean,
            does,
            hold,
            limit,
            cooldown,
            retry,
            flows,
            assumes,
            remembers,
        } = motive;
        self.prints.locals = targets.iter().map(|target| Type::Item(target.sense)).collect();
        for ir::Target { name: _, sense } in targets {
            self.lines.push(words("for", type_name(ir, Type::Item(*sense))));
        }
        for ir::Guard { text, value, shown: _ } in guards {
            self.written("when", text, *value);
        }
        for (name, parts) in [("factor", factors), ("term", terms)] {
            parts.iter().for_each(|ir::Part { label, value }| self.written(name, label, *value));
        }
        if terms.is_empty() && self.all.contains_key(&(Kind::Tank, own.clone())) {
            self.lines.push(words("term", format!("`{own}`")));
        }
        self.lines.extend(mean.then(|| words("combine", "mean")));
        match does {
            Does::Action(action, arguments) => {
                self.lines.push(words("do", name(&ir.actions, *action, |it| &it.name)));
                arguments.iter().for_each(|it| self.line("argument", Some(*it), Unit::Plain));
            }
            Does::Group(group) => {
                let group = name(&archetype.groups, *group, |it| &it.name);
                self.lines.push(words("do", format!("group {group}")));
            }
        }
        if let Some(ir::Hold { duration, until }) = *hold {
            self.line("hold", duration, Unit::Duration);
            self.lines.extend(duration.is_none().then(|| words("hold", "without a time")));
            self.line("hold until", until, Unit::Plain);
        }
        self.line("limit", *limit, Unit::Duration);
        self.line("cooldown", *cooldown, Unit::Duration);
        self.line("retry", *retry, Unit::Duration);
        for ir::Flow { tank, rate } in flows {
            self.line(&format!("flow of {}", self.tank_name(*tank)), Some(*rate), Unit::Rate);
        }
        for ir::Assume { subject, value } in assumes {
            let subject = match *subject {
                Assumed::Input(input) => name(&ir.inputs, input, |it| &it.name).into(),
                Assumed::Tank(tank) => self.tank_name(tank).into(),
                Assumed::Field(target, field) => {
                    let sense = targets.get(target as usize).map(|target| target.sense);
                    format!(
                        "{} of target {}",
                        self.prints.field_name(sense, field),
                        target.saturating_add(1)
                    )
                }
            };
            self.line(&format!("assume {subject}"), Some(*value), Unit::Plain);
        }
        for ir::Remember { memory, value } in remembers {
            let memory = name(&archetype.memories, *memory, |it| &it.name);
            self.line(&format!("remember {memory}"), Some(*value), Unit::Plain);
        }
        self.prints.locals.clear();
        self.end(Kind::Motive, own);
    }

    fn reaction(&mut self, ir::Reaction { trigger, place: _, effects }: &ir::Reaction) {
        let (ir, archetype) = (self.prints.ir, self.prints.archetype);
        let (kind, owner, when) = match *trigger {
            Trigger::Event(event) => (Kind::Reaction, name(&ir.events, event, |it| it), ""),
            Trigger::Start(motive) => (Kind::Motive, self.motive_name(motive), "on start, "),
            Trigger::Finish(motive) => (Kind::Motive, self.motive_name(motive), "on finish, "),
            Trigger::Fail(motive) => (Kind::Motive, self.motive_name(motive), "on fail, "),
        };
        for effect in effects {
            let (verb, subject, value) = match *effect {
                Effect::Set(Written::Memory(index), value) => {
                    ("set", name(&archetype.memories, index, |it| &it.name), value)
                }
                Effect::Set(Written::Tank(index), value) => ("set", self.tank_name(index), value),
                Effect::Set(Written::Trait(index), value) => {
                    ("set", name(&archetype.traits, index, |it| &it.slot.name), value)
                }
                Effect::Emit(event, value) => ("emit", name(&ir.events, event, |it| it), value),
            };
            self.line(&format!("{when}{verb} {subject}"), Some(value), Unit::Plain);
            self.end(kind, owner);
        }
    }

    fn group(&mut self, group: &ir::Group) {
        let ir::Group { name, place: _, rule, members, fallback, inertia, margin, floor } = group;
        let members: Vec<_> = members.iter().map(|member| self.member(member)).collect();
        self.lines.push(words("rule", rule.word()));
        match rule {
            Rule::First => {}
            Rule::Ratio(parts) => {
                for (member, part) in members.iter().zip(parts) {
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
        let fallback = fallback.as_ref().map(|member| words("fallback", self.member(member)));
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

    fn member(&mut self, ir::Member(choice, _): &ir::Member) -> String {
        match choice {
            Choice::Motive(motive) => self.motive_name(*motive).into(),
            Choice::Group(group) => {
                name(&self.prints.archetype.groups, *group, |it| &it.name).into()
            }
            Choice::Sequence(steps) => {
                let name = text::sequence(steps.iter().map(|step| self.motive_name(*step).into()));
                self.all.entry((Kind::Sequence, name.clone())).or_default();
                name
            }
        }
    }
}
