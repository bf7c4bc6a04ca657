"""One module for each group of measurements. A new module is found by itself, and must be a `Group`."""

import importlib
import pkgutil
from collections.abc import Iterator
from typing import Protocol, cast

from bench.harness import Bench
from bench.results import Result


class Group(Protocol):
    ORDER: int
    """Its place in a run and in the report. Groups from `ON_REQUEST` on run only when named."""

    def run(self, bench: Bench) -> Iterator[Result]: ...


ON_REQUEST = 100


def all_groups() -> dict[str, Group]:
    names = [module.name for module in pkgutil.iter_modules(__path__)]
    groups = {name: cast(Group, importlib.import_module(f"{__name__}.{name}")) for name in names}
    return dict(sorted(groups.items(), key=lambda item: item[1].ORDER))
