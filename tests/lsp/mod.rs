//! `loom-plan lsp`, driven over standard input and output as an editor drives it.

mod actions;
mod connection;
mod diagnostics;
mod editor;
mod features;
mod lifecycle;
mod refresh;

/// A command that needs `proxy.golang.org`.
const FETCH: &str = "go mod download";
/// What it gets where that host is not allowed.
const GAP: &str = "registry-unreachable";
