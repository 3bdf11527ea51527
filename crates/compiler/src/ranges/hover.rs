//! The range of the name or expression at a place in the source, for an editor.

use super::{Facts, FreeLocals, Id, Ranges, Role, Root, Scope, Value, Within};
use crate::diagnostic::Span;
use crate::resolution::Checked;
use crate::suggest::listed;
use rustc_hash::{FxHashMap, FxHashSet};
use std::fmt;
use temperament_runtime::ir::{self, Binary, NodeId, Op, Placed, Type};

/// Of the heirs that change a number in a shared body, only this many are listed.
const MAX_HEIRS: usize = 32;

/// What an expression can be. As text: `0..100`, or a line for each range if heirs differ.
#[derive(Clone, Debug, PartialEq)]
pub struct Hover {
    /// Of the name or expression.
    pub span: Span,
    /// Each range as the language writes it, with the archetypes in which it holds.
    pub ranges: Vec<(String, Vec<String>)>,
}

/// The range of the name at `at`, or else of the smallest expression around it, narrowed by the
/// guards and conditions that it stands under. Names need `Options::references`.
pub fn hover(checked: Checked, at: Span) -> Option<Hover> {
    let (span, nodes) = nodes_at(checked, at)?;
    let free = FreeLocals::new(checked.ir);
    let mut hover = Hover { span, ranges: Vec::new() };
    let mut by_owner: FxHashMap<Option<u32>, Vec<NodeId>> = FxHashMap::default();
    nodes.into_iter().for_each(|(owner, node)| by_owner.entry(owner).or_default().push(node));
    let mut heirs = vec![Vec::new(); checked.ir.archetypes.len()];
    checked.ir.heirs.iter().for_each(|heir| heirs[heir.body as usize].push(heir));
    let mut allowance = 0..MAX_HEIRS;
    for ((index, archetype), heirs) in (0..).zip(&checked.ir.archetypes).zip(heirs) {
        let owned = |owner: Option<u32>| {
            by_owner.get(&owner).into_iter().flatten().map(move |&it| (owner.is_some(), it))
        };
        let inherited = || archetype.base.into_iter().flat_map(|base| owned(Some(base)));
        let here = || owned(Some(index)).chain(inherited()).chain(owned(None));
        let declaration = checked.resolution.archetypes.get(index as usize);
        let is_own = archetype.base.is_none() || declaration.is_some_and(|it| it.1.contains(span));
        if here().next().is_none() || !(is_own || allowance.next().is_some()) {
            continue;
        }
        let range = |numbers: &[(NodeId, Placed)]| {
            let replaced = numbers.iter().map(|(old, new)| (*old, Some(new.0))).collect();
            let mut ranges = Ranges::replacing(checked.ir, &free, archetype, replaced);
            ranges.describe(checked, &free, span, here())
        };
        let shared = range(&[]);
        hover.add(shared.clone(), &archetype.name);
        for heir in heirs {
            if heir.numbers.is_empty() {
                hover.add(shared.clone(), &heir.name);
            } else if allowance.next().is_some() {
                hover.add(range(&heir.numbers), &heir.name);
            }
        }
    }
    (!hover.ranges.is_empty()).then_some(hover)
}

impl Hover {
    fn add(&mut self, range: Option<String>, archetype: &str) {
        let Some(range) = range else { return };
        match self.ranges.iter_mut().find(|it| it.0 == range) {
            Some(known) => known.1.push(archetype.to_owned()),
            None => self.ranges.push((range, vec![archetype.to_owned()])),
        }
    }
}

impl fmt::Display for Hover {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let [(only, _)] = &self.ranges[..] {
            return f.write_str(only);
        }
        for (index, (range, archetypes)) in self.ranges.iter().enumerate() {
            let names = listed(archetypes.iter().map(String::as_str));
            write!(f, "{}{range} in {names}", if index > 0 { "\n" } else { "" })?;
        }
        Ok(())
    }
}

