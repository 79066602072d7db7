//! `--diff`: a unified diff that `git apply` takes.

use clap::builder::styling::{AnsiColor, Style};
use similar::{ChangeTag, TextDiff};

use crate::exit::{self, Error};
use crate::project::{Input, from_here};
use crate::terminal::{FAINT, STRONG, Terminal};
use crate::text::{visible, without_line_break};

const CONTEXT_LINES: usize = 3;

pub(super) fn print(input: &Input, fixed: &str, terminal: Terminal) -> Result<(), Error> {
    if input.plan.text() == fixed {
        return Ok(());
    }
    let mut diff = Diff { terminal, text: String::new(), is_exact: true };
    let path = visible(&patched_path(input));
    // The tab ends a name that has spaces.
    diff.push(STRONG, &format!("--- a/{path}\t\n"));
    diff.push(STRONG, &format!("+++ b/{path}\t\n"));
    diff.push_hunks(input.plan.text(), fixed);
    exit::print(|out| out.write_all(diff.text.as_bytes()))?;
    if !diff.is_exact {
        exit::eprint("note: this diff hides credentials or control characters, so use --fix");
    }
    Ok(())
}

/// From the current folder if the file is below it, or else from the repository's top folder.
fn patched_path(input: &Input) -> String {
    let real = input.plan.path().canonicalize().unwrap_or_else(|_| input.plan.path().into());
    let path = from_here(&real);
    let in_repo = input.project.repo.root().and_then(|root| path.strip_prefix(root).ok());
    in_repo.unwrap_or(path).display().to_string()
}

struct Diff {
    terminal: Terminal,
    text: String,
    /// Whether each line is shown as it is, so that the diff applies.
    is_exact: bool,
}

impl Diff {
    fn push_hunks(&mut self, before: &str, after: &str) {
        let [before, after]: [Vec<&str>; 2] =
            [before, after].map(|text| text.split_inclusive('\n').collect());
        let lines = TextDiff::from_slices(&before, &after);
        for hunk in lines.unified_diff().context_radius(CONTEXT_LINES).iter_hunks() {
            self.push(FAINT, &format!("{}\n", hunk.header()));
            for change in hunk.iter_changes() {
                let style = match change.tag() {
                    ChangeTag::Equal => Style::new(),
                    ChangeTag::Delete => AnsiColor::Red.on_default(),
                    ChangeTag::Insert => AnsiColor::Green.on_default(),
                };
                self.push(style, &format!("{}{}", change.tag(), change.value()));
            }
        }
    }

    fn push(&mut self, style: Style, line: &str) {
        let content = without_line_break(line);
        let shown = visible(content);
        self.is_exact &= shown == content;
        self.text.push_str(&self.terminal.paint(style, &shown));
        self.text.push_str(match &line[content.len()..] {
            "" => "\n\\ No newline at end of file\n",
            line_break => line_break,
        });
    }
}
