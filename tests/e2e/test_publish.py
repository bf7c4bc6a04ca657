"""Publishing: the index ends up equal to `export`, whatever happened on the way."""

import base64
import datetime
import itertools
import json
import signal
import ssl
import subprocess
import threading

import pytest
from faults import wait_until
from manual import BASH, furnish, shown
from namespace import Network
from runner import Job
from search import StandIn, call, opensearch

import wide
from wide import DAU, DIMS, MIDNIGHT, USER_DAYS, change, detail, json_lines, order, visit


@pytest.fixture
def server():
    with StandIn() as started:
        yield started


def canonical(documents):
    return sorted((index, json.dumps(document, sort_keys=True)) for index, document in documents)


def exported(zipper, day, *options, state="state", prefix="wide"):
    rows = map(json.loads, zipper("export", state, *options, "--format", "jsonl").stdout.splitlines())
    return canonical((f"{prefix}-{row[day]}", row) for row in rows)


def held(server):
    return canonical((index, document) for (index, _), document in server.documents.items())


def add_visits(zipper, count=50):
    visits = [visit(f"m{n}", MIDNIGHT - datetime.timedelta(days=n % 3), user=n % 6) for n in range(count)]
    zipper("dau", "state", zipper.write("app.log", json_lines(visits)), *DAU)


def add_orders(zipper, changes, *options, **how):
    return zipper.json("orders", "state", *wide.order_commands(zipper, "log", changes)[0], *options, **how)


