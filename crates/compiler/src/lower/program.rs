//! The top level: all that the game and the files must agree on.

use super::Lowering;
use super::definition::Definition;
use super::names::{Meaning, Names, SENSE, Symbol};
use crate::diagnostic::{Code, Diagnostic, FileId, Span};
use crate::kind::{Kind, Set};
use crate::syntax::ast::{self, Ast, Declaration, Field, Name, Variable};
use crate::workspace::Loaded;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::hash_map::Entry;
use temperament_runtime::ir::{self, Range, Type};

/// What the IR doesn't keep about the top-level declarations.
#[derive(Default)]
pub struct Vocabulary<'a> {
    /// Each enum that has a variant of this name, with the variant's index and place.
    pub variants: FxHashMap<&'a str, Vec<(u32, u32, Span)>>,
    /// By sense.
    pub fields: Vec<Names<'a>>,
    /// By action. `None` if a parameter has an error.
    pub signatures: Vec<Option<Vec<(Type, Range)>>>,
    /// The names of each function's parameters.
    pub parameters: Vec<Vec<&'a str>>,
    /// The sense of each event that has a source. `None` if that has an error.
    pub sources: FxHashMap<u32, Option<u32>>,
    /// The curves that a unit of game time went into.
    pub game_time_curves: FxHashSet<u32>,
    /// Made when the first rain table needs it.
    pub events: Option<std::rc::Rc<super::rain::Loose<'a>>>,
    /// For each value that an archetype declares, the first that does. Made for the first error.
    declarers: Option<FxHashMap<&'a str, &'a Name>>,
    /// Where each file has declared a name that other files may repeat.
    repeats: FxHashMap<(FileId, Set, &'a str), Span>,
}

