//! The two patterns that loom itself looks for in a command's last statement.

use crate::shell::syntax::{
    Command, CommandKind, Connector, Pipeline, Simple, Statement, Word, WordPart, WordPartKind,
    parse,
};
use crate::source::{Place, Span, Text};

/// How far loom descends into substitutions and `sh -c`.
const LOOM_DEPTH: usize = 4;
const SHELLS: [&str; 4] = ["sh", "bash", "zsh", "dash"];
const SEARCHES: [&str; 5] = ["rg", "grep", "egrep", "fgrep", "ag"];

/// A closing `true`, `:` or `exit 0`.
#[derive(Debug)]
pub(crate) struct Mask {
    pub(crate) command: Place,
    /// The same, with the `||` or `;` before it.
    pub(crate) with_operator: Span,
}

/// The mask that `command` ends in.
pub(crate) fn mask_in(command: &Text) -> Option<Mask> {
    // Most commands need not be parsed to tell.
    let mut later = command
        .split(['|', ';', '&', '\n'])
        .skip(1)
        .map(|it| it.trim_start_matches([' ', '\t', '(']));
    later.find(|rest| ["true", ":", "exit"].iter().any(|word| rest.starts_with(word)))?;
    search(command, |last, earlier| trailing(last, earlier).or_else(|| fallback(last)))
}

/// The last pipeline of `command`, if it passes when its search finds nothing, even though the
/// command before the pipe failed.
pub(crate) fn negated_search_in(command: &Text) -> Option<Place> {
    let may_be = command.contains('|') && command.contains(['!', '?']);
    may_be.then(|| search(command, negated_search))?
}

/// Finds a pattern in a last statement, given those before it.
type Matcher<T> = fn(&Statement, &[Statement]) -> Option<T>;

fn search<T>(command: &Text, matcher: Matcher<T>) -> Option<T> {
    // What is never closed has no ending to judge.
    let parsed = Some(parse(command)).filter(|it| !it.unclosed)?;
    descend(&parsed.script, matcher, LOOM_DEPTH)
}

fn descend<T>(script: &[Statement], matcher: Matcher<T>, levels: usize) -> Option<T> {
    let (last, earlier) = script.split_last()?;
    matcher(last, earlier).or_else(|| {
        let simple = last_simple(last).filter(|_| levels > 0)?;
        let values = simple.assignments.iter().map(|assignment| &assignment.value);
        let mut parts = values.chain(&simple.words).flat_map(|word| &word.parts);
        let substituted = parts.find_map(|part| match &part.kind {
            WordPartKind::Substitution(script) => descend(script, matcher, levels - 1),
            _ => None,
        });
        substituted
            .or_else(|| descend(&parse(&shell_code(&simple.words)?).script, matcher, levels - 1))
    })
}

/// `...; true`
fn trailing(last: &Statement, earlier: &[Statement]) -> Option<Mask> {
    let before = earlier.last()?.last();
    let inner = parenthesized(last).and_then(|script| script.first().filter(|_| script.len() == 1));
    let alone = inner.unwrap_or(last);
    (last.rest.is_empty() && alone.rest.is_empty() && is_mask(&alone.first))
        .then(|| mask(before, &last.first))
}

/// `... || true`, also before closing parentheses.
fn fallback(statement: &Statement) -> Option<Mask> {
    let mut pipelines = statement.pipelines().rev();
    match (statement.rest.last(), pipelines.next()?, pipelines.next()) {
        (Some((Connector::Or, _)), last, Some(before)) if is_mask(last) => Some(mask(before, last)),
        _ => fallback(parenthesized(statement)?.last()?),
    }
}

fn mask(before: &Pipeline, mask: &Pipeline) -> Mask {
    Mask {
        command: mask.place.clone(),
        with_operator: Span::new(before.place.span.end, mask.place.span.end),
    }
}

fn is_mask(pipeline: &Pipeline) -> bool {
    let [Command { kind: CommandKind::Simple(simple), redirects, .. }] = &*pipeline.commands else {
        return false;
    };
    let words: Vec<_> = simple.words.iter().map(Word::bare).collect();
    let is_plain = !pipeline.negated && redirects.is_empty() && simple.assignments.is_empty();
    is_plain && matches!(*words, [Some("true" | ":")] | [Some("exit"), Some("0")])
}

