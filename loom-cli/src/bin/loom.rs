//! The drop-in for `loom plan verify`.

fn main() -> std::process::ExitCode {
    loom_cli::loom()
}
