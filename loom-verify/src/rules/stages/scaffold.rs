use memchr::memmem;

use crate::Span;
use crate::analysis::Analysis;
use crate::plan::placeholders;
use crate::rules::{Example, Findings, Rule};
use crate::wording::counted;

pub(super) const SCAFFOLD_UNFINISHED: Rule = Rule {
    id: "scaffold-unfinished",
    summary: "Text from `loom-plan new` is still waiting to be replaced",
    explanation: "loom would hand it to the agents as their brief. One finding points at every such place.",
    bad: Example::stage("description: Replace with the brief for the stage's agent."),
    good: Example::stage("description: Add the tax to each line of the cart."),
    check: scaffold_unfinished,
    ..Rule::WARNING
};

fn scaffold_unfinished(analysis: &Analysis<'_>, findings: &mut Findings) {
    let file = &analysis.plan.file;
    let places = |it: &&'static str| {
        let length = it.len();
        memmem::find_iter(file.text().as_bytes(), *it).map(move |at| Span::new(at, at + length))
    };
    let mut spans: Vec<Span> = placeholders::ALL.iter().flat_map(places).collect();
    // An ignore comment reaches only the YAML, so a place in it leads.
    spans.sort_by_key(|span| (analysis.plan.stage_at(span.start).is_none(), *span));
    let Some((&first, others)) = spans.split_first() else { return };
    let message = format!(
        "the plan still has {} from `loom-plan new`, which the agents would take for their brief",
        counted(spans.len(), "placeholder")
    );
    let draft = findings.add(first, message).help("replace each with what it asks for");
    for &span in others {
        draft.related(file.place(span), "and this");
    }
}
