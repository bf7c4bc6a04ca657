"""However events are cut into batches, ordered, replayed and killed, the rows are those of one SQL query."""

import random as random_module

import pytest
from faults import Point, preload, victim

import wide
from wide import DAU, DIMS, MIDNIGHT, USER_DAYS, change, detail, expected, json_lines, order

STATE = "data/state"  # The fault library watches `data`.


def cut(random, events, batches):
    """Every event is in some batch, and some are in two."""
    parts = [[] for _ in range(batches)]
    for event in events + random.sample(events, len(events) // 5):
        random.choice(parts).append(event)
    for part in parts:
        random.shuffle(part)
    return parts


def feed(zipper, random, commands, ranks):
    """Runs the commands in random order. Some are first killed at a random file operation."""
    random.shuffle(commands)
    for index, command in enumerate(commands):
        if index % 4 == 1:
            point = Point(0, random.randint(1, 12), "", "")
            zipper(*command, ranks=ranks, code=None, env=preload(zipper, point, "kill"))
        zipper(*command, ranks=random.choice([1, ranks]))
    assert victim(zipper), "no kill struck"
    version = zipper.json("info", STATE)["version"]
    assert zipper.json(*commands[0], ranks=ranks)["committed_version"] is None
    assert zipper.json("check", STATE)["version"] == version


def changes_since(old, new, key):
    gone = {key(row) for row in old} - {key(row) for row in new}
    return sorted(set(new) - set(old)), sorted(gone)


def exported_changes(zipper, version, key, ranks):
    rows = zipper.rows("export", STATE, "--since-version", version, ranks=ranks)
    return [row[:-1] for row in rows if row[-1] == "false"], sorted(
        key(row) for row in rows if row[-1] == "true"
    )


@pytest.mark.parametrize("counted", ["mid", "user_id"])
def test_daily_active_users(zipper, ranks, counted):
    random = random_module.Random(f"{ranks}{counted}")
    events = wide.random_visits(random, 1500)
    job = (*DAU, "--count", "devices" if counted == "mid" else "users")
    logs = [zipper.write(f"{n}.log", json_lines(part)) for n, part in enumerate(cut(random, events, 10))]
    feed(zipper, random, [("dau", STATE, log, *job) for log in logs], ranks)
    sql = wide.dau_sql(counted)

    # User 5 is merged only after the visits, and the same state then gives the better answer.
    for days in (list(USER_DAYS)[:2], list(USER_DAYS)):
        wide.merge_users(zipper, *days)
        rows = expected(wide.with_dimensions(sql, "dt"), events, days)
        assert zipper.rows("export", STATE, *DIMS, ranks=ranks) == rows
    one_day = zipper.rows("export", STATE, *DIMS, "--on", "2021-02-28", ranks=ranks)
    assert one_day == [row for row in rows if row[0] == "2021-02-28"] != []
    by_hour = expected(f"SELECT dt, hr, count(*) FROM ({sql}) GROUP BY ALL", events)
    assert zipper.rows("export", STATE, "--count-by", "dt,hr", ranks=ranks) == by_hour

    def key(row):
        return row[0], row[3 if counted == "mid" else 4]

    first = zipper.rows("export", STATE, "--version", 1)
    assert exported_changes(zipper, 1, key, ranks) == changes_since(first, expected(sql, events), key)

    zipper("erase", STATE, "--where", "user_id=2", ranks=ranks)
    others = [event for event in events if event["common"].get("uid") != "2"]
    assert zipper.json("dau", STATE, *logs, *job, ranks=ranks)["erased"] > 0
    assert zipper.rows("export", STATE, ranks=ranks) == expected(sql, others)


def without_user(events, user):
    """Less the orders that the user ever had, and the details that those ever had."""
    orders = {e["data"]["id"] for e in events if e["table"] == "orders" and e["data"].get("user_id") == user}
    details = {e["data"]["id"] for e in events if e["data"].get("order_id") in orders}
    return [e for e in events if e["data"]["id"] not in (orders if e["table"] == "orders" else details)]


def test_order_wide(zipper, ranks):
    random = random_module.Random(ranks)
    events = wide.random_changes(random, 1500)
    parts = [wide.order_commands(zipper, n, part) for n, part in enumerate(cut(random, events, 6))]
    feed(zipper, random, [("orders", STATE, *words) for part in parts for words in part], ranks)
    wide.merge_users(zipper, *USER_DAYS)
    sql = wide.orders_sql()

    rows = expected(wide.with_dimensions(sql, "create_date"), events)
    assert len(rows) > 100
    assert zipper.rows("export", STATE, *DIMS, ranks=ranks) == rows
    for day in ("2021-01-29", "2021-03-01"):
        one_day = zipper.rows("export", STATE, *DIMS, "--on", day, ranks=ranks)
        assert one_day == [row for row in rows if row[2] == day] != []
    assert zipper.rows("export", STATE, "--unmatched", ranks=ranks) == expected(wide.orders_sql(True), events)
    totals = expected(
        f"SELECT province_id, user_id, count(*), sum(split_total_amount) FROM ({sql}) GROUP BY ALL", events
    )
    assert (
        zipper.rows(
            "export", STATE, "--count-by", "province_id,user_id", "--sum", "split_total_amount", ranks=ranks
        )
        == totals
    )

    old, new = zipper.rows("export", STATE, "--version", 5), expected(sql, events)
    assert exported_changes(zipper, 5, lambda row: row[0], ranks) == changes_since(
        old, new, lambda row: row[0]
    )

    zipper("compact", STATE, ranks=ranks)
    zipper("vacuum", STATE, "--retain", "0s")
    assert zipper.rows("export", STATE, ranks=ranks) == new
    zipper("erase", STATE, "--where", "user_id=4", ranks=ranks)
    later = wide.random_changes(random, 600)
    for words in wide.order_commands(zipper, "later", later):
        zipper("orders", STATE, *words, ranks=ranks)
    for unmatched, flag in ((False, ()), (True, ("--unmatched",))):
        rows = expected(wide.orders_sql(unmatched), without_user(events + later, 4))
        assert zipper.rows("export", STATE, *flag, ranks=ranks) == rows


def test_late_details_gender_changes_and_leap_birthdays(zipper):
    eve = MIDNIGHT.replace(month=2, day=28, hour=23)
    details = [detail(n, n, MIDNIGHT.replace(month=1, day=28)) for n in range(1, 5)]
    orders = [order(1, 1, eve), order(2, 1), order(3, 2, eve), order(4, 2)]
    for name, rows in (("details", details), ("orders", orders)):
        zipper(
            "orders",
            "sales",
            *wide.order_commands(zipper, name, [change(name, "plain", row) for row in rows])[1],
        )
        assert len(zipper.rows("export", "sales", "--unmatched")) == (4 if name == "details" else 0)
    wide.merge_users(zipper, *USER_DAYS)
    assert zipper.rows(
        "export", "sales", *DIMS, "--columns", "order_id,create_date,user_gender,user_age"
    ) == [
        ("1", "2021-02-28", "F", "30"),
        ("2", "2021-03-01", "M", "31"),
        ("3", "2021-02-28", "M", "20"),
        ("4", "2021-03-01", "M", "21"),
    ]
