//! The calls about one agent, or the whole world.

use std::collections::BTreeMap;

use godot::prelude::*;
use temperament::calls::{Call, Id, Item, Json};
use temperament::{Key, Ticket, Value, World};

use crate::Result;
use crate::convert::{agent, dictionary, entry, value};
use crate::runtime::NpcRuntime;

#[godot_api(secondary)]
impl NpcRuntime {
    /// `values` are there before its tanks start.
    #[func]
    fn spawn(&mut self, archetype: GString, key: i64, values: VarDictionary) -> bool {
        self.done(|world| {
            let values = named(world, &values, "")?;
            apply(
                world,
                Call::Spawn { agent: Id(key as u64), archetype: archetype.to_string(), values },
            )
        })
    }

    #[func]
    fn despawn(&mut self, key: i64) -> bool {
        self.done(|world| Ok(world.despawn(agent(world, key)?)?))
    }

    #[func]
    fn has_agent(&mut self, key: i64) -> bool {
        self.with(|world| Ok(world.agent(Key(key as u64)).is_ok()))
    }

    /// An item memory takes an id, or null.
    #[func]
    fn set_value(&mut self, key: i64, name: GString, given: Variant) -> bool {
        self.done(|world| {
            let (agent, var) = (agent(world, key)?, world.var(&name.to_string())?);
            let value = match (world.get(agent, var), given.get_type()) {
                (Ok(Value::Item(_) | Value::Nothing), VariantType::INT) => {
                    Value::Item(given.to::<i64>() as u64)
                }
                _ => value(world, &given)?,
            };
            Ok(world.set(agent, var, value)?)
        })
    }

    #[func]
    fn get_value(&mut self, key: i64, name: GString) -> Variant {
        self.give(
            |world| Ok(world.get(agent(world, key)?, world.var(&name.to_string())?)?),
            |giver, it| giver.value(it),
        )
    }

    /// A world value, or the dial's `time` or `day`.
    #[func]
    fn set_world(&mut self, name: GString, given: Variant) -> bool {
        self.done(|world| {
            apply(
                world,
                Call::set(None, name.to_string(), Json::from_value(value(world, &given)?, world)),
            )
        })
    }

    #[func]
    fn get_world(&mut self, name: GString) -> Variant {
        let get = |world: &mut World| {
            Ok(match (world.var(&name.to_string()), name.to_string().as_str()) {
                (Err(_), "time") => world.time().into(),
                (Err(_), "day") => world.day().into(),
                (var, _) => world.get_world(var?)?,
            })
        };
        self.give(get, |giver, it| giver.value(it))
    }

    /// Each item is a Dictionary of its `id` and any of its fields.
    #[func]
    fn see(&mut self, key: i64, sense: GString, items: AnyArray) -> bool {
        self.done(|world| {
            let item = |given: Variant| -> Result<Item> {
                let fields = given.try_to::<VarDictionary>().ok();
                let id = fields.as_ref().and_then(|it| it.get("id")?.try_to::<i64>().ok());
                let (id, fields) = id.zip(fields).ok_or_else(|| format!("an item of `{sense}` is a Dictionary with a whole number as its \"id\", not `{given}`"))?;
                Ok(Item { id: Id(id as u64), fields: named(world, &fields, "id")? })
            };
            let items = items.iter_shared().map(item).collect::<Result<_>>()?;
            apply(world, Call::See { agent: Id(key as u64), sense: sense.to_string(), items })
        })
    }

    /// `source` is an id, or null.
    #[func]
    fn emit(&mut self, key: i64, event: GString, amount: f64, source: Variant) -> bool {
        self.done(|world| {
            let (agent, event) = (agent(world, key)?, world.event(&event.to_string())?);
            match source.try_to::<i64>() {
                Ok(id) => Ok(world.emit_by(agent, event, amount, id as u64)?),
                Err(_) if source.is_nil() => Ok(world.emit_amount(agent, event, amount)?),
                Err(_) => Err(format!("a source is an id, not `{source}`").into()),
            }
        })
    }

