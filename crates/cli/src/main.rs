//! The `temperament` command.

fn main() {}
