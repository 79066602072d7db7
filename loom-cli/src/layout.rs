//! Fits prose and tables to a width. Without one, each stays on its line.
//!
//! No word is split, so that a host or a path can be copied whole.

use textwrap::core::display_width;

const INDENT: &str = "  ";
const GAP: &str = "  ";
/// Without a width, a longer cell makes only its own row longer.
const WIDEST_COLUMN: usize = 96;
/// With less room than this, a table's last column goes below the others.
const NARROWEST_LAST_COLUMN: usize = 28;

/// `text` after `first`, with its later lines after `rest`. A code span that a line can hold stays
/// whole, at the cost of the indent if need be.
pub(crate) fn wrap(text: &str, width: Option<usize>, first: &str, rest: &str) -> String {
    let Some(width) = width else { return format!("{first}{text}") };
    let room = width.saturating_sub(display_width(rest));
    let indent_for =
        |size| if size <= room { rest.into() } else { " ".repeat(width.saturating_sub(size)) };
    let text = text.replace('\t', " ");
    fill(&words(&text, width, room), width, first, indent_for)
}

/// Like [`wrap`], for code, whose indent carries meaning and so is always kept.
pub(crate) fn fold(code: &str, width: usize, first: &str, rest: &str) -> String {
    let room = width.saturating_sub(display_width(rest));
    let words = Vec::from_iter(command_words(code, room));
    fill(&words, width, first, |_| rest.to_owned())
}

/// `indent_for` gives the start of a line whose first word has that size.
fn fill(words: &[&str], width: usize, first: &str, indent_for: impl Fn(usize) -> String) -> String {
    let (mut lines, mut line) = (Vec::new(), first.to_owned());
    for (index, word) in words.iter().enumerate() {
        let (size, column) = (display_width(word.trim_end()), display_width(&line));
        if size > 0 && column + size > width {
            let next = indent_for(size);
            // The first word leaves its label only for a line that holds it.
            if index > 0 || display_width(&next) + size <= width {
                lines.push(std::mem::replace(&mut line, next));
            }
        }
        line.push_str(word);
    }
    lines.push(line);
    let lines = lines.iter().map(|line| line.trim_end()).filter(|line| !line.is_empty());
    Vec::from_iter(lines).join("\n")
}

/// The pieces between which a line may break, each with its trailing space.
fn words(text: &str, width: usize, room: usize) -> Vec<&str> {
    let mut in_code = false;
    let is_break = move |character| {
        in_code ^= character == '`';
        character == ' ' && !in_code
    };
    let mut words = Vec::new();
    for word in text.split_inclusive(is_break) {
        if fits(word, width) {
            words.push(word);
        } else {
            words.extend(command_words(word, room));
        }
    }
    words
}

/// A list of commands breaks after an `&&` if it can, where a shell reads on.
fn command_words(list: &str, room: usize) -> impl Iterator<Item = &str> {
    list.split_inclusive(" && ").flat_map(move |command| {
        let is_whole = fits(command, room);
        command.split_inclusive(move |character| character == ' ' && !is_whole)
    })
}

fn fits(piece: &str, width: usize) -> bool {
    display_width(piece.trim_end()) <= width
}

/// The layout of an indented table.
#[derive(Clone, Copy)]
pub(crate) struct Table<const N: usize> {
    columns: [usize; N],
    width: Option<usize>,
}

impl<const N: usize> Table<N> {
    pub(crate) fn new<'a>(
        rows: impl IntoIterator<Item = &'a [String; N]>,
        width: Option<usize>,
    ) -> Self {
        let mut columns = [0; N];
        for row in rows {
            for (column, cell) in columns.iter_mut().zip(row) {
                *column = display_width(cell).min(width.unwrap_or(WIDEST_COLUMN)).max(*column);
            }
        }
        Self { columns, width }
    }

    /// Each cell, padded to its column.
    pub(crate) fn cells(&self, row: &[String; N]) -> [String; N] {
        std::array::from_fn(|index| {
            let padding = self.columns[index].saturating_sub(display_width(&row[index]));
            row[index].clone() + &" ".repeat(padding)
        })
    }

    /// The last column wraps in its place. Columns that have no room go on below the others.
    pub(crate) fn row(&self, row: &[String; N]) -> String {
        let (cells, width) = (self.cells(row), self.width.unwrap_or(usize::MAX));
        let start = |column: usize| {
            INDENT.len() + self.columns[..column].iter().map(|it| it + GAP.len()).sum::<usize>()
        };
        let leading = |count: usize| format!("{INDENT}{}", cells[..count].join(GAP));
        let last = N - 1;
        if start(last) + self.columns[last].min(NARROWEST_LAST_COLUMN) <= width {
            let line =
                wrap(&row[last], self.width, &(leading(last) + GAP), &" ".repeat(start(last)));
            return line.trim_end().to_owned();
        }
        let aligned = (1..=last).rfind(|&count| start(count) <= width + GAP.len()).unwrap_or(1);
        let others = row[aligned..].iter().map(String::as_str).filter(|cell| !cell.is_empty());
        let deeper = INDENT.repeat(2);
        let above = wrap(leading(aligned).trim(), self.width, INDENT, INDENT);
        let below = wrap(&Vec::from_iter(others).join(GAP), self.width, &deeper, &deeper);
        format!("{above}\n{below}").trim_end().to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn help(text: &str) -> String {
        wrap(text, Some(24), "help: ", "      ")
    }

    #[test]
    fn a_command_that_a_line_can_hold_is_not_broken() {
        assert_eq!(
            help("then run `npm ci -w web` now"),
            "help: then run\n      `npm ci -w web`\n      now"
        );
        assert_eq!(help("run `go mod download all`."), "help: run\n  `go mod download all`.");
    }

    #[test]
    fn a_longer_command_breaks_where_a_shell_reads_on() {
        assert_eq!(
            help("run `cd web/app && npm ci -w a`"),
            "help: run `cd web/app &&\n      npm ci -w a`"
        );
    }

    #[test]
    fn wide_characters_count_twice_and_no_word_is_split() {
        assert_eq!(help("在庫 在庫 在庫 在庫"), "help: 在庫 在庫 在庫\n      在庫");
        assert_eq!(
            help("see a.very-long-host.example.com"),
            "help: see\na.very-long-host.example.com"
        );
    }

    #[test]
    fn a_table_gives_up_its_columns_from_the_right() {
        let row = ["missing", "example.com", "`curl` fetches from this host"].map(String::from);
        let at = |width| Table::new([&row], Some(width)).row(&row);
        assert_eq!(at(60), "  missing  example.com  `curl` fetches from this host");
        assert_eq!(
            at(52),
            format!("  missing  example.com  `curl` fetches from this\n{:24}host", "")
        );
        assert_eq!(at(40), "  missing  example.com\n    `curl` fetches from this host");
    }
}
