//! What the game and every archetype agree on, and how values lie in columns.

use crate::error::{Result, damaged, pick};
use crate::handle::{Action, Event, Field, Sense, Var, Variant};
use crate::ir::{self, Constant, Ir, Range, Type};
use crate::math::{self, confine, truth};
use crate::time;
use crate::value::{Point, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

#[derive(Debug, Default)]
pub struct Vocabulary {
    pub enums: Vec<Arc<Choices>>,
    /// These take the first number columns of every archetype.
    pub inputs: Vec<Cell>,
    pub worlds: Vec<Cell>,
    pub senses: Vec<SensePlan>,
    pub events: Vec<String>,
    pub event_handles: Vec<Event>,
    /// For each event, the sense of its source.
    pub sources: Vec<Option<u32>>,
    pub actions: Vec<Action>,
    /// Ticks in which the dial goes round.
    pub day: u64,
    pub curves: Vec<Arc<[(f64, f64)]>>,
    pub input_index: FxHashMap<Var, usize>,
    pub world_index: FxHashMap<Var, usize>,
    pub sense_index: FxHashMap<Sense, usize>,
    pub event_index: FxHashMap<Event, usize>,
}

/// An enum.
#[derive(Debug, PartialEq)]
pub struct Choices {
    pub name: String,
    pub variants: Vec<String>,
    pub handles: Vec<Variant>,
    positions: FxHashMap<Variant, usize>,
    /// If there are few, the handles and then repeats of the first, to be compared all at once.
    pub few: Option<[Variant; 8]>,
}

/// A stored value: an input, world value, field, trait, tank or memory.
#[derive(Clone, Debug)]
pub struct Cell {
    pub name: String,
    pub ty: Type,
    pub range: Range,
    pub choices: Option<Arc<Choices>>,
    /// An item memory's.
    pub sense: Option<Arc<str>>,
    /// The first of its columns.
    pub column: u32,
    pub default: Parts,
}

/// A value as it is stored. Only a point and an item use more than the first part. An item has its
/// id's two halves, so that every stored number is finite, and then 1 unless it is `nothing`.
pub type Parts = [f64; 3];

#[derive(Debug)]
pub struct SensePlan {
    pub name: String,
    pub fields: Vec<Cell>,
    pub positions: FxHashMap<Field, usize>,
    /// The columns of an item, with its id.
    pub width: u32,
}

impl Vocabulary {
    pub fn new(ir: &Ir) -> Result<Vocabulary> {
        let mut vocabulary = Vocabulary::default();
        distinct("enum", ir.enums.iter().map(|of| &of.name))?;
        for ir::Enum { name, variants } in &ir.enums {
            distinct("variant", variants)?;
            let handles: Vec<Variant> = variants.iter().map(|name| Variant::named(name)).collect();
            let few = |first: &Variant| std::array::from_fn(|at| *handles.get(at).unwrap_or(first));
            let choices = Choices {
                name: name.clone(),
                variants: variants.clone(),
                positions: handles.iter().copied().zip(0..).collect(),
                few: handles.first().filter(|_| handles.len() <= 8).map(few),
                handles,
            };
            vocabulary.enums.push(Arc::new(choices));
        }

        distinct("value", ir.inputs.iter().chain(&ir.worlds).map(|slot| &slot.name))?;
        vocabulary.inputs = vocabulary.cells(ir, &ir.inputs, &mut 0)?;
        vocabulary.worlds = vocabulary.cells(ir, &ir.worlds, &mut 0)?;
        vocabulary.input_index =
            ir.inputs.iter().map(|slot| Var::named(&slot.name)).zip(0..).collect();
        vocabulary.world_index =
            ir.worlds.iter().map(|slot| Var::named(&slot.name)).zip(0..).collect();

        distinct("sense", ir.senses.iter().map(|sense| &sense.name))?;
        for (index, ir::Sense { name, fields }) in ir.senses.iter().enumerate() {
            distinct("field", fields.iter().map(|field| &field.name))?;
            let positions = fields.iter().map(|field| Field::named(&field.name)).zip(0..).collect();
            let mut width = 1;
            let fields = vocabulary.cells(ir, fields, &mut width)?;
            vocabulary.senses.push(SensePlan { name: name.clone(), fields, positions, width });
            vocabulary.sense_index.insert(Sense::named(name), index);
        }

        distinct("event", &ir.events)?;
        vocabulary.events = ir.events.clone();
        vocabulary.event_handles = ir.events.iter().map(|name| Event::named(name)).collect();
        vocabulary.event_index = vocabulary.event_handles.iter().copied().zip(0..).collect();
        vocabulary.sources = vec![None; ir.events.len()];
        for (event, sense) in &ir.sources {
            pick(&ir.events, *event, "event")?;
            pick(&ir.senses, *sense, "sense")?;
            vocabulary.sources[*event as usize] = Some(*sense);
        }
        let day = ir.day.unwrap_or(time::DAY_SECONDS);
        if !(day > 0.0 && day.is_finite()) {
            damaged!("its day lasts {day} seconds");
        }
        vocabulary.day = time::ticks(day).max(1);
        let given =
            ir.inputs.iter().chain(&ir.worlds).chain(ir.senses.iter().flat_map(|it| &it.fields));
        let traits = ir.archetypes.iter().flat_map(|it| it.traits.own_rows()).map(|own| &own.slot);
        if let Some(slot) =
            given.chain(traits).find(|it| matches!(it.default, Constant::Nothing(_)))
        {
            damaged!("`{}` holds an item, which only a memory can", slot.name);
        }

        distinct("action", ir.actions.iter().map(|action| &action.name))?;
        vocabulary.actions = ir.actions.iter().map(|action| Action::named(&action.name)).collect();

        for ir::Curve { name, points } in &ir.curves {
            let finite = points.iter().all(|(x, y)| x.is_finite() && y.is_finite());
            if points.is_empty() || !finite || !points.is_sorted_by(|a, b| a.0 < b.0) {
                damaged!("the points of the curve `{name}` don't rise");
            }
            vocabulary.curves.push(points.as_slice().into());
        }
        Ok(vocabulary)
    }

    /// Lays the slots out from column `next` on.
    pub fn cells(&self, ir: &Ir, slots: &[ir::Slot], next: &mut u32) -> Result<Vec<Cell>> {
        slots.iter().map(|slot| self.cell(ir, slot, next)).collect()
    }

    pub fn cell(&self, ir: &Ir, slot: &ir::Slot, next: &mut u32) -> Result<Cell> {
        let ir::Slot { name, range, default, .. } = slot;
        let (ty, parts) = (default.ty(), constant_parts(ir, *default)?);
        let range = if ty == Type::Number { *range } else { Range::ANY };
        let choices =
            if let Type::Enum(of) = ty { Some(self.enums[of as usize].clone()) } else { None };
        let sense = match ty {
            Type::Item(sense) => Some(ir.senses[sense as usize].name.as_str().into()),
            _ => None,
        };
        let mut cell =
            Cell { name: name.clone(), ty, range, choices, sense, column: *next, default: parts };
        match cell.admit(parts) {
            Some(default) if range.low <= range.high => cell.default = default,
            _ => damaged!("`{name}` has an impossible range or default"),
        }
        *next = cell.columns().end;
        Ok(cell)
    }

    /// Of a value as the graph has it, where an item is its id's bits and then its presence.
    #[inline(always)]
    pub fn decode(&self, ty: Type, parts: Parts) -> Value {
        let choices = if let Type::Enum(of) = ty { self.enums.get(of as usize) } else { None };
        decode(ty, choices, parts)
    }
}

impl Cell {
    #[inline]
    pub fn columns(&self) -> std::ops::Range<u32> {
        self.column
            ..self.column + if matches!(self.ty, Type::Point | Type::Item(_)) { 3 } else { 1 }
    }

    #[inline(always)]
    pub fn clamp(&self, number: f64) -> f64 {
        confine(number, self.range.low, self.range.high)
    }

    /// Clamps a value that the program computed, unless it isn't finite.
    pub fn admit(&self, parts: Parts) -> Option<Parts> {
        let clamped = [self.clamp(parts[0]), parts[1], parts[2]];
        parts.iter().chain(&clamped).all(|part| part.is_finite()).then_some(clamped)
    }

    /// Clamps a value that the game gave, unless it isn't finite or has another type.
    #[inline(always)]
    pub fn encode(&self, value: Value) -> Option<Parts> {
        match (self.ty, value) {
            (Type::Number, Value::Number(x)) if x.is_finite() => Some([self.clamp(x), 0.0, 0.0]),
            (Type::Bool, Value::Bool(holds)) => Some([truth(holds), 0.0, 0.0]),
            (Type::Point, Value::Point(p)) if value.is_finite() => Some([p.x, p.y, p.z]),
            (Type::Enum(_), Value::Variant(variant)) => {
                Some([*self.choices.as_ref()?.positions.get(&variant)? as f64, 0.0, 0.0])
            }
            (Type::Item(_), Value::Item(id)) => {
                Some([math::high_half(id), math::low_half(id), 1.0])
            }
            (Type::Item(_), Value::Nothing) => Some([0.0; 3]),
            _ => None,
        }
    }

    pub fn decode(&self, parts: Parts) -> Value {
        let parts = match (self.ty, parts) {
            (Type::Item(_), [high, low, is_present]) => [math::joined(high, low), is_present, 0.0],
            _ => parts,
        };
        decode(self.ty, self.choices.as_ref(), parts)
    }

    /// Reads its columns, from wherever they are kept.
    #[inline]
    pub fn gather(&self, read: impl Fn(u32) -> f64) -> Parts {
        let mut parts = [0.0; 3];
        parts.iter_mut().zip(self.columns()).for_each(|(part, column)| *part = read(column));
        parts
    }

    /// Whether its columns would mean the same to the other cell.
    pub fn is_stored_like(&self, other: &Cell) -> bool {
        std::mem::discriminant(&self.ty) == std::mem::discriminant(&other.ty)
            && self.choices == other.choices
            && self.sense == other.sense
    }
}

pub fn constant_parts(ir: &Ir, constant: Constant) -> Result<Parts> {
    Ok(match constant {
        Constant::Number(x) => [x, 0.0, 0.0],
        Constant::Bool(holds) => [truth(holds), 0.0, 0.0],
        Constant::Point(x, y, z) => [x, y, z],
        Constant::Nothing(sense) => pick(&ir.senses, sense, "sense").map(|_| [0.0; 3])?,
        Constant::Variant(of, variant) => {
            pick(&pick(&ir.enums, of, "enum")?.variants, variant, "variant")?;
            [variant.into(), 0.0, 0.0]
        }
    })
}

/// State moves by name, so no two things of a kind may share one.
pub fn distinct<'a>(what: &str, names: impl IntoIterator<Item = &'a String>) -> Result<()> {
    let mut seen = FxHashSet::default();
    match names.into_iter().find(|name| !seen.insert(crate::dice::hash(name))) {
        Some(name) => damaged!("it has the {what} `{name}` twice"),
        None => Ok(()),
    }
}

#[inline(always)]
fn decode(ty: Type, choices: Option<&Arc<Choices>>, [x, y, z]: Parts) -> Value {
    // NaN's bits differ between processors.
    let plain = |x: f64| if x.is_nan() { f64::NAN } else { x };
    match ty {
        Type::Number => Value::Number(plain(x)),
        Type::Bool => Value::Bool(x != 0.0),
        Type::Point => Value::Point(Point { x: plain(x), y: plain(y), z: plain(z) }),
        Type::Item(_) if y == 0.0 => Value::Nothing,
        Type::Item(_) => Value::Item(x.to_bits()),
        Type::Enum(_) => {
            let variant = choices.and_then(|choices| choices.handles.get(x as usize));
            Value::Variant(variant.copied().unwrap_or(Variant(0)))
        }
    }
}
