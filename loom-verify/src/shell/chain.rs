use super::syntax::{self, CommandKind, Connector, Script};
use crate::source::Text;

/// Whether `text` is simple commands joined by `&&` and grouped by parentheses, and nothing else.
pub(crate) fn is_and_chain(text: &Text) -> bool {
    is_chain(&syntax::parse(text).script)
}

fn is_chain(script: &Script) -> bool {
    let [statement] = &script[..] else { return false };
    statement.background.is_none()
        && statement.rest.iter().all(|(connector, _)| *connector == Connector::And)
        && statement.pipelines().all(|pipeline| match &pipeline.commands[..] {
            [command] if !pipeline.negated => match &command.kind {
                CommandKind::Subshell(inner) => is_chain(inner),
                kind => matches!(kind, CommandKind::Simple(_)),
            },
            _ => false,
        })
}
