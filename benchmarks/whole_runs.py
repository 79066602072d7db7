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
from pathlib import Path

sys.dont_write_bytecode = True
import samples  # noqa: E402

ROUNDS = 20
WORKFLOW = ".github/workflows/check.yml"
LISTING = "git ls-files -co --exclude-standard"


def seconds(command: str, folder: Path) -> list[float]:
    with tempfile.NamedTemporaryFile() as export:
        options = ["-N", "-i", "--warmup", "1", "--runs", "5", "--export-json", export.name]
        subprocess.run(["hyperfine", *options, command], cwd=folder, check=True, capture_output=True)
        return json.load(export)["results"][0]["times"]


def milliseconds(runs: list[tuple[str, Path]]) -> list[float]:
    """Each run's median. They take turns, so that a busy spell of the machine slows all alike."""
    rounds = [[seconds(command, folder) for command, folder in runs] for _ in range(ROUNDS)]
    return [statistics.median(sum(turns, [])) * 1000 for turns in zip(*rounds)]


def megabytes(command: str, folder: Path) -> float:
    run = subprocess.run(["time", "-f", "%M", *shlex.split(command)], cwd=folder, capture_output=True)
    return int(run.stderr.split()[-1]) / 1024


def table(*rows: list[str]) -> None:
    for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]]:
        print("| " + " | ".join(row) + " |")
    print(flush=True)


def compare(runs: list[tuple[str, str, Path]]) -> None:
    """Each run's time, and its ratio to the first."""
    times = milliseconds([(command, folder) for _, command, folder in runs])
    rows = [[name, f"{time:.1f} ms", f"{time / times[0]:.1f}"] for (name, _, _), time in zip(runs, times)]
    table(["Run", "Median", "Ratio"], *rows)


def peers(verify: str, scratch: Path, large_plan: Path | None) -> None:
    checks, repo, bare = samples.commands(50), scratch / "repo", scratch / "bare"
    large = large_plan.read_text() if large_plan else samples.plan([samples.commands(6)] * 12, 97_000)
    files = {"50.md": samples.plan([checks]), "97k.md": large, "50.sh": "\n".join(checks)}
    many = {f"many/PLAN-{n}.md": samples.plan([checks]) for n in range(100)}
    samples.repository(repo, 5000, files | many | {WORKFLOW: samples.workflow(checks)})
    samples.write(bare, files)
    compare([
        ("actionlint without ShellCheck, 50 commands", f"actionlint -shellcheck= -pyflakes= {WORKFLOW}", repo),
        ("loom-plan, 50 commands, no repository", f"{verify} 50.md", bare),
        ("loom-plan, 50 commands", f"{verify} 50.md", repo),
        ("loom-plan, the 97 KB plan", f"{verify} 97k.md", repo),
        ("loom-plan, 100 plans of 50 commands", f"{verify} many", repo),
        (f"`{LISTING}`", LISTING, repo),
        ("zizmor, 50 commands", f"zizmor --offline {WORKFLOW}", repo),
        ("ShellCheck, 50 commands", "shellcheck -s sh 50.sh", repo),
        ("actionlint with ShellCheck, 50 commands", f"actionlint -pyflakes= {WORKFLOW}", repo),
    ])


def scaling(name: str, runs: list[str], repo: Path) -> list[str]:
    """The row of a small run and a large one: their time and memory, and the ratios."""
    times, sizes = milliseconds([(run, repo) for run in runs]), [megabytes(run, repo) for run in runs]
    cells = [f"{time:.1f} ms, {size:.0f} MB" for time, size in zip(times, sizes)]
    return [name, *cells, f"{times[1] / times[0]:.1f}", f"{sizes[1] / sizes[0]:.1f}"]


