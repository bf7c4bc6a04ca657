"""Fixtures for the tests that drive the built program from outside."""

import collections

import pytest
from runner import BINARY, ROOT, Zipper

pytest.register_assert_rewrite("scenario", "stage", "faults")


@pytest.fixture
def zipper(tmp_path):
    """`zipper("merge", "t", "day.csv", "--date", day, ranks=3, code=0, timeout=120)`, run in `tmp_path`."""
    assert BINARY.exists(), f"{BINARY} is missing: use ./run build, or set ZIPPER"
    return Zipper(tmp_path)


@pytest.fixture(params=[1, 2, 3, 5], ids="{}ranks".format)
def ranks(request):
    return request.param


@pytest.fixture
def shared():
    """The folder of public data and cases beside the checkout."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip(f"{folder} is absent")
    return folder


def pytest_terminal_summary(terminalreporter):
    """Adds up the fault points that tests record, for docs/clusters.md."""
    points = collections.Counter()
    for report in terminalreporter.getreports("passed"):
        points.update({name: count for name, count in report.user_properties if name.endswith("points")})
    for name, count in sorted(points.items()):
        terminalreporter.write_line(f"{count} {name}")
