//! What an output stream can show.

use std::{env, io};

use anstream::{AutoStream, ColorChoice};
use clap::builder::styling::{AnsiColor, Style};
use loom_verify::Severity;
use terminal_size::{Height, Width, terminal_size_of};

use crate::layout;

pub(crate) const STRONG: Style = Style::new().bold();
pub(crate) const FAINT: Style = Style::new().dimmed();
pub(crate) const GOOD: Style = AnsiColor::Green.on_default().bold();

const NARROWEST: usize = 40;

#[derive(Clone, Copy)]
pub(crate) struct Terminal {
    pub(crate) is_colored: bool,
    /// In columns; none for a pipe or a file, unless `COLUMNS` is set.
    pub(crate) width: Option<usize>,
}

impl Terminal {
    /// Standard output. Honours `NO_COLOR`, `CLICOLOR_FORCE`, `TERM` and `COLUMNS`.
    pub(crate) fn detect(no_color: bool) -> Self {
        Self {
            is_colored: !no_color && AutoStream::choice(&io::stdout()) != ColorChoice::Never,
            width: width(terminal_size_of(io::stdout())),
        }
    }

    pub(crate) fn stderr() -> Self {
        Self { is_colored: false, width: width(terminal_size_of(io::stderr())) }
    }

    /// Prose that starts at the margin, with its later lines indented.
    pub(crate) fn wrap(self, text: &str) -> String {
        layout::wrap(text, self.width, "", "  ")
    }

    pub(crate) fn paint(self, style: Style, text: &str) -> String {
        if self.is_colored { format!("{style}{text}{style:#}") } else { text.to_owned() }
    }
}

fn width(size: Option<(Width, Height)>) -> Option<usize> {
    let chosen = env::var("COLUMNS").ok().and_then(|it| it.parse().ok()).filter(|&it: &u16| it > 0);
    chosen.or(size.map(|(width, _)| width.0)).map(|width| usize::from(width).max(NARROWEST))
}

pub(crate) fn style_of(severity: Severity) -> Style {
    let color = match severity {
        Severity::Error => AnsiColor::Red,
        Severity::Warning => AnsiColor::Yellow,
        Severity::Hint => AnsiColor::Cyan,
    };
    color.on_default().bold()
}
