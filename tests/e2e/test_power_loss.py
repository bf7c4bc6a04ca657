"""A trace of system calls shows that each file and directory is synced before anything refers to it."""

import os
import re
import shutil

import pytest
from runner import require
from stage import COMMANDS, RANKS, Stage

WRITES = {"write", "pwrite64", "writev", "pwritev", "pwritev2", "ftruncate"}
RENAMES = {"rename", "renameat", "renameat2"}
LINKS = {"link", "linkat"}
REMOVALS = {"unlink", "unlinkat", "rmdir"}
TRACED = WRITES | RENAMES | LINKS | REMOVALS | {"openat", "mkdir", "mkdirat", "fsync", "fdatasync"}


def calls_in(trace, directory):
    """Yields the process, name, paths and text of each call that succeeded, in the order of their ends."""
    begun = {}
    for line in trace.splitlines():
        process, text = line.split(maxsplit=1)
        if text.endswith("<unfinished ...>"):
            begun[process] = text.removesuffix("<unfinished ...>")
            continue
        if text.startswith("<..."):
            text = begun.pop(process) + text.partition("resumed>")[2]
        call = re.match(r"(\w+)\((.*)\) += \d", text)
        if not call:
            continue
        if call[1] in WRITES or "sync" in call[1]:
            paths = re.findall(r"^\d+<([^>]*)>", call[2])
        else:
            named = re.findall(r'(?:<([^>]*)>, )?"([^"]*)"', call[2])
            paths = [os.path.normpath(os.path.join(base or directory, name)) for base, name in named]
        if paths and paths[-1].startswith(f"{directory}/data"):
            yield process, call[1], paths, call[2]


class Disk:
    """What a power cut could still take. A sync covers one process's writes: ranks may be on other hosts."""

    def __init__(self, existing):
        self.existing = existing
        self.unsynced_writes = set()
        self.unsynced_names = set()
        self.commits = 0

    def at_risk(self, path):
        inside = [name for name in self.unsynced_names if name.startswith(path + "/")]
        return inside + [file for file, _ in self.unsynced_writes if f"{file}/".startswith(path + "/")]

    def publish(self, source, target):
        assert self.at_risk(source) == [], f"{target} gets its name before its content is synced"
        if target.endswith(".json"):
            early = [name for name in self.unsynced_names if not name.endswith((".tmp", "/lock"))]
            assert early == [], f"{target} is committed before these names are synced"
        self.commits += 1
        self.unsynced_names.add(target)

    def remove(self, path):
        if path in self.existing:
            newer = [name for name in self.unsynced_names if name.endswith((".json", "/parts"))]
            assert newer == [], f"{path} is deleted before its successor is synced"
        self.unsynced_names.discard(path)
        self.unsynced_writes = {write for write in self.unsynced_writes if write[0] != path}

    def apply(self, process, call, paths, text):
        path = paths[0]
        if call in WRITES:
            self.unsynced_writes.add((path, process))
        elif "sync" in call:
            self.unsynced_writes.discard((path, process))
            self.unsynced_names = {name for name in self.unsynced_names if os.path.dirname(name) != path}
        elif call in RENAMES | LINKS:
            self.publish(*paths)
            if call in RENAMES:
                self.unsynced_names.discard(path)
        elif call in REMOVALS:
            self.remove(path)
        elif call.startswith("mkdir") or ("O_CREAT" in text and path not in self.existing):
            self.unsynced_names.add(path)


@pytest.mark.parametrize("name", COMMANDS)
def test_everything_is_synced_before_it_is_referred_to(name, tmp_path):
    require(shutil.which("strace"), "strace is not installed")
    stage = Stage.build(name, tmp_path)
    zipper = stage.copy("traced")
    data = zipper.directory / "data"
    disk = Disk({str(path) for path in data.rglob("*")})
    calls = ",".join(f"?{call}" for call in TRACED)
    zipper(
        *stage.command,
        ranks=RANKS,
        prefix=["strace", "--seccomp-bpf", "-fy", "-s0", "-o", "trace", "-e", calls],
    )

    for call in calls_in((zipper.directory / "trace").read_text(), zipper.directory):
        disk.apply(*call)
    assert disk.commits > 0
    assert [path for path in disk.at_risk(str(data)) if os.path.exists(path) and "/lock" not in path] == []
