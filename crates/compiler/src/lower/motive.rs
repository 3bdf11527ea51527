//! A motive: its `for` variables, its `let`s and its lines.

use super::Lowering;
use super::context::{ExprContext, Local, Locals};
use super::names::{ACTION_OR_GROUP, ASSUMED, MEMORY, TANK, TARGETS};
use super::units::Measure;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::graph;
use crate::inherit::{FlatMotive, MotiveItem};
use crate::kind::{Kind, Set};
use crate::syntax::ast::{Binding, ExprId, Flow, Line, MotiveLine, Name};
use rustc_hash::FxHashMap;
use temperament_runtime::ir::{self, Assumed, Binary, Does, NodeId, Op, Placed, Type};

/// An explanation shows at most this many of a guard's parts.
const MOST_SHOWN: usize = 12;

impl<'a> Lowering<'a> {
    /// `None` if it isn't known what the motive does.
    pub(super) fn motive(&mut self, index: u32, flat: &FlatMotive<'a>) -> Option<ir::Motive> {
        let mut motive = blank(flat.name, self.place(flat.name.span));
        let mut locals = Locals::with_gaps(&flat.gaps);
        let targets = self.targets(flat, &mut locals, &mut motive);
        let items: Vec<NodeId> = targets.iter().flatten().copied().collect();
        self.motive_lets(flat, &mut locals, (index, &items));

        let mut does = None;
        let mut stages = Vec::new();
        let mut has_terms = false;
        for (position, item) in flat.lines() {
            let plain = self.context(item.span()).with(&locals, position);
            let with_dice = ExprContext { dice: Some((index, &items)), ..plain };
            let line = match item {
                MotiveItem::Line(line) => line,
                MotiveItem::Weight(line) => {
                    motive.terms.extend(self.weight(plain, &line.kind, line.span));
                    has_terms = true;
                    continue;
                }
            };
            has_terms |= matches!(line.kind, MotiveLine::Term(..));
            match &line.kind {
                MotiveLine::When(id) => motive.guards.extend(self.guard(with_dice, *id)),
                MotiveLine::Term(name, id) => {
                    motive.terms.extend(self.part(with_dice, name, *id, "a term"))
                }
                MotiveLine::Factor(name, id) => {
                    motive.factors.extend(self.part(with_dice, name, *id, "a factor"))
                }
                MotiveLine::Do(action_call) => {
                    does = Some(self.action_call(with_dice, action_call, flat, &ACTION_OR_GROUP))
                }
                MotiveLine::Stage(stage) => stages.push(self.stage(with_dice, stage, flat)),
                _ => _ = self.setting(with_dice, line, &mut motive),
            }
        }
        if let Some(tank) = self.peek(flat.name.as_str(), &TANK).filter(|_| !has_terms) {
            self.tie(flat.name.span, tank.span);
        }
        flat.namesakes.iter().for_each(|&(later, earlier)| self.tie(later, earlier));
        self.rank_dice();
        let does = self.job(flat, stages, &mut motive).or(does);
        motive.does = does.unwrap_or_else(|| self.default_action(flat, &targets))?;
        Some(motive)
    }

    fn targets(
        &mut self,
        flat: &FlatMotive<'a>,
        locals: &mut Locals<'a>,
        motive: &mut ir::Motive,
    ) -> Vec<Option<NodeId>> {
        self.limit_variables(flat.targets.iter().map(|it| &it.variable), "`for` variables");
        let mut nodes = Vec::new();
        for (index, target) in (0..).zip(flat.targets) {
            let name = &target.variable;
            let symbol = self.find(&target.sense, &TARGETS);
            let node = symbol
                .and_then(|it| it.as_type())
                .map(|ty| self.node(Op::Local(index), ty, name.span));
            self.declare_local(
                locals,
                name,
                Local { span: name.span, kind: Kind::Target, node, from: 0 },
            );
            motive.targets.extend(symbol.and_then(|it| {
                Some(ir::Target {
                    name: name.text.clone(),
                    over: it.index()?,
                    is_enum: it.kind == Kind::Enum,
                })
            }));
            nodes.push(node);
        }
        nodes
    }

