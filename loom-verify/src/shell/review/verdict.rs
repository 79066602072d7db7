//! Whether any shell can parse a text. brush-parser decides, as tree-sitter is wrong both ways.

use brush_parser::{ParseError, ParserOptions, Token, TokenizerError};

use super::plain::is_plain;
use crate::shell::syntax::{BashForm, Parsed, UNKNOWN_CHAR, blank_heredocs};
use crate::source::{Place, Span, Text};

/// brush-parser backtracks, and may take twice as long for each level of nesting. A text is
/// judged only if its length, doubled that often, stays under this.
const EFFORT_LIMIT: usize = 1 << 18;

#[derive(Clone, Debug)]
pub(crate) struct SyntaxError {
    pub(crate) place: Place,
    /// A clause: "this `\"` is never closed".
    pub(crate) problem: String,
}

pub(super) fn syntax_error(text: &Text, parsed: &Parsed, bash: bool) -> Option<SyntaxError> {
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
        Some(SyntaxError { place, problem: "no shell has this form of `${...}`".to_owned() })
    })
}

fn judge(text: &Text, parsed: &Parsed, options: &ParserOptions) -> Option<SyntaxError> {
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
    Some(SyntaxError { place, problem: problem.to_owned() })
}

/// The same grammar, character for character, without what brush-parser cannot survive: it loops
/// for ever on some here-documents, and panics on a huge descriptor.
fn defused(text: &str) -> String {
    let plain = blank_heredocs(text).replace("<<<", "<  ").replace("<<", "< ");
    plain.replace(|letter: char| letter.is_ascii_digit(), "0")
}

/// Shells accept a backslash that the text ends in.
fn unclosed(text: &Text, error: &TokenizerError) -> Option<SyntaxError> {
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
    Some(SyntaxError { place, problem: format!("{what} is never closed") })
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
