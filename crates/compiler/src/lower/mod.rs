//! Resolves names, checks types and writes the IR, in one walk.
//!
//! A step that fails reports its error and gives `None`; whatever receives a `None` says nothing
//! more, so no error merely follows from another. After any error the IR is incomplete.

mod action_call;
mod archetype;
mod builtin;
mod call;
mod constant;
mod context;
mod definition;
mod docs;
mod expression;
mod group;
mod motive;
mod names;
mod program;
mod rain;
mod reaction;
mod script;
mod statement;
mod types;
mod units;
mod value;
mod window;

pub(crate) use builtin::{BUILTINS, Builtin};
pub(crate) use rain::Rain;

use crate::compilation::Options;
use crate::diagnostic::{Code, Diagnostic, FileId, Span};
use crate::inherit::Family;
use crate::report::Report;
use crate::resolution::Resolution;
use crate::script::Script;
use crate::source::Sources;
use crate::workspace::Loaded;
use names::Names;
use program::Vocabulary;
use rustc_hash::{FxHashMap, FxHashSet};
use temperament_runtime::ir::{self, Ir, NodeId, Op, PlaceId, Type};

pub(crate) struct Lowered {
    pub ir: Ir,
    pub resolution: Resolution,
    pub scripts: Vec<Script>,
    pub errors: Vec<Diagnostic>,
    /// Each archetype's rain, for `show`.
    pub rain: Vec<Rain>,
}

pub(crate) fn lower(loaded: &Loaded, options: Options) -> Lowered {
    let asts = loaded.asts();
    let mut lowering = Lowering::new(loaded, options);
    lowering.program.gaps.is_open = loaded.is_partial;
    lowering.top_level(&asts);

    let family = Family::new(&asts, &lowering.program.gaps, &mut lowering.report);
    let wants_tests = options.tests || options.lints || options.references;
    let tests = if wants_tests { loaded.tests() } else { Vec::new() };
    let spawned = script::spawned_names(&tests);
    let mut scopes = FxHashMap::default();
    let mut rain = vec![Rain::default(); family.all.len()];
    lowering.ir.archetypes.resize(family.all.len(), ir::Archetype::default());
    for &index in &family.order {
        rain[index] = lowering.archetype(&family, index);
        let scope = std::mem::take(&mut lowering.own);
        if spawned.contains(family.all[index].archetype.name.as_str()) {
            scopes.insert(index as u32, scope);
        }
    }
    let ancestors = family.all.iter().map(|it| it.ancestors.iter().map(|&i| i as u32).collect());
    lowering.resolution.ancestors = ancestors.collect();

    if options.references {
        let named = family.all.iter().map(|it| (it.archetype.name.text.clone(), it.span));
        lowering.resolution.archetypes = named.collect();
        lowering.resolution.imports =
            loaded.targets.iter().map(|(span, file)| (*span, *file)).collect();
    }

    lowering.resolution.miscased = loaded.miscased.clone();
    lowering.docs(&asts);
    let scripts = lowering.scripts(&tests, scopes);
    lowering.refuse_unused_numbers();
    let Lowering { ir, resolution, report, .. } = lowering;
    Lowered { ir, resolution, scripts, errors: report.errors, rain }
}

struct Lowering<'a> {
    loaded: &'a Loaded,
    sources: &'a Sources,
    options: Options,
    report: Report<'a>,
    resolution: Resolution,
    ir: Ir,
    /// By `NodeId`.
    facts: Vec<NodeFacts>,
    places: FxHashMap<Span, PlaceId>,
    files: FxHashMap<FileId, u32>,
    /// The top-level names.
    program: Names<'a>,
    vocabulary: Vocabulary<'a>,
    /// The names of the archetype at hand. At top level there are none.
    own: Names<'a>,
    /// The prelude's functions that have been called so far.
    prelude: FxHashMap<&'a str, Option<u32>>,
    sheets: FxHashMap<Span, std::rc::Rc<crate::sheet::Table>>,
    /// How many aggregates have been given a variable.
    aggregates: u32,
    /// The dice of the motive at hand, each with its place in the order of writing.
    dice: Vec<((usize, u32), NodeId)>,
    /// What an explanation shows of the guard at hand.
    shown: Vec<(Span, NodeId)>,
    /// The hidden world values of the test at hand.
    testing: Option<script::Testing>,
    /// Whether the test at hand has been told that it needs a `spawn`.
    lacks_spawn: bool,
    /// Those of the variation's numbers that have found their place.
    varied: FxHashSet<Span>,
}

