"""Random events for the wide tables, and the SQL that says which rows they must give."""

import csv
import datetime
import io
import json
from zoneinfo import ZoneInfo

import duckdb
import pyarrow as pa
from runner import ROOT

DAU = ("--job", ROOT / "jobs/dau.toml")
ORDERS = ("--job", ROOT / "jobs/order_wide.toml")
DIMS = ("--dim", "users=users", "--dim", "provinces=provinces.csv")
ORDER_COLUMNS = [
    "id",
    "user_id",
    "province_id",
    "order_status",
    "total_amount",
    "create_time",
    "operate_time",
]
DETAIL_COLUMNS = [
    "id",
    "order_id",
    "sku_id",
    "sku_name",
    "order_price",
    "sku_num",
    "split_total_amount",
    "create_time",
]
MIDNIGHT = datetime.datetime(2021, 3, 1)

# User 1 changes gender on 1 March, user 2 was born on 29 February, and user 9 is never merged.
USER_DAYS = {
    "2021-01-01": [(1, "F", "1990-03-01"), (2, "M", "2000-02-29"), (3, None, None), (4, "F", "1985-12-31")],
    "2021-03-01": [(1, "M", "1990-03-01")],
    "2021-02-28": [(5, "F", "2001-02-28")],
}
PROVINCES = [(1, "北京", "CN-BJ", "110000"), (2, "上海", "CN-SH", "310000")]


def csv_text(header, rows):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([header, *rows])
    return text.getvalue()


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def merge_users(zipper, *days):
    zipper.write("provinces.csv", csv_text(["id", "name", "iso_code", "area_code"], PROVINCES))
    for day in days:
        zipper.write("users.csv", csv_text(["id", "gender", "birthday"], USER_DAYS[day]))
        command = ("merge",) if (zipper.directory / "users").exists() else ("init", "--key", "id")
        zipper(command[0], "users", "users.csv", *command[1:], "--date", day)


def epoch(time):
    return int(time.replace(tzinfo=ZoneInfo("Asia/Shanghai")).timestamp())


def visit(device, time=MIDNIGHT, user=None, previous=None, page="home", province="1"):
    common = {"mid": device, "ar": province, "ch": "web"} | ({} if user is None else {"uid": str(user)})
    return {"common": common, "page": {"page_id": page, "last_page_id": previous}, "ts": epoch(time) * 1000}


def random_visits(random, count):
    """Around one midnight and on few instants, so that ties are common."""
    visits = []
    for _ in range(count):
        time = MIDNIGHT + datetime.timedelta(
            seconds=random.choice([-86400, -3600, -1, 0, 1, 3600, 86399, 86400])
        )
        record = visit(
            f"m{random.randrange(count // 12 + 1)}",
            time,
            user=random.choice([None, 1, 2, 3, 4, 5, 9]),
            previous=random.choice([None, "", "cart"]),
            page=random.choice(["home", "cart", 'a "b", 车']),
            province=random.choice(["1", "2", "77"]),
        )
        if random.random() < 0.1:
            del record["page"]
        elif random.random() < 0.2:
            del record["page"]["last_page_id"]
        visits.append(record)
    return visits


def order(number, user=1, created=MIDNIGHT, status="1001", operated=None, province=1):
    values = [number, user, province, status, "10.50", str(created), operated and str(operated)]
    return dict(zip(ORDER_COLUMNS, values, strict=True))


def detail(number, of, created=MIDNIGHT, name="tea", amount="3.25"):
    return dict(zip(DETAIL_COLUMNS, [number, of, 7, name, "3.25", 1, amount, str(created)], strict=True))


def change(table, kind, row, time=MIDNIGHT):
    """A line of Maxwell's log."""
    return {"database": "shop", "table": table, "type": kind, "ts": epoch(time), "data": row}


