"""Kills and I/O errors at every file operation of every command that commits."""

import errno
import os
import signal

import pytest
from faults import at_each, points_of, preload, start_and_freeze, victim
from stage import COMMANDS, RANKS, Stage

NEED_SPACE = {"write", "pwrite", "pwritev", "fallocate", "mkdir", "link"}
PUBLISH = {"link", "rename", "renameat2"}


@pytest.fixture(params=COMMANDS)
def stage(request, tmp_path):
    return Stage.build(request.param, tmp_path)


@pytest.fixture
def points(stage):
    return points_of(stage.copy("counted"), stage.command)


def run_with(action, stage, zipper, point):
    result = zipper(*stage.command, ranks=RANKS, env=preload(zipper, point, action), code=None, timeout=60)
    assert victim(zipper), "the fault never struck"
    return result


def test_kill(stage, points, record_property):
    def trial(zipper, point):
        if point.number % 2:
            result = run_with("kill", stage, zipper, point)
            assert result.returncode == 1, result.stderr
        else:
            job = start_and_freeze(zipper, stage.command, point)
            job.signal(signal.SIGKILL)
            result = job.finish(-signal.SIGKILL)
        stage.verify(zipper, result)

    at_each(points, stage, trial)
    record_property("kill points", len(points))


@pytest.mark.parametrize("cause", ["EIO", "ENOSPC"])
def test_error(stage, points, cause, record_property):
    # Once the command has committed, a failure to compact or to tidy up is only a warning.
    commit = next(p for p in points if p.call == "link" or (p.call in PUBLISH and "data/t/" not in p.path))
    commits_once = sum(point.call == "link" for point in points) <= 1
    chosen = [point for point in points if cause == "EIO" or point.call in NEED_SPACE]

    def trial(zipper, point):
        result = run_with(cause.lower(), stage, zipper, point)
        precedes = point.number <= commit.number if point.rank == 0 else commits_once
        matters = point.call in NEED_SPACE | PUBLISH | {"fsync"} and ".lock" not in point.path
        assert result.returncode in ([1] if precedes and matters else [0, 1]), result.stderr
        # MPI-IO does not pass on why it could not open or resize a file.
        reason = "data/" if point.call in ("open", "ftruncate") else os.strerror(getattr(errno, cause))
        assert result.returncode == 0 or reason in result.stderr, result.stderr
        stage.verify(zipper, result)

    at_each(chosen, stage, trial)
    record_property(f"{cause} points", len(chosen))


@pytest.mark.parametrize("name", ["large.csv", "large.h5"])
def test_failed_early_sync_of_a_large_output(zipper, name):
    """The system reports a lost write only once, so the final sync would succeed."""
    data = zipper.directory / "data"
    data.mkdir()
    command = ("generate", "users", "--users", 1_500_000, "-o", f"data/{name}")
    early, final, *_ = points_of(zipper, command, call="fsync")
    assert (early.rank, early.path) == (final.rank, final.path)
    (data / name).unlink()
    result = zipper(*command, ranks=RANKS, env=preload(zipper, early, "eio", call="fsync"), code=1)
    assert os.strerror(errno.EIO) in result.stderr
    assert list(data.iterdir()) == []


def test_failure_reported_after_succeeding(stage, points, record_property):
    chosen = [point for point in points if point.call in PUBLISH]

    def trial(zipper, point):
        result = run_with("lie", stage, zipper, point)
        # It is NFS that reports such failures, and it has no renameat2.
        assert result.returncode == 0 or point.call == "renameat2", result.stderr
        stage.verify(zipper, result)

    at_each(chosen, stage, trial)
    record_property("false failure points", len(chosen))
