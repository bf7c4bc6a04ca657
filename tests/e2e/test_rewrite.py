"""`rewrite` on a flat HDF5 table that zipper wrote, which is read where it lies."""

import h5py
import pytest
from runner import ROOT

JOB = ("--job", ROOT / "jobs/user_info.toml")
SMALL = ("--memory", "4M")


@pytest.fixture
def nights(zipper):
    """Last night's table as HDF5 and as CSV, and tonight's delta."""
    zipper("generate", "history", "--users", 20_000, "-o", "first.csv")
    for day in (1, 2):
        zipper("generate", "delta", "--users", 20_000, "--day", day, "-o", f"{day}.csv")
    for name in ("old.h5", "old.csv"):
        zipper("rewrite", "first.csv", "1.csv", "--date", "2020-06-15", *JOB, "-o", name)
    return zipper.directory


def tonight(zipper, old, new, *options, ranks):
    return zipper.json(
        "rewrite", old, "2.csv", "--date", "2020-06-16", *JOB, *SMALL, *options, "-o", new, ranks=ranks
    )


def test_gives_the_bytes_of_the_exchange_without_it(zipper, nights, ranks):
    exchanged = tonight(zipper, "old.csv", "exchanged.csv", ranks=ranks)
    in_place = tonight(zipper, "old.h5", "in_place.csv", ranks=ranks)
    assert (nights / "in_place.csv").read_bytes() == (nights / "exchanged.csv").read_bytes()
    assert in_place["old_rows"] == exchanged["old_rows"] > 20_000
    assert in_place["bytes_spilled"] == 0 < exchanged["bytes_spilled"] + exchanged["bytes_exchanged"]
    assert in_place["bytes_exchanged"] * 20 <= exchanged["bytes_exchanged"]


def test_a_file_edited_out_of_order_goes_through_the_exchange(zipper, nights):
    with h5py.File(nights / "old.h5", "r+") as file:
        last = file["id"][-1]
        file["id"][file["id"][:] == last] = 10**9
    zipper("import", "table", "old.h5", *JOB, ranks=3)
    zipper("merge", "table", "2.csv", "--date", "2020-06-16")
    tonight(zipper, "old.h5", "new.csv", ranks=3)
    assert (nights / "new.csv").read_text() == zipper("export", "table").stdout
    assert "\n1000000000," in (nights / "new.csv").read_text()


def test_a_broken_chain_and_a_new_column_are_seen(zipper, nights):
    zipper.write("2.csv", "id,city\n1,Rome\n")
    columns = (nights / "old.csv").read_text().partition("\n")[0].split(",")[1:-2]
    tonight(zipper, "old.h5", "new.csv", "--add-columns", "--missing-as-null", ",".join(columns), ranks=3)
    assert "\n1,,,,,,,,,,,Rome,2020-06-16,9999-99-99\n" in (nights / "new.csv").read_text()
    with h5py.File(nights / "old.h5", "r+") as file:
        file["end_date"][30_000] = 0
    assert "old.h5, row 30001" in zipper("check", "old.h5", "--key", "id", code=5, ranks=3).stderr
