"""Other programs read what zipper writes, and zipper reads what they write."""

import os
import random
import re
import signal
import subprocess
from datetime import date, datetime
from decimal import Decimal

import duckdb
import h5py
import numpy as np
import polars
import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet as pq
import pytest
from runner import ROOT

DAY = "2024-01-01"
TEXTS = ["", "007", "张三", 'say "hi"', "a,b;c|d\te", "two\r\nlines", "\\N", " ", "x" * 100]
# Each column's Arrow type, DuckDB type and values.
COLUMNS = {
    "flag": (pa.bool_(), "BOOLEAN", [True, False]),
    "small": (pa.int32(), "INTEGER", [0, -(2**31), 2**31 - 1]),
    "large": (pa.int64(), "BIGINT", [1, -(2**63), 2**63 - 1]),
    "real": (pa.float64(), "DOUBLE", [0.1, 1e300, -2.0, 5e-324]),
    "price": (pa.decimal128(10, 2), "DECIMAL(10,2)", [Decimal("1.10"), Decimal("-99999999.99")]),
    "wide": (pa.decimal128(38, 4), "DECIMAL(38,4)", [Decimal("-" + "9" * 34 + ".9999"), Decimal("0.0001")]),
    "名字/text": (pa.string(), "VARCHAR", TEXTS),
    "blob": (pa.binary(), "BLOB", [b"", b"\x00\xff\\'", b"plain"]),
    "day": (pa.date32(), "DATE", [date(1, 1, 1), date(2020, 2, 29), date(9999, 12, 31)]),
    "time": (pa.timestamp("us"), "TIMESTAMP", [datetime(1950, 1, 1, 0, 0, 0, 1), datetime(2020, 6, 14, 8)]),
}
DUCKDB_TYPES = {"id": "BIGINT", "serial": "VARCHAR"} | {name: sql for name, (_, sql, _) in COLUMNS.items()}
DUCKDB_TYPES |= {"start_date": "DATE", "end_date": "DATE"}


def random_table(count):
    choose = random.Random(count).choice
    columns = {"id": pa.array(range(count), pa.int64())}
    columns["serial"] = pa.array([f"user-{n}" if n % 7 else None for n in range(count)], pa.string())
    for name, (kind, _, values) in COLUMNS.items():
        columns[name] = pa.array([choose([*values, None]) for _ in range(count)], kind)
    return pa.table(columns)


def load(zipper, table):
    """Makes the table `t`, and returns the rows that it must export."""
    pq.write_table(table, zipper.directory / "in.parquet", row_group_size=1000)
    zipper("init", "t", "in.parquet", "--key", "id", "--date", DAY)
    dates = {"start_date": date.fromisoformat(DAY), "end_date": date(9999, 12, 31)}
    return [row | dates for row in table.to_pylist()]


def by_id(table):
    return sorted(table.to_pylist(), key=lambda row: row["id"])


def query(sql):
    return by_id(pa.table(duckdb.sql(sql)))


def documented_reader():
    scope = {"__name__": "page"}
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/output.md").read_text(), re.DOTALL)[1], scope)
    return scope["read_flat"]


def rewritten(zipper, source, *options, ranks=2):
    """The rows of any input, as zipper reads them."""
    zipper("init", "back", source, "--key", "id", "--date", DAY, *options, ranks=ranks)
    zipper("export", "back", "-o", "back.parquet")
    table = pq.read_table(zipper.directory / "back.parquet")
    return by_id(table.drop_columns(["start_date", "end_date"]))


@pytest.mark.parametrize(("count", "ranks"), [(0, 2), (3, 5), (6000, 3)])
def test_other_programs_read_the_same_values(zipper, count, ranks):
    expected = load(zipper, random_table(count))

    def export(name):
        zipper("export", "t", "-o", name, "--memory", "2M", ranks=ranks)
        return zipper.directory / name

    path = export("out.parquet")
    assert by_id(pq.read_table(path)) == expected
    assert query(f"from '{path}'") == expected
    assert by_id(polars.read_parquet(path).to_arrow()) == expected
    # These pass over row groups by their bounds.
    assert query(f"from '{path}' where small = 0") == [row for row in expected if row["small"] == 0]
    assert by_id(pq.read_table(path, filters=[("id", "<", 2)])) == expected[:2]
    assert query(f"from '{export('parts.parquet/')}/*.parquet'") == expected
    assert by_id(pyarrow.orc.read_table(export("out.orc"))) == expected
    assert by_id(pa.table(documented_reader()(export("out.h5")))) == expected
    for name, delimiter in [("out.csv", ","), ("out.tsv", "\t")]:
        dialect = f"delim='{delimiter}', quote='\"', escape='\"', allow_quoted_nulls=false, auto_detect=false"
        assert (
            query(f"from read_csv('{export(name)}', header=true, columns={DUCKDB_TYPES}, {dialect})")
            == expected
        )
    # DuckDB takes a JSON number through a double, and a JSON string's bytes for a blob's.
    types = DUCKDB_TYPES | {"wide": "DOUBLE", "blob": "VARCHAR"}
    rows = query(
        f"select * replace (blob::BLOB as blob) from read_json('{export('out.jsonl')}', columns={types})"
    )
    assert rows == [row | {"wide": row["wide"] and float(row["wide"])} for row in expected]


