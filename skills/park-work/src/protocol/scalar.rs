//! Text, paths, web URLs and times.

use chrono::NaiveDate;

use super::macros::checked_string;

checked_string! {
    /// A string that is not blank, kept untrimmed.
    Text,
    |text| !text.chars().all(is_space),
    "must not be blank"
}

checked_string! {
    /// An entry of a list in a check's evidence.
    ListItem,
    |text| !text.is_empty(),
    "must not be empty"
}

checked_string! {
    /// A normalised absolute POSIX path, judged as a string.
    AbsolutePath,
    is_absolute_path,
    "must be an absolute path with no empty, `.` or `..` segment and no trailing `/`"
}

checked_string! {
    /// The address of a pull request.
    WebUrl,
    is_web_url,
    "must be an http or https URL with a host"
}

checked_string! {
    /// A moment with its offset from UTC.
    Time,
    |text| check_time(text).is_some(),
    "must be a time that exists, written like 2026-01-31T09:30:00Z or 2026-01-31T09:30:00.5+01:00"
}

/// The protocol's whitespace: Unicode's, and the four ASCII separator controls.
pub(super) fn is_space(c: char) -> bool {
    c.is_whitespace() || ('\u{1c}'..='\u{1f}').contains(&c)
}

/// URL parsers disagree about these characters: some drop them and some keep them.
pub(super) fn has_tab_or_newline(text: &str) -> bool {
    text.contains(['\t', '\n', '\r'])
}

fn is_absolute_path(text: &str) -> bool {
    let is_name = |segment: &str| !matches!(segment, "" | "." | "..");
    text.strip_prefix('/').is_some_and(|rest| rest.is_empty() || rest.split('/').all(is_name))
}

fn is_web_url(text: &str) -> bool {
    let Some((scheme, rest)) = text.split_once("://") else { return false };
    matches!(scheme.to_ascii_lowercase().as_str(), "http" | "https")
        && rest.starts_with(|c| !matches!(c, '/' | '?' | '#'))
        && !has_tab_or_newline(text)
}

/// Narrower than RFC 3339 parsers, which allow leap seconds, lower case and the year 0.
fn check_time(text: &str) -> Option<()> {
    let (date, rest) = text.split_once('T')?;
    let (clock, offset) = match rest.strip_suffix('Z') {
        Some(clock) => (clock, "00:00"),
        None => rest.split_once(['+', '-'])?,
    };
    let (clock, fraction) = clock.split_once('.').unwrap_or((clock, "0"));

    let [year, month, day] = numbers(date, '-', [4, 2, 2])?;
    let [hour, minute, second] = numbers(clock, ':', [2, 2, 2])?;
    let [offset_hours, offset_minutes] = numbers(offset, ':', [2, 2])?;
    NaiveDate::from_ymd_opt(year.try_into().ok()?, month, day)?
        .and_hms_opt(hour, minute, second)?;
    (year > 0 && is_digits(fraction) && offset_hours < 24 && offset_minutes < 60).then_some(())
}

/// Splits `text` into decimal numbers of exactly these widths.
fn numbers<const N: usize>(text: &str, separator: char, widths: [usize; N]) -> Option<[u32; N]> {
    let mut parts = text.split(separator);
    let mut numbers = [0; N];
    for (number, width) in numbers.iter_mut().zip(widths) {
        *number =
            parts.next().filter(|part| part.len() == width && is_digits(part))?.parse().ok()?;
    }
    parts.next().is_none().then_some(numbers)
}

pub(super) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sorts<T: std::str::FromStr>(valid: &[&str], invalid: &[&str]) {
        for text in valid {
            assert!(text.parse::<T>().is_ok(), "{text:?} is valid");
        }
        for text in invalid {
            assert!(text.parse::<T>().is_err(), "{text:?} is invalid");
        }
    }

    #[test]
    fn text() {
        sorts::<Text>(&[" a ", "\u{200b}", "\0"], &["", " \t\n", "\u{1c}\u{1f}", "\u{a0}\u{3000}"]);
    }

    #[test]
    fn paths() {
        sorts::<AbsolutePath>(
            &["/", "/a", "/a b/.c/...", "/a\\b"],
            &["", "a", "//", "//a", "/a/", "/a//b", "/a/./b", "/a/..", " /a"],
        );
    }

    #[test]
    fn web_urls() {
        sorts::<WebUrl>(
            &["http://h", "HTTPS://h:x/a?b#c"],
            &[
                "https://", "https:///a", "http://?a", "http:h", "ftp://h", " http://h",
                "http://h\n",
            ],
        );
    }

    #[test]
    fn times() {
        sorts::<Time>(
            &[
                "0001-01-01T00:00:00+23:59",
                "2000-02-29T23:59:59Z",
                "9999-12-31T12:00:00.12345678901234567890-00:00",
            ],
            &[
                "0000-01-01T00:00:00Z", "1900-02-29T00:00:00Z", "2026-01-01T24:00:00Z",
                "2016-12-31T23:59:60Z", "2026-01-01t00:00:00Z", "2026-01-01T00:00:00z",
                "2026-01-01T00:00:00", "2026-01-01T00:00Z", "2026-01-01T00:00:00.Z",
                "2026-1-01T00:00:00Z", "2026-01-01T00:00:00+24:00", "2026-01-01T00:00:00+00:60",
                "2026-01-01T00:00:00+0100", "2026-01-01T00:00:00+01:00Z", "2026-01-01T00:00:00Z\n",
            ],
        );
    }
}
