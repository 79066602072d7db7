//! The recipes that the skill teaches are those that `new` writes.

use serde_yaml::Value;

use super::{RECIPES, fences_in, read};
use crate::support::Sandbox;

/// The files of the package in each `working_dir` of the page.
const PACKAGES: &str = include_str!("packages.toml");
const IGNORED: &str = "node_modules/\n.pnp.*\n.yarn/\n.venv/\n.bundle/\nvendor/\n.gradle/\nbuild/\n\
    target/\ndeps/\n_build/\n";

/// A repository with just that package, and the `loom` table of its new plan, which must verify.
fn new_plan_for(folder: &str) -> (Sandbox, Value) {
    let packages: toml::Table = PACKAGES.parse().unwrap();
    let repo = Sandbox::repo(&[(".gitignore", IGNORED)]);
    for (path, text) in packages[folder].as_table().unwrap() {
        repo.write(&format!("{folder}/{path}"), text.as_str().unwrap());
    }
    repo.commit();
    let path = repo.loom_plan(&["new", "Add VAT"]).exits(0).stdout;
    for target in ["sandbox", "confined"] {
        repo.loom_plan(&["verify", path.trim(), "--target", target]).exits(0);
    }
    let yaml = fences_in(&repo.read(path.trim()), "yaml").remove(0);
    (repo, loom_table(&yaml))
}

fn loom_table(yaml: &str) -> Value {
    serde_yaml::from_str::<Value>(yaml).unwrap()["loom"].clone()
}

#[test]
fn each_entry_is_the_one_that_new_writes() {
    let examples = fences_in(&read(RECIPES), "yaml");
    let lists =
        examples.iter().map(|it| loom_table(it)["provision"].as_sequence().unwrap().clone());
    let taught: Vec<Value> = lists.flatten().map(|entry| vec![entry].into()).collect();
    assert!(!taught.is_empty());
    for entries in taught {
        let (_, plan) = new_plan_for(entries[0]["working_dir"].as_str().unwrap());
        assert_eq!(plan["provision"], entries);
    }
}

#[test]
fn cargo_gets_the_crate_hosts_and_no_entry() {
    let (repo, plan) = new_plan_for("cargo");
    let registries = repo.loom_plan(&["registries", "--format", "json"]).json();
    let listed = registries["crates"].as_array().unwrap();
    let allowed = plan["sandbox"]["network"]["allowed_domains"].as_sequence().unwrap();
    assert_eq!(allowed.len(), 2);
    assert!(allowed.iter().all(|host| listed.contains(&host.as_str().into())));
    assert_eq!(plan.get("provision"), None);
}
