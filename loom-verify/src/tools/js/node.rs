//! node itself, corepack and husky.

use super::NPM;
use super::downloads::outcome_of_script;
use super::members::imported_builds;
use super::scripts::Scripts;
use super::test_runners::NODE_TEST;
use crate::repo::Reader;
use crate::shell::{Arg, Behaviour, Invocation, Wrapped};

use crate::tools::needs::is_on;
use crate::tools::wrappers::unversioned;
use crate::tools::{
    CommandLine, Context, Fetch, Fetcher, Grammar, HooksSetup, Install, Options, Resource, TestRun,
    ToolNeed, boxed,
};

pub(in crate::tools) const NODE: Grammar = Grammar::new(&[
    "-r", "--require", "--import", "--loader", "-C", "--conditions", "--env-file", "-e", "--eval",
    "-p", "--print", "--run", "--test-reporter", "--test-reporter-destination", "--tsconfig", "-P",
    "--project",
]);
pub(in crate::tools) const NODE_RUNS_NO_FILE: &[&str] =
    &["-e", "--eval", "-p", "--print", "--test", "--run"];
const MANAGED: [&str; 6] = ["npm", "npx", "pnpm", "pnpx", "yarn", "yarnpkg"];
const YARN_RELEASES: &str = "repo.yarnpkg.com";

/// Its options end at the file that it runs. tsx hands its own on to node.
struct NodeCommand(Options);

struct Corepack(Options);

pub(super) fn read(invocation: &Invocation) -> Option<Box<dyn CommandLine>> {
    let options = |grammar: Grammar| grammar.stopping_at_operand().read(invocation.args());
    match invocation.program()? {
        "node" | "tsx" => boxed(NodeCommand(options(NODE))),
        "corepack" => boxed(Corepack(options(Grammar::new(&[])))),
        "husky" => boxed(Fetcher(|cx| needs![husky(cx, &cx.options(Grammar::new(&[])).words())])),
        _ => None,
    }
}

impl CommandLine for NodeCommand {
    /// `node --run` leaves out the `pre` and `post` scripts.
    fn behaviour(&self, invocation: &Invocation, repo: &Reader<'_>) -> Behaviour {
        let script =
            |name: &Arg| Scripts::nearest(invocation, repo)?.alone(name.known()?, &self.0.operands);
        self.0.value(&["--run"]).and_then(script).map(|it| vec![it]).into()
    }

    fn needs(&self, cx: &Context<'_>) -> Vec<ToolNeed> {
        // The script that husky's manual suggests for skipping the install in CI.
        let husky = (self.0.operand(0) == Some(".husky/install.mjs")).then(|| husky(cx, &[]));
        let installs_electron =
            cx.invocation.args().iter().any(|it| it.text.contains("electron/install"));
        needs![
            husky,
            installs_electron.then(|| Install::providing([outcome_of_script("electron")]))
        ]
    }

    fn inputs(&self, invocation: &Invocation, repo: &Reader<'_>) -> Vec<Arg> {
        let builds = self.tests(invocation).map(|_| imported_builds(invocation, repo));
        self.0.values(&["--env-file"]).cloned().chain(builds.into_iter().flatten()).collect()
    }

    fn tests(&self, invocation: &Invocation) -> Option<TestRun> {
        NODE_TEST.run(NODE_TEST.options(invocation.args()))
    }
}

impl CommandLine for Corepack {
    fn behaviour(&self, invocation: &Invocation, _: &Reader<'_>) -> Behaviour {
        // Its other subcommands are its own.
        unversioned(&self.0.operands, &MANAGED).map(|argv| Wrapped::new(argv, invocation)).into()
    }

    fn needs(&self, cx: &Context<'_>) -> Vec<ToolNeed> {
        let programs = MANAGED.iter().map(|name| Resource::Tool((*name).to_owned()));
        if self.0.operand(0) == Some("enable") {
            return needs![Install::providing(programs)];
        }
        needs![corepack(&self.0, cx).filter(|_| !cx.is_query())]
    }

    fn launches(&self) -> bool {
        true
    }
}

fn corepack(options: &Options, cx: &Context<'_>) -> Option<Fetch> {
    let manifest = cx.folder().and_then(|it| cx.repo.package_json(cx.repo.nearest_package(it)?));
    let pinned = manifest.as_ref().and_then(|it| it.package_manager());
    let pinned = pinned.map(|(it, version)| (it.name(), version));
    let word = match options.operand(0)? {
        "prepare" | "install" | "use" | "up" | "pack" => {
            let mut named = options.operands[1..].iter().map(|arg| arg.text.as_str());
            named.find(|word| !word.starts_with('-')).or(pinned.map(|(name, _)| name))?
        }
        word => word,
    };
    let (manager, version) =
        word.split_once('@').or(pinned.filter(|(name, _)| *name == word)).unwrap_or((word, "1"));
    if !MANAGED.contains(&manager)
        || cx.variable("COREPACK_ENABLE_NETWORK").is_some_and(|value| !is_on(value))
    {
        return None;
    }
    let fetch = match cx.endpoint(&["COREPACK_NPM_REGISTRY"]) {
        None if manager == "yarn" && !version.starts_with('1') => {
            Fetch::of("Yarn").with_hosts([YARN_RELEASES])
        }
        endpoint => cx.fetch_from(NPM, endpoint),
    };
    Some(fetch.unless_cached(Resource::Tool(format!("{manager} itself"))))
}

/// How husky, given these operands, sets git's hooks up.
fn husky(cx: &Context<'_>, operands: &[&str]) -> Option<ToolNeed> {
    let (folder, is_install) = match operands {
        _ if cx.variable("HUSKY") == Some("0") => return None,
        ["install", rest @ ..] => (rest.first().copied().unwrap_or(".husky"), true),
        [] | ["init"] => (".husky", false),
        [folder] => (*folder, false),
        _ => return None,
    };
    Some(ToolNeed::Hooks(HooksSetup::Husky { folder: folder.into(), is_install }))
}
