"""Adds up JUnit files, and prints the last line of `./run test`."""

import sys
from collections import Counter
from xml.etree import ElementTree


def outcome(case):
    if case.find("failure") is not None or case.find("error") is not None:
        return "failed"
    return "passed" if case.find("skipped") is None else "skipped"


counts = Counter(outcome(case) for path in sys.argv[1:] for case in ElementTree.parse(path).iter("testcase"))
print(", ".join(f"{counts[name]} {name}" for name in ("passed", "failed", "skipped")))