def some_orders(count):
    orders = [order(n, n % 6, MIDNIGHT - datetime.timedelta(hours=n % 50)) for n in range(count)]
    orders[0]["operate_time"] = "2021-03-01 10:00:00.25"
    details = [detail(n, n // 2, name=f"茶 {n}") for n in range(2 * count)]
    return [change("orders", "insert", row) for row in orders] + [
        change("details", "insert", row) for row in details
    ]


def kill_in_mid_publish(zipper, server, *options):
    """The server takes one bulk request, which is never acknowledged, and no other."""
    first, own = threading.Lock(), threading.local()

    def intercept(path):
        if path == "/_bulk" and not first.acquire(blocking=False):
            return 503, {}
        own.takes = path == "/_bulk"

    def after(_):
        if getattr(own, "takes", False):
            job.signal(signal.SIGKILL)

    server.intercept, server.after = intercept, after
    job = zipper.start("export", "state", *options, ranks=3)
    job.finish(-signal.SIGKILL)
    server.behave()


def kill_then_change(zipper, server, ranks, read_index):
    target = (*DIMS, "-o", f"{server.url}/wide")
    wide.merge_users(zipper, "2021-01-01")
    add_orders(zipper, some_orders(600))
    kill_in_mid_publish(zipper, server, *target)
    assert 0 < len(read_index()) < 1200

    # Some of the documents that arrived unacknowledged are now deleted, and their versions vacuumed.
    zipper("erase", "state", "--where", "user_id=4")
    zipper("vacuum", "state", "--retain", "0s")
    zipper("export", "state", *target, ranks=ranks)
    assert read_index() == exported(zipper, "create_date", *DIMS)
    assert len(read_index()) == 1000

    def sent(summary):
        assert read_index() == exported(zipper, "create_date", *DIMS)
        return summary["indexed"], summary["deleted"]

    assert sent(zipper.json("export", "state", *target, ranks=ranks)) == (0, 0)
    wide.merge_users(zipper, "2021-02-28")
    assert sent(zipper.json("export", "state", *target, ranks=ranks)) == (
        2 * sum(n % 50 <= 24 for n in range(5, 600, 6)),
        0,
    )
    later = MIDNIGHT.replace(hour=1)
    moved = change("orders", "update", order(2, 2, MIDNIGHT.replace(day=9)), later)
    assert sent(add_orders(zipper, [change("orders", "delete", {"id": 1}), moved], *target, ranks=ranks)) == (
        2,
        4,
    )
    zipper("erase", "state", "--where", "user_id=3")
    assert sent(zipper.json("export", "state", *target, ranks=ranks)) == (0, 200)
    zipper("restore", "state", zipper.json("info", "state")["oldest_kept"])
    assert sent(zipper.json("export", "state", *target, ranks=ranks)) == (4, 2)


def test_only_what_is_owed_is_sent(zipper, server, ranks):
    kill_then_change(zipper, server, ranks, lambda: held(server))


def test_a_real_opensearch_equals_export(zipper):
    with opensearch() as url, StandIn(upstream=url) as relay:

        def read_index(prefix="wide"):
            call("POST", f"{url}/_refresh")
            hits = call("GET", f"{url}/{prefix}-2*/_search?size=10000")["hits"]["hits"]
            return canonical((hit["_index"], hit["_source"]) for hit in hits)

        kill_then_change(zipper, relay, 3, read_index)
        fields = call("GET", f"{url}/wide-2021-03-01/_mapping")["wide-2021-03-01"]["mappings"]["properties"]
        types = {
            name: fields[name]["type"]
            for name in ("order_id", "sku_name", "total_amount", "create_time", "user_age")
        }
        assert list(types.values()) == ["long", "keyword", "scaled_float", "date", "integer"]

        # A prefix that extends another has a template of its own.
        wide.merge_users(zipper, *USER_DAYS)
        log = zipper.write("app.log", json_lines([visit("a", user=1), visit("b")]))
        zipper("dau", "visits", log, *DAU, *DIMS, "-o", f"{url}/wide-dau", ranks=2)
        assert read_index("wide-dau") == exported(zipper, "dt", *DIMS, state="visits", prefix="wide-dau")

        (zipper.directory / "state").rename(zipper.directory / "sales")
        Job([*BASH, shown("wide.md", "9200")], zipper.directory, furnish(zipper.directory)).finish()
        expected = exported(zipper, "create_date", *DIMS[:2], state="sales", prefix="sales")
        assert expected
        assert read_index("sales") == expected


def test_a_busy_server_is_tried_again(zipper, server):
    add_visits(zipper)
    requests, items = itertools.count(), itertools.count()
    server.intercept = lambda _: (429, {}) if next(requests) in (0, 2, 3) else None
    server.item_status = lambda _: 429 if next(items) % 3 == 0 and next(items) < 100 else None
    zipper("export", "state", "-o", f"{server.url}/wide", ranks=2)
    assert held(server) == exported(zipper, "dt")


def test_a_server_that_stays_busy_is_given_up_on(zipper, server):
    add_visits(zipper)
    server.item_status = lambda _: 429
    assert "too busy" in zipper("export", "state", "-o", f"{server.url}/wide", code=1).stderr


def test_a_rejected_item_or_a_failing_server_is_an_error_and_loses_nothing(zipper, server):
    add_visits(zipper)
    target = ("-o", f"{server.url}/wide")
    server.item_status = lambda document: 400 if document["mid"] == "m7" else None
    said = zipper("export", "state", *target, ranks=3, code=1).stderr
    assert "rejected 1 item" in said and "room" in said and "\x1b" not in said
    assert len(server.documents) == 49
    for answer, words in (
        ((500, {}), "HTTP 500"),
        ((200, {"items": []}), "no status"),
        ((307, {}), "redirects"),
    ):
        server.intercept = lambda _, answer=answer: answer
        log = zipper.write("more.log", json_lines([visit(words)]))
        assert words in zipper("dau", "state", log, *target, ranks=2, code=1).stderr
    server.behave()
    zipper("export", "state", *target)
    assert held(server) == exported(zipper, "dt") and len(server.documents) == 53
    assert {path for path, _ in server.requests} == {"/_index_template/wide", "/_bulk"}


def test_a_server_that_is_down_is_an_error(zipper):
    add_visits(zipper)
    with StandIn() as gone:
        gone.shutdown()
        gone.socket.shutdown(2)
        assert "cannot reach" in zipper("export", "state", "-o", f"{gone.url}/wide", ranks=2, code=1).stderr


def test_many_publishes_keep_few_receipts(zipper, server):
    for day in range(1, 20):
        log = zipper.write("app.log", json_lines([visit("a", MIDNIGHT.replace(day=day))]))
        assert zipper.json("dau", "state", log, *DAU, "-o", f"{server.url}/wide")["indexed"] == 1
    assert held(server) == exported(zipper, "dt")
    assert len(list(zipper.directory.glob("state/published/*/*/*"))) <= 13


def test_watch_outlasts_a_failing_server(zipper, server):
    zipper.write("logs/1.log", json_lines([visit("a", user=5)]))
    wide.merge_users(zipper, "2021-01-01")
    server.intercept = lambda _: (500, {}) if len(server.requests) < 4 else None
    job = zipper.start(
        "dau",
        "state",
        "logs",
        *DAU,
        *DIMS,
        "-o",
        f"{server.url}/wide",
        "--watch",
        "--interval",
        "100ms",
        ranks=2,
    )
    try:
        wait_until(lambda: server.documents, "the visit")
        wide.merge_users(zipper, "2021-02-28")
        wait_until(lambda: '"user_age": 20' in held(server)[0][1], "the late user")
    finally:
        job.signal(signal.SIGKILL)
        job.finish(None)


def test_certificates_are_verified(zipper, tmp_path):
    add_visits(zipper)
    for name, address in (("right", "127.0.0.1"), ("wrong", "127.0.0.2")):
        request = f"req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:{address}"
        subprocess.run(
            ["openssl", *request.split(), "-keyout", f"{name}.key", "-out", name], cwd=tmp_path, check=True
        )
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(tmp_path / name, tmp_path / f"{name}.key")
        with StandIn(tls=tls) as server:
            command = ("export", "state", "-o", f"{server.url}/wide")
            assert "certificate" in zipper(*command, code=1).stderr
            assert server.requests == []
            zipper(*command, env={"SSL_CERT_FILE": tmp_path / name}, code=0 if name == "right" else 1)
            assert len(server.documents) == (50 if name == "right" else 0)


def test_credentials_are_sent_to_the_server_alone_and_never_shown(zipper, server):
    add_visits(zipper)
    token = base64.b64encode(b"ann:sesame").decode()
    target = ("export", "state", "-o", f"{server.url}/wide")
    with StandIn() as proxy:
        env = {
            "ZIPPER_SEARCH_USER": "ann",
            "ZIPPER_SEARCH_PASSWORD": "sesame",
            "http_proxy": proxy.url,
            "no_proxy": "",
        }
        said = ""
        for status in (401, 400):
            server.intercept = lambda _, status=status: (status, {"echo": f"sesame {token}"})
            said += zipper(*target, env=env, code=1).stderr
        server.behave()
        said += zipper(*target, env=env, ranks=2).stderr
        assert proxy.requests == []
    assert {header for _, header in server.requests} == {f"Basic {token}"}
    said += zipper(*target[:3], server.url.replace("//", "//ann:sesame@") + "/wide", code=2).stderr
    stored = b"".join(path.read_bytes() for path in (zipper.directory / "state").rglob("*") if path.is_file())
    assert not any(secret in said or secret.encode() in stored for secret in ("sesame", token))

    zipper(*target[:3], f"{server.url}/other", env={"ZIPPER_SEARCH_API_KEY": "a2V5"})
    assert server.requests[-1][1] == "ApiKey a2V5"


def test_credentials_do_not_leave_the_host_unencrypted(zipper, tmp_path):
    add_visits(zipper)
    network = Network("ip address add 10.9.9.9/32 dev lo", tmp_path, {"node": "127.0.0.1"})
    try:
        command = (zipper.binary, "export", "state", "-o", "http://10.9.9.9:9200/wide")
        job = network.start(*command, directory=tmp_path, env={"ZIPPER_SEARCH_API_KEY": "a2V5"})
        assert "unencrypted" in job.finish(2).stderr
    finally:
        network.close()


def test_wrong_urls_are_refused_before_anything_is_committed(zipper, server):
    log = zipper.write("app.log", json_lines([visit("a")]))
    for path in ("", "/", "/Wide", "/_all", "/a*", "/a,b", "/a?b"):
        zipper("dau", "state", log, *DAU, "-o", server.url + path, code=2)
    wide.merge_users(zipper, "2021-01-01")
    zipper("export", "users", "-o", f"{server.url}/users.csv", code=2)
    assert server.requests == [] and not (zipper.directory / "state").exists()
