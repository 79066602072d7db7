//! Enters shell text: the repository's scripts, and what is given to a shell or to `eval`.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::Walker;
use super::options::ShellArgs;
use super::state::{Flow, ShellOptions, State, Stream};
use super::variables::Field;
use crate::repo::FileFormat;
use crate::shell::review::{is_chain, syntax_error};
use crate::shell::syntax::{ParsedScript, parse};
use crate::shell::{Arg, Call, Caller, Invocation};
use crate::source::{Place, SourceFile, Span, Text};

/// What parsing one byte costs.
const PARSE_COST: usize = 2;
/// Linux passes no longer text to `sh -c`.
const COMMAND_KIB_LIMIT: usize = 128;

/// The shell that runs a file which starts with `head`. Without `#!`, that is `sh`.
fn shell_of_script(head: &str) -> Option<ShellOptions> {
    let Some(rest) = head.trim_start_matches('\u{feff}').strip_prefix("#!") else {
        return Some(ShellOptions::default());
    };
    let names = rest.lines().next()?.split_whitespace().filter_map(|word| word.rsplit('/').next());
    let mut words = names.skip_while(|word| {
        matches!(*word, "env" | "busybox") || word.starts_with('-') || word.contains('=')
    });
    let shell = shell_named(words.next()?)?;
    let nowhere = SourceFile::new("", "").place(Span::empty(0));
    let args: Vec<_> = words.map(|word| Arg::decoded(word, &nowhere)).collect();
    Some(ShellArgs::read(&args, shell).options)
}

pub(crate) fn is_shell(program: &str) -> bool {
    shell_named(program).is_some()
}

/// Whether a first line hands its file to a shell. A file without `#!` goes to `sh`.
pub(crate) fn is_shell_script(first_line: &str) -> bool {
    shell_of_script(first_line).is_some()
}

fn shell_named(program: &str) -> Option<ShellOptions> {
    let bash = matches!(program, "bash" | "zsh" | "ksh" | "mksh");
    (bash || matches!(program, "sh" | "dash" | "ash"))
        .then(|| ShellOptions { bash, ..ShellOptions::default() })
}

