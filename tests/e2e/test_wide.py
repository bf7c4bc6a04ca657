"""Watching, erasing, refusals and costs of the wide tables."""

import contextlib
import datetime
import fcntl
import gzip
import json
import signal

import h5py
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from faults import wait_until
from manual import BASH, furnish, shown
from runner import Job

import wide
from wide import DAU, MIDNIGHT, ORDERS, change, detail, json_lines, order, visit


@contextlib.contextmanager
def watching(zipper, *command, ranks):
    job = zipper.start(*command, "--watch", "--interval", "100ms", ranks=ranks)
    try:
        yield job
        assert job.process.poll() is None, job.finish(None).stderr
    finally:
        job.signal(signal.SIGKILL)
        job.finish(None)


def wait_for(zipper, column, values):
    def arrived():
        done = zipper("export", "state", "--columns", column, code=None)
        return sorted(done.stdout.split()[1:]) == sorted(values)

    wait_until(arrived, values, seconds=60, pause=0.2)


def append(path, data):
    with path.open("ab") as file:
        file.write(data if isinstance(data, bytes) else data.encode())


def test_watch_reads_whole_lines_once_and_resumes_after_a_kill(zipper, ranks):
    half = json_lines([visit("b")])
    log = zipper.write("logs/app.log", json_lines([visit("a")]) + half[:30])
    command = ("dau", "state", "logs", *DAU, "--rejects", "bad.csv", "--max-rejects", 1)
    with watching(zipper, *command, ranks=ranks):
        wait_for(zipper, "mid", ["a"])
        append(log, half[30:] + "first bad line\n")
        wait_for(zipper, "mid", ["a", "b"])
    append(log, "second bad line\n" + json_lines([visit("c")]))
    with watching(zipper, *command, ranks=ranks):
        wait_for(zipper, "mid", ["a", "b", "c"])
        assert zipper.json("log", "state")["versions"][-1]["action"] == "add 1 visit"
        # Between commits the lock is free.
        wait_until(
            lambda: zipper("erase", "state", "--where", "mid=a", code=None).returncode == 0, "the lock"
        )
        zipper.write("logs/new.tmp", json_lines(visit(name) for name in "adefg")).rename(log)
        packed = zipper.write("logs/more.tmp", gzip.compress(json_lines([visit("h")]).encode()))
        packed = packed.rename(packed.with_suffix(".gz"))
        wait_for(zipper, "mid", list("bcdefgh"))
        append(packed, gzip.compress(json_lines([visit("i")]).encode()))
        wait_for(zipper, "mid", list("bcdefghi"))
    rejects = (zipper.directory / "bad.csv").read_text().splitlines()
    assert [line.split(",")[1] for line in rejects] == ["line", "3", "4"]


def test_the_manuals_watch(zipper):
    zipper.write("logs/app.log", json_lines([visit("a")]))
    job = Job([*BASH, shown("wide.md", "--watch")], zipper.directory, furnish(zipper.directory))
    try:
        wait_until(lambda: "\na\n" in zipper("export", "visits", "--columns", "mid", code=None).stdout, "a")
    finally:
        job.signal(signal.SIGKILL)
        job.finish(None)


def test_watch_keeps_the_manifest_small_and_rereads_no_file(zipper):
    names = [f"m{n}" for n in range(200)]
    for name in names:
        zipper.write(f"logs/{name}.log", json_lines([visit(name)]))
    for more in ([], ["last"]):
        for name in more:
            zipper.write(f"logs/{name}.log", json_lines([visit(name)]))
        with watching(zipper, "dau", "state", "logs", *DAU, ranks=2):
            wait_for(zipper, "mid", names + more)
    assert [one["action"] for one in zipper.json("log", "state")["versions"]] == [
        "add 200 visits",
        "add 1 visit",
    ]
    assert max(path.stat().st_size for path in (zipper.directory / "state/versions").glob("*.json")) < 5000
    zipper("check", "state")


