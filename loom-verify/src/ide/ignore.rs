//! Writes `# loom-plan: ignore[rule-id]`.

use std::sync::Arc;

use crate::document::{Document, Node, Style};
use crate::{Edit, Finding, Fix, SourceFile, Span};

/// Adds a comment that hides `finding`, above its entry.
///
/// There is none for a plan that cannot be read, or for a finding about a comment.
pub fn ignore_comment(file: &Arc<SourceFile>, finding: &Finding) -> Option<Fix> {
    let (document, offset) = (Document::read(file), finding.span.start);
    let is_on_comment = document.yaml.comments.iter().any(|it| it.contains(finding.span));
    if finding.rule.reads_the_file() || is_on_comment || !document.body?.touches(offset) {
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
    use crate::ide::testing::plan;
    use crate::{Config, Repo, edit::apply, verify};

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
                let text = plan("", &format!("acceptance:{acceptance}")).replace('\n', newline);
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
    fn a_syntax_error_and_a_stale_comment_get_none() {
        let (file, found) = findings(&plan("# loom-plan: ignore[nothing]", "model: [opus"));
        for rule in ["yaml-invalid", "unused-ignore"] {
            let finding = found.iter().find(|finding| finding.rule.id() == rule).unwrap();
            assert_eq!(ignore_comment(&file, finding), None);
        }
    }
}
