//! Heirs that differ from their parents only in numbers are neither flattened nor lowered whole.
//!
//! An archetype that is lowered whole is a *body*, and the places in it where another constant
//! could stand are its *spots*. An heir whose lines all land on spots of its parent's body shares
//! that body. If some don't, as with a valve that the parent lacks, one such heir becomes a body,
//! and later ones with the same extra lines share it. Anything doubtful, and any error, sends an
//! heir another way, so sharing never decides what is legal.

mod body;
mod formula;
mod lines;

use super::names::{Names, Symbol};
use super::{Lowering, Rain};
use crate::diagnostic::Span;
use crate::inherit::{Family, Ordered};
use crate::kind::Set;
use body::Body;
use formula::Formula;
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;
use temperament_runtime::ir::{self, Constant, NodeId, Op, Placed, Type};

/// Archetypes are known here by their index in the family.
#[derive(Default)]
pub(super) struct Sharing<'a> {
    /// Whether each archetype may become a body, so that its constants must be noted.
    may_be_body: Vec<bool>,
    bodies: FxHashMap<usize, Rc<Body<'a>>>,
    heirs: FxHashMap<usize, Rc<Heir<'a>>>,
    /// For each list of several parents, the first body that has them.
    mixtures: FxHashMap<Vec<usize>, usize>,
    /// Heirs that became bodies, each with the numbers that undo what is its own.
    siblings: FxHashMap<Extras<'a>, Heir<'a>>,
    /// What has been spent on heirs that got a base instead of becoming a body for others.
    passed_over: FxHashMap<Extras<'a>, usize>,
    /// Each way in which a `let` is written, but for its numbers.
    shapes: FxHashMap<String, usize>,
    /// Of the archetype at hand, if it may become a body.
    constants: Option<Constants<'a>>,
}

#[derive(Default)]
struct Constants<'a> {
    /// Each is the whole value of one setting, and reads none of the archetype's names. With
    /// the `let` that it belongs to, if any, since a setting that only names that has its node too.
    plain: FxHashMap<NodeId, Option<&'a str>>,
    /// The compiler has used their values, as in a range or a default.
    folded: FxHashSet<NodeId>,
    formulas: FxHashMap<&'a str, Formula>,
}

/// A body, and what stands in place of its numbers.
#[derive(Clone)]
struct Heir<'a> {
    body: usize,
    numbers: Numbers<'a>,
}

