"""What only shows when a command reads its input: mixed formats, restarts, rejects and messages."""

import csv
import datetime
import gzip
import json

import pyarrow as pa
import pyarrow.parquet as pq

DAY = ("--date", "2020-06-14")
NEXT_DAY = ("--date", "2020-06-15")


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
