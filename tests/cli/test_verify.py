"""verify names each kind of fault, and no damage crashes a command."""

import json
import os
import random
from pathlib import Path

import pytest

from cli import INT32, error, manifest, pack, report, run, write, write_dataset
from stored import patch

SEQUENCES = [[1, 2, 3], [4], [], [5, 6]]
LENGTHS, OFFSETS, DOCUMENTS = 34, 50, 82  # Where the arrays of their index are.


def encode(options=""):
    write("in.txt", "one\ntwo words\nthree\n")
    run(f"encode in.txt -t bytes -o out {options}")


@pytest.mark.parametrize("starts", [None, [0, 2, 2, 4]], ids=["fairseq", "megatron"])
def test_sound_without_a_manifest(starts):
    write_dataset("out", SEQUENCES, INT32, starts)
    found = report("verify out --vocab-size 7")
    assert (found["ok"], found["checksums"]) == (True, False)
    assert (found["sequences"], found["tokens"], found["highest_id"]) == (4, 6, 6)
    assert "sequence 3, at byte 20, has the id 6" in error("verify out --vocab-size 6")


@pytest.mark.parametrize(
    ("file", "at", "data", "message"),
    [
        ("idx", 0, b"X", "magic"),
        ("idx", 9, b"\2", "version"),
        ("idx", 17, b"\x63", "type"),
        ("idx", 18, pack("Q", [2**61]), "sequences"),
        ("idx", LENGTHS + 4, pack("i", [-1]), "sequence 1 has the length -1"),
        ("idx", LENGTHS, pack("i", [2]), "sequence 1 has the offset 12"),
        ("idx", OFFSETS + 24, pack("q", [-8]), "sequence 3 has the offset -8"),
        ("idx", DOCUMENTS, pack("q", [1]), "document array starts at 1"),
        ("idx", DOCUMENTS + 16, pack("q", [1]), "entry 2 of the document array is 1"),
        ("idx", DOCUMENTS + 8, pack("q", [5]), "entry 1 of the document array is 5"),
        ("idx", DOCUMENTS + 24, pack("q", [3]), "document array ends at 3"),
        ("idx", 20, None, "cut short"),
        ("idx", 100, None, "cut short"),
        ("bin", 20, None, "cut short"),
        ("bin", 24, b"\0", "too long"),
        ("bin", 12, pack("i", [-5]), "sequence 1, at byte 12, has the id -5, which is negative"),
    ],
)
def test_faults(file, at, data, message):
    write_dataset("out", SEQUENCES, INT32, [0, 2, 2, 4])
    os.truncate(f"out.{file}", at) if data is None else patch(f"out.{file}", at, data)
    found = error("verify out")
    assert f"out.{file}" in found
    assert message in found


@pytest.mark.parametrize(
    ("offsets", "first"),
    [([0, 2**30, -(2**31), -(2**30), 0], 2), ([0, 2**30, 2**31, 3 * 2**30, 0], 4)],
    ids=["signed", "unsigned"],
)
def test_offsets_that_wrapped_at_32_bits(offsets, first):
    write_dataset("out", [[]] * 5)
    patch("out.idx", 26, pack("i", [2**29] * 5) + pack("q", offsets))
    os.truncate("out.bin", 5 * 2**30)
    for command in ("verify out", "merge out -o new"):
        found = error(command)
        assert f"sequence {first} " in found
        assert "wrapped at 32 bits" in found


@pytest.mark.parametrize(
    ("options", "file", "at"),
    [
        ("", "out.bin", 0),
        ("--offsets", "out.offsets.bin", 0),
        ("--format flat", "out.bin", 0),
        ("--format npy", "out.npy", 128),
        ("--format llmc --max-tokens-per-file 5", "out_000002.bin", 1024),
    ],
)
def test_checksums_and_sizes(options, file, at):
    encode(options)
    assert report("verify out")["checksums"]
    patch(file, at, b"\7")
    assert f"{file}: its checksum" in error("verify out")
    os.truncate(file, at + 2)
    assert f"{file}: its size" in error("verify out")
    Path(file).unlink()
    assert file in error("verify out")


def test_the_manifest_gives_the_vocabulary_and_counts():
    encode()
    changed = manifest()
    changed["counts"]["tokens"] += 1
    write("out.manifest.json", changed)
    assert "17 tokens, but the manifest says 18" in error("verify out")
    patch("out.bin", 6, pack("H", [257]))
    assert "out of range for a vocabulary of 257" in error("verify out")


@pytest.mark.parametrize(
    ("options", "file", "at", "command"),
    [
        ("", "out.bin", 0, "merge out"),
        ("", "out.bin", 0, "convert out --dtype int32"),
        ("", "out.bin", 0, "convert out --format npy"),
        ("", "out.bin", 0, "convert out --format flat --max-tokens-per-file 5"),
        ("", "out.bin", 0, "shuffle out"),
        ("", "out.bin", 0, "pack out --length 8"),
        ("", "out.idx", 78, "merge out"),  # Moves a sequence to the next document.
        ("", "out.idx", 78, "shuffle out"),
        ("--format npy", "out.npy", 128, "merge out"),
        ("--format llmc", "out.bin", 1024, "convert out --format flat --dtype uint32"),
    ],
)
def test_damage_never_gets_a_good_checksum(options, file, at, command):
    encode(options)
    patch(file, at, b"\0")
    assert "checksum" in error("verify out")
    if run(f"{command} -o new", code={0, 1}).returncode == 0:
        assert "checksum" in error("verify new")


def run_every_command():
    for command in ("verify out", "inspect out", "decode out --ids"):
        run(command, code={0, 1, 2})
    for command in (
        "merge out out",
        "convert out --format fairseq --dtype uint32",
        "shuffle out",
        "split out --ratios a=1,b=1",
        "pack out --length 4 --pad-id 0",
    ):
        run(f"{command} -o new", code={0, 1, 2})


@pytest.mark.usefixtures("in_memory")
@pytest.mark.parametrize("options", ["--offsets", "--format fairseq"])
def test_mutated_indexes(options):
    rng = random.Random(options)
    encode(f"{options} --max-length 4")
    if "fairseq" in options:
        Path("out.manifest.json").unlink()
    extremes = [0, 1, -1, 2**31 - 1, 2**31, 2**32, 2**61, 2**63 - 1, -(2**63)]
    for _ in range(25):
        path = rng.choice(sorted(Path().glob("out*.idx")))
        sound = path.read_bytes()
        value = rng.choice([pack("q", [rng.choice(extremes)]), bytes([rng.randrange(12)])])
        patch(path, rng.choice([17, *range(18, len(sound) - 4, 4)]), value)
        if rng.random() < 0.1:
            os.truncate(path, rng.randrange(len(sound)))
        run_every_command()
        path.write_bytes(sound)


def places(value):
    """Each container in a JSON value, with each of its keys."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


@pytest.mark.usefixtures("in_memory")
@pytest.mark.parametrize("options", ["--offsets", "--format npy --max-tokens-per-file 9"])
def test_mutated_manifests(options):
    rng = random.Random(options)
    encode(f"{options} --shard 0/1")
    run("convert out-00000-of-00001 -o out")
    sound = json.dumps(manifest())
    values = [None, True, -1, 0, 2**63 - 1, 2**64, 0.5, "", ".idx", "llmc", "int64", [], [[]], {}]
    for _ in range(30):
        changed = json.loads(sound)
        for container, key in rng.sample(list(places(changed)), 2):
            container[key] = rng.choice(values)
        write("out.manifest.json", changed)
        run_every_command()
