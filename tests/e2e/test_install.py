"""An installed prefix, used where the checkout and its environment cannot be seen."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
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
    Job([ROOT / "run", "install", prefix]).finish(timeout=1800)

    hidden = [(ROOT / ".env").resolve(), ROOT, *Path("/usr/share").glob("zoneinfo")]
    used = Job(["unshare", "-Urm", "bash", "-ec", USE, "use", *hidden], tmp_path, {"PREFIX": prefix}).finish()
    assert used.stdout == "1011\n"
    assert os.access(prefix / "share/zipper/slurm/nightly.sbatch", os.R_OK)
    assert "complete -o default" in (prefix / "share/bash-completion/completions/zipper").read_text()

    shutil.copytree(ROOT / "docs/example", tmp_path / "example")
    compilers = {"CC": "gcc", "CXX": "g++"}
    Job(
        ["cmake", "-S", "example", "-B", "made", "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}"],
        tmp_path,
        compilers,
    ).finish()
    Job(["cmake", "--build", "made"], tmp_path).finish(timeout=600)
    mpirun = [prefix / "libexec/zipper/env/bin/mpirun", "--oversubscribe", "--bind-to", "none", "-n", 3]
    assert Job([*mpirun, "made/prices", "prices"], tmp_path, ONE_HOST).finish().stdout == "330 rows\n"
    shutil.rmtree(prefix)
