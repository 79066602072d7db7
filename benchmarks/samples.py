"""Generated plans, workflows and repositories for the benchmark."""

import json
import subprocess
from pathlib import Path

COMMANDS = [
    "cargo test --offline --lib part{n}::",
    "grep -q 'fn total_{n}' src/part{n}.rs",
    'test -z "$(gofmt -l part{n})"',
    "cd src && ls part{n} | grep -c . > count.txt",
    "timeout 60 ./check.sh {n}",
]
PROSE = "Keep each order's `total` in cents, and round it only when it is shown.\n"


def commands(count: int) -> list[str]:
    return [COMMANDS[n % len(COMMANDS)].format(n=n) for n in range(count)]


def stage(name: str, needs: list[str], checks: list[str], brief: str = "") -> str:
    lines = [f"- id: {name}", f"  name: {name}", f"  summary: {name}", "  working_dir: ."]
    lines.append(f"  dependencies: [{', '.join(needs)}]")
    if name.startswith("part"):
        lines.append("  contracts: [{id: a, file: a.rs, runner: cargo-test, scenario: b, rejects: c}]")
    if brief:
        lines += ["  description: |", *(f"    {line}" for line in brief.splitlines())]
    lines += ["  acceptance:", *(f"    - {json.dumps(check)}" for check in checks)]
    return "".join(f"    {line}\n" for line in lines)


def plan(stages: list[list[str]], size: int = 0, provision: str = "") -> str:
    """One stage for each list of checks, and the closing stages, padded with prose to `size`."""
    names = [f"part{n}" for n in range(len(stages))]
    brief = PROSE * (size // 2 // len(stages) // len(PROSE))
    block = (
        "<!-- loom METADATA -->\n```yaml\nloom:\n  version: 2\n"
        + (f"  provision: [{{working_dir: ., command: {provision}}}]\n" if provision else "")
        + "  stages:\n"
        + "".join(stage(name, [], checks, brief) for name, checks in zip(names, stages))
        + stage("integration-verify", names, ["cargo test --offline"])
        + stage("knowledge-distill", ["integration-verify"], ["test -s NOTES.md"])
        + "```\n<!-- END loom METADATA -->\n"
    )
    return "# Plan: Shop\n\n" + PROSE * max(0, (size - len(block)) // len(PROSE)) + "\n" + block


def wired_plan(patterns: list[str]) -> str:
    wiring = [{"source": "check.sh", "pattern": pattern, "description": "used"} for pattern in patterns]
    return plan([commands(1)]).replace("  acceptance:", f"  wiring: {json.dumps(wiring)}\n      acceptance:", 1)


def workflow(checks: list[str]) -> str:
    steps = "".join(f"      - run: {json.dumps(check)}\n" for check in checks)
    return f"on: push\njobs:\n  check:\n    runs-on: ubuntu-latest\n    steps:\n{steps}"


def lockfile(size: int) -> str:
    entry = {
        "version": "1.0.0",
        "resolved": "https://npm.example.com/a/-/a-1.0.0.tgz",
        "integrity": "sha512-" + "A" * 88,
    }
    count = size // len(json.dumps({"node_modules/a": entry}, indent=4))
    return json.dumps({"packages": {f"node_modules/a{n}": entry for n in range(count)}}, indent=2)


def write(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
        if text.startswith("#!"):
            (folder / name).chmod(0o755)


def repository(folder: Path, count: int, files: dict[str, str]) -> None:
    """Commits `files`, and small sources until there are `count` files."""
    base = {"check.sh": "#!/bin/sh\ntest -d src\n", "Cargo.toml": "[package]\n", ".gitignore": "node_modules/\n"}
    sources = {f"src/m{n // 50}/f{n}.rs": "" for n in range(count - len(files) - len(base))}
    write(folder, base | sources | files)
    identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"]
    for args in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "files"]):
        subprocess.run(["git", *identity, *args], cwd=folder, check=True)


def workspace(packages: int) -> dict[str, str]:
    member = {"scripts": {"test": "vitest run"}, "devDependencies": {"vitest": "2.0.0"}}
    members = {f"packages/p{n}/package.json": json.dumps({"name": f"p{n}"} | member) for n in range(packages)}
    return members | {"package.json": '{"workspaces": ["packages/*"]}', "package-lock.json": "{}"}


def cargo_workspace(members: int) -> dict[str, str]:
    """It has no lockfile, so only the members' manifests say what it fetches."""
    manifest = '[package]\nname = "c{n}"\nversion = "0.1.0"\n[dependencies]\nserde = "1"\n'
    manifests = {f"crates/c{n}/Cargo.toml": manifest.format(n=n) for n in range(members)}
    sources = {f"crates/c{n}/src/lib.rs": "" for n in range(members)}
    return manifests | sources | {"Cargo.toml": '[workspace]\nmembers = ["crates/*"]\n'}


def numbered(line: str, count: int) -> list[str]:
    return [line.replace("{n}", str(n)) for n in range(count)]


def script(line: str, count: int) -> str:
    return "\n".join(["#!/bin/sh", *numbered(line, count), ""])
