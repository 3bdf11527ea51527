//! Resolves names, checks types and writes the IR, in one walk.
//!
//! A step that fails reports its error and gives `None`; whatever receives a `None` says nothing
//! more, so no error merely follows from another. After any error the IR is incomplete.

mod action_call;
mod archetype;
mod base;
mod builtin;
mod call;
mod claim;
mod constant;
mod context;
mod curve;
mod day;
mod definition;
mod docs;
mod effect;
mod expression;
mod group;
mod heirs;
mod item;
mod job;
mod motive;
mod names;
mod program;
mod rain;
mod reaction;
mod rename;
mod size;
mod tank;
mod test;
mod types;
mod units;
mod value;
mod window;

pub(crate) use builtin::{BUILTINS, Builtin};
pub(crate) use rain::Rain;
pub(crate) use size::too_large;

use crate::compilation::Options;
use crate::diagnostic::{Code, Diagnostic, FileId, Span};
use crate::inherit::Family;
use crate::report::Report;
use crate::resolution::Resolution;
use crate::script::Script;
use crate::source::Sources;
use crate::workspace::Loaded;
use base::Bases;
use heirs::Sharing;
use names::Names;
use program::Vocabulary;
use rustc_hash::{FxHashMap, FxHashSet};
use temperament_runtime::ir::{self, Ir, NodeId, Op, PlaceId, Type};

pub(crate) struct Lowered {
    pub ir: Ir,
    pub resolution: Resolution,
    pub scripts: Vec<Script>,
    pub errors: Vec<Diagnostic>,
    /// Of the archetype that was to be kept whole.
    pub rain: Rain,
}

/// The archetype called `whole` gets tables of its own, even if it could share another's.
pub(crate) fn lower(loaded: &Loaded, options: Options, whole: Option<&str>) -> Lowered {
    let asts = loaded.asts();
    let mut lowering = Lowering::new(loaded, options);
    lowering.program.gaps.is_open = loaded.is_partial;
    lowering.top_level(&asts);

    let family = Family::new(&asts, &lowering.program.gaps, &mut lowering.report);
    let wants_tests = options.tests || options.lints || options.references;
    let tests = if wants_tests { loaded.tests() } else { Vec::new() };
    let scenes = if wants_tests { test::scenes(&asts) } else { Vec::new() };
    let (scopes, rain) = lowering.archetypes(&family, &test::spawned_names(&tests, &scenes), whole);
    lowering.docs(&asts);
    let scripts = scopes.map_or(Vec::new(), |scopes| lowering.scripts(&tests, &scenes, scopes));
    lowering.refuse_unused_numbers();
    lowering.list_archetypes(&family);

    let Lowering { ir, mut resolution, report, .. } = lowering;
    resolution.miscased = loaded.miscased.clone();
    resolution.skipped = loaded.skipped.clone();
    resolution.sheet_warnings.extend(loaded.sheet_warnings.iter().cloned());
    if options.references {
        resolution.imports = loaded.targets.iter().map(|(span, file)| (*span, *file)).collect();
    }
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
    /// What only a test's expressions can read.
    testing: Option<test::Testing<'a>>,
    /// Whether the test at hand has been told that it needs a `spawn`.
    lacks_spawn: bool,
    /// Those of the variation's numbers that have found their place.
    varied: FxHashSet<Span>,
    sharing: Sharing<'a>,
    bases: Bases<'a>,
    /// What the program takes so far beside its nodes, counted in nodes.
    size: usize,
}

