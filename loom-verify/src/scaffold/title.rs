//! A plan's title, and the names that follow from it.

/// In characters. Four bytes each still fit a file's name.
const LONGEST_SLUG: usize = 56;

/// Why a text cannot be a plan's title.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the title {0}")]
pub struct TitleError(&'static str);

pub(super) struct Title(String);

impl Title {
    pub(super) fn new(text: &str) -> Result<Self, TitleError> {
        let text = text.trim();
        if !text.contains(char::is_alphanumeric) {
            Err(TitleError("needs a letter or a digit, to name the file with"))
        } else if text.contains(char::is_control) {
            Err(TitleError("must be one line, without control characters"))
        } else if text.contains("<!--") {
            Err(TitleError("may not hold `<!--`, which starts loom's markers"))
        } else {
            Ok(Self(text.to_owned()))
        }
    }

    pub(super) fn as_str(&self) -> &str {
        &self.0
    }

    /// Its words in lower case, joined with dashes.
    pub(super) fn slug(&self) -> String {
        joined(&self.0, "-", char::is_alphanumeric)
    }

    /// A name that every language takes for a module.
    pub(super) fn identifier(&self) -> String {
        let name = joined(&self.0, "_", |letter| letter.is_ascii_alphanumeric());
        if name.starts_with(|it: char| it.is_ascii_alphabetic()) {
            name
        } else {
            format!("feature{name}")
        }
    }
}

fn joined(text: &str, joint: &str, is_letter: fn(char) -> bool) -> String {
    let lowered = text.to_lowercase();
    let words: Vec<&str> = lowered.split(|it| !is_letter(it)).filter(|it| !it.is_empty()).collect();
    let start: String = words.join(joint).chars().take(LONGEST_SLUG).collect();
    start.trim_end_matches(joint).to_owned()
}

#[cfg(test)]
mod tests {
    use super::Title;

    #[test]
    fn names_follow_from_the_words() {
        for (title, slug, identifier) in [
            (" Add VAT: ../rates! ", "add-vat-rates", "add_vat_rates"),
            ("2FA", "2fa", "feature2fa"),
            ("Корзина", "корзина", "feature"),
        ] {
            let title = Title::new(title).unwrap();
            assert_eq!((&*title.slug(), &*title.identifier()), (slug, identifier));
        }
    }
}
