//! Instructions that misjudge how loom works. They are prose, so only plain wordings count.

use crate::analysis::Analysis;
use crate::plan::Str;
use crate::rules::{Example, Findings, Rule};
use crate::source::Span;

const DISPUTE_ORDERS: &str = "dispute the|dispute it|dispute this|dispute that|dispute criterion|\
    file a dispute|open a dispute|run loom stage dispute|use loom stage dispute";
/// Where an order can start: it is not an order in "an agent may dispute the criterion".
const BEFORE_AN_ORDER: &str = "then|and|so|first|just|finally|must|please";
const HEDGES: &str = "if|when|unless|should|otherwise|only|not|never|can|may|case";
const SETUP_CLAIMS: &str = "setup installs|setup has|setup already|setup starts|setup exports|\
    setup prepares|setup provides|setup step has|setup commands have|by setup|by the setup";
/// A sentence with one of these knows what `setup` is for.
const ABOUT_CHECKS: &str = "acceptance|criteria|criterion|check|checks|not|only";

pub(super) const DESCRIPTION_ORDERS_DISPUTE: Rule = Rule {
    id: "description-orders-dispute",
    summary: "A description tells the agent to dispute a check",
    explanation: "Filing a dispute ends the session and uses up one of the stage's three. A check \
        that is known to be wrong belongs mended in the plan. An order under a condition is left \
        alone.",
    bad: Example::stage("description: The lint check cannot pass, so dispute it."),
    good: Example::stage("description: If a check turns out to be wrong, dispute it."),
    check: description_orders_dispute,
    ..Rule::WARNING
};

fn description_orders_dispute(analysis: &Analysis<'_>, findings: &mut Findings) {
    for text in analysis.plan.stages.iter().flat_map(|stage| &stage.description) {
        for sentence in sentences_with(text, "dispute").filter(Sentence::orders_a_dispute) {
            findings
                .add(sentence.span, "this orders a dispute, which ends the agent's session")
                .help("mend the check in the plan instead");
        }
    }
}

pub(super) const SETUP_NOT_IN_SESSION: Rule = Rule {
    id: "setup-not-in-session",
    summary: "A stage counts on `setup` to prepare the agent's session",
    explanation: "loom puts `setup` in front of each criterion and contract test, and runs it \
        nowhere else. The rule finds a description that says otherwise, and a `setup` with \
        nothing to stand in front of.",
    bad: Example::stage(
        "description: Setup has already built the client.\nsetup: [make client]\nacceptance: [make check]",
    ),
    good: Example::stage(
        "description: Run `make client` first.\nsetup: [make client]\nacceptance: [make check]",
    ),
    check: setup_not_in_session,
    ..Rule::WARNING
};

fn setup_not_in_session(analysis: &Analysis<'_>, findings: &mut Findings) {
    let help = "move the commands to `provision`, or tell the agent to run them";
    for stage in analysis.plan.intact_stages() {
        let Some(key) = stage.setup.key().filter(|_| !stage.setup.is_empty()) else { continue };
        let mut sentences = stage.description.iter().flat_map(|it| sentences_with(it, "setup"));
        if stage.acceptance.is_empty() && stage.contracts.is_empty() {
            findings.add(key, "`setup` never runs, as the stage has no criterion").help(help);
        } else if let Some(claim) =
            sentences.find(|it| it.has(SETUP_CLAIMS) && !it.has(ABOUT_CHECKS))
        {
            findings
                .add(claim.span, "`setup` will not have run when the agent starts")
                .help(help)
                .related(analysis.plan.file.place(key), "runs only in front of each criterion");
        }
    }
}

struct Sentence {
    span: Span,
    /// In lower case, with one space around each word and no punctuation.
    words: String,
}

impl Sentence {
    /// `phrases` are separated by `|`.
    fn has(&self, phrases: &str) -> bool {
        phrases.split('|').any(|phrase| self.words.contains(&format!(" {phrase} ")))
    }

    fn orders_a_dispute(&self) -> bool {
        let is_order = |phrase: &str| {
            self.words.split_once(&format!(" {phrase} ")).is_some_and(|(before, _)| {
                let last = before.split_whitespace().next_back();
                last.is_none_or(|word| BEFORE_AN_ORDER.split('|').any(|it| it == word))
            })
        };
        DISPUTE_ORDERS.split('|').any(is_order) && !self.has(HEDGES)
    }
}

fn sentences_with<'a>(text: &'a Str, word: &'a str) -> impl Iterator<Item = Sentence> + 'a {
    let lowered = text.to_ascii_lowercase();
    let ends = if lowered.contains(word) { sentence_ends(&lowered) } else { Vec::new() };
    let mut start = 0;
    ends.into_iter().filter_map(move |end| {
        let sentence = lowered[std::mem::replace(&mut start, end)..end].trim_start();
        let range = Span::new(end - sentence.len(), end - sentence.len() + sentence.trim().len());
        let words = sentence.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty());
        sentence.contains(word).then(|| Sentence {
            span: text.span_of(range),
            words: format!(" {} ", words.collect::<Vec<&str>>().join(" ")),
        })
    })
}

/// A sentence ends at a full stop in front of a space, or at a blank line.
fn sentence_ends(text: &str) -> Vec<usize> {
    let pairs = text.as_bytes().windows(2).enumerate();
    let ends = pairs.filter(|(_, pair)| matches!(pair, [b'.', b' ' | b'\n'] | [b'\n', b'\n']));
    ends.map(|(at, _)| at + 1).chain([text.len()]).collect()
}
