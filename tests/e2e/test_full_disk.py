"""A real file system that fills up: a small tmpfs in a private mount namespace."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from namespace import Namespace
from runner import Zipper, require
from stage import RANKS, Stage, contents, leftovers, rows

DISK_BYTES = 8 << 20


class OnSmallDisk(Zipper):
    """Runs where data/ is a tmpfs. `directory` shows it to the test through the namespace's holder."""

    def __init__(self, directory, holder):
        super().__init__(Path(f"/proc/{holder}/root{directory}"))
        self.enter = ["nsenter", "-t", holder, "-U", "-m", "-w", "--preserve-credentials"]

    def start(self, *args, **options):
        return super().start(*args, prefix=self.enter, **options)

    def leave_free(self, free_bytes):
        filler = self.directory / "data/filler"
        filler.unlink(missing_ok=True)
        room = os.statvfs(filler.parent)
        filler.write_bytes(bytes(room.f_bavail * room.f_frsize - free_bytes))
        return filler


@pytest.fixture
def small_disk():
    require(subprocess.run(["unshare", "-Urm", "true"], check=False).returncode == 0, "no user namespaces")
    holders = []

    def mount(directory):
        holders.append(Namespace(["-Urm"], f"mount -t tmpfs -o size={DISK_BYTES} tmpfs data", directory))
        zipper = OnSmallDisk(directory, holders[-1].process)
        shutil.copytree(directory / "data", zipper.directory / "data", dirs_exist_ok=True)
        return zipper

    yield mount
    for holder in holders:
        holder.close()


@pytest.mark.parametrize("name", ["init", "merge", "erase", "compact", "rewrite-h5", "rewrite-csv"])
def test_a_full_disk_changes_nothing_until_there_is_room(name, tmp_path, small_disk, record_property):
    stage = Stage.build(name, tmp_path, keys=20000)
    zipper = small_disk(stage.copy("small").directory)
    free_bytes, failures = 0, 0
    while True:
        filler = zipper.leave_free(free_bytes)
        result = zipper(*stage.command, ranks=RANKS, code=None)
        filler.unlink()
        if result.returncode == 0:
            break
        assert result.returncode == 1, result.stderr
        assert "No space left on device" in result.stderr
        assert contents(zipper) == stage.old
        assert leftovers(zipper.directory / "data") == []
        free_bytes, failures = free_bytes * 3 // 2 + 8192, failures + 1
    assert failures > 0
    stage.verify(zipper, result)
    record_property("full tmpfs points", failures)


def test_a_full_scratch_directory_is_named(zipper, small_disk):
    (zipper.directory / "data").mkdir()
    zipper.write("users.csv", rows(range(1000000), "a"))
    zipper = small_disk(zipper.directory)
    zipper.leave_free(64 << 10)
    command = ["init", "t", "users.csv", "--key", "id", "--date", "2024-01-01", "--memory", "4M"]
    assert "--scratch" in zipper(*command, "--scratch", "data", ranks=RANKS, code=1).stderr
    assert os.listdir(zipper.directory / "data") == ["filler"]
    assert zipper.json(*command, ranks=RANKS)["version"] == 1
