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

/// `value` without the shortest or the longest match at one of its ends.
pub(super) fn trim<'a>(value: &'a str, cut: &str, at_end: bool, longest: bool) -> Option<&'a str> {
    let pattern = compile(cut, value)?;
    let mut rests = (0..=value.len()).filter_map(|at| {
        let (start, end) = value.split_at_checked(at)?;
        let (cut, rest) = if at_end { (end, start) } else { (start, end) };
        pattern.matches(cut).then_some(rest)
    });
    Some(if at_end == longest { rests.next() } else { rests.next_back() }.unwrap_or(value))
}

fn compile(pattern: &str, value: &str) -> Option<Pattern> {
    let is_plain = |text: &str| text.len() <= LENGTH_LIMIT && !text.contains(Arg::UNKNOWN);
    // The `glob` crate would give these another meaning than the shell does.
    let is_portable = !["**", "[:", "[^"].iter().any(|form| pattern.contains(form));
    (is_plain(pattern) && is_plain(value) && is_portable).then(|| Pattern::new(pattern).ok())?
}
