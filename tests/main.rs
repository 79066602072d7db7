//! End-to-end tests: the real binaries, in real git repositories.

#![cfg(test)]

mod drop_in;
mod graph;
mod lsp;
mod reference;
mod schema;
mod support;
mod verify;
