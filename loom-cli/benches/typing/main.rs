//! From a keystroke to its diagnostics, through the real `loom-plan lsp`.
//!
//! It types a line into a stage one character at a time, deletes it, and starts over with another
//! path in it. So many edits leave a syntax error, and no two rounds have the same text.

#![expect(clippy::unwrap_used, clippy::expect_used, reason = "a benchmark stops at any fault")]
#![expect(clippy::print_stdout, reason = "its report")]

#[path = "../../../tests/lsp/connection.rs"]
mod connection;
#[path = "../sample/mod.rs"]
mod sample;
mod session;

use std::path::PathBuf;
use std::time::Duration;

use clap::Parser;

use session::Session;

/// How many times the memory is measured.
const SAMPLES: usize = 5;

#[derive(Parser)]
struct Args {
    /// A plan, by its absolute path [default: a generated one of 97 KB]
    plan: Option<PathBuf>,
    #[arg(long, default_value_t = 10_000, value_parser = clap::value_parser!(u32).range(SAMPLES as i64..))]
    edits: u32,
    /// `cargo bench` passes it
    #[arg(long, hide = true)]
    bench: bool,
}

/// New text for some columns of the typed line.
struct Keystroke {
    columns: std::ops::Range<usize>,
    text: String,
}

fn main() {
    let args = Args::parse();
    if !args.bench {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let path = args.plan.unwrap_or_else(|| sample::write(folder.path()));
    let text = std::fs::read_to_string(&path).expect("the plan cannot be read");
    let (line, indent) = line_in_a_stage(&text);
    let mut session = Session::open(&path, &text);
    session.edit(line, 0..0, "\n");

    let mut keystrokes = keystrokes(indent);
    let (mut times, mut memory) = (Vec::new(), Vec::new());
    for _ in 0..SAMPLES {
        let share = keystrokes.by_ref().take(args.edits as usize / SAMPLES);
        times.extend(share.map(|key| session.edit(line, key.columns, &key.text)));
        memory.push((times.len(), session.resident_kib()));
    }
    report(text.len(), times, &memory);
}

/// The line below the middle stage's `working_dir`, and the indentation of that key.
fn line_in_a_stage(plan: &str) -> (usize, usize) {
    let lines = plan.lines().enumerate().skip_while(|(_, line)| line.trim() != "stages:");
    let keys: Vec<(usize, &str)> =
        lines.filter(|(_, line)| line.trim_start().starts_with("working_dir:")).collect();
    let (index, line) = keys.get(keys.len() / 2).expect("the plan has no stage in block style");
    (index + 1, line.len() - line.trim_start().len())
}

fn keystrokes(indent: usize) -> impl Iterator<Item = Keystroke> {
    (0..).flat_map(move |round: usize| {
        let line = format!("setup: [./tools/{round}/prepare.sh && go mod download]");
        let clear = Keystroke { columns: 0..u16::MAX.into(), text: " ".repeat(indent) };
        let typed = line
            .chars()
            .zip(indent..)
            .map(|(key, at)| Keystroke { columns: at..at, text: key.into() });
        [clear].into_iter().chain(typed).collect::<Vec<Keystroke>>()
    })
}

fn report(bytes: usize, mut times: Vec<Duration>, memory: &[(usize, u64)]) {
    times.sort();
    println!("{} edits of a plan of {bytes} bytes", times.len());
    for (name, percent) in [("p50", 50), ("p95", 95), ("max", 100)] {
        println!("{name}: {:.2?}", times[(times.len() * percent).div_ceil(100) - 1]);
    }
    for (edits, kib) in memory {
        println!("resident after {edits} edits: {:.1} MiB", *kib as f64 / 1024.0);
    }
}
