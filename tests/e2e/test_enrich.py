"""`enrich` against DuckDB's range join."""

import random as random_module

import duckdb
import pytest

from wide import csv_text, json_lines


def load_users(zipper, count):
    zipper("generate", "history", "--users", count, "-o", "history.csv")
    zipper("import", "users", "history.csv", "--key", "id")


def write_facts(zipper, count, user_of):
    random = random_module.Random(1)
    days = [f"2020-{month:02}-{day:02}" for month in range(1, 7) for day in (1, 14, 28)]
    rows = [(n, user_of(random), random.choice([*days, f"{days[9]} 23:59:59", None])) for n in range(count)]
    zipper.write("facts.csv", csv_text(["n", "user_id", "day"], rows))


def joined_by_duckdb(zipper):
    sql = """SELECT n, user_level, start_date, end_date FROM read_csv($facts, all_varchar = true) f
             LEFT JOIN read_csv($users, all_varchar = true) u
             ON user_id = id AND left(day, 10) BETWEEN start_date AND end_date"""
    files = {"facts": str(zipper.directory / "facts.csv"), "users": str(zipper.directory / "history.csv")}
    return sorted(tuple(value or "" for value in row) for row in duckdb.execute(sql, files).fetchall())


ENRICH = ("enrich", "facts.csv", "--with", "users", "--on", "user_id", "--at", "day")
COLUMNS = ("--columns", "n,user_level,start_date,end_date")
KEYS = {
    "even": lambda random: random.choice([random.randrange(2100), random.randrange(2100), "007", "x"]),
    "hot": lambda random: 7 if random.random() < 0.9 else random.randrange(2100),
    "keyless": lambda random: None if random.random() < 0.9 else random.randrange(2100),
}


@pytest.mark.parametrize("keys", KEYS)
def test_rows_and_their_order_are_the_same_at_any_rank_count_and_budget(zipper, keys):
    load_users(zipper, 2000)
    write_facts(zipper, 40_000, KEYS[keys])
    assert zipper.rows(*ENRICH, *COLUMNS) == joined_by_duckdb(zipper)
    alone = zipper(*ENRICH).stdout
    for ranks, memory in ((2, "2M"), (3, "1G"), (5, "4M")):
        summary = zipper.json(*ENRICH, "-o", "out.csv", "--memory", memory, ranks=ranks)
        assert (zipper.directory / "out.csv").read_text() == alone
        assert summary["skew"] < 1.2
        assert summary["bytes_spilled"] > 0 or memory != "2M"


def test_composite_keys_zones_and_clashing_names(zipper, ranks):
    zipper.write("a.csv", "shop,code,name\n1,a,old\n1,b,other\n")
    zipper.write("b.csv", "shop,code,name\n1,a,new\n")
    zipper("init", "goods", "a.csv", "--key", "shop,code", "--date", "2020-06-14")
    zipper("merge", "goods", "b.csv", "--date", "2020-06-15")
    facts = [{"s": "1", "c": "a", "ts": ts} for ts in (1592150399000, 1592150400000, 1)]
    zipper.write("facts.jsonl", json_lines([*facts, {"s": 1, "c": "b", "ts": 1592150400, "name": "mine"}]))
    command = ("enrich", "facts.jsonl", "--with", "goods", "--on", "s,c", "--at", "ts")
    assert "--timezone" in zipper(*command, ranks=ranks, code=3).stderr
    assert zipper(*command, "--timezone", "Asia/Shanghai", "--sort", ranks=ranks).stdout == (
        "s,c,ts,name,goods_name,start_date,end_date\n"
        "1,a,1,,,,\n"
        "1,a,1592150399000,,old,2020-06-14,2020-06-14\n"
        "1,a,1592150400000,,new,2020-06-15,9999-12-31\n"
        "1,b,1592150400,mine,other,2020-06-14,9999-12-31\n"
    )


def test_a_bad_day_is_refused_or_set_aside(zipper):
    load_users(zipper, 10)
    zipper.write("facts.csv", "n,user_id,day\n1,1,2020-06-14\n2,2,soon\n")
    assert "facts.csv, line 3, column day: 'soon'" in zipper(*ENRICH, code=3).stderr
    assert zipper.rows(*ENRICH, "--columns", "n", "--rejects", "bad.csv", "--max-rejects", 1) == [("1",)]
    assert "soon" in (zipper.directory / "bad.csv").read_text()
    assert "did you mean 'user_id'" in zipper(*ENRICH[:5], "userid", *ENRICH[6:], code=2).stderr
    zipper.write("facts.csv", "n,user_id,day\n")
    assert zipper.rows(*ENRICH, ranks=2) == []


def test_a_partition_directory_is_no_column_unless_named(zipper):
    load_users(zipper, 10)
    zipper.write("in/site=a/dt=2020-06-14/f.csv", "user_id\n1\n")
    printed = zipper("enrich", "in", "--with", "users", "--on", "user_id", "--at", "dt").stdout
    assert printed.startswith("user_id,dt,login_name,")
