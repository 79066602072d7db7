//! Where secrets stand in a command, a URL or a line of a config file.
//!
//! Such text is often quoted inside other text, or cut off, so each place is found from the sign,
//! the option or the `://` that opens it, at any depth of quotes.

use memchr::memchr2_iter;

use super::names::{holds_secret, is_secret_parameter};
use crate::Span;

const QUOTES: [char; 2] = ['"', '\''];
const AUTHORIZATION_SCHEMES: &[&str] = &["apikey", "basic", "bearer", "digest", "token"];
/// The values of a switch such as `USE_AUTH`.
const SWITCHES: &[&str] = &["0", "1", "false", "no", "none", "null", "true", "yes"];

#[derive(Clone, Copy)]
enum Argument {
    /// `user:password`
    Login,
    Secret,
    /// Only when it is joined to the option, since the option alone asks for it.
    JoinedSecret,
}

/// The options that take a secret although their names do not say so, by the word that they follow.
const OPTIONS: &[(&str, &[&str], Argument)] = &[
    ("curl", &["-u", "--user", "-U", "--proxy-user"], Argument::Login),
    ("curl", &["--oauth2-bearer", "--pass", "-b"], Argument::Secret),
    ("http", &["-a", "--auth"], Argument::Login),
    ("https", &["-a", "--auth"], Argument::Login),
    ("login", &["-p"], Argument::Secret),
    ("mariadb", &["-p"], Argument::JoinedSecret),
    ("mongosh", &["-p"], Argument::Secret),
    ("mysql", &["-p"], Argument::JoinedSecret),
    ("mysqladmin", &["-p"], Argument::JoinedSecret),
    ("mysqldump", &["-p"], Argument::JoinedSecret),
    ("redis-cli", &["-a", "--pass"], Argument::Secret),
    ("sshpass", &["-p"], Argument::Secret),
    ("twine", &["-p"], Argument::Secret),
];
/// The programs whose `login` takes a secret as its operand.
const TOKEN_LOGINS: &[&str] = &["cargo"];
/// The short options of those programs that take some other value, and so end a cluster.
const VALUED_LETTERS: &str = "ACDEFHKPQTXYcdehmortwxyz";

pub(crate) fn secrets(text: &str) -> Vec<Span> {
    let mut found = Vec::new();
    for line in text.lines() {
        if line.contains("://") {
            found.extend(url_logins(line));
        }
        found.extend(named_values(line));
    }
    found.extend(arguments(text));
    let span = |secret: &str| Span::new(offset(text, secret), offset(text, secret) + secret.len());
    found.into_iter().filter(|secret| !is_reference(secret)).map(span).collect()
}

/// The user and the password between each `://` and its `@`.
fn url_logins(line: &str) -> impl Iterator<Item = &str> {
    let parts = line.split("://");
    let logins = parts.clone().zip(parts.skip(1)).filter_map(|(scheme, rest)| {
        let rest = rest.split(|it: char| it.is_whitespace() || it == '`').next()?;
        let authority = rest.split('/').next()?;
        // A quote ends the URL, unless it stands around a part of the login.
        let unquoted = rest.split(QUOTES).next()?.split('/').next()?;
        match authority.rsplit_once('@') {
            Some((user, _)) if scheme.ends_with("ssh") && !user.contains(':') => None,
            Some(_) if unquoted.contains('@') => Some(unquoted.rsplit_once('@')?.0),
            Some((login, _)) => Some(login).filter(|it| !it.contains(['?', ','])),
            // A password may hold an unescaped `/`.
            None if has_no_real_port(unquoted) => Some(rest.split_once('@')?.0),
            None => None,
        }
    });
    logins.flat_map(|login| login.splitn(2, ':')).map(|part| part.trim_matches(QUOTES))
}

fn has_no_real_port(authority: &str) -> bool {
    let is_port = |port: &str| port.parse::<u16>().is_ok() || is_reference(port);
    authority.rsplit_once(':').is_some_and(|(_, port)| !is_port(port) && !port.ends_with(']'))
}

/// The values in `NAME=value`, `name = value`, `name: value` and `"name": "value"`.
fn named_values(line: &str) -> Vec<&str> {
    let (mut values, mut read) = (Vec::new(), 0);
    for at in memchr2_iter(b'=', b':', line.as_bytes()) {
        let (before, after) = (&line[..at], &line[at + 1..]);
        let value = match line.as_bytes()[at] {
            _ if at < read => None,
            b'=' => assigned(before, after),
            _ => labelled(before, after),
        };
        if let Some(value) = value {
            read = offset(line, value) + value.len();
            values.extend(
                (!SWITCHES.iter().any(|it| it.eq_ignore_ascii_case(value))).then_some(value),
            );
        }
    }
    values
}

