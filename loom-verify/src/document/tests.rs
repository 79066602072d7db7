use proptest::prelude::*;

use super::*;
use crate::testing::seeded;

const BLOCK: &str = "<!-- loom METADATA -->\n```yaml\nloom: 1\n```\n<!-- END loom METADATA -->\n";

fn decode(yaml: &str) -> (Arc<SourceFile>, Yaml) {
    let file = SourceFile::new("a.yaml", yaml);
    let yaml = Yaml::decode(&Text::verbatim(file.place(file.content())), |_| Vec::new());
    (file, yaml)
}

fn faults(yaml: &str) -> Vec<String> {
    let (file, yaml) = decode(yaml);
    yaml.faults.iter().map(|fault| file.slice(fault.span).to_owned()).collect()
}

fn plain_value(node: &Node) -> serde_yaml::Value {
    match &*node.value {
        Value::Null | Value::Unreadable => serde_yaml::Value::Null,
        Value::Scalar(scalar) => scalar.text.as_str().into(),
        Value::List(items, _) => items.iter().map(plain_value).collect(),
        Value::Table(entries, _) => serde_yaml::Value::Mapping(
            entries
                .iter()
                .map(|entry| (plain_value(&entry.key), plain_value(&entry.value)))
                .collect(),
        ),
    }
}

#[test]
fn near_misses_name_their_cause_and_are_still_read() {
    for (from, to, cause) in [
        ("```yaml", "```yml", "recognise this fence"),
        ("```yaml", "``` yaml", "recognise this fence"),
        ("```", "~~~", "recognise this fence"),
        ("<!-- loom METADATA", "<!--Loom metadata", "this start marker"),
        ("<!-- loom METADATA", "<!-- loom METDATA", "this start marker"),
        ("END loom", "end loom", "this end marker"),
        ("<!-- loom METADATA -->", "", "no start marker"),
        ("<!-- END loom METADATA -->", "", "no end marker"),
        ("1\n```", "1", "not closed"),
        (
            "<!-- loom",
            "Use `<!-- loom METADATA` and `<!-- END loom METADATA`.\n\n<!-- loom",
            "mention",
        ),
    ] {
        let document = Document::read(&SourceFile::new("p.md", BLOCK.replace(from, to)));
        let message = document.block_fault.expect(to).message;
        assert!(message.contains(cause), "{to}: {message}");
        assert_eq!(document.yaml.root.unwrap().get("loom").unwrap().as_str(), Some("1"), "{to}");
    }
}

#[test]
fn a_page_that_quotes_a_plan_is_no_plan() {
    assert!(is_plan(&SourceFile::new("a.md", BLOCK)));
    assert!(!is_plan(&SourceFile::new("a.md", format!("````markdown\n{BLOCK}````\n"))));
    assert!(!is_plan(&SourceFile::new("a.md", "Start with `<!-- loom METADATA -->`.")));
    assert!(is_plan(&SourceFile::new("a.yaml", "# a plan\n---\nloom:\n")));
    assert!(!is_plan(&SourceFile::new("a.yaml", "jobs:\n  loom: 1\n")));
}

#[test]
fn each_syntax_error_is_found_and_the_rest_is_read() {
    let yaml =
        "a: [1, 2\nb: fine\nc: x: y\nhalf\nd: \"\\d\"\ne:\n  - *.example.com\nf: \"open\ng: last\n";
    assert_eq!(faults(yaml), ["*.example.com", "[1, 2", "x: y", "half", "\\d", "\"open"]);
    let root = decode(yaml).1.root.unwrap();
    assert_eq!(root.get("b").unwrap().as_str(), Some("fine"));
    assert_eq!(root.get("g").unwrap().as_str(), Some("last"));
}

#[test]
fn tab_indentation_is_one_fault() {
    let (_, yaml) = decode("a:\n\t- b: 1\n\t\tc: 2\n\t- d: 3\n");
    assert_eq!(yaml.faults.len(), 1);
    assert!(yaml.faults[0].message.contains("a tab"));
    assert_eq!(yaml.root.unwrap().get("a").unwrap().items()[0].entries().len(), 2);
}

#[test]
fn own_keys_win_over_merged_ones() {
    let (_, yaml) = decode("a: &a {x: 1, y: 2}\nb:\n  <<: *a\n  y: 3\n");
    assert!(yaml.faults.is_empty());
    let expected: serde_yaml::Value = serde_yaml::from_str("{y: '3', x: '1'}").unwrap();
    assert_eq!(plain_value(yaml.root.unwrap().get("b").unwrap()), expected);
}

