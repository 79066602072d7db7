//! Scripts that declare their own dependencies, and that may name uv on their `#!` line.

use std::sync::Arc;

use crate::repo::{Data, FileFormat, Reader};
use crate::shell::{Arg, Invocation};
use crate::source::SourceFile;

/// The TOML in a script's `# /// script` comment, if it has one.
pub(super) struct InlineMetadata(pub(super) Option<Data>);

impl FileFormat for InlineMetadata {
    fn parse(file: &Arc<SourceFile>) -> Result<Self, String> {
        let lines = || file.text().lines().map(str::trim_end);
        let Some(start) = lines().position(|line| line == "# /// script") else {
            return Ok(Self(None));
        };
        let block = lines().skip(start + 1).take_while(|line| *line != "# ///");
        let block: Vec<&str> = block.map_while(|line| line.strip_prefix('#')).collect();
        // The blank lines keep the block's line numbers.
        let toml = "\n".repeat(start + 1) + &block.join("\n");
        Ok(Self(Some(Data::from_toml(&SourceFile::new(file.path(), toml))?)))
    }
}

/// The arguments that uv gets, if the command word is a script whose `#!` line starts it.
pub(super) fn uv_arguments(invocation: &Invocation, repo: &Reader<'_>) -> Option<Vec<Arg>> {
    let word = invocation.argv.first()?;
    let path = invocation.resolve(word.known().filter(|it| it.contains('/'))?)?;
    let head = repo.tracking(&path).and_then(|_| repo.head(&path))?;
    let mut words = head.lines().next()?.strip_prefix("#!")?.split_whitespace();
    words.find(|it| it.rsplit('/').next() == Some("uv"))?;
    Some(
        words
            .map(|it| Arg::decoded(it, &word.place))
            .chain(invocation.argv.iter().cloned())
            .collect(),
    )
}
