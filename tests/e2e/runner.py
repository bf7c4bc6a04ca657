"""Starts the built program as a user would, always under a timeout."""

import contextlib
import csv
import io
import json
import os
import shlex
import signal
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("ZIPPER", ROOT / "build/bin/zipper")).resolve()

# For tests that call mpirun themselves. `zipper -n` must work without any of it.
ONE_HOST = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,sm",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "UCX_MEM_EVENTS": "no",
}


def require(condition, reason):
    """Skips where the machine lacks something, except in CI, which must have everything."""
    if not condition:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


def session_members(session):
    """The live processes of a session. Ranks leave their launcher's process group, but not its session."""
    members = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            state, _, _, its_session = stat.read_text().rpartition(")")[2].split()[:4]
            if int(its_session) == session and state != "Z":
                members.append(int(stat.parent.name))
    return members


class Job:
    """A running command, in a session of its own."""

    def __init__(self, argv, cwd=None, env=None):
        self.argv = [str(word) for word in argv]
        self.process = subprocess.Popen(
            self.argv,
            cwd=cwd,
            env=os.environ | {name: str(value) for name, value in (env or {}).items()},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )

    def signal(self, number):
        """Signals the command and everything that it started."""
        for member in session_members(self.process.pid):
            with contextlib.suppress(ProcessLookupError):
                os.kill(member, number)

    def finish(self, code=0, timeout=120, stdin=""):
        """Waits, and fails the test on a hang or on another exit code than `code` (None takes any)."""
        try:
            streams = self.process.communicate(stdin.encode(), timeout)
        except subprocess.TimeoutExpired:
            self.signal(signal.SIGKILL)
            said = self.process.communicate()[1].decode(errors="replace")
            pytest.fail(f"still running after {timeout} s: {shlex.join(self.argv)}\n{said}")
        stdout, stderr = (stream.decode(errors="surrogateescape") for stream in streams)
        status = self.process.returncode
        assert code in (None, status), f"exit {status}, not {code}: {shlex.join(self.argv)}\n{stderr}"
        return subprocess.CompletedProcess(self.argv, status, stdout, stderr)


class Zipper:
    """Runs `zipper ARGS... -n RANKS` in one directory. With `ranks=None`, `-n` is left out."""

    def __init__(self, directory):
        self.directory = directory
        self.binary = BINARY

    def start(self, *args, ranks=1, env=None, prefix=()):
        """Starts the command, after the words of `prefix`, and returns its `Job`."""
        count = [] if ranks is None else ["-n", ranks]
        return Job([*prefix, self.binary, *args, *count], self.directory, env)

    def __call__(self, *args, code=0, timeout=120, stdin="", **options):
        """Runs the command to its end; returns a `CompletedProcess` with text in `stdout` and `stderr`."""
        return self.start(*args, **options).finish(code, timeout, stdin)

    def json(self, *args, **options):
        """The command's `--json` summary."""
        return json.loads(self(*args, "--json", **options).stdout)

    def rows(self, *args, **options):
        """The CSV that the command prints, as sorted tuples of text without the header."""
        return sorted(map(tuple, list(csv.reader(io.StringIO(self(*args, **options).stdout)))[1:]))

    def write(self, name, content):
        """Writes text or bytes to a file in the directory, and returns its path."""
        path = self.directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path
