//! The wrappers whose command lines follow one pattern.

pub(super) struct Wrapper {
    /// The program, and its subcommand if it has one.
    pub(super) name: &'static str,
    /// The options that take a value.
    pub(super) valued: &'static [&'static str],
    pub(super) operands: Operands,
    /// The options with which it runs nothing.
    pub(super) inert: &'static [&'static str],
    /// The options that name the folder to run in.
    pub(super) folder: &'static [&'static str],
    /// The options whose value is shell text, to run instead of the operands.
    pub(super) code: &'static [&'static str],
    /// Whether `NAME=value` may come before the command.
    pub(super) assigns: bool,
    /// Whether it fails only if the command does.
    pub(super) transparent: bool,
}

/// Where the wrapped command is.
#[derive(Clone, Copy)]
pub(super) enum Operands {
    /// After so many operands of the wrapper's own.
    After(usize),
    AfterDashes,
    /// The operands are joined and given to a shell.
    Code,
}

const fn wrapper(name: &'static str, valued: &'static [&'static str]) -> Wrapper {
    let operands = Operands::After(0);
    Wrapper {
        name,
        valued,
        operands,
        inert: &[],
        folder: &[],
        code: &[],
        assigns: false,
        transparent: false,
    }
}

const fn transparent(name: &'static str, valued: &'static [&'static str]) -> Wrapper {
    Wrapper { transparent: true, ..wrapper(name, valued) }
}

const fn after_operand(name: &'static str, valued: &'static [&'static str]) -> Wrapper {
    Wrapper { operands: Operands::After(1), ..wrapper(name, valued) }
}

const fn after_dashes(name: &'static str, valued: &'static [&'static str]) -> Wrapper {
    Wrapper { operands: Operands::AfterDashes, ..wrapper(name, valued) }
}

const TIMEOUT: &[&str] = &["-s", "-k", "--signal", "--kill-after"];
const MISE: Wrapper = Wrapper {
    folder: &["-C", "--cd"],
    code: &["-c", "--command"],
    ..after_dashes("mise exec", &["-C", "--cd", "-c", "--command", "-E", "--env", "-j", "--jobs"])
};
const CONDA: Wrapper = Wrapper {
    folder: &["--cwd"],
    ..wrapper("conda run", &["-n", "--name", "-p", "--prefix", "-r", "--cwd"])
};
const UV_RUN: &[&str] = &[
    "--directory", "--project", "--package", "-p", "--python", "-w", "--with", "--with-editable",
    "--with-requirements", "--extra", "--no-extra", "--group", "--no-group", "--only-group",
    "--env-file", "--index", "--default-index", "-i", "--index-url", "--extra-index-url", "-f",
    "--find-links", "--index-strategy", "--keyring-provider", "-P", "--upgrade-package",
    "--reinstall-package", "--refresh-package", "--resolution", "--prerelease", "--fork-strategy",
    "--exclude-newer", "--link-mode", "-C", "--config-setting", "--cache-dir", "--config-file",
    "--color", "--python-platform", "--python-preference", "--allow-insecure-host",
    "--no-binary-package", "--no-build-package", "--no-build-isolation-package",
];

pub(super) const WRAPPERS: &[Wrapper] = &[
    Wrapper {
        folder: &["-C", "--chdir"],
        assigns: true,
        ..transparent(
            "env",
            &["-u", "--unset", "-C", "--chdir", "-S", "--split-string", "-a", "--argv0"],
        )
    },
    transparent("nice", &["-n", "--adjustment"]),
    transparent("nohup", &[]),
    transparent("stdbuf", &["-i", "-o", "-e", "--input", "--output", "--error"]),
    transparent("time", &["-f", "-o", "--format", "--output"]),
    after_operand("timeout", TIMEOUT),
    after_operand("gtimeout", TIMEOUT),
    wrapper("setsid", &[]),
    wrapper("busybox", &[]),
    wrapper("chronic", &[]),
    wrapper("unbuffer", &[]),
    wrapper("caffeinate", &["-t", "-w"]),
    wrapper("dbus-run-session", &["--config-file", "--dbus-daemon"]),
    wrapper("strace", &["-e", "-o", "-p", "-s", "-u", "-E", "-P"]),
    wrapper("valgrind", &[]),
    wrapper(
        "xvfb-run",
        &[
            "-e", "-f", "-n", "-p", "-s", "-w", "--error-file", "--auth-file", "--server-num",
            "--server-args", "--wait",
        ],
    ),
    Wrapper {
        inert: &["-p", "-P", "-u", "--pid"],
        ..wrapper("ionice", &["-c", "-n", "--class", "--classdata"])
    },
    Wrapper { inert: &["-p", "--pid"], ..after_operand("taskset", &[]) },
    Wrapper { inert: &["-p", "--pid"], ..after_operand("chrt", &[]) },
    Wrapper {
        code: &["-c", "--command"],
        ..after_operand(
            "flock",
            &["-w", "-E", "-c", "--wait", "--timeout", "--conflict-exit-code", "--command"],
        )
    },
    Wrapper { operands: Operands::Code, ..wrapper("watch", &["-n", "--interval"]) },
    Wrapper {
        inert: &["-l", "-v", "-e", "-V", "--list", "--validate", "--edit"],
        folder: &["-D", "--chdir"],
        assigns: true,
        ..wrapper(
            "sudo",
            &[
                "-u", "-g", "-h", "-p", "-C", "-D", "-R", "-T", "-U", "-r", "-t", "--user",
                "--group", "--prompt", "--chdir",
            ],
        )
    },
    wrapper("doas", &["-u", "-C"]),
    // JavaScript
    Wrapper { assigns: true, ..wrapper("cross-env", &[]) },
    Wrapper { assigns: true, operands: Operands::Code, ..wrapper("cross-env-shell", &[]) },
    wrapper("dotenv run", &["-f", "--file"]),
    wrapper("dotenv", &["-e", "-v", "-c", "-p", "-f"]),
    after_dashes("dotenvx run", &[]),
    wrapper("env-cmd", &["-f", "-e", "-r", "--file", "--environments", "--rc-file"]),
    wrapper("volta run", &["--node", "--npm", "--pnpm", "--yarn", "--env"]),
    wrapper("fnm exec", &["--using"]),
    wrapper(
        "c8",
        &[
            "-r", "--reporter", "-o", "--reports-dir", "-x", "--exclude", "-n", "--include",
            "--lines", "--branches",
        ],
    ),
    wrapper(
        "nyc",
        &[
            "-r", "--reporter", "--report-dir", "-x", "--exclude", "-n", "--include", "--lines",
            "--branches",
        ],
    ),
    // Python
    Wrapper { folder: &["--directory"], ..wrapper("uv run", UV_RUN) },
    Wrapper {
        folder: &["-C", "--directory"],
        ..wrapper("poetry run", &["-C", "--directory", "-P", "--project"])
    },
    wrapper("pipenv run", &["--python"]),
    wrapper("pdm run", &["-p", "--project", "--venv"]),
    wrapper("hatch run", &["-e", "--env", "-p", "--project"]),
    wrapper("rye run", &["--pyproject"]),
    wrapper("pyenv exec", &[]),
    wrapper(
        "coverage run",
        &[
            "--source", "--include", "--omit", "--rcfile", "--data-file", "--context",
            "--concurrency",
        ],
    ),
    CONDA,
    Wrapper { name: "mamba run", ..CONDA },
    Wrapper { name: "micromamba run", ..CONDA },
    // Other toolchains
    wrapper("bundle exec", &["--gemfile"]),
    wrapper("rbenv exec", &[]),
    wrapper("asdf exec", &[]),
    after_operand("rustup run", &[]),
    after_operand("direnv exec", &[]),
    MISE,
    Wrapper { name: "mise x", ..MISE },
];
