"""Runs what the README and the manual show, as written.

Each page runs in an empty directory with `jobs` and `slurm` linked in. Its `sh` and `python` blocks run in
order, and a `text` block directly after one is its standard output. A `bash` block needs more, such as
Slurm or a server, and is run by the tests of that.
"""

import re
import sys

import pytest
from manual import BASH, BLOCK, PAGES, furnish
from runner import ROOT, Job


def page_name(page):
    return str(page.relative_to(ROOT))


@pytest.fixture
def run(tmp_path):
    environment = furnish(tmp_path)
    return lambda *argv: Job(argv, tmp_path, environment).finish(timeout=300).stdout


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=page_name)
def test_page_runs_as_written(run, page):
    for language, code, expected in BLOCK.findall(page.read_text()):
        printed = run(*(BASH if language == "sh" else [sys.executable, "-c"]), code)
        assert not expected or printed == expected, code


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_command_and_option_is_in_the_manual(run):
    manual = "".join(page.read_text() for page in PAGES)
    commands = re.findall(r"^  (\w+)  ", run("zipper", "--help"), re.MULTILINE)
    assert "merge" in commands
    assert [command for command in commands if not re.search(rf"`(zipper )?{command}\b", manual)] == []
    helps = "".join(run("zipper", command, "--help") for command in commands if command != "completion")
    options = {option for option in re.findall(r"--[a-z-]+", helps) if not option.startswith("--old-")}
    assert options - set(re.findall(r"--[a-z-]+", manual)) == set()


def test_demo(run, tmp_path):
    assert "9999-99-99" in run(ROOT / "docs/demo.sh")
    assert (tmp_path / "users.h5").exists()
