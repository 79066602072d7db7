//! The edits that an editor offers beside the findings' own fixes.

use std::cell::RefCell;
use std::sync::Arc;

use crate::document::{Node, Style};
use crate::loom::Pass;
use crate::plan::Plan;
use crate::plan::schema::{PLAN, STAGE};
use crate::{Config, Edit, Finding, Fix, Fixed, Repo, Safety, Scaffold, SourceFile, Span};

/// Makes the safe fixes that leave alone what a stage may reach or run outside its sandbox.
pub fn fix_without_grants(file: &Arc<SourceFile>, repo: &Repo, config: &Config) -> Fixed {
    let grants = RefCell::new(Grants::of(file));
    crate::fix_where(file, repo, config, |fix, text| {
        let mut grants = grants.borrow_mut();
        if grants.file.text() != text.text() {
            *grants = Grants::of(&SourceFile::new(text.path(), text.text()));
        }
        fix.safety == Safety::Safe && !fix.edits.iter().any(|edit| grants.are_changed_by(edit))
    })
}

/// The entries of one version of a plan whose keys grant something.
struct Grants {
    file: Arc<SourceFile>,
    entries: Vec<Span>,
}

impl Grants {
    fn of(file: &Arc<SourceFile>) -> Self {
        let plan = Plan::read(file);
        let own = plan.entry.iter().map(|loom| (&loom.value, &PLAN));
        let tables = own.chain(plan.stages.iter().map(|stage| (&stage.node, &STAGE)));
        let entries = tables.flat_map(|(node, table)| {
            let entries = node.entries().iter();
            entries.filter(move |entry| table.meant_key(entry, node).is_some_and(|key| key.grants))
        });
        Self { file: Arc::clone(file), entries: entries.map(|entry| entry.span()).collect() }
    }

    /// Whether the edit changes one of them, or may write a new one.
    fn are_changed_by(&self, edit: &Edit) -> bool {
        let granting = || PLAN.keys.iter().chain(STAGE.keys).filter(|key| key.grants);
        let mut words = edit.text.split(|c: char| !c.is_alphanumeric() && c != '_');
        self.entries.iter().any(|entry| entry.contains(edit.target()) || edit.span.contains(*entry))
            || words.any(|word| granting().any(|key| key.name == word))
    }
}

/// The title that its name gives a Markdown file that is named as a plan and has no text yet.
pub fn title_of_empty_plan(file: &SourceFile) -> Option<String> {
    let name = file.path().file_name()?.to_str()?;
    let (_, slug) = name.strip_suffix(".md")?.split_once("PLAN-")?;
    if file.load_error().is_some() || !file.slice(file.content()).trim().is_empty() {
        return None;
    }
    let words: Vec<&str> =
        slug.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
    let title = if words.is_empty() { "Untitled".to_owned() } else { words.join(" ") };
    let mut letters = title.chars();
    Some(letters.next()?.to_uppercase().chain(letters).collect())
}

/// Fills an empty plan with what `loom-plan new` would write.
pub fn scaffold(file: &SourceFile, repo: &Repo, config: &Config) -> Option<Fix> {
    let text = Scaffold::new(&title_of_empty_plan(file)?, repo, config).ok()?.text;
    Some(Fix::safe("Start a plan for this repository", [Edit::replace(file.content(), text)]))
}

/// Adds `# loom-plan: ignore[rule-id]`, which hides `finding`, above its entry.
///
/// There is none for what loom refuses whatever a comment says, or for a finding about a comment.
pub fn ignore_comment(file: &Arc<SourceFile>, finding: &Finding) -> Option<Fix> {
    let (document, offset) = (Plan::read(file).document, finding.span.start);
    let is_on_comment = document.yaml.comments.iter().any(|it| it.contains(finding.span));
    let is_refused = [Pass::Load, Pass::Schema]
        .into_iter()
        .any(|pass| pass.fails_on(finding.rule.id(), finding.severity));
    if is_refused || is_on_comment || !document.body?.touches(offset) {
        return None;
    }
    let line = line_to_comment(file, document.yaml.root.as_ref()?, offset);
    let start = line.start.max(file.content().start);
    let text = file.slice(Span::new(start, line.end));
    let indent = &text[..text.len() - text.trim_start_matches(' ').len()];
    let newline = super::newline(file);
    let rule = finding.rule.id();
    let comment = format!("{indent}# loom-plan: ignore[{rule}]{newline}");
    Some(Fix::safe(format!("Ignore {rule} here"), [Edit::insert(start, comment)]))
}

/// Inside a scalar of several lines a comment would be text, so it goes above the scalar.
fn line_to_comment(file: &SourceFile, root: &Node, offset: usize) -> Span {
    let Some(node) = scalar_at(root, offset) else { return file.line_at(offset) };
    let start = node.written().start;
    if !node.scalar().is_some_and(|it| matches!(it.style, Style::Literal | Style::Folded)) {
        return file.line_at(start);
    }
    // A block scalar's span starts below its header.
    let header_end = file.slice(Span::new(0, node.span.start)).trim_end().len();
    file.line_at(header_end.min(start))
}