impl Walker<'_> {
    /// Nothing if `invocation` is not of a shell.
    pub(super) fn shell(&mut self, invocation: &Invocation, state: &State) -> Option<Flow> {
        let ShellArgs { options, letters, operands, .. } =
            ShellArgs::read(invocation.args(), shell_named(invocation.program()?)?);
        let child = |args| state.child(invocation, options, args);
        let (path, args) = match operands {
            _ if letters.contains('n') => (None, operands),
            [code, rest @ ..] if letters.contains('c') => {
                let child = child(rest.get(1..).unwrap_or_default());
                return Some(self.run_code(&code.text, rest.first(), child, state));
            }
            [path, args @ ..] if !letters.contains('s') => (invocation.file(path), args),
            args => match std::mem::replace(&mut self.frame.input, Stream::Unknown) {
                Stream::Text(mut code) => {
                    // A trail starts in the first script, so other code is placed at this command.
                    if !Arc::ptr_eq(code.file(), &invocation.place.file) {
                        code = Text::decoded(&code, invocation.place.clone()).into();
                    }
                    return Some(self.run_code(&code, invocation.argv.first(), child(args), state));
                }
                Stream::File(path) => (Some(path), args),
                Stream::Empty | Stream::Unknown => (None, args),
            },
        };
        if let Some(script) = path.and_then(|path| self.script_file(&path)) {
            self.run_file(&script, invocation, child(args));
        }
        Some(self.unforeseeable(state.clone()))
    }

    /// Runs `code` in the new shell `child`, whose `$0` is `name`.
    pub(super) fn run_code(
        &mut self,
        code: &Text,
        name: Option<&Arg>,
        child: State,
        parent: &State,
    ) -> Flow {
        let name = name.and_then(Arg::known).map(Into::into);
        let flow = self.process(name, child, |this, state| this.inline(code, state));
        let flow = flow.map(|child| parent.continuing(&child));
        if code.contains(Arg::UNKNOWN) { flow.or(self.unforeseeable(parent.clone())) } else { flow }
    }

    /// Walks `call` in a shell of its own, unless it is a script in another language.
    pub(super) fn call(&mut self, call: &Call, parent: &State) -> Flow {
        let own = call.name.as_ref().map(|_| call.script.as_str());
        let head = call.shebang.as_deref().or(own).unwrap_or_default();
        let is_text = own.is_none_or(|it| !it.contains('\0'));
        let Some(options) = shell_of_script(head).filter(|_| is_text) else {
            if let Some(path) = &call.name {
                let first_line = Span::new(0, head.lines().next().map_or(0, str::len));
                let reason = format!("`{}` is no shell script", self.repo.display(path));
                self.give_up(&call.script.place_of(first_line), reason);
            }
            return Flow::either(parent.clone());
        };
        self.trace.files.extend(own.map(|_| Arc::clone(call.script.file())));
        let child = parent.start(call.folder.as_deref(), &call.environment, options, &call.args);
        self.process(call.name.clone(), child, |this, state| {
            this.once(call.script.place(), &call.script, state, |this, state| {
                this.inline(&call.script, state)
            })
        })
    }

    /// Walks a new shell process, whose `$0` is `name`.
    fn process(
        &mut self,
        name: Option<PathBuf>,
        state: State,
        walk: impl FnOnce(&mut Self, State) -> Flow,
    ) -> Flow {
        let start = |frame: &mut super::Frame| {
            (frame.file, frame.name) = (name.clone(), name);
            (frame.wants_bash, frame.tested) = (false, false);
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
        self.spend(PARSE_COST * text.len());
        let parsed = parse(text);
        let (review, bash) = (&mut self.trace.review, state.options.bash);
        if self.frame.is_reviewed() {
            review.syntax_error =
                review.syntax_error.take().or_else(|| syntax_error(text, &parsed, bash));
            review.bashisms.extend(parsed.bashisms.iter().filter(|_| !bash).cloned());
        }
        if self.depth == 0 && !parsed.unclosed {
            review.is_chain = is_chain(&parsed.script);
        }
        self.parsed(&parsed, &place, state)
    }

    /// Walks a script of the repository in the current shell, as `.` does.
    pub(super) fn file(&mut self, script: &ScriptFile, caller: &Invocation, state: State) -> Flow {
        let path = script.place.file.path();
        let callee = format!("`{}`", self.repo.display(path));
        self.trace.files.push(Arc::clone(&script.place.file));
        let wants_bash = !state.options.bash && script.needs_bash();
        let enter = |frame: &mut super::Frame| {
            frame.wants_bash = wants_bash;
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
            Some((shell_of_script(&head)?, self.script_file(&path)?))
        });
        let Some((options, script)) = found else { return false };
        self.run_file(&script, invocation, state.child(invocation, options, invocation.args()));
        true
    }

    fn run_file(&mut self, script: &ScriptFile, invocation: &Invocation, child: State) {
        let name = Some(script.place.file.path().to_path_buf());
        self.process(name, child, |this, state| this.file(script, invocation, state));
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
        let path = invocation.environment.get("PATH")?;
        let folders = path.split(':').take_while(|it| !it.contains(Arg::UNKNOWN));
        let mut paths = folders.filter_map(|folder| Some(invocation.resolve(folder)?.join(word)));
        paths.find(|path| self.repo.kind_of(path).is_file())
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

pub(super) struct ScriptFile {
    pub(super) place: Place,
    pub(super) parsed: ParsedScript,
}

impl ScriptFile {
    /// Whether its `#!` asks for more than `sh`, and it never looks at which shell it got.
    fn needs_bash(&self) -> bool {
        let text = self.place.text();
        shell_of_script(text).is_some_and(|it| it.bash)
            && !["BASH_VERSION", "\"$BASH\"", "exec bash"].iter().any(|sign| text.contains(sign))
    }
}

impl FileFormat for ScriptFile {
    const WEIGHT: Option<fn(&Self) -> usize> = Some(|script| script.parsed.tokens);

    fn parse(file: &Arc<SourceFile>) -> Result<Self, String> {
        let place = file.place(file.content());
        Ok(Self { parsed: parse(&Text::verbatim(place.clone())), place })
    }
}