def test_duckdb_reads_hive_text_in_partitions(zipper):
    zipper.write("1.csv", 'id,v\n1,"5"" disk"\n2,\n3,""\n')
    zipper.write("2.csv", "id,v\n1,b\n")
    zipper("init", "t", "1.csv", "--key", "id", "--date", DAY, "--open-end", "9999-99-99")
    zipper("merge", "t", "2.csv", "--date", "2024-01-03")
    zipper("export", "t", "-o", "out/", "--format", "hive", "--partition-by", "dt=end_date", ranks=3)
    columns = dict.fromkeys(["id", "v", "start_date", "end_date"], "VARCHAR")
    dialect = "delim='\x01', quote='', nullstr='\\N', header=false"
    dialect += ", hive_partitioning=true, hive_types_autocast=false"
    files = f"read_csv('{zipper.directory}/out/*/*.hive', columns={columns}, {dialect})"
    assert duckdb.sql(f"select id, v, end_date, dt from {files} order by id, start_date").fetchall() == [
        ("1", '5" disk', "2024-01-02", "2024-01-02"),
        ("1", "b", "9999-99-99", "9999-99-99"),
        ("2", None, "9999-99-99", "9999-99-99"),
        ("3", "", "9999-99-99", "9999-99-99"),
    ]


def test_the_rank_count_changes_no_byte(zipper):
    load(zipper, random_table(3000))
    for name in ["out.h5", "out.csv"]:
        contents = set()
        for ranks in [1, 2, 5]:
            zipper("export", "t", "-o", name, "--memory", "4M", ranks=ranks)
            contents.add((zipper.directory / name).read_bytes())
        assert len(contents) == 1
    assert zipper("export", "t", ranks=3).stdout.encode() in contents
    dump = subprocess.run(
        ["h5dump", "-d", "/id", zipper.directory / "out.h5"], capture_output=True, check=True
    )
    assert b"H5T_STD_I64LE" in dump.stdout


def test_h5py_reads_a_file_that_was_streamed(zipper):
    texts = [None if n % 1000 == 0 else str(n) * 100 for n in range(50_000)]
    expected = load(zipper, pa.table({"id": range(len(texts)), "v": texts}))
    zipper("export", "t", "-o", "out.h5", "--memory", "16M", ranks=3)
    with h5py.File(zipper.directory / "out.h5") as file:
        assert file["id"].chunks is not None
    assert by_id(pa.table(documented_reader()(zipper.directory / "out.h5"))) == expected


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_closed_pipe_ends_quietly(zipper, ranks):
    load(zipper, pa.table({"id": range(200_000)}))
    job = zipper.start("export", "t", ranks=ranks)
    assert job.process.stdout.readline() == b"id,start_date,end_date\n"
    job.process.stdout.close()
    result = job.finish(None)
    assert result.returncode in (0, -signal.SIGPIPE, 128 + signal.SIGPIPE)
    assert result.stderr == ""


