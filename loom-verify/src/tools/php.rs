//! PHP: Composer, PHPUnit and Pest.

use std::path::Path;

use super::modes::{formats, serves};
use super::packages::{Nesting, mentions};
use super::test_run::{Adapter, Start};
use super::{
    CommandLine, Context, Ecosystem, Fetch, Fetcher, Need, Purpose, Recipe, Registry, Suite,
    TestRun, boxed,
};
use crate::plan::Runner;
use crate::repo::Reader;
use crate::shell::{Grammar, Invocation};

pub(super) const INTERPRETER: Grammar = Grammar::new(&["-d", "-c", "-r"]);
const COMPOSER_ARCHIVES: [&str; 2] = ["api.github.com", "codeload.github.com"];

const PHPUNIT: Adapter = Adapter {
    filters: &["--filter", "--group", "--exclude-group", "--testsuite"],
    idle: &["--list-tests", "--list-groups", "--list-suites"],
    ..Adapter::new(
        Runner::Phpunit,
        Start::Always,
        &["-c", "--configuration", "--bootstrap", "--log-junit", "-d"],
    )
};

const PEST: Adapter = Adapter { runner: Runner::Pest, ..PHPUNIT };

const PACKAGIST: Registry =
    Registry::at("packagist", "the Composer repository", "repo.packagist.org");

pub(super) static PHP: Ecosystem = Ecosystem {
    name: "PHP",
    manifests: &["composer.json"],
    nesting: Nesting::Member,
    registry: Some(PACKAGIST),
    install_folders: &[],
    read,
    suite,
    recipe: Recipe::unknown,
    adding: |_, _, file| {
        matches!(file, "composer.json" | "composer.lock")
            .then(|| "composer require example/package".to_owned())
    },
    adding_in_prose: &["composer require"],
    modes: &[
        serves(&["php"]).with(&["-S"]).stopping_at_operand(),
        serves(&["php", "artisan", "serve"]),
        formats(&["pint"], "pint --test").without(&["--test", "--repair", "--bail"]),
    ],
};

/// The interpreter, which may be given a test runner's file.
struct Php;

fn read(invocation: &Invocation, _: &Reader<'_>) -> Option<Box<dyn CommandLine>> {
    match invocation.program()? {
        "composer" | "composer.phar" => {
            boxed(Fetcher(|cx| composer(cx).map(Need::from).into_iter().collect()))
        }
        "php" => boxed(Php),
        program => boxed(runner(program)?),
    }
}

fn runner(program: &str) -> Option<&'static Adapter> {
    match program {
        "phpunit" => Some(&PHPUNIT),
        "pest" => Some(&PEST),
        _ => None,
    }
}

fn suite(repo: &Reader<'_>, folder: &Path) -> Option<Suite> {
    let uses_pest = mentions(repo, &folder.join("composer.json"), "\"pestphp/pest\"");
    let runner = if uses_pest { Runner::Pest } else { Runner::Phpunit };
    Some(Suite::new(runner, format!("vendor/bin/{}", runner.name()), "tests/*Test.php"))
}

impl CommandLine for Php {
    fn tests(&self, invocation: &Invocation) -> Option<TestRun> {
        let (file, args) = invocation.args().split_first()?;
        let adapter = runner(file.text.rsplit('/').next()?)?;
        adapter.run(adapter.options(args))
    }
}

fn composer(cx: &Context<'_>) -> Option<Fetch> {
    let options = cx.options(Grammar::new(&["-d", "--working-dir"]));
    let cache = cx.cache(&PHP, &["composer.json"]);
    let is_locked =
        cx.folder().is_some_and(|folder| cx.worktree_has(&folder.join("composer.lock")));
    let resolving = || cx.fetch(PACKAGIST, Purpose::Everything).with_hosts(COMPOSER_ARCHIVES);
    match options.operand(0)? {
        _ if cx.variable_is_on("COMPOSER_DISABLE_NETWORK") => None,
        "install" | "i" if is_locked => {
            Some(Fetch::from(PACKAGIST).with_hosts(COMPOSER_ARCHIVES).unless_cached(cache))
        }
        "install" | "i" | "update" | "u" | "require" => Some(resolving().unless_cached(cache)),
        _ => None,
    }
}
