//! Whether any shell can parse a text. brush-parser decides, as tree-sitter is wrong both ways.

use brush_parser::{ParseError, ParserOptions, Token, TokenizerError};

use crate::shell::syntax::{BashForm, ParsedScript, UNKNOWN_CHAR, blank_heredocs};
use crate::source::{Place, Span, Text};

/// brush-parser backtracks, and may take twice as long for each level of nesting. A text is
/// judged only if its length, doubled that often, stays under this.
const EFFORT_LIMIT: usize = 1 << 18;
const KEYWORDS: &[&str] = &[
    "case", "coproc", "do", "done", "elif", "else", "esac", "fi", "for", "function", "if", "in",
    "select", "then", "time", "until", "while",
];

#[derive(Clone, Debug)]
pub(crate) struct ShellSyntaxError {
    pub(crate) place: Place,
    /// A clause: "this `\"` is never closed".
    pub(crate) problem: String,
}

pub(crate) fn syntax_error(
    text: &Text,
    parsed: &ParsedScript,
    bash: bool,
) -> Option<ShellSyntaxError> {
    let uses = |form| parsed.bashisms.iter().any(|bashism| bashism.form == form);
    // brush-parser knows no `select`, and ends a substitution at the first pattern of a `case`.
    let is_beyond_it =
        uses(BashForm::Keyword) || parsed.substitutions.iter().any(|it| it.contains("esac"));
    if parsed.limit.is_some() || is_beyond_it || text.contains(UNKNOWN_CHAR) || is_plain(text) {
        return None;
    }
    let enable_extended_globbing = bash || uses(BashForm::DoubleBracket);
    let options = ParserOptions { enable_extended_globbing, ..ParserOptions::default() };
    let mut texts = [text].into_iter().chain(&parsed.substitutions);
    texts.find_map(|text| judge(text, parsed, &options)).or_else(|| {
        let place = parsed.bad_expansion.clone()?;
        Some(ShellSyntaxError { place, problem: "no shell has this form of `${...}`".to_owned() })
    })
}

fn judge(text: &Text, parsed: &ParsedScript, options: &ParserOptions) -> Option<ShellSyntaxError> {
    let tokens =
        match brush_parser::uncached_tokenize_str(&defused(text), &options.tokenizer_options()) {
            Ok(tokens) => tokens,
            // Our own reading has to agree, as brush-parser trips over the `'` in `"${a:-it's}"`.
            Err(error) => return unclosed(text, &error).filter(|_| parsed.unclosed),
        };
    let levels = u32::try_from(parsed.depth.max(parenthesis_depth(&tokens))).ok()?;
    if text.len() > EFFORT_LIMIT.checked_shr(levels)? {
        return None;
    }
    let at = match brush_parser::parse_tokens(&tokens, options).err()? {
        ParseError::ParsingNear(position) => position.index,
        _ => usize::MAX,
    };
    let mut written = tokens.iter().filter(|token| !token.to_str().trim().is_empty());
    let (token, problem) = match written.clone().find(|token| token.location().start.index >= at) {
        Some(token) => (token, "it goes wrong at or just before this"),
        None => (written.next_back()?, "it ends here, in the middle of a command"),
    };
    let location = token.location();
    let place = place_of(text, location.start.index, location.end.index);
    Some(ShellSyntaxError { place, problem: problem.to_owned() })
}

/// The same grammar, character for character, without what brush-parser cannot survive: it loops
/// for ever on some here-documents, and panics on a huge descriptor.
fn defused(text: &str) -> String {
    let plain = blank_heredocs(text).replace("<<<", "<  ").replace("<<", "< ");
    plain.replace(|letter: char| letter.is_ascii_digit(), "0")
}

