//! Ruby: gem, Bundler, RSpec and minitest.

use std::path::Path;

use super::fetch::Endpoint;
use super::modes::serves;
use super::packages::{Nesting, mentions};
use super::test_run::{Adapter, Start};
use super::{
    CommandLine, Context, Ecosystem, Fetch, Fetcher, Need, Purpose, Recipe, Registry, Resource,
    Suite, boxed,
};
use crate::plan::Runner;
use crate::repo::Reader;
use crate::shell::{Behaviour, Grammar, Invocation, Options, Wrapped};

const BUNDLE: Grammar =
    Grammar::new(&["--gemfile", "--path", "-j", "--jobs", "--retry", "--without", "--with"]);
const RSPEC: Adapter = Adapter {
    filters: &[
        "-e", "-E", "-t", "-P", "--example", "--example-matches", "--tag", "--pattern",
        "--exclude-pattern",
    ],
    switches: &["--only-failures", "--next-failure", "--bisect"],
    idle: &["--dry-run"],
    ..Adapter::new(
        Runner::Rspec,
        Start::Always,
        &["-f", "--format", "-o", "--out", "-r", "--require", "-I", "--order", "--seed"],
    )
};

const MINITEST: Adapter =
    Adapter { filters: &["-n", "--name"], ..Adapter::new(Runner::Minitest, Start::TEST, &[]) };

pub(super) const RUBYGEMS: Registry = Registry {
    key: "rubygems",
    title: "the gem registry",
    hosts: ["", "index.rubygems.org", "rubygems.org"],
};

pub(super) static RUBY: Ecosystem = Ecosystem {
    name: "Ruby",
    manifests: &["Gemfile"],
    nesting: Nesting::Member,
    registry: Some(RUBYGEMS),
    install_folders: &[],
    read,
    suite,
    recipe: Recipe::unknown,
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
        "gem" => boxed(Fetcher(|cx| gem(cx).map(Need::from).into_iter().collect())),
        "bundle" | "bundler" => {
            let mut options = BUNDLE.stopping_at_operand().read(invocation.args());
            let is_exec = options.operand(0) == Some("exec");
            let subcommand = options.take_subcommand(if is_exec {
                BUNDLE.stopping_at_operand()
            } else {
                BUNDLE
            });
            options.operands.splice(..0, subcommand);
            boxed(Bundle(options))
        }
        "rspec" => boxed(&RSPEC),
        "rake" | "rails" => boxed(&MINITEST),
        _ => None,
    }
}

fn suite(repo: &Reader<'_>, folder: &Path) -> Option<Suite> {
    Some(if repo.has_file(folder, ".rspec") || mentions(repo, &folder.join("Gemfile"), "rspec") {
        Suite::new(Runner::Rspec, "bundle exec rspec", "spec/*_spec.rb")
    } else {
        Suite::new(Runner::Minitest, "bundle exec rake test", "test/*_test.rb")
    })
}

impl CommandLine for Bundle {
    fn behaviour(&self, invocation: &Invocation, _: &Reader<'_>) -> Behaviour {
        (self.0.operand(0) == Some("exec"))
            .then(|| Wrapped::new(self.0.operands[1..].to_vec(), invocation))
            .into()
    }

    fn needs(&self, cx: &Context<'_>) -> Vec<Need> {
        bundle(&self.0, cx).filter(|_| !cx.is_query()).map(Need::from).into_iter().collect()
    }

    fn launches(&self) -> bool {
        true
    }
}

fn gem(cx: &Context<'_>) -> Option<Fetch> {
    let options =
        cx.options(Grammar::new(&["-s", "--source", "-v", "--version", "-i", "--install-dir"]));
    let source = options.value(&["-s", "--source"]).map(Endpoint::of_arg);
    let fetch = match source {
        Some(source) if options.has(&["--clear-sources"]) => {
            cx.fetch_from(RUBYGEMS, Some(source), Purpose::Everything)
        }
        added => cx.fetch(RUBYGEMS, Purpose::Everything).and_from(added, Purpose::Everything),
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

fn bundle(options: &Options, cx: &Context<'_>) -> Option<Fetch> {
    let source = cx.value_in("Gemfile", "source").map(Endpoint::at);
    let fetch = cx.fetch_from(RUBYGEMS, source, Purpose::Everything);
    let cache = cx.cache(&RUBY, &["Gemfile"]);
    match options.operands.first().map_or("install", |word| word.text.as_str()) {
        _ if options.has(&["--local", "-v"]) => None,
        "install" => Some(fetch.unless_cached(cache)),
        "update" | "add" => Some(fetch.filling(cache)),
        _ => None,
    }
}
