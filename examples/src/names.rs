//! Resolves several of the files' names at once. A list is names with spaces between them.

use temperament::{Field, Result, Sense, Var, World};

pub(crate) fn inputs(world: &World, list: &str) -> Result<Vec<Var>> {
    list.split(' ').map(|name| world.var(name)).collect()
}

pub(crate) fn sense(world: &World, name: &str, fields: &str) -> Result<(Sense, Vec<Field>)> {
    let sense = world.sense(name)?;
    let fields = fields.split(' ').map(|field| world.field(sense, field));
    Ok((sense, fields.collect::<Result<_>>()?))
}
