//! The commands in a config file that is a JavaScript module, found without running it.

use std::sync::{Arc, LazyLock};

use regex::Regex;

use crate::shell::follow::script_text::{UNKNOWN_WORD, replaced};
use crate::source::{SourceFile, Span, Text};

/// A comment or a string. A template's `${...}` may hold templates of its own, one level deep.
static TOKEN: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let strings = r#"'(?:\\.|[^\\'\n])*'|"(?:\\.|[^\\"\n])*""#;
    Regex::new(&format!(r"//.*|/\*(?s:.*?)\*/|{strings}|`(?:{SUBSTITUTION}|\\.|[^\\`])*`")).ok()
});
static ESCAPE: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(&format!(r"{SUBSTITUTION}|\\.")).ok());
const SUBSTITUTION: &str = r"\$\{(?:\{[^{}]*\}|[^{}])*\}";

/// The string literals that stand where a value is given or returned.
pub(super) fn command_strings(file: &Arc<SourceFile>) -> Vec<Text> {
    let (code, mut commands) = (file.text(), Vec::new());
    // The code so far, without its comments and the insides of its strings.
    let (mut before, mut copied) = (String::new(), 0);
    for token in TOKEN.iter().flat_map(|pattern| pattern.find_iter(code)) {
        before += &code[copied..token.start()];
        copied = token.end();
        if !token.as_str().starts_with('/') {
            if is_value(before.trim_end(), code[token.end()..].trim_start()) {
                let inside = Span::new(token.start() + 1, token.end() - 1);
                commands.push(decoded(&Text::verbatim(file.place(inside))));
            }
            before += "''";
        }
    }
    commands
        .retain(|command| command.starts_with(char::is_alphabetic) || command.starts_with("./"));
    commands
}

/// Rules out keys, imports and the arguments of calls.
fn is_value(before: &str, after: &str) -> bool {
    let is_key = after.starts_with(':') && !before.ends_with('?');
    let is_given =
        [":", "[", ",", "?", "=>", "=", "return", ".push("].iter().any(|it| before.ends_with(it));
    let is_argument = before.ends_with(',') && after.starts_with(')');
    is_given && !is_key && !is_argument && !before.ends_with("==")
}

fn decoded(literal: &Text) -> Text {
    let escapes = ESCAPE.iter().flat_map(|pattern| pattern.find_iter(literal));
    let value = |escape: regex::Match<'_>| {
        escape.as_str().strip_prefix('\\').unwrap_or(UNKNOWN_WORD).to_owned()
    };
    replaced(literal, escapes.map(|escape| (escape.range().into(), value(escape))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_values_are_commands() {
        let code = r#"
            import path from 'node:path'; // don't: 'npx no'
            const lint = (files) => `next lint ${files.map((f) => `"${f}"`).join(' ')}`;
            export default {
              '**/*.ts': [lint, /* 'npx no', */ "echo \"a\"", 'npx b'],
              'src/*.md': (files) => (match(files, 'docs').length ? 'c' : []),
            };"#;
        let commands = command_strings(&SourceFile::new("a.js", code));
        let commands: Vec<&str> = commands.iter().map(Text::as_str).collect();
        assert_eq!(commands, ["next lint ${UNKNOWN}", "echo \"a\"", "npx b", "c"]);
    }
}