/// A declaration that waits for the constants, with the type that it was found to have.
enum Waiting<'a> {
    Stored(Kind, &'a Variable, Option<Type>),
    Field(usize, &'a Variable, Option<Type>),
    Action(&'a ast::Action),
}

impl<'a> Vocabulary<'a> {
    pub fn declarers(&mut self, loaded: &'a Loaded) -> &FxHashMap<&'a str, &'a Name> {
        self.declarers.get_or_insert_with(|| {
            let mut all = FxHashMap::default();
            for line in loaded.asts().into_iter().flat_map(|ast| &ast.declarations).rev() {
                let (name, parts) = match &line.kind {
                    Declaration::Archetype(it) => (&it.name, &it.parts),
                    Declaration::Patch(it) => (&it.name, &it.parts),
                    _ => continue,
                };
                let parts = parts.iter().filter_map(|part| part.kind.declares());
                let values = parts.filter(|(kind, _)| kind.set() == Set::Value);
                all.extend(values.flat_map(|it| it.1).map(|it| (it.as_str(), name)));
            }
            all
        })
    }

    pub fn variant(&self, of: u32, name: &str) -> Option<(u32, Span)> {
        let owners = self.variants.get(name)?;
        let found = owners.binary_search_by_key(&of, |(owner, ..)| *owner).ok()?;
        Some((owners[found].1, owners[found].2))
    }
}

impl<'a> Lowering<'a> {
    /// Names come first, then types, then constants and functions, and last what needs constants.
    pub(super) fn top_level(&mut self, asts: &[&'a Ast]) {
        let declarations = || asts.iter().flat_map(|ast| &ast.declarations).map(|line| &line.kind);
        let mut definitions = Vec::new();
        let mut archetypes = 0;
        for declaration in declarations() {
            let known = definitions.len();
            match declaration {
                Declaration::Const(it) => definitions.push(Definition::Const(it)),
                Declaration::Function(it) => definitions.push(Definition::Function(it)),
                Declaration::Curve(it) => definitions.push(Definition::Curve(it)),
                Declaration::Enum(it) => self.enumeration(it),
                Declaration::Sense(it) => {
                    self.declare(
                        Kind::Sense,
                        &it.name,
                        Meaning::Index(self.ir.senses.len() as u32),
                    );
                    self.ir
                        .senses
                        .push(ir::Sense { name: it.name.text.clone(), fields: Vec::new() });
                }
                Declaration::Input(it) => _ = self.declare_shared(Kind::Input, &it.name),
                Declaration::World(it) => _ = self.declare_shared(Kind::World, &it.name),
                Declaration::Events(all) => all.iter().for_each(|it| self.event(&it.name)),
                Declaration::Actions(all) => {
                    all.iter().for_each(|it| _ = self.declare_shared(Kind::Action, &it.name))
                }
                Declaration::Archetype(it) => {
                    self.declare(Kind::Archetype, &it.name, Meaning::Index(archetypes));
                    archetypes += 1;
                }
                Declaration::Broken(broken) => self.program.gaps.add_broken(broken),
                Declaration::Import(_)
                | Declaration::Patch(_)
                | Declaration::Cast(_)
                | Declaration::DayLasts(_)
                | Declaration::Renamed(..)
                | Declaration::Test(_)
                | Declaration::Scene(_) => {}
            }
            if let Some(definition) = definitions.get(known) {
                self.declare(definition.kind(), definition.name(), Meaning::Pending);
            }
        }

        let mut waiting = Vec::new();
        let mut counts = [0, 0];
        for declaration in declarations() {
            match declaration {
                Declaration::Input(it) => {
                    waiting.push(self.type_stored(Kind::Input, it, &mut counts[0]))
                }
                Declaration::World(it) => {
                    waiting.push(self.type_stored(Kind::World, it, &mut counts[1]))
                }
                Declaration::Sense(sense) => self.type_fields(sense, &mut waiting),
                Declaration::Events(all) => all.iter().for_each(|it| _ = self.event_source(it)),
                Declaration::Actions(actions) => {
                    waiting.extend(actions.iter().map(Waiting::Action))
                }
                _ => {}
            }
        }
        // Game time is measured by the day, so what that reads comes first.
        if let Some((line, id)) = self.day_line(asts) {
            let early;
            (early, definitions) = self.split_by_use(definitions, self.context(line), id);
            self.define(&early);
            self.ir.day = self.day_length(line, id);
        }
        self.define(&definitions);
        for declaration in waiting {
            match declaration {
                Waiting::Stored(kind, variable, ty) => self.stored(kind, variable, ty),
                Waiting::Field(sense, variable, ty) => {
                    let (slot, _) = self.slot(variable, variable.ty.as_ref(), ty);
                    self.ir.senses[sense].fields.push(slot);
                }
                Waiting::Action(action) => self.action(action),
            }
        }
        for declaration in declarations() {
            if let Declaration::Renamed(old, new) = declaration {
                let rename = self.rename(old, new);
                self.ir.renames.extend(rename);
            }
        }
    }

    pub(super) fn declare(&mut self, kind: Kind, name: &'a Name, meaning: Meaning) {
        if let Some(first) = add(&mut self.program, kind, name, meaning) {
            self.report.duplicate_name(name, first);
        }
    }

    /// Declares what each file may declare once, and says whether this is the first of all.
    fn declare_shared(&mut self, kind: Kind, name: &'a Name) -> bool {
        let key = (name.span.file, kind.set(), name.as_str());
        let in_file = *self.vocabulary.repeats.entry(key).or_insert(name.span);
        match self.program.get(kind.set(), name.as_str()) {
            Some(first) if first.kind == kind => {
                self.mention(name.span, first.span, None);
                if in_file != name.span {
                    self.report.duplicate_name(name, in_file);
                }
                false
            }
            first => {
                self.declare(kind, name, Meaning::Pending);
                first.is_none()
            }
        }
    }

    /// The first declaration of this name, if this one repeats it.
    fn repeated(&self, kind: Kind, name: &'a Name) -> Option<Symbol> {
        self.program.get(kind.set(), name.as_str()).filter(|first| first.span != name.span)
    }

    fn differs(&mut self, kind: Kind, name: &'a Name, first: Span) {
        let message = format!("`{name}` is declared differently in another file");
        let error = Diagnostic::error(Code::DuplicateName, name.span, message)
            .with_label(first, "declared here too");
        self.report.add(
            error.with_help("make the two the same, or keep one in a file that both `import`"),
        );
        self.dispute(kind, name);
    }

    fn dispute(&mut self, kind: Kind, name: &'a Name) {
        let symbol = self.program.symbols.entry((kind.set(), name.as_str()));
        symbol.and_modify(|it| it.meaning = Meaning::Disputed);
    }

    fn event(&mut self, name: &'a Name) {
        if self.declare_shared(Kind::Event, name) {
            self.program.settle(Kind::Event, name, Meaning::Index(self.ir.events.len() as u32));
            self.ir.events.push(name.text.clone());
        }
    }

    fn event_source(&mut self, event: &'a ast::Event) -> Option<()> {
        let name = &event.name;
        let source = event.source.as_ref().map(|sense| self.find_index(sense, &SENSE));
        let index = self.peek(name.as_str(), &super::names::EVENT)?.index()?;
        match (self.repeated(Kind::Event, name), source) {
            (None, None) => {}
            (None, Some(sense)) => {
                self.vocabulary.sources.insert(index, sense);
                self.ir.sources.push((index, sense?));
            }
            (Some(first), _) => {
                let known = super::optional(self.vocabulary.sources.get(&index).copied())?;
                if known != super::optional(source)? {
                    self.differs(Kind::Event, name, first.span);
                }
            }
        }
        Some(())
    }

    fn enumeration(&mut self, enumeration: &'a ast::Enum) {
        let name = &enumeration.name;
        let of = self.ir.enums.len() as u32;
        let mut variants = Vec::new();
        for variant in enumeration.variants.iter().map(|line| &line.kind) {
            if let Some((_, first)) = self.vocabulary.variant(of, variant.as_str()) {
                self.report.duplicate_name(variant, first);
                continue;
            }
            let owners = self.vocabulary.variants.entry(variant.as_str()).or_default();
            owners.push((of, variants.len() as u32, variant.span));
            variants.push(variant.text.clone());
        }
        self.declare(Kind::Enum, name, Meaning::Index(of));
        if variants.is_empty() {
            let error = Diagnostic::error(
                Code::MissingSetting,
                name.span,
                format!("`{name}` has no variants"),
            );
            self.report
                .add(error.with_help(format!("list them, as in `enum {name} {{ calm, alert }}`")));
            self.dispute(Kind::Enum, name);
        }
        self.ir.enums.push(ir::Enum { name: name.text.clone(), variants });
    }

    fn type_stored(&mut self, kind: Kind, variable: &'a Variable, count: &mut u32) -> Waiting<'a> {
        let name = &variable.name;
        let ty = self.stored_type(variable.ty.as_ref(), kind);
        match (self.repeated(kind, name), ty) {
            (None, _) => {
                if let Some(ty) = ty {
                    self.program.settle(kind, name, Meaning::Slot(*count, ty));
                }
                *count += 1;
            }
            (Some(Symbol { meaning: Meaning::Slot(_, first), span, .. }), Some(ty))
                if first != ty =>
            {
                self.differs(kind, name, span);
            }
            _ => {}
        }
        Waiting::Stored(kind, variable, ty)
    }

    fn stored(&mut self, kind: Kind, variable: &'a Variable, ty: Option<Type>) {
        let name = &variable.name;
        let errors = self.report.errors.len();
        let (slot, _) = self.slot(variable, variable.ty.as_ref(), ty);
        let is_sound = ty.is_some() && errors == self.report.errors.len();
        let repeated = self.repeated(kind, name);
        let slots = if kind == Kind::Input { &mut self.ir.inputs } else { &mut self.ir.worlds };
        match repeated {
            None => slots.push(slot),
            Some(first) => {
                let known = first.index().and_then(|index| slots.get(index as usize));
                if is_sound
                    && known.is_some_and(|it| (it.range, it.default) != (slot.range, slot.default))
                {
                    self.differs(kind, name, first.span);
                }
            }
        }
        if !is_sound {
            self.dispute(kind, name);
        }
    }

    fn type_fields(&mut self, sense: &'a ast::Sense, waiting: &mut Vec<Waiting<'a>>) {
        let mut fields = Names::default();
        let mut count = 0;
        for line in &sense.fields {
            let variable = match &line.kind {
                Field::Variable(variable) => variable,
                Field::Broken(broken) => {
                    broken.names.iter().for_each(|name| fields.gaps.add(Set::Value, name));
                    continue;
                }
            };
            let name = &variable.name;
            let ty = self.stored_type(variable.ty.as_ref(), Kind::Field);
            if name.text == "id" {
                let message = "every item has an `id` already, so no field may be named that";
                let error = Diagnostic::error(Code::DuplicateName, name.span, message);
                self.report.add(error.with_help("remove it, or call it something like `kind`"));
            }
            let meaning = ty.map_or(Meaning::Pending, |ty| Meaning::Slot(count, ty));
            if let Some(first) = add(&mut fields, Kind::Field, name, meaning) {
                self.report.duplicate_name(name, first);
            }
            waiting.push(Waiting::Field(self.vocabulary.fields.len(), variable, ty));
            count += 1;
        }
        self.vocabulary.fields.push(fields);
    }

    fn action(&mut self, action: &'a ast::Action) {
        let parameter = |ty| self.parameter_type(Some(ty)).zip(Some(self.range_of(Some(ty))));
        let signature: Vec<_> = action.parameters.iter().map(parameter).collect();
        let name = &action.name;
        let signature = signature.into_iter().collect::<Option<Vec<_>>>();
        if let Some(first) = self.repeated(Kind::Action, name) {
            let known =
                first.index().and_then(|index| self.vocabulary.signatures[index as usize].as_ref());
            if known.zip(signature.as_ref()).is_some_and(|(known, this)| known != this) {
                self.differs(Kind::Action, name, first.span);
            }
            return;
        }
        self.program.settle(Kind::Action, name, Meaning::Index(self.ir.actions.len() as u32));
        let parameters = signature.iter().flatten().map(|(ty, _)| *ty).collect();
        self.ir.actions.push(ir::Action { name: name.text.clone(), parameters });
        self.vocabulary.signatures.push(signature);
    }
}

/// Adds a name, or else gives the place of the declaration that has it.
fn add<'a>(names: &mut Names<'a>, kind: Kind, name: &'a Name, meaning: Meaning) -> Option<Span> {
    match names.symbols.entry((kind.set(), name.as_str())) {
        Entry::Vacant(vacant) => {
            vacant.insert(Symbol { span: name.span, kind, meaning });
            None
        }
        Entry::Occupied(mut first) => {
            first.get_mut().meaning = Meaning::Disputed;
            Some(first.get().span)
        }
    }
}