def test_watch_follows_growing_files_of_orders_and_stops_at_a_bad_row(zipper):
    orders = zipper.write("o/1.csv", wide.csv_text(wide.ORDER_COLUMNS, [order(1).values()]))
    (zipper.directory / "d").mkdir()
    job = zipper.start(
        "orders", "state", "--orders", "o", "--details", "d", *ORDERS, "--watch", "--interval", "0.1", ranks=2
    )
    try:
        zipper.write("d/1.jsonl", json_lines([detail(10, 1), detail(20, 2)]))
        wait_for(zipper, "detail_id", ["10"])
        append(orders, "2,1,1,1001,1.00,2021-03-01 10:00:00,\n")
        wait_for(zipper, "detail_id", ["10", "20"])
        append(orders, "3,1,1,1001,1.001,2021-03-01 10:00:00,\n")
        assert "1.csv, line 4, column total_amount: '1.001'" in job.finish(3).stderr
    finally:
        job.signal(signal.SIGKILL)


def test_an_erased_user_is_in_no_kept_version_and_stays_out(zipper, ranks):
    def add(name, *changes):
        return zipper.json("orders", "state", *wide.order_commands(zipper, name, changes)[0], ranks=ranks)

    def details(*pairs):
        return [change("details", "insert", detail(number, of)) for number, of in pairs]

    add("a", change("orders", "insert", order(1, user=7)), change("orders", "insert", order(2, user=8)))
    add("b", *details((10, 1), (20, 2), (30, 3)))
    add("c", change("orders", "delete", {"id": 1}))
    assert zipper.json("erase", "state", "--where", "user_id=7", "--dry-run")["rows"] == 3
    assert zipper.json("erase", "state", "--where", "user_id=7", ranks=ranks)["rows"] == 3
    # The order that the waiting detail 30 belongs to turns out to be the erased user's.
    assert add("d", change("orders", "insert", order(3, user=7)), *details((11, 1)))["erased"] == 2
    assert add("e", *details((31, 3)))["erased"] == 1
    zipper("restore", "state", 2)
    for version in range(1, zipper.json("info", "state")["version"] + 1):
        rows = [
            row
            for flag in ((), ("--unmatched",))
            for row in zipper.rows("export", "state", "--version", version, *flag)
        ]
        assert [row[1] for row in rows] == ["2"]
    # One order, one detail and the digests of the erased are all that any file holds.
    checked = zipper.json("check", "state")
    assert checked["rows"] == 2 + zipper.json("info", "state")["erased_keys"]
    assert len(list((zipper.directory / "state/segments").iterdir())) == checked["segments"]


def generate_orders(zipper, *options):
    for kind in ("orders", "details"):
        zipper("generate", kind, *options, "-o", f"{kind}.csv")
    return ("orders", "state", "--orders", "orders.csv", "--details", "details.csv", *ORDERS)


@pytest.mark.parametrize("kind", ["dau", "orders"])
def test_many_days_in_little_memory_and_one_day_read_alone(zipper, kind):
    size = ("--records", 60_000, "--days", 40, "--users", 3000)
    zipper("generate", "logs", *size, "-o", "logs.jsonl")
    zipper("generate", "users", "--users", 3000, "-o", "users.csv")
    zipper("init", "users", "users.csv", "--key", "id", "--date", "2020-06-14")
    command = ("dau", "state", "logs.jsonl", *DAU) if kind == "dau" else generate_orders(zipper, *size)
    zipper(*command, "--memory", "2M", ranks=3)
    read = ("export", "state", "--dim", "users=users")
    rows = zipper(*read).stdout
    assert rows.count("\n") > 10_000
    assert zipper.json(*read, "-o", "out.csv", "--memory", "2M", ranks=2)["bytes_spilled"] > 0
    assert (zipper.directory / "out.csv").read_text() == rows == zipper(*read, ranks=5).stdout

    # Damage in the first block, which is the first day's, does not reach a reader of a later day.
    one_day = zipper.rows(*read, "--on", "2020-07-10")
    assert one_day == sorted(
        tuple(line.split(",")) for line in rows.splitlines() if "2020-07-10" in line.split(",")
    )
    for segment in (zipper.directory / "state/segments").iterdir():
        with h5py.File(segment) as file:
            offset = file["blocks-000000"].id.get_offset()
        with segment.open("r+b") as file:
            file.seek(offset)
            file.write(b"damage")
    assert zipper.rows(*read, "--on", "2020-07-10") == one_day
    zipper(*read, code=5)
    zipper("check", "state", code=5)


