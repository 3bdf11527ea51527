//! The calls about many agents. An array has a value at each agent's index.

use godot::prelude::*;
use temperament::{Column, Decisions, Point, Value, World};

use crate::Result;
use crate::convert::{agent, entry, flat, solid, value};
use crate::runtime::NpcRuntime;

enum Staged {
    Numbers(PackedFloat64Array),
    Floats(PackedFloat32Array),
    Bools(Vec<bool>),
    Points(Vec<Point>),
    Values(Vec<Value>),
}

#[godot_api(secondary)]
impl NpcRuntime {
    /// Indexes count from 0 in the order of spawning, and a despawned agent's is reused.
    #[func]
    fn index_of(&mut self, key: i64) -> i64 {
        self.with(|world| Ok(Some(agent(world, key)?.index() as i64))).unwrap_or(-1)
    }

    /// A packed array of floats, of vectors, or of bytes for bools; or an Array of any values.
    #[func]
    fn set_column(&mut self, name: GString, values: Variant) -> bool {
        self.done(|world| {
            Ok(world
                .set_column(world.var(&name.to_string())?, Staged::of(world, &values)?.column())?)
        })
    }

    /// `counts` says how many of `ids` are each agent's, and `columns` has an array for each field.
    #[func]
    fn see_all(
        &mut self,
        sense: GString,
        counts: PackedInt32Array,
        ids: PackedInt64Array,
        columns: VarDictionary,
    ) -> bool {
        self.done(|world| {
            let sense = world.sense(&sense.to_string())?;
            let mut spans = Vec::<std::ops::Range<usize>>::new();
            for count in counts.as_slice() {
                let start = spans.last().map_or(0, |it| it.end);
                spans.push(
                    start
                        ..start
                            + usize::try_from(*count)
                                .map_err(|_| format!("a count can't be {count}"))?,
                );
            }
            let stage = |(name, values): (Variant, Variant)| {
                Ok((world.field(sense, &name.to_string())?, Staged::of(world, &values)?))
            };
            let staged = columns.iter_shared().map(stage).collect::<Result<Vec<_>>>()?;
            let columns: Vec<_> = staged.iter().map(|(field, it)| (*field, it.column())).collect();
            let ids: Vec<_> = ids.as_slice().iter().map(|id| *id as u64).collect();
            Ok(world.see_all(sense, &spans, &ids, &columns)?)
        })
    }

    /// By rising key. With `only_news`, just the decisions that changed or ended something.
    #[func]
    fn decide_all(&mut self, name: GString, only_news: bool) -> VarArray {
        self.decide_crowd(
            only_news,
            |world, into| Ok(world.decide_all(entry(world, &name)?, into)?),
        )
    }

    #[func]
    fn decide_some(&mut self, keys: PackedInt64Array, name: GString, only_news: bool) -> VarArray {
        self.decide_crowd(only_news, |world, into| {
            let agents =
                keys.as_slice().iter().map(|key| agent(world, *key)).collect::<Result<Vec<_>>>()?;
            Ok(world.decide_some(&agents, entry(world, &name)?, into)?)
        })
    }
}

impl NpcRuntime {
    fn decide_crowd(
        &mut self,
        only_news: bool,
        decide: impl FnOnce(&mut World, &mut Decisions) -> Result<()>,
    ) -> VarArray {
        let mut decisions = std::mem::take(&mut self.decisions);
        let all = self.give(
            |world| decide(world, &mut decisions).map(|()| &decisions),
            |giver, decisions| {
                decisions
                    .errors()
                    .iter()
                    .for_each(|(agent, error)| godot_error!("agent {}: {error}", agent.key().0));
                let mut wanted: Vec<_> = decisions
                    .iter()
                    .filter(|it| !only_news || it.changed() || !it.ended().is_empty())
                    .collect();
                wanted.sort_by_key(|it| it.agent().key());
                wanted.into_iter().map(|it| giver.decision(&it.into()).to_variant()).collect()
            },
        );
        self.decisions = decisions;
        all
    }
}

impl Staged {
    fn of(world: &World, given: &Variant) -> Result<Staged> {
        Ok(match given.get_type() {
            VariantType::PACKED_FLOAT64_ARRAY => Staged::Numbers(given.to()),
            VariantType::PACKED_FLOAT32_ARRAY => Staged::Floats(given.to()),
            VariantType::PACKED_BYTE_ARRAY => Staged::Bools(
                given.to::<PackedByteArray>().as_slice().iter().map(|it| *it != 0).collect(),
            ),
            VariantType::PACKED_VECTOR2_ARRAY => Staged::Points(
                given.to::<PackedVector2Array>().as_slice().iter().map(|it| flat(*it)).collect(),
            ),
            VariantType::PACKED_VECTOR3_ARRAY => Staged::Points(
                given.to::<PackedVector3Array>().as_slice().iter().map(|it| solid(*it)).collect(),
            ),
            VariantType::ARRAY => Staged::Values(
                given
                    .to::<AnyArray>()
                    .iter_shared()
                    .map(|it| value(world, &it))
                    .collect::<Result<_>>()?,
            ),
            _ => {
                return Err(
                    "a column is an Array, or a packed array of floats, vectors or bytes".into()
                );
            }
        })
    }

    fn column(&self) -> Column<'_> {
        match self {
            Staged::Numbers(all) => Column::Numbers(all.as_slice()),
            Staged::Floats(all) => Column::Floats(all.as_slice()),
            Staged::Bools(all) => Column::Bools(all),
            Staged::Points(all) => Column::Points(all),
            Staged::Values(all) => Column::Values(all),
        }
    }
}