#[test]
fn limits_are_faults() {
    let levels = (1..12).map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9)));
    let bomb: String = ["a0: &a0 x\n".to_owned()].into_iter().chain(levels).collect();
    assert_eq!(faults(&bomb).len(), 1);
    assert!(decode(&"[".repeat(100_000)).1.faults[0].message.contains("levels deep"));
    assert_eq!(faults("a: 1\n---\nb: 2\n"), ["---"]);
    assert_eq!(faults("a: &a [*a]\n"), ["*a"]);
}

/// A scalar in any style, whose distinct words `w0`, `w1`, ... stand between awkward fillers.
fn scalar() -> impl Strategy<Value = String> {
    let style = |open: &'static str, fillers: &'static [&'static str], close: &'static str| {
        prop::collection::vec(prop::sample::select(fillers), 0..8).prop_map(move |fillers| {
            let words = fillers.iter().enumerate().map(|(n, filler)| format!("{filler}w{}", n + 1));
            format!("{open}w0{}{close}", words.collect::<String>())
        })
    };
    const BLOCK_FILLERS: &[&str] =
        &[" ", "é", "🚀 ", "\n    ", "\n\n    ", "\n      ", "  \n    ", " # ", "\\", "'", "\t"];
    prop_oneof![
        style("", &[" ", "  ", "é", "🚀", "\n    ", " \n\n    ", "'", "\\", "#", "\""], ""),
        style("'", &[" ", "''", " '' ", "é", "\n    ", "\n\n\n  ", "\\", ": ", " #"], " '"),
        style(
            "\"",
            &[
                " ", "\\n", " \\t ", "\\\"", "\\\\", "\\u00e9", "\\x41", "\\U0001F680", "é",
                "\n    ", " \\\n    ", "\\\n\n    ", "\n    \\ ", "\n\n    \\t", "'",
            ],
            "\"",
        ),
        style("|\n    ", BLOCK_FILLERS, ""),
        style("|+\n\n    ", BLOCK_FILLERS, "\n"),
        style("|2-\n      ", BLOCK_FILLERS, ""),
        style(">\n    ", BLOCK_FILLERS, ""),
        style(">- # note\n    ", BLOCK_FILLERS, "\n"),
    ]
}

fn document() -> impl Strategy<Value = String> {
    (prop::collection::vec(scalar(), 1..4), any::<bool>()).prop_map(|(scalars, crlf)| {
        let items: String = scalars.iter().map(|scalar| format!("  - {scalar}\n")).collect();
        let yaml = format!("é: &a [x, {{y: 'z'}}, ~]\nitems:\n{items}again: *a\nempty:\n");
        if crlf { yaml.replace('\n', "\r\n") } else { yaml }
    })
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn the_decoder_agrees_with_serde_yaml(text in document()) {
        let (_, yaml) = decode(&text);
        prop_assert!(yaml.faults.is_empty(), "{:?}", yaml.faults);
        let expected: serde_yaml::Value = serde_yaml::from_str(&text).unwrap();
        prop_assert_eq!(plain_value(&yaml.root.unwrap()), expected);
    }

    #[test]
    fn every_word_maps_back_to_its_source(text in document()) {
        let root = decode(&text).1.root.unwrap();
        for item in root.get("items").unwrap().items() {
            let decoded = item.text().unwrap();
            for (at, _) in decoded.match_indices('w') {
                let place = decoded.place_of(Span::new(at, at + 2));
                prop_assert_eq!(place.text(), &decoded[at..at + 2]);
                prop_assert!(item.span.contains(place.span));
            }
        }
    }

    #[test]
    fn damaged_text_gives_spans_inside_the_file(
        text in document(),
        cut in any::<prop::sample::Index>(),
        junk in "[\"'\\[\\]{}:&*!|>#\t\n é-]{1,4}",
    ) {
        let at = text.floor_char_boundary(cut.index(text.len()));
        let (file, yaml) = decode(&format!("{}{junk}{}", &text[..at], &text[at..]));
        prop_assert!(yaml.root.is_some() || !yaml.faults.is_empty());
        for fault in yaml.faults {
            prop_assert!(file.text().get(fault.span.range()).is_some());
        }
    }
}
