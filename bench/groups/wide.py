"""`enrich`, `dau` and `orders` on twice as many records as there are users, and the pace of `--watch`."""

import itertools
import re
import statistics
import subprocess
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from bench.duck import Columns, digest_file, digest_sql, digest_table, literal, read_csv, timed_sql
from bench.files import remove
from bench.harness import ROOT, Bench, Contender, require_equal
from bench.results import Result, Table, versus
from bench.users import FLAT, history_database, history_table

ORDER = 92
DAYS = 4
DAU_JOB = ("--job", ROOT / "jobs/dau.toml")
MONEY = "DECIMAL(16,2)"
ORDERS: Columns = {"id": "BIGINT", "user_id": "BIGINT", "province_id": "BIGINT", "order_status": "VARCHAR"}
ORDERS |= {"total_amount": MONEY, "create_time": "TIMESTAMP", "operate_time": "TIMESTAMP"}
DETAILS: Columns = {"id": "BIGINT", "order_id": "BIGINT", "sku_id": "BIGINT", "sku_name": "VARCHAR"}
DETAILS |= {
    "order_price": MONEY,
    "sku_num": "BIGINT",
    "split_total_amount": MONEY,
    "create_time": "TIMESTAMP",
}
FACTS: Columns = {"sale_id": "BIGINT", "user_id": "BIGINT", "amount": MONEY, "sold_at": "TIMESTAMP"}
COMMON = {"mid": "mid", "user_id": "uid", "province_id": "ar", "channel": "ch", "is_new": "is_new"}
COMMON |= {"model": "md", "operate_system": "os", "version_code": "vc", "brand": "ba"}


