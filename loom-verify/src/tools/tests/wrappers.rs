use crate::shell::testing::{check_runs, lines, traced};

#[test]
fn wrappers_run_their_operands() {
    let wrappers = [
        "env -u HOME -i A=1",
        "env -S 'A=1 nice -5'",
        "timeout -s INT -k 5 60",
        "nice -n 5 nohup stdbuf -oL setsid -w",
        "time -p command builtin exec -a x",
        "flock -w 5 lock",
        "sudo -u me -E A=1 ionice -c 3 taskset -c 0,1",
        "xvfb-run -a -s '-screen 0'",
        "cross-env A=1 dotenv -e .env --",
        "uv --directory x run --with y --frozen python3.12 -u -m",
        "poetry run pipenv run bundle exec",
        "rustup run nightly mise exec node@22 -- direnv exec .",
        "npx --yes",
    ];
    for wrapper in wrappers {
        assert_eq!(lines(&traced(&format!("{wrapper} get -x a"))), "get -x a", "{wrapper}");
    }
    check_runs(&[
        ("x | xargs -0 -n 1 get a", "get a ?"),
        ("x | xargs -I % get a%b", "get a?b"),
        ("corepack pnpm@9 exec get a; corepack get", "get a"),
        ("python -Bmget -m a -c b", "get -m a -c b"),
        ("echo a b | xargs get", "get a b"),
        ("parallel -j 2 get a{} ::: b c", "get a?"),
        ("parallel ::: true 'get a'", "get a"),
        ("find . -exec get a {} \\; -o -execdir sh -c 'get b' {} +", "get a ?; get b"),
        ("flock lock -c 'get a; get b'", "get a; get b"),
    ]);
}

#[test]
fn a_wrapped_command_knows_its_wrapper() {
    let trace = traced("timeout 9 uv run pytest");
    let wrappers: Vec<_> =
        trace.invocations.iter().map(|it| (it.place.text(), it.wrapper)).collect();
    assert_eq!(
        wrappers,
        [("timeout 9 uv run pytest", None), ("uv run pytest", Some(0)), ("pytest", Some(1))]
    );
}
