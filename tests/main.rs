//! End-to-end tests: the real binaries, in real git repositories.

#![cfg(test)]

mod lsp;
mod schema;
mod support;
mod verify;