fn scalar_at(node: &Node, offset: usize) -> Option<&Node> {
    if node.scalar().is_some() {
        return Some(node);
    }
    let children = node.entries().iter().map(|entry| &entry.value).chain(node.items());
    children.filter(|it| it.written().touches(offset)).find_map(|it| scalar_at(it, offset))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{TestRepo, two_stages};
    use crate::{edit::apply, verify};

    fn findings(text: &str) -> (Arc<SourceFile>, Vec<Finding>) {
        let file = SourceFile::new("plan.yaml", text);
        let findings = verify(&file, &Repo::none(), &Config::default()).findings;
        (file, findings)
    }

    #[test]
    fn the_comment_hides_its_finding_and_changes_no_value() {
        for acceptance in [
            "\n  - go mod download",
            " [go version, go mod download] # why",
            " [\n  go version,\n  go mod download]",
            "\n  - |\n    go version\n  - |- # why\n\n    go version\n    go mod download",
            "\n  - command: >\n      go mod download",
            "\n  - \"go version &&\n    go mod download\"",
            "\n  - go version &&\n    go mod download",
        ] {
            for newline in ["\n", "\r\n"] {
                let text =
                    two_stages("", &format!("acceptance:{acceptance}")).replace('\n', newline);
                let is_gap = |finding: &&Finding| finding.rule.id() == "registry-unreachable";
                let (file, before) = findings(&text);
                let fix = ignore_comment(&file, before.iter().find(is_gap).unwrap()).unwrap();
                let edited = apply(&text, [&fix].into_iter()).0;

                assert!(!findings(&edited).1.iter().any(|it| is_gap(&it)), "{edited}");
                let value = |text: &str| serde_yaml::from_str::<serde_yaml::Value>(text).unwrap();
                assert_eq!(value(&edited), value(&text));
                assert_eq!(edited.matches(newline).count(), edited.lines().count());
            }
        }
    }

    #[test]
    fn what_loom_refuses_and_a_stale_comment_get_none() {
        let stage_keys = "model: [opus\ndependencies: [nothing]\ncolour: red";
        let (file, found) = findings(&two_stages("# loom-plan: ignore[nothing]", stage_keys));
        for rule in ["yaml-invalid", "unknown-key", "unknown-dependency", "unused-ignore"] {
            let finding = found.iter().find(|finding| finding.rule.id() == rule).unwrap();
            assert_eq!(ignore_comment(&file, finding), None, "{rule}");
        }
    }

    #[test]
    fn without_grants_only_the_other_fixes_are_made() {
        let repo = TestRepo::new(&[("package.json", r#"{"dependencies": {"a": "1"}}"#)]);
        let granted = |file: &SourceFile| {
            let plan: serde_yaml::Value = serde_yaml::from_str(file.text()).unwrap();
            let keys = ["sandbox", "Sandbox", "provision", "auto_merge"];
            [&plan["loom"], &plan["loom"]["stages"][1]].map(|it| keys.map(|key| it[key].clone()))
        };
        for (plan_keys, stage_keys) in [
            ("", ""),
            ("sandbox: {network: {allowed_domains: [a.example.com]}}\nprovision: []", ""),
            ("sandbox:\n  network:\n    allowed_domains:\n      - a.example.com\nprovision:", ""),
            ("sandbox:\n  network:\n    allowed_domains: ['https://a.example.com/']", ""),
            ("", "sandbox:\n  network: {}"),
            ("Sandbox: {network: {allowed_domains: [a.example.com]}}", "auto_merge: yes"),
        ] {
            let stage_keys = format!(
                "working-dir: .\nsetup: [curl -f https://b.example.com]\nacceptance: [make]\n{stage_keys}"
            );
            let file = SourceFile::new(repo.path("plan.yaml"), two_stages(plan_keys, &stage_keys));
            let (repo, config) = (repo.open(), Config::default());
            let (all, fixed) = (
                crate::fix(&file, &repo, &config, Safety::Safe),
                fix_without_grants(&file, &repo, &config),
            );
            assert_ne!(granted(&all.report.file), granted(&file), "{}", file.text());
            assert_eq!(granted(&fixed.report.file), granted(&file));
            assert!(!fixed.report.file.text().contains("working-dir"));
        }
    }

    #[test]
    fn an_empty_plan_is_titled_by_its_name() {
        for (name, text, title) in [
            ("doc/PLAN-add-vat_rates.md", "\u{feff} \r\n", Some("Add vat rates")),
            ("PLAN-.md", "", Some("Untitled")),
            ("PLAN-vat.md", "# Notes", None),
            ("README.md", "", None),
        ] {
            assert_eq!(title_of_empty_plan(&SourceFile::new(name, text)).as_deref(), title);
        }
    }
}
