"""The scripts of slurm/ under a real one-node Slurm, in a network namespace of its own."""

import csv
import re
import shlex
import shutil
from pathlib import Path

import pytest
from faults import Point, preload, victim, wait_until
from manual import BASH, furnish, shown
from namespace import Network
from runner import BINARY, ROOT, require

CONFIGURATION = """
ClusterName=test
SlurmctldHost=node(127.0.0.1)
SlurmUser=root
AuthType=auth/none
CredType=cred/none
AuthInfo=cred_expire=10
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=1,batch_sched_delay=0
KillWait=2
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
SlurmctldLogFile={home}/slurmctld.log
SlurmdLogFile={home}/slurmd.log
NodeName=node NodeAddr=127.0.0.1 CPUs=4 RealMemory=4000
PartitionName=all Nodes=node Default=YES
"""

# Both daemons fail to resolve any address while loopback is the only one.
START = """
ip address add 10.77.0.1/32 dev lo
export SLURM_CONF=$PWD/slurm.conf
slurmctld
slurmd
"""


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    missing = [program for program in ("slurmctld", "slurmd", "sbatch") if not shutil.which(program)]
    require(not missing, f"Slurm is not installed: {missing}")
    home = tmp_path_factory.mktemp("slurm")
    (home / "state").mkdir()
    (home / "slurm.conf").write_text(CONFIGURATION.format(home=home))
    (home / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
    network = Network(START, home, {"node": "10.77.0.1"})
    yield network
    network.close()


class Slurm:
    def __init__(self, network, directory):
        self.network = network
        self.directory = directory

    def __call__(self, *argv, code=0, **variables):
        env = {"SLURM_CONF": self.network.directory / "slurm.conf", "ZIPPER": BINARY} | variables
        return self.network.start(*argv, directory=self.directory, env=env).finish(code, timeout=300)

    def submit(self, script, *args, **variables):
        options = ["--parsable", "--ntasks=3", "--output=job.log"]
        return self("sbatch", *options, ROOT / "slurm" / script, *args, **variables).stdout.strip()

    def wait(self, job, code=0):
        """Returns the job's log, once it has ended with `code`."""

        def ended():
            record = self("scontrol", "show", "job", job).stdout
            return record if "JobState=COMPLETED" in record or "JobState=FAILED" in record else None

        record = wait_until(ended, f"job {job}", seconds=300, pause=0.3)
        log = Path(re.search(r"StdOut=(.*)", record)[1]).read_text()
        assert f" ExitCode={code}:0" in record, log
        return log


@pytest.fixture
def slurm(cluster, zipper):
    zipper("init", "data/t", zipper.write("first.csv", "id,v\n1,1\n"), "--key", "id", "--date", "2024-01-01")
    return Slurm(cluster, zipper.directory)


def deliver(zipper, *days):
    for day in days:
        zipper.write(f"in/2024-01-0{day}/part.csv", f"id,v\n1,{day}\n")
        zipper.write(f"in/2024-01-0{day}/_SUCCESS", "")


def merged_days(zipper):
    return [int(row[1]) for row in zipper.rows("export", "data/t")]


def test_merge_and_rewrite_use_the_allocation(slurm, zipper):
    deliver(zipper, 2)
    zipper("export", "data/t", "-o", "flat.h5")
    batch = ["in/2024-01-02", "--date", "2024-01-02", "--json"]
    slurm.wait(slurm.submit("merge.sbatch", "data/t", *batch))
    log = slurm.wait(slurm.submit("rewrite.sbatch", "flat.h5", *batch, "--key", "id", "-o", "flat.h5"))
    assert log.count('"ranks":3') == 2
    zipper("import", "copy", "flat.h5", "--key", "id")
    assert merged_days(zipper) == [1, 2]
    assert zipper.rows("export", "copy") == zipper.rows("export", "data/t")


def test_nightly_catches_up_and_waits_for_unfinished_input(slurm, zipper):
    deliver(zipper, 2, 3, 4)
    (zipper.directory / "in/2024-01-03/_SUCCESS").unlink()
    nightly = ["nightly.sbatch", "data/t", "in/{date}"]
    assert "2024-01-03 is not merged" in slurm.wait(slurm.submit(*nightly, THROUGH="2024-01-04"), code=3)
    assert merged_days(zipper) == [1, 2, 4]
    deliver(zipper, 3, 5, 6)
    slurm.wait(slurm.submit(*nightly, THROUGH="2024-01-05"))
    assert merged_days(zipper) == [1, 2, 3, 4, 5]


def test_nightly_is_requeued_in_the_middle_of_a_merge(slurm, zipper):
    deliver(zipper, 2, 3, 4)
    stall = preload(zipper, Point(rank=0, number=4, call="", path=""), "stop")
    assignments = shlex.join(f"{name}={value}" for name, value in stall.items())
    wrapper = zipper.write(
        "stalling-zipper",
        f"""#!/bin/bash
        [[ $SLURM_RESTART_COUNT || $* != *2024-01-03* ]] || export {assignments}
        exec {shlex.quote(str(BINARY))} "$@"
        """,
    )
    wrapper.chmod(0o755)
    job = slurm.submit("nightly.sbatch", "data/t", "in/{date}", THROUGH="2024-01-04", ZIPPER=wrapper)
    wait_until(lambda: victim(zipper), "the second merge")
    assert merged_days(zipper) == [1, 2]
    slurm("scontrol", "requeue", job)
    slurm.wait(job)
    assert "Restarts=1" in slurm("scontrol", "show", "job", job).stdout
    assert merged_days(zipper) == [1, 2, 3, 4]
    zipper("check", "data/t")


def test_scaling_writes_every_figure(slurm, zipper):
    slurm.wait(slurm.submit("scaling.sbatch", ".", "scaling.csv", USERS=2000, USERS_PER_RANK=1000))
    _, *rows = csv.reader((zipper.directory / "scaling.csv").read_text().splitlines())
    assert [row[:4] for row in rows] == [
        [scaling, str(2000 if scaling == "strong" else 1000 * ranks), command, str(ranks)]
        for scaling in ("strong", "weak")
        for ranks in (1, 2, 3)
        for command in ("rewrite", "merge")
    ]
    assert all(float(row[4]) > 0 for row in rows)
    assert list(zipper.directory.glob("zipper-scaling-*")) == []


def test_the_manuals_commands(slurm, zipper):
    def generate(what, day, *output):
        zipper("generate", what, "--users", 1000, "--day", day, *output)

    environment = furnish(zipper.directory)
    generate("users", 0, "-o", "first.csv")
    generate("delta", 1, "--format", "csv", "-o", "delta/")
    generate("delta", 2, "--format", "hive", "--output-delimiter", "\t", "-o", "origin/user_info/2020-06-16/")
    zipper.write("origin/user_info/2020-06-16/_SUCCESS", "")
    zipper("init", "users", "first.csv", "--job", "jobs/user_info.toml", "--date", "2020-06-14")
    zipper("export", "users", "-o", "users.h5")
    jobs = re.findall(r"\d+", slurm(*BASH, shown("clusters.md", "sbatch"), PATH=environment["PATH"]).stdout)
    logs = [slurm.wait(job) for job in jobs]
    assert "wrote 1,010 rows" in logs[1]
    assert len(zipper.rows("export", "users")) == 1020
    assert len((zipper.directory / "scaling.csv").read_text().splitlines()) == 13


def test_srun_needs_pmix(slurm, zipper):
    deliver(zipper, 2)
    merge = ["-n", "3", BINARY, "merge", "data/t", "in/2024-01-02", "--date", "2024-01-02", "--json"]
    for plain in ("--mpi=none", "--mpi=pmi2"):
        assert slurm("srun", plain, *merge, code=2).stderr.count("--mpi=pmix") == 1
    assert merged_days(zipper) == [1]
    assert '"ranks":3' in slurm("srun", "--mpi=pmix", *merge).stdout
    assert merged_days(zipper) == [1, 2]
