//! Keeps the client's diagnostics up to date, on a thread of its own.
//!
//! It covers the open documents and the workspace's unfinished plans, open or not.
//! It always checks the newest text, so a burst of edits costs one check. It looks at the disk
//! itself, as many clients watch no files, and the others leave out `.git`.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{io, thread};

use tokio::runtime::Handle;
use tower_lsp_server::Client;
use tower_lsp_server::ls_types::{Diagnostic, Uri};

use crate::document::{Document, path_of};
use crate::features::diagnostics;
use crate::saved::SavedPlans;
use crate::workspace::{Snapshot, Workspace};
use crate::{PAUSE_FACTOR, POLL_INTERVAL, STACK_SIZE};

/// A look at the disk that takes no longer than this is made before every check.
const CHEAP_LOOK: Duration = Duration::from_millis(1);

struct Publisher {
    workspace: Arc<Workspace>,
    client: Client,
    runtime: Handle,
    published: BTreeMap<Uri, Published>,
    next_look: Instant,
    saved: SavedPlans,
}

/// What the client shows for a document, and what that rests on.
struct Published {
    document: Arc<Document>,
    snapshot: Option<Snapshot>,
    diagnostics: Vec<Diagnostic>,
}

pub(crate) fn start(
    workspace: Arc<Workspace>,
    changes: Receiver<()>,
    client: Client,
    runtime: Handle,
) -> io::Result<()> {
    let (published, next_look) = (BTreeMap::new(), Instant::now());
    let mut publisher = Publisher {
        workspace,
        client,
        runtime,
        published,
        next_look,
        saved: SavedPlans::default(),
    };
    let run = move || {
        while changes.recv_timeout(POLL_INTERVAL) != Err(RecvTimeoutError::Disconnected) {
            publisher.look_at_the_disk();
            publisher.catch_up();
        }
    };
    thread::Builder::new().stack_size(STACK_SIZE).spawn(run).map(drop)
}

impl Publisher {
    fn look_at_the_disk(&mut self) {
        let start = Instant::now();
        if start >= self.next_look {
            self.workspace.repositories.forget_stale();
            self.next_look = start + start.elapsed().saturating_sub(CHEAP_LOOK) * PAUSE_FACTOR;
        }
    }

    fn catch_up(&mut self) {
        let (open, folders) = self.workspace.read(|state| {
            let folders = state.folders.iter().filter(|_| state.is_initialized);
            (state.documents.clone(), folders.filter_map(path_of).collect::<Vec<PathBuf>>())
        });
        let closed = self.saved.other_than(&open, &folders);
        let mut before = std::mem::take(&mut self.published);
        let is_gone = |uri: &Uri| !open.contains_key(uri) && !closed.contains_key(uri);
        for (uri, _) in before.extract_if(.., |uri, _| is_gone(uri)) {
            self.publish(&uri, &[], None);
        }
        // The open documents come first, since someone is waiting for those.
        for (uri, document) in open.into_iter().chain(closed) {
            let published = self.update(document, before.remove(&uri));
            self.published.insert(uri, published);
        }
    }

    fn update(&self, document: Arc<Document>, before: Option<Published>) -> Published {
        let snapshot = survive(|| self.workspace.snapshot(&document));
        let same_text = match before.filter(|before| Arc::ptr_eq(&before.document, &document)) {
            Some(before) if before.holds_for(snapshot.as_ref().and_then(Option::as_ref)) => {
                return before;
            }
            before => before,
        };
        let check =
            |plan: &Option<Snapshot>| survive(|| plan.iter().flat_map(diagnostics::of).collect());
        let diagnostics = snapshot
            .as_ref()
            .and_then(check)
            .unwrap_or_else(|| vec![diagnostics::internal_fault()]);
        let published = Published { document, snapshot: snapshot.flatten(), diagnostics };
        if same_text.as_ref().is_none_or(|before| before.diagnostics != published.diagnostics) {
            self.publish(
                &published.document.uri, &published.diagnostics, published.document.version,
            );
        }
        if same_text.is_some() && published.document.version.is_some() {
            self.refresh_inlay_hints();
        }
        published
    }

    fn publish(&self, uri: &Uri, diagnostics: &[Diagnostic], version: Option<i32>) {
        self.runtime.block_on(self.client.publish_diagnostics(
            uri.clone(),
            diagnostics.to_vec(),
            version,
        ));
    }

    /// After an edit, the client asks for them unprompted.
    fn refresh_inlay_hints(&self) {
        if self.workspace.read(|state| state.support.refreshes_inlay_hints) {
            let client = self.client.clone();
            self.runtime.spawn(async move { client.inlay_hint_refresh().await });
        }
    }
}

impl Published {
    fn holds_for(&self, snapshot: Option<&Snapshot>) -> bool {
        match (&self.snapshot, snapshot) {
            (Some(old), Some(new)) => old.has_surroundings_of(new),
            (old, new) => old.is_none() && new.is_none(),
        }
    }
}

/// Nothing if `work` panics. The cause is on standard error, which clients keep as a log.
fn survive<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}
