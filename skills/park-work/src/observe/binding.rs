//! The input of `bind-repository`, measured, with no credentials in it.

use serde_json::{Value, json};

use super::process::{Process, Read};
use super::survey::Survey;
use super::vcs::Vcs;
use crate::json::Node;
use crate::protocol::binding::{Binding, Registration};
use crate::protocol::id::EpisodeId;
use crate::protocol::remote::Remote;
use crate::protocol::repository::Backend;
use crate::protocol::scalar::Text;

/// The facts for a binding that only the caller knows.
pub(super) struct Episode {
    pub(super) id: EpisodeId,
    pub(super) anchor: Text,
    pub(super) registrations: Vec<Registration>,
}

pub(super) fn input(vcs: &dyn Vcs, survey: &Survey, episode: &Episode) -> Read<Value> {
    survey.position.as_ref().map_err(ToString::to_string)?;
    let root = &survey.root;
    // A URL that cannot be parsed cannot be stripped either, so it is never shown.
    let origin: Remote = vcs.origin()?.parse().map_err(|rule| format!("origin's URL {rule}"))?;

    let mut observations = json!({
        "root": {"command": root.show_root(), "stdout": root.path},
        "remote": {"command": root.remote(), "stdout": origin.without_secrets()},
    });
    if root.backend == Backend::Git {
        for (key, command) in [("git_dir", root.git_dir()), ("common_dir", root.common_dir())] {
            let stdout = Process::new(command.clone()).stdout()?;
            observations[key] = json!({"command": command, "stdout": stdout});
        }
    }
    let registrations = episode.registrations.iter();
    let registrations =
        registrations.map(|entry| json!({"name": entry.name, "url": entry.url.without_secrets()}));

    Ok(json!({
        "selector": {"kind": "bead", "value": episode.anchor},
        "receipt_identity": {
            "episode_id": episode.id,
            "anchor_bead": episode.anchor,
            "repository": survey.repository(),
        },
        "observations": observations,
        "registrations": Vec::from_iter(registrations),
    }))
}

pub(super) fn bind(input: &Value) -> Read<Binding> {
    Binding::bind(&Node::root(input)).map_err(|fault| format!("bind-repository rejects {fault}"))
}
