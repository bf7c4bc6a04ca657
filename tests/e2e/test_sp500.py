"""126 real snapshots of the S&P 500, whose histories have known sizes."""

import csv
import random

import pytest

OPEN = "9999-12-31"


def load(zipper, files, rank_counts, *options):
    for index, (file, ranks) in enumerate(zip(files, rank_counts, strict=True)):
        command = ["merge", "t", file] if index else ["init", "t", file, "--key", "Symbol"]
        rename = ["--rename", "Company:Security"] if file.stem == "2024-12-08" else []
        zipper(*command, "--date", file.stem, *rename, *options, ranks=ranks)


def rows_of(file):
    with file.open(newline="") as lines:
        return sorted(map(tuple, list(csv.reader(lines))[1:]))


@pytest.fixture
def files(shared):
    return sorted((shared / "data/sp500").glob("*.csv"))


def test_deltas_in_order(zipper, files, ranks):
    load(zipper, files, [ranks] * len(files))
    rows = zipper.rows("export", "t", ranks=ranks)
    assert (len(rows), sum(row[-1] == OPEN for row in rows)) == (810, 575)


def test_snapshots_in_shuffled_order(zipper, files):
    chance = random.Random(1)
    shuffled = chance.sample(files, len(files))
    load(zipper, shuffled, chance.choices([1, 2, 3, 5], k=len(files)), "--snapshot")

    rows = zipper.rows("export", "t", ranks=3)
    assert (len(rows), sum(row[-1] == OPEN for row in rows), len({row[0] for row in rows})) == (814, 503, 575)
    for file in files:
        assert [row[:-2] for row in zipper.rows("export", "t", "--as-of", file.stem)] == rows_of(file), file
    dish = zipper.rows("history", "t", "DISH", ranks=2)
    assert "2023-06-02" in [row[-1] for row in dish]
    assert "2023-06-04" in [row[-2] for row in dish]
    assert zipper.json("info", "t")["segments"] <= 16
    zipper("check", "t", ranks=5)
