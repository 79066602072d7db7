//! Finds and parses the shell scripts of the repository.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Interpreter;
use crate::repo::FileFormat;
use crate::shell::run::{State, Walker};
use crate::shell::syntax::{Parsed, parse};
use crate::shell::{Arg, Invocation};
use crate::source::{Place, SourceFile, Text};

pub(in crate::shell::run) struct ScriptFile {
    pub(in crate::shell::run) place: Place,
    pub(in crate::shell::run) parsed: Parsed,
}

impl FileFormat for ScriptFile {
    fn parse(file: &Arc<SourceFile>) -> Result<Self, String> {
        let place = file.place(file.content());
        Ok(Self { parsed: parse(&Text::verbatim(place.clone())), place })
    }
}

impl Walker<'_> {
    /// The script that `path` names, as an operand of `sh` or `.`.
    pub(in crate::shell::run) fn script_at(
        &self,
        path: &Arg,
        invocation: &Invocation,
    ) -> Option<Arc<ScriptFile>> {
        self.script_file(&invocation.resolve(path.known()?)?)
    }

    pub(super) fn script_file(&self, path: &Path) -> Option<Arc<ScriptFile>> {
        let inside = path.strip_prefix(self.repo.top()).unwrap_or(path);
        let is_tool = inside.iter().any(|part| self.programs.is_tool(&part.to_string_lossy()));
        if is_tool { None } else { self.repo.parsed(path) }
    }

    /// Whether the command word is a shell script of the repository, which is then walked.
    pub(super) fn run_directly(&mut self, invocation: &Invocation, state: &State) -> bool {
        let found = self.executable(invocation).and_then(|path| {
            let head = self.head(&path).filter(|head| !head.contains('\0'))?;
            Some((Interpreter::of_script(&head)?, self.script_file(&path)?))
        });
        let Some((interpreter, script)) = found else { return false };
        self.run_file(&script, &interpreter, invocation, invocation.args(), state);
        true
    }

    pub(super) fn run_file(
        &mut self,
        script: &ScriptFile,
        interpreter: &Interpreter,
        invocation: &Invocation,
        args: &[Arg],
        parent: &State,
    ) {
        let state = State::start(invocation.folder.as_deref(), &invocation.environment, args);
        let name = Some(script.place.file.path().to_path_buf());
        self.process(interpreter, name, state.continuing(parent), |this, state| {
            this.file(script, invocation, state)
        });
    }

    /// Where a file of git's has no start to read, opening it as a script puts the reason on record.
    fn head(&self, path: &Path) -> Option<String> {
        let head = self.repo.head(path);
        if head.is_none() && self.repo.tracking(path).is_some() {
            self.script_file(path);
        }
        head
    }

    /// The file that the command word names, or finds in a folder that a script put on `PATH`.
    fn executable(&self, invocation: &Invocation) -> Option<PathBuf> {
        let word = invocation.argv[0].known()?;
        if word.contains('/') {
            return invocation.resolve(word);
        }
        let folders = invocation
            .environment
            .get("PATH")?
            .split(':')
            .take_while(|it| !it.contains(Arg::UNKNOWN));
        let mut paths = folders.filter_map(|folder| Some(invocation.resolve(folder)?.join(word)));
        paths.find(|path| self.repo.entry(path).is_file())
    }
}
