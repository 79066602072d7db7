//! The form of the skill's pages.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use serde_yaml::Value;

use super::{PAGES, path_of, read};

#[test]
fn the_front_matter_names_the_skill() {
    let page = read("SKILL.md");
    let matter: Value = serde_yaml::from_str(page.split("---\n").nth(1).unwrap()).unwrap();
    assert_eq!(matter["name"], "loom-plan-writer");
    assert!((1..=1024).contains(&matter["description"].as_str().unwrap().len()));
}

#[test]
fn every_fence_has_a_language_and_every_link_a_page() {
    for page in PAGES {
        for event in Parser::new(&read(page)) {
            match event {
                Event::Start(Tag::CodeBlock(kind)) => {
                    assert!(matches!(kind, CodeBlockKind::Fenced(it) if !it.is_empty()), "{page}");
                }
                Event::Start(Tag::Link { dest_url, .. }) => {
                    let file = dest_url.split('#').next().unwrap();
                    assert!(path_of(page).with_file_name(file).is_file(), "{page}: {dest_url}");
                }
                _ => {}
            }
        }
    }
}

#[test]
fn tables_are_aligned() {
    let borders =
        |row: &str| Vec::from_iter(row.replace("\\|", "  ").match_indices('|').map(|it| it.0));
    for page in PAGES.map(read) {
        let pairs = page.lines().zip(page.lines().skip(1));
        for (row, next) in pairs.filter(|(row, next)| row.starts_with('|') && next.starts_with('|'))
        {
            assert_eq!(borders(row), borders(next), "{next}");
        }
    }
}
