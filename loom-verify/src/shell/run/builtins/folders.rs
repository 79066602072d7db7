//! `cd`, `pushd` and `popd`.

use std::path::Path;
use std::rc::Rc;

use crate::shell::run::{Flow, State};
use crate::shell::{Arg, Invocation};

pub(super) fn change(name: &str, invocation: &Invocation, before: State) -> Flow {
    let mut state = before.clone();
    let shell = state.edit();
    let target = match name {
        "popd" => shell.pushed_folders.pop().flatten(),
        _ => target(invocation, &before),
    };
    if name == "pushd" {
        shell.pushed_folders.push(shell.folder.clone());
    }
    shell.previous_folder = std::mem::replace(&mut shell.folder, target);
    Flow::success(state).or(Flow::accident(before))
}

fn target(invocation: &Invocation, state: &State) -> Option<Rc<Path>> {
    let is_option = |arg: &&Arg| arg.text.starts_with('-') && arg.text.len() > 1;
    let operand = invocation.args().iter().find(|arg| !is_option(arg))?;
    match operand.known()? {
        "-" => state.previous_folder.clone(),
        path if operand.glob || path.starts_with('~') => None,
        path => invocation.resolve(path).map(Rc::from),
    }
}
