//! End-to-end tests: the real binaries, in real git repositories.

#![cfg(test)]

mod demo;
mod drop_in;
mod graph;
mod hook;
mod inventory;
mod lsp;
mod new;
mod reference;
mod schema;
mod skill;
mod support;
mod verify;
mod width;
