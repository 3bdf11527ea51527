//! The limits that keep hostile or mistaken input from exhausting a game.

/// Bytes in a source file or in a line of calls.
pub const MAX_SOURCE_BYTES: usize = 16 << 20;
/// Depth of brackets, groups, inheritance, function calls and emitted events.
pub const MAX_NESTING: usize = 128;
/// Operators in one chain.
pub const MAX_CHAIN: usize = 1_000;
/// Nodes in one archetype after inlining.
pub const MAX_NODES: usize = 1_000_000;
/// Nodes in all of a program's archetypes after inlining. Heirs that share a body count it once.
pub const MAX_PROGRAM_NODES: usize = 2_000_000;
/// Rows that an archetype inherits from its base take no memory, and this many count as one node.
pub const INHERITED_PER_NODE: usize = 32;
/// Words, symbols, line ends and sheets' cells in all of a program's files. Memory follows these.
pub const MAX_PROGRAM_TOKENS: usize = 2_000_000;
/// Bytes in all of a program's files.
pub const MAX_PROGRAM_BYTES: usize = 64 << 20;
/// Bytes of built IR.
pub const MAX_IR_BYTES: usize = 128 << 20;
/// The default for nodes evaluated in one agent's decision.
pub const MAX_WORK: u64 = 100_000_000;
/// The default for decisions or steps in one test.
pub const MAX_TEST_STEPS: u64 = 10_000_000;
/// Items out of sight that an item tank can keep.
pub const MAX_KEEP: u32 = 4_096;
/// Messages that one sender may have waiting.
pub const MAX_WAITING: u32 = 1_024;
/// Spots in one packed circle.
pub const MAX_SPOTS: usize = 1_000_000;

pub use crate::time::{TICKS_PER_SECOND, seconds, ticks};
