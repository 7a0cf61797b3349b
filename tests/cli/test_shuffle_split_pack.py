"""shuffle, split and pack keep every token exactly once."""

import functools
import itertools
import random
from collections import Counter
from pathlib import Path

import pytest

from cli import (
    INT32,
    UINT16,
    dataset_bytes,
    error,
    manifest,
    read_sequences,
    report,
    run,
    write,
)
from stored import ids_of, random_documents, read_documents, write_documents
from toy_tokenizers import BOS, PAD, byte_level_bpe

pytestmark = pytest.mark.usefixtures("in_memory")

# The format, the id type, and the arguments of random_documents.
SOURCES = {
    "megatron": ("megatron", UINT16, 300, (0, 1, 1, 4)),
    "fairseq": ("fairseq", INT32, 300),
    "no documents": ("megatron", UINT16, 0),
    "no tokens": ("fairseq", UINT16, 5, (1,), (0,)),
    "huge documents": ("megatron", INT32, 9, (1, 2), (0, 5, 16384, 16385, 40000)),
    "many sequences": ("megatron", UINT16, 3, (2, 66000), (0, 0, 0, 1)),
    "beyond the memory": ("fairseq", 5, 1500, (1,), (1, 60, 128, 400)),
}


@functools.cache
def generated(name):
    documents = random_documents(random.Random(name), *SOURCES[name][2:])
    return documents + documents[::5]


@pytest.fixture(params=SOURCES)
def documents(request, in_memory):
    write_documents("in", generated(request.param), *SOURCES[request.param][:2])
    return generated(request.param)


def test_shuffle(documents):
    run("shuffle in -o out --seed 5")
    run("shuffle in -o small --seed 5 --memory 1M -j 1")
    assert Counter(read_documents("out")) == Counter(documents)
    assert dataset_bytes("small") == dataset_bytes("out")
    assert len(list(Path().iterdir())) == 8
    run("verify out")


def permutation(count, seed):
    write_documents("in", [((number,),) for number in range(count)])
    run(f"shuffle in -o out --seed {seed}")
    return tuple(number for (number,) in read_sequences("out"))


def test_a_seed_always_gives_the_same_order():
    assert permutation(10, 1) == (2, 8, 4, 9, 7, 0, 6, 5, 3, 1)


def test_the_manifest_has_the_whole_seed():
    permutation(1, 2**64 - 1)
    assert int(manifest()["steps"][-1]["seed"]) == 2**64 - 1


def chi_squared(counts, cells):
    expected = sum(counts.values()) / len(cells)
    return sum((counts[cell] - expected) ** 2 / expected for cell in cells)


