"""Files that an earlier release wrote. Every later release must read them, so they are never made again."""

import shutil

import pytest
from runner import ROOT

FIXTURES = ROOT / "tests/fixtures"

HEADER = "id,name,active,level,score,balance,born,seen,token,start_date,end_date"
FIRST = [
    "1,张三,true,1,0.5,10.25,1990-02-28,2024-01-01 08:00:00,ab,2024-01-01,9999-99-99",
    "2,李四,false,2,-1.5,-0.01,1969-12-31,2024-01-01 09:30:00.123456,cd,2024-01-01,9999-99-99",
    '3,"",,,,,,,,2024-01-01,9999-99-99',
]
NEWEST = [
    "1,张三,true,1,0.5,10.25,1990-02-28,2024-01-01 08:00:00,ab,2024-01-01,2024-01-02",
    "1,张小三,true,2,0.5,10.25,1990-02-28,2024-01-03 08:00:00,ab,2024-01-03,2024-01-04",
    "1,张三,true,1,0.5,10.25,1990-02-28,2024-01-01 08:00:00,ab,2024-01-05,9999-99-99",
    "2,李四,false,2,-1.5,-0.01,1969-12-31,2024-01-01 09:30:00.123456,cd,2024-01-01,2024-01-04",
    '3,"",,,,,,,,2024-01-01,9999-99-99',
]


@pytest.fixture
def stored(zipper):
    shutil.copytree(FIXTURES, zipper.directory, dirs_exist_ok=True)
    return zipper


def test_the_stored_history_table_opens_and_takes_a_batch(stored, ranks):
    assert stored("export", "history", "--sort", ranks=ranks).stdout.splitlines() == [HEADER, *NEWEST]
    assert stored("export", "history", "--sort", "--version", 1).stdout.splitlines() == [HEADER, *FIRST]
    stored("check", "history")

    # Key 3 must meet its stored rows, and key 4 must still be known as erased.
    batch = stored.write(
        "day.csv", HEADER.removesuffix(",start_date,end_date") + "\n3,c,,,,,,,\n4,d,,,,,,,\n"
    )
    summary = stored.json("merge", "history", batch, "--date", "2024-01-09", "--stats", ranks=ranks)
    assert (summary["new"], summary["changed"]) == (0, 1)


def test_the_stored_flat_table_opens(stored, ranks):
    stored("import", "table", "flat.h5", "--key", "id", ranks=ranks)
    assert stored("export", "table", "--sort").stdout.splitlines() == [HEADER, *NEWEST]


def test_the_stored_visits_open_and_remember_who_was_erased(stored, ranks):
    visits = [("2020-06-15", "10", "m1", "2"), ("2020-06-16", "10", "m2", "3")]
    stored.write(
        "log.jsonl", '{"common":{"mid":"m3","uid":"7"},"page":{"page_id":"home"},"ts":1592272800000}\n'
    )
    assert stored.json("dau", "dau", "log.jsonl", "--job", ROOT / "jobs/dau.toml", ranks=ranks)["erased"] == 1
    assert stored.rows("export", "dau", "--columns", "dt,hr,mid,user_id", ranks=ranks) == visits


def test_the_stored_orders_open_and_a_waiting_detail_finds_its_order(stored, ranks):
    header = "id,user_id,province_id,order_status,total_amount,create_time,operate_time\n"
    stored.write("late.csv", header + "2,3,5,1001,1.00,2020-06-16 09:00:00,\n")
    stored("orders", "orders", "--orders", "late.csv", "--job", ROOT / "jobs/order_wide.toml", ranks=ranks)
    assert stored.rows(
        "export", "orders", "--columns", "detail_id,user_id,sku_name,total_amount", ranks=ranks
    ) == [
        ("10", "2", "茶", "12.50"),
        ("11", "3", "tea", "1.00"),
    ]
