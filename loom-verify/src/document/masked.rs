//! A file's text without its credentials, for the excerpts of a report.

use std::borrow::Cow;
use std::collections::BTreeMap;

use memchr::memchr_iter;

use super::{Document, Node, START_MARKER, is_plan};
use crate::credentials::{hide, secrets};
use crate::source::{SourceFile, Span};

/// In bytes: how much raw text is searched at a time, at least.
const PASSAGE_SIZE: usize = 256;

/// A file's text, masked like [`mask_credentials`](crate::mask_credentials). A plan's values are also
/// read as YAML decodes them, so that neither an escape nor a folded line hides a credential's place.
///
/// Each part is searched when it is first asked for, since a report shows only a few lines.
pub struct MaskedText<'a> {
    original: &'a str,
    masked: Cow<'a, str>,
    /// The parts that are yet to be searched, by where they end.
    passages: BTreeMap<usize, Span>,
    scalars: BTreeMap<usize, Node>,
}

impl<'a> MaskedText<'a> {
    /// For any file. A report has one for its plan, which spares parsing that again.
    pub fn of(file: &'a SourceFile) -> Self {
        let may_be_plan = file.text().contains(START_MARKER) || is_plan(file);
        let read = || Document::read(&SourceFile::new(file.path(), file.text())).yaml.root;
        Self::new(file, may_be_plan.then(read).flatten().as_ref())
    }

    pub(crate) fn new(file: &'a SourceFile, yaml: Option<&Node>) -> Self {
        let original = file.text();
        let passages = passages(original).map(|it| (it.end, it)).collect();
        let mut scalars = BTreeMap::new();
        yaml.into_iter().for_each(|root| add_scalars(root, &mut scalars));
        Self { original, masked: original.into(), passages, scalars }
    }

    /// The text at `span`. It is as long as the original, so offsets into it still hold.
    pub fn get(&mut self, span: Span) -> &str {
        let mut found = Vec::new();
        while let Some(passage) = take_overlapping(&mut self.passages, span, |it| it.start) {
            let in_file = |it: Span| Span::new(passage.start + it.start, passage.start + it.end);
            found.extend(secrets(&self.original[passage.range()]).into_iter().map(in_file));
        }
        while let Some(scalar) = take_overlapping(&mut self.scalars, span, |it| it.span.start) {
            let Some(text) = scalar.text() else { continue };
            found.extend(secrets(text).into_iter().map(|it| text.span_of(it)));
        }
        hide(&mut self.masked, found);
        self.masked.get(span.range()).unwrap_or_default()
    }
}

fn take_overlapping<T>(
    parts: &mut BTreeMap<usize, T>,
    span: Span,
    start_of: fn(&T) -> usize,
) -> Option<T> {
    let (&end, _) = parts.range(span.start..).next().filter(|(_, it)| start_of(it) <= span.end)?;
    parts.remove(&end)
}

/// Cuts `text` where a command surely ends, so that no credential is parted from what marks it.
fn passages(text: &str) -> impl Iterator<Item = Span> {
    let ends_command = |&at: &usize| {
        text[..at]
            .trim_end_matches([' ', '\t', '\r'])
            .ends_with(|it: char| it != '\\' && !it.is_whitespace())
    };
    let after = move |start: usize| {
        let earliest = Some(start).filter(|it| *it < text.len())? + PASSAGE_SIZE;
        let rest = text.as_bytes().get(earliest..).unwrap_or_default();
        let end = memchr_iter(b'\n', rest).map(|at| earliest + at).find(ends_command);
        Some(Span::new(start, end.map_or(text.len(), |at| at + 1)))
    };
    std::iter::successors(after(0), move |last| after(last.end))
}

fn add_scalars(node: &Node, scalars: &mut BTreeMap<usize, Node>) {
    scalars.extend(node.scalar().map(|_| (node.span.end, node.clone())));
    let children = node.items().iter().chain(node.entries().iter().map(|entry| &entry.value));
    children.filter(|child| child.alias.is_none()).for_each(|child| add_scalars(child, scalars));
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::mask_credentials;

    #[test]
    fn a_plans_commands_are_read_as_yaml_decodes_them() {
        let text =
            "loom:\n  a: >\n    curl a.test\n    -u me:pw\n  b: 'A_TOKEN=''two words'' make'\n";
        let file = SourceFile::new("plan.yaml", text);
        let line =
            |word| MaskedText::of(&file).get(file.line_at(text.find(word).unwrap())).to_owned();
        assert_eq!(line("pw"), "    -u me:**\n");
        assert_eq!(line("two"), "  b: 'A_TOKEN=''*********'' make'\n");
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(300))]

        #[test]
        fn a_line_alone_is_masked_as_in_the_whole_text(
            text in r#"(curl |-u |me:pw|--token |TOKEN=|a://|@| |é|word|'|"|\\|\\\n|\r?\n){150,300}"#,
        ) {
            let (file, whole) = (SourceFile::new("a.sh", text.as_str()), mask_credentials(&text));
            for (_, line) in file.lines() {
                prop_assert_eq!(MaskedText::of(&file).get(line).to_owned(), &whole[line.range()]);
            }
        }
    }
}
