"""Three hosts that talk over TCP, made of network namespaces; and many more ranks than cores."""

import json

import pytest
from faults import Point, preload, victim, wait_until
from namespace import Network
from runner import BINARY, ONE_HOST
from stage import Stage, contents

SUBNET = "10.77.0.0/24"
HOSTS = {f"host{number}": f"10.77.0.{number}" for number in (1, 2, 3)}

WIRING = """
mount -t tmpfs tmpfs /run
ip link add switch up type bridge
for number in 1 2 3; do
  ip netns add host$number
  ip link add port$number up master switch type veth peer name wire netns host$number
  ip -n host$number address add 10.77.0.$number/24 dev wire
  ip -n host$number link set wire up
  ip -n host$number link set lo up
done
"""

# Stands in for ssh.
AGENT = """#!/bin/sh
host=$1
shift
exec ip netns exec "$host" unshare --uts sh -c "hostname $host; $*"
"""


@pytest.fixture
def network(tmp_path):
    (tmp_path / "agent").write_text(AGENT)
    (tmp_path / "agent").chmod(0o755)
    network = Network(WIRING, tmp_path, HOSTS)
    yield network
    network.close()


def start_across(network, zipper, command, env):
    """Starts the command on the first host, where any mpirun spreads its ranks over all three."""
    hostfile = zipper.write("hostfile", "".join(f"{host} slots=1\n" for host in HOSTS))
    spread = {
        "PRTE_MCA_prte_default_hostfile": hostfile,
        "PRTE_MCA_plm_ssh_agent": network.directory / "agent",
        "PRTE_MCA_oob_tcp_if_include": SUBNET,
        "OMPI_MCA_btl_tcp_if_include": SUBNET,
        "OMPI_MCA_btl": "self,sm,tcp",
        "TMPDIR": zipper.directory,
    }
    agent = [network.directory / "agent", "host1"]
    return network.start(*agent, *command, directory=zipper.directory, env=ONE_HOST | spread | env)


def bytes_received(network, host):
    asked = network.start("ip", "-n", host, "-json", "-stats", "link", "show", "wire", directory="/")
    return json.loads(asked.finish().stdout)[0]["stats64"]["rx"]["bytes"]


@pytest.mark.parametrize("name", ["merge", "rewrite-h5"])
def test_three_hosts_give_the_rows_of_one(name, network, tmp_path):
    stage = Stage.build(name, tmp_path, keys=100000)
    zipper = stage.copy("across")
    command = ["mpirun", "--bind-to", "none", BINARY, *stage.command, "--json"]
    summary = json.loads(start_across(network, zipper, command, {}).finish().stdout)
    assert summary["ranks"] == 3
    assert contents(zipper) == stage.new
    assert sum(bytes_received(network, host) for host in HOSTS) > summary["bytes_exchanged"] / 2 > 100000


@pytest.mark.parametrize("name", ["merge", "rewrite-h5"])
def test_a_host_dies_in_the_middle(name, network, tmp_path):
    stage = Stage.build(name, tmp_path)
    zipper = stage.copy("across")
    # Zipper launches the ranks, as in a batch job: mpirun itself exits 0 when it loses a host.
    allocation = {"SLURM_JOB_ID": 1, "SLURM_JOB_NUM_NODES": 3, "SLURM_NTASKS": 3}
    stall = preload(zipper, Point(rank=2, number=1, call="", path=""), "stop")
    job = start_across(network, zipper, [BINARY, *stage.command], allocation | stall)
    wait_until(lambda: victim(zipper), "the third host to start writing")
    network.start("sh", "-c", "kill -KILL $(ip netns pids host3)", directory="/").finish()
    result = job.finish(code=1)
    assert contents(zipper) == stage.old
    stage.verify(zipper, result)


def test_rows_and_exit_codes_come_back_from_a_first_rank_on_another_host(network, zipper):
    others = zipper.write("others", "host2 slots=1\nhost3 slots=1\n")
    env = {"SLURM_JOB_ID": 1, "SLURM_JOB_NUM_NODES": 2, "PRTE_MCA_prte_default_hostfile": others}
    generate = ["generate", "users", "--users", 5000]
    assert start_across(network, zipper, [BINARY, *generate], env).finish().stdout == zipper(*generate).stdout
    refused = start_across(network, zipper, [BINARY, "generate", "nothing"], env).finish(code=2)
    assert (refused.stdout, refused.stderr.count("\n")) == ("", 1)


def test_64_ranks_give_the_bytes_of_one(zipper):
    zipper("generate", "history", "--users", 3000, "-o", "old.csv")
    zipper("generate", "delta", "--users", 3000, "--day", 1, "-o", "delta.csv")
    batch = ["delta.csv", "--date", "2020-06-15"]
    for ranks in (1, 64):
        many = {"ranks": ranks, "timeout": 600}
        zipper("rewrite", "old.csv", *batch, "--key", "id", "-o", f"{ranks}.h5", **many)
        zipper("import", f"table{ranks}", "old.csv", "--key", "id")
        zipper("merge", f"table{ranks}", *batch, **many)
        zipper("export", f"table{ranks}", "-o", f"{ranks}.csv", **many)
    for extension in ("h5", "csv"):
        one, many = ((zipper.directory / f"{ranks}.{extension}").read_bytes() for ranks in (1, 64))
        assert len(one) > 300000
        assert one == many
