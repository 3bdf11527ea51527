//! Named expressions: constants, `let`s, windows, functions and curves. They may be written in
//! any order, so each is lowered after those that it reads.

use super::context::{ExprContext, Local, Locals};
use super::names::Meaning;
use super::{Lowering, Reads};
use crate::diagnostic::{Code, Diagnostic};
use crate::graph::{self, Component};
use crate::kind::{Kind, Set};
use crate::suggest::arrows;
use crate::syntax::ast::{Binding, Curve, ExprId, ExprKind, Function, Name, TypeKind, Window};
use rustc_hash::{FxHashMap, FxHashSet};
use temperament_runtime::ir::{self, NodeId, Op, Type};

#[derive(Clone, Copy)]
pub enum Definition<'a> {
    Const(&'a Binding),
    Let(&'a Binding),
    Window(&'a Window),
    Function(&'a Function),
    Curve(&'a Curve),
}

impl<'a> Definition<'a> {
    pub fn name(self) -> &'a Name {
        match self {
            Definition::Const(it) | Definition::Let(it) => &it.name,
            Definition::Window(it) => &it.name,
            Definition::Function(it) => &it.name,
            Definition::Curve(it) => &it.name,
        }
    }

    pub fn kind(self) -> Kind {
        match self {
            Definition::Const(_) => Kind::Const,
            Definition::Let(_) => Kind::Let,
            Definition::Window(_) => Kind::Window,
            Definition::Function(_) => Kind::Function,
            Definition::Curve(_) => Kind::Curve,
        }
    }
}

type Indexes<'a> = FxHashMap<(Set, &'a str), usize>;

fn indexes<'a>(definitions: &[Definition<'a>]) -> Indexes<'a> {
    definitions.iter().map(|it| (it.kind().set(), it.name().as_str())).zip(0..).collect()
}