def test_ids_may_be_text(zipper, ranks):
    columns = [
        "--order-column",
        "id:string",
        "--detail-column",
        "id:string",
        "--detail-column",
        "order_id:string",
    ]
    zipper.write(
        "o.jsonl", json_lines([order("A-1"), order("B-1", created=MIDNIGHT.replace(day=2)), order("x")])
    )
    zipper.write("d.jsonl", json_lines([detail("007", "A-1"), detail("7", "B-1"), detail("y", "x")]))
    zipper(
        "orders",
        "state",
        "--orders",
        "o.jsonl",
        "--details",
        "d.jsonl",
        *ORDERS,
        *columns,
        "-o",
        "all.csv",
        ranks=ranks,
    )
    assert len((zipper.directory / "all.csv").read_text().splitlines()) == 4
    one_day = zipper.rows(
        "export", "state", "--on", "2021-03-01", "--columns", "detail_id,order_id", ranks=ranks
    )
    assert one_day == [("007", "A-1"), ("y", "x")]


def test_the_hour_is_the_wall_clocks_when_it_jumps(zipper):
    # Berlin's clocks went from 02:00 to 03:00 on 28 March 2021, at 01:00 in UTC.
    records = [visit(name) | {"ts": 1616893200000 + shift} for name, shift in (("a", -1), ("b", 0))]
    zipper("dau", "state", zipper.write("app.log", json_lines(records)), *DAU, "--timezone", "Europe/Berlin")
    assert zipper.rows("export", "state", "--columns", "mid,dt,hr") == [
        ("a", "2021-03-28", "1"),
        ("b", "2021-03-28", "3"),
    ]


def test_refusals_name_the_remedy_and_change_nothing(zipper):
    zipper.write("app.log", json_lines([visit("a", user=9)]))
    assert "--job" in zipper("dau", "state", "app.log", code=2).stderr
    zipper("dau", "state", "app.log", *DAU, "--dry-run")
    assert not (zipper.directory / "state").exists()
    assert "no visit has common.is_new" in zipper("dau", "state", "app.log", *DAU).stderr
    zipper.write("other.toml", DAU[1].read_text().replace("common.uid", "common.udi"))
    zipper.write("bad.log", json_lines([visit("b"), visit(None)]))
    zipper.write("o.csv", "id,user_id\n1,2\n")
    a_detail = {"id": 1, "order_id": 7, "sku_num": 2, "create_time": "2021-03-01 08:00:00"}
    zipper.write("d.jsonl", json_lines([a_detail]))
    zipper.write(
        "d.log",
        json_lines([{"database": "d", "table": "t", "type": "insert", "ts": 1614556800, "data": a_detail}]),
    )
    zipper.write("twice.csv", "id,name,iso_code,area_code\n1,a,b,c\n1,x,b,c\n")
    wide.merge_users(zipper, "2021-01-01")
    for code, words, command in [
        (3, "bad.log, line 2, column common.mid", ("dau", "state", "bad.log")),
        (3, "was made with --timezone", ("dau", "state", "app.log", "--timezone", "UTC")),
        (3, "was made with the columns", ("dau", "state", "app.log", *DAU, "--field", "x:y")),
        (3, "was made with --previous-page", ("dau", "state", "app.log", *DAU, "--previous-page", "from")),
        (3, "was made with the fields", ("dau", "state", "app.log", "--job", "other.toml")),
        (2, "a directory of its own", ("orders", "state", "--orders", "o.csv", *ORDERS)),
        (2, "a directory of its own", ("dau", "users", "app.log", *DAU)),
        (3, "lacks the column 'province_id'", ("orders", "sales", "--orders", "o.csv", *ORDERS)),
        (3, "give details with --details", ("orders", "sales", "--orders", "d.jsonl", *ORDERS)),
        (3, "give details with --details", ("orders", "sales", "--orders", "d.log", *ORDERS)),
        (2, "needs a history table", ("merge", "state", "o.csv", "--date", "2021-01-01")),
        (2, "needs a history table", ("alter", "state", "--drop", "brand")),
        (2, "needs a history table", ("history", "state", "2021-03-01", "a")),
        (2, "--where COL=VALUE", ("erase", "state", "9")),
        (2, "--on gives one day", ("export", "state", "--current")),
        (2, "--as-of gives one", ("export", "users", "--on", "2021-01-01")),
        (2, "did you mean 'users'", ("export", "state", "--dim", "user=users")),
        (3, "differing rows for the id '1'", ("export", "state", "--dim", "provinces=twice.csv")),
        (2, "adds integers and decimals", ("export", "state", "--count-by", "hr", "--sum", "mid")),
    ]:
        assert words in zipper(*command, code=code).stderr
    assert zipper.json("info", "state")["version"] == 1
    summary = json.loads(zipper("export", "state", *wide.DIMS, "-o", "out.csv", "--json").stdout)
    assert (summary["missing_users"], summary["missing_provinces"]) == (1, 0)


