//! `deno task`.

use std::path::Path;
use std::sync::Arc;

use super::order::dependencies_first;
use super::script::Scripts;
use crate::repo::{Json, Reader};
use crate::shell::follow::Callee;
use crate::shell::{Grammar, Invocation};

const TASK: Grammar =
    Grammar::new(&["-c", "--config", "--cwd", "-f", "--filter"]).stopping_at_operand();

pub(crate) fn deno_task(invocation: &Invocation, repo: &Reader<'_>) -> Option<Vec<Callee>> {
    let leading = TASK.read(invocation.args());
    let options =
        TASK.read(leading.operands.get(1..).filter(|_| leading.operand(0) == Some("task"))?);
    let (name, args) = (options.operand(0)?, &options.operands[1..]);
    let config = nearest_config(invocation.folder.as_deref()?, repo);
    let Some((folder, config)) = config.filter(|it| command(it.1.get("tasks"), name).is_some())
    else {
        return Some(Scripts::nearest(invocation, repo)?.with_pre_and_post(name, args));
    };
    let tasks = config.get("tasks");
    let run = |task: &str| {
        let callee = Callee::new(
            format!("the task `{task}`"),
            command(tasks, task)?.text()?.clone(),
            invocation,
        );
        Some(callee.in_folder(folder).with_args(if task == name { args } else { &[] }))
    };
    let order = dependencies_first([name], |task| {
        tasks.get(task).get("dependencies").texts().map(|it| it.as_str())
    });
    Some(order.into_iter().filter_map(run).collect())
}

fn nearest_config<'p>(folder: &'p Path, repo: &Reader<'_>) -> Option<(&'p Path, Arc<Json>)> {
    let config_in = |folder: &Path| {
        ["deno.json", "deno.jsonc"].iter().find_map(|it| repo.parsed(&folder.join(it)))
    };
    repo.upwards(folder).find_map(|above| Some((above, config_in(above)?)))
}

/// A task is its command, or a table that may hold one.
fn command<'a>(tasks: &'a Json, name: &str) -> Option<&'a Json> {
    let (_, task) = tasks.entries().iter().find(|(key, _)| key == name)?;
    Some(if task.text().is_some() { task } else { task.get("command") })
}

#[cfg(test)]
mod tests {
    use crate::shell::follow::testing::check;

    #[test]
    fn a_task_comes_from_deno_json_or_else_from_package_json() {
        let tasks = r#"{"tasks": {"a": "one", "b": {"command": "two", "dependencies": ["a"]}}}"#;
        check(
            &[("deno.jsonc", tasks), ("package.json", r#"{"scripts": {"c": "three"}}"#)],
            &[
                ("deno task -q b -x", &["one", "two -x"]),
                ("deno task c", &["three"]),
                ("deno run a", &[]),
            ],
        );
    }
}