def test_shuffle_is_uniform():
    """A uniform shuffle passes either bound 999 times in 1,000."""
    orders = Counter(permutation(3, seed) for seed in range(120))
    assert chi_squared(orders, list(itertools.permutations(range(3)))) < 20.5
    moves = Counter((to // 2000, at // 2000) for to, at in enumerate(permutation(20000, 0)))
    assert chi_squared(moves, list(itertools.product(range(10), repeat=2))) < 126


def test_split(documents):
    run("split in --ratios train=2,valid=1,test=1 --seed 5 --memory 1M")
    parts = [read_documents(f"in.{name}") for name in ("train", "valid", "test")]
    assert Counter(itertools.chain(*parts)) == Counter(documents)
    contents = [set(map(ids_of, part)) for part in parts]
    assert all(a.isdisjoint(b) for a, b in itertools.combinations(contents, 2))
    for part, own in zip(parts, contents, strict=True):
        assert part == [document for document in documents if ids_of(document) in own]
    run("verify in.test")


def test_split_goes_by_content_ratios_and_seed():
    def valid(numbers, seed):
        write_documents("in", [((number,),) for number in numbers])
        run(f"split in -o data/ --ratios train=0.9,valid=0.1 --seed {seed}")
        return {number for (number,) in read_sequences("data/valid")}

    chosen = valid(range(10000), 1)
    assert 900 < len(chosen) < 1100
    assert valid(reversed(range(5000)), 1) == {number for number in chosen if number < 5000}
    assert len(valid(range(10000), 2) & chosen) < 150


@pytest.mark.parametrize(
    "ratios", ["a", "a=x,b=1", "a=-1,b=2", "a=0,b=0", "a=1,a=1", "=1,b=1", "a=nan,b=1"]
)
def test_bad_ratios(ratios):
    write_documents("in", [((1,),)])
    assert "--ratios" in error(f"split in --ratios {ratios}", code=2)


@pytest.mark.parametrize(
    ("command", "outputs"),
    [("shuffle in", ["out"]), ("split in --ratios a=1,b=1", ["out.a", "out.b"])],
)
def test_offsets_follow_their_documents(command, outputs):
    def pairs(prefix):
        return list(zip(read_documents(prefix), read_documents(f"{prefix}.offsets"), strict=True))

    write("in.txt", "".join(f"{'é' * number}x\n" for number in range(30)))
    run("encode in.txt -t bytes -o in --offsets --max-length 16")
    run(f"{command} -o out")
    assert sorted(pair for output in outputs for pair in pairs(output)) == sorted(pairs("in"))


def best_fit_rows(lengths, capacity):
    rooms = Counter()
    for length in sorted(lengths, reverse=True):
        room = min((r for r, rows in rooms.items() if rows and r >= length), default=capacity)
        rooms[room] -= room < capacity
        rooms[room - length] += 1
    return rooms.total()


@pytest.mark.parametrize(("length", "pad"), [(100, 255), (2000, None)])
def test_pack(documents, length, pad):
    command = f"pack in --length {length} {f'--pad-id {pad}' if pad else ''}"
    found = report(f"{command} -o out")
    run(f"{command} -o small --memory 1M")
    assert dataset_bytes("small") == dataset_bytes("out")
    run("verify out")

    texts = list(map(ids_of, documents))
    expected = [ids[at : at + length] for ids in texts for at in range(0, len(ids), length)]
    pieces = []
    rows = read_sequences("out")
    for row, marks in zip(rows, read_sequences("out.boundaries"), strict=True):
        assert marks[0] == 0
        assert marks[-1] <= length
        assert row[marks[-1] :] == ([pad] * (length - marks[-1]) if pad else [])
        pieces += (tuple(row[begin:end]) for begin, end in itertools.pairwise(marks))
    assert Counter(pieces) == Counter(expected)
    assert found["rows"] == len(rows) == best_fit_rows(map(len, expected), length)
    assert found["padding"] == length * len(rows) - sum(map(len, texts))
    assert found["padding"] == manifest()["steps"][-1]["padding"]
    assert found["split_documents"] == sum(len(ids) > length for ids in texts)
    assert found["empty_documents"] == texts.count(())


def test_packed_rows_keep_their_boundaries_and_are_not_packed_again():
    def rows(prefix):
        return sorted(zip(*map(read_sequences, (prefix, f"{prefix}.boundaries")), strict=True))

    write_documents("in", generated("megatron"))
    run("pack in -o packed --length 64")
    run("merge packed packed -o twice")
    run("shuffle twice -o out")
    assert rows("out") == sorted(rows("packed") * 2)
    assert "packed already" in error("pack out -o again --length 128")
    assert "--pad-id" in error("pack in -o again --length 8 --pad-id 65536", code=2)


@pytest.mark.parametrize(
    "step", ["", "shuffle all.b -o part", "merge all.b all.b -o part", "convert all.b -o part"]
)
def test_a_part_can_be_split_again(step):
    run("encode - -t bytes -o all", stdin="\n".join(map(str, range(20_000))).encode())
    run("split all --ratios a=0.9,b=0.1")
    source = "part" if step else "all.b"
    if step:
        run(step)
    for _ in range(2):
        halves = report(f"split {source} --ratios x=0.5,y=0.5")["splits"]
        assert 0.8 < halves["x"]["documents"] / halves["y"]["documents"] < 1.25
        source += ".x"


def test_parts_that_are_merged_again_split_as_before():
    run("encode - -t bytes -o all", stdin="\n".join(map(str, range(2000))).encode())
    run("split all --ratios train=0.9,valid=0.1")
    held_out = read_sequences("all.valid")
    for _ in range(2):
        run("merge all.train all.valid -o all")
        run("split all --ratios train=0.9,valid=0.1")
        assert read_sequences("all.valid") == held_out
    run("shuffle all.valid -o part")
    halves = report("split part --ratios x=1,y=1")["splits"]
    assert min(half["documents"] for half in halves.values()) > len(held_out) / 3


def test_a_second_split_does_not_depend_on_the_number_of_machines():
    write("in.txt", "\n".join(map(str, range(1000))))
    run("encode in.txt -t bytes -o one")
    run("split one --ratios a=1,b=1")
    for index in range(2):
        shard = report(f"encode in.txt -t bytes -o job --shard {index}/2")["prefix"]
        run(f"split {shard} --ratios a=1,b=1")
    run("merge 'job-*.b.idx' -o two.b")
    for prefix in ("one.b", "two.b"):
        run(f"split {prefix} --ratios x=1,y=1")
    assert dataset_bytes("two.b.x") == dataset_bytes("one.b.x")


@pytest.mark.parametrize("step", ["convert windows", "merge plain windows", "shuffle windows"])
def test_pack_does_not_join_windows_that_overlap(step):
    run("encode - -t bytes -o plain", stdin=b"xyz")
    run("encode - -t bytes -o windows --max-length 6 --stride 2", stdin=b"abcdefghij")
    run(f"{step} -o later")
    for source in ("windows", "later"):
        assert "--stride" in error(f"pack {source} -o out --length 8")


def test_pack_keeps_windows_whole_where_each_is_a_document():
    run("encode - -t bytes -o in --max-length 6 --stride 2 --format fairseq", stdin=b"abcdefghij")
    run("pack in -o out --length 8")
    assert read_sequences("out") == [list(b"abcdef"), list(b"efghij")]
    assert "--stride" in error("pack in -o out --length 5")


def test_pad_id_by_name():
    write("t.json", byte_level_bpe())
    write("a.txt", "a")
    run("encode a.txt -t t.json -o a --eos-token '<s>'")
    assert report("pack a -o out --length 3 --pad-id eos")["pad_id"] == BOS
    assert report("pack a -o out --length 3 --pad-id pad")["pad_id"] == PAD
    assert read_sequences("out") == [[97, BOS, PAD]]
    assert "eos" in error("pack a -o out --length 3 --pad-id pad -t bytes", code=2)
