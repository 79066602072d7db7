//! A language server for loom plans.
//!
//! All that it knows of plans comes from `loom-verify`, in byte offsets. This crate adds the
//! protocol: open documents, positions, and when to check again.

mod capabilities;
mod document;
mod features;
mod line_index;
mod publisher;
mod saved;
mod server;
mod transport;
mod workspace;

use std::io::{self, BufReader};
use std::process::ExitCode;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tower_lsp_server::LspService;

use server::Server;

/// The server's name, the source of its diagnostics and the section of its settings.
const NAME: &str = "loom-plan";
/// As much as a main thread has, so that the server takes any plan that `verify` takes.
const STACK_SIZE: usize = 8 << 20;
const REQUESTS_AT_ONCE: usize = 2;
/// How often the disk is looked at for changes.
const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// After a slow look, the pause is this many times as long.
const PAUSE_FACTOR: u32 = 50;

/// Serves one client on standard input and output, until it sends `exit` or closes the input.
pub fn run() -> io::Result<ExitCode> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .max_blocking_threads(REQUESTS_AT_ONCE)
        .thread_stack_size(STACK_SIZE)
        .build()?;
    let (workspace, changes) = workspace::Workspace::new();
    let (service, socket) = LspService::build(|client| Server::new(client, &workspace))
        .custom_method("loom-plan/stageGraph", Server::stage_graph)
        .finish();
    let client = service.inner().client().clone();
    publisher::start(workspace, changes, client, runtime.handle().clone())?;

    let input = BufReader::new(io::stdin());
    let status = runtime.block_on(transport::serve(service, socket, input, io::stdout()));
    // Nobody waits for the requests that are still running.
    runtime.shutdown_background();
    Ok(status)
}

/// A panic in one request must not lock out the later ones.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
