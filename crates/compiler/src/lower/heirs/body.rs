//! The spots of an archetype that was lowered whole.

use super::{Form, Number, Numbers, Spot, Value};
use crate::diagnostic::Span;
use crate::inherit::{Family, Flat, Member, ValueKind};
use crate::lower::context::ExprContext;
use crate::lower::names::{ANY_TANK, Names};
use crate::lower::rain::{Loose, loose};
use crate::lower::{Lowering, Reads};
use crate::syntax::ast::{self, ExprId, GroupRule, Name, Target};
use rustc_hash::FxHashMap;
use std::rc::Rc;
use temperament_runtime::ir::{self, Bounds, Constant, Decay, NodeId, Op, Placed, Rule};

pub(super) struct Body<'a> {
    pub names: Rc<Names<'a>>,
    pub numbers: Numbers<'a>,
    /// Each trait's type, as written or kept.
    pub types: FxHashMap<&'a str, Option<&'a ast::Type>>,
    /// The plain ones, and then those for each item.
    pub tanks: Vec<&'a str>,
    pub headings: Loose<'a>,
    /// The declared motives and groups.
    pub members: FxHashMap<&'a str, Shape<'a>>,
    /// Each name in its own lines that declares an inherited one again, and that one.
    pub redeclared: FxHashMap<Span, Span>,
}

#[derive(Clone, Copy)]
pub(super) enum Shape<'a> {
    Motive(&'a [Target]),
    /// With how many members it has, and how many of those `extend ratio` added.
    Group(GroupRule, usize, usize),
}

/// Settings as they were lowered. One that no other constant could replace is `None`.
pub(super) type Found<'a> = Vec<(Spot<'a>, Option<Number>)>;

impl<'a> Body<'a> {
    pub fn takes(&self, spot: Spot<'a>, number: &Number) -> bool {
        self.numbers.get(&spot).is_some_and(|own| own.form == number.form)
    }
}

impl<'a> Lowering<'a> {
    /// Notes the value of a setting, lowered when there were `known` nodes, if it could be a spot.
    pub(in crate::lower) fn note_setting(
        &mut self,
        context: ExprContext<'a, '_>,
        id: ExprId,
        mut node: NodeId,
        known: usize,
        of_let: Option<&'a str>,
    ) -> NodeId {
        if self.sharing.constants.is_none() || self.reads(node) != Reads::Nothing {
            return node;
        }
        let mut reads_own = false;
        self.free_names(context, id, &mut |set, name| {
            let is_local = context.locals.is_some_and(|it| it.by_name.contains_key(name));
            reads_own |= is_local || self.own.get(set, name).is_some();
        });
        if reads_own {
            return node;
        }
        // A `const` is one node for all its readers, and an heir must replace it here alone.
        if (node.0 as usize) < known {
            let span = self.resolution.spans[self.ir.nodes[node.0 as usize].1.0 as usize];
            node = self.copy(node, self.op(node).clone(), span);
        }
        self.note_plain(node, of_let)
    }

    pub(in crate::lower) fn note_plain(&mut self, node: NodeId, of_let: Option<&'a str>) -> NodeId {
        if let Some(constants) = &mut self.sharing.constants {
            constants.plain.insert(node, of_let);
        }
        node
    }

    /// Notes that a value was used, so that no heir can change what it reads.
    pub(in crate::lower) fn note_folded(&mut self, node: NodeId) {
        let Some(constants) = &mut self.sharing.constants else { return };
        let mut pending = vec![node];
        while let Some(node) = pending.pop() {
            if constants.folded.insert(node) {
                let op = &self.ir.nodes[node.0 as usize].0;
                pending.extend(op.operands());
                if let Op::Call(function, _) = op {
                    pending.push(self.ir.functions[*function as usize].body);
                }
            }
        }
    }

    pub(super) fn keep_body(&mut self, family: &Family<'a>, index: usize, flat: &Flat<'a>) {
        let archetype = &self.ir.archetypes[index];
        let value = |name: &str| &flat.values[name];
        let mut found = Found::new();
        let mut types = FxHashMap::default();
        for own in &archetype.traits {
            if let ValueKind::Trait(variable, written) = value(&own.slot.name).kind {
                types.insert(variable.name.as_str(), written);
                found.push(trait_spot(variable, own.clone()));
            }
        }
        for own in &archetype.lets {
            let value = value(&own.name);
            found.extend(match value.kind {
                ValueKind::Window(_) => self.window_spots(value.name, own.value.0),
                _ => self.let_spots(value.name, own.value),
            });
        }
        let all_tanks =
            || archetype.tanks.iter().chain(archetype.item_tanks.iter().map(|it| &it.tank));
        let tanks: Vec<&Name> = all_tanks().map(|it| value(&it.name).name).collect();
        for (name, tank) in tanks.iter().zip(all_tanks()) {
            found.extend(self.tank_spots(name, tank));
        }
        for (cells, first) in [(&archetype.rain, 0), (&archetype.item_rain, archetype.tanks.len())]
        {
            for cell in cells {
                let tank = tanks[first + cell.tank as usize];
                found.push(self.spot(Spot::Cell(cell.event, tank.as_str()), tank, cell.value));
            }
        }
        for motive in &archetype.motives {
            let declared = flat.members.get(motive.name.as_str());
            found.extend(declared.into_iter().flat_map(|it| self.motive_spots(it.name(), motive)));
        }
        for (flat, group) in flat.groups().zip(&archetype.groups) {
            let name = flat.name;
            for (word, value) in [("inertia", group.inertia), ("margin", group.margin)] {
                found
                    .extend(value.map(|it| self.spot(Spot::Member(name.as_str(), word), name, it)));
            }
            if let Rule::Ratio(parts) = &group.rule {
                let spot = |(at, part): (usize, &Placed)| {
                    self.spot(Spot::Part(name.as_str(), at), name, *part)
                };
                found.extend(parts.iter().enumerate().map(spot));
            }
        }

        let shape = |member: &Member<'a>| match member {
            Member::Motive(motive) => Shape::Motive(motive.targets),
            Member::Group(group) => Shape::Group(group.rule, group.members.len(), group.added),
        };
        let is_own = |(name, _): &(Span, Span)| family.all[index].span.contains(*name);
        let body = Body {
            numbers: found.into_iter().filter_map(|(spot, it)| Some((spot, it?))).collect(),
            types,
            tanks: tanks.into_iter().map(Name::as_str).collect(),
            headings: loose(&self.own, &ANY_TANK),
            members: flat.members.iter().map(|(name, it)| (*name, shape(it))).collect(),
            redeclared: flat.redeclared.iter().copied().filter(is_own).collect(),
            names: self.own.share(),
        };
        self.size += body.numbers.len();

