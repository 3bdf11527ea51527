//! A validated program, and its stored form.

use crate::error::{Error, ErrorKind, Limit, Result, damaged, fail, pick};
use crate::format;
use crate::handle::{Kind, Var, normalized};
use crate::ir::{self, Ir};
use crate::layout::{Cell, Vocabulary, distinct};
use crate::limits::MAX_IR_BYTES;
use crate::plan::{Plan, plans};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Behaviour that is ready to run. Cloning it is cheap.
#[derive(Clone)]
pub struct Program(pub(crate) Arc<Compiled>);

pub(crate) struct Compiled {
    pub ir: Ir,
    pub vocabulary: Vocabulary,
    /// One for each archetype, and then the frozen agents'.
    pub plans: Vec<Plan>,
    pub by_name: FxHashMap<String, Archetype>,
    /// Every name that a game can ask for, by its hash. Each world starts from these.
    pub names: Arc<NameTable>,
    /// Where each is in the IR's.
    pub docs: FxHashMap<ir::Documented, usize>,
    pub uses_claims: bool,
    pub sends_messages: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Archetype {
    pub plan: usize,
    /// Which of the plan's heirs it is, or 0 for the plan's own.
    pub heir: usize,
}

pub(crate) type NameTable = FxHashMap<u64, (Kind, Box<str>)>;

impl Program {
    /// Loads the IR that `temperament build` writes. Damaged or newer IR is refused.
    pub fn from_ron(text: &str) -> Result<Program> {
        if text.len() > MAX_IR_BYTES {
            let limit = MAX_IR_BYTES >> 20;
            fail!(Limit::Program, "the IR passes the limit of {limit} MiB on a whole program");
        }
        Program::from_ir(format::from_ron(text, "IR")?)
    }

    /// The IR, as `temperament build` writes it.
    pub fn to_ron(&self) -> String {
        format::to_ron(&self.0.ir, format::layout())
    }

    /// The names of its archetypes.
    pub fn archetypes(&self) -> impl Iterator<Item = &str> {
        // Each table is in the order of declaration, and so are the places across the two.
        let mut bodies = self.0.ir.archetypes.iter().peekable();
        let mut heirs = self.0.ir.heirs.iter().peekable();
        std::iter::from_fn(move || {
            let next = bodies.peek().map(|body| body.place);
            let heir = heirs.next_if(|heir| next.is_none_or(|place| heir.place < place));
            heir.map(|heir| heir.name.as_str()).or_else(|| Some(&bodies.next()?.name))
        })
    }

    #[doc(hidden)]
    pub fn from_ir(mut ir: Ir) -> Result<Program> {
        let (vocabulary, plans) = build(&ir).map_err(|error| error.located(&ir))?;
        ir.version = ir::VERSION;
        let by_name = plans[..ir.archetypes.len()].iter().enumerate().flat_map(|(plan, own)| {
            own.names().enumerate().map(move |(heir, name)| (name.into(), Archetype { plan, heir }))
        });
        let mut names = NameTable::default();
        for (kind, name) in all_names(&ir, &plans) {
            names.entry(kind.hash(name)).or_insert_with(|| (kind, name.into()));
        }
        let sends_messages = ir.messages().next().is_some();
        Ok(Program(Arc::new(Compiled {
            by_name: by_name.collect(),
            names: Arc::new(names),
            uses_claims: plans.iter().any(|plan| plan.uses_claims),
            sends_messages,
            docs: ir.docs.iter().map(|doc| doc.0).zip(0..).collect(),
            ir,
            vocabulary,
            plans,
        })))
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
    format::check_version(ir.version, ir::VERSION)
        .map_err(|cause| Error::new(ErrorKind::BadData, format!("can't read the IR: {cause}")))?;
    if let Some(place) = ir.places.iter().find(|place| place.file as usize >= ir.files.len()) {
        damaged!("it refers to file {}, but has only {}", place.file, ir.files.len());
    }
    for (index, ir::Node(op, _)) in (0..).zip(&ir.nodes) {
        if op.operands().iter().any(|operand| operand.0 >= index) {
            damaged!("node {index} reads itself or a later node, which could be a cycle");
        }
    }
    let names = ir.archetypes.iter().map(|archetype| &archetype.name);
    distinct("archetype", names.chain(ir.heirs.iter().map(|heir| &heir.name)))?;
    let vocabulary = Vocabulary::new(ir)?;
    let mut heirs = vec![Vec::new(); ir.archetypes.len()];
    for (index, heir) in ir.heirs.iter().enumerate() {
        pick(&ir.archetypes, heir.body, "archetype")?;
        heirs[heir.body as usize].push(index);
    }
    let mut plans = plans(ir, &vocabulary, &heirs)?;
    plans.push(Plan::frozen(plans.len())?);
    Ok((vocabulary, plans))
}

impl Compiled {
    pub fn frozen(&self) -> usize {
        self.plans.len() - 1
    }

    pub fn archetype(&self, name: &str) -> Result<Archetype> {
        let name = normalized(name);
        let Some(found) = self.by_name.get(&*name) else {
            let help = crate::text::suggestion(&name, self.by_name.keys().map(String::as_str));
            fail!(ErrorKind::UnknownName, "the program has no archetype named `{name}`{help}");
        };
        Ok(*found)
    }

    /// Where an archetype stores a value, and the column that marks it overwritten.
    #[inline]
    pub fn stored<'a>(&'a self, plan: &'a Plan, var: Var) -> Option<(&'a Cell, Option<u32>)> {
        match self.vocabulary.input_index.get(&var) {
            Some(input) if !plan.frozen => Some((&self.vocabulary.inputs[*input], None)),
            _ => plan.stored(*plan.own.get(&var)?),
        }
    }
}

/// Every name that a game can ask for, some more than once.
fn all_names<'a>(ir: &'a Ir, plans: &'a [Plan]) -> impl Iterator<Item = (Kind, &'a str)> {
    let of = |kind| move |name: &'a String| (kind, name.as_str());
    let own = ir.archetypes.iter().flat_map(|archetype| {
        let ir::Archetype { traits, memories, tanks, item_tanks, lets, .. } = archetype;
        let slots = traits.own_rows().map(|own| &own.slot).chain(memories.own_rows());
        let tanks = tanks.own_rows().chain(item_tanks.own_rows().map(|own| &own.tank));
        (slots.map(|slot| &slot.name))
            .chain(tanks.map(|tank| &tank.name))
            .chain(lets.own_rows().map(|named| &named.name))
    });
    let entries = plans.iter().flat_map(|plan| &plan.entries);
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
