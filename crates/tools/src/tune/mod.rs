//! Finds a change of numbers under which a program's tests pass.
