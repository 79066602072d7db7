//! `loom-plan schema`, and the copy of its output that editors read.

use std::{env, fs};

use serde_json::json;

use crate::support::Sandbox;

const STORED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../grammars/loom-plan.schema.json");

#[test]
fn the_stored_schema_is_current() {
    let schema = Sandbox::folder(&[]).loom_plan(&["schema"]).exits(0).stdout;
    if env::var("UPDATE_GENERATED").is_ok_and(|value| value == "1") {
        fs::write(STORED, &schema).unwrap();
    }
    let is_current = fs::read_to_string(STORED).is_ok_and(|stored| stored == schema);
    assert!(is_current, "{STORED} is stale; run this test with UPDATE_GENERATED=1");
}

#[test]
fn the_schema_has_each_keys_type_and_default() {
    let schema = Sandbox::folder(&[]).loom_plan(&["schema"]).exits(0).json();
    let stage = &schema["definitions"]["stage"];
    assert_eq!(stage["required"], json!(["id", "name", "working_dir"]));
    assert_eq!(stage["additionalProperties"], false);
    assert_eq!(stage["properties"]["execution_mode"]["enum"], json!(["single", "team", null]));
    assert_eq!(stage["properties"]["implementers"]["type"], json!(["array", "null"]));
    assert_eq!(stage["properties"]["implementers"]["default"], json!(["claude"]));
}
