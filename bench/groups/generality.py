"""Other shapes of data than the main workload, on a tenth of the users: time per byte, start-up aside."""

import statistics
from collections.abc import Iterator
from dataclasses import dataclass, field

from bench.duck import Columns, connect, digest_file, digest_sql, literal, read_csv
from bench.files import remove, size_of
from bench.harness import Bench, require_equal, say
from bench.results import Result, Table
from bench.users import DATES, USER, date_of, generated, opened_on, rewritten

ORDER = 120
MOST_SLOWDOWN = 3
ZIPPER_TYPES = {
    "BIGINT": "int64",
    "INTEGER": "int32",
    "VARCHAR": "string",
    "DATE": "date",
    "TIMESTAMP": "timestamp",
}


@dataclass
class Case:
    name: str
    select: str = "*"  # Makes this shape from the generated users.
    key: str = "id"
    changed: float = 0.01
    users_divisor: int = 1  # Keeps wide rows to about the same bytes.
    users: int | None = None
    order: str = "hash(id)"
    hot_key: bool = False  # Adds as many copies of one row as there are users.
    files: int = 1
    # The seconds and bytes of init, merge and export together, and of rewrite.
    seconds: list[float] = field(default_factory=list)
    bytes: list[int] = field(default_factory=list)


def cases() -> list[Case]:
    mixed = (
        f"(hash(id, {n}) % {10 ** (n % 7 + 1)})::{'BIGINT' if n % 2 else 'VARCHAR'} AS c{n}"
        for n in range(89)
    )
    words = " || ' ' || ".join(
        f"md5((id * 40 + {n})::VARCHAR)[:12] || ' ' || repeat(name, 4)" for n in range(40)
    )
    return [
        Case("string key", "* REPLACE (md5(id::VARCHAR) AS id)"),
        Case("composite key", "'shop-' || id % 100 AS shop, * REPLACE (id // 100 AS id)", key="shop, id"),
        Case("100 columns", f"*, {', '.join(mixed)}", users_divisor=4),
        Case("long text", f"*, {words} AS biography", users_divisor=16),
        Case("delta of 0.01%", changed=0.0001),
        Case("delta of 50%", changed=0.5),
        Case("sorted input", order="id"),
        Case("one hot key in half the rows", hot_key=True, users_divisor=2),
        Case("1,000 small files", files=1000),
    ]


def make_inputs(bench: Bench, case: Case) -> Columns:
    """Writes `first/` and `delta.csv`."""
    users = case.users or bench.users // 10 // case.users_divisor
    first, plain_delta = bench.scratch / "first", bench.scratch / "plain.csv"
    remove(first)
    bench.zipper("generate", "delta", "--users", users, "--changed", case.changed, "-o", plain_delta)
    source = read_csv(generated(bench, "users", "csv", users=users), USER)
    if case.hot_key:
        source = f"(FROM {source} UNION ALL SELECT hot.* FROM {source} AS hot, range({users}) WHERE id = 1)"
    with connect(bench) as duck:
        duck.execute("SET preserve_insertion_order = true")
        duck.execute(f"CREATE TABLE shaped AS SELECT {case.select} FROM {source} ORDER BY {case.order}")
        changes = f"SELECT {case.select} FROM {read_csv(plain_delta, USER)} ORDER BY {case.order}"
        duck.execute(f"COPY ({changes}) TO {literal(bench.scratch / 'delta.csv')}")
        first.mkdir()
        step = -(-users * (2 if case.hot_key else 1) // case.files)
        for part in range(case.files):
            rows = f"FROM shaped WHERE rowid >= {part * step} AND rowid < {(part + 1) * step}"
            duck.execute(f"COPY ({rows}) TO {literal(first / f'{part}.csv')}")
        return {name: kind for name, kind, *_ in duck.execute("DESCRIBE shaped").fetchall()}


def measure(bench: Bench, case: Case) -> Case:
    columns = make_inputs(bench, case)
    names = ("first", "delta.csv", "table", "old.csv", "all.csv", "new.csv")
    first, changes, table, old, exported, new = (bench.scratch / name for name in names)
    ranks = ("-n", bench.cores)
    shape = (
        "--key",
        case.key,
        "--type",
        ",".join(f"{name}:{ZIPPER_TYPES[kind]}" for name, kind in columns.items()),
    )
    samples = []
    for number in range(bench.runs):
        remove(table, exported, new)
        seconds = bench.timed("init", table, first, "--date", date_of(0), *shape, *ranks)
        if number == 0:
            bench.zipper("export", table, "-o", old)
        seconds += bench.timed("merge", table, changes, "--date", date_of(1), *ranks)
        seconds += bench.timed("export", table, "-o", exported, *ranks)
        samples.append(
            (seconds, bench.timed("rewrite", old, changes, "--date", date_of(1), *shape, "-o", new, *ranks))
        )
    loaded = opened_on(0, f"(SELECT {'DISTINCT' if case.hot_key else ''} * FROM {read_csv(first, columns)})")
    expected = digest_sql(
        bench, rewritten(f"({loaded})", read_csv(changes, columns), 1, case.key), columns | DATES
    )
    require_equal(
        {"DuckDB": expected}
        | {path.name: digest_file(bench, path, columns | DATES) for path in (exported, new)}
    )
    case.seconds = [statistics.median(column) for column in zip(*samples, strict=True)]
    case.bytes = [sum(map(size_of, paths)) for paths in ((first, changes, exported), (old, changes, new))]
    say(f"{case.name}: {case.seconds[0]:.3f} s and {case.seconds[1]:.3f} s")
    return case


def run(bench: Bench) -> Iterator[Result]:
    startup = measure(bench, Case("1 row", users=1, changed=1))
    main = measure(bench, Case("main workload"))

    def nanoseconds(case: Case, job: int) -> float:
        return (case.seconds[job] - startup.seconds[job]) / case.bytes[job] * 1e9

    def row(case: Case) -> list[str]:
        if any(timed.seconds[job] < 1.5 * startup.seconds[job] for timed in (main, case) for job in (0, 1)):
            return [case.name, "", "", "too few users to tell from start-up"]
        ratios = [nanoseconds(case, job) / nanoseconds(main, job) for job in (0, 1)]
        figures = [f"{nanoseconds(case, job):.2f} ({ratios[job]:.2f}x)" for job in (0, 1)]
        return [case.name, *figures, "met" if max(ratios) <= MOST_SLOWDOWN else "MISSED"]

    jobs = ["init, merge and export", "rewrite"]
    yield Table(
        "Nanoseconds per byte of CSV read or written, less the time on one row",
        ["Data", *jobs, f"At most {MOST_SLOWDOWN}x"],
        [row(main), *(row(measure(bench, case)) for case in cases())],
    )
    tiny = [startup, measure(bench, Case("100 rows", users=100))]
    rows = [[case.name, *(f"{seconds * 1e3:.0f}" for seconds in case.seconds)] for case in tiny]
    yield Table(
        f"Milliseconds on {bench.cores} ranks: a table of 100 rows is all start-up", ["Data", *jobs], rows
    )
