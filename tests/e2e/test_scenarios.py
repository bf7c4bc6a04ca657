"""The text scenarios: the project's own, and the cases beside the checkout."""

import itertools

import pytest
from runner import ROOT
from scenario import play, read_cases


def cases_in(folder):
    cases = [case for path in sorted(folder.glob("*.txt")) for case in read_cases(path)]
    absent = pytest.param(None, marks=pytest.mark.skip(f"{folder} is absent"))
    return [pytest.param(case, id=case.title) for case in cases] or [absent]


@pytest.mark.parametrize("case", cases_in(ROOT / "tests/scenarios"))
def test_on_one_rank(case, zipper):
    play(case, zipper, itertools.repeat(1))


@pytest.mark.parametrize("case", cases_in(ROOT / "tests/scenarios"))
def test_on_changing_rank_counts(case, zipper):
    play(case, zipper, itertools.islice(itertools.cycle([2, 3, 5]), len(case.title) % 3, None))


@pytest.mark.parametrize("case", cases_in(ROOT.parent / "shared/cases"))
def test_shared_case(case, zipper, ranks):
    play(case, zipper, itertools.repeat(ranks))
