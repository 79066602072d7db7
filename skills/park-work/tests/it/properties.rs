//! Order never matters, and no single piece of evidence can be spoiled unnoticed.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::support::documents::*;
use crate::support::{answer, ask};

/// Every well-formed answer that must block parking.
const SETBACKS: [(&str, &[&str]); 10] = [
    ("anchor_confirmed", &["fail", "unknown"]),
    ("repository_resolved", &["fail", "unknown"]),
    ("no_active_dispatch", &["fail", "unknown"]),
    ("no_running_child_operation", &["fail", "unknown"]),
    (VCS_STATE, &["fail", "unknown"]),
    (TREE, &["fail", "unknown"]),
    (COMMITS, &["fail", "unknown"]),
    (RESUME, &["fail", "unknown"]),
    ("pr_merged", &["unknown"]),
    // Last, since it takes the resume check away.
    ("bead_terminal", &["pass", "unknown"]),
];

/// Values that nothing else in a receipt repeats, so that other text is just as valid.
const FREE_TEXT: [&str; 8] = [
    "/detail", "/error", "/checkpoint_id", "/acceptance_command", "/next_action",
    "/registration/name", "/references/0", "/provider_sessions/0/id",
];

fn with_setbacks(count: std::ops::Range<usize>) -> impl Strategy<Value = Value> {
    let outcomes = |(name, outcomes): (_, &'static [_])| (Just(name), select(outcomes));
    subsequence(&SETBACKS[..], count)
        .prop_flat_map(move |chosen| chosen.into_iter().map(outcomes).collect::<Vec<_>>())
        .prop_map(|setbacks| {
            let mut receipt = jj_receipt();
            for (name, outcome) in setbacks {
                set_outcome(&mut receipt, name, outcome);
            }
            receipt
        })
}

/// The same document, with its checks and the keys of every object in another order.
fn reordered(value: &Value, random: &mut impl FnMut() -> u64) -> Value {
    match value {
        Value::Array(items) => items.iter().map(|item| reordered(item, random)).collect(),
        Value::Object(entries) => {
            let mut entries: Vec<_> =
                entries.iter().map(|(key, value)| (key, reordered(value, random))).collect();
            entries.sort_by_cached_key(|_| random());
            let mut object: Value = entries.into_iter().collect();
            if let Some(Value::Array(checks)) = object.get_mut("checks") {
                checks.sort_by_cached_key(|_| random());
            }
            object
        }
        scalar => scalar.clone(),
    }
}

fn and_reordered(documents: impl Strategy<Value = Value>) -> impl Strategy<Value = (Value, Value)> {
    documents.prop_perturb(|document, mut rng| {
        let other = reordered(&document, &mut || rng.next_u64());
        (document, other)
    })
}

fn and_shuffled(pool: Vec<Value>) -> impl Strategy<Value = (Vec<Value>, Vec<Value>)> {
    let sizes = 1..=pool.len();
    subsequence(pool, sizes).prop_flat_map(|list| (Just(list.clone()), Just(list).prop_shuffle()))
}

fn prior_receipts() -> Vec<Value> {
    let first = git_receipt();
    let retry = with(&first, "/attempt_id", json!(OTHER_ATTEMPT));
    let rival = with(&first, "/resume/next_action", json!("Start over."));
    let stored = [("9", &first), ("10", &retry), ("10", &first)].map(|(id, r)| wrapped(id, r));
    [stored.to_vec(), vec![first, retry, jj_receipt(), rival]].concat()
}

fn stored_comments() -> Vec<Value> {
    let bodies = [GIT_RECEIPT, GIT_RECEIPT, JJ_RECEIPT, "{", GIT_RECEIPT.trim()].map(fence);
    serde_json::from_value(comments(bodies)).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_order_of_checks_and_keys_never_matters((one, other) in and_reordered(with_setbacks(0..4))) {
        let fold = |receipt| answer("evaluate", &observation_of(receipt));
        prop_assert_eq!(fold(&one), fold(&other));
        prop_assert_eq!(ask("validate-receipt", &one).ok(), ask("validate-receipt", &other).ok());
    }

    #[test]
    fn the_order_of_prior_receipts_never_matters((one, other) in and_shuffled(prior_receipts())) {
        let reply = |priors| ask("prepare-attempt", &attempt_request(&git_receipt(), json!(priors)));
        let keys = ["action", "receipt", "prior_sources"];
        let [one, other] = [one, other].map(|priors| reply(priors).ok().map(|it| pick(&it, &keys)));
        prop_assert_eq!(one, other);
    }

    #[test]
    fn the_order_of_comments_never_decides_safety((one, other) in and_shuffled(stored_comments())) {
        let [one, other] = [one, other].map(|comments| {
            let input = json!({"receipt_bytes": GIT_RECEIPT, "comments": comments});
            pick(&answer("confirm-readback", &input), &["safe_to_close", "reasons"])
        });
        prop_assert_eq!(one, other);
    }

    #[test]
    fn setbacks_never_cancel_out(receipt in with_setbacks(1..SETBACKS.len())) {
        prop_assert!(is_unsafe(&receipt));
    }
}

fn is_unsafe(receipt: &Value) -> bool {
    let fold = answer("evaluate", &observation_of(receipt));
    let read_back = json!({
        "receipt_bytes": receipt.to_string(),
        "comments": comments([fence(&receipt.to_string())]),
    });
    fold["eligible"] == false
        && fold["reasons"] != json!([])
        && ask("confirm-readback", &read_back).is_err()
}

#[test]
fn any_one_setback_is_unsafe() {
    for (name, outcomes) in SETBACKS {
        for outcome in outcomes {
            let mut receipt = jj_receipt();
            set_outcome(&mut receipt, name, outcome);
            assert!(is_unsafe(&receipt), "{name}={outcome}");
        }
    }
}

/// Every way to spoil one part of `value`, with the pointer of the part to replace.
fn spoilings(value: &Value, pointer: &str) -> Vec<(String, Value)> {
    let mut inner = Vec::new();
    let own: Vec<Value> = match value {
        Value::Null => vec![json!(false)],
        Value::Bool(flag) => vec![json!(!flag), json!(u8::from(*flag))],
        Value::Number(number) => vec![json!(2), json!(number.to_string())],
        Value::String(_) if FREE_TEXT.iter().any(|end| pointer.ends_with(end)) => vec![json!(" ")],
        Value::String(text) => vec![json!(format!("{text}x"))],
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                inner.extend(spoilings(item, &format!("{pointer}/{index}")));
            }
            vec![json!(null), json!([&items[..], &[json!("")]].concat())]
        }
        Value::Object(entries) => {
            let mut changed = vec![value.clone()];
            changed[0]["extra"] = json!(true);
            for (key, entry) in entries {
                inner.extend(spoilings(entry, &format!("{pointer}/{key}")));
                let others = entries.clone().into_iter().filter(|(other, _)| other != key);
                changed.push(others.collect());
            }
            changed
        }
    };
    own.into_iter().map(|spoiled| (pointer.to_owned(), spoiled)).chain(inner).collect()
}

#[test]
fn spoiling_any_one_value_invalidates_a_receipt() {
    for receipt in [git_receipt(), jj_receipt()] {
        let spoilings = spoilings(&receipt, "");
        assert!(spoilings.len() > 400);
        // `unfence` validates each comment, which saves starting a process for each.
        let spoiled = spoilings.iter().map(|(at, value)| with(&receipt, at, value.clone()));
        let stored = comments(spoiled.map(|receipt| fence(&receipt.to_string())));
        let damaged = answer("unfence", &json!({"comments": stored}))["damaged"].take();
        for (index, (at, value)) in spoilings.iter().enumerate() {
            assert_eq!(damaged[index], index.to_string(), "still valid with {value} at {at}");
        }
    }
}
