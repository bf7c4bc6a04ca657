"""Search servers on loopback: a small stand-in that misbehaves on request, and a real OpenSearch."""

import contextlib
import json
import os
import shutil
import tempfile
import threading
import urllib.error
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from faults import wait_until
from namespace import Network
from runner import ROOT, require

OPENSEARCH = Path(os.environ.get("ZIPPER_OPENSEARCH", ROOT / "build-opensearch"))


def call(method, url, body=None):
    request = urllib.request.Request(url, body, {"Content-Type": "application/json"}, method=method)
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=60) as answer:
        return json.load(answer)


class Handler(BaseHTTPRequestHandler):
    def do_PUT(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.requests.append((self.path, self.headers["Authorization"]))
        status, answer = self.server.intercept(self.path) or (
            200,
            self.server.answer(self.command, self.path, body),
        )
        self.server.after(self.path)
        text = json.dumps(answer).encode()
        with contextlib.suppress(OSError):
            self.send_response(status)
            self.send_header("Location", f"{self.server.url}/elsewhere")
            self.send_header("Content-Length", len(text))
            self.end_headers()
            self.wfile.write(text)

    do_POST = do_PUT

    def log_message(self, *_):
        pass


class StandIn(ThreadingHTTPServer):
    """Keeps documents itself, or passes requests on to `upstream`. Tests replace the three hooks."""

    def __init__(self, upstream=None, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.upstream = upstream
        self.documents = {}
        self.requests = []
        self.behave()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def behave(self):
        self.intercept = lambda path: None  # A status and a body to answer with instead.
        self.item_status = lambda document: None  # Of an item to turn down.
        self.after = lambda path: None

    def answer(self, method, path, body):
        if self.upstream:
            return call(method, self.upstream + path, body)
        if path != "/_bulk":
            return {"acknowledged": True}
        items, lines = [], map(json.loads, body.splitlines())
        for line in lines:
            [(action, target)] = line.items()
            name, document = (target["_index"], target["_id"]), next(lines) if action == "index" else None
            if status := self.item_status(document):
                items.append({action: {"status": status, "error": {"reason": "no\x1b[2J room"}}})
            elif document:
                self.documents[name] = document
                items.append({action: {"status": 201}})
            else:
                items.append({action: {"status": 200 if self.documents.pop(name, None) else 404}})
        return {"items": items}

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


@contextlib.contextmanager
def opensearch():
    """Yields a server's URL. Meanwhile this thread, and all that it starts, are in its network."""
    home = OPENSEARCH / "libexec/opensearch"
    require(home.is_dir(), f"OpenSearch is not in {OPENSEARCH}: see .ci/run")
    with contextlib.ExitStack() as stack:
        # The server refuses to run as root, and another user cannot enter pytest's directories.
        work = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        network = Network("", work, {"node": "127.0.0.1"})
        stack.callback(network.close)
        (home / "plugins").mkdir(exist_ok=True)
        (work / "runtime").mkdir()
        shutil.copytree(home / "config", work / "config")
        options = work / "config/jvm.options"
        options.write_text(
            options.read_text()
            .replace("logs/", f"{work}/")
            .replace("-Xms1g", "-Xms512m")
            .replace("-Xmx1g", "-Xmx512m")
        )
        (work / "config/opensearch.yml").write_text(
            f"discovery.type: single-node\nnetwork.host: 127.0.0.1\n"
            f"path.data: {work}/data\npath.logs: {work}/logs\n"
            "cluster.routing.allocation.disk.threshold_enabled: false\n"
        )
        for path in (work, *work.rglob("*")):
            os.chown(path, 65534, 65534)
        # Nor may that user be able to reach the checkout, so the server is mounted where it can.
        network.start("mount", "--bind", OPENSEARCH, work / "runtime", directory=work).finish()
        server = network.start(
            *("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "sh", "-c"),
            "exec runtime/libexec/opensearch/bin/opensearch >output 2>&1",
            directory=work,
            env={
                "OPENSEARCH_JAVA_HOME": work / "runtime/lib/jvm",
                "OPENSEARCH_PATH_CONF": work / "config",
                "OPENSEARCH_TMPDIR": work,
                "OPENSEARCH_JAVA_OPTS": "-XX:TieredStopAtLevel=1",
            },
        )
        stack.callback(os.setns, stack.enter_context(open("/proc/thread-self/ns/net")))
        os.setns(stack.enter_context(open(f"/proc/{network.process}/ns/net")))
        url = "http://127.0.0.1:9200"

        def is_up():
            assert server.process.poll() is None, (work / "output").read_text()
            with contextlib.suppress(urllib.error.URLError, ConnectionError):
                return call("GET", f"{url}/_cluster/health?wait_for_status=yellow")

        wait_until(is_up, "OpenSearch", seconds=240, pause=0.5)
        yield url