fn assigned<'a>(before: &str, after: &'a str) -> Option<&'a str> {
    let operand = before.strip_suffix([':', '?', '+']).unwrap_or(before);
    let (lead, name) = split_name(operand.trim_end().trim_end_matches(QUOTES));
    let is_secret = holds_secret(name) || (lead.ends_with(['?', '&']) && is_secret_parameter(name));
    // `[ "$TOKEN" = a ]` and `token == a` compare.
    if !is_secret || lead.ends_with('$') || after.starts_with('=') {
        return None;
    }
    word(if operand.ends_with([' ', '\t']) { after.trim_start() } else { after })
}

fn labelled<'a>(before: &str, after: &'a str) -> Option<&'a str> {
    let key = before.trim_end_matches(['"', '\'', '\\']);
    let (lead, name) = split_name(key);
    if !holds_secret(name) || after.starts_with([':', '=', '/']) {
        return None;
    }
    if lead.ends_with("${") {
        return word(after.strip_prefix('-')?);
    }
    let (value, is_in_quotes) = (after.trim_start(), lead.ends_with(QUOTES));
    let is_spaced = value.len() < after.len();
    let is_authorization = name.to_ascii_lowercase().ends_with("authorization");
    let option = lead.trim_end_matches(['"', '\'', '\\', ' ']);
    let is_header = ["-H", "--header", "="].iter().any(|it| option.ends_with(it))
        || (is_in_quotes && name.contains('-'));
    if is_authorization || (is_header && key == before) {
        return header_value(value, is_header || !is_spaced || key != before);
    }
    let is_json = is_in_quotes && key != before;
    let starts_line = lead.trim_end_matches([' ', '\t', '-']).is_empty();
    let value = (is_json || (starts_line && is_spaced)).then(|| word(value))??;
    // After a key of YAML comes one value. Several words make a sentence, or make's prerequisites.
    let rest = after[offset(after, value) + value.len()..].trim_start_matches(QUOTES).trim_start();
    (is_json || rest.is_empty() || rest.starts_with('#')).then_some(value)
}

/// What follows the scheme. Outside a command, only a known scheme tells a header from a sentence.
fn header_value(value: &str, is_in_command: bool) -> Option<&str> {
    let value = value.trim_start_matches(['"', '\'', '\\', ' ']);
    let scheme = value.split([' ', '\\', '"', '\'', '`']).next()?;
    let has_scheme = AUTHORIZATION_SCHEMES.iter().any(|it| it.eq_ignore_ascii_case(scheme));
    let rest =
        if has_scheme { value[scheme.len()..].trim_start_matches([' ', '\\']) } else { value };
    if is_in_command && !rest.starts_with(QUOTES) {
        rest.split(['"', '\'', '`']).next().map(|it| it.trim_end_matches([' ', '\\']))
    } else {
        word(rest).filter(|_| has_scheme)
    }
}

/// The arguments of options and subcommands that take a secret.
fn arguments(text: &str) -> Vec<&str> {
    let is_gap = |it: char| {
        it.is_whitespace()
            || matches!(it, '"' | '\'' | '`' | '\\' | ';' | '|' | '&' | ',')
            || matches!(it, '(' | ')' | '[' | ']' | '{' | '}')
    };
    let (mut found, mut read) = (Vec::new(), 0);
    // The word that the options belong to, and the last three words.
    let (mut program, mut last) = ("", [""; 3]);
    let (mut previous_end, mut quote) = (0, None);
    for token in text.split(is_gap).filter(|token| !token.is_empty()) {
        let start = offset(text, token);
        if ends_command(&text[previous_end..start], &mut quote) {
            (program, last) = ("", [""; 3]);
        }
        previous_end = start + token.len();
        last = [last[1], last[2], token];
        if start < read {
            continue;
        }
        let name = token.rsplit(['/', '@']).next().unwrap_or(token);
        if OPTIONS.iter().any(|(known, ..)| *known == name) && (program != "curl" || name == token)
        {
            program = name;
        }
        let Some((argument, option)) = announced(program, last) else { continue };
        let rest = &text[start + option.len()..];
        let joined = rest.strip_prefix('=').unwrap_or(rest);
        let apart = joined.trim_start_matches([' ', '\t', '\\', '\r']);
        let apart =
            if joined[..offset(joined, apart)].contains('\\') { apart.trim_start() } else { apart };
        let value = match argument {
            Argument::JoinedSecret => word(joined),
            _ if apart.starts_with(['-', '<', '>', '|']) => None,
            _ => word(apart),
        };
        let Some(value) = value else { continue };
        read = offset(text, value) + value.len();
        found.extend(match (argument, value.split_once(':')) {
            (Argument::Login, Some((token, ""))) => Some(token),
            (Argument::Login, login) => login.map(|(_, password)| password.trim_matches(QUOTES)),
            _ => Some(value),
        });
    }
    found
}