@pytest.mark.parametrize("newline", ["\n", "\r"])
def test_watch_waits_for_the_end_of_a_quoted_value(zipper, newline):
    zipper("orders", "state", "--orders", zipper.write("o.jsonl", json_lines([order(1)])), *ORDERS)
    rest = f",1.00,1,1.00,2021-03-01 10:00:00{newline}"
    log = zipper.write("d/1.csv", f'{",".join(wide.DETAIL_COLUMNS)}{newline}10,1,5,a{rest}20,1,5,"b{newline}')
    with watching(zipper, "orders", "state", "--details", "d", *ORDERS, "--rejects", "bad.csv", ranks=2):
        wait_for(zipper, "detail_id", ["10"])
        append(log, f'c"{rest}')
        wait_for(zipper, "detail_id", ["10", "20"])
    assert (zipper.directory / "bad.csv").read_text().count("\n") == 1


def test_watch_sets_a_record_aside_once_while_it_waits_for_the_lock(zipper):
    log = zipper.write("logs/app.log", json_lines([visit("a")]))
    zipper("dau", "state", log, *DAU)
    append(log, "bad line\n" + json_lines([visit("b")]))
    with (zipper.directory / "state/lock").open("w") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX)
        with watching(zipper, "dau", "state", "logs", "--rejects", "bad.csv", ranks=1) as job:
            assert b"waiting for another writer" in job.process.stderr.readline()
            fcntl.lockf(lock, fcntl.LOCK_UN)
            wait_for(zipper, "mid", ["a", "b"])
    assert (zipper.directory / "bad.csv").read_text().count("\n") == 2


def test_a_member_outranks_a_directory_of_its_name(zipper):
    zipper.write("create_time=2020-06-14/o.jsonl", json_lines([order(1)]))
    zipper("orders", "state", "--orders", "create_time=2020-06-14", *ORDERS)
    assert zipper.rows("export", "state", "--unmatched", "--columns", "create_date") == [("2021-03-01",)]


def test_a_birthday_in_utc_falls_on_the_jobs_day(zipper):
    zipper(
        "dau", "state", zipper.write("app.log", json_lines([visit("a", user=1), visit("b", user=2)])), *DAU
    )
    # In Shanghai it was 2 March, the day after the visits' anniversary.
    born = pa.array([datetime.datetime(1990, 3, 1, 16)], pa.timestamp("us", "UTC"))
    pq.write_table(pa.table({"id": [1], "gender": ["F"], "birthday": born}), zipper.write("u/b.parquet", ""))
    ages = ("export", "state", "--dim", "users=u", "--columns", "mid,user_age")
    assert zipper.rows(*ages) == [("a", "30"), ("b", "")]
    as_text = pa.table({"id": [2], "gender": ["M"], "birthday": ["1990-03-01"]})
    pq.write_table(as_text, zipper.write("u/a.parquet", ""))
    assert zipper.rows(*ages) == [("a", "30"), ("b", "31")]
