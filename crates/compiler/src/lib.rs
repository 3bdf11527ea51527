//! Turns `.npc` text into a program and diagnostics, without touching the disk.
