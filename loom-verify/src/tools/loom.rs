//! loom's own command line.

use super::{CommandLine, Context, Grammar, Rejection, ToolNeed, boxed};
use crate::loom::Loom;
use crate::repo::Reader;
use crate::shell::Invocation;

const GRAMMAR: Grammar =
    Grammar::new(&["--backend", "--context", "--field", "--reason", "--op", "--index", "--value"]);
const VERIFY_OPTIONS: &[&str] = &["--strict", "--json", "--no-color", "--dry-run"];

pub(super) fn read(invocation: &Invocation, _: &Reader<'_>) -> Option<Box<dyn CommandLine>> {
    boxed(Loom::read(invocation)?)
}

impl CommandLine for Loom {
    fn needs(&self, cx: &Context<'_>) -> Vec<ToolNeed> {
        let writes_state = matches!(&*self.path, "map" | "knowledge context") && !cx.is_query();
        needs![writes_state.then_some(ToolNeed::Ungrantable("write access to loom's state"))]
    }

    fn rejection(&self, invocation: &Invocation, _: &Reader<'_>) -> Option<Rejection> {
        let Self { path, rest } = self;
        let options = GRAMMAR.read(rest).unless(&["-h"])?;
        let (count, needed) = match path.as_str() {
            "init" | "plan verify" => (1, "the path of a plan"),
            "stage block" => (2, "a stage's id and a reason"),
            "stage retry" | "stage amend" => (1, "a stage's id"),
            dispute if dispute.starts_with("stage dispute-") => (1, "a stage's id"),
            _ => return None,
        };
        if options.operands.len() < count {
            return Some(Rejection::at(&invocation.place, format!("`loom {path}` needs {needed}")));
        }
        (path == "plan verify").then_some(())?;
        if let Some(flag) = options.flags.iter().find(|flag| !flag.is_any(VERIFY_OPTIONS)) {
            return Some(Rejection::no_option("loom plan verify", flag, VERIFY_OPTIONS));
        }
        Some(Rejection::at(
            &options.operands.get(1)?.place,
            "`loom plan verify` takes only one plan",
        ))
    }
}
