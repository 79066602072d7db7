//! A finding while its rule writes it.

use std::collections::HashMap;
use std::hash::Hash;

use crate::plan::Stage;
use crate::shell::Invocation;
use crate::{Fix, Place, Related, Severity, Span};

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
}

impl Findings {
    /// The message says what will happen, in lower case and without a full stop.
    pub(super) fn add(&mut self, span: Span, message: impl Into<String>) -> &mut Draft {
        self.drafts.push_mut(Draft { span, message: message.into(), ..Draft::default() })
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

    pub(super) fn stages<'a>(&mut self, stages: impl IntoIterator<Item = &'a Stage>) -> &mut Self {
        self.stages.extend(stages.into_iter().map(|stage| stage.index));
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

    /// Shows each call on the way to `invocation`, and then what it `does`. `own` is the finding's
    /// place, which needs no second label.
    pub(super) fn trail(
        &mut self,
        invocation: &Invocation,
        own: Option<&Place>,
        does: &str,
    ) -> &mut Self {
        let calls = invocation
            .trail
            .iter()
            .map(|caller| (&caller.place, format!("runs {}", caller.callee)));
        for (place, message) in calls.chain([(&invocation.place, does.to_owned())]) {
            if own != Some(place) {
                self.related(place.clone(), message);
            }
        }
        self
    }

    pub(super) fn fix(&mut self, fix: Option<Fix>) -> &mut Self {
        self.fix = fix;
        self
    }
}

/// The items that share a `cause`, in the order that each cause first appears.
pub(super) fn grouped<T, K: Hash + Eq>(
    items: impl IntoIterator<Item = T>,
    cause: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let mut indices: HashMap<K, usize> = HashMap::new();
    let mut groups: Vec<Vec<T>> = Vec::new();
    for item in items {
        let index = *indices.entry(cause(&item)).or_insert(groups.len());
        match groups.get_mut(index) {
            Some(group) => group.push(item),
            None => groups.push(vec![item]),
        }
    }
    groups
}
