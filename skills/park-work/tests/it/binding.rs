//! `bind-repository`

use serde_json::{Value, json};

use crate::support::documents::{check, git_receipt, jj_receipt, pick, replaced, with};
use crate::support::{answer, ask, assert_rejects};

fn binding_and_input(mut receipt: Value) -> (Value, Value) {
    let binding = check(&mut receipt, "repository_resolved")["evidence"]["binding"].take();
    let mut input = pick(&binding, &["selector", "receipt_identity", "observations"]);
    input["registrations"] = json!([
        {"name": "other", "url": "https://example.com/pottery/wheel"},
        pick(&binding["registration"], &["name", "url"]),
    ]);
    (binding, input)
}

fn git_input() -> Value {
    binding_and_input(git_receipt()).1
}

#[test]
fn derives_the_stored_bindings() {
    for (binding, input) in [git_receipt(), jj_receipt()].map(binding_and_input) {
        assert_eq!(answer("bind-repository", &input), binding);
    }
}

#[test]
fn exactly_one_registration_must_match_and_all_must_be_remotes() {
    for (index, url, message) in [
        (0, "ssh://example.com/pottery/kiln.git", "but 2 do"),
        (1, "https://example.com/pottery/Kiln", "but 0 do"),
        (0, "../wheel", "$.registrations[0].url: must be a remote"),
    ] {
        let input = with(&git_input(), &format!("/registrations/{index}/url"), json!(url));
        assert_rejects("bind-repository", &input, message);
    }
}

#[test]
fn a_rejection_does_not_repeat_a_password() {
    let url = json!("https://me:hunter2@example.com:port/kiln");
    let input = with(&git_input(), "/observations/remote/stdout", url);
    assert!(!ask("bind-repository", &input).unwrap_err().contains("hunter2"));
}

#[test]
fn an_episode_selector_names_the_episode() {
    let mut input = with(&git_input(), "/selector/kind", json!("episode"));
    assert_rejects("bind-repository", &input, "$.selector.value");
    input["selector"]["value"] = input["receipt_identity"]["episode_id"].clone();
    assert_eq!(answer("bind-repository", &input)["selector"], input["selector"]);
}

#[test]
fn only_ordinary_checkouts_and_linked_worktrees_bind() {
    for (git_dir, common_dir, binds) in [
        ("/main/.git/worktrees/kiln", "/main/.git", true),
        ("/main/.git", "/main/.git", false),
        ("/main/.git/worktrees", "/main/.git", false),
        ("/bare.git/worktrees/kiln", "/bare.git", false),
        ("/srv/kiln/.git", "/main/.git", false),
        ("/srv/.git/modules/kiln", "/srv/.git/modules/kiln", false),
    ] {
        let input = with(&git_input(), "/observations/git_dir/stdout", json!(git_dir));
        let input = with(&input, "/observations/common_dir/stdout", json!(common_dir));
        assert_eq!(ask("bind-repository", &input).is_ok(), binds, "{git_dir} {common_dir}");
    }
}

#[test]
fn the_root_may_be_the_root_of_the_file_system() {
    let input = replaced(&replaced(&git_input(), "/srv/kiln/", "/"), "/srv/kiln", "/");
    assert_eq!(answer("bind-repository", &input)["git_dir"], "/.git");
}
