//! NPC behaviour in a small language, hot-reloaded while the game runs.
