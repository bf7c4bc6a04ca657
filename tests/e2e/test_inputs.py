"""What only shows when a command reads its input: mixed formats, restarts, rejects and messages."""

import csv
import datetime
import gzip
import json
import os

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import orc
from runner import Job

DAY = ("--date", "2020-06-14")
NEXT_DAY = ("--date", "2020-06-15")
SMALL_PAGES = {
    "a.parquet": {"write_batch_size": 16, "use_dictionary": False},
    "a.orc": {"compression": "zstd"},
}


def init(zipper, *args, **options):
    return zipper("init", "t", *args, "--key", "id", *DAY, **options)


def write_parquet(zipper, name, **columns):
    pq.write_table(pa.table(columns), zipper.write(name, b""), row_group_size=2)


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def test_one_input_may_mix_formats_orders_and_widths(zipper, ranks):
    write_parquet(zipper, "in/dt=1/a.parquet", id=pa.array([1, 2, 3], pa.int32()), v=["a", "b", None])
    write_parquet(zipper, "in/dt=2/b.parquet", V=["d"], ID=[2**40])
    zipper.write("in/dt=3/c.csv.gz", gzip.compress("v;id\r\n张;5\r\n".encode("utf-16")))
    zipper.write("in/dt=4/d.jsonl", json_lines([{"id": 6}]))
    zipper.write("in/_SUCCESS", "")
    init(zipper, "in", "--type", "dt:int32", ranks=ranks)
    assert zipper.rows("export", "t", "--columns", "id,v,dt") == [
        ("1", "a", "1"),
        (str(2**40), "d", "2"),
        ("2", "b", "1"),
        ("3", "", "1"),
        ("5", "张", "3"),
        ("6", "", "4"),
    ]


def test_a_partition_directory_is_no_column_unless_named(zipper):
    zipper.write("ods/dt=2020-06-14/part-m-00000", "1\x01a\n")
    init(zipper, "ods", "--names", "id,v")
    zipper.write("ods/dt=2020-06-15/part-m-00000", "1\x01\\N\n")
    zipper("merge", "t", "ods/dt=2020-06-15", *NEXT_DAY)
    assert zipper.rows("export", "t", "--current") == [("1", "", "2020-06-15", "9999-12-31")]


def test_times_in_utc_need_a_zone(zipper):
    at = pa.array([datetime.datetime(2020, 6, 13, 16, 30, tzinfo=datetime.UTC)], pa.timestamp("us", "UTC"))
    write_parquet(zipper, "in.parquet", id=[1], at=at)
    assert "--timezone" in init(zipper, "in.parquet", code=3).stderr
    init(zipper, "in.parquet", "--timezone", "Asia/Shanghai")
    assert zipper.rows("export", "t", "--columns", "at") == [("2020-06-14 00:30:00",)]


def test_late_json_columns_come_in_input_order(zipper, ranks):
    records = [{"id": n} for n in range(60_000)]
    records[28_000]["first"] = "x"
    records[31_000]["second"] = "y"
    zipper.write("in.jsonl", json_lines(records))
    init(zipper, "in.jsonl", "--memory", "16M", ranks=ranks)
    lines = zipper("export", "t", "--sort").stdout.splitlines()
    assert lines[0] == "id,first,second,start_date,end_date"
    assert len(lines) == 60_001
    assert lines[31_001].startswith("31000,,y,")


def test_bad_rows_of_any_format_are_set_aside_once(zipper, ranks):
    write_parquet(zipper, "in/a.parquet", id=[1, None, 3, 4], n=[1, 2, 2**40, 4])
    zipper.write("in/b.csv", "id,n\n5,x\n6,6\n,7\n")
    options = ("in", "--type", "n:int32", "--rejects", "bad.csv", "--max-rejects")
    assert "--max-rejects" in init(zipper, *options, 3, ranks=ranks, code=3).stderr
    init(zipper, *options, 4, ranks=ranks)
    assert zipper.rows("export", "t", "--columns", "id") == [("1",), ("4",), ("6",)]
    with (zipper.directory / "bad.csv").open() as file:
        assert [(row["file"], row["line"], row["column"], row["record"]) for row in csv.DictReader(file)] == [
            ("in/a.parquet", "2", "id", ""),
            ("in/a.parquet", "3", "n", ""),
            ("in/b.csv", "2", "n", "5,x"),
            ("in/b.csv", "4", "id", ",7"),
        ]


def test_a_snapshot_takes_no_rejects(zipper):
    zipper.write("in.csv", "id\n1\n")
    assert "--snapshot" in init(zipper, "in.csv", "--snapshot", "--rejects", "bad.csv", code=2).stderr


