//! The local hooks that pre-commit runs as they are written.

use crate::repo::{PreCommitHook, Reader};
use crate::shell::Invocation;
use crate::shell::follow::Callee;
use crate::shell::follow::script_text::{UNKNOWN_WORD, append};
use crate::shell::tools::PreCommit;
use crate::source::{Span, Text};

pub(crate) fn pre_commit(invocation: &Invocation, repo: &Reader<'_>) -> Option<Vec<Callee>> {
    let command = PreCommit::read(invocation)?;
    let config = command.config(repo)?;
    let hooks = config.repos.iter().flat_map(|it| &it.hooks).filter(|hook| command.runs(hook));
    let run = |hook: &PreCommitHook| {
        let callee = Callee::new(format!("the hook `{}`", hook.id), script(hook)?, invocation);
        Some(callee.in_folder(repo.top()))
    };
    Some(hooks.filter_map(run).collect())
}

/// Any other language runs its entry from an environment of its own.
fn script(hook: &PreCommitHook) -> Option<Text> {
    let entry = hook.entry.as_ref()?;
    let mut script = Text::empty(entry.place());
    match hook.language.as_deref()?.trim_start_matches("unsupported_") {
        "system" | "unsupported" => {}
        "script" => script.push_decoded("./", entry.span_of(Span::empty(0))),
        _ => return None,
    }
    script.push_slice(entry, Span::new(0, entry.trim_end().len()));
    for arg in &hook.args {
        append(&mut script, &format!(" {}", shlex::try_quote(arg).ok()?));
    }
    if hook.passes_filenames {
        append(&mut script, &format!(" {UNKNOWN_WORD}"));
    }
    Some(script)
}

#[cfg(test)]
mod tests {
    use crate::shell::follow::testing::check;

    const CONFIG: &str = "
default_stages: [commit]
repos:
  - repo: https://example.com/hooks
    hooks: [{id: remote}]
  - repo: local
    hooks:
      - {id: a, language: system, entry: npx a, args: [b c], pass_filenames: false}
      - {id: b, language: script, entry: tools/b.sh}
      - {id: c, language: python, entry: c}
      - {id: d, language: system, entry: d, stages: [commit-msg], pass_filenames: false}
";

    #[test]
    fn the_stage_and_the_id_choose_the_hooks() {
        let both = ["npx a 'b c'", "./tools/b.sh ${UNKNOWN}"];
        check(
            &[(".pre-commit-config.yaml", CONFIG)],
            &[
                ("pre-commit", &both),
                ("pre-commit run --files x y", &both),
                ("python3 -m pre_commit run a -a", &both[..1]),
                ("pre-commit hook-impl --hook-type=commit-msg -- file", &["d"]),
                ("pre-commit install", &[]),
            ],
        );
    }
}
