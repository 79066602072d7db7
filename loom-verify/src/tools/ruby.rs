//! Ruby: gem, Bundler, RSpec and minitest.

use std::path::{Path, PathBuf};

use super::fetch::Endpoint;
use super::modes::serves;
use super::packages::{Nesting, mentions, own_files};
use super::test_run::{Adapter, Start};
use super::{
    CommandLine, Context, Ecosystem, Fetch, Fetcher, Grammar, Install, Lock, Options, OutsideWrite,
    Recipe, Registry, Resource, Suite, ToolNeed, Unfrozen, Wanted, boxed,
};
use crate::plan::Runner;
use crate::repo::{Reader, paths};
use crate::shell::{Arg, Behaviour, Invocation, Wrapped};

const GEMFILE: &str = "Gemfile";
const LOCKFILE: &str = "Gemfile.lock";
const SETTINGS: &str = ".bundle/config";
const KEEP_GEMS_HERE: &str = "bundle config set --local path .bundle";
const USERS_GEMS: OutsideWrite = OutsideWrite {
    folder: "~/.gem",
    advice: "keep the gems in the worktree: run `bundle config set --local path .bundle` first",
};

const BUNDLE: Grammar =
    Grammar::new(&["--gemfile", "--path", "-j", "--jobs", "--retry", "--without", "--with"]);
const RSPEC: Adapter = Adapter {
    filters: &[
        "-e", "-E", "-t", "-P", "--example", "--example-matches", "--tag", "--pattern",
        "--exclude-pattern",
    ],
    switches: &["--only-failures", "--next-failure", "--bisect"],
    idle: &["--dry-run"],
    needs: binstub,
    ..Adapter::new(
        Runner::Rspec,
        Start::Always,
        &["-f", "--format", "-o", "--out", "-r", "--require", "-I", "--order", "--seed"],
    )
};

const MINITEST: Adapter = Adapter {
    filters: &["-n", "--name"],
    needs: binstub,
    ..Adapter::new(Runner::Minitest, Start::TEST, &[])
};

pub(super) const RUBYGEMS: Registry = Registry {
    key: "rubygems",
    title: "the gem registry",
    hosts: ["", "index.rubygems.org", "rubygems.org"],
};

pub(super) static RUBY: Ecosystem = Ecosystem {
    name: "Ruby",
    manifests: &["Gemfile"],
    extensions: &["rb"],
    nesting: Nesting::Separate,
    registry: Some(RUBYGEMS),
    install_folders: &[],
    read,
    suite,
    recipe,
    adding: |_, _, file| {
        matches!(file, "Gemfile" | "Gemfile.lock").then(|| "bundle update".to_owned())
    },
    adding_in_prose: &["bundle add", "gem install"],
    modes: &[
        serves(&["rails", "server"]).without(&["-d", "--daemon"]),
        serves(&["rails", "s"]).without(&["-d", "--daemon"]),
        serves(&["jekyll", "serve"]).without(&["-B", "--detach"]),
    ],
};

/// The subcommand is its first operand, and what `exec` runs are the others.
struct Bundle(Options);

fn read(invocation: &Invocation, _: &Reader<'_>) -> Option<Box<dyn CommandLine>> {
    match invocation.program()? {
        "gem" => boxed(Fetcher(|cx| needs![gem(cx)])),
        "bundle" | "bundler" => {
            let mut options = BUNDLE.stopping_at_operand().read(invocation.args());
            let is_exec = options.operand(0) == Some("exec");
            let grammar = if is_exec { BUNDLE.stopping_at_operand() } else { BUNDLE };
            let subcommand = options.take_subcommand(grammar);
            options.operands.splice(..0, subcommand);
            boxed(Bundle(options))
        }
        "rspec" => RSPEC.read(invocation),
        "rake" | "rails" => MINITEST.read(invocation),
        _ => None,
    }
}