impl<'a> Lowering<'a> {
    /// Lowers the definitions of the top level, or of the archetype at hand.
    pub(super) fn define(&mut self, definitions: &[Definition<'a>]) {
        let edges = self.edges(definitions, &indexes(definitions));
        for component in graph::components(&edges) {
            if component.is_cycle {
                self.circular(&component, &edges, |index| definitions[index].name());
            }
            // In a circle each reads a pending name, but may still have errors of its own.
            for definition in component.nodes.iter().map(|&index| definitions[index]) {
                if let Some((kind, meaning)) = self.definition(definition) {
                    let names =
                        if self.own.owner.is_some() { &mut self.own } else { &mut self.program };
                    names.settle(kind, definition.name(), meaning);
                }
            }
        }
    }

    /// Those that an expression reads, directly or not, and then the others.
    pub(super) fn split_by_use(
        &self,
        definitions: Vec<Definition<'a>>,
        context: ExprContext<'a, '_>,
        id: ExprId,
    ) -> (Vec<Definition<'a>>, Vec<Definition<'a>>) {
        let indexes = indexes(&definitions);
        let edges = self.edges(&definitions, &indexes);
        let mut pending: Vec<usize> = Vec::new();
        self.free_names(context, id, &mut |set, name| pending.extend(indexes.get(&(set, name))));
        let mut is_used = vec![false; definitions.len()];
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut is_used[index], true) {
                pending.extend(&edges[index]);
            }
        }
        let mut is_used = is_used.into_iter();
        definitions.into_iter().partition(|_| is_used.next() == Some(true))
    }

    fn edges(&self, definitions: &[Definition<'a>], indexes: &Indexes<'a>) -> Vec<Vec<usize>> {
        let edges = |definition: &Definition<'a>| {
            let mut edges = Vec::new();
            self.names_read_by(*definition, &mut |set, name| {
                edges.extend(indexes.get(&(set, name)))
            });
            edges
        };
        definitions.iter().map(edges).collect()
    }

    pub(super) fn circular(
        &mut self,
        cycle: &Component,
        edges: &[Vec<usize>],
        name: impl Fn(usize) -> &'a Name,
    ) {
        let Some(first) = cycle.nodes.iter().copied().min_by_key(|&index| name(index).span) else {
            return;
        };
        let circle =
            arrows(cycle.circle(edges, first).into_iter().map(|index| name(index).as_str()));
        let message = format!("`{}` depends on itself: {circle}", name(first));
        let help =
            "break the circle; a value that builds on its own past is a `tank` or a `memory`";
        self.report.add(
            Diagnostic::error(Code::CircularDefinition, name(first).span, message).with_help(help),
        );
    }

    fn names_read_by(&self, definition: Definition<'a>, visit: &mut dyn FnMut(Set, &'a str)) {
        let context = self.context(definition.name().span);
        match definition {
            Definition::Const(it) | Definition::Let(it) => {
                self.free_names(context, it.value, visit)
            }
            Definition::Window(window) => {
                let values =
                    window.settings.iter().filter_map(|line| super::window::setting(line.kind));
                values.for_each(|(_, id)| self.free_names(context, id, visit));
            }
            Definition::Curve(curve) => {
                let values = curve.points.iter().flat_map(|point| [point.kind.x, point.kind.y]);
                values.for_each(|id| self.free_names(context, id, visit));
            }
            Definition::Function(function) => {
                for ty in function.parameters.iter().filter_map(|it| it.ty.as_ref()) {
                    if let TypeKind::Range(bounds) = ty.kind {
                        bounds
                            .low
                            .into_iter()
                            .chain(bounds.high)
                            .for_each(|id| self.free_names(context, id, visit));
                    }
                }
                let lets = function.lets.iter().map(|line| &line.kind);
                let locals = function
                    .parameters
                    .iter()
                    .map(|it| &it.name)
                    .chain(lets.clone().map(|it| &it.name));
                let locals: FxHashSet<&str> = locals.map(Name::as_str).collect();
                for id in lets.map(|it| it.value).chain([function.result]) {
                    self.free_names(context, id, &mut |set, name| {
                        if set != Set::Value || !locals.contains(name) {
                            visit(set, name);
                        }
                    });
                }
            }
        }
    }

    /// Visits each value and function that an expression names, except its aggregates' variables.
    pub(super) fn free_names(
        &self,
        context: ExprContext<'a, '_>,
        root: ExprId,
        visit: &mut dyn FnMut(Set, &'a str),
    ) {
        let mut pending = vec![(root, 0)];
        let mut bound = Vec::new();
        while let Some((id, depth)) = pending.pop() {
            bound.truncate(depth);
            let kind = &context.ast[id].kind;
            match kind {
                ExprKind::Name(name) if !bound.contains(&name.as_str()) => {
                    visit(Set::Value, name.as_str())
                }
                ExprKind::Call(name, _) if self.takes_a_name(context, name) => continue,
                ExprKind::Call(name, _) => visit(Set::Function, name.as_str()),
                ExprKind::Aggregate(aggregate) => bound.push(aggregate.target.variable.as_str()),
                _ => {}
            }
            pending.extend(kind.operands().into_iter().map(|operand| (operand, bound.len())));
        }
    }

    fn definition(&mut self, definition: Definition<'a>) -> Option<(Kind, Meaning)> {
        let name = definition.name();
        let context = self.context(name.span);
        let node = match definition {
            Definition::Const(it) => {
                let span = context.ast[it.value].span;
                let node = self.expression(context.fixed(Reads::Nothing, "a `const`"), it.value)?;
                let constant = self.fold(node, span)?;
                if matches!(self.op(node), Op::Constant(_)) {
                    node
                } else {
                    self.copy(node, Op::Constant(constant), span)
                }
            }
            Definition::Let(it) => self.archetype_let(it)?,
            Definition::Window(window) => self.window(window)?,
            Definition::Function(it) => {
                return Some((Kind::Function, Meaning::Index(self.function(it)?)));
            }
            Definition::Curve(curve) => return self.curve(context, curve),
        };
        self.mention(name.span, name.span, Some(node));
        Some((definition.kind(), Meaning::Node(node)))
    }

    pub(super) fn archetype_let(&mut self, binding: &'a Binding) -> Option<NodeId> {
        let context = self.context(binding.name.span);
        let known = self.ir.nodes.len();
        let node = self.expression(context, binding.value)?;
        self.note_formula(binding, known);
        Some(self.note_setting(context, binding.value, node, known, Some(binding.name.as_str())))
    }

    pub(super) fn function(&mut self, function: &'a Function) -> Option<u32> {
        let mut locals = Locals::default();
        let mut parameters = Vec::new();
        self.limit_variables(function.parameters.iter().map(|it| &it.name), "parameters");
        for (index, parameter) in (0..).zip(&function.parameters) {
            let span = parameter.name.span;
            let written = parameter.ty.as_ref();
            let ty = self.parameter_type(written);
            let range = self.range_of(written);
            let node = ty.map(|ty| self.node(Op::Local(index), ty, span));
            let node = node.map(|node| self.clamped(node, range, span));
            self.declare_local(
                &mut locals,
                &parameter.name,
                Local { span, kind: Kind::Parameter, node, from: 0 },
            );
            parameters.push(ty);
        }
        for (position, line) in function.lets.iter().enumerate() {
            let name = &line.kind.name;
            self.declare_local(
                &mut locals,
                name,
                Local { span: name.span, kind: Kind::Let, node: None, from: position + 1 },
            );
        }
        let context = self.context(function.name.span);
        for (position, Binding { name, value }) in
            function.lets.iter().map(|line| &line.kind).enumerate()
        {
            let node = self.expression(context.with(&locals, position), *value);
            if let Some(local) =
                locals.by_name.get_mut(name.as_str()).filter(|_| !self.report.has(name.span))
            {
                local.node = node;
            }
        }
        let body = self.expression(context.with(&locals, function.lets.len()), function.result)?;
        let parameters = parameters.into_iter().collect::<Option<_>>()?;
        let names = function.parameters.iter().map(|it| it.name.as_str()).collect();
        Some(self.add_function(&function.name, parameters, names, body))
    }

    pub(super) fn add_function(
        &mut self,
        name: &Name,
        parameters: Vec<Type>,
        names: Vec<&'a str>,
        body: NodeId,
    ) -> u32 {
        self.vocabulary.parameters.push(names);
        self.ir.functions.push(ir::Function { name: name.text.clone(), parameters, body });
        self.ir.functions.len() as u32 - 1
    }
}