def generated(bench: Bench, name: str, records: int, days: int = DAYS) -> Path:
    size = ("--users", max(bench.users // 5, 1), "--records", records, "--days", days)
    return bench.cached(
        f"{records}-{days}-{name}", lambda path: bench.zipper("generate", Path(name).stem, *size, "-o", path)
    )


def without(columns: Columns, *names: str) -> Columns:
    return {name: kind for name, kind in columns.items() if name not in names}


def enrich(bench: Bench, records: int) -> Result:
    """Sales of random users over the last 100 days of the generated history."""
    sales = f"""COPY (SELECT range AS sale_id, hash(range) % {bench.users} + 1 AS user_id,
      (hash(range, 1) % 100000 / 100)::{MONEY} AS amount,
      TIMESTAMP '2020-03-07' + to_seconds(range * 8640000 // {records}) AS sold_at FROM range({records}))"""
    facts = bench.cached(f"{records}-sales.csv", lambda path: timed_sql(bench, f"{sales} TO {literal(path)}"))
    table, database, out = history_table(bench), history_database(bench), bench.scratch / "enriched.csv"
    command = ("enrich", facts, "--with", table, "--on", "user_id", "--at", "sold_at", "-o", out)
    sql = f"""COPY (SELECT f.*, u.* EXCLUDE (id) FROM {read_csv(facts, FACTS)} f LEFT JOIN users u
      ON user_id = id AND sold_at::DATE BETWEEN start_date AND end_date) TO {literal(out)}"""

    def digest() -> object:
        return digest_file(bench, out, FACTS | without(FLAT, "id"))

    ours, peer = bench.race(
        Contender("zipper", lambda _: bench.timed(*command), digest, reads=[facts, table], writes=out),
        Contender(
            "DuckDB", lambda _: timed_sql(bench, sql, database), digest, reads=[facts, database], writes=out
        ),
    )
    return versus("enrich, CSV to CSV", ours, peer, must=1.5, goal=3)


def dau(bench: Bench, records: int) -> Result:
    """Each keeps the first visits in its own store."""
    logs = generated(bench, "logs.jsonl", records)
    state, database = bench.scratch / "visits", bench.scratch / "visits.duckdb"
    members = {
        "common": f"STRUCT({', '.join(f'{path} VARCHAR' for path in COMMON.values())})",
        "page": "STRUCT(page_id VARCHAR, last_page_id VARCHAR, during_time BIGINT)",
        "ts": "BIGINT",
    }
    kept = ["ts", *without(COMMON, "mid"), "page_id", "during_time"]
    order = ", ".join(f"{name} NULLS FIRST" for name in kept)
    # Asia/Shanghai has had one offset since 1991, and a fixed one spares DuckDB its zone library.
    sql = f"""CREATE TABLE visits AS SELECT dt, hour(epoch_ms(ts + 28800000)) AS hr, * EXCLUDE (dt) FROM (
      SELECT epoch_ms(ts + 28800000)::DATE AS dt, ts,
             page.page_id AS page_id, page.during_time AS during_time,
             {", ".join(f"common.{path} AS {name}" for name, path in COMMON.items())}
      FROM read_json({literal(logs)}, format = 'newline_delimited', columns = {members})
      WHERE page IS NOT NULL AND coalesce(page.last_page_id, '') = ''
      QUALIFY row_number() OVER (PARTITION BY dt, mid ORDER BY {order}) = 1);
      CHECKPOINT"""
    columns = dict.fromkeys(["dt", "hr", "mid", *kept], "VARCHAR")
    ours, peer = bench.race(
        Contender(
            "zipper",
            lambda _: bench.timed("dau", state, logs, *DAU_JOB),
            lambda: digest_table(bench, state, columns),
            reads=[logs],
            writes=state,
        ),
        Contender(
            "DuckDB",
            lambda _: timed_sql(bench, sql, database),
            lambda: digest_sql(bench, "visits", columns, database),
            reads=[logs],
            writes=database,
        ),
    )
    return versus("dau, JSON lines to its store", ours, peer, must=1.5, goal=3)


def orders(bench: Bench, records: int) -> Result:
    """Zipper commits its state and writes the wide rows. DuckDB only writes them."""
    count = int(records / 3.28)  # An order gives 1.26 rows, and 2.02 rows of details.
    order_file, detail_file = generated(bench, "orders.csv", count), generated(bench, "details.csv", count)
    state, out = bench.scratch / "sales", bench.scratch / "wide.csv"
    inputs = ("--orders", order_file, "--details", detail_file, "--job", ROOT / "jobs/order_wide.toml")
    sql = f"""COPY (SELECT d.id AS detail_id, order_id, o.create_time::DATE AS create_date,
        hour(o.create_time) AS create_hour, o.* EXCLUDE (id), d.* EXCLUDE (id, order_id, create_time),
        d.create_time AS detail_create_time
      FROM (FROM {read_csv(order_file, ORDERS)}
            QUALIFY row_number() OVER (
              PARTITION BY id ORDER BY coalesce(operate_time, create_time) DESC) = 1) o
      JOIN (FROM {read_csv(detail_file, DETAILS)}
            QUALIFY row_number() OVER (PARTITION BY id ORDER BY create_time DESC) = 1) d ON o.id = order_id
      ) TO {literal(out)}"""
    columns = {"detail_id": "BIGINT", "order_id": "BIGINT", "create_date": "DATE", "create_hour": "INTEGER"}
    columns |= without(ORDERS, "id") | without(DETAILS, "id", "order_id", "create_time")
    columns |= {"detail_create_time": "TIMESTAMP"}
    ours, peer = bench.race(
        Contender(
            "zipper",
            lambda _: bench.timed("orders", state, *inputs, "-o", out),
            lambda: digest_file(bench, out, columns),
            prepare=lambda _: remove(state),
            reads=[order_file, detail_file],
            writes=out,
        ),
        Contender(
            "DuckDB",
            lambda _: timed_sql(bench, sql),
            lambda: digest_file(bench, out, columns),
            reads=[order_file, detail_file],
            writes=out,
        ),
    )
    return versus("orders, CSV to CSV", ours, peer, must=1.5, goal=3)


def watch(bench: Bench) -> Result:
    """A log grows by 100,000 events a second, for a minute at full size."""
    rate, interval, seconds = 100_000, 5, min(max(bench.users // 100_000, 10), 60)
    source = generated(bench, "logs.jsonl", rate * seconds, days=1)
    state, log = bench.scratch / "watched", bench.scratch / "growing.jsonl"
    log.touch()
    command = [bench.build / "bin/zipper", "dau", state, log, *DAU_JOB, "--watch", "-n", str(bench.cores)]
    written: list[tuple[float, int]] = []  # When, and how many events by then.
    committed: list[tuple[float, int]] = []

    def write() -> None:
        with source.open("rb") as lines, log.open("ab", buffering=0) as growing:
            for tick, batch in enumerate(itertools.batched(lines, rate // 10, strict=False)):
                time.sleep(max(0, started + tick / 10 - time.monotonic()))
                growing.write(b"".join(batch))
                written.append((time.monotonic(), tick * (rate // 10) + len(batch)))

    with subprocess.Popen(list(map(str, command)), stderr=subprocess.PIPE, text=True) as job:
        assert job.stderr is not None
        job.stderr.readline()  # The empty state is committed.
        started, writer, events = time.monotonic(), threading.Thread(target=write), 0
        writer.start()
        for line in job.stderr:
            counts = re.findall(r"([\d,]+) (?:visit|not entry page)", line)
            events += sum(int(count.replace(",", "")) for count in counts)
            committed += [(time.monotonic(), events)] if counts else []
            if not writer.is_alive() and events == written[-1][1]:
                break
        job.terminate()
    at_once = bench.scratch / "at_once"
    bench.zipper("dau", at_once, source, *DAU_JOB)
    columns = {"dt": "DATE", "mid": "VARCHAR", "ts": "BIGINT"}
    require_equal({path.name: digest_table(bench, path, columns) for path in (state, at_once)})

    # From the writing of a commit's oldest event to that commit.
    delays = [
        now - next(when for when, count in written if count > before)
        for (_, before), (now, _) in itertools.pairwise([(0, 0), *committed])
    ]
    figures = [f"{events / (written[-1][0] - started):,.0f}", str(len(delays))]
    figures += [f"{delay:.1f} s" for delay in (statistics.median(delays), max(delays))]
    header = ["Events a second", "Commits", "Median delay", "Longest delay", "Keeps up"]
    row = [*figures, "yes" if max(delays) < 2 * interval else "NO"]
    return Table(f"dau --watch at its {interval}-second interval", header, [row])


def run(bench: Bench) -> Iterator[Result]:
    for job in (enrich, dau, orders):
        yield job(bench, 2 * bench.users)
    yield watch(bench)
