//! A validated program, and its stored form.

use crate::error::{Error, ErrorKind, Result, damaged};
use crate::handle::{Kind, Var};
use crate::ir::{self, Ir};
use crate::layout::{Cell, Vocabulary, distinct};
use crate::plan::Plan;
use crate::stored::{self, Outline};
use rustc_hash::FxHashMap;
use std::sync::{Arc, OnceLock};

/// Behaviour that is ready to run. Cloning it is cheap.
#[derive(Clone)]
pub struct Program(pub(crate) Arc<Compiled>);

pub(crate) struct Compiled {
    pub ir: Ir,
    pub vocabulary: Vocabulary,
    /// One for each archetype, and then the frozen agents'.
    pub plans: Vec<Plan>,
    pub by_name: FxHashMap<String, usize>,
    pub outline: OnceLock<Outline>,
}

impl Program {
    /// Loads the IR that `temperament build` writes. Damaged or newer IR is refused.
    pub fn from_ron(text: &str) -> Result<Program> {
        Program::from_ir(stored::from_ron(text, "IR")?)
    }

    /// The IR, as `temperament build` writes it.
    pub fn to_ron(&self) -> String {
        stored::to_ron(&self.0.ir, 2)
    }

    /// The names of its archetypes.
    pub fn archetypes(&self) -> impl Iterator<Item = &str> {
        self.0.ir.archetypes.iter().map(|archetype| archetype.name.as_str())
    }

    #[doc(hidden)]
    pub fn from_ir(ir: Ir) -> Result<Program> {
        let (vocabulary, plans) = build(&ir).map_err(|error| error.located(&ir))?;
        let by_name =
            ir.archetypes.iter().map(|archetype| archetype.name.clone()).zip(0..).collect();
        Ok(Program(Arc::new(Compiled { ir, vocabulary, plans, by_name, outline: OnceLock::new() })))
    }

    #[doc(hidden)]
    pub fn ir(&self) -> &Ir {
        &self.0.ir
    }

    pub(crate) fn is(&self, other: &Program) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl std::fmt::Debug for Program {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Program ")?;
        f.debug_list().entries(self.archetypes()).finish()
    }
}

fn build(ir: &Ir) -> Result<(Vocabulary, Vec<Plan>)> {
    stored::check_version(ir.version, ir::VERSION)
        .map_err(|cause| Error::new(ErrorKind::BadData, format!("can't read the IR: {cause}")))?;
    if let Some(place) = ir.places.iter().find(|place| place.file as usize >= ir.files.len()) {
        damaged!("it refers to file {}, but has only {}", place.file, ir.files.len());
    }
    for (index, ir::Node(op, _)) in (0..).zip(&ir.nodes) {
        if op.operands().iter().any(|operand| operand.0 >= index) {
            damaged!("node {index} reads itself or a later node, which could be a cycle");
        }
    }
    distinct("archetype", ir.archetypes.iter().map(|archetype| &archetype.name))?;
    let vocabulary = Vocabulary::new(ir)?;
    let plans = ir.archetypes.iter().map(|archetype| {
        Plan::new(ir, &vocabulary, archetype).map_err(|error| error.at(archetype.place))
    });
    let plans = plans.chain([Plan::frozen()]).collect::<Result<_>>()?;
    Ok((vocabulary, plans))
}

impl Compiled {
    pub fn frozen(&self) -> usize {
        self.plans.len() - 1
    }

    /// Where an archetype stores a value, and the column that marks it overwritten.
    #[inline]
    pub fn stored<'a>(&'a self, plan: &'a Plan, var: Var) -> Option<(&'a Cell, Option<u32>)> {
        match self.vocabulary.input_index.get(&var) {
            Some(input) if !plan.frozen => Some((&self.vocabulary.inputs[*input], None)),
            _ => plan.stored(*plan.own.get(&var)?),
        }
    }

    /// Every name that a game can ask for, some more than once.
    pub fn names<'a>(&'a self) -> impl Iterator<Item = (Kind, &'a str)> {
        let ir = &self.ir;
        let of = |kind| move |name: &'a String| (kind, name.as_str());
        let own = ir.archetypes.iter().flat_map(|archetype| {
            let slots = archetype.traits.iter().map(|own| &own.slot).chain(&archetype.memories);
            let tanks = archetype.tanks.iter().map(|tank| &tank.name);
            slots
                .map(|slot| &slot.name)
                .chain(tanks)
                .chain(archetype.lets.iter().map(|named| &named.name))
        });
        let entries = self.plans.iter().flat_map(|plan| &plan.entries);
        (ir.inputs.iter().chain(&ir.worlds).map(|slot| &slot.name).chain(own).map(of(Kind::Var)))
            .chain(ir.events.iter().map(of(Kind::Event)))
            .chain(ir.actions.iter().map(|action| &action.name).map(of(Kind::Action)))
            .chain(ir.senses.iter().map(|sense| &sense.name).map(of(Kind::Sense)))
            .chain(
                ir.senses
                    .iter()
                    .flat_map(|sense| &sense.fields)
                    .map(|field| &field.name)
                    .map(of(Kind::Field)),
            )
            .chain(ir.enums.iter().flat_map(|of| &of.variants).map(of(Kind::Variant)))
            .chain(entries.map(|entry| &entry.name).map(of(Kind::Entry)))
    }
}
