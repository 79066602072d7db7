//! Users' text stays text, and their secrets stay secret, in every output.

use super::FORMATS;
use crate::support::{LOOM, LOOM_PLAN, PLAN, Run, Sandbox, markdown, plan_running, shop};

const CONTROLS: [char; 6] = ['\x1b', '\x07', '\x7f', '\u{9b}', '\u{202e}', '\u{2066}'];

/// All that is printed about a plan, by every command that reads one.
fn outputs(repo: &Sandbox, plan: &str) -> Vec<String> {
    let mut commands = vec![
        (LOOM_PLAN, vec!["graph"]),
        (LOOM_PLAN, vec!["graph", "--format=mermaid"]),
        (LOOM, vec!["plan", "verify"]),
        (LOOM, vec!["plan", "verify", "--json"]),
    ];
    commands.extend(FORMATS.map(|format| (LOOM_PLAN, vec!["verify", "--format", format])));
    commands.extend(["--diff", "--fix"].map(|flag| (LOOM_PLAN, vec!["verify", flag])));
    let output = |(program, args): (&str, Vec<&str>)| {
        let run = Run::of(repo.command(program).args(args).arg(plan));
        assert!(run.code < 2 && run.stdout.len() + run.stderr.len() > 0, "{run:?}");
        run.stdout + &run.stderr
    };
    commands.into_iter().map(output).collect()
}

fn plan_with(heading: &str, id: &str, acceptance: &str) -> String {
    let stage = format!("{{id: \"{id}\", name: \"{id}\", acceptance: [{acceptance}]}}");
    markdown(&format!("loom:\n  version: 2\n  stages: [{stage}]")).replace("Shop", heading)
}

#[test]
fn controls_in_a_plan_a_path_or_a_script_are_spelt_out() {
    let noise = String::from_iter(CONTROLS);
    let path = format!("PLAN-{noise}\n::error::x.md");
    let plan = plan_with(&noise, r"\e\a\x7f\x9b\u202e\n::error::x", "sh get.sh, \"echo \u{2066}\"");
    let script = format!("go mod download '{noise}' # {noise}\n");
    let repo = shop("make", &[(&path, &plan), ("get.sh", &script)]);
    repo.loom_plan(&["verify", &path]).prints(r"# \u{1b}\u{7}\u{7f}\u{9b}\u{202e}\u{2066}");
    let run = repo.loom_plan(&["verify", &path, "--format=json"]);
    assert_eq!(run.json()["plans"][0]["path"], path);
    for output in outputs(&repo, &path) {
        assert!(!output.contains(CONTROLS) && !output.contains("\n::error::x"), "{output:?}");
    }
}

#[test]
fn credentials_are_never_printed() {
    let url = format!("https://robot:{}@mirror.example.com/", "hunter2".repeat(30));
    let plan = plan_with(&url, "api", &format!("npm ci, 'pip install -i {url} x', 'curl {url}'"));
    let npmrc = format!("registry={url} ; _authToken=hunter2\n");
    let repo = shop("make", &[("PLAN-a.md", &plan), (".npmrc", &npmrc), ("package.json", "{}")]);
    repo.loom_plan(&["verify", "PLAN-a.md"]).prints("registry=https://*****:*******");
    repo.loom_plan(&["verify", "PLAN-a.md", "--diff"]).tells("note: left to --fix");
    for output in outputs(&repo, "PLAN-a.md") {
        assert!(!output.contains("hunter2"), "{output}");
    }
    assert_eq!(repo.read("PLAN-a.md").matches(&url).count(), 3);
}

#[test]
fn a_secret_in_a_command_is_in_no_output() {
    let commands = [
        "curl -fsSu me:hunter2 --user=me:hunter2 -u hunter2: https://a.example.com",
        "AWS_SECRET_ACCESS_KEY=hunter2 DB_PASSWORD='two hunter2' curl https://b.example.com",
        r#""curl -H \"Authorization: hunter2\" https://c.example.com""#,
        ">\n          curl https://d.example.com\n          -u me:hunter2",
    ];
    let repo = shop(&commands.join("\n        - "), &[]);
    for output in outputs(&repo, PLAN) {
        assert!(!output.contains("hunter2"), "{output}");
    }
}

#[test]
fn words_that_only_sound_secret_stay() {
    let plan =
        plan_running("make gen_auth deps\n      sumary: A").replace("id: api", "id: user_auth");
    let repo = Sandbox::repo(&[(PLAN, &plan.replace("API", "Add reset_password endpoint"))]);
    repo.verify_as("short").prints("`user_auth` has no contract");
    for output in outputs(&repo, PLAN) {
        assert!(!output.contains("***"), "{output}");
    }
}

#[test]
fn a_diff_beside_secrets_applies_and_shows_none() {
    let secret = "A_TOKEN=hunter2 make";
    let entries = format!(
        "{secret}\n      sumary: A\n      setup:\n        - {secret}\n      skils: [] # {secret}"
    );
    let repo = shop(&entries, &[]);
    let run = repo.loom_plan(&["verify", "--diff", "--select=unknown-key"]);
    let run = run.tells("control character: Rename `skils` to `skills`");
    assert!(!run.stdout.contains("hunter2"), "{run:?}");
    Run::with_input(repo.command("git").arg("apply"), run.stdout.as_bytes()).exits(0);
    assert_eq!(repo.read(PLAN), plan_running(&entries.replace("sumary", "summary")));
}
