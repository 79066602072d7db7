//! Checks that no work can make pass.

use std::path::{Path, PathBuf};

use regex_syntax::hir::{Hir, HirKind, Look};

use crate::analysis::{Analysis, FileTest, PlanCommand};
use crate::edit;
use crate::plan::{Ancestry, Stage, StageType, Str, Wiring};
use crate::repo::paths;
use crate::rules::wiring::matches_any;
use crate::rules::{Example, Findings, Rule};
use crate::source::Place;

/// Web frameworks name routes with brackets in files of these kinds.
const ROUTE_EXTENSIONS: &[&str] =
    &["js", "jsx", "ts", "tsx", "vue", "svelte", "astro", "md", "mdx"];
/// What a pattern may well seek on a file's first line.
const FIRST_LINES: &[&str] =
    &["#", "---", "+++", "<", "{", "//", "/*", "\"", "'", "package", "module", "syntax"];

pub(super) const CHECK_CANNOT_PASS: Rule = Rule {
    id: "check-cannot-pass",
    fixable: true,
    summary: "No work can make a glob or a pattern match, or satisfy two checks at once",
    explanation: "loom reads an artifact, and in version 2 a wiring source, as a glob, so `[id]` \
        stands for one letter and never for the folder of that name. It matches a wiring pattern \
        against the whole file, so `^` and `$` mean the file's start and end unless the pattern has \
        `(?m)`; that is a warning where the line could be the first. And an integration-verify stage \
        repeats every earlier wiring check, so no stage in between may have to remove what one \
        looks for.",
    bad: Example::stage(
        "wiring:\n  - {source: src/lib.rs, pattern: '^use crate::cart;$', description: Uses it}",
    ),
    good: Example::stage(
        "wiring:\n  - {source: src/lib.rs, pattern: '(?m)^use crate::cart;$', description: Uses it}",
    ),
    check: check_cannot_pass,
    ..Rule::ERROR
};

fn check_cannot_pass(analysis: &Analysis<'_>, findings: &mut Findings) {
    let plan = analysis.plan;
    for stage in &plan.stages {
        let sources = stage.wiring_sources().filter(|_| !plan.is_version_1());
        for glob in stage.artifacts.iter().chain(sources) {
            brackets(glob, stage, analysis, findings);
        }
        for entry in stage.wiring.iter().filter(|entry| !entry.is_literal) {
            anchors(entry, stage, analysis, findings);
        }
    }
    removals(analysis, findings);
}

fn brackets(glob: &Str, stage: &Stage, analysis: &Analysis<'_>, findings: &mut Findings) {
    let (repo, folder) = (analysis.repo, analysis.folder_of(stage));
    let Some(open) = glob.find('[').filter(|_| !glob.contains("[[]")) else { return };
    let name_end = glob[open..].find('/').map_or(glob.len(), |length| open + length);
    let is_committed = repo.is_committed(&paths::join(&folder, &glob[..name_end])) == Some(true);
    let is_meant_literally = is_committed || glob.split('/').any(is_route_name);
    let is_glob = glob::Pattern::new(glob).is_ok();
    if is_meant_literally && is_glob && repo.committed_matching(&folder, glob).is_empty() {
        let escaped = glob.replace('[', "[[]");
        let message = "loom reads these brackets as a choice of one letter, so it finds no file";
        findings
            .add(glob.span, message)
            .help(format!("write `{escaped}`"))
            .safe_fix("Escape the brackets", edit::rewrite(glob, &escaped))
            .safe_only_if(is_committed);
    }
}

/// `[id]`, `[...slug]` or `[id].tsx`, but not `[a-z]` or `[ab].txt`.
fn is_route_name(name: &str) -> bool {
    let Some((inside, rest)) = name.strip_prefix('[').and_then(|it| it.rsplit_once(']')) else {
        return false;
    };
    let mut words = inside.trim_matches(['[', ']', '.']).split(['-', '_', '=']);
    let is_word = |word: &str| word.len() > 1 && word.bytes().all(|it| it.is_ascii_alphabetic());
    let extension = rest.rsplit_once('.').map(|(_, extension)| extension);
    words.all(is_word)
        && (rest.is_empty() || extension.is_some_and(|it| ROUTE_EXTENSIONS.contains(&it)))
}

fn anchors(
    entry: &Wiring,
    stage: &Stage,
    analysis: &Analysis<'_>,
    findings: &mut Findings,
) -> Option<()> {
    let pattern = entry.pattern.as_ref().filter(|it| it.contains(['^', '$']))?;
    let by_line = format!("(?m){pattern}");
    let (whole, lines) = (regex_syntax::parse(pattern).ok()?, regex_syntax::parse(&by_line).ok()?);
    let (whole_looks, line_looks) = (whole.properties(), lines.properties());
    // `\A` and `\z` say that the file's ends are meant.
    let is_at_start = whole_looks.look_set_prefix().contains(Look::Start)
        && !line_looks.look_set().contains(Look::Start);
    let is_at_end = whole_looks.look_set_suffix().contains(Look::End)
        && !line_looks.look_set().contains(Look::End);
    let may_span_lines =
        pattern.contains("(?s") || pattern.contains(r"\S]") || pattern.contains(r"\n");
    if !(is_at_start || is_at_end) || may_span_lines || whole_looks.minimum_len() == Some(0) {
        return None;
    }
    let files =
        entry.source.as_ref().map(|it| analysis.committed_in(stage, it)).unwrap_or_default();
    let is_on_another_line = matches_any(&by_line, &files, analysis.repo);
    if (is_on_another_line && matches_any(pattern, &files, analysis.repo))
        || (!is_at_end && !is_on_another_line && seeks_a_first_line(&whole))
    {
        return None;
    }
    // Text files end in a line break.
    let is_sure = is_on_another_line || (is_at_end && !pattern.ends_with(r"\s*$"));
    let (anchor, end) = if is_at_end { ('$', "end") } else { ('^', "start") };
    findings
        .add(pattern.span, format!("`{anchor}` matches only at the {end} of the whole file here"))
        .help("start the pattern with `(?m)`, so that it means each line")
        .warning_unless(is_sure)
        .unsafe_fix("Start with `(?m)`", edit::rewrite(pattern, &by_line));
    Some(())
}