#[derive(Clone, Copy)]
struct NodeFacts {
    ty: Type,
    reads: Reads,
    throws_dice: bool,
    /// Whether a unit such as `gh` went into it.
    has_game_time: bool,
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
            sharing: Sharing::default(),
            bases: Bases::default(),
            size: 0,
        }
    }

    /// Gives the names of each spawned archetype, unless the program is too large to finish.
    fn archetypes(
        &mut self,
        family: &Family<'a>,
        spawned: &FxHashSet<&str>,
        whole: Option<&str>,
    ) -> (Option<FxHashMap<u32, Names<'a>>>, Rain) {
        // The places rise in the order of declaration, which is how the runtime lists heirs.
        for name in family.all.iter().map(|it| &it.archetype.name) {
            let place = self.place(name.span);
            self.ir.archetypes.push(ir::Archetype {
                name: name.text.clone(),
                place,
                ..Default::default()
            });
        }
        self.sharing = Sharing::new(family);
        self.bases = Bases::new(family);
        let mut scopes = FxHashMap::default();
        let mut rain = Rain::default();
        for &index in &family.order {
            let name = &family.all[index].archetype.name;
            let is_whole = whole == Some(name.as_str());
            let sibling = if is_whole { Err(None) } else { self.share_body(family, index) };
            if let Err(sibling) = sibling
                && (is_whole || self.lower_over_base(family, index, sibling.as_deref()).is_none())
            {
                self.size += size::DECLARATION + self.bases.size(family, index);
                if self.is_too_large(name.span) {
                    return (None, rain);
                }
                let own = self.lower_whole(family, index, sibling);
                if is_whole {
                    rain = own;
                }
            }
            let scope = std::mem::take(&mut self.own);
            if spawned.contains(name.as_str()) {
                scopes.insert(index as u32, scope);
            }
            if self.is_too_large(name.span) {
                return (None, rain);
            }
        }
        (Some(scopes), rain)
    }

    /// Until now archetypes were numbered as in the family. The resolution numbers them as the IR.
    fn list_archetypes(&mut self, family: &Family<'a>) {
        let indexes = self.separate_heirs();
        let resolution = &mut self.resolution;
        resolution.ancestors = vec![Vec::new(); indexes.len()];
        if self.options.references {
            resolution.archetypes = vec![Default::default(); indexes.len()];
        }
        for (relative, &index) in family.all.iter().zip(&indexes) {
            let ancestors = relative.ancestors.iter().map(|&it| indexes[it]);
            resolution.ancestors[index as usize] = ancestors.collect();
            if let Some(named) = resolution.archetypes.get_mut(index as usize) {
                *named = (relative.archetype.name.text.clone(), relative.span);
            }
        }
        for reference in &mut resolution.references {
            reference.archetype = reference.archetype.map(|it| indexes[it as usize]);
        }
    }

    fn node(&mut self, op: Op, ty: Type, span: Span) -> NodeId {
        let facts = |node: &NodeId| self.facts[node.0 as usize];
        let reads = |node: &NodeId| facts(node).reads;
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
        let operands = op.operands();
        let reads = operands.iter().map(reads).fold(own, Reads::max);
        let throws_dice =
            matches!(op, Op::Die { .. }) || operands.iter().any(|it| facts(it).throws_dice);
        let has_game_time = operands.iter().any(|it| facts(it).has_game_time)
            || matches!(op, Op::Call(it, _) if facts(&self.ir.functions[it as usize].body).has_game_time)
            || matches!(op, Op::Curve(it, _) if self.vocabulary.game_time_curves.contains(&it));
        let place = self.place(span);
        self.facts.push(NodeFacts { ty, reads, throws_dice, has_game_time });
        self.ir.nodes.push(ir::Node(op, place));
        NodeId(self.ir.nodes.len() as u32 - 1)
    }

    fn literal(&mut self, constant: ir::Constant, span: Span) -> NodeId {
        self.node(Op::Constant(constant), constant.ty(), span)
    }

    /// A node of its own, with the value of `original` and all that is known of that.
    fn copy(&mut self, original: NodeId, op: Op, span: Span) -> NodeId {
        let node = self.node(op, self.ty(original), span);
        self.facts[node.0 as usize] = self.facts[original.0 as usize];
        node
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

    fn has_game_time(&self, node: NodeId) -> bool {
        self.facts[node.0 as usize].has_game_time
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

/// Fails only if a part is both written and wrong.
fn optional<T>(part: Option<Option<T>>) -> Option<Option<T>> {
    part.map_or(Some(None), |written| written.map(Some))
}
