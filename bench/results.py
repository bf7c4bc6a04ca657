"""What a group of measurements yields."""

from dataclasses import dataclass, field


@dataclass
class Timing:
    """One contender's runs."""

    name: str
    seconds: float  # The median.
    samples: list[float] = field(default_factory=list)
    command: str = ""
    limit_seconds: float | None = None  # Just to read its input's bytes, and to write and sync its output's.


@dataclass
class Ratio:
    """A figure of zipper's against another, with its targets."""

    work: str
    against: str
    ours: float
    theirs: float
    must: float
    goal: float
    at_most: bool = False  # The targets bound ours over theirs; otherwise they are speed-ups to reach.
    unit: str = "s"
    command: str = ""
    limit_seconds: float | None = None
    samples: dict[str, list[float]] = field(default_factory=dict)

    @property
    def value(self) -> float:
        return self.ours / self.theirs if self.at_most else self.theirs / self.ours

    def meets(self, target: float) -> bool:
        return self.value <= target if self.at_most else self.value >= target

    @property
    def verdict(self) -> str:
        return "goal" if self.meets(self.goal) else "must" if self.meets(self.must) else "MISSED"


@dataclass
class Table:
    """Figures that are recorded, not compared with one target."""

    title: str
    header: list[str]
    rows: list[list[str]]


type Result = Ratio | Table


def versus(
    work: str, ours: Timing, *others: Timing, must: float, goal: float, at_most: bool = False
) -> Ratio:
    """Compares with the fastest of `others`."""
    best = min(others, key=lambda timing: timing.seconds)
    samples = {timing.name: timing.samples for timing in (ours, *others)}
    figures = (ours.seconds, best.seconds, must, goal, at_most)
    return Ratio(
        work, best.name, *figures, command=ours.command, limit_seconds=ours.limit_seconds, samples=samples
    )
