"""The commands that the README and the manual show."""

import os
import re

from runner import BINARY, ONE_HOST, ROOT

PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")])
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```\n(?:\s*^```text\n(.*?)^```$)?", re.MULTILINE | re.DOTALL)
BASH = ["bash", "-eu", "-o", "pipefail", "-c"]


def shown(page, words):
    """The page's one `bash` block that holds these words."""
    blocks = re.findall(r"^```bash\n(.*?)^```$", (ROOT / "docs" / page).read_text(), re.MULTILINE | re.DOTALL)
    [block] = [block for block in blocks if words in block]
    return block


def furnish(directory):
    """Makes a directory what the pages expect. Returns their environment."""
    for folder in ("jobs", "slurm"):
        (directory / folder).symlink_to(ROOT / folder)
    return ONE_HOST | {"PATH": f"{BINARY.parent}:{os.environ['PATH']}"}