fn seeks_a_first_line(pattern: &Hir) -> bool {
    let literal = pattern.kind().subs().iter().find_map(|part| match part.kind() {
        HirKind::Literal(literal) => Some(&literal.0),
        _ => None,
    });
    literal.is_some_and(|text| FIRST_LINES.iter().any(|start| text.starts_with(start.as_bytes())))
}

/// A wiring check that must hold when its own stage ends, and again at integration.
struct WiredFile<'a> {
    stage: &'a Stage,
    entry: &'a Wiring,
    source: &'a Str,
    path: PathBuf,
}

fn removals(analysis: &Analysis<'_>, findings: &mut Findings) {
    let plan = analysis.plan;
    let is_forbidding = |it: &PlanCommand<'_>| {
        let is_negated = FileTest::of(it.invocation).map(|test| test.expected == it.should_fail());
        it.run.review.is_chain
            && !it.moment.is_before_work()
            && is_negated.unwrap_or(it.search.is_some() && it.should_fail())
    };
    let mut commands = analysis.commands().filter(is_forbidding).peekable();
    if commands.peek().is_none() {
        return;
    }
    let pins = plan.stages.iter().flat_map(|stage| stage.wiring.iter().map(move |it| (stage, it)));
    let pins = pins.filter_map(|(stage, entry)| {
        let source = entry.source.as_ref()?;
        Some(WiredFile { stage, entry, source, path: analysis.path_in(stage, source) })
    });
    let mut pins: Vec<WiredFile<'_>> = pins.collect();
    pins.sort_by(|a, b| a.path.cmp(&b.path));
    let ancestry = Ancestry::of(&plan.graph);
    let verifiers = || plan.stages_of(StageType::IntegrationVerify).map(|stage| stage.index);
    let is_verified = plan.graph.ancestors_of(verifiers());
    for command in commands {
        let Some(remover) = command.run.stage else { continue };
        let is_rechecked =
            is_verified[remover.index] || remover.kind == StageType::IntegrationVerify;
        let is_in_force = |pin: &&WiredFile<'_>| {
            pin.stage.index == remover.index
                || (is_rechecked && ancestry.follows(remover.index, pin.stage.index))
        };
        let paths = forbidden_paths(&command);
        let reached = paths.iter().flat_map(|path| below(&pins, path)).filter(is_in_force);
        for pin in reached.filter(|pin| forbids(&command, pin)) {
            report_removal(pin, remover, command.invocation.place.clone(), findings);
        }
    }
}

/// `pins` are sorted by path.
fn below<'p, 'a>(pins: &'p [WiredFile<'a>], path: &Path) -> &'p [WiredFile<'a>] {
    let rest = &pins[pins.partition_point(|pin| pin.path.as_path() < path)..];
    &rest[..rest.partition_point(|pin| pin.path.starts_with(path))]
}

fn forbidden_paths(command: &PlanCommand<'_>) -> Vec<PathBuf> {
    let tested =
        FileTest::of(command.invocation).filter(|it| ["-e", "-f", "-d"].contains(&it.operator));
    let searched = command.search.into_iter().flat_map(|search| &search.paths);
    let args = tested.map(|test| test.path).into_iter().chain(searched);
    args.filter_map(|arg| command.invocation.resolve(arg.exact()?)).collect()
}

/// Whether `command`, which is about the pin's file or a folder above it, fails while the pin holds.
fn forbids(command: &PlanCommand<'_>, pin: &WiredFile<'_>) -> bool {
    let is_the_file = forbidden_paths(command).contains(&pin.path);
    let Some(search) = command.search else {
        let operator = FileTest::of(command.invocation).map(|test| test.operator);
        return operator != Some(if is_the_file { "-d" } else { "-f" });
    };
    let is_found = |text: Vec<u8>| search.line_matcher().is_some_and(|it| it.is_match(&text));
    search.is_unanchored()
        && (is_the_file || search.is_recursive())
        && required_text(pin.entry).is_some_and(is_found)
}

/// The text that a wiring pattern stands for, if it is no more than text.
fn required_text(entry: &Wiring) -> Option<Vec<u8>> {
    let pattern = entry.pattern.as_ref()?;
    if entry.is_literal {
        return Some(pattern.as_bytes().to_vec());
    }
    let HirKind::Literal(literal) = regex_syntax::parse(pattern).ok()?.into_kind() else {
        return None;
    };
    Some(literal.0.into_vec())
}

fn report_removal(pin: &WiredFile<'_>, remover: &Stage, command: Place, findings: &mut Findings) {
    let (message, help) = if pin.stage.index == remover.index {
        let message = "another check of this stage forbids what this one looks for";
        (message.to_owned(), "drop one of the two")
    } else {
        let who = &remover.label;
        (
            format!("`{who}` must remove what this looks for, and loom repeats it at integration"),
            "make this check with `grep` in `acceptance`, which runs in its own stage only",
        )
    };
    findings
        .add(pin.source.span, message)
        .help(help)
        .stages([pin.stage, remover])
        .related(command, "passes only once it is gone");
}