def test_a_named_pipe_is_written_and_not_replaced(zipper):
    load(zipper, pa.table({"id": [7]}))
    os.mkfifo(pipe := zipper.directory / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    zipper("export", "t", "-o", "pipe", ranks=2)
    assert os.read(reader, 100) == f"id,start_date,end_date\n7,{DAY},9999-12-31\n".encode()
    os.close(reader)
    assert pipe.is_fifo()


WRITERS = {
    "zstd.parquet": lambda table, path: pq.write_table(table, path, compression="zstd", row_group_size=700),
    "int96.parquet": lambda table, path: pq.write_table(table, path, use_deprecated_int96_timestamps=True),
    "v2.parquet": lambda table, path: pq.write_table(
        table, path, data_page_version="2.0", data_page_size=999
    ),
    "plain.parquet": lambda table, path: pq.write_table(
        table, path, use_dictionary=False, data_page_size=999
    ),
    "polars.parquet": lambda table, path: polars.from_arrow(table).write_parquet(path),
    "duckdb.parquet": lambda table, path: duckdb.from_arrow(table).write_parquet(str(path)),
    "duckdb2.parquet": lambda table, path: duckdb.from_arrow(table).query(
        "t", f"copy t to '{path}' (parquet_version v2)"
    ),
    "zlib.orc": lambda table, path: pyarrow.orc.write_table(
        table, path, compression="zlib", stripe_size=9999
    ),
}


@pytest.mark.parametrize("name", WRITERS)
def test_zipper_reads_what_others_write(zipper, name):
    table = random_table(4000)
    WRITERS[name](table, zipper.directory / name)
    assert rewritten(zipper, name, "--memory", "2M", ranks=3) == table.to_pylist()


def test_the_last_day_does_not_wrap(zipper):
    last = datetime(9999, 12, 31, 23, 59, 59, 999999)
    table = pa.table({"id": [1], "at": pa.array([last], pa.timestamp("us"))})
    WRITERS["int96.parquet"](table, zipper.directory / "a.parquet")
    assert rewritten(zipper, "a.parquet") == table.to_pylist()


@pytest.mark.parametrize("name", ["int96.parquet", "zstd.parquet", "zlib.orc"])
def test_nanoseconds_and_nested_columns_are_refused_by_name(zipper, name):
    table = pa.table({"id": [1, 2], "tags": [[1], []], "at": pa.array([1000, 1001], pa.timestamp("ns"))})
    WRITERS[name](table, zipper.directory / name)
    command = ["init", "t", name, "--key", "id", "--date", DAY]
    assert re.search("tags.*nested", zipper(*command, code=3).stderr)
    assert re.search(f"{name}, row 2.*at.*finer", zipper(*command, "--skip", "tags", code=3).stderr)
    assert rewritten(zipper, name, "--skip", "tags,at") == [{"id": 1}, {"id": 2}]


def test_lzo_is_refused_with_a_way_out(zipper):
    pq.write_table(pa.table({"id": [1]}), path := zipper.directory / "a.parquet", compression="snappy")
    codec = b"\x02id\x15\x02"  # In the footer, the codec follows the column's path.
    assert path.read_bytes().count(codec) == 1
    path.write_bytes(path.read_bytes().replace(codec, codec[:-1] + b"\x06"))
    assert re.search("LZO.*snappy", zipper("init", "t", path, "--key", "id", "--date", DAY, code=3).stderr)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("alltypes_plain.snappy", ["--key", "id"]),
        ("hadoop_lz4_compressed", ["--key", "c0,c1", "--type", "c1:string"]),
        ("int64_decimal", ["--key", "value", "--type", "value:string"]),
    ],
)
def test_public_parquet_files_give_the_values_of_pyarrow(zipper, shared, name, options):
    source = shared / f"data/parquet/{name}.parquet"
    zipper("init", "t", source, "--date", DAY, *options, ranks=2)
    zipper("export", "t", "-o", "out.parquet")
    expected = pq.read_table(source)
    found = pq.read_table(zipper.directory / "out.parquet").select(expected.column_names)
    order = [(column, "ascending") for column in expected.column_names]
    assert found.sort_by(order).to_pylist() == expected.cast(found.schema).sort_by(order).to_pylist()


def write_by_hand(path):
    """A flat file as an h5py user would make it."""
    file = h5py.File(path, "w")
    file.attrs["columns"] = ["id", "name", "born", "price", "weight", "flag"]
    file.create_dataset("id", data=np.array([1, 2, 3], ">u2"), compression="gzip", chunks=(2,))
    file["name/offsets"] = np.array([0, 6, 10, 10], "u4")
    file["name/bytes"] = np.frombuffer("张三junk".encode(), "u1")
    file["_valid/name"] = [True, False, True]
    file["born"] = np.array(["2020-02-29", "1969-12-31", "NaT"], "datetime64[D]").astype("i8")
    file["born"].attrs["units"] = "days since 1970-01-01"
    file["_valid/born"] = np.array([255, 1, 0], "u1")
    file["price"] = [110, -5, 0]
    file["price"].attrs["scale"] = 2
    file["weight"] = np.array([0.5, 1, 2], "f4")
    file["flag"] = [True, False, True]
    return file


def test_zipper_reads_a_file_made_with_h5py(zipper):
    write_by_hand(zipper.directory / "a.h5").close()
    assert [tuple(row.values()) for row in rewritten(zipper, "a.h5")] == [
        (1, "张三", date(2020, 2, 29), Decimal("1.10"), 0.5, True),
        (2, None, date(1969, 12, 31), Decimal("-0.05"), 1.0, False),
        (3, "", None, Decimal("0.00"), 2.0, True),
    ]


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("name/offsets", [0, 6, 3, 10], "offsets"),
        ("name/offsets", [0, 6, 10, 11], "offsets"),
        ("name/offsets", [-1, 6, 10, 10], "offsets"),
        ("name/offsets", [0, 5, 10, 10], "row 1.*UTF-8"),
        ("weight", [1.0, 2.0], "weight.*2 rows"),
        ("weight", np.zeros((3, 2)), "weight"),
        ("weight", h5py.ExternalLink("other.h5", "/x"), "link"),
        ("_valid/name", [True], "_valid/name"),
        ("@format_version", 2, "newer"),
        ("@columns", ["id", "absent"], "absent"),
    ],
)
def test_a_faulty_flat_file_is_refused(zipper, name, value, words):
    with write_by_hand(zipper.directory / "a.h5") as file:
        place = file.attrs if name.startswith("@") else file
        place.pop(name.lstrip("@"), None)
        place[name.lstrip("@")] = value
    message = zipper("init", "t", "a.h5", "--key", "id", "--date", DAY, ranks=2, code=3).stderr
    assert "a.h5" in message
    assert re.search(words, message)
