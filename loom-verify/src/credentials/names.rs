//! The one list of the names that secrets go by.

/// How a name ends, in lower case and without separators, whatever its style.
const ENDINGS: &[&str] = &[
    "accesskey", "accesskeyid", "apikey", "authident", "authorization", "cookie", "credential",
    "credentials", "databaseurl", "passphrase", "passwd", "password", "privatekey", "secret",
    "secretkey", "signature", "token",
];
/// A variable in capitals holds a secret if it has one of these words anywhere.
const VARIABLE_WORDS: &[&str] = &[
    "APIKEY", "AUTH", "CREDENTIAL", "CREDENTIALS", "DSN", "PASS", "PASSPHRASE", "PASSWD",
    "PASSWORD", "PAT", "SECRET",
];
/// Or if it ends so. In lower case these are as often a `sort_key` or a `cache-key`.
const VARIABLE_ENDINGS: &[&str] = &["_KEY", "_KEY_ID", "_PWD"];
/// A variable that ends so says where a secret is kept.
const POINTER_ENDINGS: &[&str] = &["_DIR", "_FILE", "_NAME", "_PATH", "_SOCK"];
/// Only in a URL's query.
const PARAMETERS: &[&str] = &["auth", "key", "pass", "sig"];

/// Whether a variable, a setting, a header or an option of this name gives a secret.
pub(crate) fn is_secret_name(name: &str) -> bool {
    let has_ending = |ending: &&str| {
        let mut letters = name.bytes().rev().filter(u8::is_ascii_alphanumeric);
        ending
            .bytes()
            .rev()
            .all(|it| letters.next().is_some_and(|own| own.eq_ignore_ascii_case(&it)))
    };
    ENDINGS.iter().any(has_ending)
        || name.split('_').any(|word| VARIABLE_WORDS.contains(&word))
        || VARIABLE_ENDINGS.iter().any(|ending| name.ends_with(ending))
        // npm's setting for a login, which `gen_auth` is not.
        || name.strip_suffix("_auth").is_some_and(|it| !it.ends_with(char::is_alphanumeric))
}

/// Whether the value itself is the secret.
pub(super) fn holds_secret(name: &str) -> bool {
    is_secret_name(name) && !POINTER_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

pub(super) fn is_secret_parameter(name: &str) -> bool {
    PARAMETERS.iter().any(|it| it.eq_ignore_ascii_case(name))
}
