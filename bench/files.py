"""Files and directories, treated alike."""

import os
import shutil
from pathlib import Path


def size_of(path: Path) -> int:
    return sum(file.stat().st_size for file in (path, *path.rglob("*")) if file.is_file())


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
