//! How the runner gets the value of each expression of a test.

use super::{Spawned, TestScopes};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::lower::context::ExprContext;
use crate::lower::names::{ACTION, ENTRY};
use crate::lower::{Lowering, Reads};
use crate::script::{Computed, Operand, Share};
use crate::syntax::ast::{ExprId, Name};
use rustc_hash::FxHashMap;
use temperament_runtime::ir::{self, Constant, NodeId, Op, Placed, Range, Type};

/// An argument of `on doing`, or the variable of `to a in allies`.
pub struct Variable<'a> {
    pub name: &'a Name,
    ty: Option<Type>,
    /// Of the hidden memory that holds it, in each archetype.
    indexes: FxHashMap<u32, u32>,
}

impl<'a> Lowering<'a> {
    /// Does something among the names of each of these archetypes. `None` if any of them fails.
    pub(super) fn for_each_spawned<T>(
        &mut self,
        scopes: &mut TestScopes<'a>,
        spawned: &Spawned,
        mut step: impl FnMut(&mut Self) -> Option<T>,
    ) -> Option<Vec<T>> {
        let mut results = Vec::new();
        for &archetype in spawned {
            let scope = scopes.names.entry(archetype).or_default();
            std::mem::swap(&mut self.own, scope);
            results.push(step(self));
            std::mem::swap(&mut self.own, scope);
        }
        results.into_iter().collect::<Option<Vec<T>>>().filter(|all| !all.is_empty())
    }

    /// An expression, of the wanted type if there is one, and its type on the first archetype.
    pub(super) fn operand(
        &mut self,
        scopes: &mut TestScopes<'a>,
        spawned: &Spawned,
        context: ExprContext<'a, '_>,
        id: ExprId,
        wanted: Option<(Type, &str)>,
    ) -> Option<(Operand, Type)> {
        self.operand_from(scopes, spawned, context.ast[id].span, |this| match wanted {
            Some((ty, what)) => this.typed(context, id, ty, what),
            None => this.expression(context, id),
        })
    }

    pub(super) fn operand_from(
        &mut self,
        scopes: &mut TestScopes<'a>,
        spawned: &Spawned,
        span: Span,
        lower: impl FnMut(&mut Self) -> Option<NodeId>,
    ) -> Option<(Operand, Type)> {
        let nodes = self.for_each_spawned(scopes, spawned, lower)?;
        let ty = self.ty(nodes[0]);
        if nodes.iter().all(|&node| self.reads(node) == Reads::Nothing) {
            let fold =
                |(&archetype, &node): (&u32, &NodeId)| self.fold_in(archetype as usize, node, span);
            let all: Vec<Constant> = spawned.iter().zip(&nodes).map(fold).collect::<Option<_>>()?;
            if all[1..].iter().all(|it| *it == all[0]) {
                return Some((Operand { span, value: self.computed(all[0]) }, ty));
            }
        }
        scopes.lets += 1;
        let name = format!("#{}", scopes.lets);
        if self.options.tests {
            let place = self.place(span);
            for (&archetype, node) in spawned.iter().zip(nodes) {
                let lets = &mut self.ir.archetypes[self.sharing.body_of(archetype as usize)].lets;
                // Heirs of one body need only one.
                if lets.iter().next_back().is_none_or(|last| last.name != name) {
                    lets.push(ir::Let { name: name.clone(), value: Placed(node, place) });
                }
            }
        }
        Some((Operand { span, value: Computed::Let(name) }, ty))
    }

