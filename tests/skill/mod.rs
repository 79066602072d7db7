//! The plan-writer skill, held to what it says.

mod examples;
mod form;
mod recipes;

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

const RECIPES: &str = "references/recipes.md";
const PAGES: [&str; 6] = [
    "SKILL.md", "references/authoring-detail.md", "references/grounding-protocols.md", RECIPES,
    "references/sandbox.md", "references/v2-contracts.md",
];

fn path_of(page: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../skills/loom-plan-writer").join(page)
}

fn read(page: &str) -> String {
    fs::read_to_string(path_of(page)).unwrap()
}

/// The text of each fence in this language.
fn fences_in(markdown: &str, language: &str) -> Vec<String> {
    let mut events = Parser::new(markdown);
    let mut found = Vec::new();
    while let Some(event) = events.next() {
        if event == Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language.into()))) {
            let texts = events.by_ref().map_while(|event| match event {
                Event::Text(text) => Some(text.to_string()),
                _ => None,
            });
            found.push(texts.collect());
        }
    }
    found
}

/// Those of the pages whose examples suit the main example's repository.
fn fences(language: &str) -> Vec<String> {
    PAGES
        .iter()
        .filter(|page| **page != RECIPES)
        .flat_map(|page| fences_in(&read(page), language))
        .collect()
}