        self.sharing.bodies.insert(index, Rc::new(body));
    }

    pub(super) fn spot(
        &self,
        spot: Spot<'a>,
        name: &Name,
        placed: Placed,
    ) -> (Spot<'a>, Option<Number>) {
        let node = placed.0;
        let of_let = if let Spot::Let(name) = spot { Some(name) } else { None };
        let constants = self.sharing.constants.as_ref();
        let is_free = constants
            .is_some_and(|it| it.plain.get(&node) == Some(&of_let) && !it.folded.contains(&node));
        let constant = is_free.then(|| match self.op(node) {
            Op::Constant(constant) => Some(*constant),
            _ => self.ir.constant(node).ok().flatten(),
        });
        let constant = constant.flatten().filter(|constant| match constant {
            Constant::Number(number) => number.is_finite(),
            Constant::Bool(_) | Constant::Variant(..) => true,
            Constant::Point(..) | Constant::Nothing(_) => false,
        });
        let number = constant.map(|constant| Number {
            value: Value::Node(placed, constant),
            form: if of_let.is_some() && self.has_game_time(node) {
                Form::GameTime(constant.ty())
            } else {
                Form::Typed(constant.ty())
            },
            name: name.span,
        });
        (spot, number)
    }

    pub(super) fn tank_spots(&self, name: &'a Name, tank: &ir::Tank) -> Found<'a> {
        let ir::Tank { rest, start, decay, fill, valve, .. } = *tank;
        let spot = |word, value| self.spot(Spot::Tank(name.as_str(), word), name, value);
        let decay = decay.map(|decay| match decay {
            Decay::Leak(value) => spot("decay", value),
            Decay::Halflife(value) => {
                let (spot, number) = spot("decay", value);
                (spot, number.map(|it| Number { form: Form::Halflife, ..it }))
            }
        });
        let others = [("rest", rest), ("start", start), ("fill", fill), ("valve", valve)];
        others.into_iter().filter_map(|(word, it)| Some(spot(word, it?))).chain(decay).collect()
    }

    pub(super) fn window_spots(&self, name: &'a Name, node: NodeId) -> Found<'a> {
        let Op::Window { bounds, ramp, peak, base } = *self.op(node) else { return Found::new() };
        let bounds = match bounds {
            Bounds::Centered { center, span } => [("center", center), ("span", span)],
            Bounds::Between { from, to } => [("from", from), ("to", to)],
        };
        let spot = |(word, node): (_, NodeId)| {
            let placed = Placed(node, self.ir.nodes[node.0 as usize].1);
            self.spot(Spot::Window(name.as_str(), word), name, placed)
        };
        bounds
            .into_iter()
            .chain([("ramp", ramp), ("peak", peak), ("base", base)])
            .map(spot)
            .collect()
    }

    pub(super) fn motive_spots(&self, name: &'a Name, motive: &ir::Motive) -> Found<'a> {
        let ir::Motive { hold, limit, cooldown, retry, resume, .. } = *motive;
        // A new `hold` would take away the `until`.
        let hold = hold.filter(|it| it.until.is_none()).and_then(|it| it.duration);
        let all = [
            ("hold", hold),
            ("limit", limit),
            ("cooldown", cooldown),
            ("retry", retry),
            ("resume", resume),
        ];
        let spot = |(word, value): (_, Option<Placed>)| {
            Some(self.spot(Spot::Member(name.as_str(), word), name, value?))
        };
        all.into_iter().filter_map(spot).collect()
    }
}

pub(super) fn trait_spot(variable: &ast::Variable, own: ir::Trait) -> (Spot<'_>, Option<Number>) {
    let ir::Slot { default, range, .. } = own.slot;
    let number = Number {
        form: Form::Trait(default.ty(), range.low.to_bits(), range.high.to_bits()),
        value: Value::Trait(own, variable.ty.is_some()),
        name: variable.name.span,
    };
    (Spot::Trait(variable.name.as_str()), Some(number))
}
