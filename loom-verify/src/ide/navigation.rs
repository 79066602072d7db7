//! The stages of a plan: their outline, where each id is written, and how to change it.

use std::sync::Arc;

use crate::edit::{self, Edit};
use crate::plan::{Plan, Stage, Str, id_fault};
use crate::{SourceFile, Span};

/// The places of one stage's id, without their quotes.
#[derive(Debug)]
pub struct References {
    /// The one that was asked about.
    pub here: Span,
    /// The stage's own `id`.
    pub definition: Span,
    /// Its entries in `dependencies`, in the order of the text.
    pub references: Vec<Span>,
}

/// All mentions of the stage whose id stands at `offset`.
pub fn mentions(file: &Arc<SourceFile>, offset: usize) -> Option<References> {
    let plan = Plan::read(file);
    let (here, stage) = mention_at(&plan, offset)?;
    let unquoted = |string: &Str| string.place().span;
    Some(References {
        here: unquoted(here),
        definition: unquoted(stage.id.as_ref()?),
        references: references(&plan, stage).into_iter().map(unquoted).collect(),
    })
}

/// Gives the stage whose id stands at `offset` a new one, or says why not.
pub fn rename(file: &Arc<SourceFile>, offset: usize, new: &str) -> Result<Vec<Edit>, String> {
    let plan = Plan::read(file);
    let (old, stage) = mention_at(&plan, offset).ok_or("only a stage's id can be renamed")?;
    if let Some(fault) = id_fault(new) {
        return Err(format!("loom refuses this id: {fault}"));
    }
    if plan.stage(new).is_some_and(|other| other.index != stage.index) {
        return Err(format!("another stage has the id `{new}`"));
    }
    let mut skipped = plan.document.yaml.skipped.iter();
    if let Some(span) = skipped.find(|span| file.slice(**span).contains(old.as_str())) {
        let line = file.position(span.start).line;
        return Err(format!("line {line} may name the stage too; mend its YAML first"));
    }
    let strings = stage.id.iter().chain(references(&plan, stage));
    Ok(strings.filter_map(|string| edit::rewrite(string, new)).collect())
}

fn mention_at(plan: &Plan, offset: usize) -> Option<(&Str, &Stage)> {
    let is_here = |string: &&Str| string.span.touches(offset);
    plan.stages.iter().find_map(|stage| {
        let own = stage.id.as_ref().filter(is_here).map(|id| (id, stage));
        own.or_else(|| {
            stage.dependencies.iter().find(is_here).and_then(|id| Some((id, plan.stage(id)?)))
        })
    })
}

/// An alias has its anchor's place, which must come only once.
fn references<'a>(plan: &'a Plan, stage: &Stage) -> Vec<&'a Str> {
    let mut strings: Vec<&Str> = (plan.stages.iter().flat_map(|other| &other.dependencies))
        .filter(|id| plan.graph.index_of(id) == Some(stage.index) && id.span != stage.span())
        .collect();
    strings.sort_by_key(|string| string.span);
    strings.dedup_by_key(|string| string.span);
    strings
}

/// One stage of the outline.
#[derive(Debug)]
pub struct Symbol {
    /// Its id, or else its number. Never blank.
    pub label: String,
    /// Its name.
    pub name: Option<String>,
    /// All of it.
    pub span: Span,
    /// The part of `span` to go to.
    pub focus: Span,
}

/// The stages, in the order of the text.
pub fn outline(file: &Arc<SourceFile>) -> Vec<Symbol> {
    Plan::read(file).stages.iter().map(symbol).collect()
}

fn symbol(stage: &Stage) -> Symbol {
    let span = stage.node.written();
    let is_blank = stage.label.trim().is_empty();
    Symbol {
        label: if is_blank { format!("#{}", stage.index + 1) } else { stage.label.clone() },
        name: stage.name.as_ref().map(ToString::to_string),
        span,
        // An alias or a merge key brings in an id that is written elsewhere.
        focus: Some(stage.span()).filter(|id| span.contains(*id)).unwrap_or(span),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Fix;
    use crate::testing::with_cursor;

    fn renamed(stages: &str, new: &str) -> Result<String, String> {
        const HEAD: &str = "loom:\n stages:\n  - ";
        let (file, offset) = with_cursor(&format!("{HEAD}{stages}"));
        let fix = Fix::safe("", rename(&file, offset, new)?);
        Ok(edit::apply(file.text(), [&fix].into_iter()).0.replace(HEAD, ""))
    }

    #[test]
    fn a_rename_keeps_quotes_and_adds_those_that_it_needs() {
        let stages = "{id: a, name: a}\n  - {id: b, dependencies: ['a¦', ab]}";
        assert_eq!(
            renamed(stages, "c").unwrap(),
            "{id: c, name: a}\n  - {id: b, dependencies: ['c', ab]}"
        );
        assert_eq!(renamed("id: a¦", "null").unwrap(), "id: \"null\"");
    }

    #[test]
    fn an_anchor_is_renamed_once_and_a_repeated_id_alone() {
        let anchored = "id: &x a¦\n  - dependencies: [*x]";
        assert_eq!(renamed(anchored, "c").unwrap(), "id: &x c\n  - dependencies: [*x]");
        let repeated = "id: a\n  - {id: a¦, dependencies: [a]}";
        assert_eq!(renamed(repeated, "c").unwrap(), "id: a\n  - {id: c, dependencies: [a]}");
    }

    #[test]
    fn a_rename_that_would_break_the_plan_is_refused() {
        for (stages, new, reason) in [
            ("id: a¦", "b c", "only ASCII letters"),
            ("id: a¦\n  - id: b", "b", "another stage"),
            ("id: x¦\n  - id: b\n    dependencies: [x] y", "c", "line 5"),
            ("name: a¦", "c", "only a stage's id"),
        ] {
            assert!(renamed(stages, new).unwrap_err().contains(reason), "{stages}");
        }
    }
}
