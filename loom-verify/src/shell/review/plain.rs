//! The forms that make up most commands, and that every shell parses.

const KEYWORDS: &[&str] = &[
    "case", "coproc", "do", "done", "elif", "else", "esac", "fi", "for", "function", "if", "in",
    "select", "then", "time", "until", "while",
];

/// Simple commands of literal words, joined by `&&`, `||` and `|`, with spaces around those.
pub(super) fn is_plain(text: &str) -> bool {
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
