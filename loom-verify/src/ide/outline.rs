//! The stages of a plan.

use std::sync::Arc;

use crate::plan::{Plan, Stage};
use crate::{SourceFile, Span};

/// One stage.
#[derive(Debug)]
pub struct Heading {
    /// Its id, or else its number. Never blank.
    pub label: String,
    /// Its name.
    pub name: Option<String>,
    /// All of it.
    pub span: Span,
    /// The part of `span` to go to.
    pub focus: Span,
}

/// In the order of the text.
pub fn outline(file: &Arc<SourceFile>) -> Vec<Heading> {
    Plan::read(file).stages.iter().map(heading).collect()
}

fn heading(stage: &Stage) -> Heading {
    let span = stage.node.written();
    let is_blank = stage.label.trim().is_empty();
    Heading {
        label: if is_blank { format!("#{}", stage.index + 1) } else { stage.label.clone() },
        name: stage.name.as_ref().map(ToString::to_string),
        span,
        // An alias or a merge key brings in an id that is written elsewhere.
        focus: Some(stage.span()).filter(|id| span.contains(*id)).unwrap_or(span),
    }
}
