"""The command line of `./run bench`."""

import argparse
import importlib.metadata
import os
import subprocess
from pathlib import Path

from bench.files import remove
from bench.groups import ON_REQUEST, all_groups
from bench.harness import Bench, say
from bench.machine import describe_machine
from bench.report import save_group, write_report

GROUPS = all_groups()
SETS = {
    "main": ["merge", "rewrite", "init", "export"],
    "ratios": [name for name, group in GROUPS.items() if group.ORDER < ON_REQUEST],
    "all": list(GROUPS),
}


def parse_arguments() -> argparse.Namespace:
    lines = [f"  {name:<11} {(group.__doc__ or '').splitlines()[0]}" for name, group in GROUPS.items()]
    lines.append(f"  {'micro':<11} The Google Benchmark program, for steps such as parsing and sorting.")
    lines += ["sets of groups:", *(f"  {name:<11} {', '.join(members)}" for name, members in SETS.items())]
    parser = argparse.ArgumentParser(
        "./run bench",
        description="Times whole zipper commands in turn with DuckDB and Polars, once their rows agree.",
        epilog="groups:\n" + "\n".join(lines),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--only", default="ratios", help="groups or sets, with commas (default: ratios)")
    parser.add_argument("--users", type=int, default=10_000_000, help="default: 10000000")
    parser.add_argument("--runs", type=int, default=3, help="runs to take the median of (default: 3)")
    parser.add_argument("--cores", type=int, default=2, help="cores for everyone (default: 2)")
    parser.add_argument(
        "--days", type=int, default=365, help="days in the year and space groups (default: 365)"
    )
    parser.add_argument(
        "--work", type=Path, help="keeps data and results between runs (default: build/bench-work)"
    )
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    arguments.only = [name for word in arguments.only.split(",") for name in SETS.get(word, [word])]
    if unknown := set(arguments.only) - {*GROUPS, "micro"}:
        parser.error(f"no group is called {', '.join(sorted(unknown))}; see --help")
    if arguments.users < 10_000 or min(arguments.runs, arguments.days) < 1:
        parser.error("--users must be at least 10000, and --runs and --days at least 1")
    if not 1 <= arguments.cores <= len(os.sched_getaffinity(0)):
        parser.error(f"--cores goes from 1 to {len(os.sched_getaffinity(0))} on this machine")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    # Zipper and the peers all size themselves by the cores that they may use.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: arguments.cores])
    os.environ["POLARS_MAX_THREADS"] = str(arguments.cores)
    work = (arguments.work or arguments.build / "bench-work").resolve() / f"{arguments.users}-users"
    bench = Bench(arguments.build, work, arguments.users, arguments.runs, arguments.cores, arguments.days)
    peers = ", ".join(f"{name} {importlib.metadata.version(name)}" for name in ("DuckDB", "Polars"))
    setting = f"{bench.users:,} users, median of {bench.runs}, {describe_machine(bench.cores)}, {peers}"

    for name in dict.fromkeys(arguments.only):
        say(f"== {name}")
        if name == "micro":
            subprocess.run([bench.build / "bench/zipper_micro"], check=True)
            continue
        remove(bench.scratch)
        bench.scratch.mkdir(parents=True)
        save_group(work / "results", name, setting, list(GROUPS[name].run(bench)))
        remove(bench.scratch)
        write_report(work / "results", list(GROUPS))
    if arguments.only != ["micro"]:
        print((work / "results/report.md").read_text())
        say(f"the report, its chart and the JSON are in {work / 'results'}")


main()