def growth(verify: str, scratch: Path) -> None:
    repo = scratch / "growth"
    shapes = {
        "Commands": lambda count: [samples.commands(count)],
        "Stages": lambda count: [samples.commands(1)] * count,
        "Findings": lambda count: [[f"curl https://h{n}.example.com" for n in range(count)]],
    }
    counts = (300, 3000)
    plans = {f"{name}{count}.md": samples.plan(shape(count)) for name, shape in shapes.items() for count in counts}
    samples.repository(repo, 5000, plans)
    rows = [scaling(name, [f"{verify} {name}{count}.md" for count in counts], repo) for name in shapes]
    table(["Of", "300", "3,000", "Time ratio", "Memory ratio"], *rows)


def many_findings(verify: str, scratch: Path) -> None:
    repo, counts = scratch / "findings", (2000, 20_000)
    plans = {f"{count}.md": samples.plan([[f"npx t{n} | tail" for n in range(count)]]) for count in counts}
    samples.repository(repo, 5000, plans)
    rows = [scaling(form, [f"{verify} --format {form} {name}" for name in plans], repo) for form in ("json", "sarif")]
    table(["Faulty commands, as", "2,000", "20,000", "Time ratio", "Memory ratio"], *rows)


def long_inputs(verify: str, scratch: Path) -> None:
    """Each is given a size and ten times that, the larger one being about what real files reach."""
    rows = []
    for name, (count, files) in samples.LONG_INPUTS.items():
        repo = scratch / name.replace(" ", "-").replace("`", "")
        sized = {f"{size}/{path}": text for size in (count // 10, count) for path, text in files(size).items()}
        samples.repository(repo, 5000, sized)
        runs = [f"{verify} {size}/plan.md" for size in (count // 10, count)]
        rows.append(scaling(f"{count:,} {name}", runs, repo))
    table(["Of", "A tenth", "All", "Time ratio", "Memory ratio"], *rows)


def long_hook(verify: str, scratch: Path) -> None:
    repo = scratch / "hook"
    plans = {f"{count}.md": samples.plan([["test -s a"]] * count) for count in (300, 3000)}
    samples.repository(repo, 5000, plans)
    hook = repo / ".git/hooks/pre-commit"
    hook.write_text("#!/bin/sh\n" + samples.lines("curl -f https://h{n}.example.com", 1000))
    hook.chmod(0o755)
    row = scaling("A hook of 1,000 fetches", [f"{verify} {name}" for name in plans], repo)
    table(["Stages, with", "300", "3,000", "Time ratio", "Memory ratio"], row)


def large_repository(verify: str, scratch: Path) -> None:
    repo, checks = scratch / "large", [samples.commands(50)]
    plans = {"installed.md": samples.plan(checks, provision="npm ci"), "uninstalled.md": samples.plan(checks)}
    samples.repository(repo, 100_000, samples.workspace(1000) | plans)
    compare([
        (f"`{LISTING}`", LISTING, repo),
        ("loom-plan, every package provisioned", f"{verify} installed.md", repo),
        ("loom-plan, none provisioned", f"{verify} uninstalled.md", repo),
    ])


def large_lockfile(verify: str, scratch: Path) -> None:
    plan = samples.plan([["npm ci", "npx knip"]], provision="npm ci")
    runs = []
    for name, size in [("A small lockfile", 1000), ("A lockfile of 20 MB", 20_000_000)]:
        repo = scratch / f"lock{size}"
        samples.repository(repo, 5000, samples.workspace(1) | {"plan.md": plan, "package-lock.json": samples.lockfile(size)})
        runs.append((name, f"{verify} plan.md", repo))
    compare(runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="a release build of loom-plan")
    parser.add_argument("--plan", type=Path, help="a plan to use instead of the generated 97 KB one")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        # The linker's own output starts more slowly than a copy, which is what the peers are.
        verify = f"{shlex.quote(str(shutil.copy(options.binary, scratch)))} verify"
        peers(verify, Path(scratch), options.plan)
        for measure in (growth, many_findings, long_inputs, long_hook, large_repository, large_lockfile):
            measure(verify, Path(scratch))


if __name__ == "__main__":
    main()
