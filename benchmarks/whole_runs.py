#!/usr/bin/env python3
"""Times whole runs of loom-plan beside its peers, and prints the tables of docs/performance.md.

It needs hyperfine, actionlint, shellcheck, zizmor and GNU time on PATH.
"""

import argparse
import json
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

sys.dont_write_bytecode = True
import samples

ROUNDS = 20
# For the runs that take up to a second.
FEW_ROUNDS = 2
WORKFLOW = ".github/workflows/check.yml"
LISTING = "git ls-files -co --exclude-standard"


def seconds(command: str, folder: Path) -> list[float]:
    with tempfile.NamedTemporaryFile() as export:
        options = ["-N", "-i", "--warmup", "1", "--runs", "5", "--export-json", export.name]
        subprocess.run(["hyperfine", *options, command], cwd=folder, check=True, capture_output=True)
        result = json.load(export)["results"][0]
    # A run that dies would pass for a fast one. zizmor's statuses for findings start at 11.
    if any(status not in (0, 1, 11, 12, 13, 14) for status in result["exit_codes"]):
        sys.exit(f"`{command}` ended with the statuses {result['exit_codes']}")
    times: list[float] = result["times"]
    return times


def milliseconds(runs: list[tuple[str, Path]], turns: int) -> list[float]:
    """Each run's median. They take turns, so that a busy spell of the machine slows all alike."""
    rounds = [[seconds(command, folder) for command, folder in runs] for _ in range(turns)]
    return [statistics.median(chain(*times)) * 1000 for times in zip(*rounds)]


def megabytes(command: str, folder: Path) -> float:
    run = subprocess.run(["time", "-f", "%M", *shlex.split(command)], cwd=folder, capture_output=True, check=False)
    return int(run.stderr.split()[-1]) / 1024


def table(*rows: list[str]) -> None:
    for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]]:
        print("| " + " | ".join(row) + " |")
    print(flush=True)


def compare(runs: list[tuple[str, str, Path]], turns: int = ROUNDS) -> None:
    """Each run's time, and its ratio to the first."""
    times = milliseconds([(command, folder) for _, command, folder in runs], turns)
    rows = [[name, f"{time:.1f} ms", f"{time / times[0]:.1f}"] for (name, _, _), time in zip(runs, times)]
    table(["Run", "Median", "Ratio"], *rows)


def peers(binary: str, scratch: Path, large_plan: Path | None) -> None:
    verify, checks = f"{binary} verify", samples.commands(50)
    repo, bare, busy = scratch / "repo", scratch / "bare", scratch / "busy"
    large = large_plan.read_text() if large_plan else samples.plan([samples.commands(6)] * 12, 97_000)
    files = {"50.md": samples.plan([checks]), "97k.md": large, "50.sh": "\n".join(checks)}
    many = {f"many/PLAN-{n}.md": samples.plan([checks]) for n in range(100)}
    samples.repository(repo, 5000, files | many | {WORKFLOW: samples.workflow(checks)})
    samples.write(bare, files)
    samples.repository(busy, 5000, {})
    samples.write(busy, files | {"node_modules/a/index.js": ""})
    compare([
        ("actionlint without ShellCheck, 50 commands", f"actionlint -shellcheck= -pyflakes= {WORKFLOW}", repo),
        ("loom-plan, 50 commands, no repository", f"{verify} 50.md", bare),
        ("loom-plan, 50 commands", f"{verify} 50.md", repo),
        ("loom-plan, 50 commands, with untracked and ignored files", f"{verify} 50.md", busy),
        ("loom-plan, the 97 KB plan", f"{verify} 97k.md", repo),
        (f"`{LISTING}`", LISTING, repo),
    ])
    compare([
        ("actionlint without ShellCheck, 50 commands", f"actionlint -shellcheck= -pyflakes= {WORKFLOW}", repo),
        ("loom-plan, 100 plans of 50 commands", f"{verify} many", repo),
        ("zizmor, 50 commands", f"zizmor --offline {WORKFLOW}", repo),
        ("ShellCheck, 50 commands", "shellcheck -s sh 50.sh", repo),
        ("actionlint with ShellCheck, 50 commands", f"actionlint -pyflakes= {WORKFLOW}", repo),
    ], FEW_ROUNDS)


@dataclass
class Shape:
    """An input that is measured at one size, and at ten times that."""

    name: str
    count: int
    files: Callable[[int], dict[str, str]]
    command: str = "verify"


def checking(*checks: str) -> dict[str, str]:
    return {"plan.md": samples.plan([list(checks)])}


def staged(count: int) -> dict[str, str]:
    return {"plan.md": samples.plan([samples.commands(1)] * count)}


def faulty(count: int) -> dict[str, str]:
    return checking(*samples.numbered("npx t{n} | tail", count))


