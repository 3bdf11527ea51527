//! The pest grammar of `.npc` files.