fn suite(repo: &Reader<'_>, folder: &Path) -> Option<Suite> {
    let files = own_files(repo, folder, GEMFILE);
    let has =
        |start: &str, end: &str| files.iter().any(|it| it.starts_with(start) && it.ends_with(end));
    let is_prefixed = files
        .iter()
        .any(|it| it.starts_with("test/") && it.contains("/test_") && !it.ends_with("_helper.rb"));
    let (has_specs, has_tests) =
        (has("spec/", "_spec.rb"), has("test/", "_test.rb") || is_prefixed);
    let mut manifests = files.iter().filter(|it| **it == GEMFILE || it.ends_with(".gemspec"));
    let names_rspec =
        files.contains(&".rspec") || manifests.any(|it| mentions(repo, &folder.join(it), "rspec"));
    // loom starts a minitest contract with plain `ruby`, which knows nothing of the bundle.
    let minitest = |file| Suite {
        setup: Some("export RUBYOPT=-rbundler/setup".to_owned()),
        ..Suite::new(Runner::Minitest, "bundle exec rake test", file)
    };
    let suite = match (has_specs, has_tests) {
        (true, _) | (_, false) if names_rspec => {
            Suite::new(Runner::Rspec, "bundle exec rspec", "spec/*_spec.rb")
        }
        (true, false) => minitest("spec/*_spec.rb"),
        _ if is_prefixed && !has("test/", "_test.rb") => minitest("test/test_*.rb"),
        _ => minitest("test/*_test.rb"),
    };
    Some(Suite { has_tests: has_specs || has_tests, ..suite })
}

/// The gems go in the worktree, since a confined entry cannot write the user's.
fn recipe(repo: &Reader<'_>, folder: &Path, _: &Wanted) -> Result<Recipe, String> {
    let is_committed = |name| repo.is_committed(&folder.join(name)) == Some(true);
    let (install, caveat) = match is_committed(LOCKFILE) {
        true => ("BUNDLE_FROZEN=true bundle install", None),
        // Every `bundle exec` writes one, so it cannot be removed after the install.
        false if repo.ignores(&folder.join(LOCKFILE)) != Some(true) => {
            return Err("its `Gemfile.lock` is neither committed nor ignored".to_owned());
        }
        false => (
            "bundle install",
            Some("no `Gemfile.lock` is committed, so stages may get different versions".to_owned()),
        ),
    };
    let command = match is_committed(SETTINGS) {
        true => install.to_owned(),
        false if repo.ignores_folder(&folder.join(".bundle")) == Some(true) => {
            format!("{KEEP_GEMS_HERE} && {install}")
        }
        false => format!("{KEEP_GEMS_HERE} && echo '*' > .bundle/.gitignore && {install}"),
    };
    // A Gemfile is Ruby, and gems build their extensions.
    Ok(Recipe { runs_code: true, caveat, ..Recipe::new(folder, command) })
}

/// The folder of the Gemfile that a command reads. `named` is the value of its `--gemfile`.
fn project(named: Option<&Arg>, cx: &Context<'_>) -> Option<PathBuf> {
    match named.map(|it| it.text.as_str()).or(cx.variable("BUNDLE_GEMFILE")) {
        Some(file) => Some(
            cx.invocation
                .resolve(file)
                .filter(|it| cx.repo.kind_of(it).is_file())?
                .parent()?
                .into(),
        ),
        None => Some(cx.repo.nearest_with(cx.folder()?, GEMFILE)?.into()),
    }
}

/// The gems that the user has installed on the host may do.
fn uses_bundle(folder: PathBuf, cx: &Context<'_>) -> Option<ToolNeed> {
    let has_gems = mentions(cx.repo, &folder.join(GEMFILE), "gem ")
        || mentions(cx.repo, &folder.join(GEMFILE), "gemspec");
    has_gems.then(|| cx.uses(RUBY.at(folder), true))
}

impl Bundle {
    fn subcommand(&self) -> &str {
        self.0.operands.first().map_or("install", |word| word.text.as_str())
    }

    fn fetch(&self, cx: &Context<'_>) -> Option<Fetch> {
        let fetch = cx.fetch_from(RUBYGEMS, cx.value_in(GEMFILE, "source").map(Endpoint::at));
        let folder = cx.folder().unwrap_or(Path::new(""));
        let cache =
            Resource::Cache(RUBY.at(cx.repo.nearest_with(folder, GEMFILE).unwrap_or(folder)));
        match self.subcommand() {
            _ if self.0.has(&["--local"]) => None,
            "install" => Some(fetch.unless_cached(cache)),
            "update" | "add" => Some(fetch.filling(cache)),
            _ => None,
        }
    }

