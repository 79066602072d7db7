//! A finding while its rule writes it.

use std::fmt::Display;

use crate::analysis::{Gap, Run, Step};
use crate::edit::add_to_stage;
use crate::plan::{Plan, Stage, Str};
use crate::shell::Invocation;
use crate::{Edit, Fix, Place, Related, Severity, Span};

const MOST_PLACES_SHOWN: usize = 8;

/// What one rule has found. Drafts with the same span and message become one finding.
#[derive(Default)]
pub(super) struct Findings {
    pub(super) drafts: Vec<Draft>,
}

#[derive(Default)]
pub(super) struct Draft {
    pub(super) span: Span,
    pub(super) message: String,
    pub(super) help: Option<String>,
    /// The rule's own, unless it is set.
    pub(super) severity: Option<Severity>,
    /// By index. If there are none, the stage that the span is in.
    pub(super) stages: Vec<usize>,
    pub(super) hosts: Vec<String>,
    pub(super) related: Vec<Related>,
    pub(super) fix: Option<Fix>,
    /// The rules that may report its cause, each with the span in which such a finding starts.
    pub(super) causes: Vec<(&'static str, Span)>,
}

impl Findings {
    /// The message says what will happen, in lower case and without a full stop.
    pub(super) fn add(&mut self, span: Span, message: impl Into<String>) -> &mut Draft {
        self.drafts.push_mut(Draft { span, message: message.into(), ..Draft::default() })
    }

    pub(super) fn gap<T>(&mut self, gap: &Gap<'_, T>, message: String) -> &mut Draft {
        self.add(gap.span, message).severity(gap.severity).stages(gap.stages.iter().copied())
    }

    /// At the place in the plan that leads to `step`, with the trail from there to what it `does`.
    pub(super) fn add_at_step(
        &mut self,
        plan: &Plan,
        run: &Run<'_>,
        step: &Step,
        message: String,
        does: &str,
    ) -> &mut Draft {
        self.add(run.span_of(step, plan), message).stages(run.stage).trail(run, step, does)
    }

    /// A `fault` for which loom will not start the plan.
    pub(super) fn refuse(&mut self, span: Span, fault: impl Display) -> &mut Draft {
        self.add(span, format!("{fault}, so loom refuses the plan"))
    }

    /// Refuses each of these keys that is written with nothing but spaces.
    pub(super) fn refuse_blank<const N: usize>(&mut self, fields: [(&str, &Option<Str>); N]) {
        for (key, value) in fields {
            if let Some(blank) = value.as_ref().filter(|value| value.is_blank()) {
                self.refuse(blank.span, format!("`{key}` is blank")).help("give it a value");
            }
        }
    }
}

impl Draft {
    /// What to do, in the same manner as the message.
    pub(super) fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = Some(help.into());
        self
    }

    pub(super) fn severity(&mut self, severity: Severity) -> &mut Self {
        self.severity = Some(severity);
        self
    }

    /// Lowers an error whose cause may never come about.
    pub(super) fn warning_unless(&mut self, is_sure: bool) -> &mut Self {
        if is_sure { self } else { self.severity(Severity::Warning) }
    }

    pub(super) fn stages<'a>(&mut self, stages: impl IntoIterator<Item = &'a Stage>) -> &mut Self {
        self.stages.extend(stages.into_iter().map(|stage| stage.index));
        self
    }

    /// Leaves it out if a finding of `rule` that is at least as grave starts in `span`.
    pub(super) fn unless(&mut self, rule: &'static str, span: Span) -> &mut Self {
        self.causes.push((rule, span));
        self
    }

    pub(super) fn hosts(&mut self, hosts: &[String]) -> &mut Self {
        self.hosts.extend_from_slice(hosts);
        self
    }

    pub(super) fn related(&mut self, place: Place, message: impl Into<String>) -> &mut Self {
        let related = Related { message: message.into(), place };
        if !self.related.contains(&related) {
            self.related.push(related);
        }
        self
    }

    /// Points to the other places in the plan that have the same cause.
    pub(super) fn also_at(
        &mut self,
        plan: &Plan,
        spans: impl IntoIterator<Item = Span>,
    ) -> &mut Self {
        let own = self.span;
        for span in spans.into_iter().filter(|span| *span != own).take(MOST_PLACES_SHOWN) {
            self.related(plan.file.place(span), "here too");
        }
        self
    }

    /// Shows each call on the way to `step`, and then what it `does`. The call in the plan, where the
    /// finding stands, needs no second label.
    pub(super) fn trail(&mut self, run: &Run<'_>, step: &Step, does: &str) -> &mut Self {
        let Invocation { trail, place, .. } = &step.invocation;
        let calls = trail.iter().map(|caller| (&caller.place, format!("runs {}", caller.callee)));
        for (place, message) in calls.chain([(place, does.to_owned())]) {
            if run.hook.is_some() || place != step.invocation.origin() {
                self.related(place.clone(), message);
            }
        }
        self
    }

    /// The help and the fix for a `stage` that needs the work of `writer`.
    pub(super) fn wait_for(&mut self, plan: &Plan, stage: &Stage, writer: &Stage) -> &mut Self {
        let (own, other) = (&stage.label, &writer.label);
        self.related(plan.file.place(writer.span()), "the stage that writes it");
        if plan.graph.ancestors_of([writer.index])[stage.index] {
            return self.help(format!("`{other}` runs later, so move this check there"));
        }
        let edits = add_to_stage(plan, stage, "dependencies", &[other]);
        self.help(format!("add `{other}` to the `dependencies` of `{own}`"))
            .unsafe_fix(format!("Make `{own}` depend on `{other}`"), edits.unwrap_or_default())
    }

    pub(super) fn fix(&mut self, fix: Option<Fix>) -> &mut Self {
        self.fix = fix;
        self
    }

    /// There is none without `edits`.
    pub(super) fn safe_fix(
        &mut self,
        title: impl Into<String>,
        edits: impl IntoIterator<Item = Edit>,
    ) -> &mut Self {
        self.fix(Some(Fix::safe(title, edits)))
    }

    /// Makes the fix unsafe unless `is_sure`.
    pub(super) fn safe_only_if(&mut self, is_sure: bool) -> &mut Self {
        self.fix = self.fix.take().map(|fix| fix.safe_only_if(is_sure));
        self
    }

    /// A fix that a person should look at.
    pub(super) fn unsafe_fix(
        &mut self,
        title: impl Into<String>,
        edits: impl IntoIterator<Item = Edit>,
    ) -> &mut Self {
        self.fix(Some(Fix::unsafe_edits(title, edits)))
    }
}
