"""merge, convert and the flat formats."""

import random
from pathlib import Path

import pytest

from cli import (
    EOS,
    INT32,
    UINT16,
    dataset_bytes,
    error,
    folder_contents,
    manifest,
    pack,
    read_sequences,
    report,
    run,
    write,
    write_dataset,
)
from stored import random_documents, write_documents
from toy_tokenizers import byte_level_bpe

IDS = [*b"one", EOS, *b"two words", EOS, *b"three", EOS]
ENCODE = "encode in.txt -t bytes --append-eos"


@pytest.fixture(autouse=True)
def text(isolated):
    write("in.txt", "one\ntwo words\nthree\n")


@pytest.mark.parametrize("type_code", [UINT16, INT32])
@pytest.mark.parametrize(("form", "sequences"), [("megatron", (0, 1, 3)), ("fairseq", (1,))])
def test_merge_without_manifests(form, sequences, type_code):
    rng = random.Random(0)
    parts = [random_documents(rng, count, sequences) for count in (20, 0, 1, 50)]
    for name, documents in zip("abcd", parts, strict=True):
        write_documents(name, documents, form, type_code)
    write_documents("all", [d for part in (*parts, parts[0]) for d in part], form, type_code)
    run("merge a b.idx c.bin d a -o out")
    assert dataset_bytes() == dataset_bytes("all")
    assert report("verify out")["checksums"]


@pytest.mark.parametrize(
    ("other", "message", "remedy"),
    [
        ("-t t.json", "tokenizer", "--force"),
        ("-t bytes --format fairseq", "b is fairseq", "--format megatron"),
        ("-t bytes --dtype int32", "b is int32", "--dtype uint16"),
    ],
)
def test_merge_refuses_a_mixture(other, message, remedy):
    write("t.json", byte_level_bpe())
    run("encode in.txt -t bytes -o a")
    run(f"encode in.txt {other} -o b")
    found = error("merge a b -o out")
    assert message in found
    assert remedy.split()[0] in found
    assert not list(Path().glob("out*"))
    run(f"merge a b -o out {remedy}")
    assert read_sequences("out") == read_sequences("a") + read_sequences("b")


def test_merge_warns_and_carries_the_manifest():
    run(f"{ENCODE} -o a --offsets")
    run("encode in.txt -t bytes -o b")
    warnings = run("merge a b -o both").stderr
    assert "BOS or EOS" in warnings
    assert "offsets are left out" in warnings
    run("shuffle both -o out --seed 3")
    assert manifest()["tokenizer"] == manifest("a")["tokenizer"]
    assert manifest()["counts"]["documents"] == 6
    assert manifest()["steps"] == [
        {"command": "merge", "sources": ["a", "b"]},
        {"command": "shuffle", "seed": 3, "sources": ["both"]},
    ]


@pytest.mark.parametrize("output", ["a", "./a", "a.offsets"])
@pytest.mark.parametrize("command", ["merge a a", "convert a", "shuffle a", "pack a --length 4"])
def test_an_input_is_never_overwritten(command, output):
    run(f"{ENCODE} -o a --offsets")
    before = folder_contents()
    assert "overwrite" in error(f"{command} -o {output}", code=2)
    assert folder_contents() == before


def flat_file(form, ids):
    if form == "npy":
        fields = f"{{'descr': '<u2', 'fortran_order': False, 'shape': ({len(ids)},), }}"
        return b"\x93NUMPY\1\0v\0" + f"{fields:117}\n".encode() + pack("H", ids)
    header = [20240520, 1, len(ids), *[0] * 253] if form == "llmc" else []
    return pack("i", header) + pack("H", ids)


def data_files(folder):
    return {name: data for name, data in folder_contents(folder).items() if "manifest" not in name}


@pytest.mark.parametrize(("form", "suffix"), [("flat", "bin"), ("npy", "npy"), ("llmc", "bin")])
def test_flat_formats_leave_no_stale_files(form, suffix):
    run(f"{ENCODE} -o data/out --offsets")
    for most in (3, 10, 1000, None, 7):
        option = f"--max-tokens-per-file {most}" if most else ""
        run(f"{ENCODE} -o data/out --format {form} {option}")
        expected = {f"out.{suffix}": flat_file(form, IDS)}
        if most:
            expected = {
                f"out_{at // most:06}.{suffix}": flat_file(form, IDS[at : at + most])
                for at in range(0, len(IDS), most)
            }
        assert data_files("data") == expected
        assert report("verify data/out")["tokens"] == len(IDS)
    run(f"{ENCODE} -o data/out")
    assert set(data_files("data")) == {"out.bin", "out.idx"}


def test_a_dataset_with_a_numbered_name_is_not_stale():
    run(f"{ENCODE} -o out_000000")
    run(f"{ENCODE} -o out")
    run("verify out_000000")


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("--offsets", "--format fairseq --offsets"),
        ("--format fairseq --dtype uint32", "--format megatron"),
        ("--offsets", "--dtype int32 --offsets"),
        ("", "--format flat --dtype uint32"),
        ("--dtype int32", "--format llmc --max-tokens-per-file 6"),
        ("--format llmc --max-tokens-per-file 6", "--format npy"),
        ("--format npy --dtype int32", "--format flat --max-tokens-per-file 9"),
    ],
)
def test_convert_equals_a_direct_encode(source, target):
    run(f"{ENCODE} -o source {source}")
    run(f"{ENCODE} -o direct/out {target}")
    run(f"convert source -o converted/out {target.removesuffix('--offsets')}")
    assert data_files("converted") == data_files("direct")
    run("verify converted/out")


@pytest.mark.parametrize(
    ("command", "code", "message"),
    [
        ("convert wide --dtype uint16", 1, "the id 65536 at byte 4 does not fit uint16"),
        ("convert wide --format llmc", 1, "does not fit uint16"),
        ("convert wide --format llmc --dtype int32", 2, "only uint16"),
        ("convert wide --max-tokens-per-file 5", 2, "is for the flat"),
        ("convert flat --format megatron", 1, "where sequences begin"),
        ("shuffle flat", 1, "where sequences begin"),
        ("merge wide absent", 1, "absent"),
        (f"{ENCODE} --format npy --offsets", 2, "--offsets"),
    ],
)
def test_refusals(command, code, message):
    write_dataset("wide", [[65535, 65536]], INT32)
    run(f"{ENCODE} -o flat --format flat")
    assert message in error(f"{command} -o out", code)
    assert not list(Path().glob("out*"))


@pytest.mark.usefixtures("in_memory")
def test_the_manifest_counts_what_it_does_not_list():
    run("encode - -t bytes -o first", stdin=b"a")
    data, index = dataset_bytes("first")
    for number in range(1005):
        write(f"in/{number}.bin", data)
        write(f"in/{number}.idx", index)
        write(f"in/{number}.manifest.json", manifest("first") | {"inputs": [{"path": str(number)}]})
    run("merge 'in/*.idx' -o out")
    for listed in (manifest()["inputs"], manifest()["steps"][-1]["sources"]):
        assert len(listed) == 1001
        assert listed[-1]["more_files"] == 5
