"""One compressed file of many frames, or one Parquet file, on many threads and machines."""

import gzip
import random
import struct
from pathlib import Path

import pytest

from cli import (
    dataset_bytes,
    documents,
    error,
    folder_contents,
    jsonl,
    limited,
    listed_errors,
    manifest,
    parquet,
    report,
    run,
    write,
    zstd,
)
from containers import in_frames

pytestmark = pytest.mark.usefixtures("in_memory")
each_codec = pytest.mark.parametrize("codec", ["zst", "bgz", "xz"])

WORDS = ["hello", " ", "é", "中", "\n", "\n\n", "\r\n", "=", "==", "\ufeff", "7", "x" * 40]
UNITS = ["", "--keep-empty", "--doc paragraph", "--doc-separator ==", "--doc file"]


def random_texts(rng, count):
    lengths = rng.choices([0, 2, 10, 900], [5, 30, 30, 1], k=count)
    return ["".join(rng.choices(WORDS, k=length)) for length in lengths]


def encode_in_shards(arguments, count):
    """Merges them into `merged/out`, and returns the documents of each."""
    shards = [report(f"encode {arguments} -o parts/out --shard {i}/{count}") for i in range(count)]
    run("merge parts/out -o merged/out")
    return [shard["documents"] for shard in shards]


@each_codec
@pytest.mark.parametrize("unit", [*UNITS, "--input-format jsonl"])
def test_frames_give_what_the_plain_file_gives(codec, unit):
    rng = random.Random(unit)
    texts = random_texts(rng, 300)
    records = [jsonl([text]) if "jsonl" in unit else text.encode() for text in texts]
    for _ in range(5):
        records.insert(rng.randrange(1, len(records)), b"\xff\n")
    write("plain", b"".join(records))
    options = f"-t bytes {unit} --on-error replace --force"
    run(f"encode plain {options} -o plain-out")
    lines = [line for _, line, _ in listed_errors("plain-out")]
    for size, chunk, threads in [(7, 1, 3), (100, 16, 8), (3000, 50, 2)]:
        write("packed", in_frames(codec, b"".join(records), size))
        run(f"encode packed {options} -o out --chunk-size {chunk} -j {threads}")
        assert dataset_bytes() == dataset_bytes("plain-out")
        assert manifest()["counts"] == manifest("plain-out")["counts"]
        assert [line for _, line, _ in listed_errors()] == lines
        encode_in_shards(f"packed {options} --chunk-size {chunk}", 5)
        for name, content in folder_contents("merged").items():
            assert content == Path(name).read_bytes()


NUMBERS = [f"document {number * number}" for number in range(4000)]
DIVISIBLE = {
    **{
        f"jsonl.{codec}": (lambda c=codec: in_frames(c, jsonl(NUMBERS), 1000))
        for codec in ("zst", "bgz", "xz")
    },
    "checked.zst": lambda: b"".join(
        zstd(jsonl(NUMBERS[at : at + 100])) for at in range(0, 4000, 100)
    ),
    "parquet": lambda: parquet({"text": NUMBERS}, row_group_size=700),
    "one-group.parquet": lambda: parquet({"text": NUMBERS}),
}


@pytest.mark.parametrize("kind", DIVISIBLE)
def test_four_shards_of_one_file_are_even(kind):
    write(f"in.{kind}", DIVISIBLE[kind]())
    assert max(encode_in_shards(f"in.{kind} -t bytes", 4)) <= 0.35 * len(NUMBERS)
    run(f"encode in.{kind} -t bytes -o one/out")
    assert folder_contents("merged") == folder_contents("one")


def test_a_shard_of_parquet_names_rows_of_the_whole_file():
    write(
        "in.parquet", parquet({"text": [*NUMBERS[:3000], None, *NUMBERS[:99]]}, row_group_size=700)
    )
    assert "row 3001" in error("encode in.parquet -t bytes -o out --shard 3/4")


WHOLE = {
    "jsonl.gz.zst": lambda: in_frames("zst", gzip.compress(jsonl(NUMBERS)), 500),
    "utf16.zst": lambda: in_frames("zst", "\n".join(NUMBERS).encode("utf-16"), 999),
    "csv.bgz": lambda: in_frames("bgz", "\n".join(["text", *NUMBERS]).encode(), 999),
    "joined.xz": lambda: b"".join(
        in_frames("xz", jsonl(part), 999) for part in (NUMBERS[:9], NUMBERS[9:])
    ),
    "mixed.gz": lambda: (
        in_frames("bgz", jsonl(NUMBERS[:900]), 999)
        + gzip.compress(jsonl(NUMBERS[900:]))
        + bytes(99)
    ),
    "skipping.zst": lambda: b"".join(
        struct.pack("<II", 0x184D2A50, 4) + bytes(4) + zstd(jsonl(NUMBERS[at : at + 800]))
        for at in range(0, 4000, 800)
    ),
}


@pytest.mark.parametrize("kind", WHOLE)
def test_unusual_frames_lose_nothing(kind):
    write(f"in.{kind}", WHOLE[kind]())
    assert documents(f"in.{kind} --chunk-size 64 -j 4") == NUMBERS
    assert sum(encode_in_shards(f"in.{kind} -t bytes", 4)) == len(NUMBERS)
    assert dataset_bytes("merged/out") == dataset_bytes()


@each_codec
def test_damage_in_a_later_frame_is_an_error(codec):
    packed = in_frames(codec, jsonl(NUMBERS), 1000)
    middle = len(packed) // 2
    for damaged in (packed[:-3], packed[:middle] + bytes(400) + packed[middle + 400 :]):
        write("in", damaged)
        messages = {
            error(f"count in -t bytes --chunk-size 64 --on-error skip -j {j}") for j in (1, 8)
        }
        assert len(messages) == 1
        assert "cut short" in min(messages) or "damaged" in min(messages)


@each_codec
def test_a_run_resumes_within_a_frame(codec):
    write("in", in_frames(codec, jsonl(NUMBERS) + b"bad\n", 1000))
    command = "encode in -t bytes --on-error skip --checkpoint-every 0"
    run(f"{command} -o one/out")
    size = len(dataset_bytes("one/out")[0])
    for share, chunk in [(0.3, 100), (0.6, 1000), (0.9, 200)]:
        error(f"{command} -o two/out --chunk-size {chunk}", **limited("FSIZE", int(size * share)))
    assert report(f"{command} -o two/out")["resumed_bytes"] > len(jsonl(NUMBERS)) * 0.8
    assert folder_contents("two") == folder_contents("one")


def test_a_record_of_very_many_frames():
    texts = ["a", "b" * 3_000_000, "c"]
    write("in.zst", in_frames("zst", jsonl(texts), 300))
    assert documents("in.zst --chunk-size 1") == texts
