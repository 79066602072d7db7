//! Instructions that misjudge how loom works. They are prose, so only plain wordings count.

use crate::analysis::Analysis;
use crate::plan::Str;
use crate::rules::{Example, Findings, Rule};
use crate::source::Span;

const FILING_VERBS: &[&str] = &["file", "open", "raise", "submit", "run", "use"];
/// What may stand between such a verb and "dispute".
const BEFORE_THE_NOUN: &[&str] =
    &["a", "an", "one", "the", "single", "exactly", "expected", "integrity", "loom", "stage"];
/// What follows "dispute" as a verb.
const OBJECTS: &[&str] =
    &["the", "it", "this", "that", "them", "these", "those", "both", "each", "every", "criterion"];
/// Where an order can start: it is not an order in "an agent may dispute the criterion".
const BEFORE_AN_ORDER: &[&str] =
    &["then", "and", "so", "first", "just", "finally", "must", "please"];
const CONDITIONS: &[&str] = &["if", "when", "whenever", "unless", "otherwise", "case", "should"];
const HEDGES: &[&str] = &["not", "never", "t", "can", "may", "or"];
const SETUP_CLAIMS: &[&str] = &[
    "setup installs", "setup has", "setup already", "setup starts", "setup exports",
    "setup prepares", "setup provides", "setup step has", "setup commands have", "by setup",
    "by the setup",
];
/// A sentence with one of these knows what `setup` is for.
const ABOUT_CHECKS: &[&str] =
    &["acceptance", "criteria", "criterion", "check", "checks", "not", "only"];

pub(super) const DESCRIPTION_ORDERS_DISPUTE: Rule = Rule {
    id: "description-orders-dispute",
    summary: "A description tells the agent to file a dispute",
    explanation: "Filing a dispute ends the session and uses up one of the stage's three. A check \
        that is known to be wrong belongs mended in the plan, and an edit to a test that is known \
        beforehand belongs in a commit before the run. An order under a condition is left \
        alone.",
    bad: Example::stage("description: The lint check cannot pass, so dispute it."),
    good: Example::stage("description: If a check turns out to be wrong, dispute it."),
    check: description_orders_dispute,
    ..Rule::WARNING
};

fn description_orders_dispute(analysis: &Analysis<'_>, findings: &mut Findings) {
    for text in analysis.plan.stages.iter().flat_map(|stage| &stage.description) {
        let orders = sentences_with(text, "dispute").filter(Sentence::orders_a_dispute);
        let spans: Vec<Span> = orders.map(|sentence| sentence.span).collect();
        if let Some(&first) = spans.first() {
            findings
                .add(first, "this orders a dispute, which ends the agent's session")
                .help("drop the order, and mend the check or the test before the run")
                .also_at(analysis.plan, spans);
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
    let help = "move the commands to `provision`, or into the description as orders to the agent";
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
    /// The words between its commas, colons and brackets, in lower case.
    clauses: Vec<Vec<String>>,
}

impl Sentence {
    fn has(&self, phrases: &[&str]) -> bool {
        let words = format!(" {} ", self.clauses.concat().join(" "));
        phrases.iter().any(|phrase| words.contains(&format!(" {phrase} ")))
    }

    /// A condition holds for the clauses after it too. A later clause only gives the reason.
    fn orders_a_dispute(&self) -> bool {
        let has =
            |clause: &[String], words: &[&str]| clause.iter().any(|it| words.contains(&&**it));
        let mut unconditional = self.clauses.iter().take_while(|it| !has(it, CONDITIONS));
        unconditional.any(|clause| {
            (0..clause.len()).any(|at| {
                let (before, rest) = clause.split_at(at);
                before.last().is_none_or(|word| BEFORE_AN_ORDER.contains(&word.as_str()))
                    && starts_with_an_order(rest)
                    && !has(before, HEDGES)
                    && !has(rest, &["only"])
            })
        })
    }
}

fn starts_with_an_order(words: &[String]) -> bool {
    let mut words = words.iter().map(String::as_str);
    match words.next() {
        Some("dispute") => words.next().is_some_and(|word| OBJECTS.contains(&word)),
        Some(verb) if FILING_VERBS.contains(&verb) => {
            words.find(|word| !BEFORE_THE_NOUN.contains(word)) == Some("dispute")
        }
        _ => false,
    }
}

fn sentences_with<'a>(text: &'a Str, word: &'a str) -> impl Iterator<Item = Sentence> + 'a {
    let lowered = text.to_ascii_lowercase();
    let ends = if lowered.contains(word) { sentence_ends(&lowered) } else { Vec::new() };
    let mut start = 0;
    ends.into_iter().filter_map(move |end| {
        let sentence = lowered[std::mem::replace(&mut start, end)..end].trim_start();
        let range = Span::new(end - sentence.len(), end - sentence.len() + sentence.trim().len());
        let words = |clause: &str| {
            let words = clause.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty());
            words.map(str::to_owned).collect()
        };
        sentence.contains(word).then(|| Sentence {
            span: text.span_of(range),
            clauses: sentence.split([',', ';', ':', '(', ')']).map(words).collect(),
        })
    })
}

/// A sentence ends at a full stop in front of a space, at a blank line, or before a list's item.
fn sentence_ends(text: &str) -> Vec<usize> {
    let is_end = |rest: &[u8]| match rest {
        [b'.', b' ' | b'\n', ..] | [b'\n', b'\n', ..] => true,
        [b'\n', line @ ..] => line.trim_ascii_start().starts_with(b"- "),
        _ => false,
    };
    let ends = (0..text.len()).filter(|&at| is_end(&text.as_bytes()[at..]));
    ends.map(|at| at + 1).chain([text.len()]).collect()
}
