//! Proves that a coding agent's unfinished work is safe to close.
//!
//! [`protocol`] holds the documents and their rules. [`observe`] measures a checkout, [`gate`]
//! judges the evidence, and [`author`] moves receipts in and out of comments.

mod author;
mod gate;
mod input;
mod json;
mod observe;
mod protocol;

use std::error::Error;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use serde_json::Value;

use json::Node;

/// Proves that a coding agent's unfinished work is safe to close.
///
/// Every command but `observe` reads one JSON object from stdin and prints one. Exit 0 means that
/// the input was well formed, not that the answer is "safe". Exit 2 means that it was rejected.
#[derive(Parser)]
#[command(name = "park-work", version, disable_help_subcommand = true)]
enum Command {
    /// Say what in a git or jj checkout is not preserved; changes nothing
    ///
    /// Exits 0 if it finds nothing, 1 if something is at risk or could not be read, and 2 if it
    /// could not start.
    Observe(observe::Options),
    /// Mint the IDs for an attempt to park, or find the receipt of an earlier one
    #[command(disable_help_flag = true)]
    PrepareAttempt,
    /// Tie an episode to one checkout of one registered repository
    #[command(disable_help_flag = true)]
    BindRepository,
    /// Fold an observation into unsafe, checkpoint or write_receipt
    #[command(disable_help_flag = true)]
    Evaluate,
    /// Build, validate and fence the receipt for an eligible observation
    ///
    /// Reads {observation, intent_id, attempt_id, next_action, provider_sessions, references,
    /// comments} and prints {receipt_bytes, comment_body}.
    Receipt,
    /// Check a receipt against every rule
    #[command(disable_help_flag = true)]
    ValidateReceipt,
    /// Confirm that the exact receipt is stored on its bead
    #[command(disable_help_flag = true)]
    ConfirmReadback,
    /// Take the receipts out of a bead's comments
    ///
    /// Reads {comments} and prints {prior_receipts, damaged}.
    Unfence,
    /// Say what a resume may do: in version 1, only inspect
    #[command(disable_help_flag = true)]
    ResumeGate,
}

fn main() -> ExitCode {
    run(Command::parse()).unwrap_or_else(|error| {
        // With stderr closed too, the exit status is all that can be said.
        _ = writeln!(io::stderr(), "park-work: {error}");
        ExitCode::from(2)
    })
}

fn run(command: Command) -> Result<ExitCode, Box<dyn Error>> {
    let answer: fn(&Node<'_>) -> json::Result<Value> = match command {
        Command::Observe(options) => {
            let observed = observe::observe(options)?;
            print_line(&observed.output)?;
            return Ok(ExitCode::from(u8::from(observed.has_findings)));
        }
        Command::PrepareAttempt => gate::prepare_attempt,
        Command::BindRepository => gate::bind_repository,
        Command::Evaluate => gate::evaluate,
        Command::Receipt => author::receipt,
        Command::ValidateReceipt => gate::validate_receipt,
        Command::ConfirmReadback => gate::confirm_readback,
        Command::Unfence => author::unfence,
        Command::ResumeGate => gate::resume_gate,
    };
    let document = input::read_document(io::stdin().lock())?;
    print_line(&json::compact(&answer(&Node::root(&document))?))?;
    Ok(ExitCode::SUCCESS)
}

fn print_line(text: &str) -> Result<(), String> {
    writeln!(io::stdout(), "{text}").map_err(|error| format!("cannot write the answer: {error}"))
}
