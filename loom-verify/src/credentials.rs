//! Hides the passwords and tokens in text that is about to be shown.

use std::borrow::Cow;

/// How the name of a secret ends, in `name=value`.
const SECRET_NAMES: [&str; 7] =
    ["token", "password", "passwd", "secret", "_auth", "api_key", "apikey"];
/// Names that their secret may also follow after a space, as in `npm config set` and in YAML.
const SETTINGS: [&str; 6] =
    ["authtoken", "authident", "_auth", "_password", "--token", "--password"];
const AUTHORIZATION_SCHEMES: [&str; 3] = ["bearer", "basic", "token"];

/// `text` with a `*` for each byte of each credential, so that offsets into it still hold.
///
/// It knows a URL's user and password, settings such as `_authToken=`, `curl -u` and
/// `Authorization` headers. A variable such as `$TOKEN` is no secret, and stays.
pub fn mask_credentials(text: &str) -> Cow<'_, str> {
    let mut masked = Cow::Borrowed(text);
    for secret in text.lines().flat_map(secrets_in).filter(|secret| !is_reference(secret)) {
        let start = secret.as_ptr().addr() - text.as_ptr().addr();
        let range = start..start + secret.len();
        masked.to_mut().replace_range(range, &"*".repeat(secret.len()));
    }
    masked
}

fn secrets_in(line: &str) -> Vec<&str> {
    let is_boundary = |c: char| c.is_ascii_whitespace() || matches!(c, '"' | '\'' | '`' | '\\');
    let (mut secrets, mut previous) = (Vec::new(), ["", ""]);
    for word in line.split(is_boundary).filter(|word| !word.is_empty()) {
        if word.contains(['@', '=']) {
            secrets.extend(user_infos(word).flat_map(|info| info.splitn(2, ':')));
            secrets.extend(word.split('&').filter_map(assigned));
        }
        secrets.extend(announced(previous, word));
        previous = [previous[1], word];
    }
    secrets
}

/// What stands between each `://` and its `@`.
fn user_infos(word: &str) -> impl Iterator<Item = &str> {
    let parts = word.split("://");
    parts.clone().zip(parts.skip(1)).filter_map(|(scheme, rest)| {
        let authority = rest.split('/').next()?;
        match authority.rsplit_once('@') {
            Some((user, _)) if scheme.ends_with("ssh") && !user.contains(':') => None,
            Some((info, _)) => Some(info),
            // A password may hold an unescaped `/`.
            None if has_no_real_port(authority) => Some(rest.split_once('@')?.0),
            None => None,
        }
    })
}

fn has_no_real_port(authority: &str) -> bool {
    let is_port = |port: &str| port.parse::<u16>().is_ok() || is_reference(port);
    authority.rsplit_once(':').is_some_and(|(_, port)| !is_port(port) && !port.ends_with(']'))
}

/// The value in `name=value`, if the name is a secret's.
fn assigned(part: &str) -> Option<&str> {
    let mut signs = part.match_indices('=').map(|(at, _)| at);
    signs.find(|&at| ends_with_any(&part[..at], &SECRET_NAMES)).map(|at| &part[at + 1..])
}

/// The secret in `word`, if the two words before it say that one follows.
fn announced<'a>([first, second]: [&str; 2], word: &'a str) -> Option<&'a str> {
    if matches!(second, "-u" | "--user") && !word.contains("://") {
        return word.split_once(':').map(|(_, password)| password);
    }
    let is_secret = match second.strip_suffix('=') {
        Some("") => ends_with_any(first, &SECRET_NAMES),
        Some(name) => ends_with_any(name, &SECRET_NAMES),
        None if ends_with_any(first, &["authorization:"]) => {
            ends_with_any(second, &AUTHORIZATION_SCHEMES)
        }
        None => ends_with_any(second.trim_end_matches(':'), &SETTINGS),
    };
    (is_secret && word != "=").then_some(word)
}

fn ends_with_any(word: &str, endings: &[&str]) -> bool {
    endings.iter().any(|ending| {
        let start = word.len().saturating_sub(ending.len());
        word.as_bytes()[start..].eq_ignore_ascii_case(ending.as_bytes())
    })
}

/// Whether `value` is empty, a variable or a substitution.
fn is_reference(value: &str) -> bool {
    let is_name = |name: &str| name.chars().all(|c| matches!(c, 'A'..='Z' | '0'..='9' | '_'));
    value.is_empty()
        || value.strip_prefix('$').is_some_and(|rest| rest.starts_with(['{', '(']) || is_name(rest))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::mask_credentials;

    #[test]
    fn secrets_are_masked_byte_for_byte() {
        for (text, masked) in [
            ("pip -i https://me:pw@example.com/a", "pip -i https://**:**@example.com/a"),
            ("'https://tok@example.com'", "'https://***@example.com'"),
            ("https://me:p@ß@example.com", "https://**:****@example.com"),
            ("https://me:p/w@example.com/a", "https://**:***@example.com/a"),
            ("https://me:$TOKEN@example.com", "https://**:$TOKEN@example.com"),
            ("//example.com/:_authToken=abc==", "//example.com/:_authToken=*****"),
            ("_authToken = abc", "_authToken = ***"),
            ("npm config set :_authToken abc", "npm config set :_authToken ***"),
            ("npmAuthToken: \"abc\"", "npmAuthToken: \"***\""),
            ("NPM_TOKEN=\"abc\" npm ci", "NPM_TOKEN=\"***\" npm ci"),
            ("example.com/?a=1&access_token=abc&b=2", "example.com/?a=1&access_token=***&b=2"),
            ("curl -u me:pw example.com", "curl -u me:** example.com"),
            ("-H 'Authorization: Bearer abc'", "-H 'Authorization: Bearer ***'"),
        ] {
            assert_eq!(mask_credentials(text), masked);
        }
    }

    #[test]
    fn other_text_stays() {
        for text in [
            "https://example.com:8443/@scope/name",
            "http://localhost:$PORT/@vite/client",
            "git+ssh://git@example.com/a.git",
            "_authToken=${NPM_TOKEN}",
            "context_ceiling_tokens: 90000",
            "summary: Refreshes the bearer token when it expires",
        ] {
            assert_eq!(mask_credentials(text), text);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), ..Default::default() })]

        #[test]
        fn offsets_hold(text in "(://|:|@|/|token=|-u| |é|a|&|\n){0,20}") {
            let masked = mask_credentials(&text);
            prop_assert_eq!(masked.len(), text.len());
            prop_assert!(text.char_indices().all(|(at, _)| masked.is_char_boundary(at)));
        }
    }
}
