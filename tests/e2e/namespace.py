"""Private Linux namespaces, in which tests mount disks and run daemons and hosts of their own."""

import os
import shutil
import signal

from runner import Job, require


class Namespace:
    """Runs `script` in the namespaces that `flags` give unshare, and holds them open until it is closed."""

    def __init__(self, flags, script, directory):
        self.directory = directory
        self.holder = Job(["unshare", *flags, "sh", "-ec", f"{script}\necho ready\nexec cat"], directory)
        assert self.holder.process.stdout.readline() == b"ready\n", self.holder.finish(None).stderr
        self.process = self.holder.process.pid

    def close(self):
        self.holder.signal(signal.SIGKILL)
        self.holder.finish(None)


class Network(Namespace):
    """A host named `node` with no way out. Closing it ends every process that was started inside."""

    def __init__(self, script, directory, addresses):
        require(os.geteuid() == 0 and shutil.which("ip"), "network namespaces need root and iproute2")
        names = {"localhost": "127.0.0.1"} | addresses
        (directory / "hosts").write_text("".join(f"{address} {name}\n" for name, address in names.items()))
        flags = ["--net", "--uts", "--pid", "--fork", "--mount-proc", "--kill-child"]
        start = "hostname node\nmount --bind hosts /etc/hosts\nip link set lo up\n"
        super().__init__(flags, start + script, directory)
        processes = f"--pid=/proc/{self.process}/ns/pid_for_children"
        self.enter = ["nsenter", "-t", self.process, "--net", "--uts", "--mount", processes]

    def start(self, *argv, directory, env=None):
        return Job([*self.enter, "env", "-C", directory, *argv], env=env)
