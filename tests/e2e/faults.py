"""Runs commands under the preloaded library of tests/faults."""

import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import pytest
from runner import BINARY
from stage import RANKS

LIBRARY = BINARY.parents[1] / "tests/libfaults.so"


class Point(NamedTuple):
    """One file operation of one rank."""

    rank: int
    number: int
    call: str
    path: str


def preload(zipper, point=None, action="", log="faults.log", **settings):
    """The environment that brings `action` about at `point`. Each of `settings` is a FAULT_ variable."""
    assert LIBRARY.exists(), f"{LIBRARY} is missing: build the tests beside {BINARY}"
    settings |= {"directory": zipper.directory / "data", "log": zipper.directory / log, "action": action}
    if point:
        settings |= {"rank": point.rank, "at": point.number}
    # A killed mpirun leaves its own files behind, so they go where pytest removes them.
    private = {"TMPDIR": zipper.directory, "OMPI_MCA_btl_sm_backing_directory": zipper.directory}
    return {"LD_PRELOAD": LIBRARY} | private | {f"FAULT_{name.upper()}": v for name, v in settings.items()}


def log_of(zipper):
    log = zipper.directory / "faults.log"
    return [line.split("\t") for line in log.read_text().split("\n")[:-1]] if log.exists() else []


def victim(zipper):
    """The id of the process that the fault struck, if it has."""
    return next((int(process) for _, process, _, _, struck in log_of(zipper) if struck == "1"), None)


def points_of(zipper, command, **settings):
    """Runs the command, and returns the operations of rank 0 and of the busiest other rank."""
    zipper(*command, ranks=RANKS, env=preload(zipper, **settings))
    by_rank = [[] for _ in range(RANKS)]
    for rank, _, call, path, _ in log_of(zipper):
        points = by_rank[int(rank)]
        points.append(Point(int(rank), len(points) + 1, call, os.path.relpath(path, zipper.directory)))
    assert by_rank[0], "the library saw no operation"
    return by_rank[0] + max(by_rank[1:], key=len)


def wait_until(condition, what, seconds=120, pause=0.02):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(pause)
    return result


def wait_for_stop(zipper):
    """Returns the id of the process that the action `stop` has stopped."""
    process = wait_until(lambda: victim(zipper), "the fault")
    stat = Path(f"/proc/{process}/stat")
    wait_until(lambda: stat.read_text().rpartition(")")[2].split()[0] == "T", "the stop")
    return process


def start_and_freeze(zipper, command, point, **settings):
    """Returns the job with all its processes stopped, just before `point`."""
    job = zipper.start(*command, ranks=RANKS, env=preload(zipper, point, "stop", **settings))
    try:
        wait_for_stop(zipper)
    except AssertionError:
        job.signal(signal.SIGKILL)
        raise
    job.signal(signal.SIGSTOP)
    return job


def at_each(points, stage, trial):
    """Calls `trial(zipper, point)` on a fresh copy for each point, a few at once, as much is waiting."""

    def attempt(point):
        try:
            trial(stage.copy(f"{point.rank}-{point.number}"), point)
        except (AssertionError, pytest.fail.Exception) as failure:
            return f"{point}: {str(failure)[:1500]}"
        return None

    assert points
    with ThreadPoolExecutor(3) as pool:
        failures = [failure for failure in pool.map(attempt, points) if failure]
    assert not failures, f"{len(failures)} of {len(points)} points failed:\n" + "\n".join(failures[:5])
