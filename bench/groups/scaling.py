"""What does not depend on spare cores, from 1 to 64 ranks, on a fifth of the users."""

from collections.abc import Iterator

from bench.duck import digest_file, digest_table
from bench.files import copy_table
from bench.harness import Bench, require_equal
from bench.results import Result, Table
from bench.users import FLAT, JOB, date_of, delta, generated, history_table

ORDER = 130
RANKS = (1, 2, 4, 8, 16, 32, 64)
HEADER = ["Ranks", "Seconds", "MB exchanged", "CPU seconds a rank", "Peak MB a rank"]
HEADER += [f"Largest over mean: {figure}" for figure in ("rows", "bytes", "CPU", "memory")]


def run(bench: Bench) -> Iterator[Result]:
    users = bench.users // 5
    old, base = generated(bench, "history", "h5", users=users), history_table(bench, users)
    day = (delta(bench, 1, users), "--date", date_of(1), *JOB)
    table, new = bench.scratch / "users", bench.scratch / "new.h5"
    commands = {"rewrite": ("rewrite", old, *day, "-o", new), "merge": ("merge", table, *day)}
    rows: dict[str, list[list[str]]] = {name: [] for name in commands}
    digests: dict[str, object] = {}
    for ranks in RANKS:
        copy_table(base, table)
        for name, arguments in commands.items():
            summary = bench.summary(*arguments, "-n", ranks)
            figures = (
                summary["wall_seconds"],
                summary["bytes_exchanged"] / 1e6,
                summary["cpu_seconds"] / ranks,
                summary["peak_memory_bytes"] / 1e6,
                summary["skew"],
                *(summary["skew_of"][key] for key in ("bytes_exchanged", "cpu_seconds", "peak_memory_bytes")),
            )
            rows[name].append([str(ranks), *(f"{figure:.2f}" for figure in figures)])
        digests[f"rewrite on {ranks}"] = digest_file(bench, new, FLAT)
    require_equal(digests | {"merge": digest_table(bench, table, FLAT)})
    for name, table_rows in rows.items():
        caveat = f"past {bench.cores} ranks they share cores, and CPU time includes waiting"
        yield Table(f"{name} of {users:,} users; {caveat}", HEADER, table_rows)
