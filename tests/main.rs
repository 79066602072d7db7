//! End-to-end tests: the real binaries, in real git repositories.

#![cfg(test)]

mod support;
mod verify;
