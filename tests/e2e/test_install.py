"""An installed prefix, used where the checkout and its environment cannot be seen."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from manual import BASH, shown
from runner import BINARY, ONE_HOST, ROOT, Job, require

USE = """
for hidden in "$@"; do mount -t tmpfs none "$hidden"; done
export PATH=$PREFIX/bin:/usr/bin:/bin
job=$PREFIX/share/zipper/jobs/user_info.toml
zipper generate users --users 1000 -o users.csv
zipper generate delta --users 1000 -o delta.csv
zipper init users users.csv --job "$job" --date 2020-06-14 --timezone Asia/Shanghai -n 3
zipper merge users delta.csv --job "$job" --date 2020-06-15 -n 2
zipper export users -o users.orc
zipper export users -n 3 | wc -l
"""


@pytest.mark.skipif(BINARY != ROOT / "build/bin/zipper", reason="./run install installs the plain build")
def test_programs_and_library(tmp_path):
    require(subprocess.run(["unshare", "-Urm", "true"]).returncode == 0, "needs user namespaces")
    prefix = tmp_path / "prefix"

    def follow_manual(words):
        commands = re.sub(r"(~|\$HOME)/\.local", str(prefix), shown("library.md", words))
        return Job([*BASH, commands], ROOT, ONE_HOST).finish(timeout=1800).stdout

    follow_manual("./run install")

    hidden = [(ROOT / ".env").resolve(), ROOT, *Path("/usr/share").glob("zoneinfo")]
    used = Job(["unshare", "-Urm", "bash", "-ec", USE, "use", *hidden], tmp_path, {"PREFIX": prefix}).finish()
    assert used.stdout == "1011\n"
    assert os.access(prefix / "share/zipper/slurm/nightly.sbatch", os.R_OK)
    assert "complete -o default" in (prefix / "share/bash-completion/completions/zipper").read_text()

    shutil.rmtree(ROOT / "build/example", ignore_errors=True)
    assert follow_manual("docs/example").endswith("\n220 rows\n")
    mpirun = [prefix / "libexec/zipper/env/bin/mpirun", "--oversubscribe", "--bind-to", "none", "-n", 3]
    prices = ROOT / "build/example/prices"
    assert Job([*mpirun, prices, "prices"], tmp_path, ONE_HOST).finish().stdout == "330 rows\n"
    shutil.rmtree(prices.parent)
    shutil.rmtree(prefix)
