use std::collections::HashSet;

/// `tasks` and all that they depend on, each once, with those that were found last in front.
pub(super) fn dependencies_first<'a, I: Iterator<Item = &'a str>>(
    tasks: impl IntoIterator<Item = &'a str>,
    dependencies: impl Fn(&'a str) -> I,
) -> Vec<&'a str> {
    let mut seen = HashSet::new();
    let mut found: Vec<&str> = tasks.into_iter().filter(|task| seen.insert(*task)).collect();
    found.reverse();
    let mut next = 0;
    while let Some(&task) = found.get(next) {
        found.extend(dependencies(task).filter(|needed| seen.insert(*needed)));
        next += 1;
    }
    found.reverse();
    found
}
