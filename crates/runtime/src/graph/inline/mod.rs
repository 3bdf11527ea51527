//! Turns the IR's nodes into graph values, checking their types and indexes on the way.

mod operation;

use super::Function::*;
use super::{Binder, Fold, Graph, Read, Val};
use crate::error::{ErrorKind, Limit, Result, damaged, fail, pick};
use crate::ir::{self, Constant, Ir, NodeId, Op, Placed, Type};
use crate::layout::{Cell, Layout, Vocabulary};
use crate::limits::{MAX_NESTING, MAX_NODES};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

/// A value of the language: one graph value, a point's three, or an item's many.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Typed {
    pub ty: Type,
    pub parts: SmallVec<[Val; 4]>,
}

/// The locals of one function call, motive or reaction, and what has been inlined under them.
#[derive(Default)]
pub struct Scope {
    locals: Vec<(u32, Typed)>,
    done: FxHashMap<NodeId, Typed>,
}

/// The archetype whose expressions are being inlined.
pub struct Body<'a> {
    pub vocabulary: &'a Vocabulary,
    pub archetype: &'a ir::Archetype,
    pub layout: Layout,
}

pub struct Inliner<'a> {
    pub graph: Graph,
    /// Without one, only constants can be inlined.
    pub body: Option<Body<'a>>,
    pub situation: Situation,
    /// Each item tank's `rest`.
    pub rests: Vec<Val>,
    ir: &'a Ir,
    lets: FxHashSet<NodeId>,
    calls: usize,
    loops: u32,
}

/// The world as a step sees it. `assume` is applied here, so it costs nothing at run time.
#[derive(Default)]
pub struct Situation {
    numbers: FxHashMap<u32, Val>,
    /// A sense and column, then the id and value of each item whose field was assumed.
    pub(super) fields: FxHashMap<(u32, u32), Vec<(Val, Val)>>,
    lets: FxHashMap<NodeId, Typed>,
    results: FxHashMap<(u32, Vec<Typed>), Typed>,
}

impl Typed {
    pub fn number(value: Val) -> Typed {
        Typed { ty: Type::Number, parts: smallvec![value] }
    }

    pub fn truth(value: Val) -> Typed {
        Typed { ty: Type::Bool, parts: smallvec![value] }
    }

    pub fn point(axes: [Val; 3]) -> Typed {
        Typed { ty: Type::Point, parts: SmallVec::from_slice(&axes) }
    }

    /// Its first part, if it has this type.
    pub fn expect(&self, ty: Type) -> Result<Val> {
        if self.ty != ty {
            damaged!("it has {:?} where {ty:?} belongs", self.ty);
        }
        Ok(self.parts[0])
    }
}

impl Scope {
    pub fn new(locals: impl IntoIterator<Item = Typed>) -> Scope {
        Scope { locals: (0..).zip(locals).collect(), done: FxHashMap::default() }
    }

    pub fn bind(&mut self, local: u32, typed: Typed) {
        self.locals.push((local, typed));
    }

    pub fn get(&self, local: u32) -> Option<&Typed> {
        self.locals.iter().rfind(|own| own.0 == local).map(|own| &own.1)
    }

    /// The same locals, with nothing inlined under them.
    pub fn fresh(&self) -> Scope {
        Scope { locals: self.locals.clone(), done: FxHashMap::default() }
    }
}

impl Situation {
    pub fn assume_number(&mut self, column: u32, value: Val) {
        self.numbers.insert(column, value);
        self.forget();
    }

    pub fn assume_field(&mut self, sense: u32, column: u32, id: Val, value: Val) {
        self.fields.entry((sense, column)).or_default().push((id, value));
        self.forget();
    }

    fn forget(&mut self) {
        self.lets.clear();
        self.results.clear();
    }
}

impl Ir {
    /// The value of a node that reads no state, as the runtime would compute it. The IR need not
    /// be complete.
    pub fn constant(&self, node: NodeId) -> Result<Option<Constant>> {
        let mut inliner = Inliner::new(self, None);
        let typed = match inliner.inline(node, &mut Scope::default()) {
            Err(error) if error.kind() == ErrorKind::UnknownName => return Ok(None),
            other => other?,
        };
        let parts = typed.parts.iter().map(|part| inliner.graph.as_constant(*part));
        let Some(parts) = parts.collect::<Option<SmallVec<[f64; 3]>>>() else { return Ok(None) };
        Ok(match typed.ty {
            Type::Number => Some(Constant::Number(parts[0])),
            Type::Bool => Some(Constant::Bool(parts[0] != 0.0)),
            Type::Point => Some(Constant::Point(parts[0], parts[1], parts[2])),
            Type::Enum(of) => Some(Constant::Variant(of, parts[0] as u32)),
            Type::Item(_) => None,
        })
    }
}