/// Shells accept a backslash that the text ends in.
fn unclosed(text: &Text, error: &TokenizerError) -> Option<ShellSyntaxError> {
    let (what, position) = match error {
        TokenizerError::UnterminatedSingleQuote(at)
        | TokenizerError::UnterminatedAnsiCQuote(at) => ("this `'`", Some(at)),
        TokenizerError::UnterminatedDoubleQuote(at) => ("this `\"`", Some(at)),
        TokenizerError::UnterminatedBackquote(at) => ("this backtick", Some(at)),
        TokenizerError::UnterminatedVariable => ("a `${`", None),
        TokenizerError::UnterminatedCommandSubstitution | TokenizerError::UnterminatedExpansion => {
            ("a `$(`", None)
        }
        _ => return None,
    };
    let place = place_of(text, position.map_or(0, |at| at.index), usize::MAX);
    Some(ShellSyntaxError { place, problem: format!("{what} is never closed") })
}

fn parenthesis_depth(tokens: &[Token]) -> usize {
    let depths = tokens.iter().scan(0_usize, |depth, token| {
        match token.to_str() {
            "(" => *depth += 1,
            ")" => *depth = depth.saturating_sub(1),
            _ => {}
        }
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

/// brush-parser counts characters, not bytes.
fn place_of(text: &Text, start: usize, end: usize) -> Place {
    let offset =
        |index| text.char_indices().nth(index).map_or(text.trim_end().len(), |(offset, _)| offset);
    text.place_of(Span::new(offset(start), offset(end)))
}

/// Simple commands of literal words, joined by `&&`, `||` and `|`, with spaces around those.
fn is_plain(text: &str) -> bool {
    let (mut rest, mut awaits_command) = (text.trim_start_matches(' '), true);
    while !rest.is_empty() {
        let operator = ["&& ", "|| ", "| "].into_iter().find(|it| rest.starts_with(it));
        let length = match operator {
            Some(operator) => Some(operator.len()).filter(|_| !awaits_command),
            None => {
                word_length(rest).filter(|it| !(awaits_command && KEYWORDS.contains(&&rest[..*it])))
            }
        };
        let Some(length) = length else { return false };
        (rest, awaits_command) = (rest[length..].trim_start_matches(' '), operator.is_some());
    }
    !awaits_command
}

/// Nothing if the word that starts `text` holds more than bare letters and inert quotes.
fn word_length(text: &str) -> Option<usize> {
    let mut length = 0;
    while let Some(byte) = text.as_bytes().get(length).filter(|byte| **byte != b' ') {
        length += match byte {
            b'\'' => text[length + 1..].find('\'')? + 2,
            b'"' => {
                let inside = &text[length + 1..];
                inside.find(['"', '$', '`', '\\']).filter(|at| inside[*at..].starts_with('"'))? + 2
            }
            _ => (byte.is_ascii_alphanumeric() || b"_./:=@,+%-".contains(byte)).then_some(1)?,
        };
    }
    Some(length)
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use proptest::prelude::*;
    use proptest::sample::select;

    use super::is_plain;
    use crate::testing::seeded;

    const PIECES: &[&str] = &[
        "a", "a ", "b=1 ", " ", "&& ", "|| ", "| ", "'", "\"", "'a (' ", "\"a'\" ", "$(", "\\",
        "fi ", "if ", "é",
    ];

    #[test]
    fn everyday_commands_are_plain() {
        assert!(is_plain("cd ui && grep -q 'fn a()' \"b c\" | wc -l || echo done"));
        assert!(!["a && ", "| a", "a | fi", "a 'b", "a \"$(b\""].into_iter().any(is_plain));
    }

    proptest! {
        #![proptest_config(seeded(2000))]

        #[test]
        fn sh_parses_whatever_is_plain(pieces in prop::collection::vec(select(PIECES), 1..6)) {
            let text = pieces.concat();
            let parses = || Command::new("sh").args(["-n", "-c", &text]).output().unwrap().status.success();
            prop_assert!(!is_plain(&text) || parses());
        }
    }
}
