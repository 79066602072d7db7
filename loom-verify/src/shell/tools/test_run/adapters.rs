//! How each of loom's test runners is started, and what narrows its run.

type Words = &'static [&'static str];

pub(super) struct Adapter {
    /// loom's name for it.
    pub(super) name: &'static str,
    pub(super) programs: Words,
    pub(super) start: Start,
    /// The options that choose tests and take a value.
    pub(super) filters: Words,
    /// Those that choose tests without one.
    pub(super) switches: Words,
    /// The options that choose packages.
    pub(super) packages: Words,
    /// The other options that take a value.
    pub(super) valued: Words,
    /// The words with which no test runs.
    pub(super) idle: Words,
}

/// What makes a command of the program a test run.
pub(super) enum Start {
    Always,
    /// Nothing, though one of the first words may lead. One of the second starts something else.
    Optional(Words, Words),
    /// For each of its first operands, the words that it may be.
    Subcommand(&'static [Words]),
    Option(&'static str),
    /// Any of these among its operands, all of which are tasks.
    Task(Words),
}

const fn adapter(name: &'static str, programs: Words, start: Start) -> Adapter {
    Adapter {
        name,
        programs,
        start,
        filters: &[],
        switches: &[],
        packages: &[],
        valued: &[],
        idle: &[],
    }
}

const TEST: Start = Start::Subcommand(&[&["test"]]);
const CARGO_TEST: Adapter = Adapter {
    filters: &["--bin", "--test", "--example", "--bench", "--skip"],
    switches: &["--lib", "--bins", "--examples", "--benches", "--doc", "--ignored"],
    packages: &["-p", "--package"],
    valued: &[
        "--manifest-path", "--exclude", "-F", "--features", "--target", "--target-dir", "-j",
        "--jobs", "--profile", "--color", "--message-format", "--config", "--lockfile-path", "-C",
        "-Z", "--test-threads", "--format", "--logfile", "--shuffle-seed", "--retries", "-P",
        "--cargo-profile", "--status-level", "--failure-output",
    ],
    idle: &["--no-run", "--list"],
    ..adapter("cargo-test", &["cargo"], Start::Subcommand(&[&["test", "t"]]))
};
const PHPUNIT: Adapter = Adapter {
    filters: &["--filter", "--group", "--exclude-group", "--testsuite"],
    valued: &["-c", "--configuration", "--bootstrap", "--log-junit", "-d"],
    idle: &["--list-tests", "--list-groups", "--list-suites"],
    ..adapter("phpunit", &["phpunit"], Start::Always)
};
const DART: Adapter = Adapter {
    filters: &["-n", "--name", "-N", "--plain-name", "-t", "--tags", "-x", "--exclude-tags"],
    valued: &["-p", "--platform", "-j", "--concurrency", "-r", "--reporter", "--timeout"],
    ..adapter("dart-test", &["dart"], TEST)
};

pub(super) const ADAPTERS: &[Adapter] = &[
    CARGO_TEST,
    Adapter {
        name: "cargo-nextest",
        start: Start::Subcommand(&[&["nextest"], &["run", "r"]]),
        filters: &[
            "--bin", "--test", "--example", "--bench", "--skip", "-E", "--filterset",
            "--filter-expr", "--partition",
        ],
        ..CARGO_TEST
    },
    Adapter {
        filters: &["-run", "-skip", "-fuzz", "-test.run", "-test.skip"],
        valued: &[
            "-bench", "-benchtime", "-test.bench", "-test.benchtime", "-count", "-timeout",
            "-parallel", "-cpu", "-tags", "-mod", "-modfile", "-vet", "-exec", "-coverprofile",
            "-coverpkg", "-covermode", "-coverdir", "-gcflags", "-ldflags", "-list", "-p", "-o",
            "-C", "-shuffle",
        ],
        idle: &["-c", "-n", "-list", "-count=0"],
        ..adapter("go-test", &["go"], TEST)
    },
    Adapter {
        filters: &[
            "-k", "-m", "--keyword", "--markexpr", "--deselect", "--ignore", "--ignore-glob",
        ],
        switches: &["--lf", "--last-failed"],
        valued: &[
            "-c", "-o", "-p", "-n", "-r", "-W", "--config-file", "--override-ini", "--confcutdir",
            "--rootdir", "--basetemp", "--capture", "--color", "--tb", "--durations", "--junitxml",
            "--junit-xml", "--junit-prefix", "--maxfail", "--log-file", "--log-file-level",
            "--log-file-format", "--log-level", "--numprocesses", "--dist", "--cov",
            "--cov-report", "--cov-config", "--import-mode", "--timeout",
        ],
        idle: &["--collect-only", "--co", "--fixtures", "--markers", "--setup-plan"],
        ..adapter("pytest", &["pytest", "py.test"], Start::Always)
    },
    Adapter {
        filters: &[
            "-k", "-s", "-p", "-t", "--start-directory", "--pattern", "--top-level-directory",
        ],
        ..adapter("unittest", &["unittest"], Start::Optional(&["discover"], &[]))
    },
    Adapter {
        filters: &["-t", "--testNamePattern", "--shard", "--project"],
        switches: &["--changed"],
        valued: &[
            "-c", "--config", "-r", "--root", "--pool", "--reporter", "--outputFile",
            "--environment", "--maxWorkers", "--minWorkers", "--testTimeout", "--hookTimeout",
            "--mode",
        ],
        ..adapter(
            "vitest",
            &["vitest"],
            Start::Optional(&["run", "watch"], &["list", "init", "bench"]),
        )
    },
    Adapter {
        filters: &["-t", "--testNamePattern", "--testPathPattern", "--testPathPatterns"],
        switches: &["-o", "--onlyChanged"],
        valued: &[
            "-c", "--config", "--coverageDirectory", "-w", "--maxWorkers", "--testEnvironment",
            "--env", "--rootDir", "--projects", "--selectProjects", "--testRegex", "--testMatch",
            "--outputFile", "--reporters", "--shard",
        ],
        idle: &["--listTests", "--showConfig", "--clearCache"],
        ..adapter("jest", &["jest"], Start::Always)
    },
    Adapter {
        filters: &["-g", "--grep", "-f", "--fgrep"],
        valued: &[
            "-r", "--require", "-R", "--reporter", "-t", "--timeout", "--config", "-u", "--ui",
        ],
        idle: &["--dry-run"],
        ..adapter("mocha", &["mocha"], Start::Always)
    },
    Adapter {
        filters: &["-t", "--test-name-pattern"],
        valued: &[
            "--timeout", "--preload", "--root", "--cwd", "--coverage-reporter", "--coverage-dir",
            "--reporter", "--reporter-outfile",
        ],
        ..adapter("bun-test", &["bun"], TEST)
    },
    Adapter {
        filters: &["--test-name-pattern", "--test-skip-pattern", "--test-file-pattern"],
        switches: &["--test-only"],
        valued: &[
            "-r", "--require", "--import", "--loader", "--test-reporter",
            "--test-reporter-destination",
        ],
        ..adapter("node-test", &["node"], Start::Option("--test"))
    },
    Adapter {
        filters: &["--tests"],
        valued: &["-p", "--project-dir", "-x", "--exclude-task"],
        idle: &["-m", "--dry-run", "--test-dry-run", "-x=test", "--exclude-task=test"],
        ..adapter("gradle", &["gradle", "gradlew"], Start::Task(&["test", "check", "build"]))
    },
    Adapter {
        filters: &["-Dtest", "-Dit.test", "-pl", "--projects", "-rf", "--resume-from"],
        valued: &["-f", "--file", "-s", "--settings", "-P", "-T"],
        idle: &["-DskipTests", "-DskipTests=true", "-Dmaven.test.skip", "-Dmaven.test.skip=true"],
        ..adapter(
            "maven",
            &["mvn", "mvnw"],
            Start::Task(&[
                "test", "prepare-package", "package", "integration-test", "verify", "install",
                "deploy",
            ]),
        )
    },
    Adapter {
        switches: &["testOnly", "testQuick"],
        ..adapter("sbt", &["sbt"], Start::Task(&["test", "testOnly", "testQuick"]))
    },
    Adapter {
        filters: &["--filter"],
        idle: &["-t", "--list-tests"],
        ..adapter("dotnet-test", &["dotnet"], Start::Task(&["test"]))
    },
    Adapter {
        filters: &["--filter", "--skip"],
        valued: &["-c", "--configuration", "--package-path"],
        idle: &["list", "-l", "--list-tests"],
        ..adapter("swift-test", &["swift"], TEST)
    },
    Adapter {
        filters: &[
            "-e", "-E", "-t", "-P", "--example", "--example-matches", "--tag", "--pattern",
            "--exclude-pattern",
        ],
        switches: &["--only-failures", "--next-failure", "--bisect"],
        valued: &["-f", "--format", "-o", "--out", "-r", "--require", "-I", "--order", "--seed"],
        idle: &["--dry-run"],
        ..adapter("rspec", &["rspec"], Start::Always)
    },
    Adapter { filters: &["-n", "--name"], ..adapter("minitest", &["rake", "rails"], TEST) },
    PHPUNIT,
    Adapter { name: "pest", programs: &["pest"], ..PHPUNIT },
    Adapter {
        filters: &["--only", "--exclude", "--include"],
        switches: &["--failed", "--stale"],
        ..adapter("mix-test", &["mix"], TEST)
    },
    Adapter {
        filters: &[
            "-R", "-E", "-L", "-LE", "-I", "--tests-regex", "--exclude-regex", "--label-regex",
            "--label-exclude",
        ],
        switches: &["--rerun-failed"],
        valued: &[
            "--test-dir", "--preset", "-C", "--build-config", "-j", "--parallel", "--timeout",
            "--output-junit",
        ],
        idle: &["-N", "--show-only"],
        ..adapter("ctest", &["ctest"], Start::Always)
    },
    DART,
    Adapter { name: "flutter-test", programs: &["flutter"], ..DART },
];
