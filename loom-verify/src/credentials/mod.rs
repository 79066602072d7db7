//! Hides the passwords and tokens in text that is about to be shown.
//!
//! A secret is known by where it stands: in a URL, as the value of a secret's name, or as the
//! argument of an option that takes one. A word alone never marks one, so prose stays as it is.

mod names;
mod places;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

pub(crate) use names::is_secret_name;
pub(crate) use places::secrets;

use crate::Span;

/// `text` with a `*` for each byte of each credential, so that offsets into it still hold.
///
/// It knows a URL's login and query, variables, settings and headers that are named like secrets,
/// and options such as `curl -u`. A variable such as `$TOKEN` is no secret, and stays.
pub fn mask_credentials(text: &str) -> Cow<'_, str> {
    let mut masked = Cow::Borrowed(text);
    hide(&mut masked, secrets(text));
    masked
}

/// Line breaks stay, so that lines keep their numbers.
pub(crate) fn hide(text: &mut Cow<'_, str>, secrets: Vec<Span>) {
    for secret in secrets.into_iter().map(Span::range) {
        let Some(written) = text.get(secret.clone()) else { continue };
        let star = |byte: u8| if matches!(byte, b'\r' | b'\n') { char::from(byte) } else { '*' };
        let stars = String::from_iter(written.bytes().map(star));
        text.to_mut().replace_range(secret, &stars);
    }
}