    fn installation(&self, folder: &Path, cx: &Context<'_>) -> Vec<ToolNeed> {
        let (project, settings, lockfile) =
            (RUBY.at(folder), folder.join(SETTINGS), folder.join(LOCKFILE));
        let is_frozen = self.0.has(&["--frozen", "--deployment"])
            || ["BUNDLE_FROZEN", "BUNDLE_DEPLOYMENT"].iter().any(|it| cx.variable_is_on(it));
        let is_moved = self.0.has(&["--path", "--deployment"])
            || cx.sets_any(&["BUNDLE_PATH", "BUNDLE_DEPLOYMENT", "GEM_HOME"])
            || cx.repo.worktree_has(&settings)
            || cx.available.has(&Resource::File(settings));
        let writes = !is_moved && !cx.available.has(&Resource::Packages(project.clone()));
        let lock = if is_frozen { Lock::Requires } else { Lock::Creates };
        let install = Install {
            lock: (!cx.repo.worktree_has(&lockfile)).then(|| lock(lockfile)),
            unfrozen: (self.subcommand() != "install").then_some(Unfrozen::ByDesign),
            ..Install::of(&project)
        };
        needs![install, writes.then_some(ToolNeed::Writes(USERS_GEMS))]
    }

    /// `bundle config set --local path DIR` sends later installs into the worktree.
    fn configuration(&self, folder: &Path) -> Option<Install> {
        let words = self.0.words();
        let path = match words[1..].strip_prefix(&["set"]).unwrap_or(&words[1..]) {
            ["path", path] => *path,
            ["deployment", "true"] => "vendor/bundle",
            _ => return None,
        };
        let mut folders = vec![folder.join(".bundle"), paths::join(folder, path)];
        folders.dedup();
        folders.retain(|_| self.0.has(&["--local"]));
        Some(Install { folders, ..Install::providing([Resource::File(folder.join(SETTINGS))]) })
    }
}

impl CommandLine for Bundle {
    fn behaviour(&self, invocation: &Invocation, _: &Reader<'_>) -> Behaviour {
        (self.subcommand() == "exec")
            .then(|| Wrapped::new(self.0.operands[1..].to_vec(), invocation))
            .into()
    }

    fn needs(&self, cx: &Context<'_>) -> Vec<ToolNeed> {
        if cx.is_query() || self.0.has(&["-v"]) {
            return Vec::new();
        }
        let fetch = self.fetch(cx);
        let Some(folder) = project(self.0.value(&["--gemfile"]), cx) else { return needs![fetch] };
        let is_vendored = || cx.repo.is_committed(&folder.join("vendor/cache")) == Some(true);
        match self.subcommand() {
            "install" if self.0.has(&["--local"]) && !is_vendored() => {
                needs![uses_bundle(folder, cx)]
            }
            "install" | "update" | "add" => needs![fetch, self.installation(&folder, cx)],
            "config" => needs![self.configuration(&folder)],
            "exec" => needs![uses_bundle(folder, cx)],
            _ => Vec::new(),
        }
    }

    fn launches(&self) -> bool {
        true
    }
}

/// A committed `bin/rails` or its like loads the bundle.
fn binstub(_: &Options, cx: &Context<'_>) -> Vec<ToolNeed> {
    let is_binstub = cx.invocation.argv[0].text.trim_start_matches("./").starts_with("bin/");
    needs![is_binstub.then(|| uses_bundle(project(None, cx)?, cx))]
}

fn gem(cx: &Context<'_>) -> Option<Fetch> {
    let options =
        cx.options(Grammar::new(&["-s", "--source", "-v", "--version", "-i", "--install-dir"]));
    let source = options.value(&["-s", "--source"]).map(Endpoint::of_arg);
    let fetch = match source {
        Some(source) if options.has(&["--clear-sources"]) => cx.fetch_from(RUBYGEMS, Some(source)),
        added => cx.fetch(RUBYGEMS).and_from(added),
    };
    match options.operand(0)? {
        _ if options.has(&["--local", "-l"]) => None,
        "install" | "i" => {
            Some(fetch.unless_cached(Resource::Tool(options.operand(1)?.to_owned())))
        }
        "update" | "fetch" => Some(fetch),
        _ => None,
    }
}
