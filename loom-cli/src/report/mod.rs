//! The forms of a report.

mod checked;
mod github;
mod human;
pub(crate) mod inventory;
mod json;
mod sarif;
pub(crate) mod short;
pub(crate) mod stages;

pub(crate) use checked::Checked;

use crate::exit::{self, Error};
use crate::terminal::Terminal;
use crate::text::visible;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// The form of the report
    #[arg(long, default_value = "human")]
    format: Format,
    /// Show hints in full in the human report
    #[arg(long)]
    hints: bool,
    /// Print no colour, even to a terminal
    #[arg(long)]
    no_color: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Human,
    Short,
    Json,
    Sarif,
    Github,
}

impl Options {
    pub(crate) fn terminal(&self) -> Terminal {
        Terminal::detect(self.no_color)
    }

    pub(crate) fn print(&self, plans: &[Checked]) -> Result<(), Error> {
        exit::print(|out| match self.format {
            Format::Human => human::write(out, plans, self.terminal(), self.hints),
            Format::Short => short::write(out, plans),
            Format::Json => json::write(out, plans),
            Format::Sarif => sarif::write(out, plans),
            Format::Github => github::write(out, plans),
        })
    }

    /// Prints lines for a person, out of the way of a program that reads the report.
    pub(crate) fn announce(&self, lines: &[String]) -> Result<(), Error> {
        if self.format != Format::Human {
            lines.iter().for_each(|line| exit::tell(line));
            return Ok(());
        }
        exit::print(|out| {
            lines.iter().try_for_each(|line| writeln!(out, "{}", visible(line)))?;
            writeln!(out)
        })
    }
}
