"""The benchmark harness at its smallest size. No timing is judged here."""

import json
import sys

import pytest
from runner import BINARY, ROOT, Job


@pytest.fixture
def bench(tmp_path):
    def run(groups, code=0):
        options = [
            "--build",
            BINARY.parents[1],
            "--work",
            tmp_path,
            "--users",
            10_000,
            "--runs",
            1,
            "--cores",
            1,
        ]
        return Job([sys.executable, "-m", "bench", *options, "--only", groups], ROOT).finish(
            code, timeout=600
        )

    return run


def test_zipper_and_its_peers_give_the_same_rows(bench, tmp_path):
    assert "| rewrite, its own HDF5 to HDF5 |" in bench("main,snapshot").stdout
    results = tmp_path / "10000-users/results"
    [ratio, *_] = json.loads((results / "rewrite.json").read_text())["ratios"]
    assert set(ratio["samples"]) == {"zipper, HDF5", "DuckDB", "Polars"}
    assert "init from CSV" in (results / "ratios.svg").read_text()


def test_different_rows_stop_it(bench, zipper, tmp_path):
    # Only zipper's HDF5 runs read this cached file.
    (tmp_path / "10000-users/data").mkdir(parents=True)
    zipper("generate", "history", "--users", 10_000, "--seed", 2, "-o", "10000-users/data/history-10000-0.h5")
    assert "the results differ" in bench("rewrite", code=1).stderr
