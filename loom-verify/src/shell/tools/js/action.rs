use crate::shell::Arg;

/// What a package manager is asked to do.
#[derive(Clone, Debug)]
pub(crate) enum Action {
    /// Installs the project's dependencies.
    Install {
        /// `ci`, its aliases and `yarn workspaces focus`, which never write the lockfile.
        clean: bool,
        /// `install-test` and its aliases.
        then_test: bool,
    },
    /// Installs the packages that it names.
    Add { specs: Vec<Arg> },
    /// Runs a script of package.json, which need not exist.
    Run { script: Arg, args: Vec<Arg> },
    /// Runs something that is already installed.
    Exec(Program),
    /// Runs something from packages that it fetches.
    FetchExec {
        /// None for `npx -c` without `-p`.
        specs: Vec<Arg>,
        program: Program,
        /// Whether an installed copy is used, as by npx and bunx but not by dlx.
        prefers_local: bool,
    },
    /// `create X` or `init X`, which fetch a starter package and run it.
    Create { starter: Arg },
    /// bun runs a file, or the code of `-e`.
    RunFile { file: Option<Arg> },
    /// Prints its version, its help or its scripts.
    Query,
    /// Any other subcommand, by its full name where it has aliases.
    Other { name: String },
    /// The subcommand is known only at run time.
    Unknown,
}

#[derive(Clone, Debug)]
pub(crate) enum Program {
    /// A binary's name, without scope or version, and its arguments. Never empty.
    Binary(Vec<Arg>),
    /// Words that are joined and handed to a shell, as by `npx -c`. Never empty.
    Shell(Vec<Arg>),
}

impl Action {
    pub(crate) fn program(&self) -> Option<&Program> {
        match self {
            Self::Exec(program) | Self::FetchExec { program, .. } => Some(program),
            _ => None,
        }
    }
}