    /// Brings a name into the scope of the test's expressions, until `variables` is cut back.
    pub(super) fn declare_variable(
        &mut self,
        spawned: &Spawned,
        name: &'a Name,
        ty: Option<Type>,
    ) -> Option<String> {
        let position = self.testing.as_ref()?.variables.len();
        let memory = format!("#variable({position}, {})", ty.map_or("", |ty| self.spell(ty)));
        let slot = ir::Slot {
            name: memory.clone(),
            range: Range::ANY,
            default: crate::lower::constant::initial(ty.unwrap_or(Type::Number)),
            place: self.place(name.span),
        };
        let mut indexes = FxHashMap::default();
        for &archetype in spawned {
            let memories =
                &mut self.ir.archetypes[self.sharing.body_of(archetype as usize)].memories;
            let known = memories.iter().rposition(|it| it.name == memory);
            indexes.insert(archetype, known.unwrap_or(memories.len()) as u32);
            if known.is_none() && self.options.tests {
                memories.push(slot.clone());
            }
        }
        self.mention(name.span, name.span, None);
        self.testing.as_mut()?.variables.push(Variable { name, ty, indexes });
        Some(memory)
    }

    /// The value of such a name, if this is one.
    pub(in crate::lower) fn test_variable(&mut self, name: &Name) -> Option<Option<NodeId>> {
        let variable = self.testing.as_ref()?.variable(name)?;
        let declared = variable.name.span;
        let index = self.own.owner.and_then(|(owner, _)| variable.indexes.get(&owner).copied());
        let node =
            index.zip(variable.ty).map(|(index, ty)| self.node(Op::Memory(index), ty, name.span));
        self.refer(name.span, declared, node);
        Some(node)
    }

    pub(in crate::lower) fn share(
        &mut self,
        action: &'a Name,
        entry: Option<&'a Name>,
        span: Span,
    ) -> Option<NodeId> {
        if self.testing.is_none() {
            let error =
                Diagnostic::error(Code::OutOfScope, span, "`share` exists only in a `test`");
            return self
                .report
                .fail(error.with_help("for a function of your own, declare `fn share(x) = …`"));
        }
        let found = self.find(action, &ACTION);
        let world = match entry {
            Some(entry) => {
                self.find_entry(entry)?;
                format!("#share({action} in {entry})")
            }
            None => format!("#share({action})"),
        };
        found?;
        let index = self.hidden_world(&world)?;
        let entry = entry.map(|it| it.text.clone());
        self.testing.as_mut()?.read.push(Share { action: action.text.clone(), entry, world });
        Some(self.node(Op::World(index), Type::Number, span))
    }

    /// Checks that the archetype at hand has this entry.
    pub(super) fn find_entry(&mut self, name: &'a Name) -> Option<()> {
        let group = self.find_index(name, &ENTRY)?;
        let (index, owner) = self.own.owner?;
        if self.ir.archetypes[self.sharing.body_of(index as usize)].entries.contains(&group) {
            return Some(());
        }
        let message = format!("`{name}` is a group of `{owner}`, but not an entry");
        let error = Diagnostic::error(Code::WrongKind, name.span, message);
        self.report.fail(error.with_help("write `decide` before the group"))
    }

    /// The index of a world value that the runner keeps current.
    pub(super) fn hidden_world(&mut self, name: &str) -> Option<u32> {
        let testing = self.testing.as_mut()?;
        let index = testing.worlds.entry(name.into()).or_insert_with(|| {
            let default = Constant::Number(0.0);
            self.ir.worlds.push(ir::Slot {
                name: name.into(),
                range: Range::ANY,
                default,
                place: testing.place,
            });
            self.ir.worlds.len() as u32 - 1
        });
        Some(*index)
    }

    pub(super) fn computed(&self, constant: Constant) -> Computed {
        match constant {
            Constant::Number(number) => Computed::Number(number),
            Constant::Bool(truth) => Computed::Bool(truth),
            Constant::Point(x, y, z) => Computed::Point([x, y, z]),
            Constant::Nothing(_) => Computed::Nothing,
            Constant::Variant(of, index) => {
                let of = &self.ir.enums[of as usize];
                let variant = of.variants.get(index as usize).map_or("", String::as_str);
                Computed::Variant(format!("{}.{variant}", of.name))
            }
        }
    }
}
