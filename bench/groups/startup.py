"""Commands on a tiny table, and `history` on a large one, against an MPI program that does nothing."""

import os
import subprocess
from collections.abc import Iterator

from bench.files import copy_table, remove
from bench.harness import Bench, Contender, seconds_of
from bench.results import Result, Table, versus
from bench.users import JOB, date_of, delta, generated, history_table

ORDER = 80
TINY = 100
# The settings that make an empty program start fastest without tuning for one machine.
ONE_HOST = {"OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,sm", "UCX_MEM_EVENTS": "no"}


def run(bench: Bench) -> Iterator[Result]:
    base, large = history_table(bench, TINY), history_table(bench)
    users, flat = generated(bench, "users", "csv", users=TINY), generated(bench, "history", "h5", users=TINY)
    table, new, out = (bench.scratch / name for name in ("tiny", "new", "out.h5"))
    day = (delta(bench, 1, TINY), "--date", date_of(1))
    mpirun = [
        "mpirun",
        "--allow-run-as-root",
        "--oversubscribe",
        "-n",
        "2",
        str(bench.build / "bench/empty_mpi"),
    ]

    def reset(_: int) -> None:
        copy_table(base, table)
        remove(new, out)

    def command(*arguments: object) -> Contender:
        return Contender(str(arguments[0]), lambda _: bench.timed(*arguments), prepare=reset)

    empty, history, *tiny = bench.race(
        Contender(
            "an empty mpirun -n 2",
            lambda _: seconds_of(lambda: subprocess.run(mpirun, check=True, env=os.environ | ONE_HOST)),
        ),
        command("history", large, bench.users // 2),
        command("init", new, users, "--date", date_of(0), *JOB),
        command("merge", table, *day),
        command("rewrite", flat, *day, *JOB, "-o", out),
        command("import", new, flat, *JOB),
        command("export", table),
        command("erase", table, 1),
        command("rollback", table, "--to", date_of(0)),
        command("alter", table, "--drop", "email"),
        *(command(name, table) for name in ("info", "log", "check", "compact", "vacuum")),
        runs=2 * bench.runs + 1,
    )
    slowest = max(tiny, key=lambda timing: timing.seconds)
    yield versus("the slowest command on a tiny table", slowest, empty, must=2, goal=1, at_most=True)
    yield versus("history on the large table", history, empty, must=2, goal=1, at_most=True)
    rows = [[timing.name, f"{timing.seconds * 1e3:.0f}"] for timing in tiny]
    yield Table(f"Commands on a table of {TINY} users", ["Command", "ms"], rows)