    #[func]
    fn get_level(&mut self, key: i64, tank: GString, item: i64) -> f64 {
        self.with(|world| {
            Ok(world.level(agent(world, key)?, world.var(&tank.to_string())?, item as u64)?)
        })
    }

    #[func]
    fn set_level(&mut self, key: i64, tank: GString, item: i64, level: f64) -> bool {
        self.done(|world| {
            Ok(world.set_level(
                agent(world, key)?,
                world.var(&tank.to_string())?,
                item as u64,
                level,
            )?)
        })
    }

    #[func]
    fn forget(&mut self, sense: GString, item: i64) -> bool {
        self.done(|world| Ok(world.forget(world.sense(&sense.to_string())?, item as u64)?))
    }

    /// The keys of those that have a claim. Either `sense` or `variant` may be empty.
    #[func]
    fn claims(&mut self, sense: GString, item: i64, variant: GString) -> PackedInt64Array {
        self.with(|world| {
            let sense = (!sense.is_empty()).then(|| world.sense(&sense.to_string())).transpose()?;
            let variant =
                (!variant.is_empty()).then(|| world.variant(&variant.to_string())).transpose()?;
            let holders = world.claims(sense.map(|it| (it, item as u64)), variant)?;
            Ok(holders.iter().map(|it| it.key().0 as i64).collect())
        })
    }

    #[func]
    fn advance(&mut self, seconds: f64) -> bool {
        self.done(|world| Ok(world.advance(seconds)?))
    }

    #[func]
    fn decide(&mut self, key: i64, name: GString) -> VarDictionary {
        self.give(
            |world| Ok(world.decide_in(agent(world, key)?, entry(world, &name)?)?),
            |giver, it| giver.decision(&it),
        )
    }

    /// The choice that stands, with its `motive`, its `age` and any `stage`; or nothing.
    #[func]
    fn current(&mut self, key: i64, name: GString) -> VarDictionary {
        let find = |world: &mut World| {
            let agent = agent(world, key)?;
            Ok((agent, world.current(agent, entry(world, &name)?)?))
        };
        self.give(find, |giver, (agent, current)| {
            let Some(current) = current else { return VarDictionary::new() };
            let mut choice =
                giver.choice(agent, current.steps(), Some(current.ticket), current.score);
            choice.set("motive", current.motive.as_str());
            choice.set("age", current.age);
            if let Some(stage) = &current.stage {
                let after =
                    stage.after.map_or(String::new(), |it| format!("{it:?}").to_lowercase());
                let [index, count] = [stage.index, stage.count].map(|it| (it as i64).to_variant());
                choice.set(
                    "stage",
                    &dictionary([
                        ("index", index),
                        ("count", count),
                        ("after", after.to_variant()),
                    ])
                    .to_variant(),
                );
            }
            choice
        })
    }

    /// False for a stale ticket.
    #[func]
    fn finish(&mut self, key: i64, ticket: i64) -> bool {
        self.with(|world| Ok(world.finish(agent(world, key)?, Ticket(ticket as u64))?))
    }

    #[func]
    fn fail(&mut self, key: i64, ticket: i64) -> bool {
        self.with(|world| Ok(world.fail(agent(world, key)?, Ticket(ticket as u64))?))
    }

    #[func]
    fn explain(&mut self, key: i64, name: GString) -> GString {
        self.with(|world| {
            Ok(GString::from(&world.explain(agent(world, key)?, entry(world, &name)?)?.to_string()))
        })
    }
}

fn apply(world: &mut World, call: Call) -> Result<()> {
    Ok(call.apply(world).map(drop).map_err(|refusal| refusal.error)?)
}

fn named(world: &World, given: &VarDictionary, but: &str) -> Result<BTreeMap<String, Json>> {
    let fields = given.iter_shared().map(|(name, given)| (name.to_string(), given));
    let fields = fields.filter(|(name, _)| name != but);
    fields.map(|(name, given)| Ok((name, Json::from_value(value(world, &given)?, world)))).collect()
}
