//! Commands that `sh` cannot run as they are written.

use super::alone;
use crate::analysis::{Analysis, Run};
use crate::edit::{are_apart, replace_within, rewrite};
use crate::plan::Str;
use crate::rules::{Example, Findings, Rule};
use crate::shell::{BashForm, Bashism};
use crate::wording::excerpt;
use crate::{Fix, Span};

pub(super) const NOT_POSIX_SH: Rule = Rule {
    id: "not-posix-sh",
    summary: "A command uses a form that only bash has",
    explanation: "loom runs each command with `sh -c`. On Debian and Ubuntu that is dash, which \
        rejects these forms or reads them as something else. It is a warning because `sh` is bash \
        on some machines. Text given to `bash -c` is left alone. A script of the repository is \
        reported only if its `#!` asks for bash, and `sh` or `.` runs it all the same.",
    bad: Example::stage("acceptance:\n  - source env.sh && make check"),
    good: Example::stage("acceptance:\n  - . ./env.sh && make check"),
    fixable: true,
    check: not_posix_sh,
    ..Rule::WARNING
};

pub(super) const PIPESTATUS: Rule = Rule {
    id: "pipestatus",
    summary: "A command reads `PIPESTATUS`, which `sh` does not have",
    explanation: "Under dash `${PIPESTATUS[0]}` is an error and `$PIPESTATUS` is empty, so the \
        check does not learn how the pipe's first command ended. Inside `bash -c` it is fine.",
    bad: Example::stage("acceptance:\n  - make check | tee log; exit ${PIPESTATUS[0]}"),
    good: Example::stage("acceptance:\n  - bash -o pipefail -c 'make check | tee log'"),
    check: pipestatus,
    ..Rule::WARNING
};

fn pipestatus(analysis: &Analysis<'_>, findings: &mut Findings) {
    for run in analysis.runs() {
        if let Some(read) = run.review.bashisms.iter().find(|it| it.form == BashForm::PipeStatus) {
            findings
                .add(read.place.span, "`sh` has no `PIPESTATUS`, so the pipe's status is lost")
                .help(advice(read.form));
        }
    }
}

/// One finding a string, at its first such form.
fn not_posix_sh(analysis: &Analysis<'_>, findings: &mut Findings) {
    for (run, string) in
        analysis.runs().iter().flat_map(|run| run.strings().map(move |it| (run, it)))
    {
        let uses = uses_in(string, run);
        let Some((first, others)) = uses.split_first() else { continue };
        let form = excerpt(first.place.text());
        let draft = findings
            .add(first.place.span, format!("`{form}` needs bash, but loom runs commands with `sh`"))
            .help(advice(first.form))
            .fix(portable(string, &uses).or_else(|| under_bash(string, run)));
        for other in others {
            draft.related(other.place.clone(), "needs bash too");
        }
    }
    for run in analysis.runs() {
        bash_script(run, analysis, findings);
    }
}

fn bash_script(run: &Run<'_>, analysis: &Analysis<'_>, findings: &mut Findings) -> Option<()> {
    let (trail, bashism) = run.review.bash_script.as_ref()?;
    let (origin, call) = (&trail.first()?.place, &trail.last()?.place);
    let span = if run.hook.is_some() { analysis.plan.span() } else { origin.span };
    let script = analysis.repo.display(bashism.place.file.path());
    let shell = Span::new(origin.span.start, origin.span.start + "sh".len());
    let is_own = run.hook.is_none() && trail.len() == 1 && call.text().starts_with("sh ");
    let draft = findings
        .add(span, format!("`{script}` is a bash script, but `sh` runs it and ignores its `#!`"))
        .help("run it with `bash`")
        .stages(run.stage)
        .unsafe_fix("run it with `bash`", is_own.then(|| run.edit(shell, "bash")).flatten());
    for caller in trail.iter().filter(|caller| caller.place.span != span) {
        draft.related(caller.place.clone(), format!("runs {}", caller.callee));
    }
    draft.related(bashism.place.clone(), "needs bash");
    Some(())
}

fn uses_in<'a>(string: &Str, run: &'a Run<'_>) -> Vec<&'a Bashism> {
    let is_in_it =
        |it: &&Bashism| it.form != BashForm::PipeStatus && string.span.contains(it.place.span);
    let mut uses: Vec<_> = run.review.bashisms.iter().filter(is_in_it).collect();
    uses.sort_by_key(|it| it.place.span);
    uses.dedup_by_key(|it| it.place.span);
    uses
}

