"""DuckDB, as a peer and as the judge of whether two results hold the same rows."""

from collections.abc import Iterator
from pathlib import Path

import duckdb
import h5py
import numpy as np
import pyarrow as pa

from bench.harness import Bench, seconds_of

type Columns = dict[str, str]  # Name and DuckDB type.
type Digest = tuple[int, int]  # The count of rows, and a sum of their hashes.


def connect(bench: Bench, database: Path | None = None) -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(database or ":memory:", config={"threads": bench.cores})
    connection.execute("SET preserve_insertion_order = false; SET enable_progress_bar = false")
    connection.execute(f"SET temp_directory = {literal(bench.scratch / 'duckdb.tmp')}")
    return connection


def timed_sql(bench: Bench, sql: str, database: Path | None = None) -> float:
    """Opening and closing the database are not counted."""
    with connect(bench, database) as connection:
        return seconds_of(lambda: connection.execute(sql))


def literal(value: object) -> str:
    return "'" + str(value).replace("'", "''") + "'"


def read_csv(path: Path, columns: Columns, options: str = "header = true") -> str:
    return f"read_csv({literal(files_in(path))}, columns = {columns}, auto_detect = false, {options})"


def read_parquet(path: Path) -> str:
    return f"read_parquet({literal(files_in(path))})"


def files_in(path: Path) -> Path:
    return path / "[!_.]*" if path.is_dir() else path


def _digest(connection: duckdb.DuckDBPyConnection, source: str, columns: Columns) -> Digest:
    values = ", ".join(f'"{name}"::{kind}' for name, kind in columns.items())
    [(count, total)] = connection.execute(f"SELECT count(*), sum(hash({values})) FROM {source}").fetchall()
    if count == 0:
        raise SystemExit(f"bench: no rows in {source}")
    return count, total


def digest_sql(bench: Bench, source: str, columns: Columns, database: Path | None = None) -> Digest:
    """Of what may follow FROM. The order of the rows does not matter."""
    with connect(bench, database) as connection:
        return _digest(connection, source, columns)


def digest_file(bench: Bench, path: Path, columns: Columns) -> Digest:
    """Of a CSV file, an HDF5 file, or Parquet in one file or in parts."""
    if path.suffix != ".h5":
        return digest_sql(
            bench, read_csv(path, columns) if path.suffix == ".csv" else read_parquet(path), columns
        )
    digests = []
    with connect(bench) as connection:
        for rows in _read_h5(path, columns):
            connection.register("slice", rows)
            digests.append(_digest(connection, "slice", columns))
    return sum(count for count, _ in digests), sum(total for _, total in digests)


def digest_table(bench: Bench, table: Path, columns: Columns, *options: object) -> Digest:
    """Of what `zipper export` gives."""
    parts = bench.scratch / "digest"
    bench.zipper("export", table, *options, "--format", "parquet", "-o", f"{parts}/")
    return digest_file(bench, parts, columns)


def _read_h5(path: Path, columns: Columns, slice_rows: int = 1 << 20) -> Iterator[pa.Table]:
    with h5py.File(path) as file:
        first = file[next(iter(columns))]
        rows = len(first["offsets"]) - 1 if isinstance(first, h5py.Group) else len(first)
        for begin in range(0, rows, slice_rows):
            end = min(begin + slice_rows, rows)
            yield pa.table(
                {name: _read_h5_column(file, name, kind, begin, end) for name, kind in columns.items()}
            )


def _read_h5_column(file: h5py.File, name: str, kind: str, begin: int, end: int) -> pa.Array:
    if kind == "VARCHAR":
        offsets = file[name]["offsets"][begin : end + 1].astype(np.int64)
        buffers = [offsets - offsets[0], file[name]["bytes"][offsets[0] : offsets[-1]]]
        arrow_type = pa.large_string()
    else:
        buffers = [file[name][begin:end]]
        times = {"DATE": pa.date32(), "TIMESTAMP": pa.timestamp("us")}
        arrow_type = times.get(kind, pa.from_numpy_dtype(buffers[0].dtype))
    valid = file.get(f"_valid/{name}")
    bitmap = None if valid is None else pa.py_buffer(np.packbits(valid[begin:end], bitorder="little"))
    return pa.Array.from_buffers(arrow_type, end - begin, [bitmap, *map(pa.py_buffer, buffers)])
