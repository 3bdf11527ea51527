//! Rain sheets, as people save and damage them.
