"""Damaged files, as the command line reports them. tests/model tries every byte."""

import json

import pytest
from stage import RANKS, Stage

READERS = [["export", "data/t"], ["check", "data/t"]]


@pytest.fixture
def stage(tmp_path):
    return Stage.build("merge", tmp_path)


def newest(zipper, pattern):
    return max((zipper.directory / "data/t").glob(pattern))


def flips(content):
    filled = [offset for offset, byte in enumerate(content) if byte]
    for offset in filled[:: len(filled) // 16]:
        yield content[:offset] + bytes([content[offset] ^ 1 << offset % 8]) + content[offset + 1 :]


def truncations(content):
    for size in (0, 1, len(content) // 2, len(content) - 2):
        yield content[:size]


@pytest.mark.parametrize("damage", [flips, truncations])
@pytest.mark.parametrize("pattern", ["versions/*.json", "segments/*.h5"])
def test_damage_is_named_or_harmless(stage, pattern, damage, record_property):
    zipper = stage.origin
    file = newest(zipper, pattern)
    codes = []
    for content in damage(file.read_bytes()):
        file.write_bytes(content)
        result = zipper("export", "data/t", ranks=RANKS, code=None)
        codes.append(result.returncode)
        if result.returncode == 0:
            assert sorted(result.stdout.splitlines()) == stage.old
        else:
            assert (result.returncode, file.name in result.stderr) == (5, True), result.stderr
            assert file.name in zipper("check", "data/t", code=5).stderr
    assert 5 in codes
    record_property("damage points", len(codes))


def test_a_missing_segment_is_damage(stage):
    file = newest(stage.origin, "segments/*.h5")
    file.unlink()
    for command in READERS:
        assert file.name in stage.origin(*command, ranks=RANKS, code=5).stderr


def test_a_newer_format_is_refused_and_left_alone(stage):
    file = newest(stage.origin, "versions/*.json")
    manifest = json.loads(file.read_text())
    file.write_text(json.dumps(manifest | {"format": manifest["format"] + 1, "checksum": "of another kind"}))
    before = sorted(stage.origin.directory.rglob("*"))
    for command in [*READERS, stage.command, ["vacuum", "data/t", "--retain", "0s"]]:
        message = stage.origin(*command, ranks=RANKS, code=3).stderr
        assert "newer" in message
        assert "upgrade" in message
    assert sorted(stage.origin.directory.rglob("*")) == before
