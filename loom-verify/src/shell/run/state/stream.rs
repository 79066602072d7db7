//! What flows through a pipe, a redirect or a substitution.

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use crate::source::Text;

/// Longer output is not worth knowing, and would make each `echo` slower than the last.
const JOINED_LIMIT: usize = 4096;

#[derive(Clone, Default)]
pub(in crate::shell::run) enum Stream {
    #[default]
    Empty,
    Text(Rc<Text>),
    File(PathBuf),
    Unknown,
}

impl Stream {
    pub(in crate::shell::run) fn text(text: Text) -> Self {
        Self::Text(Rc::new(text))
    }

    pub(super) fn append(&mut self, more: Self) {
        match (&mut *self, more) {
            (_, Self::Empty) => {}
            (Self::Empty, more) => *self = more,
            (Self::Text(text), Self::Text(more))
                if Arc::ptr_eq(text.file(), more.file()) && text.len() < JOINED_LIMIT =>
            {
                Rc::make_mut(text).push_text(&more);
            }
            _ => *self = Self::Unknown,
        }
    }
}

impl PartialEq for Stream {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Text(one), Self::Text(other)) => one.as_str() == other.as_str(),
            (Self::File(one), Self::File(other)) => one == other,
            (Self::Empty, Self::Empty) | (Self::Unknown, Self::Unknown) => true,
            _ => false,
        }
    }
}
