"""Files and directories, treated alike."""

import os
import shutil
from pathlib import Path


def files_in(path: Path) -> list[Path]:
    return [file for file in (path, *path.rglob("*")) if file.is_file()]


def size_of(path: Path) -> int:
    return sum(file.stat().st_size for file in files_in(path))


def warm(*paths: Path) -> None:
    """Reads the files, as a machine may drop those that lie idle from its page cache."""
    buffer = bytearray(1 << 20)
    for file in (file for path in paths for file in files_in(path)):
        with file.open("rb", buffering=0) as stream:
            while stream.readinto(buffer):
                pass


def remove(*paths: Path) -> None:
    for path in paths:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def copy_table(table: Path, to: Path) -> Path:
    """A table's files never change, so links make a copy."""
    remove(to)
    return Path(shutil.copytree(table, to, copy_function=os.link, ignore=shutil.ignore_patterns("lock")))
