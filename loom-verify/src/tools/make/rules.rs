//! Which prerequisites and commands a target has.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::words::stem;
use crate::source::Text;

#[derive(Default)]
pub(super) struct Rules {
    rules: Vec<MakeRule>,
    by_target: HashMap<String, Vec<usize>>,
    by_pattern: Vec<(String, usize)>,
    /// Targets or patterns, each with the text of an assignment that holds for it.
    variables: Vec<(String, String)>,
    phony: HashSet<String>,
}

pub(super) struct MakeRule {
    /// Split only when the rule is used, as few are.
    prerequisites: String,
    /// The pattern of `targets: pattern: prerequisites`.
    static_pattern: Option<String>,
    is_double_colon: bool,
    commands: Vec<Text>,
}

/// What the rules say about one target.
#[derive(Default)]
pub(super) struct ResolvedTarget {
    pub(super) prerequisites: Vec<String>,
    pub(super) commands: Vec<Text>,
    pub(super) stem: String,
    pub(super) is_double_colon: bool,
}

impl MakeRule {
    /// From the expanded text after the first colon.
    pub(super) fn new(text: &str) -> Self {
        let is_double_colon = text.starts_with(':');
        let text = text.trim_start_matches(':');
        let (pattern, names) = text.split_once(':').map_or((None, text), |it| (Some(it.0), it.1));
        Self {
            prerequisites: names.replace('|', " ").trim().to_owned(),
            static_pattern: pattern.map(|pattern| pattern.trim().to_owned()),
            is_double_colon,
            commands: Vec::new(),
        }
    }

    fn prerequisites_for(&self, stem: &str) -> Vec<String> {
        names_in(&self.prerequisites).map(|name| name.replacen('%', stem, 1)).collect()
    }
}

impl Rules {
    pub(super) fn add(&mut self, targets: &str, rule: MakeRule) -> usize {
        let index = self.rules.len();
        for target in names_in(targets) {
            match target.as_str() {
                ".PHONY" => self.phony.extend(names_in(&rule.prerequisites)),
                pattern if pattern.contains('%') => self.by_pattern.push((target, index)),
                _ => self.by_target.entry(target).or_default().push(index),
            }
        }
        self.rules.push(rule);
        index
    }

    pub(super) fn add_command(&mut self, rule: usize, command: Text) {
        self.rules[rule].commands.push(command);
    }

    pub(super) fn add_variable(&mut self, targets: &str, assignment: &str) {
        self.variables.extend(names_in(targets).map(|target| (target, assignment.to_owned())));
    }

    pub(super) fn has(&self, target: &str) -> bool {
        self.by_target.contains_key(target)
    }

    pub(super) fn is_phony(&self, target: &str) -> bool {
        self.phony.contains(target)
    }

    /// Whether the rule at `index` has neither prerequisites nor commands.
    pub(super) fn is_bare(&self, index: usize) -> bool {
        self.rules[index].prerequisites.is_empty() && self.rules[index].commands.is_empty()
    }

    /// Whether any rule names or matches `target`.
    pub(super) fn may_make(&self, target: &str) -> bool {
        let target = target.trim_start_matches("./");
        self.has(target)
            || self.is_phony(target)
            || self.by_pattern.iter().any(|(pattern, _)| stem(pattern, target).is_some())
    }

    /// In order, without make's special ones.
    pub(super) fn targets(&self) -> BTreeSet<&str> {
        self.by_target.keys().map(String::as_str).filter(|it| !it.starts_with('.')).collect()
    }

    /// How many entries a look-up goes through.
    pub(super) fn search_length(&self) -> usize {
        self.by_pattern.len() + self.variables.len()
    }

    pub(super) fn assignments_for(&self, target: &str) -> Vec<String> {
        let applying = self.variables.iter().filter(|(pattern, _)| stem(pattern, target).is_some());
        applying.map(|(_, assignment)| assignment.clone()).collect()
    }

    /// `exists` tells which files there are, as a pattern rule needs its prerequisites.
    pub(super) fn recipe(&self, target: &str, exists: impl Fn(&str) -> bool) -> ResolvedTarget {
        let mut recipe = ResolvedTarget::default();
        for rule in self.by_target.get(target).into_iter().flatten().map(|it| &self.rules[*it]) {
            let pattern = rule.static_pattern.as_deref();
            recipe.add(rule, pattern.and_then(|pattern| stem(pattern, target)).unwrap_or_default());
        }
        if recipe.commands.is_empty()
            && !self.is_phony(target)
            && let Some((rule, stem)) = self.pattern_rule(target, exists)
        {
            recipe.add(rule, stem);
        }
        recipe
    }

    fn pattern_rule<'t>(
        &self,
        target: &'t str,
        exists: impl Fn(&str) -> bool,
    ) -> Option<(&MakeRule, &'t str)> {
        let matching = self.by_pattern.iter().filter_map(|(pattern, index)| {
            Some((&self.rules[*index], stem(pattern, target).filter(|stem| !stem.is_empty())?))
        });
        let can_be_made = |name: &String| {
            let is_chained =
                |(pattern, _): &(String, _)| pattern != "%" && stem(pattern, name).is_some();
            self.has(name)
                || self.is_phony(name)
                || exists(name)
                || self.by_pattern.iter().any(is_chained)
        };
        let applies = |(rule, stem): &(&MakeRule, &str)| {
            !rule.commands.is_empty() && rule.prerequisites_for(stem).iter().all(can_be_made)
        };
        let mut matching: Vec<_> = matching.collect();
        matching.sort_by_key(|(_, stem)| stem.len());
        matching.into_iter().find(applies)
    }
}

impl ResolvedTarget {
    fn add(&mut self, rule: &MakeRule, stem: &str) {
        let prerequisites = rule.prerequisites_for(stem);
        self.is_double_colon |= rule.is_double_colon;
        if rule.commands.is_empty() || rule.is_double_colon {
            self.prerequisites.extend(prerequisites);
            self.commands.extend(rule.commands.iter().cloned());
        } else {
            // The rule with the commands decides what `$<` is.
            self.prerequisites.splice(..0, prerequisites);
            self.commands.clone_from(&rule.commands);
            stem.clone_into(&mut self.stem);
        }
    }
}

pub(super) fn names_in(text: &str) -> impl Iterator<Item = String> {
    text.split_whitespace().map(|name| name.trim_start_matches("./").to_owned())
}
