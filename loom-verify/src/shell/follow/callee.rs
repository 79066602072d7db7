use std::path::Path;

use super::script_text::append;
use crate::shell::{Arg, Call, Invocation, Probe};
use crate::source::Text;

/// Shell text that an invocation runs.
pub(crate) struct Callee {
    /// To follow the word "runs": "the script `lint`", "the target `check`".
    pub(crate) description: String,
    pub(crate) call: Call,
    /// Whether the runner carries on when it fails, as make does after a `-`.
    pub(crate) masked: bool,
    /// What must be missing for it to run, as the file of a make target must.
    pub(crate) unless: Option<Probe>,
    /// Whether it only stands for what a limit cut off. The description then says which limit.
    pub(crate) is_remainder: bool,
}

impl Callee {
    /// `script`, started in the folder and with the variables of `runner`.
    pub(super) fn new(description: impl Into<String>, script: Text, runner: &Invocation) -> Self {
        let call = Call {
            environment: runner.environment.clone(),
            ..Call::new(script, runner.folder.clone())
        };
        Self {
            description: description.into(),
            call,
            masked: false,
            unless: None,
            is_remainder: false,
        }
    }

    pub(super) fn in_folder(mut self, folder: &Path) -> Self {
        self.call.folder = Some(folder.to_path_buf());
        self
    }

    /// Adds words to the end of the script.
    pub(super) fn with_args(mut self, args: &[Arg]) -> Self {
        if !args.is_empty() {
            append(&mut self.call.script, r#" "$@""#);
            self.call.args = args.to_vec();
        }
        self
    }

    /// Lets the script call the binaries of the packages installed in its folder by name.
    pub(super) fn with_node_binaries(mut self) -> Self {
        put_node_binaries_on_path(&mut self.call);
        self
    }
}

pub(super) fn put_node_binaries_on_path(call: &mut Call) {
    let Some(folder) = &call.folder else { return };
    let binaries = format!("{}:", folder.join("node_modules/.bin").display());
    let path = call.environment.get("PATH").map_or(Arg::UNKNOWN.to_string(), str::to_owned);
    // Scripts that call each other must come back to the same state, or no cycle shows.
    if !path.contains(&binaries) {
        call.environment.set("PATH", &(binaries + &path));
    }
}
