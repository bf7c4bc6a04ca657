"""Two commands on one table: the first is frozen at each of its file operations while the second runs."""

import errno
import signal

import pytest
from faults import at_each, points_of, preload, start_and_freeze
from stage import RANKS, Stage, contents, leftovers, rows

RIVAL = ["merge", "data/t", "rival.csv", "--date", "2024-01-20"]
FOLD_AND_EXPIRE = [["compact", "data/t"], ["vacuum", "data/t", "--retain", "0s"]]


def after(stage, name, *commands):
    zipper = stage.copy(name)
    for command in commands:
        zipper(*command)
    return contents(zipper)


def while_frozen(job, work):
    try:
        work()
    finally:
        job.signal(signal.SIGCONT)
        result = job.finish(None)
    return result


@pytest.mark.parametrize("name", ["merge", "vacuum"])
def test_the_lock_turns_a_second_writer_away_but_no_reader(name, tmp_path):
    stage = Stage.build(name, tmp_path)
    zipper = stage.copy("raced")
    commit = next(point for point in points_of(stage.copy("counted"), stage.command) if point.call == "link")

    def others():
        for command in [RIVAL, *FOLD_AND_EXPIRE]:
            assert "another writer" in zipper(*command, ranks=RANKS, code=4).stderr
        assert contents(zipper) == stage.old

    result = while_frozen(start_and_freeze(zipper, stage.command, commit), others)
    assert result.returncode == 0, result.stderr
    assert contents(zipper) == stage.new


@pytest.mark.parametrize(
    ("name", "rivals"),
    [
        ("merge", [RIVAL]),
        ("merge", [RIVAL, *FOLD_AND_EXPIRE]),
        ("restore", FOLD_AND_EXPIRE),
        ("compact", [RIVAL]),
        ("vacuum", [RIVAL]),
    ],
    ids=["merge-merge", "merge-vacuum", "restore-vacuum", "compact-merge", "vacuum-merge"],
)
def test_no_commit_is_lost_without_the_lock(name, rivals, tmp_path, record_property):
    stage = Stage.build(name, tmp_path)
    rivals_only = after(stage, "rivals", *rivals)
    both = after(stage, "both", stage.command, *rivals)
    points = [
        p for p in points_of(stage.copy("counted"), stage.command) if p.rank == 0 and "write" not in p.call
    ]

    def trial(zipper, point):
        def others():
            for command in rivals:
                zipper(*command, env=preload(zipper, log="rival.log", no_locks=errno.ENOSYS))

        result = while_frozen(start_and_freeze(zipper, stage.command, point, no_locks=errno.ENOLCK), others)
        # A restore that comes second finds its version expired.
        assert result.returncode in ([0, 3, 4] if name == "restore" else [0, 4]), result.stderr
        assert contents(zipper) == (both if result.returncode == 0 else rivals_only), result.stderr
        zipper("vacuum", "data/t", "--retain", "0s")
        zipper("check", "data/t")
        assert leftovers(zipper.directory / "data") == []

    at_each(points, stage, trial)
    record_property("race points", len(points))


def test_a_reader_beside_vacuum_sees_a_whole_version_or_asks_to_be_rerun(tmp_path, record_property):
    stage = Stage.build("merge", tmp_path)
    reader = ["export", "data/t"]
    points = points_of(stage.copy("counted"), reader, reads=1)

    def trial(zipper, point):
        def others():
            for command in [stage.command, *FOLD_AND_EXPIRE]:
                zipper(*command)

        result = while_frozen(start_and_freeze(zipper, reader, point, reads=1), others)
        assert result.returncode in (0, 1), result.stderr
        assert result.returncode == 1 or sorted(result.stdout.splitlines()) in (stage.old, stage.new)

    at_each(points, stage, trial)
    record_property("race points", len(points))


@pytest.mark.parametrize("settings", [{}, {"no_locks": errno.ENOLCK}], ids=["locked", "unlocked"])
def test_writers_started_at_once_all_land_when_rerun(zipper, settings):
    zipper("init", "data/t", zipper.write("first.csv", rows([0], "a")), "--key", "id", "--date", "2024-01-01")
    waiting = {key: zipper.write(f"{key}.csv", rows([key], "a")) for key in range(1, 5)}
    landed = {"0"}
    for _ in range(20):
        env = preload(zipper, **settings)
        jobs = {
            key: zipper.start("merge", "data/t", file, "--date", f"2024-02-0{key}", ranks=RANKS, env=env)
            for key, file in waiting.items()
        }
        for key, result in [(key, job.finish(None)) for key, job in jobs.items()]:
            assert result.returncode in (0, 4), result.stderr
            if result.returncode == 0:
                landed.add(str(key))
                del waiting[key]
        assert {row[0] for row in zipper.rows("export", "data/t")} == landed
        if not waiting:
            return
    pytest.fail(f"{list(waiting)} never landed")
