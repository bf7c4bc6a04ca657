"""How the program starts its ranks, speaks and ends."""

import json
import os
import pty
import signal
import subprocess
import time
from pathlib import Path

import pytest
from runner import BINARY, ONE_HOST, Job, session_members

MPIRUN = (BINARY.parents[1] / "libexec/zipper/mpirun").readlink()
ENDLESS = ("generate", "users", "--users", 10**11)


def under_mpirun(zipper, *args):
    # Each rank notes its own exit code, which mpirun would hide.
    script = '"$0" "$@"; echo $? > code.$PMIX_RANK'
    prefix = [MPIRUN, "--oversubscribe", "--bind-to", "none", "-n", 3, "sh", "-c", script]
    done = zipper(*args, ranks=None, prefix=prefix, env=ONE_HOST)
    return done, [int((zipper.directory / f"code.{rank}").read_text()) for rank in range(3)]


def running_ranks(job):
    """Waits for the first rows, by which time all ranks have started."""
    assert job.process.stdout.read(1)
    members = session_members(job.process.pid)
    return [pid for pid in members if Path(f"/proc/{pid}/comm").read_text() == "zipper-rank\n"]


def assert_all_gone(job):
    deadline = time.monotonic() + 20
    while session_members(job.process.pid) and time.monotonic() < deadline:
        time.sleep(0.05)
    left = session_members(job.process.pid)
    job.signal(signal.SIGKILL)
    assert not left


def on_terminal(zipper, *args, env=()):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | dict(env)
    subprocess.run(
        [BINARY, *args], cwd=zipper.directory, env=environment, stdout=theirs, stderr=theirs, timeout=60
    )
    text = os.read(ours, 1 << 16).decode()
    os.close(ours)
    os.close(theirs)
    return text


def test_version_names_the_libraries(zipper):
    names = [line.split()[0] for line in zipper("--version", ranks=None).stdout.splitlines()]
    assert names == ["zipper", "Open", "HDF5", "Arrow"]


def test_an_error_is_one_line_with_no_banner(zipper, ranks):
    zipper.write("a.csv", "id,v\n,x\n")
    done = zipper("init", "t", "a.csv", "--key", "id", "--date", "2024-01-01", ranks=ranks, code=3)
    assert done.stdout == ""
    assert done.stderr.startswith("zipper: error: ")
    assert done.stderr.count("\n") == 1


@pytest.mark.parametrize(
    ("args", "words", "code"),
    [
        (["mrege"], "did you mean", 2),
        (["merge", "t", "a.csv"], "needs --date", 2),
        (["init", "t", "a.csv", "--key", "id", "--date", "2024-01-01"], "zipper: error:", 3),
        (["merge", "--help"], "Usage:", 0),
    ],
)
def test_under_mpirun_one_rank_speaks_and_all_agree(zipper, args, words, code):
    zipper.write("a.csv", "id,v\n,x\n")
    done, codes = under_mpirun(zipper, *args)
    assert (done.stdout + done.stderr).count(words) == 1
    assert codes == [code] * 3


def test_uses_the_ranks_that_mpirun_gives(zipper):
    done, _ = under_mpirun(zipper, "generate", "users", "--users", 10, "-o", "u.csv", "--json", "-n", 5)
    assert json.loads(done.stdout)["ranks"] == 3


def test_starts_as_many_ranks_as_the_work_justifies(zipper):
    def ranks_for(users):
        return zipper.json("generate", "users", "--users", users, "-o", "u.h5", ranks=None)["ranks"]

    assert ranks_for(100_000) == 1
    assert ranks_for(500_000) == min(2, len(os.sched_getaffinity(0)))


def test_mpirun_leaves_the_users_words_alone(zipper):
    keys = [":", '"q"', "$HOME", "-7", "a b", "it's"]
    zipper.write(":", 'id,v\n:,0\n"""q""",1\n$HOME,2\n-7,3\na b,4\nit\'s,5\nother,6\n')
    zipper("init", "t", ":", "--key", "id", "--date", "2024-01-01", ranks=2)
    assert [row[0] for row in zipper.rows("history", "t", *keys, ranks=2)] == sorted(keys)


def test_json_leaves_standard_output_to_the_rows(zipper):
    done = zipper("generate", "users", "--users", 3, "--json", "--quiet", ranks=2)
    assert len(done.stdout.splitlines()) == 4
    assert json.loads(done.stderr)["ranks"] == 2


def test_ranks_write_at_the_callers_place_in_a_file(zipper):
    script = '{ echo before; "$0" generate users --users 5 -n 3; echo after; } > out'
    Job(["sh", "-c", script, BINARY], zipper.directory).finish()
    rows = zipper("generate", "users", "--users", 5).stdout
    assert (zipper.directory / "out").read_text() == f"before\n{rows}after\n"


@pytest.mark.parametrize("count", [1, 3])
def test_a_closed_pipe_ends_it_in_silence(zipper, count):
    done = zipper(*ENDLESS, ranks=count, prefix=["bash", "-o", "pipefail", "-c", '"$0" "$@" | head -n 1'])
    assert done.stdout.startswith("id,")
    assert done.stderr == ""


@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_rank_outlives_the_launcher(zipper, count, number):
    job = zipper.start(*ENDLESS, ranks=count, prefix=["env", "--default-signal"])
    assert len(running_ranks(job)) == count
    os.killpg(job.process.pid, number)
    assert_all_gone(job)
    assert job.finish(code=-number).stderr == ""


def test_a_lost_rank_is_a_system_failure(zipper):
    job = zipper.start(*ENDLESS, ranks=3)
    os.kill(max(running_ranks(job)), signal.SIGKILL)
    assert "a rank was lost" in job.finish(code=1).stderr
    assert_all_gone(job)


@pytest.mark.parametrize("count", [1, 2])
def test_needs_no_environment(zipper, count):
    bare = ["env", "-i", "ASAN_OPTIONS=" + os.environ.get("ASAN_OPTIONS", "")]
    assert len(zipper.rows("generate", "users", "--users", 3, ranks=count, prefix=bare)) == 3


def test_the_users_mpi_settings_win(zipper):
    job = zipper.start(*ENDLESS, env={"OMPI_MCA_btl": "self"})
    [rank] = running_ranks(job)
    variables = Path(f"/proc/{rank}/environ").read_bytes().split(b"\0")
    job.signal(signal.SIGKILL)
    job.finish(code=None)
    assert {b"OMPI_MCA_btl=self", b"OMPI_MCA_pml=ob1"} <= set(variables)


def test_a_terminal_gets_aligned_rows_and_colour_unless_refused(zipper):
    zipper.write("a.csv", "id,v\n1,张三\n")
    zipper("init", "t", "a.csv", "--key", "id", "--date", "2024-01-01")
    for count in "13":
        shown = on_terminal(zipper, "export", "t", "-n", count, env={"NO_COLOR": "1"})
        assert "张三" in shown and "1,张三" not in shown and "\x1b" not in shown
    assert "\x1b[" in on_terminal(zipper, "info", "absent")
    assert "\x1b[" not in on_terminal(zipper, "info", "absent", env={"NO_COLOR": "1"})


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("me", "merge"),
        ("merge t --sn", "--snapshot"),
        ("export t --format p", "parquet"),
        ("generate del", "delta"),
    ],
)
def test_bash_completion(zipper, words, expected):
    script = f"""source <("$0" completion); COMP_WORDS=(zipper {words}); COMP_CWORD={len(words.split())}
                 _zipper; echo "${{COMPREPLY[@]}}" """
    assert Job(["bash", "-c", script, BINARY]).finish().stdout == f"{expected}\n"