/// Whether the text between two words ends a command. `quote` is the last one that was opened.
fn ends_command(gap: &str, quote: &mut Option<char>) -> bool {
    if gap == " " {
        return false;
    }
    let mut ends = false;
    for (at, sign) in gap.char_indices() {
        match sign {
            '"' | '\'' => *quote = (*quote != Some(sign)).then_some(sign),
            '\n' if gap[..at].trim_end_matches('\r').ends_with('\\') => {}
            '\n' | '`' => (ends, *quote) = (true, None),
            _ => {}
        }
    }
    // A lone `&` or a `|` between words may be part of a URL, and a quoted `;` of a header.
    let has_operator = gap.as_bytes().windows(2).any(|it| matches!(it, b"&&" | b"| "));
    ends || has_operator || (gap.contains(';') && quote.is_none())
}

/// What follows the last of the words, and the part of that word which says so.
fn announced<'a>(
    program: &str,
    [first, second, last]: [&'a str; 3],
) -> Option<(Argument, &'a str)> {
    if last == "login" && TOKEN_LOGINS.contains(&second) {
        return Some((Argument::Secret, last));
    }
    // Most words of a plan are prose.
    if !last.starts_with('-') && !matches!(second, "config" | "set") {
        return None;
    }
    let option = last.split('=').next()?;
    let mut own = OPTIONS.iter().filter(|(name, ..)| *name == program);
    if option.starts_with("--") {
        let listed = own.find(|(_, options, _)| options.contains(&option)).map(|it| it.2);
        let is_switch = ["--no-", "--with-", "--ask-"].iter().any(|it| option.starts_with(it));
        let is_named = option == last && !is_switch && holds_secret(option);
        return Some((listed.or(is_named.then_some(Argument::Secret))?, option));
    }
    if let Some(letters) = last.strip_prefix('-') {
        let is_flag =
            |it: &(usize, char)| it.1.is_ascii_alphanumeric() && !VALUED_LETTERS.contains(it.1);
        return letters.char_indices().take_while(is_flag).find_map(|(at, _)| {
            let has = |option: &&str| option[1..] == letters[at..=at];
            let (.., argument) = own.clone().find(|(_, options, _)| options.iter().any(has))?;
            Some((*argument, &last[..at + "-u".len()]))
        });
    }
    let is_setting =
        second == "config" || (second == "set" && matches!(first, "config" | "configure"));
    let is_secret = is_setting && last == option && last.split(['.', ':']).any(holds_secret);
    is_secret.then_some((Argument::Secret, last))
}

/// The word that `text` starts with, without the quotes around it.
fn word(text: &str) -> Option<&str> {
    let unquoted = text.trim_start_matches(['"', '\'', '\\']);
    // A substitution may hold commands, which are searched like any other text.
    if unquoted.starts_with("$(") {
        return None;
    }
    let mut rest = text;
    loop {
        rest = rest.trim_start_matches(|it: char| !it.is_whitespace() && !"\"'`&\\".contains(it));
        match quoted_length(rest) {
            Some(length) => rest = &rest[length..],
            // An escaped character, unless it is a quote that closes something outside.
            None => match rest.strip_prefix('\\').and_then(|it| it.chars().next()) {
                Some(it) if !"\"'\r\n".contains(it) => rest = &rest[1 + it.len_utf8()..],
                _ => break,
            },
        }
    }
    let word = &text[..text.len() - rest.len()];
    // What closes a list or a command comes along with its last word.
    let word = word.trim_end_matches([';', ',', ')', ']', '}']).trim_matches(['"', '\'', '\\']);
    (!word.is_empty()).then_some(word)
}

/// The length of the quotation that `text` starts with, which may be written `\"so\"`.
fn quoted_length(text: &str) -> Option<usize> {
    let quote = ["\"", "'", "\\\""].into_iter().find(|quote| text.starts_with(quote))?;
    let inside = &text[quote.len()..];
    // Before a gap, it closes a quotation that began earlier.
    if inside.starts_with([' ', ',', ']', '}', ')', '`']) {
        return None;
    }
    let is_end = |&(at, sign): &(usize, &str)| {
        let is_escaped = inside[..at].ends_with('\\');
        sign == "\n" || (quote.ends_with(sign) && (quote != "\"" || !is_escaped))
    };
    let (end, sign) = inside.match_indices(['"', '\'', '\n']).find(is_end)?;
    (sign != "\n").then_some(quote.len() + end + 1)
}

/// What comes before the name that `text` ends in, and that name.
fn split_name(text: &str) -> (&str, &str) {
    let lead = text.trim_end_matches(|it: char| it.is_ascii_alphanumeric() || "_-.".contains(it));
    (lead, &text[lead.len()..])
}

/// Whether `value` is empty, a variable or a substitution.
fn is_reference(value: &str) -> bool {
    let is_name = |name: &str| name.chars().all(|it| matches!(it, 'A'..='Z' | '0'..='9' | '_'));
    let is_expansion = |rest: &str| match rest.strip_prefix('{') {
        Some(braced) => !braced.contains(":-"),
        None => rest.starts_with('(') || is_name(rest),
    };
    value.is_empty() || value.strip_prefix('$').is_some_and(is_expansion)
}

/// Where `part`, which is a slice of `whole`, starts in it.
fn offset(whole: &str, part: &str) -> usize {
    part.as_ptr().addr() - whole.as_ptr().addr()
}
