//! Enters shell text: the repository's scripts, and what is given to a shell or to `eval`.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::Walker;
use super::options::ShellArgs;
use super::state::{Flow, ShellOptions, State, Stream};
use super::variables::Field;
use crate::repo::FileFormat;
use crate::shell::review::is_chain;
use crate::shell::syntax::{ParsedScript, parse};
use crate::shell::{Arg, Call, Caller, Invocation};
use crate::source::{Place, SourceFile, Span, Text};

/// What parsing one byte costs.
const PARSE_COST: usize = 2;
/// Linux passes no longer text to `sh -c`.
const COMMAND_KIB_LIMIT: usize = 128;

/// A shell, and the options that it starts with.
#[derive(Default)]
pub(super) struct StartedShell {
    pub(super) bash: bool,
    pub(super) options: ShellOptions,
}

impl StartedShell {
    /// The shell that runs a file which starts with `head`. Without `#!`, that is `sh`.
    pub(super) fn of_script(head: &str) -> Option<Self> {
        let Some(rest) = head.trim_start_matches('\u{feff}').strip_prefix("#!") else {
            return Some(Self::default());
        };
        let names =
            rest.lines().next()?.split_whitespace().filter_map(|word| word.rsplit('/').next());
        let mut words = names.skip_while(|word| {
            matches!(*word, "env" | "busybox") || word.starts_with('-') || word.contains('=')
        });
        let bash = is_bash(words.next()?)?;
        let nowhere = SourceFile::new("", "").place(Span::empty(0));
        let args: Vec<_> = words.map(|word| Arg::decoded(word, &nowhere)).collect();
        Some(Self { bash, options: ShellArgs::read(&args, ShellOptions::default()).options })
    }
}

pub(crate) fn is_shell(program: &str) -> bool {
    is_bash(program).is_some()
}

/// Whether a first line hands its file to a shell. A file without `#!` goes to `sh`.
pub(crate) fn is_shell_script(first_line: &str) -> bool {
    StartedShell::of_script(first_line).is_some()
}

/// Nothing if `program` is no shell.
fn is_bash(program: &str) -> Option<bool> {
    match program {
        "sh" | "dash" | "ash" => Some(false),
        "bash" | "zsh" | "ksh" | "mksh" => Some(true),
        _ => None,
    }
}

