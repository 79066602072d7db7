//! Remembers what is costly to work out from a short text alone. An editor asks about nearly the
//! same commands and patterns after each keystroke.

use std::cell::{Cell, RefCell};

use foldhash::HashMap;

/// In bytes of text. Past it, all is forgotten.
const CAPACITY: usize = 1 << 16;

/// The latest answers of one function. Keep it in a `thread_local!`.
pub(crate) struct Recent<T> {
    answers: RefCell<HashMap<Vec<u8>, T>>,
    size: Cell<usize>,
}

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Self { answers: RefCell::default(), size: Cell::new(0) }
    }
}

impl<T: Clone> Recent<T> {
    pub(crate) fn get(&self, text: &[u8], work_out: impl FnOnce() -> T) -> T {
        if let Some(known) = self.answers.borrow().get(text) {
            return known.clone();
        }
        let answer = work_out();
        if self.size.get() > CAPACITY {
            self.answers.take();
            self.size.take();
        }
        self.size.update(|size| size + text.len());
        self.answers.borrow_mut().insert(text.into(), answer.clone());
        answer
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_is_kept_until_many_others_have_come() {
        let recent = Recent::default();
        assert_eq!(
            [recent.get(b"a", || 1), recent.get(b"a", || 2), recent.get(b"b", || 3)],
            [1, 1, 3]
        );
        (0..CAPACITY).for_each(|it| _ = recent.get(&it.to_le_bytes(), || 0));
        assert_eq!(recent.get(b"a", || 4), 4);
    }
}