impl<'a> Inliner<'a> {
    pub fn new(ir: &'a Ir, body: Option<Body<'a>>) -> Inliner<'a> {
        let lets = body.iter().flat_map(|body| &body.archetype.lets).map(|named| named.value.0);
        let (lets, situation) = (lets.collect(), Situation::default());
        Inliner {
            graph: Graph::new(),
            body,
            situation,
            rests: Vec::new(),
            ir,
            lets,
            calls: 0,
            loops: 0,
        }
    }

    /// Inlines an expression that may read the scope's locals and no other variable.
    pub fn root(&mut self, Placed(node, place): Placed, scope: &mut Scope) -> Result<Typed> {
        let typed = self.inline(node, scope).map_err(|error| error.at(place))?;
        let binders = |typed: &Typed| -> SmallVec<[Binder; 4]> {
            typed.parts.iter().flat_map(|part| self.graph.info(*part).binders.clone()).collect()
        };
        // Earlier steps' variables come in through `assume`.
        let assumed = !self.situation.numbers.is_empty() || !self.situation.fields.is_empty();
        for binder in binders(&typed) {
            let bound = || scope.locals.iter().any(|(_, local)| binders(local).contains(&binder));
            if self.graph.number(binder) >= FIRST_LOOP || !(assumed || bound()) {
                damaged!("node {} reads a variable outside its scope", node.0);
            }
        }
        Ok(typed)
    }

    /// One of the agent's values, as the current step sees it.
    pub fn cell(&mut self, cell: &Cell) -> Typed {
        let parts = cell.columns().map(|column| match self.situation.numbers.get(&column) {
            Some(assumed) => *assumed,
            None => self.graph.read(Read::Number(column)),
        });
        Typed { ty: cell.ty, parts: parts.collect() }
    }

    /// Whether a motive is current.
    pub fn doing(&mut self, motive: u32) -> Result<Val> {
        let Some(body) = &mut self.body else { return Err(not_constant()) };
        pick(&body.archetype.motives, motive, "motive")?;
        let paths = self.graph.read(Read::Number(body.layout.track(motive)));
        Ok(self.graph.apply(Less, [Graph::ZERO, paths]))
    }

    pub fn spend(&mut self, nodes: usize) -> Result<()> {
        self.graph.effort += nodes;
        // Built-ins and points make several values of one node.
        if self.graph.effort > MAX_NODES || self.graph.len() > 2 * MAX_NODES {
            let name = self
                .body
                .as_ref()
                .map_or("this constant".into(), |body| format!("`{}`", body.archetype.name));
            fail!(Limit::Nodes, "{name} passes the limit of {MAX_NODES} nodes after inlining");
        }
        Ok(())
    }

    pub fn layout(&self) -> Result<&Layout> {
        Ok(&self.body.as_ref().ok_or_else(not_constant)?.layout)
    }

    /// A binder that no enclosing loop has.
    pub(super) fn loop_binder(&mut self, list: u32) -> Binder {
        self.graph.binder(list, FIRST_LOOP + self.loops)
    }

    pub(super) fn body(&self) -> Result<Context<'a>> {
        let body = self.body.as_ref().ok_or_else(not_constant)?;
        Ok(Context { vocabulary: body.vocabulary, archetype: body.archetype })
    }

    // A chain of operators or `let`s may be very long, so only calls and loops recurse.
    fn inline(&mut self, root: NodeId, scope: &mut Scope) -> Result<Typed> {
        let mut pending: SmallVec<[NodeId; 16]> = smallvec![root];
        while let Some(&node) = pending.last() {
            if let Some(known) = self.situation.lets.get(&node) {
                scope.done.insert(node, known.clone());
            }
            if scope.done.contains_key(&node) {
                pending.pop();
                continue;
            }
            let op = &pick(&self.ir.nodes, node.0, "node")?.0;
            let operands = op.operands();
            if operands.iter().any(|operand| *operand >= node) {
                damaged!("node {} reads itself or a later node, which could be a cycle", node.0);
            }
            let mut typed = match *op {
                Op::Aggregate { fold, sense, local, value, filter } => {
                    self.aggregate(fold, sense, local, [value, filter], scope)?
                }
                _ if operands.iter().any(|operand| !scope.done.contains_key(operand)) => {
                    pending.extend(operands.into_iter().rev());
                    continue;
                }
                _ => {
                    let operands = operands.iter().map(|operand| scope.done[operand].clone());
                    let operands: Vec<Typed> = operands.collect();
                    match op {
                        Op::Call(function, _) => self.call(*function, operands, node)?,
                        _ => self.operation(op, &operands, scope)?,
                    }
                }
            };
            self.spend(1)?;
            if let Some(column) = self.body.as_ref().and_then(|body| body.layout.varied.get(&node))
            {
                typed.parts[0] = self.graph.read(Read::Number(*column));
            }
            if self.lets.contains(&node) {
                self.situation.lets.insert(node, typed.clone());
            }
            scope.done.insert(node, typed);
        }
        Ok(scope.done[&root].clone())
    }

    fn call(&mut self, index: u32, arguments: Vec<Typed>, caller: NodeId) -> Result<Typed> {
        let function = pick(&self.ir.functions, index, "function")?;
        if function.body >= caller {
            damaged!("`{}` is called before its body, which could be a cycle", function.name);
        }
        if !arguments.iter().map(|argument| &argument.ty).eq(&function.parameters) {
            damaged!("`{}` is called with the wrong arguments", function.name);
        }
        let call = (index, arguments);
        if let Some(result) = self.situation.results.get(&call) {
            return Ok(result.clone());
        }
        if self.calls == MAX_NESTING {
            fail!(Limit::Nesting, "function calls pass the nesting limit of {MAX_NESTING}");
        }
        self.calls += 1;
        let result = self.inline(function.body, &mut Scope::new(call.1.iter().cloned()))?;
        self.calls -= 1;
        self.situation.results.insert(call, result.clone());
        Ok(result)
    }

    fn aggregate(
        &mut self,
        fold: ir::Fold,
        sense: u32,
        local: u32,
        [value, filter]: [Option<NodeId>; 2],
        scope: &mut Scope,
    ) -> Result<Typed> {
        if self.loops as usize == MAX_NESTING {
            fail!(Limit::Nesting, "loops over senses pass the nesting limit of {MAX_NESTING}");
        }
        pick(&self.body()?.vocabulary.senses, sense, "sense")?;
        let binder = self.loop_binder(sense);
        scope.locals.push((local, self.item(binder)?));
        self.loops += 1;
        let mut part = |node: Option<NodeId>, ty| match node {
            Some(node) => self.inline(node, scope)?.expect(ty),
            None => Ok(Graph::ONE),
        };
        let (value, filter) = (part(value, Type::Number)?, part(filter, Type::Bool)?);
        self.loops -= 1;
        scope.locals.pop();

        let graph = &mut self.graph;
        let over = |graph: &mut Graph, fold: Fold| {
            let nothing = graph.constant(fold.identity());
            let body = graph.apply(Select, [filter, value, nothing]);
            graph.fold(fold, binder, body)
        };
        Ok(match fold {
            ir::Fold::Sum => Typed::number(over(graph, Fold::Sum)),
            ir::Fold::Min => Typed::number(over(graph, Fold::Min)),
            ir::Fold::Max => Typed::number(over(graph, Fold::Max)),
            ir::Fold::ArgMax => self.extreme(Fold::Max, binder, value, filter)?,
            ir::Fold::ArgMin => self.extreme(Fold::Min, binder, value, filter)?,
            ir::Fold::Count => Typed::number(graph.fold(Fold::Sum, binder, filter)),
            ir::Fold::Any => {
                let count = graph.fold(Fold::Sum, binder, filter);
                Typed::truth(graph.apply(Less, [Graph::ZERO, count]))
            }
            ir::Fold::Mean => {
                let count = graph.fold(Fold::Sum, binder, filter);
                let operands = [over(graph, Fold::Sum), graph.apply(Max, [count, Graph::ONE])];
                Typed::number(graph.apply(Divide, operands))
            }
        })
    }
}

/// Aggregates number their binders from here, clear of the motives' variables.
const FIRST_LOOP: u32 = 1 << 16;

#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub vocabulary: &'a Vocabulary,
    archetype: &'a ir::Archetype,
}

fn not_constant() -> crate::Error {
    crate::Error::new(ErrorKind::UnknownName, "this isn't constant".into())
}
