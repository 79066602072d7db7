//! Each task runner is run for real, with a stub for `curl`. The hosts that it asks for must be
//! just those that loom-plan foresees.

use std::collections::BTreeSet;

use crate::support::{PLAN, Run, plan_running, shop};

const STUB: &str = "#!/bin/sh\nfor url; do echo \"${url#https://}\" >> \"$ASKED\"; done\n";

/// In the files, `GET name@` stands for a fetch from `name.example.com`.
#[track_caller]
fn agrees(files: &[(&str, &str)], commands: &[&str]) {
    let repo = shop("'true'", &[("stubs/curl", STUB)]);
    for (name, text) in files {
        let mut parts = text.split("GET ");
        let first = parts.next().unwrap().to_owned();
        let fetches =
            parts.map(|rest| format!("curl https://{}", rest.replacen('@', ".example.com", 1)));
        repo.write(name, first + &fetches.collect::<String>());
    }
    repo.commit();
    let path = format!("{}:{}", repo.path("stubs").display(), std::env::var("PATH").unwrap());
    for command in commands {
        let mut real = repo.command("sh");
        real.args(["-c", command]).env("PATH", &path).env("ASKED", repo.path(".git/asked"));
        real.env("MISE_TRUSTED_CONFIG_PATHS", repo.path("")).env("MISE_OFFLINE", "1");
        real.env("PDM_USE_VENV", "0").env("PDM_CHECK_UPDATE", "0");
        repo.write(".git/asked", "");
        let real = Run::of(&mut real);
        if real.code == 127 && std::env::var_os("LOOM_PLAN_REQUIRE_TOOLS").is_none() {
            return;
        }
        real.exits(0);
        let asked = repo.read(".git/asked");
        let asked: BTreeSet<&str> =
            asked.lines().filter(|it| it.ends_with(".example.com")).collect();

        repo.write(PLAN, plan_running(&serde_json::to_string(command).unwrap()));
        let report = repo.verify_as("json");
        let findings = report.findings("network-unreachable");
        let hosts = findings.iter().flat_map(|it| it["hosts"].as_array().unwrap());
        assert_eq!(
            hosts.map(|it| it.as_str().unwrap()).collect::<BTreeSet<_>>(),
            asked,
            "{command}"
        );
        assert!(report.findings("not-checked").is_empty(), "{}", report.stdout);
    }
}

#[test]
fn just() {
    let justfile = r#"
set shell := ["bash", "-euc"]
mod web
alias b := build
name := `basename a/base`
all: (build "dep") && last
    GET all@
build to="default" *rest:
    GET {{to}}-{{name}}@
last:
    #!/bin/sh
    [ {{ if name == "base" { "a" } else { `false` } }} = b ] || GET last@
"#;
    agrees(
        &[("justfile", justfile), ("web.just", "test:\n  GET web@\n")],
        &["just", "just b", "just name=x build y", "just --no-deps all web::test", "just -n all"],
    );
}

#[test]
fn task() {
    let root = r#"
version: '3'
vars:
  WHO: '{{.WHO | default "nobody"}}'
  LIST: [one, two]
  BASE: {sh: basename a/base}
env: {FROM_ENV: env}
includes:
  web: {taskfile: ./web, dir: web, aliases: [w], vars: {PART: given}}
  flat: {taskfile: flat.yml, flatten: true}
  gone: {taskfile: gone.yml, optional: true}
tasks:
  default:
    deps: [short, {task: greet, vars: {NAME: dep}}]
    cmds:
      - defer: GET deferred@
      - for: {var: LIST}
        cmd: GET {{.ITEM}}-{{.BASE}}@
      - {cmd: 'GET windows@', platforms: [windows]}
      - task: web
  short: GET {{.WHO}}-$FROM_ENV@
  greet:
    aliases: [g]
    cmd: '{{if .NAME}}GET {{.NAME}}@{{else}}GET unnamed@{{end}} {{.CLI_ARGS}}'
  get-*: ['GET {{index .MATCH 0}}@']
  done: {status: ['true'], cmds: ['GET done@']}
  never: {if: 'false', cmds: ['GET never@']}
"#;
    let web = "version: '3'\ntasks:\n  default: [sh here.sh, 'GET {{.PART}}@', {task: ':g'}]\n";
    agrees(
        &[
            ("Taskfile.yml", root),
            ("web/Taskfile.yml", web),
            ("web/here.sh", "GET here@\n"),
            ("flat.yml", "version: '3'\ntasks:\n  flat: GET flat@\n"),
        ],
        &[
            "task",
            "task short WHO=me",
            "task g -- https://passed.example.com",
            "task get-x flat w:default done never",
            "task --dry",
            "task -t flat.yml flat",
        ],
    );
}

#[test]
fn mise() {
    let config = r#"
env.FROM_ENV = "env"
vars.name = "var"
[tasks]
short = "GET short-$FROM_ENV@"
"lint:a" = ["GET first@", "GET {{vars.name}}@"]
"lint:b" = { run = "sh here.sh", dir = "{{config_root}}/web" }
[tasks.all]
alias = "a"
depends = ["lint:*"]
depends_post = ["short https://passed.example.com"]
env = { OWN = "own" }
run = [{ task = "db" }, "GET {{env.FROM_ENV}}-$OWN@"]
[tasks.script]
run = """
#!/bin/sh
[ "$1" = skip ] || GET script@
"""
"#;
    agrees(
        &[
            ("mise.toml", config),
            ("web/mise.toml", "tasks.short = 'GET inner@'\n"),
            ("web/here.sh", "GET here@\n"),
            ("mise-tasks/db/_default", "#!/bin/sh\nGET db@\n"),
            ("mise-tasks/db/up.sh", "#!/bin/sh\n#MISE depends=[\"db\"]\nGET up-$1@\n"),
        ],
        &[
            "mise run a", "mise short", "mise run db:up x ::: script skip", "mise run script",
            "mise run --skip-deps db:up y", "mise -C web run short ::: db", "mise run -n short",
        ],
    );
}

#[test]
fn poe() {
    let manifest = r#"
[tool.poe]
executor = "simple"
include = "more.toml"
env = { FROM_ENV = "env" }
[tool.poe.tasks]
short = "GET short-${FROM_ENV}@"
long.cmd = """
curl # the program
  https://long.example.com
"""
here = { shell = "sh here.sh", cwd = "web" }
named = { cmd = "GET ${who}@", args = [{ name = "who", default = "nobody" }] }
all = { sequence = ["short https://passed.example.com", { cmd = "GET inline@" }], deps = ["here"] }
other.ref = "included"
"#;
    agrees(
        &[
            ("pyproject.toml", manifest),
            ("more.toml", "[tool.poe.tasks]\nincluded = 'GET included@'\n"),
            ("web/here.sh", "GET here@\n"),
        ],
        &["poe all", "poe long", "poe named", "poe other https://more.example.com", "poe -d all"],
    );
}

#[test]
fn pdm() {
    let manifest = r#"
[project]
name = "shop"
version = "1"
[tool.pdm.scripts]
_.env = { FROM_ENV = "env" }
short = "GET short@"
pre_short = { shell = "GET pre-$FROM_ENV@" }
listed = { cmd = ["curl", "{args:https://default.example.com}"] }
here = { cmd = "sh here.sh", working_dir = "web" }
all = { composite = ["short https://own.example.com", "GET raw@"] }
"#;
    agrees(
        &[("pyproject.toml", manifest), ("web/here.sh", "GET here@\n")],
        &["pdm run all https://passed.example.com", "pdm listed", "pdm run here"],
    );
}
