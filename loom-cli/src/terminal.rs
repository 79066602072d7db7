//! What standard output can show.

use std::io;

use anstream::{AutoStream, ColorChoice};
use clap::builder::styling::{AnsiColor, Style};
use loom_verify::Severity;

pub(crate) const STRONG: Style = Style::new().bold();
pub(crate) const FAINT: Style = Style::new().dimmed();
pub(crate) const GOOD: Style = AnsiColor::Green.on_default().bold();

const NARROWEST: usize = 40;

#[derive(Clone, Copy)]
pub(crate) struct Terminal {
    pub(crate) is_colored: bool,
    /// In columns; none for a pipe or a file.
    pub(crate) width: Option<usize>,
}

impl Terminal {
    /// Honours `NO_COLOR`, `CLICOLOR_FORCE` and `TERM`.
    pub(crate) fn detect(no_color: bool) -> Self {
        let size = terminal_size::terminal_size_of(io::stdout());
        Self {
            is_colored: !no_color && AutoStream::choice(&io::stdout()) != ColorChoice::Never,
            width: size.map(|(width, _)| usize::from(width.0).max(NARROWEST)),
        }
    }

    pub(crate) fn paint(self, style: Style, text: &str) -> String {
        if self.is_colored { format!("{style}{text}{style:#}") } else { text.to_owned() }
    }
}

pub(crate) fn style_of(severity: Severity) -> Style {
    let color = match severity {
        Severity::Error => AnsiColor::Red,
        Severity::Warning => AnsiColor::Yellow,
        Severity::Hint => AnsiColor::Cyan,
    };
    color.on_default().bold()
}
