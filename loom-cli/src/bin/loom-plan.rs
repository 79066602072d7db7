//! The `loom-plan` command.

fn main() {}
