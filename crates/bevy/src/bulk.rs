//! Gathers a tick's inputs and senses from the entities into columns, for the world's bulk calls.
//!
//! A bulk call writes to every agent, so it serves only when every agent has been given a value.
//! Otherwise the same values go in one agent at a time.

use std::ops::Range;

use temperament::{Agent, Column, Error, Field, Point, Sense, Value, Var, Variant, World};

#[derive(Default)]
pub(crate) struct Bulk {
    /// One for each declared input, sorted. Unlike a trait, an input is something that all have.
    inputs: Vec<InputColumn>,
    senses: Vec<SenseColumns>,
}

struct InputColumn {
    var: Var,
    given: Vec<Agent>,
    /// By the agents' indexes.
    values: Values,
}

struct SenseColumns {
    sense: Sense,
    given: Vec<Agent>,
    /// By the agents' indexes.
    spans: Vec<Range<usize>>,
    ids: Vec<u64>,
    fields: Vec<(Field, Values)>,
}

/// Values of the type that came first. It keeps its memory from tick to tick.
#[derive(Default)]
enum Values {
    #[default]
    None,
    Numbers(Vec<f64>),
    Bools(Vec<bool>),
    Points(Vec<Point>),
    Variants(Vec<Variant>),
}

impl Bulk {
    pub fn new(world: &World) -> Bulk {
        let declared = world.program().schema().inputs;
        let vars = declared.iter().filter_map(|input| world.var(&input.name).ok());
        let mut inputs: Vec<_> =
            vars.map(|var| InputColumn { var, given: Vec::new(), values: Values::None }).collect();
        inputs.sort_by_key(|input| input.var.to_bits());
        Bulk { inputs, senses: Vec::new() }
    }

    /// False if it has no column for this, so that the caller must write it.
    pub fn set(&mut self, agent: Agent, var: Var, value: Value) -> bool {
        let found = self.inputs.binary_search_by_key(&var.to_bits(), |input| input.var.to_bits());
        let Ok(index) = found else { return false };
        let InputColumn { given, values, .. } = &mut self.inputs[index];
        let is_taken = values.put(agent.index(), value, given.is_empty());
        given.extend(is_taken.then_some(agent));
        is_taken
    }

    /// `values` go item by item. False if they don't fit the columns of the agents before.
    pub fn see(
        &mut self,
        agent: Agent,
        sense: Sense,
        fields: &[Field],
        ids: &[u64],
        values: &[Value],
    ) -> bool {
        let index = self.senses.iter().position(|own| own.sense == sense).unwrap_or_else(|| {
            self.senses.push(SenseColumns::new(sense));
            self.senses.len() - 1
        });
        self.senses[index].add(agent, fields, ids, values)
    }

    /// Writes all that was gathered. One agent's bad value doesn't hold up the others'.
    pub fn write(&mut self, world: &mut World, mut refused: impl FnMut(Agent, &str, &Error)) {
        let everyone = world.agents().count();
        for input in self.inputs.iter_mut().filter(|input| !input.given.is_empty()) {
            for (agent, error) in input.write(world, everyone) {
                refused(agent, world.name(input.var), &error);
            }
            input.given.clear();
        }
        for list in self.senses.iter_mut().filter(|list| !list.given.is_empty()) {
            for (agent, error) in list.write(world, everyone) {
                refused(agent, world.name(list.sense), &error);
            }
            list.given.clear();
            list.ids.clear();
        }
    }
}

impl InputColumn {
    fn write(&self, world: &mut World, everyone: usize) -> Vec<(Agent, Error)> {
        if self.given.len() == everyone
            && let Ok(skipped) = world.set_columns_or_skip(&[(self.var, self.values.all())])
        {
            return skipped;
        }
        let refusal = |agent: &Agent| {
            let value = self.values.get(agent.index())?;
            Some((*agent, world.set(*agent, self.var, value).err()?))
        };
        self.given.iter().filter_map(refusal).collect()
    }
}

