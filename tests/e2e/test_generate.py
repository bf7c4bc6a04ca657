"""Generated users, and the example job files on files made from them."""

import json

import pytest
from runner import ROOT

USERS = ("--users", 1000)


def job(name):
    return "--job", ROOT / f"jobs/{name}.toml"


@pytest.mark.parametrize("kind", ["users", "delta", "history"])
def test_same_bytes_at_any_rank_count(zipper, kind):
    arguments = ("generate", kind, "--users", 300_000, "--changed", 0.5)
    assert len({hash(zipper(*arguments, ranks=count).stdout) for count in (1, 2, 3, 5)}) == 1


def test_the_seed_matters(zipper):
    assert not set(zipper.rows("generate", "users", *USERS)) & set(
        zipper.rows("generate", "users", *USERS, "--seed", 2)
    )


@pytest.mark.parametrize(
    ("share", "changed", "new"), [(0.01, 8, 2), (0.6, 480, 120), (1, 800, 200), (0, 0, 0)]
)
def test_each_snapshot_is_the_last_one_and_the_delta(zipper, share, changed, new):
    state = {row[0]: row for row in zipper.rows("generate", "users", *USERS)}
    for day in (1, 2, 3):
        options = (*USERS, "--changed", share, "--day", day)
        delta = zipper.rows("generate", "delta", *options)
        assert len({row[0] for row in delta}) == len(delta) == changed + new
        assert sum(row[0] in state and row != state[row[0]] for row in delta) == changed
        assert all((row[10] or row[9]).startswith(f"2020-06-{14 + day}") for row in delta)
        state |= {row[0]: row for row in delta}
        assert zipper.rows("generate", "snapshot", *options) == sorted(state.values())


def test_the_history_is_sound_and_ends_in_the_first_load(zipper):
    zipper("generate", "history", *USERS, "-o", "flat.csv", *job("user_info"))
    zipper("check", "flat.csv", *job("user_info"))
    rows = zipper.rows("generate", "history", *USERS, *job("user_info"))
    assert 1900 < len(rows) < 2100
    assert [row[:-2] for row in rows if row[-1] == "9999-99-99"] == zipper.rows("generate", "users", *USERS)


@pytest.mark.parametrize(
    "args", [["user"], ["delta", "--day", 0], ["users", "--users", 0], ["delta", "--changed", 5]], ids=str
)
def test_wrong_usage(zipper, args):
    assert zipper("generate", *args, code=2).stdout == ""


def test_from_hive_to_sqoop_to_maxwell_and_back(zipper):
    hive = ("--format", "hive")
    zipper(
        "generate", "history", *USERS, *hive, "--open-end", "9999-99-99", "-o", "dim_user_zip/dt=2020-06-14/"
    )
    zipper("import", "users", "dim_user_zip", *job("hive_import"), ranks=2)

    zipper("generate", "delta", *USERS, *hive, "--delimiter", r"\t", "-o", "sqoop/part-m-00000")
    zipper.write("sqoop/_SUCCESS", "")
    zipper("merge", "users", "sqoop", *job("sqoop_delta"), "--date", "2020-06-15", ranks=2)

    records = zipper("generate", "delta", *USERS, "--day", 2, "--format", "jsonl").stdout.splitlines()
    # 01:00 on 16 June in Shanghai, and still the 15th in UTC.
    event = {"database": "shop", "table": "user_info", "type": "update", "ts": 1592240400}
    log = [event | {"data": json.loads(record) | {"passwd": "secret"}} for record in records]
    log.append(event | {"table": "order_info", "data": {"id": 1}})
    zipper.write("topic_db/log.json", "".join(json.dumps(line) + "\n" for line in log))
    zipper("merge", "users", "topic_db", *job("maxwell_feed"), "--date", "2020-06-16", ranks=2)

    for day in (0, 1, 2):
        rows = zipper.rows("export", "users", "--as-of", f"2020-06-{14 + day}")
        assert [row[:-2] for row in rows] == zipper.rows("generate", "snapshot", *USERS, "--day", day)

    zipper("export", "users", *job("hive_import"), "-o", "back/", ranks=2)
    assert (zipper.directory / "back/dt=9999-99-99").is_dir()
    zipper("import", "again", "back", *job("hive_import"))
    assert zipper.rows("export", "again") == zipper.rows("export", "users")
