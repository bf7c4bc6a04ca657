"""Each command that commits, on the files that it starts from: what the fault tests attack."""

import re
import shutil
from dataclasses import dataclass

from runner import ROOT, Zipper

RANKS = 3


def rows(keys, value):
    return "id,v\n" + "".join(f"{key},{value}{key * key % 1009}\n" for key in keys)


def write_inputs(zipper, keys):
    zipper.write("first.csv", rows(range(keys), "a"))
    zipper.write("second.csv", rows(range(0, keys, 2), "b"))
    zipper.write("third.csv", rows(range(keys), "c"))
    zipper.write("new.csv", rows(range(5, keys + 5), "n"))
    zipper.write("rival.csv", rows(range(-5, 0), "r"))


def nothing(zipper):
    """No table yet."""


def three_batches(zipper):
    zipper("init", "data/t", "first.csv", "--key", "id", "--date", "2024-01-01", "--snapshot")
    zipper("merge", "data/t", "second.csv", "--date", "2024-01-03")
    zipper("merge", "data/t", "third.csv", "--date", "2024-01-05", "--snapshot")


def compacted(zipper):
    three_batches(zipper)
    zipper("compact", "data/t")


def about_to_compact(zipper):
    zipper("init", "data/t", "first.csv", "--key", "id", "--date", "2024-01-01")
    for number in range(50):
        shutil.copytree(zipper.directory / "data/t", zipper.directory / "trial")
        summary = zipper.json("merge", "trial", "new.csv", "--date", "2024-01-09")
        shutil.rmtree(zipper.directory / "trial")
        if summary["version"] > summary["committed_version"]:
            return
        zipper("merge", "data/t", "third.csv", "--date", "2024-01-02", "--batch", number)
    raise AssertionError("the table never compacts by itself")


def details_alone(zipper):
    shutil.copy(ROOT / "jobs/order_wide.toml", zipper.directory / "job.toml")
    for name in ("orders", "details"):
        zipper("generate", name, "--users", 10, "--records", 10, "--days", 2, "-o", f"{name}.csv")
    zipper("orders", "data/t", "--details", "details.csv", "--job", "job.toml")


def exported(*options):
    def prepare(zipper):
        zipper("init", "source", "first.csv", "--key", "id", "--date", "2024-01-01")
        zipper("export", "source", "-o", *options)
        zipper("merge", "source", "second.csv", "--date", "2024-01-02")

    return prepare


def rewrite_of(flat):
    return exported(flat), f"rewrite {flat} new.csv --key id --date 2024-01-09 -o {flat}"


COMMANDS = {
    "init": (nothing, "init data/t first.csv --key id --date 2024-01-01"),
    "import": (exported("flat.csv"), "import data/t flat.csv --key id"),
    "merge": (three_batches, "merge data/t new.csv --date 2024-01-09"),
    "merge-and-compact": (about_to_compact, "merge data/t new.csv --date 2024-01-09"),
    "replace-by-snapshot": (three_batches, "merge data/t new.csv --date 2024-01-03 --snapshot --replace"),
    "rollback": (three_batches, "rollback data/t --to 2024-01-02"),
    "restore": (three_batches, "restore data/t 2"),
    "alter": (three_batches, "alter data/t --type id:string --rename v:w"),
    "erase": (three_batches, "erase data/t 7"),
    "compact": (three_batches, "compact data/t"),
    "vacuum": (compacted, "vacuum data/t --retain 0s"),
    "orders": (details_alone, "orders data/t --orders orders.csv --job job.toml"),
    "rewrite-h5": rewrite_of("data/flat.h5"),
    "rewrite-csv": rewrite_of("data/flat.csv"),
    "export-parts": (exported("data/parts/", "--format", "csv"), "export source -o data/parts/ --format csv"),
}


def contents(zipper):
    """What a user finds under data/: the table's rows, or the output. None where there is no table."""
    data = zipper.directory / "data"
    if (data / "parts").exists():
        return {line for part in data.glob("parts/[!_.]*") for line in part.read_text().splitlines()}
    for flat in (data / "flat.h5", data / "flat.csv"):
        if flat.exists():
            return flat.read_bytes()
    if not list(data.glob("t/versions/*.json")):
        return None
    return sorted(zipper("export", "data/t").stdout.splitlines())


def leftovers(data):
    """The files under `data` that are neither output nor named by a manifest."""
    manifests = "".join(file.read_text() for file in data.glob("t/versions/*.json"))
    wanted = r"flat\.(h5|csv)|parts(/part-[^/]*|/\.zipper-parts)?|t(/lock|/segments|/versions(/\d+\.json)?)?"
    names = (str(path.relative_to(data)) for path in data.rglob("*"))
    return [n for n in names if not re.fullmatch(wanted, n) and f'"{n.rpartition("/")[2]}"' not in manifests]


@dataclass
class Stage:
    """A command, the directory that it starts from, and the contents before and after it."""

    origin: Zipper
    command: list
    old: object = None
    new: object = None

    @classmethod
    def build(cls, name, directory, keys=40):
        prepare, command = COMMANDS[name]
        stage = cls(Zipper(directory / "origin"), command.split())
        (stage.origin.directory / "data").mkdir(parents=True)
        write_inputs(stage.origin, keys)
        prepare(stage.origin)
        stage.old = contents(stage.origin)
        undisturbed = stage.copy("undisturbed")
        undisturbed(*stage.command)
        stage.new = contents(undisturbed)
        assert stage.new != stage.old or name in ("compact", "vacuum")
        return stage

    def copy(self, name):
        return Zipper(shutil.copytree(self.origin.directory, self.origin.directory.with_name(name)))

    def verify(self, zipper, result):
        """After a fault: wholly old or wholly new, new if it said so, and a rerun finishes and tidies up."""
        found = contents(zipper)
        assert found == self.new or (found == self.old and result.returncode != 0), result.stderr
        zipper(*self.command)
        assert contents(zipper) == self.new
        assert leftovers(zipper.directory / "data") == []