impl SenseColumns {
    fn new(sense: Sense) -> SenseColumns {
        SenseColumns {
            sense,
            given: Vec::new(),
            spans: Vec::new(),
            ids: Vec::new(),
            fields: Vec::new(),
        }
    }

    fn add(&mut self, agent: Agent, fields: &[Field], ids: &[u64], values: &[Value]) -> bool {
        let start = self.ids.len();
        if !ids.is_empty() && !self.fields.iter().map(|(field, _)| field).eq(fields) {
            if start > 0 {
                return false;
            }
            self.fields = fields.iter().map(|field| (*field, Values::None)).collect();
        }
        for (place, item) in (start..).zip(values.chunks(fields.len().max(1))) {
            let mut cells = self.fields.iter_mut().zip(item);
            if !cells.all(|((_, column), value)| column.put(place, *value, place == 0)) {
                return false;
            }
        }
        self.ids.extend_from_slice(ids);
        put(&mut self.spans, agent.index(), start..self.ids.len());
        self.given.push(agent);
        true
    }

    fn write(&self, world: &mut World, everyone: usize) -> Vec<(Agent, Error)> {
        let SenseColumns { sense, given, spans, ids, fields } = self;
        let within = |span: Range<usize>| {
            let used = if span.is_empty() { &[][..] } else { fields };
            used.iter().map(move |(field, values)| (*field, values.within(span.clone())))
        };
        let mut columns: Vec<_> = within(0..ids.len()).collect();
        if given.len() == everyone
            && let Ok(skipped) = world.see_all_or_skip(*sense, spans, ids, &columns)
        {
            return skipped;
        }
        let refusal = |agent: &Agent| {
            let span = &spans[agent.index()];
            columns.clear();
            columns.extend(within(span.clone()));
            Some((*agent, world.see_columns(*agent, *sense, &ids[span.clone()], &columns).err()?))
        };
        given.iter().filter_map(refusal).collect()
    }
}

impl Values {
    /// False if it has another type than those before it.
    fn put(&mut self, index: usize, value: Value, is_first: bool) -> bool {
        match (&mut *self, value) {
            (Values::Numbers(all), Value::Number(one)) => put(all, index, one),
            (Values::Bools(all), Value::Bool(one)) => put(all, index, one),
            (Values::Points(all), Value::Point(one)) => put(all, index, one),
            (Values::Variants(all), Value::Variant(one)) => put(all, index, one),
            _ if !is_first => return false,
            (_, Value::Number(one)) => *self = Values::Numbers(vec![one; index + 1]),
            (_, Value::Bool(one)) => *self = Values::Bools(vec![one; index + 1]),
            (_, Value::Point(one)) => *self = Values::Points(vec![one; index + 1]),
            (_, Value::Variant(one)) => *self = Values::Variants(vec![one; index + 1]),
            _ => return false,
        }
        true
    }

    fn get(&self, index: usize) -> Option<Value> {
        Some(match self {
            Values::None => return None,
            Values::Numbers(all) => Value::Number(all[index]),
            Values::Bools(all) => Value::Bool(all[index]),
            Values::Points(all) => Value::Point(all[index]),
            Values::Variants(all) => Value::Variant(all[index]),
        })
    }

    fn all(&self) -> Column<'_> {
        match self {
            Values::None => Column::Numbers(&[]),
            Values::Numbers(all) => Column::Numbers(all),
            Values::Bools(all) => Column::Bools(all),
            Values::Points(all) => Column::Points(all),
            Values::Variants(all) => Column::Variants(all),
        }
    }

    fn within(&self, span: Range<usize>) -> Column<'_> {
        match self {
            Values::None => Column::Numbers(&[]),
            Values::Numbers(all) => Column::Numbers(&all[span]),
            Values::Bools(all) => Column::Bools(&all[span]),
            Values::Points(all) => Column::Points(&all[span]),
            Values::Variants(all) => Column::Variants(&all[span]),
        }
    }
}

/// What pads the gap before it is never read.
fn put<T: Clone>(all: &mut Vec<T>, index: usize, value: T) {
    match all.get_mut(index) {
        Some(place) => *place = value,
        None => all.resize(index + 1, value),
    }
}
