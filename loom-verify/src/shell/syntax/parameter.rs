//! The name and the operator of a parameter expansion.

use super::{Fallback, Operator};

/// What follows `${`, up to the operand.
pub(super) struct Head<'a> {
    pub(super) name: &'a str,
    pub(super) subscript: Option<&'a str>,
    pub(super) operator: Operator,
    pub(super) len: usize,
}

impl<'a> Head<'a> {
    pub(super) fn read(text: &'a str) -> Self {
        let (prefix, rest) = match text.as_bytes() {
            [b'#', next, ..] if *next != b'}' => (Some(Operator::Length), &text[1..]),
            [b'!', next, ..] if *next != b'}' => (Some(Operator::Other), &text[1..]),
            _ => (None, text),
        };
        let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
        let (name, rest) = rest.split_at(digits.max(parameter_len(rest)));
        let subscript = subscript(rest);
        let rest = &rest[subscript.map_or(0, |inside| inside.len() + "[]".len())..];
        let (operator, operator_len) = operator(rest.as_bytes());
        let len = text.len() - rest.len() + operator_len;
        Self { name, subscript, operator: prefix.unwrap_or(operator), len }
    }
}

pub(in crate::shell) fn is_name(text: &str) -> bool {
    !text.is_empty() && name_len(text) == text.len()
}

/// The length of the variable name that `text` starts with.
pub(super) fn name_len(text: &str) -> usize {
    if text.starts_with(|first: char| first.is_ascii_digit()) {
        return 0;
    }
    text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count()
}

/// How much of `text` a `$` before it would read.
pub(super) fn parameter_len(text: &str) -> usize {
    match text.as_bytes() {
        [b'0'..=b'9' | b'@' | b'*' | b'#' | b'?' | b'-' | b'$' | b'!', ..] => 1,
        _ => name_len(text),
    }
}

fn subscript(text: &str) -> Option<&str> {
    let inside = text.strip_prefix('[')?;
    let end = inside.find(['[', ']', '{', '}'])?;
    inside[end..].starts_with(']').then(|| &inside[..end])
}

fn operator(text: &[u8]) -> (Operator, usize) {
    let colon = text.starts_with(b":");
    let if_unset = |action| (Operator::IfUnset { action, colon }, 1 + usize::from(colon));
    match &text[usize::from(colon)..] {
        [b'-', ..] => if_unset(Fallback::Use),
        [b'=', ..] => if_unset(Fallback::Assign),
        [b'?', ..] => if_unset(Fallback::Fail),
        [b'+', ..] => if_unset(Fallback::Omit),
        _ if colon => (Operator::Slice, 1),
        [sign @ (b'#' | b'%'), rest @ ..] => {
            let longest = rest.first() == Some(sign);
            (Operator::Trim { at_end: *sign == b'%', longest }, 1 + usize::from(longest))
        }
        [b'/' | b'^' | b',' | b'@', ..] => (Operator::Other, 1),
        [b'}', ..] | [] => (Operator::Value, 0),
        [b'[', ..] => (Operator::Other, 0),
        _ => (Operator::Invalid, 0),
    }
}
