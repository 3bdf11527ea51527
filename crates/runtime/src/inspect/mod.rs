//! What a program declares and what an agent holds, as plain data.
//!
//! | To learn | Call |
//! |---|---|
//! | What the game and the files exchange | [`Program::schema`](crate::Program::schema) |
//! | An archetype's traits, tanks and motives | [`Program::archetype`](crate::Program::archetype) |
//! | An agent's values and senses | [`World::state`](crate::World::state) |
//! | What it is doing | [`World::current`](crate::World::current) |

mod archetype;
mod schema;
mod state;

pub use crate::agent::StageEnd;
pub use archetype::{
    ArchetypeSchema, Computed, EntrySchema, GroupSchema, MemberSchema, MotiveSchema, TankSchema,
};
pub use schema::{ActionSchema, Declared, EnumSchema, Schema, SenseSchema, Type, Variable};
pub use state::{AgentState, Choice, Levels, NamedValue, SenseState, Stage};

pub(crate) use state::state_of;
