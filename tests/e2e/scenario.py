"""Reads and plays the text scenarios that tests/scenarios/README.md describes."""

import json
import shlex
from dataclasses import dataclass, field

TAKES_INPUT = {"init", "merge", "import", "rewrite"}


@dataclass
class Step:
    place: str
    mark: str
    words: list
    body: list = field(default_factory=list)
    code: int = 0
    message: list = field(default_factory=list)
    printed: list = field(default_factory=list)
    summary: dict = field(default_factory=dict)

    def text(self):
        return "".join(line + "\n" for line in self.body)


@dataclass
class Case:
    title: str
    steps: list = field(default_factory=list)


def read_cases(path):
    cases = []
    for number, line in enumerate(path.read_text().splitlines(), 1):
        mark, _, rest = line.partition(" ")
        if mark == "===":
            cases.append(Case(f"{path.stem}: {rest}"))
        elif mark in ("$", "$$", ">", "<"):
            cases[-1].steps.append(Step(f"{path}:{number}", mark, shlex.split(rest)))
        elif line:
            add_line(cases[-1].steps[-1], mark, rest, line)
    return cases


def add_line(step, mark, rest, line):
    if mark == "!":
        code, *step.message = shlex.split(rest)
        step.code = int(code)
    elif mark == "~":
        step.printed += shlex.split(rest)
    elif mark == "?":
        step.summary |= {name: json.loads(value) for name, value in (w.split("=") for w in rest.split())}
    else:
        step.body.append(line)


def files_in(directory):
    return {p: p.read_bytes() for p in directory.rglob("*") if p.is_file() and p.name != "lock"}


def compare_rows(step, text):
    found, expected = text.splitlines(), step.body
    if step.words[0] != "history" and "--sort" not in step.words:
        found, expected = found[:1] + sorted(found[1:]), expected[:1] + sorted(expected[1:])
    assert found == expected, step.place


def arguments_of(step, zipper):
    command, *options = step.words
    if step.summary:
        options.append("--json")
    if step.mark == "$$":
        return [command, *options]
    paths = ["old.csv" if command == "rewrite" else "table"]
    if command in TAKES_INPUT:
        # No digit in the name, so that a line number or key expected in a message cannot be found there.
        paths.append(zipper.write("input" if "--input-format" in options else "input.csv", step.text()).name)
    return [command, *paths, *options]


def run_command(step, zipper, ranks):
    arguments = arguments_of(step, zipper)
    before = files_in(zipper.directory)
    result = zipper(*arguments, ranks=ranks, code=None)
    said = f"{step.place} on {ranks} ranks:\n{result.stderr}{result.stdout}"
    assert result.returncode == step.code, said
    # `check` lists faults in its report, which is part of its message.
    message = result.stderr + (result.stdout if arguments[0] == "check" else "")
    assert [word for word in step.message if word not in message] == [], said
    assert [word for word in step.printed if word not in result.stdout] == [], said
    if step.summary:
        summary = json.loads(result.stdout)
        assert {name: summary.get(name, "absent") for name in step.summary} == step.summary, said
    if step.code != 0 or "--dry-run" in arguments:
        assert files_in(zipper.directory) == before, said
    if step.code != 0:
        lines = [line for line in result.stderr.splitlines() if line.strip()]
        assert len(set(lines)) == len(lines), said
        assert "MPI_ABORT" not in result.stderr, said
    if step.body and (step.mark == "$$" or arguments[0] not in TAKES_INPUT):
        compare_rows(step, result.stdout)


def play(case, zipper, rank_counts):
    """Runs the steps, each command on the next count from the iterator `rank_counts`."""
    for step in case.steps:
        if step.mark == ">":
            zipper.write(step.words[0], step.text())
        elif step.mark == "<":
            compare_rows(step, (zipper.directory / step.words[0]).read_text())
        else:
            run_command(step, zipper, next(rank_counts))