def random_changes(random, count):
    """Orders move between days and users, and details between orders. A `plain` change is a row of CSV."""

    def time():
        return MIDNIGHT + datetime.timedelta(seconds=random.choice([-31 * 86400, -7200, -1, 0, 1, 86400]))

    changes = []
    for _ in range(count):
        of = random.randrange(count // 6 + 1)
        if random.random() < 0.4:
            user, status = random.choice([None, 1, 1, 2, 2, 3, 4, 5, 9]), random.choice(["1001", "1002"])
            table, row = (
                "orders",
                order(of, user, time(), status, random.choice([None, time()]), random.randrange(3)),
            )
        else:
            name, amount = random.choice(["tea", "茶, 1"]), random.choice(["3.25", "-0.01", None])
            table, row = "details", detail(random.randrange(count // 3 + 1), of, time(), name, amount)
        kind = random.choice(["plain", "plain", "bootstrap-insert", "insert", "update", "update", "delete"])
        if kind == "delete" and random.random() < 0.5:
            row = {"id": row["id"]}
        changes.append(change(table, kind, row, time()))
    return changes


def order_commands(zipper, name, changes):
    """Writes the changes as files, and returns the arguments of the `orders` commands that read them."""
    log = zipper.write(f"{name}.json", json_lines(one for one in changes if one["type"] != "plain"))
    sources = (
        "--order-source",
        "shop.orders",
        "--detail-source",
        "shop.details",
        "--input-format",
        "maxwell",
    )
    plain = []
    for table, columns in (("orders", ORDER_COLUMNS), ("details", DETAIL_COLUMNS)):
        rows = [one["data"].values() for one in changes if (one["type"], one["table"]) == ("plain", table)]
        plain += [f"--{table}", zipper.write(f"{name}-{table}.csv", csv_text(columns, rows))]
    return [("--orders", log, "--details", log, *sources, *ORDERS), (*plain, *ORDERS)]


def with_dimensions(rows, day):
    return f"""
    SELECT w.*, u.gender, date_part('year', age(w.{day}::TIMESTAMP, u.birthday::TIMESTAMP)), p.* EXCLUDE (id)
    FROM ({rows}) w ASOF LEFT JOIN users u ON w.user_id::BIGINT = u.id AND w.{day} >= u.day::DATE
    LEFT JOIN provinces p ON w.province_id::BIGINT = p.id"""


def dau_sql(counted="mid"):
    common = zip(["mid", "uid", "ar", "ch", "is_new", "md", "os", "vc", "ba"], DAU_NAMES, strict=True)
    return f"""
    WITH visits AS (
      SELECT (j->>'ts')::BIGINT AS ts,
             {", ".join(f"j->'common'->>'{path}' AS {name}" for path, name in common)},
             j->'page'->>'page_id' AS page_id, j->'page'->>'during_time' AS during_time
      FROM events WHERE (j->'page') IS NOT NULL AND coalesce(j->'page'->>'last_page_id', '') = ''),
    dated AS (
      SELECT epoch_ms(ts + 8 * 3600000)::DATE AS dt, hour(epoch_ms(ts + 8 * 3600000)) AS hr, * FROM visits)
    FROM dated WHERE {counted} IS NOT NULL
    QUALIFY row_number() OVER (
      PARTITION BY dt, {counted} ORDER BY ts, mid, user_id, province_id, page_id) = 1"""


DAU_NAMES = [
    "mid",
    "user_id",
    "province_id",
    "channel",
    "is_new",
    "model",
    "operate_system",
    "version_code",
    "brand",
]


def latest_sql(table, columns):
    types = {"time": "TIMESTAMP", "amount": "DECIMAL(16,2)", "price": "DECIMAL(16,2)", "id": "BIGINT"}
    values = [
        f"(j->'data'->>'{name}')::{types.get(name.split('_')[-1], 'VARCHAR')} AS {name}" for name in columns
    ]
    return f"""(
    SELECT {", ".join(values)}, j->>'type' AS kind FROM events WHERE (j->>'table') = '{table}'
    QUALIFY row_number() OVER (PARTITION BY id ORDER BY
      CASE kind WHEN 'plain' THEN coalesce(j->'data'->>'operate_time', j->'data'->>'create_time')::TIMESTAMP
        WHEN 'bootstrap-insert' THEN NULL ELSE epoch_ms(((j->>'ts')::BIGINT + 8 * 3600) * 1000) END DESC,
      CASE kind WHEN 'delete' THEN 2 WHEN 'update' THEN 1 ELSE 0 END DESC,
      {", ".join(f"{name} DESC" for name in columns)}) = 1)"""


def orders_sql(unmatched=False):
    orders, details = latest_sql("orders", ORDER_COLUMNS), latest_sql("details", DETAIL_COLUMNS)
    return f"""
    SELECT d.id AS detail_id, coalesce(o.id, d.order_id) AS order_id, o.create_time::DATE AS create_date,
           hour(o.create_time) AS create_hour, o.* EXCLUDE (id, kind),
           d.* EXCLUDE (id, order_id, kind, create_time), d.create_time AS detail_create_time
    FROM {orders} o FULL JOIN (FROM {details} WHERE kind != 'delete') d ON o.id = d.order_id
    WHERE o.kind IS DISTINCT FROM 'delete' AND (o.id IS NULL OR d.id IS NULL) = {unmatched}"""


def expected(sql, events, user_days=USER_DAYS):
    """The query's rows, as `Zipper.rows` gives them."""
    users = [
        dict(zip(("id", "gender", "birthday", "day"), (*row, day), strict=True))
        for day in user_days
        for row in USER_DAYS[day]
    ]
    provinces = [dict(zip(("id", "name", "iso", "area"), row, strict=True)) for row in PROVINCES]
    with duckdb.connect(config={"threads": 1}) as database:
        database.execute("SET default_null_order = 'nulls_first_on_asc_last_on_desc'")
        database.register("users", pa.Table.from_pylist(users))
        database.register("provinces", pa.Table.from_pylist(provinces))
        database.register("events", pa.table({"j": [json.dumps(event) for event in events]}))
        rows = database.execute(sql).fetchall()
    return sorted(tuple("" if value is None else str(value) for value in row) for row in rows)