impl Ranges<'_> {
    /// The range of the first of the nodes that this archetype has, as text.
    fn describe(
        &mut self,
        checked: Checked,
        free: &FreeLocals,
        span: Span,
        mut nodes: impl Iterator<Item = (bool, NodeId)>,
    ) -> Option<String> {
        let used: FxHashSet<NodeId> = self.inliner.instances().map(|it| it.0).collect();
        let is_closed = |node| free.of(node).is_empty();
        let (_, node) =
            nodes.find(|&(is_own, it)| used.contains(&it) || (is_own && is_closed(it)))?;
        let root = self.roots.iter().copied().find(|root| checked.span(root.line.1).contains(span));
        let (value, ty) = match root {
            Some(root) => self.in_line(checked, root, node, span)?,
            None if is_closed(node) => {
                let id = self.inline(node, Scope::TOP);
                (self.graph[id].value, self.graph[id].ty)
            }
            None => self.in_every_scope(node)?,
        };
        describe(checked.ir, value, ty?)
    }

    /// Walks down from the line to the node, which is written at `span`.
    fn in_line(
        &mut self,
        checked: Checked,
        root: Root,
        node: NodeId,
        span: Span,
    ) -> Option<(Value, Option<Type>)> {
        let mut here = root.line.0;
        let mut scope = self.scope(root);
        let mut conditions: Vec<(Id, bool)> = Vec::new();
        while here != node {
            let op = &checked.ir.nodes[here.0 as usize].0;
            let operands = op.operands();
            let encloses =
                |it: &NodeId| checked.span(checked.ir.nodes[it.0 as usize].1).contains(span);
            // A `let`'s node is placed where the `let` is declared, not where it is used.
            let is_once = operands.iter().filter(|&&it| it == node).count() == 1;
            let position = operands.iter().position(encloses);
            let position =
                position.or(operands.iter().position(|&it| it == node).filter(|_| is_once));
            if matches!(op, Op::Aggregate { .. }) {
                // Facts about another variable of the same level would be taken for this one's.
                scope = self.inliner.inside(here, scope)?;
                let levels = |id: Id| self.graph[id].items;
                let inner = operands.iter().filter_map(|&it| self.find(it, scope)).map(levels);
                let inner = inner.fold(0, |all, items| all | items);
                conditions.retain(|it| self.graph[it.0].items & inner == 0);
            }
            let Some(position) = position else { break };
            let condition = match (op, position) {
                (Op::If(condition, ..), 1 | 2) => Some((*condition, position == 1)),
                (Op::Binary(Binary::And, left, _), 1) => Some((*left, true)),
                (Op::Binary(Binary::Or, left, _), 1) => Some((*left, false)),
                (Op::Aggregate { value: Some(_), filter: Some(it), .. }, 0) => Some((*it, true)),
                _ => None,
            };
            conditions.extend(condition.map(|(it, truth)| (self.inline(it, scope), truth)));
            here = operands[position];
        }
        let id = self.inline(node, scope);
        let mut facts = Facts::new(&self.graph);
        let passed = match (root.within, root.role) {
            (Within::Motive(motive), Role::Guard(position)) => Some((motive, position)),
            (Within::Motive(motive), Role::Score) => Some((motive, usize::MAX)),
            // A hold keeps a candidate whose guards no longer hold.
            _ => None,
        };
        let passes =
            |(motive, guards): (u32, _)| self.lines[motive as usize].pass(&mut facts, guards, 0);
        let is_reached = passed.map_or(Ok(()), passes).is_ok()
            && conditions.iter().all(|&(it, truth)| facts.assume(it, Value::truth(truth)));
        Some((if is_reached { facts.value(id) } else { Value::NONE }, self.graph[id].ty))
    }

    fn in_every_scope(&self, node: NodeId) -> Option<(Value, Option<Type>)> {
        let instances = self.inliner.instances().filter(|it| it.0 == node);
        let values = instances.map(|(_, id)| (self.graph[id].value, self.graph[id].ty));
        values.reduce(|a, b| (a.0.union(b.0), a.1.or(b.1))).filter(|_| self.inliner.is_complete())
    }
}

/// The nodes that stand at a place, each with its archetype if that is known.
#[expect(clippy::type_complexity)]
fn nodes_at(checked: Checked, at: Span) -> Option<(Span, Vec<(Option<u32>, NodeId)>)> {
    let names = checked.resolution.references.iter();
    let names = names.filter_map(|it| Some((it.span, it.archetype, it.node?)));
    let nodes = (0..).zip(&checked.ir.nodes).map(|(i, it)| (checked.span(it.1), None, NodeId(i)));
    let mut around: Vec<_> = names.chain(nodes).filter(|it| it.0.contains(at)).collect();
    let span = around.iter().map(|it| it.0).min_by_key(|span| span.end - span.start)?;
    around.retain(|it| it.0 == span);
    // Of the nodes that one expression is lowered to, the last is the whole.
    around.sort_by_key(|it| (it.1.is_none(), std::cmp::Reverse(it.2)));
    let body = |index: u32| match (index as usize).checked_sub(checked.ir.archetypes.len()) {
        Some(heir) => checked.ir.heirs[heir].body,
        None => index,
    };
    Some((span, around.into_iter().map(|it| (it.1.map(body), it.2)).collect()))
}

fn describe(ir: &ir::Ir, value: Value, ty: Type) -> Option<String> {
    let choices = |names: &[&str]| {
        let is_possible = |index: u32| !value.intersect(Value::variant(index)).is_empty();
        let possible = (0..).zip(names).filter(|it| is_possible(it.0));
        super::list(&possible.map(|it| (*it.1).to_owned()).collect::<Vec<_>>(), "or")
    };
    match ty {
        Type::Point | Type::Item(_) => None,
        _ if value.is_empty() => Some("never evaluated".to_owned()),
        Type::Number => Some(value.numbers.to_string()),
        Type::Bool => Some(choices(&["false", "true"])),
        Type::Enum(of) => Some(choices(
            &ir.enums[of as usize].variants.iter().map(|it| &**it).collect::<Vec<_>>(),
        )),
    }
}