type Numbers<'a> = Ordered<Spot<'a>, Number>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Spot<'a> {
    Trait(&'a str),
    Let(&'a str),
    /// A `let`, and one of the numbers in it.
    Within(&'a str, usize),
    /// This and the next two hold a name, and the word of one of its settings.
    Window(&'a str, &'static str),
    Tank(&'a str, &'static str),
    Member(&'a str, &'static str),
    /// An event and a tank.
    Cell(u32, &'a str),
    Part(&'a str, usize),
}

#[derive(Clone)]
struct Number {
    value: Value,
    form: Form,
    /// The name in the line that sets it.
    name: Span,
}

#[derive(Clone)]
enum Value {
    /// With whether its own line gives its type.
    Trait(ir::Trait, bool),
    Node(Placed, Constant),
    /// It says only how a `let` is written.
    Formula,
}

/// What two numbers must have in common for one to stand in for the other.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Form {
    Typed(Type),
    /// With the bits of its range.
    Trait(Type, u64, u64),
    Halflife,
    /// A `let` in game time, which no window may read.
    GameTime(Type),
    Formula(usize),
}

/// The lines of an heir that have no spot to land on.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Extras<'a> {
    /// The one parent's body, or else all the parents.
    base: Vec<usize>,
    /// Each with whether it is a trait that gives its type.
    spots: Vec<(Spot<'a>, Form, bool)>,
}

/// An heir that must become a body, and how those with the same extras start from it.
pub(super) struct Sibling<'a>(Extras<'a>, Heir<'a>);

impl<'a> Sharing<'a> {
    pub fn new(family: &Family<'a>) -> Sharing<'a> {
        let mut may_be_body = vec![false; family.all.len()];
        for (index, relative) in family.all.iter().enumerate() {
            if lines::expressions(relative).is_some() {
                may_be_body[index] = true;
                relative.parents.iter().for_each(|(parent, _)| may_be_body[*parent] = true);
            }
        }
        Sharing { may_be_body, ..Sharing::default() }
    }

    /// What has been spent on those that could have shared this heir's body, if any could.
    pub fn passed_over(
        &mut self,
        family: &Family<'a>,
        index: usize,
        sibling: Option<&Sibling<'a>>,
    ) -> Option<&mut usize> {
        let parents = family.all[index].parent_indexes();
        let extras = match sibling {
            Some(Sibling(extras, _)) => {
                Some(extras.clone()).filter(|it| !self.siblings.contains_key(it))
            }
            None => self
                .starts_mixture(family, index)
                .then_some(Extras { base: parents, spots: Vec::new() }),
        };
        Some(self.passed_over.entry(extras?).or_default())
    }

    /// Whether others with the same several parents have no body yet to read their lines by.
    fn starts_mixture(&self, family: &Family<'a>, index: usize) -> bool {
        let relative = &family.all[index];
        relative.parents.len() > 1
            && !self.mixtures.contains_key(&relative.parent_indexes())
            && lines::expressions(relative).is_some()
    }

    /// The archetype whose tables this one has.
    pub fn body_of(&self, index: usize) -> usize {
        self.heirs.get(&index).map_or(index, |heir| heir.body)
    }
}

impl<'a> Spot<'a> {
    /// The value that a line for this spot declares anew.
    fn declares(self) -> Option<&'a str> {
        match self {
            Spot::Trait(name) | Spot::Let(name) | Spot::Window(name, _) => Some(name),
            Spot::Within(..)
            | Spot::Tank(..)
            | Spot::Member(..)
            | Spot::Cell(..)
            | Spot::Part(..) => None,
        }
    }
}

impl<'a> Lowering<'a> {
    /// Makes an archetype the heir of a body, leaving its names in `self.own`. Failing that, it
    /// may say which others could share this one's.
    pub(super) fn share_body(
        &mut self,
        family: &Family<'a>,
        index: usize,
    ) -> Result<(), Option<Box<Sibling<'a>>>> {
        let references = self.resolution.references.len();
        let mut sibling = None;
        if let Some((base, own)) = self.own_numbers(family, index) {
            let extras = self.extras(family, index, &base, &own);
            if let Some(heir) = self.heir(&base, &own, &extras) {
                self.keep_heir(family, index, heir, &own);
                return Ok(());
            }
            let numbers = &self.sharing.bodies[&base.body].numbers;
            let changed = base.numbers.keys().chain(own.keys());
            let undone = changed.filter_map(|spot| Some((*spot, numbers.get(spot)?.clone())));
            sibling =
                Some(Box::new(Sibling(extras, Heir { body: index, numbers: undone.collect() })));
        }
        self.resolution.references.truncate(references);
        self.own = Names::default();
        Err(sibling)
    }

    /// Lowers an archetype with all that it inherits, leaving its names in `self.own`.
    pub(super) fn lower_whole(
        &mut self,
        family: &Family<'a>,
        index: usize,
        sibling: Option<Box<Sibling<'a>>>,
    ) -> Rain {
        let errors = self.report.errors.len();
        self.sharing.constants = self.sharing.may_be_body[index].then(Constants::default);
        self.report.heir = Some((&family.all[index].archetype.name, family.all[index].span));
        let flat = family.flatten(index, &mut self.report);
        let rain = self.archetype(family, index, &flat, None);
        if self.sharing.may_be_body[index] {
            self.keep_body(family, index, &flat);
        }
        if self.sharing.starts_mixture(family, index) {
            self.sharing.mixtures.insert(family.all[index].parent_indexes(), index);
        }
        if let Some(sibling) = sibling.filter(|_| errors == self.report.errors.len()) {
            self.sharing.siblings.insert(sibling.0, sibling.1);
        }
        self.keep_names(family, index);
        self.sharing.constants = None;
        rain
    }

    /// What an heir starts from, and its own lines, if they are all constants without errors.
    fn own_numbers(
        &mut self,
        family: &Family<'a>,
        index: usize,
    ) -> Option<(Rc<Heir<'a>>, Numbers<'a>)> {
        let relative = &family.all[index];
        let expressions = lines::expressions(relative)?;
        let parents = relative.parent_indexes();
        let whole = |body| Rc::new(Heir { body, numbers: Numbers::default() });
        // With several parents, an earlier heir of theirs serves to read the lines by.
        let base = match parents[..] {
            [parent] => self.sharing.heirs.get(&parent).cloned().unwrap_or_else(|| whole(parent)),
            _ => whole(*self.sharing.mixtures.get(&parents)?),
        };
        let body = self.sharing.bodies.get(&base.body)?.clone();
        self.own = self.names_of(family, index, &base);
        self.sharing.constants = Some(Constants::default());
        let own = self.numeric_lines(family, index, &body, &expressions);
        self.sharing.constants = None;
        // Its warnings and locations are those of the body's formula, which only a large cast is worth.
        let is_formula = |it: &Number| matches!(it.value, Value::Formula);
        let shares_formulas = self.options.shares_always || self.bases.is_large(family, base.body);
        Some((base, own.filter(|own| shares_formulas || !own.values().any(is_formula))?))
    }

    fn extras(
        &self,
        family: &Family<'a>,
        index: usize,
        base: &Heir<'a>,
        own: &Numbers<'a>,
    ) -> Extras<'a> {
        let parents = family.all[index].parent_indexes();
        let body = &self.sharing.bodies[&base.body];
        let extra = own.iter().filter(|(spot, it)| parents.len() > 1 || !body.takes(**spot, it));
        let spots =
            extra.map(|(spot, it)| (*spot, it.form, matches!(it.value, Value::Trait(_, true))));
        let spots = spots.collect();
        Extras { base: if parents.len() > 1 { parents } else { vec![base.body] }, spots }
    }

    fn heir(&self, base: &Heir<'a>, own: &Numbers<'a>, extras: &Extras<'a>) -> Option<Heir<'a>> {
        let mut heir = match (&extras.base[..], &extras.spots[..]) {
            (&[body], []) => Heir { body, numbers: Numbers::default() },
            _ => self.sharing.siblings.get(extras)?.clone(),
        };
        heir.numbers.extend(base.numbers.iter().chain(own).map(|(spot, it)| (*spot, it.clone())));
        let body = &self.sharing.bodies[&heir.body];
        // A window with `from` and `to` leaves nothing of one with `center` and `span`.
        heir.numbers.retain(|spot, it| !matches!(spot, Spot::Window(..)) || body.takes(*spot, it));
        heir.numbers.iter().all(|(spot, it)| body.takes(*spot, it)).then_some(heir)
    }

    fn keep_heir(&mut self, family: &Family<'a>, index: usize, heir: Heir<'a>, own: &Numbers<'a>) {
        let body = &self.sharing.bodies[&heir.body];
        // Inherited lines read the heir's value wherever they read the body's.
        for (spot, number) in own.iter().filter(|(spot, _)| spot.declares().is_some()) {
            if self.resolution.used.contains(&body.numbers[spot].name) {
                self.resolution.used.insert(number.name);
            }
        }
        self.size += heir.numbers.len();
        self.own = self.names_of(family, index, &heir);
        self.sharing.heirs.insert(index, Rc::new(heir));
    }

    fn names_of(&self, family: &Family<'a>, index: usize, heir: &Heir<'a>) -> Names<'a> {
        let body = &self.sharing.bodies[&heir.body].names;
        let mut names = Names::over(body.clone());
        names.owner = Some((index as u32, &family.all[index].archetype.name));
        names.symbols.extend(heir.numbers.iter().filter_map(|(spot, number)| {
            let name = spot.declares()?;
            Some(((Set::Value, name), Symbol { span: number.name, ..body.get(Set::Value, name)? }))
        }));
        names
    }

    /// The value of a node that reads nothing, for an archetype that may have `let`s of its own.
    pub(super) fn fold_in(&mut self, index: usize, node: NodeId, span: Span) -> Option<Constant> {
        let mut lets = Vec::new();
        if let Some(heir) = self.sharing.heirs.get(&index) {
            let body = &self.sharing.bodies[&heir.body];
            for (spot, number) in &heir.numbers {
                if let (
                    Spot::Let(_) | Spot::Within(..),
                    Value::Node(_, own),
                    Value::Node(shared, _),
                ) = (spot, &number.value, &body.numbers[spot].value)
                {
                    lets.push((shared.0, Op::Constant(*own)));
                }
            }
        }
        let mut swap = |ir: &mut ir::Ir| {
            for (node, op) in &mut lets {
                std::mem::swap(&mut ir.nodes[node.0 as usize].0, op);
            }
        };
        swap(&mut self.ir);
        let constant = self.fold(node, span);
        swap(&mut self.ir);
        constant
    }

    /// Moves the heirs from among the IR's archetypes to their own table, and gives each
    /// archetype's new index, which counts on from the one table into the other.
    pub(super) fn separate_heirs(&mut self) -> Vec<u32> {
        let Sharing { heirs, bodies, .. } = &self.sharing;
        let all = std::mem::take(&mut self.ir.archetypes);
        let mut next = [0, (all.len() - heirs.len()) as u32];
        let number = |index| {
            let next = &mut next[usize::from(heirs.contains_key(&index))];
            std::mem::replace(next, *next + 1)
        };
        let indexes: Vec<u32> = (0..all.len()).map(number).collect();
        for (index, mut archetype) in all.into_iter().enumerate() {
            let Some(heir) = heirs.get(&index) else {
                archetype.base = archetype.base.map(|base| indexes[base as usize]);
                self.ir.archetypes.push(archetype);
                continue;
            };
            let body = &bodies[&heir.body];
            let mut traits = Vec::new();
            let mut numbers = Vec::new();
            for (spot, number) in &heir.numbers {
                match (&body.numbers[spot].value, &number.value) {
                    (Value::Node(shared, old), Value::Node(own, new)) if !same(*old, *new) => {
                        numbers.push((shared.0, *own));
                    }
                    (_, Value::Trait(own, _)) => {
                        let symbol = spot.declares().and_then(|it| body.names.get(Set::Value, it));
                        traits.extend(symbol.and_then(Symbol::index).map(|at| (at, own.clone())));
                    }
                    _ => {}
                }
            }
            let ir::Archetype { name, place, .. } = archetype;
            self.ir.heirs.push(ir::Heir { name, place, body: indexes[heir.body], traits, numbers });
        }
        indexes
    }
}

fn same(a: Constant, b: Constant) -> bool {
    match (a, b) {
        (Constant::Number(a), Constant::Number(b)) => a.to_bits() == b.to_bits(),
        _ => a == b,
    }
}
