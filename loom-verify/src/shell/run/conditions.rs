//! `test`, and what its answers say about a script's surroundings.

use super::pattern;
use super::state::{Flow, State};
use crate::shell::{Arg, Invocation, Probe, ProbeKind, Programs};

/// Scripts test these to learn which shell runs them.
const SHELL_VERSIONS: &[&str] = &["BASH", "BASH_VERSION", "KSH_VERSION", "ZSH_VERSION"];

pub(super) fn test(invocation: &Invocation, state: State, programs: &dyn Programs) -> Flow {
    let (name, args) = (invocation.argv[0].text.as_str(), invocation.args());
    let args = match (name, args.split_last()) {
        ("test", _) => args,
        (_, Some((last, args))) if matches!(last.text.as_str(), "]" | "]]") => args,
        _ => return Flow::either(state),
    };
    let is_negated = args.len() == 3 && args[0].is_any(&["!"]);
    if let [operator, path] = &args[usize::from(is_negated)..] {
        let is_output = operator.is_any(&["-d", "-e", "-f"])
            && Probe::is_of_output(&path.text, |name| programs.is_install_folder(name));
        if is_output || operator.is_any(&["-x"]) {
            let kind = if is_output { ProbeKind::Output } else { ProbeKind::Program };
            let flow = probed(kind, path, state, programs);
            return if is_negated { flow.negated() } else { flow };
        }
    }
    let is_exact = !invocation.guessed && !args.iter().any(|arg| arg.glob || arg.splits);
    let words: Vec<_> = args.iter().map(|arg| arg.text.as_str()).collect();
    match is_exact.then(|| evaluate(&words, name == "[[")).flatten() {
        None => undecided(invocation, args, state, programs),
        answer => Flow::of(state, answer),
    }
}

pub(super) fn probed(kind: ProbeKind, word: &Arg, state: State, programs: &dyn Programs) -> Flow {
    let (folder, is_install) = (state.folder.as_deref(), |it: &str| programs.is_install_folder(it));
    let answer = |found| match word.known() {
        Some(name) => knowing(Probe::new(kind, name, found, folder, is_install), &state),
        None => state.clone(),
    };
    Flow::success(answer(true)).or(Flow::failure(answer(false)))
}

/// Either way. If only a variable that loom drops can lead one way, that way is marked.
fn undecided(invocation: &Invocation, args: &[Arg], state: State, programs: &dyn Programs) -> Flow {
    let (Some(usual), [variable, ..]) =
        (answer_while_unset(invocation, args, programs), &invocation.inherited[..])
    else {
        return Flow::either(state);
    };
    let mut unusual = state.clone();
    if SHELL_VERSIONS.contains(&variable.name.as_str()) {
        unusual.edit().passed_bash_test = true;
    } else {
        let is_set = Probe::new(ProbeKind::Variable, &variable.name, true, None, |_| false);
        unusual = knowing(is_set, &state);
    }
    Flow::of(state, Some(usual)).or(Flow::of(unusual, Some(!usual)))
}

/// Nothing unless all that is unknown in `args` comes from variables that no stage has.
fn answer_while_unset(
    invocation: &Invocation,
    args: &[Arg],
    programs: &dyn Programs,
) -> Option<bool> {
    let variables = &invocation.inherited;
    let unknowns: usize = args.iter().map(|arg| arg.text.matches(Arg::UNKNOWN).count()).sum();
    let is_given = |name: &str| programs.is_given(name) && !SHELL_VERSIONS.contains(&name);
    if unknowns != variables.iter().filter(|it| !it.optional).count()
        || variables.iter().any(|it| is_given(&it.name))
    {
        return None;
    }
    let with_patterns = invocation.program() == Some("[[");
    let values: Vec<String> = args.iter().map(|arg| arg.text.replace(Arg::UNKNOWN, "")).collect();
    let kept = values.iter().zip(args).filter(|(value, arg)| !(value.is_empty() && arg.splits));
    evaluate(&kept.map(|(value, _)| value.as_str()).collect::<Vec<&str>>(), with_patterns)
}

fn knowing(answer: Probe, state: &State) -> State {
    let mut state = state.clone();
    let probes = &mut state.edit().probes;
    probes.retain(|probe| probe.name != answer.name);
    probes.push(answer);
    state
}

/// The answer, if it follows from the words alone. Files are never looked at: stages change them.
fn evaluate(words: &[&str], with_patterns: bool) -> Option<bool> {
    match *words {
        [] => Some(false),
        [value] | ["-n", value] => has_text(value),
        ["-z" | "!", value] | ["!", "-n", value] => has_text(value).map(|answer| !answer),
        ["!", "-z", value] => has_text(value),
        [left, operator, right] => compare(left, operator, right, with_patterns),
        ["!", left, operator, right] => {
            compare(left, operator, right, with_patterns).map(|answer| !answer)
        }
        _ => None,
    }
}

fn has_text(value: &str) -> Option<bool> {
    let has_known_text = value.contains(|letter| letter != Arg::UNKNOWN);
    (has_known_text || value.is_empty()).then_some(has_known_text)
}

fn compare(left: &str, operator: &str, right: &str, with_patterns: bool) -> Option<bool> {
    if left.contains(Arg::UNKNOWN) || right.contains(Arg::UNKNOWN) {
        return None;
    }
    // Whether the pattern was quoted is no longer known, so both readings must agree.
    let equal = || {
        Some(left == right)
            .filter(|equal| !with_patterns || pattern::matches(right, left) == Some(*equal))
    };
    let order = || Some(left.parse::<i64>().ok()?.cmp(&right.parse().ok()?));
    Some(match operator {
        "=" | "==" => equal()?,
        "!=" => !equal()?,
        "-eq" => order()?.is_eq(),
        "-ne" => order()?.is_ne(),
        "-lt" => order()?.is_lt(),
        "-le" => order()?.is_le(),
        "-gt" => order()?.is_gt(),
        "-ge" => order()?.is_ge(),
        _ => return None,
    })
}