    fn motive_lets(
        &mut self,
        flat: &FlatMotive<'a>,
        locals: &mut Locals<'a>,
        dice: (u32, &[NodeId]),
    ) {
        let current = flat.lines().filter_map(|(position, item)| Some((position, item.binding()?)));
        let mut lets: Vec<_> = flat.replaced.iter().copied().chain(current).collect();
        lets.sort_by_key(|(position, _)| *position);
        for (position, Binding { name, .. }) in &lets {
            match locals.by_name.get(name.as_str()) {
                Some(first) if first.kind == Kind::Let => self.mention(name.span, first.span, None),
                _ => {
                    let local =
                        Local { span: name.span, kind: Kind::Let, node: None, from: position + 1 };
                    self.declare_local(locals, name, local);
                }
            }
        }
        if !flat.replaced.is_empty() {
            lets = self.order_replaced(&lets);
        }
        for (position, Binding { name, value }) in lets {
            let context =
                ExprContext { dice: Some(dice), ..self.context(name.span).with(locals, position) };
            let node = self.expression(context, *value);
            self.mention(name.span, name.span, node);
            if let Some(local) =
                locals.by_name.get_mut(name.as_str()).filter(|_| !self.report.has(name.span))
            {
                local.node = node;
            }
        }
    }

    /// An extension's `let` replaces its namesake for every line, even an earlier one. Only in
    /// that `let` itself does the name still mean the inherited value.
    fn order_replaced(&mut self, lets: &[(usize, &'a Binding)]) -> Vec<(usize, &'a Binding)> {
        let mut latest = FxHashMap::default();
        let previous: Vec<_> =
            (0..lets.len()).map(|i| latest.insert(lets[i].1.name.as_str(), i)).collect();
        let mut is_live = vec![false; lets.len()];
        latest.values().for_each(|&index| is_live[index] = true);
        let mut edges = vec![Vec::new(); lets.len()];
        for (index, (_, Binding { name, value })) in lets.iter().enumerate().rev() {
            if is_live[index] {
                self.free_names(self.context(name.span), *value, &mut |set, read| {
                    let target = if read == name.as_str() {
                        previous[index]
                    } else {
                        latest.get(read).copied()
                    };
                    if let Some(target) = target.filter(|_| set == Set::Value) {
                        is_live[target] = true;
                        edges[index].push(target);
                    }
                });
            }
        }
        let mut order = Vec::new();
        for component in graph::components(&edges) {
            if component.is_cycle {
                self.circular(&component, &edges, |index| &lets[index].1.name);
            }
            order.extend(
                component.nodes.iter().filter(|&&index| is_live[index]).map(|&index| lets[index]),
            );
        }
        order
    }

    fn rank_dice(&mut self) {
        self.dice.sort_unstable();
        for (written, (_, node)) in (0..).zip(self.dice.drain(..)) {
            if let Op::Die { rank, .. } = &mut self.ir.nodes[node.0 as usize].0 {
                *rank = written;
            }
        }
    }

    fn guard(&mut self, context: ExprContext<'a, '_>, id: ExprId) -> Option<ir::Guard> {
        self.shown.clear();
        let value =
            self.placed(ExprContext { is_guard: true, ..context }, id, Type::Bool, "`when`")?;
        self.shown.sort_by_key(|(span, _)| (span.start, std::cmp::Reverse(span.end)));
        let mut shown: Vec<(String, NodeId)> = Vec::new();
        for &(span, node) in &self.shown {
            let text = self.sources.one_line(span);
            if shown.iter().all(|(known, _)| *known != text) {
                shown.push((text, node));
            }
            if shown.len() == MOST_SHOWN {
                break;
            }
        }
        Some(ir::Guard { text: self.sources.one_line(context.ast[id].span), value, shown })
    }

    fn part(
        &mut self,
        context: ExprContext<'a, '_>,
        name: &Option<Name>,
        id: ExprId,
        what: &str,
    ) -> Option<ir::Part> {
        let value = self.placed(context, id, Type::Number, what)?;
        let label = name
            .as_ref()
            .map_or_else(|| self.sources.one_line(context.ast[id].span), |it| it.text.clone());
        Some(ir::Part { label, value })
    }

    fn weight(
        &mut self,
        context: ExprContext<'a, '_>,
        entry: &'a Binding,
        span: Span,
    ) -> Option<ir::Part> {
        let name = &entry.name;
        let value = self.value(context, &[], name);
        let value = self.expect(value, name.span, Type::Number, || "`weights`".into());
        let weight = self.typed(context, entry.value, Type::Number, "a weight");
        let node = self.node(Op::Binary(Binary::Multiply, value?, weight?), Type::Number, span);
        Some(ir::Part { label: name.text.clone(), value: Placed(node, self.place(span)) })
    }

    /// The lines that have no part in the score. Only durations and claims get `with_dice`'s dice.
    pub(super) fn setting(
        &mut self,
        with_dice: ExprContext<'a, '_>,
        line: &'a Line<MotiveLine>,
        motive: &mut ir::Motive,
    ) -> Option<()> {
        let context = ExprContext { dice: None, ..with_dice };
        let mut timed = |id, word| self.measured(with_dice, id, Measure::Duration, word);
        match &line.kind {
            MotiveLine::CombineMean => motive.mean = true,
            MotiveLine::Limit(id) => motive.limit = timed(*id, "limit"),
            MotiveLine::Cooldown(id) => motive.cooldown = timed(*id, "cooldown"),
            MotiveLine::Retry(id) => motive.retry = timed(*id, "retry"),
            MotiveLine::Resume(id) => motive.resume = timed(*id, "resume"),
            MotiveLine::CooldownEach(id, name) => {
                let duration = timed(*id, "cooldown");
                motive.cooldown_each = Some((self.for_variable(context, name)?.0, duration?));
            }
            MotiveLine::RetryEach(id, name) => {
                let duration = timed(*id, "retry");
                motive.retry_each = Some((self.for_variable(context, name)?.0, duration?));
            }
            MotiveLine::Hold { duration, until } => {
                let duration = duration.and_then(|id| timed(id, "hold"));
                let until = until.and_then(|id| self.placed(context, id, Type::Bool, "`until`"));
                motive.hold = Some(ir::Hold { duration, until });
            }
            MotiveLine::Fill(flow) => motive.flows.push(self.flow(with_dice, flow, "fill")?),
            MotiveLine::Drain(flow) => motive.flows.push(self.flow(with_dice, flow, "drain")?),
            MotiveLine::Claim(claim) => {
                motive.claims.push(self.claim(with_dice, claim, line.span)?)
            }
            MotiveLine::Assume { name, field, value } => {
                let subject = self.assumed(context, name, field.as_ref());
                let value = self.written(
                    context,
                    *value,
                    subject.map(|(_, ty)| ty),
                    field.as_ref().unwrap_or(name),
                )?;
                motive.assumes.push(ir::Assume { subject: subject?.0, value });
            }
            MotiveLine::Remember(Binding { name, value }) => {
                let memory = self.find(name, &MEMORY).and_then(|it| it.slot());
                let value = self.written(context, *value, memory.map(|(_, ty)| ty), name)?;
                motive.remembers.push(ir::Remember { memory: memory?.0, value });
            }
            // `motive` and `motive_lets` deal with these.
            MotiveLine::Let(_)
            | MotiveLine::When(_)
            | MotiveLine::Weights(_)
            | MotiveLine::Term(..)
            | MotiveLine::Factor(..)
            | MotiveLine::Do(_)
            | MotiveLine::Stage(_)
            | MotiveLine::Broken(_) => {}
        }
        Some(())
    }

    /// What follows `word`, which is `fill` or `drain`.
    pub(super) fn flow(
        &mut self,
        context: ExprContext<'a, '_>,
        flow: &'a Flow,
        word: &str,
    ) -> Option<ir::Flow> {
        let Flow { item, name, value } = flow;
        let rate =
            self.measured(ExprContext { is_flow: true, ..context }, *value, Measure::Rate, word);
        let (tank, target) = match item {
            None => (self.find_index(name, &TANK)?, None),
            Some(item) => {
                let (target, node) = self.for_variable(context, item)?;
                (self.written_level(Some((node, item.span)), name)?, Some(target))
            }
        };
        let mut rate = rate?;
        if word == "drain" {
            rate.0 = self.node(Op::Negate(rate.0), Type::Number, context.ast[*value].span);
        }
        Some(ir::Flow { tank, rate, target })
    }

    /// The number and the node of one of the motive's `for` variables.
    fn for_variable(
        &mut self,
        context: ExprContext<'a, '_>,
        name: &'a Name,
    ) -> Option<(u32, NodeId)> {
        let locals = &context.locals?.by_name;
        if let Some(local) = locals.get(name.as_str()).filter(|it| it.kind == Kind::Target) {
            self.refer(name.span, local.span, local.node);
            let Op::Local(index) = *self.op(local.node?) else { return None };
            return Some((index, local.node?));
        }
        let targets = locals.iter().filter(|(_, it)| it.kind == Kind::Target);
        let help = match targets.min_by_key(|(_, it)| it.span) {
            Some((first, _)) => format!("name one that it has, such as `{first}`"),
            None => format!("add `for {name} in …` after the motive's name"),
        };
        let is_known =
            locals.contains_key(name.as_str()) || self.lookup(Set::Value, name.as_str()).is_some();
        let code = if is_known { Code::WrongKind } else { Code::UnknownName };
        let message = format!("`{name}` is not one of this motive's `for` variables");
        self.report.fail(Diagnostic::error(code, name.span, message).with_help(help))
    }

    /// The value that is written to `name`. It is checked even if the type of `name` is unknown.
    pub(super) fn written(
        &mut self,
        context: ExprContext<'a, '_>,
        id: ExprId,
        ty: Option<Type>,
        name: &Name,
    ) -> Option<Placed> {
        let node = self.expression(context, id);
        let span = context.ast[id].span;
        let node = self.expect(node, span, ty?, || format!("`{name}`"))?;
        Some(Placed(node, self.place(span)))
    }

    fn assumed(
        &mut self,
        context: ExprContext<'a, '_>,
        name: &'a Name,
        field: Option<&'a Name>,
    ) -> Option<(Assumed, Type)> {
        let local = context.locals?.by_name.get(name.as_str()).copied();
        let (field, target) = match (field, local) {
            (None, None) => {
                let symbol = self.find(name, &ASSUMED)?;
                let (index, ty) = symbol.slot()?;
                return Some((
                    if symbol.kind == Kind::Input {
                        Assumed::Input(index)
                    } else {
                        Assumed::Tank(index)
                    },
                    ty,
                ));
            }
            (Some(field), Some(local))
                if local.kind == Kind::Target
                    && !local.node.is_some_and(|it| matches!(self.ty(it), Type::Enum(_))) =>
            {
                (field, local)
            }
            _ => {
                let message = "`assume` takes an input, a tank, or a field of a `for` variable";
                let span = field.map_or(name.span, |field| name.span.to(field.span));
                let help = "write `assume position = …` or `assume target.health = …`";
                return self
                    .report
                    .fail(Diagnostic::error(Code::WrongKind, span, message).with_help(help));
            }
        };
        self.refer(name.span, target.span, target.node);
        let (&Op::Local(variable), Type::Item(sense)) =
            (self.op(target.node?), self.ty(target.node?))
        else {
            return None;
        };
        if self.item_tank_named(sense, field).is_some() {
            self.unknown(field, &ASSUMED, &[]);
            return None;
        }
        let symbol = self.find_field(sense, field)?;
        self.refer(field.span, symbol.span, None);
        symbol.slot().map(|(index, ty)| (Assumed::Field(variable, index), ty))
    }
}

pub(super) fn blank(name: &Name, place: ir::PlaceId) -> ir::Motive {
    ir::Motive {
        name: name.text.clone(),
        place,
        targets: Vec::new(),
        guards: Vec::new(),
        factors: Vec::new(),
        terms: Vec::new(),
        mean: false,
        does: Does::Group(0),
        hold: None,
        limit: None,
        cooldown: None,
        retry: None,
        flows: Vec::new(),
        assumes: Vec::new(),
        remembers: Vec::new(),
        claims: Vec::new(),
        cooldown_each: None,
        retry_each: None,
        resume: None,
    }
}
