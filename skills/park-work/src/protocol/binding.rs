//! Ties an episode to one checkout of one registered repository.

use serde_json::{Value, json};

use super::SCHEMA_VERSION;
use super::commands::{Argv, BoundRoot};
use super::id::EpisodeId;
use super::macros::keywords;
use super::remote::Remote;
use super::repository::{Backend, Repository};
use super::scalar::{AbsolutePath, Text};
use crate::json::{Fields, FromJson, Node, Result};

/// What a receipt is about.
pub(crate) struct Identity {
    pub(crate) episode_id: EpisodeId,
    pub(crate) anchor_bead: Text,
    pub(crate) repository: Repository,
}

impl FromJson for Identity {
    fn from_json(node: &Node<'_>) -> Result<Self> {
        node.object(|fields| {
            Ok(Self {
                episode_id: fields.read("episode_id")?,
                anchor_bead: fields.read("anchor_bead")?,
                repository: fields.read("repository")?,
            })
        })
    }
}

/// A repository that Rosary knows.
pub(crate) struct Registration {
    pub(crate) name: Text,
    pub(crate) url: Remote,
}

impl Registration {
    fn read(fields: &mut Fields<'_>) -> Result<Self> {
        Ok(Self { name: fields.read("name")?, url: fields.read("url")? })
    }
}

impl FromJson for Registration {
    fn from_json(node: &Node<'_>) -> Result<Self> {
        node.object(Self::read)
    }
}

/// A checkout whose remote is that of exactly one registration.
pub(crate) struct Binding {
    checkout: Checkout,
    registration: Registration,
}

impl Binding {
    /// Reads the input of `bind-repository`.
    pub(crate) fn bind(input: &Node<'_>) -> Result<Self> {
        input.object(|fields| {
            let checkout = Checkout::read(fields)?;
            let listed = fields.node("registrations")?;
            let mut matching: Vec<Registration> = listed.read()?;
            matching.retain(|entry| entry.url.canonical() == checkout.remote.canonical());
            match <[Registration; 1]>::try_from(matching) {
                Ok([registration]) => Ok(Self { checkout, registration }),
                Err(matching) => Err(listed.reject(format_args!(
                    "exactly one entry must have the observed remote, but {} do",
                    matching.len()
                ))),
            }
        })
    }

    pub(crate) fn identity(&self) -> &Identity {
        &self.checkout.identity
    }

    /// The remotes that the binding stores as they were written.
    pub(crate) fn remotes(&self) -> [&Remote; 2] {
        [&self.checkout.remote, &self.registration.url]
    }

    pub(crate) fn to_json(&self) -> Value {
        let mut binding = json!({
            "registration": {
                "name": self.registration.name,
                "url": self.registration.url.written(),
                "canonical_remote": self.registration.url.canonical(),
            },
        });
        for (key, value) in self.checkout.given.iter().cloned().chain(self.checkout.derived()) {
            binding[key] = value;
        }
        binding
    }
}

/// A binding inside a check is derived afresh, and believed only if the two are equal.
impl FromJson for Binding {
    fn from_json(node: &Node<'_>) -> Result<Self> {
        node.object(|fields| {
            let checkout = Checkout::read(fields)?;
            for (key, value) in checkout.derived() {
                fields.fixed(key, value)?;
            }
            let listed = fields.node("registration")?;
            let registration = listed.object(|fields| {
                fields.fixed("canonical_remote", checkout.remote.canonical())?;
                Registration::read(fields)
            })?;
            let matches = registration.url.canonical() == checkout.remote.canonical();
            listed.child("url")?.require(matches, "must be the observed remote")?;
            Ok(Self { checkout, registration })
        })
    }
}

/// The part of a binding that does not depend on Rosary.
struct Checkout {
    identity: Identity,
    remote: Remote,
    git_dirs: Option<GitDirs>,
    /// The input that a binding echoes.
    given: [(&'static str, Value); 3],
}

impl Checkout {
    fn read(fields: &mut Fields<'_>) -> Result<Self> {
        let selector = fields.node("selector")?;
        let receipt_identity = fields.node("receipt_identity")?;
        let observations = fields.node("observations")?;

        let identity: Identity = receipt_identity.read()?;
        check_selector(&selector, &identity)?;
        let root = identity.repository.root();
        let (remote, git_dirs) = observations.object(|seen| {
            let shown = seen.node("root")?;
            let is_root = stdout::<AbsolutePath>(&shown, root.show_root())? == root.path;
            shown.child("stdout")?.require(is_root, "must equal the repository's `path`")?;
            let git_dirs = (root.backend == Backend::Git).then(|| GitDirs::read(seen, &root));
            Ok((stdout(&seen.node("remote")?, root.remote())?, git_dirs.transpose()?))
        })?;

        let given = [
            ("selector", selector.value().clone()),
            ("receipt_identity", receipt_identity.value().clone()),
            ("observations", observations.value().clone()),
        ];
        Ok(Self { identity, remote, git_dirs, given })
    }

    fn derived(&self) -> Vec<(&'static str, Value)> {
        let root = self.identity.repository.root();
        let mut derived = vec![
            ("schema_version", json!(SCHEMA_VERSION)),
            ("backend", json!(root.backend)),
            ("bound_root", json!(root.path)),
            ("canonical_remote", json!(self.remote.canonical())),
            ("commands", json!(root.inspection())),
        ];
        if let Some(GitDirs { own, common }) = &self.git_dirs {
            derived.extend([("git_dir", json!(own)), ("common_dir", json!(common))]);
        }
        derived
    }
}

struct GitDirs {
    own: AbsolutePath,
    common: AbsolutePath,
}

impl GitDirs {
    fn read(observations: &mut Fields<'_>, root: &BoundRoot) -> Result<Self> {
        let git_dir = observations.node("git_dir")?;
        let own: AbsolutePath = stdout(&git_dir, root.git_dir())?;
        let common: AbsolutePath = stdout(&observations.node("common_dir")?, root.common_dir())?;

        let dot_git = format!("{}/.git", root.path.as_str().trim_end_matches('/'));
        let is_ordinary = own == common && own.as_str() == dot_git;
        let is_linked = common.as_str().ends_with("/.git")
            && own.as_str().starts_with(&format!("{common}/worktrees/"));
        git_dir.child("stdout")?.require(
            is_ordinary || is_linked,
            "with `common_dir`, must describe an ordinary checkout (both are ROOT/.git) \
             or a linked worktree (MAIN/.git/worktrees/NAME and MAIN/.git)",
        )?;
        Ok(Self { own, common })
    }
}

keywords! {
    /// What the person named: the anchor bead, or the episode.
    SelectorKind { Bead = "bead", Episode = "episode" }
}

fn check_selector(selector: &Node<'_>, identity: &Identity) -> Result<()> {
    selector.object(|fields| match fields.read("kind")? {
        SelectorKind::Bead => fields.same_as("value", &identity.anchor_bead, "`anchor_bead`"),
        SelectorKind::Episode => fields.same_as("value", &identity.episode_id, "`episode_id`"),
    })
}

/// Reads `{command, stdout}`.
fn stdout<T: FromJson>(observation: &Node<'_>, command: Argv) -> Result<T> {
    observation.object(|fields| {
        fields.fixed("command", command)?;
        fields.read("stdout")
    })
}
