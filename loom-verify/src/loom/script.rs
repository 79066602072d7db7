//! The text that loom hands to `sh -c`.

use std::path::{Path, PathBuf};

use crate::plan::Stage;
use crate::repo::{Reader, paths};
use crate::shell::{Arg, Call};
use crate::source::{Span, Text};

const STAGE_ID: &str = "${STAGE_ID}";
pub(crate) const MANIFESTS: [&str; 6] =
    ["Cargo.toml", "package.json", "go.mod", "pyproject.toml", "pom.xml", "build.gradle"];

pub(crate) fn plain(command: &Text, folder: &str, repo: &Reader<'_>) -> Call {
    Call::new(command.clone(), Some(paths::join(repo.top(), folder)))
}

/// `setup` and the criterion, joined with `&&` and no grouping, with loom's three variables.
pub(crate) fn criterion(stage: &Stage, command: Option<&Text>, repo: &Reader<'_>) -> Call {
    let parts: Vec<&Text> = stage.setup.iter().map(|it| &**it).chain(command).collect();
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
        let project = match &project_roots(folder, repo)[..] {
            [only] => only.display().to_string(),
            _ => Arg::UNKNOWN.into(),
        };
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

/// The folders that `${PROJECT_ROOT}` may stand for: `folder` if it has a manifest, or else its
/// children that have one.
pub(crate) fn project_roots(folder: &Path, repo: &Reader<'_>) -> Vec<PathBuf> {
    if MANIFESTS.iter().any(|name| repo.kind_of(&folder.join(name)).is_file()) {
        return vec![folder.to_path_buf()];
    }
    let manifests = repo.committed_files(folder).filter_map(|path| path.rsplit_once('/'));
    let projects =
        manifests.filter(|(_, name)| MANIFESTS.contains(name)).map(|it| repo.top().join(it.0));
    let mut children: Vec<PathBuf> = projects.filter(|it| it.parent() == Some(folder)).collect();
    children.dedup();
    children
}