def hooked(fetches: int, stages: int) -> dict[str, str]:
    hook = samples.script(FETCH, fetches)
    return staged(stages) | {".githooks/pre-commit": hook, "loom-plan.toml": 'hooks-path = ".githooks"'}


def sourcing(line: str) -> Callable[[int], dict[str, str]]:
    return lambda count: checking("sh lib.sh") | {"lib.sh": samples.script(line, count)}


def appending(count: int) -> dict[str, str]:
    makefile = "\n".join([*samples.numbered("OBJS += f{n}.o", count), "lint:", "\techo $(OBJS)"])
    return checking("make lint") | {"Makefile": makefile}


FETCH = "curl -f https://h{n}.example.com"
SHAPES = [
    Shape("Commands", 300, lambda count: checking(*samples.commands(count))),
    Shape("Stages", 300, staged),
    Shape("Findings, rendered", 300, lambda count: checking(*samples.numbered(FETCH, count))),
    Shape("Faulty commands, as JSON", 1500, faulty, "verify --format json"),
    Shape("Faulty commands, as SARIF", 1500, faulty, "verify --format sarif"),
    Shape("JS packages", 100, lambda count: checking("npm test") | samples.workspace(count)),
    Shape("JS packages, inventory", 100, lambda count: checking("npm test") | samples.workspace(count), "inventory"),
    Shape("Cargo members", 100, lambda count: staged(1) | samples.cargo_workspace(count)),
    Shape("Cargo members, inventory", 100, lambda count: staged(1) | samples.cargo_workspace(count), "inventory"),
    Shape("Stages under a hook of 1,000 fetches", 300, lambda count: hooked(1000, count), "verify --format short"),
    Shape(
        "Wiring patterns like `x\\w{1,40}`",
        10,
        lambda count: {"plan.md": samples.wired_plan(samples.numbered(r"x{n}\w{1,40}", count))},
    ),
    Shape("Conditional assignments in a script", 150, sourcing('if [ -f f{n} ]; then V{n}=a; fi')),
    Shape("Functions in a script", 1400, sourcing("step_{n}() {\n  echo 'this is step number {n} of the script'\n}")),
    Shape("Appends in a Makefile", 2000, appending),
]


def growth(binary: str, scratch: Path) -> None:
    rows = []
    for index, shape in enumerate(SHAPES):
        counts = (shape.count, 10 * shape.count)
        runs = [(f"{binary} {shape.command} plan.md", scratch / f"growth-{index}-{count}") for count in counts]
        for count, (_, repo) in zip(counts, runs):
            samples.repository(repo, 0, shape.files(count))
        times, sizes = milliseconds(runs, 1), [megabytes(*run) for run in runs]
        cells = [f"{count:,}: {time:.0f} ms, {size:.0f} MB" for count, time, size in zip(counts, times, sizes)]
        rows.append([shape.name, *cells, f"{times[1] / times[0]:.1f}", f"{sizes[1] / sizes[0]:.1f}"])
    table(["Of", "Some", "Ten times as many", "Time ratio", "Memory ratio"], *rows)


def large_repository(binary: str, scratch: Path) -> None:
    verify, repo, checks = f"{binary} verify", scratch / "large", [samples.commands(50)]
    plans = {"installed.md": samples.plan(checks, provision="npm ci"), "uninstalled.md": samples.plan(checks)}
    samples.repository(repo, 100_000, samples.workspace(1000) | plans)
    compare([
        (f"`{LISTING}`", LISTING, repo),
        ("loom-plan, every package provisioned", f"{verify} installed.md", repo),
        ("loom-plan, none provisioned", f"{verify} uninstalled.md", repo),
    ], FEW_ROUNDS)


def large_lockfile(binary: str, scratch: Path) -> None:
    plan = samples.plan([["npm ci", "npx knip"]], provision="npm ci")
    runs = []
    for name, size in [("A small lockfile", 1000), ("A lockfile of 20 MB", 20_000_000)]:
        repo = scratch / f"lock{size}"
        samples.repository(repo, 5000, samples.workspace(1) | {"plan.md": plan, "package-lock.json": samples.lockfile(size)})
        runs.append((name, f"{binary} verify plan.md", repo))
    compare(runs, FEW_ROUNDS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="a release build of loom-plan")
    parser.add_argument("--plan", type=Path, help="a plan to use instead of the generated 97 KB one")
    parser.add_argument("--only", choices=["peers", "growth", "large"], help="measure one part")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        # The linker's own output starts more slowly than a copy, which is what the peers are.
        binary = shlex.quote(str(shutil.copy(options.binary, scratch)))
        if options.only in (None, "peers"):
            peers(binary, scratch, options.plan)
        if options.only in (None, "growth"):
            growth(binary, scratch)
        if options.only in (None, "large"):
            large_repository(binary, scratch)
            large_lockfile(binary, scratch)


if __name__ == "__main__":
    main()
