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

use crate::document::{Document, Node, START_MARKER, is_plan};
use crate::{SourceFile, Span};

/// `text` with a `*` for each byte of each credential, so that offsets into it still hold.
///
/// It knows a URL's login and query, variables, settings and headers that are named like secrets,
/// and options such as `curl -u`. A variable such as `$TOKEN` is no secret, and stays.
pub fn mask_credentials(text: &str) -> Cow<'_, str> {
    mask(text, places::secrets(text))
}

impl SourceFile {
    /// The whole text, masked like [`mask_credentials`]. A plan's values are also read as YAML
    /// decodes them, so that neither an escape nor a folded line hides a credential's place.
    pub fn masked_text(&self) -> Cow<'_, str> {
        let mut secrets = places::secrets(self.text());
        if self.text().contains(START_MARKER) || is_plan(self) {
            let document = Document::read(&Self::new(self.path(), self.text()));
            document.yaml.root.iter().for_each(|root| add_secrets(root, &mut secrets));
        }
        mask(self.text(), secrets)
    }
}

fn add_secrets(node: &Node, secrets: &mut Vec<Span>) {
    if let Some(text) = node.text() {
        secrets.extend(places::secrets(text).into_iter().map(|secret| text.span_of(secret)));
    }
    let children = node.items().iter().chain(node.entries().iter().map(|entry| &entry.value));
    children.filter(|child| child.alias.is_none()).for_each(|child| add_secrets(child, secrets));
}

/// Line breaks stay, so that lines keep their numbers.
fn mask(text: &str, secrets: Vec<Span>) -> Cow<'_, str> {
    let mut masked = Cow::Borrowed(text);
    for secret in secrets.into_iter().map(Span::range) {
        let Some(written) = text.get(secret.clone()) else { continue };
        let star = |byte: u8| if matches!(byte, b'\r' | b'\n') { char::from(byte) } else { '*' };
        masked.to_mut().replace_range(secret, &String::from_iter(written.bytes().map(star)));
    }
    masked
}