fn portable(string: &Str, uses: &[&Bashism]) -> Option<Fix> {
    let edit = |it: &&Bashism| replace_within(string, it.place.span, it.portable.as_deref()?);
    let edits: Vec<_> = uses.iter().map(edit).collect::<Option<_>>()?;
    are_apart(&edits).then(|| Fix::safe("write it in POSIX `sh`", edits))
}

/// Not for `setup`, whose `cd` and `export` must last, nor for what is in a shell of its own.
fn under_bash(string: &Str, run: &Run<'_>) -> Option<Fix> {
    let starts_sh = run.invocations().any(|it| it.is_any(&["sh"]));
    if starts_sh || run.command?.span != string.span {
        return None;
    }
    let command = format!("bash -c {}", shlex::try_quote(string.trim()).ok()?);
    Some(Fix::unsafe_edits("run the command with `bash -c`", [rewrite(string, &command)?]))
}

fn advice(form: BashForm) -> &'static str {
    match form {
        BashForm::DoubleBracket => "use `[ ... ]`, and `case` or `grep` to match a pattern",
        BashForm::ArithmeticCommand => "use `[ ... ]` with `$((...))`",
        BashForm::FunctionKeyword => "write `name() { ...; }`",
        BashForm::ProcessSubstitution => "use a pipe or a temporary file",
        BashForm::HereString => "write `printf '%s\\n' \"$text\" | command`",
        BashForm::RedirectBoth => {
            "write `> file 2>&1`; dash reads `&>` as \"run in the background\""
        }
        BashForm::PipeBoth => "write `2>&1 |`",
        BashForm::Array => "use `set -- a b` and `\"$@\"`",
        BashForm::Append => "write `name=\"${name}more\"`",
        BashForm::Expansion => "use `sed`, `cut` or `tr`",
        BashForm::AnsiQuote | BashForm::EchoEscapes => "use `printf`",
        BashForm::Braces => "spell out each word",
        BashForm::Source => "write `. ./file`",
        BashForm::DoubleEquals => "write `=`",
        BashForm::Pipefail | BashForm::PipeStatus => {
            "run the pipe with `bash -o pipefail -c '...'`"
        }
        BashForm::Keyword | BashForm::Other => "run the command with `bash -c '...'`",
    }
}

pub(super) const SHELL_SYNTAX: Rule = Rule {
    id: "shell-syntax",
    summary: "No shell can parse a command",
    explanation: "The shell stops with a syntax error, whatever the stage has done. The rule also \
        reads substitutions, the text given to `sh -c` and `eval`, and the line that loom makes by \
        joining `setup` and a criterion with `&&`. What bash alone can parse is `not-posix-sh`.",
    bad: Example::stage("acceptance:\n  - if make check; then make docs"),
    good: Example::stage("acceptance:\n  - make check && make docs"),
    check: shell_syntax,
    ..Rule::ERROR
};

fn shell_syntax(analysis: &Analysis<'_>, findings: &mut Findings) {
    for run in analysis.runs().iter().filter(|run| run.review.syntax_error.is_some()) {
        let mut errors =
            run.strings().filter_map(|it| alone(it, run, analysis).syntax_error).peekable();
        if let (None, Some(entry)) = (errors.peek(), run.setup().last()) {
            findings
                .add(entry.span, "`sh` cannot parse `setup` once loom has joined it to a criterion")
                .help("loom puts `&&` after each entry, so wrap one that ends in `&` or `;` in braces");
        }
        for error in errors {
            let is_cut =
                run.string_at(error.place.span).is_some_and(|it| ends_at_comment(it, analysis));
            findings
                .add(error.place.span, format!("`sh` cannot parse this command: {}", error.problem))
                .help(if is_cut { "YAML takes ` #` for a comment, and drops the rest; put the whole command in quotes" } else { "mend it, and try it with `sh -n -c`" });
        }
    }
}

fn ends_at_comment(command: &Str, analysis: &Analysis<'_>) -> bool {
    let (file, end) = (&analysis.plan.file, command.span.end);
    let is_unquoted = file.slice(command.span) == command.as_str();
    is_unquoted && file.slice(Span::new(end, file.line_at(end).end)).trim_start().starts_with('#')
}