impl Walker<'_> {
    /// Nothing if `invocation` is not of a shell.
    pub(super) fn shell(&mut self, invocation: &Invocation, state: &State) -> Option<Flow> {
        let bash = is_bash(invocation.program()?)?;
        let ShellArgs { options, letters, operands, .. } =
            ShellArgs::read(invocation.args(), ShellOptions::default());
        let started = StartedShell { bash, options };
        match operands {
            _ if letters.contains('n') => {}
            [code, rest @ ..] if letters.contains('c') => {
                return Some(self.run_code(&code.text, &started, invocation, rest, state));
            }
            [path, args @ ..] if !letters.contains('s') => {
                if let Some(script) = self.script_at(path, invocation) {
                    self.run_file(&script, &started, invocation, args, state);
                }
            }
            args => return Some(self.run_input(&started, invocation, args, state)),
        }
        Some(self.unforeseeable(state.clone()))
    }

    /// Runs `code` in a new shell. `args` start with its `$0`.
    pub(super) fn run_code(
        &mut self,
        code: &Text,
        started: &StartedShell,
        invocation: &Invocation,
        args: &[Arg],
        parent: &State,
    ) -> Flow {
        let positional = args.get(1..).unwrap_or_default();
        let state = State::start(invocation.folder.as_deref(), &invocation.environment, positional);
        let name = args.first().and_then(Arg::known).map(Into::into);
        let flow = self.process(started, name, state.continuing(parent), |this, state| {
            this.inline(code, state)
        });
        let flow = flow.map(|child| parent.continuing(&child));
        if code.contains(Arg::UNKNOWN) { flow.or(self.unforeseeable(parent.clone())) } else { flow }
    }

    fn run_input(
        &mut self,
        started: &StartedShell,
        invocation: &Invocation,
        args: &[Arg],
        state: &State,
    ) -> Flow {
        let input = std::mem::replace(&mut self.frame.input, Stream::Unknown);
        if let Stream::Text(code) = &input {
            // A trail starts in the first script, so code from elsewhere is placed at this command.
            let is_local = Arc::ptr_eq(code.file(), &invocation.place.file);
            let code = if is_local {
                Text::clone(code)
            } else {
                Text::decoded(code, invocation.place.clone())
            };
            let args = [&invocation.argv[..1], args].concat();
            return self.run_code(&code, started, invocation, &args, state);
        }
        if let Stream::File(path) = &input
            && let Some(script) = self.script_file(path)
        {
            self.run_file(&script, started, invocation, args, state);
        }
        self.unforeseeable(state.clone())
    }

    /// Walks `call` in a shell of its own, unless it is a script in another language.
    pub(super) fn call(&mut self, call: &Call, parent: Option<&State>) -> Flow {
        let mut state = State::start(call.folder.as_deref(), &call.environment, &call.args);
        state.edit().work = Rc::clone(&self.budget.spent);
        if let Some(parent) = parent {
            state = state.continuing(parent);
        }
        let own = call.name.as_ref().map(|_| call.script.as_str());
        let head = call.shebang.as_deref().or(own).unwrap_or_default();
        let Some(started) =
            StartedShell::of_script(head).filter(|_| own.is_none_or(|it| !it.contains('\0')))
        else {
            if let Some(path) = &call.name {
                let first_line = Span::new(0, head.lines().next().map_or(0, str::len));
                let reason = format!("`{}` is no shell script", self.repo.display(path));
                self.give_up(&call.script.place_of(first_line), reason);
            }
            return Flow::either(state);
        };
        self.trace.files.extend(own.map(|_| Arc::clone(call.script.file())));
        self.process(&started, call.name.clone(), state, |this, state| {
            this.once(call.script.place(), &call.script, state, |this, state| {
                this.inline(&call.script, state)
            })
        })
    }

    /// Walks a new shell process, whose `$0` is `name`.
    pub(super) fn process(
        &mut self,
        started: &StartedShell,
        name: Option<PathBuf>,
        mut state: State,
        walk: impl FnOnce(&mut Self, State) -> Flow,
    ) -> Flow {
        state.edit().options = started.options;
        let start = |frame: &mut super::Frame| {
            (frame.file, frame.name) = (name.clone(), name);
            (frame.bash, frame.wants_bash, frame.tested) = (started.bash, false, false);
        };
        self.within(start, |this| {
            this.subshell(&state, |this| walk(this, state.clone().with_status(true)))
        })
    }

    /// Walks `text` in the current shell, as `eval` does.
    pub(super) fn inline(&mut self, text: &Text, state: State) -> Flow {
        let place = text.place();
        let is_too_long = self.frame.is_reviewed() && text.len() > COMMAND_KIB_LIMIT << 10;
        if is_too_long {
            self.give_up(&place, format!("it is longer than {COMMAND_KIB_LIMIT} KiB"));
        }
        if is_too_long || !self.can_afford(&place) {
            return Flow::either(state);
        }
        self.budget.spend(PARSE_COST * text.len());
        let parsed = parse(text);
        if self.frame.is_reviewed() {
            self.trace.review.read(text, &parsed, self.frame.bash);
        }
        if self.budget.depth == 0 && !parsed.unclosed {
            self.trace.review.is_chain = is_chain(&parsed.script);
        }
        self.parsed(&parsed, &place, state)
    }

    /// Walks a script of the repository in the current shell, as `.` does.
    pub(super) fn file(&mut self, script: &ScriptFile, caller: &Invocation, state: State) -> Flow {
        let path = script.place.file.path();
        let callee = format!("`{}`", self.repo.display(path));
        self.trace.files.push(Arc::clone(&script.place.file));
        let enter = |frame: &mut super::Frame| {
            frame.wants_bash = !frame.bash && script.needs_bash();
            frame.trail.push(Caller { place: caller.place.clone(), callee });
            frame.file = Some(path.to_path_buf());
        };
        self.within(enter, |this| {
            this.note_bashism(script.parsed.bashisms.first().cloned());
            this.once(script.place.clone(), "", state, |this, state| {
                this.returning(|this| this.parsed(&script.parsed, &script.place, state))
            })
        })
    }

    /// How a call into the repository ends: a stage may rewrite the code, so any way at all.
    pub(super) fn unforeseeable(&self, mut state: State) -> Flow {
        if self.frame.captured {
            state.print(Stream::Unknown);
        }
        Flow::either(state)
    }

    fn parsed(&mut self, parsed: &ParsedScript, place: &Place, state: State) -> Flow {
        if let Some(limit) = parsed.limit {
            self.give_up(place, limit.to_string());
        }
        self.script(&parsed.script, state)
    }

    pub(super) fn returning(&mut self, walk: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let outer = std::mem::take(&mut self.jumps.returns);
        let flow = walk(self);
        flow.or(std::mem::replace(&mut self.jumps.returns, outer))
    }

    /// Walks `code`, unless that would go round in a circle or cost too much.
    pub(super) fn once(
        &mut self,
        code: Place,
        expanded: &str,
        state: State,
        walk: impl FnOnce(&mut Self, State) -> Flow,
    ) -> Flow {
        let (args, folder) = (state.positional.clone(), state.folder.clone());
        let activation = Activation { code, expanded: expanded.to_owned(), args, folder };
        if self.active.contains(&activation) || !self.can_afford(&activation.code) {
            return self.unforeseeable(state);
        }
        self.active.push(activation);
        let flow = walk(self, state);
        self.active.pop();
        flow
    }

    /// The script that `path` names, as an operand of `sh` or `.`.
    pub(super) fn script_at(&self, path: &Arg, invocation: &Invocation) -> Option<Arc<ScriptFile>> {
        self.script_file(&invocation.resolve(path.known()?)?)
    }

    pub(super) fn script_file(&self, path: &Path) -> Option<Arc<ScriptFile>> {
        let inside = path.strip_prefix(self.repo.top()).unwrap_or(path);
        let mut names = inside.iter().filter_map(|part| part.to_str());
        let is_tool =
            names.any(|it| self.programs.is_install_folder(it) || self.programs.is_tool(it));
        if is_tool { None } else { self.repo.parsed(path) }
    }

    /// Whether the command word is a shell script of the repository, which is then walked.
    pub(super) fn run_directly(&mut self, invocation: &Invocation, state: &State) -> bool {
        let found = self.executable(invocation).and_then(|path| {
            let head = self.head(&path).filter(|head| !head.contains('\0'))?;
            Some((StartedShell::of_script(&head)?, self.script_file(&path)?))
        });
        let Some((started, script)) = found else { return false };
        self.run_file(&script, &started, invocation, invocation.args(), state);
        true
    }

    pub(super) fn run_file(
        &mut self,
        script: &ScriptFile,
        started: &StartedShell,
        invocation: &Invocation,
        args: &[Arg],
        parent: &State,
    ) {
        let state = State::start(invocation.folder.as_deref(), &invocation.environment, args);
        let name = Some(script.place.file.path().to_path_buf());
        self.process(started, name, state.continuing(parent), |this, state| {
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

/// A call that would only repeat itself if it came up again inside itself.
#[derive(PartialEq)]
pub(super) struct Activation {
    code: Place,
    /// What a task runner made of the code, which may differ from call to call.
    expanded: String,
    args: Rc<[Field]>,
    folder: Option<Rc<Path>>,
}

impl ScriptFile {
    /// Whether its `#!` asks for more than `sh`, and it never looks at which shell it got.
    fn needs_bash(&self) -> bool {
        let text = self.place.text();
        StartedShell::of_script(text).is_some_and(|it| it.bash)
            && !["BASH_VERSION", "\"$BASH\"", "exec bash"].iter().any(|sign| text.contains(sign))
    }
}

pub(super) struct ScriptFile {
    pub(super) place: Place,
    pub(super) parsed: ParsedScript,
}

impl FileFormat for ScriptFile {
    const WEIGHT: Option<fn(&Self) -> usize> = Some(|script| script.parsed.tokens);

    fn parse(file: &Arc<SourceFile>) -> Result<Self, String> {
        let place = file.place(file.content());
        Ok(Self { parsed: parse(&Text::verbatim(place.clone())), place })
    }
}