#[derive(Clone, Copy)]
struct NodeFacts {
    ty: Type,
    reads: Reads,
}

/// The most changeable thing that a node depends on, parameters aside.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reads {
    Nothing,
    Traits,
    State,
}

impl<'a> Lowering<'a> {
    fn new(loaded: &'a Loaded, options: Options) -> Lowering<'a> {
        Lowering {
            loaded,
            sources: &loaded.sources,
            options,
            report: Report::default(),
            resolution: Resolution::default(),
            ir: Ir { version: ir::VERSION, ..Ir::default() },
            facts: Vec::new(),
            places: FxHashMap::default(),
            files: FxHashMap::default(),
            program: Names::default(),
            vocabulary: Vocabulary::default(),
            own: Names::default(),
            prelude: FxHashMap::default(),
            sheets: FxHashMap::default(),
            aggregates: 0,
            dice: Vec::new(),
            shown: Vec::new(),
            testing: None,
            lacks_spawn: false,
            varied: FxHashSet::default(),
        }
    }

    fn node(&mut self, op: Op, ty: Type, span: Span) -> NodeId {
        let reads = |node: &NodeId| self.facts[node.0 as usize].reads;
        let own = match op {
            Op::Trait(_) => Reads::Traits,
            Op::Call(function, _) => reads(&self.ir.functions[function as usize].body),
            Op::Constant(_)
            | Op::Local(_)
            | Op::Coordinate(..)
            | Op::Negate(_)
            | Op::Not(_)
            | Op::Binary(..)
            | Op::If(..)
            | Op::Builtin(..)
            | Op::Curve(..) => Reads::Nothing,
            _ => Reads::State,
        };
        let reads = op.operands().iter().map(reads).fold(own, Reads::max);
        let place = self.place(span);
        self.facts.push(NodeFacts { ty, reads });
        self.ir.nodes.push(ir::Node(op, place));
        NodeId(self.ir.nodes.len() as u32 - 1)
    }

    fn literal(&mut self, constant: ir::Constant, span: Span) -> NodeId {
        self.node(Op::Constant(constant), constant.ty(), span)
    }

    /// The number that the variation puts in place of what is written here.
    fn varied(&mut self, span: Span) -> Option<f64> {
        let number = *self.loaded.variation.numbers.get(&span)?;
        self.varied.insert(span);
        Some(number)
    }

    fn refuse_unused_numbers(&mut self) {
        let mut spans = self.loaded.variation.numbers.keys();
        if let Some(&span) = spans.find(|span| !self.varied.contains(span))
            && self.report.errors.is_empty()
        {
            let is_in_program = self.sources.get(span.file).is_some();
            let span = if is_in_program { span } else { Span::new(self.loaded.root, 0..0) };
            let error = Diagnostic::error(Code::BadValue, span, "there is no number to vary here");
            self.report.add(error.with_help("name a number that the program uses"));
        }
    }

    fn ty(&self, node: NodeId) -> Type {
        self.facts[node.0 as usize].ty
    }

    fn reads(&self, node: NodeId) -> Reads {
        self.facts[node.0 as usize].reads
    }

    fn place(&mut self, span: Span) -> PlaceId {
        *self.places.entry(span).or_insert_with(|| {
            let file = *self.files.entry(span.file).or_insert_with(|| {
                self.ir.files.push(self.loaded.name(span.file));
                self.ir.files.len() as u32 - 1
            });
            let at = self.sources.position(span);
            self.ir.places.push(ir::Place { file, line: at.line, column: at.column });
            self.resolution.spans.push(span);
            PlaceId(self.ir.places.len() as u32 - 1)
        })
    }
}
