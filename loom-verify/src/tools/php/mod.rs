//! PHP: Composer, PHPUnit and Pest.

mod composer;

use std::path::{Path, PathBuf};

use super::modes::{formats, serves};
use super::packages::{Nesting, mentions, own_files, usual_folder};
use super::test_run::{Adapter, Start};
use super::{
    CommandLine, Context, Ecosystem, Grammar, Installed, Registry, Resource, Suite, TestRun,
    ToolNeed, boxed,
};
use crate::plan::Runner;
use crate::repo::{Data, Reader};
use crate::shell::{Arg, Invocation};
use composer::Composer;

pub(super) const INTERPRETER: Grammar = Grammar::new(&["-d", "-c", "-r"]);
const MANIFEST: &str = "composer.json";
/// Programs that projects take as development dependencies.
const DEVELOPMENT_TOOLS: &[&str] = &[
    "paratest", "pest", "php-cs-fixer", "phpcbf", "phpcs", "phpstan", "phpunit", "pint", "psalm",
    "rector",
];
/// The committed scripts of Laravel and Symfony, which load `vendor/autoload.php`.
const ENTRY_POINTS: &[&str] = &["artisan", "bin/console", "bin/phpunit"];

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
    manifests: &[MANIFEST],
    extensions: &["php"],
    nesting: Nesting::Separate,
    registry: Some(PACKAGIST),
    install_folders: &["vendor"],
    read,
    suite,
    recipe: composer::recipe,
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

/// A PHP program and its arguments, be it started directly or by the interpreter.
struct PhpCommand(Vec<Arg>);

fn read(invocation: &Invocation, _: &Reader<'_>) -> Option<Box<dyn CommandLine>> {
    let argv = match invocation.program()? {
        "php" => {
            let options = INTERPRETER.stopping_at_operand().read(invocation.args());
            options
                .flags
                .iter()
                .all(|it| it.is_any(&["-d", "-c", "-n", "-f"]))
                .then_some(options.operands)?
        }
        "composer" | "composer.phar" | "artisan" | "console" => invocation.argv.clone(),
        name => DEVELOPMENT_TOOLS.contains(&name).then(|| invocation.argv.clone())?,
    };
    match argv.first()?.text.rsplit('/').next()? {
        "composer" | "composer.phar" => boxed(Composer::read(&argv[1..], invocation)),
        _ => boxed(PhpCommand(argv)),
    }
}

fn suite(repo: &Reader<'_>, folder: &Path) -> Option<Suite> {
    let uses_pest = mentions(repo, &folder.join(MANIFEST), "\"pestphp/pest\"");
    let runner = if uses_pest { Runner::Pest } else { Runner::Phpunit };
    // The runner's config lists folders, and one that has tests is sure to be among them.
    let home = usual_folder(
        own_files(repo, folder, MANIFEST).into_iter().filter(|it| it.ends_with("Test.php")),
    );
    let file = format!("{}*Test.php", home.unwrap_or("tests/"));
    Some(Suite {
        has_tests: home.is_some(),
        ..Suite::new(runner, format!("vendor/bin/{}", runner.name()), &file)
    })
}

impl PhpCommand {
    fn name(&self) -> &str {
        self.0[0].text.rsplit('/').next().unwrap_or_default()
    }

    /// The project whose install holds it or is loaded by it.
    fn project(&self, cx: &Context<'_>) -> Option<PathBuf> {
        let (word, path) = (self.0[0].known()?, cx.invocation.resolve(self.0[0].known()?)?);
        let project = cx.repo.nearest_with(path.parent()?, MANIFEST)?;
        let (vendor, is_tool) = (project.join("vendor"), DEVELOPMENT_TOOLS.contains(&word));
        let is_installed = path.starts_with(&vendor)
            || (ENTRY_POINTS.iter().any(|it| project.join(it) == path)
                && cx.repo.kind_of(&path).is_file())
            || (is_tool
                && cx.variable("PATH").is_some_and(|it| it.contains("vendor/bin"))
                && mentions(cx.repo, &project.join(MANIFEST), word));
        (is_installed && cx.repo.is_committed(&vendor) == Some(false))
            .then(|| project.to_path_buf())
    }
}

impl CommandLine for PhpCommand {
    fn needs(&self, cx: &Context<'_>) -> Vec<ToolNeed> {
        let Some(folder) = self.project(cx) else { return Vec::new() };
        let names_it = |it: &Data| {
            it.get("require-dev").entries().iter().any(|(name, _)| name.contains(self.name()))
        };
        let is_for_development =
            cx.repo.config_file(&folder, [MANIFEST]).is_some_and(|it| names_it(&it));
        let resource = if is_for_development { Resource::DevPackages } else { Resource::Packages };
        let project = PHP.at(folder);
        let provider = cx.available.provider_of(&resource(project.clone()));
        needs![Installed::new(project, provider, false)]
    }

    fn tests(&self, _: &Invocation) -> Option<TestRun> {
        let adapter = match self.name() {
            "phpunit" => &PHPUNIT,
            "pest" => &PEST,
            _ => return None,
        };
        adapter.run(adapter.options(&self.0[1..]))
    }
}
