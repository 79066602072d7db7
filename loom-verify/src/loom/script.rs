//! The text that loom hands to `sh -c`.

use std::path::{Path, PathBuf};

use crate::plan::{Stage, Str};
use crate::repo::{Reader, paths};
use crate::shell::{Arg, Call};
use crate::source::{Span, Text};

const STAGE_ID: &str = "${STAGE_ID}";
const MANIFESTS: [&str; 6] =
    ["Cargo.toml", "package.json", "go.mod", "pyproject.toml", "pom.xml", "build.gradle"];

pub(crate) fn plain(command: &Text, folder: &str, repo: &Reader<'_>) -> Call {
    Call::new(command.clone(), Some(paths::join(repo.top(), folder)))
}

/// `setup` and the criterion, joined with `&&` and no grouping, with loom's three variables.
pub(crate) fn criterion(stage: &Stage, command: Option<&Str>, repo: &Reader<'_>) -> Call {
    let parts: Vec<&Str> = stage.setup.iter().chain(command).collect();
    let mut script = Text::empty(parts[0].place());
    for (index, part) in parts.iter().enumerate() {
        if index > 0 {
            script.push_decoded(" && ", part.span_of(Span::empty(0)));
        }
        // A block scalar's last line break would hide all that follows behind a syntax error.
        let length = if index + 1 < parts.len() { part.trim_end().len() } else { part.len() };
        push_with_stage_id(&mut script, &part.slice(Span::new(0, length)), &stage.label);
    }
    let mut call = plain(&script, stage.folder(), repo);
    // loom pastes these in as text. As variables they give the same words wherever the checkout is.
    if let Some(folder) = call.folder.as_deref().filter(|_| script.contains("${")) {
        let project =
            project_root(folder, repo).map_or(Arg::UNKNOWN.into(), |it| it.display().to_string());
        for (name, value) in [("WORKTREE", folder.display().to_string()), ("PROJECT_ROOT", project)]
        {
            if script.contains(&format!("${{{name}}}")) {
                call.environment.set(name, &value);
            }
        }
    }
    call
}

fn push_with_stage_id(script: &mut Text, part: &Text, id: &str) {
    let mut copied = 0;
    for (at, _) in part.match_indices(STAGE_ID) {
        script.push_slice(part, Span::new(copied, at));
        copied = at + STAGE_ID.len();
        script.push_decoded(id, part.span_of(Span::new(at, copied)));
    }
    script.push_slice(part, Span::new(copied, part.len()));
}

/// The folder if it has a manifest, or else its only child that has one.
fn project_root(folder: &Path, repo: &Reader<'_>) -> Option<PathBuf> {
    if MANIFESTS.iter().any(|name| repo.entry(&folder.join(name)).is_file()) {
        return Some(folder.to_path_buf());
    }
    let inside = folder.strip_prefix(repo.top()).ok()?.to_str()?;
    let depth = Path::new(inside).components().count();
    let manifests = repo.listing().ok()?.under(inside).filter_map(|(path, _)| {
        let (child, name) = path.rsplit_once('/')?;
        (MANIFESTS.contains(&name) && child.matches('/').count() == depth).then_some(child)
    });
    let mut children: Vec<&str> = manifests.collect();
    children.dedup();
    (children.len() == 1).then(|| repo.top().join(children[0]))
}
