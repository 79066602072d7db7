//! The `loom-plan` command.

fn main() -> std::process::ExitCode {
    loom_cli::loom_plan()
}