def test_a_bad_row_is_told_once_and_harmlessly(zipper, ranks):
    zipper.write("in.csv", "id,n\n" + "".join(f"{n},1\n" for n in range(999)) + "999,\x1b[2J\n")
    said = init(zipper, "in.csv", "--type", "n:int64", ranks=ranks, code=3).stderr
    assert said.count("in.csv, line 1001, column n: '\\x1b[2J'") == 1
    assert "\x1b" not in said


def test_the_old_table_has_options_of_its_own(zipper):
    zipper.write("old.csv", "id,v,start_date,end_date\n1,张,2020-01-01,9999-12-31\n".encode("gbk"))
    zipper.write("day.csv", "id,v\n1,张\n")
    command = ("rewrite", "old.csv", "day.csv", "--key", "id", *DAY, "-o", "new.csv")
    assert "--old-encoding" in zipper(*command, code=3).stderr
    zipper(*command, "--old-encoding", "gbk")
    assert (zipper.directory / "new.csv").read_text().splitlines()[1:] == ["1,张,2020-01-01,9999-12-31"]


def test_rejects_keep_their_permissions_link_and_pipe(zipper, ranks):
    zipper.write("a.csv", "id,v\n1,a\n2\n")
    private = zipper.write("private.csv", "")
    private.chmod(0o600)
    (zipper.directory / "link.csv").symlink_to(private)
    init(zipper, "a.csv", "--rejects", "link.csv", ranks=ranks)
    assert (private.stat().st_mode & 0o777, private.read_text().count("\n")) == (0o600, 2)

    os.mkfifo(zipper.directory / "pipe")
    job = zipper.start("merge", "t", "a.csv", *NEXT_DAY, "--rejects", "pipe", ranks=ranks)
    assert Job(["cat", "pipe"], zipper.directory).finish().stdout == private.read_text()
    job.finish()


def test_records_with_no_member_are_refused(zipper):
    init(zipper, zipper.write("a.csv", "id,v\n1,a\n"))
    zipper.write("e.jsonl", "{}\n")
    for command in (("merge", "t", *NEXT_DAY), ("enrich", "--with", "t", "--on", "id", "--at", "day")):
        assert "e.jsonl, line 1: no record has" in zipper(*command, "e.jsonl", ranks=3, code=3).stderr


@pytest.mark.parametrize("name", ["a.parquet", "a.orc"])
def test_long_rows_after_short_ones_stay_within_memory(zipper, name):
    rows = pa.table({"id": range(12_500), "v": ["x"] * 4500 + [f"{n:040000}" for n in range(8000)]})
    (pq if name == "a.parquet" else orc).write_table(rows, zipper.directory / name, **SMALL_PAGES[name])
    summary = zipper.json("init", "t", name, "--key", "id", *DAY, "--memory", "32M")
    assert summary["rows"] == 12_500
    assert summary["bytes_spilled"] > 300e6
    assert summary["peak_memory_bytes"] < 240e6 or "ASAN_OPTIONS" in os.environ


def test_rewrite_does_not_read_a_skipped_column(zipper):
    zipper.write("old.csv", "id,start_date,end_date\n1,2020-01-01,9999-12-31\n")
    write_parquet(zipper, "d.parquet", id=[2], at=pa.array([1], pa.timestamp("ns")))
    assert len(zipper.rows("rewrite", "old.csv", "d.parquet", "--key", "id", *DAY, "--skip", "at")) == 2


@pytest.mark.parametrize("name", ["f.parquet", "f.orc", "f.h5"])
def test_an_open_end_that_a_file_records_is_open(zipper, name, ranks):
    init(zipper, zipper.write("a.csv", "id,v\n1,a\n2,b\n3,c\n"))
    zipper("export", "t", "--open-end", "2099-12-31", "--dates-as-text", "--sort", "-o", name)
    zipper("import", "u", name, "--key", "id", ranks=ranks)
    assert [row[3] for row in zipper.rows("export", "u", "--current")] == ["2099-12-31"] * 3


def test_a_truncate_of_the_source_is_pointed_out(zipper):
    row = {"database": "d", "table": "u", "isDdl": False, "type": "INSERT", "es": 0, "data": [{"id": "1"}]}
    truncate = row | {"isDdl": True, "type": "TRUNCATE", "data": None}
    for table, warned in (("u", True), ("other", False)):
        log = zipper.write("log.json", f"{json.dumps(row)}\n{json.dumps(truncate | {'table': table})}\n")
        said = init(zipper, log, "--timezone", "UTC", "--source", "d.u", "--dry-run").stderr
        assert ("TRUNCATE" in said) == warned
