//! miette draws each excerpt in a box of its own, as deep as its line numbers are long. One box
//! with one margin is shorter and easier to follow.

const TOP: &str = "╭─[";
const BOTTOM: &str = "╰────";
const DIVIDER: &str = "├─[";

pub(super) fn join(drawing: &str) -> String {
    let margin_of = |line: &str| line.find(TOP).filter(|&at| line[..at].trim().is_empty());
    let widest = drawing.lines().filter_map(margin_of).max().unwrap_or_default();
    let (mut joined, mut padding) = (String::new(), 0);
    let mut lines = drawing.split_inclusive('\n').peekable();
    while let Some(line) = lines.next() {
        let is_bottom = line.trim() == BOTTOM;
        let next_top = lines.next_if(|next| is_bottom && margin_of(next).is_some());
        if let Some(margin) = margin_of(next_top.unwrap_or(line)) {
            padding = widest - margin;
        }
        joined.push_str(&" ".repeat(padding));
        match next_top {
            Some(top) => joined.push_str(&top.replacen(TOP, DIVIDER, 1)),
            None => joined.push_str(line),
        }
        if is_bottom && next_top.is_none() {
            padding = 0;
        }
    }
    joined
}
