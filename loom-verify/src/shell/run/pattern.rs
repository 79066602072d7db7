//! The patterns of `case` and of `${name%pattern}`.

use glob::Pattern;

use crate::shell::Arg;

/// Matching backtracks, so longer patterns and values are left undecided.
const LENGTH_LIMIT: usize = 512;

/// Whether `value` matches, if that can be known.
pub(super) fn matches(pattern: &str, value: &str) -> Option<bool> {
    if pattern == "*" {
        return Some(true);
    }
    Some(compile(pattern, value)?.matches(value))
}

pub(super) fn trim_start<'a>(value: &'a str, pattern: &str, longest: bool) -> Option<&'a str> {
    let pattern = compile(pattern, value)?;
    Some(&value[cut(value, longest, |at| pattern.matches(&value[..at])).unwrap_or(0)..])
}

pub(super) fn trim_end<'a>(value: &'a str, pattern: &str, longest: bool) -> Option<&'a str> {
    let pattern = compile(pattern, value)?;
    Some(&value[..cut(value, !longest, |at| pattern.matches(&value[at..])).unwrap_or(value.len())])
}

/// The first or last offset of `value` that `fits`.
fn cut(value: &str, last: bool, fits: impl Fn(usize) -> bool) -> Option<usize> {
    let mut offsets = (0..=value.len()).filter(|at| value.is_char_boundary(*at) && fits(*at));
    if last { offsets.next_back() } else { offsets.next() }
}

fn compile(pattern: &str, value: &str) -> Option<Pattern> {
    let is_plain = |text: &str| text.len() <= LENGTH_LIMIT && !text.contains(Arg::UNKNOWN);
    // The `glob` crate would give these another meaning than the shell does.
    let is_portable = !["**", "[:", "[^"].iter().any(|form| pattern.contains(form));
    (is_plain(pattern) && is_plain(value) && is_portable).then(|| Pattern::new(pattern).ok())?
}