fn negated_search(last: &Statement, earlier: &[Statement]) -> Option<Place> {
    let is_chain = last.rest.iter().all(|(connector, _)| *connector == Connector::And);
    let mut operands = last.pipelines().rev().take(if is_chain { usize::MAX } else { 1 });
    let negated = operands.find(|pipeline| pipeline.negated && is_piped_search(pipeline));
    let tested = || {
        let before = earlier.last()?.last();
        (!before.negated && is_piped_search(before) && expects_no_match(last)).then_some(before)
    };
    negated.or_else(tested).map(|pipeline| pipeline.place.clone()).or_else(|| {
        let (last, earlier) = parenthesized(last)?.split_last()?;
        negated_search(last, earlier)
    })
}

/// `echo "$out" | grep` has no producer that could fail.
fn is_piped_search(pipeline: &Pipeline) -> bool {
    let Some((last, producers)) = pipeline.commands.split_last() else { return false };
    let is_one_of = |command: &Command, names: &[&str]| {
        let word = command.simple().and_then(|simple| simple.words.first()?.bare());
        word.is_some_and(|word| names.contains(&file_name(word)))
    };
    is_one_of(last, &SEARCHES) && !producers.iter().all(|it| is_one_of(it, &["echo", "printf"]))
}

/// `test $? -eq 1` or `[ $? -ne 0 ]`
fn expects_no_match(statement: &Statement) -> bool {
    let words = last_simple(statement).map_or(&[][..], |simple| &simple.words);
    words.array_windows().any(|[status, operator, value]| {
        matches!(&*status.parts, [WordPart { kind: WordPartKind::Parameter(it), .. }] if it.name == "?")
            && matches!(
                (operator.bare(), value.bare()),
                (Some("-eq"), Some("1")) | (Some("-ne"), Some("0"))
            )
    })
}

/// What is in the parentheses that `statement` ends with.
fn parenthesized(statement: &Statement) -> Option<&[Statement]> {
    match statement.last().commands.last()? {
        Command { kind: CommandKind::Subshell(script), redirects, .. } if redirects.is_empty() => {
            Some(script)
        }
        _ => None,
    }
}

fn last_simple(statement: &Statement) -> Option<&Simple> {
    match parenthesized(statement) {
        Some(script) => last_simple(script.last()?),
        None => statement.last().commands.last()?.simple(),
    }
}

/// The script of `sh -c`, with a letter in place of each expansion.
fn shell_code(words: &[Word]) -> Option<Text> {
    let is_wrapper =
        |word: &str| matches!(word, "command" | "exec" | "nohup" | "env" | "timeout" | "time");
    let shell = words
        .iter()
        .position(|word| word.bare().is_some_and(|it| SHELLS.contains(&file_name(it))))?;
    if shell > 0 && !words[0].bare().is_some_and(is_wrapper) {
        return None;
    }
    let is_option =
        |word: &str| word.starts_with('-') && !word.starts_with("--") && word.ends_with('c');
    let code =
        words[shell..].iter().skip_while(|word| !word.bare().is_some_and(is_option)).nth(1)?;
    let mut text = Text::empty(code.place.clone());
    for part in &code.parts {
        match &part.kind {
            WordPartKind::Literal(literal) => text.push_text(literal),
            _ => text.push_decoded("x", part.place.span),
        }
    }
    Some(text)
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shell::testing::text;
    use crate::testing::check;

    #[test]
    fn masks_are_those_that_loom_refuses() {
        let rows = [
            ("make || true", " || true"),
            ("make; :\n", "; :"),
            ("a && (make || exit 0)", " || exit 0"),
            ("test -z \"$(grep x f || true)\"", " || true"),
            ("env A=1 bash -ec \"make $A || true\"", " || true"),
            ("true", ""),
            ("rm x || true; make", ""),
            ("make || true 2>&1", ""),
            ("make || 'true'", ""),
            ("make || { :; }", ""),
            ("(make; true)", ""),
            ("make && true", ""),
            ("echo sh -c 'a || true'", ""),
        ];
        check(&rows, |command| {
            let mask = mask_in(&text(command));
            mask.map_or("", |mask| &command[mask.with_operator.range()]).to_owned()
        });
    }

    #[test]
    fn negated_searches_need_a_producer() {
        let rows = [
            ("! make | grep -q warn", "! make | grep -q warn"),
            ("! make | rg warn && a", "! make | rg warn"),
            ("make | grep warn; [ $? -eq 1 ]", "make | grep warn"),
            ("sh -c '! make | grep warn'", "! make | grep warn"),
            ("! make | grep warn || a", ""),
            ("! make | grep warn; a", ""),
            ("! grep warn log", ""),
            ("out=$(make) && ! echo \"$out\" | grep warn", ""),
        ];
        check(&rows, |command| {
            negated_search_in(&text(command)).map_or(String::new(), |it| it.text().to_owned())
        });
    }
}
