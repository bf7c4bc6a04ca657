"""The snapshot guard and the hints, which need more rows than a scenario can hold."""

import pytest


def users(zipper, count, values="a,0"):
    return zipper.write("users.csv", "id,v,seen\n" + "".join(f"{key},{values}\n" for key in range(count)))


@pytest.mark.parametrize("command", ["merge", "rewrite"])
@pytest.mark.parametrize(("open_keys", "most_lacking"), [(1000, 100), (20000, 200)])
def test_a_snapshot_may_lack_one_percent_or_a_hundred_keys(zipper, command, open_keys, most_lacking):
    zipper("init", "t", users(zipper, open_keys), "--key", "id", "--date", "2024-01-01")
    zipper("export", "t", "-o", "old.h5")
    target = ["t"] if command == "merge" else ["old.h5", "--key", "id", "-o", "new.h5"]

    def snapshot(lacking, *options, **expected):
        rows = users(zipper, open_keys - lacking)
        day = ["--date", "2024-01-02", "--snapshot", "--dry-run"]
        return zipper(command, target[0], rows, *target[1:], *day, *options, ranks=3, **expected)

    snapshot(most_lacking)
    message = snapshot(most_lacking + 1, code=3).stderr
    assert "--allow-deletes" in message
    assert str(most_lacking + 1) in message
    snapshot(most_lacking + 1, "--allow-deletes")


def test_the_guard_counts_the_keys_open_before_the_snapshot(zipper):
    zipper("init", "t", users(zipper, 1000), "--key", "id", "--date", "2024-01-05")
    zipper("merge", "t", users(zipper, 10), "--date", "2024-01-01", "--snapshot")
    zipper("merge", "t", users(zipper, 10), "--date", "2024-01-06", "--snapshot", code=3)


def test_unchanged_snapshots_take_no_space(zipper):
    def stored_bytes():
        return sum(file.stat().st_size for file in (zipper.directory / "t/segments").iterdir())

    rows = zipper.write("users.csv", "id,v\n" + "".join(f"{key},{key**3 % 999983}\n" for key in range(50000)))
    zipper("init", "t", rows, "--key", "id", "--date", "2024-01-01", "--snapshot")
    first = stored_bytes()
    zipper("merge", "t", rows, "--date", "2024-01-02", "--snapshot", ranks=2)
    assert stored_bytes() < first * 1.1


def test_a_delta_that_looks_like_a_full_dump_gets_a_hint(zipper):
    zipper("init", "t", users(zipper, 20000), "--key", "id", "--date", "2024-01-01")
    assert "--snapshot" not in zipper("merge", "t", users(zipper, 200), "--date", "2024-01-02").stderr
    assert "--snapshot" in zipper("merge", "t", users(zipper, 20000), "--date", "2024-01-03").stderr


def test_ignored_columns_that_change_most_rows_get_a_hint(zipper):
    first = ["--key", "id", "--date", "2024-01-01", "--snapshot", "--ignore", "seen"]
    zipper("init", "t", users(zipper, 20000), *first)
    quiet = zipper("merge", "t", users(zipper, 20000), "--date", "2024-01-02", "--snapshot")
    assert "ignored" not in quiet.stderr
    noisy = zipper("merge", "t", users(zipper, 20000, "a,1"), "--date", "2024-01-03", "--snapshot")
    assert "ignored" in noisy.stderr


def test_a_misspelt_column_that_was_to_stay_out_or_be_renamed_is_not_stored(zipper):
    zipper.write("a.csv", "id,passwd,is_deleted\n1,s,0\n")
    init = ("init", "t", "a.csv", "--key", "id", "--date", "2024-01-01")
    assert "did you mean 'passwd'" in zipper(*init, "--skip", "password", code=2).stderr
    assert "did you mean 'is_deleted'" in zipper(*init, "--delete-when", "is_deletd=1", code=2).stderr
    assert "did you mean 'passwd'" in zipper(*init, "--rename", "password:pin", code=2).stderr
    assert "--skip names 'secret', which a.csv lacks" in zipper(*init, "--skip", "secret").stderr


def test_likely_slips_are_pointed_out(zipper):
    zipper("init", "t", users(zipper, 3), "--key", "id", "--date", "2024-01-01", "--snapshot")
    merge = ("merge", "t", "users.csv", "--date")
    assert "was a snapshot and is now a delta" in zipper(*merge, "2024-01-01", "--replace").stderr
    assert "in the future" in zipper(*merge, "2402-01-02").stderr
    assert "warning" not in zipper(*merge, "2024-01-02").stderr
    assert "no stored row matched" in zipper("erase", "t", "77").stderr
    assert "does not compress" in zipper("export", "t", "--format", "csv", "-o", "t.csv.gz", code=2).stderr
    assert "pipe" in zipper("merge", "t", "-", "--date", "2024-01-03", code=3).stderr
    zipper("export", "t", "--format", "parquet", "-o", "parts/")
    assert "holds .parquet parts" in zipper("export", "t", "-o", "parts/", code=2).stderr
