"""Reading after a year of daily merges, against reading the same table compacted."""

from collections.abc import Iterator
from pathlib import Path

from bench.duck import digest_file
from bench.files import copy_table
from bench.harness import Bench, Contender
from bench.results import Result, versus
from bench.users import FLAT, date_of, history_table

ORDER = 70


def run(bench: Bench) -> Iterator[Result]:
    table = copy_table(history_table(bench), bench.scratch / "users")
    delta, out = bench.scratch / "delta.h5", bench.scratch / "slice.csv"
    for day in range(1, bench.days + 1):
        bench.zipper("generate", "delta", "--users", bench.users, "--day", day, "-o", delta)
        bench.zipper("merge", table, delta, "--date", date_of(day), "--retain", "0s")
    compacted = copy_table(table, bench.scratch / "compacted")
    bench.zipper("compact", compacted)

    def export(name: str, source: Path) -> Contender:
        return Contender(
            name,
            lambda _: bench.timed("export", source, "--as-of", date_of(bench.days), "-o", out),
            lambda: digest_file(bench, out, FLAT),
            reads=[source],
            writes=out,
        )

    timings = bench.race(export("zipper", table), export("itself after compact", compacted))
    yield versus(f"export after {bench.days} daily merges", *timings, must=1.3, goal=1.1, at_most=True)
