"""Runs zipper and its peers in turn, checks that they agree, and takes medians."""

import json
import os
import shlex
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.files import remove, size_of, warm
from bench.machine import measure_rates
from bench.results import Timing

ROOT = Path(__file__).resolve().parents[1]


def say(text: str) -> None:
    print(time.strftime("%T"), text, file=sys.stderr, flush=True)


def seconds_of(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def require_equal(found: dict[str, object]) -> None:
    if len(set(found.values())) > 1:
        raise SystemExit(f"bench: the results differ: {found}")


@dataclass
class Contender:
    """One way of doing a job. Each function takes the run's number, from 0."""

    name: str
    run: Callable[[int], float]  # Returns the seconds that count.
    digest: Callable[[], object] | None = None  # Of the first run's result; all in a race must agree.
    prepare: Callable[[int], object] = lambda _: None
    reads: Sequence[Path] = ()  # Brought into the page cache before each run.
    writes: Path | None = None  # Removed after each run.


@dataclass
class Bench:
    build: Path
    work: Path
    users: int
    runs: int
    cores: int
    days: int
    last_command: str = ""

    @property
    def scratch(self) -> Path:
        """Emptied before and after each group."""
        return self.work / "scratch"

    def cached(self, name: str, make: Callable[[Path], object], until_rebuilt: bool = False) -> Path:
        """A file or directory that is kept between runs, or with `until_rebuilt` until zipper changes."""
        path = self.work / "data" / name
        built = (self.build / "libexec/zipper/zipper-rank").stat().st_mtime
        if not path.exists() or (until_rebuilt and path.stat().st_mtime < built):
            say(f"making {name}")
            unfinished = self.scratch / name
            remove(path, unfinished)
            make(unfinished)
            path.parent.mkdir(exist_ok=True)
            unfinished.rename(path)
        return path

    def zipper(self, *arguments: object) -> str:
        """Runs a command as a user would, and returns its standard output."""
        words = [str(argument) for argument in arguments]
        done = subprocess.run([self.build / "bin/zipper", *words], capture_output=True, text=True)
        if done.returncode != 0:
            raise SystemExit(f"bench: exit {done.returncode} from zipper {shlex.join(words)}\n{done.stderr}")
        for folder in (self.scratch, self.work / "data", ROOT):
            words = [word.removeprefix(f"{folder}/") for word in words]
        self.last_command = shlex.join(["zipper", *words])
        return done.stdout

    def timed(self, *arguments: object) -> float:
        """The whole command, launch and sync included."""
        return seconds_of(lambda: self.zipper(*arguments))

    def summary(self, *arguments: object) -> dict[str, Any]:
        """The command's `--json`, with its whole time as `wall_seconds`."""
        started = time.perf_counter()
        summary: dict[str, Any] = json.loads(self.zipper(*arguments, "--json"))
        return summary | {"wall_seconds": time.perf_counter() - started}

    def race(self, *contenders: Contender, runs: int | None = None, expected: object = None) -> list[Timing]:
        """Alternates the contenders. It stops after the first round if their results differ."""
        timings = [Timing(contender.name, 0) for contender in contenders]
        for number in range(runs or self.runs):
            digests = {} if expected is None else {"expected": expected}
            for contender, timing in zip(contenders, timings, strict=True):
                contender.prepare(number)
                warm(*contender.reads)
                os.sync()  # No one pays for the write-back of another.
                timing.samples.append(contender.run(number))
                if number == 0:
                    timing.command = self.last_command
                    timing.limit_seconds = self._limit_seconds(contender)
                    if contender.digest:
                        digests[contender.name] = contender.digest()
                if contender.writes:
                    remove(contender.writes)
            require_equal(digests)
        for timing in timings:
            timing.seconds = statistics.median(timing.samples)
            say(f"{timing.name}: {' '.join(f'{sample:.3f}' for sample in timing.samples)} s")
        return timings

    def limit_seconds(self, read_bytes: int, written_bytes: int) -> float:
        # A disk's cache takes a short burst faster than a long one, so the sample is of about the same size.
        rates = measure_rates(self.scratch, self.cores, 1 << min(written_bytes.bit_length(), 32))
        return rates.seconds(read_bytes, written_bytes)

    def _limit_seconds(self, contender: Contender) -> float | None:
        if not contender.reads or not contender.writes:
            return None
        return self.limit_seconds(sum(map(size_of, contender.reads)), size_of(contender.writes))
