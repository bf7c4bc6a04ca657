"""The hardware, and how fast it moves bytes."""

import functools
import os
import platform
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

BLOCK_BYTES = 4 << 20


@dataclass
class Rates:
    """Bytes a second, with a thread on each core."""

    read: float  # From the page cache.
    write: float  # Synced.

    def seconds(self, read_bytes: int, written_bytes: int) -> float:
        return read_bytes / self.read + written_bytes / self.write


@functools.cache
def measure_rates(directory: Path, cores: int, total_bytes: int) -> Rates:
    blocks = max(1, total_bytes // BLOCK_BYTES // cores)
    block = os.urandom(BLOCK_BYTES)
    paths = [directory / f"rate-{core}" for core in range(cores)]

    def write(path: Path) -> None:
        with path.open("wb", buffering=0) as file:
            for index in range(blocks):
                file.write(block)
                # This starts the write-back, as a well-written job would; dirty pages stay in the cache.
                os.posix_fadvise(file.fileno(), index * BLOCK_BYTES, BLOCK_BYTES, os.POSIX_FADV_DONTNEED)
            os.fsync(file.fileno())

    def read(path: Path) -> None:
        buffer = bytearray(256 << 10)
        with path.open("rb", buffering=0) as file:
            while file.readinto(buffer):
                pass

    def median_rate(work: Callable[[Path], None], before: Callable[[Path], object]) -> float:
        seconds = []
        for _ in range(3):
            for path in paths:
                before(path)
            with ThreadPoolExecutor(cores) as pool:
                started = time.perf_counter()
                list(pool.map(work, paths))
                seconds.append(time.perf_counter() - started)
        return blocks * BLOCK_BYTES * cores / statistics.median(seconds)

    def clear(path: Path) -> None:
        path.unlink(missing_ok=True)
        os.sync()

    write_rate = median_rate(write, clear)
    rates = Rates(median_rate(read, Path.stat), write_rate)
    for path in paths:
        path.unlink()
    return rates


def describe_machine(cores: int) -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    models = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    memory_bytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return f"{cores} cores of {models[0] if models else platform.machine()}, {memory_bytes / 2**30:.0f} GiB"
