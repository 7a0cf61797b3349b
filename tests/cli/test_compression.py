"""Compressed input is read whole or refused."""

import bz2
import functools
import gzip
import lzma
import random
import struct

import pytest

from cli import documents, error, folder_contents, jsonl, limited, write, zstd
from containers import lz4

CODECS = {"zst": zstd, "gz": gzip.compress, "xz": lzma.compress, "bz2": bz2.compress}
CHECKED = list(CODECS)  # These have a checksum.
CODECS |= {"lz4": lz4, "lzma": functools.partial(lzma.compress, format=lzma.FORMAT_ALONE)}
TEXTS = [f"document {i * i}" for i in range(40)]
DATA = jsonl(TEXTS)
each_codec = pytest.mark.parametrize("suffix", CODECS)


@each_codec
def test_members_that_part_a_record(suffix):
    packed = b"".join(map(CODECS[suffix], [DATA[:101], b"", DATA[101:]]))
    write(f"in.jsonl.{suffix}", packed)
    write("unnamed", packed)
    assert documents(f"in.jsonl.{suffix} unnamed -", stdin=packed) == TEXTS * 3


def test_zstd_skippable_frames():
    skippable = struct.pack("<II", 0x184D2A53, 3) + b"abc"
    write("in.zst", skippable + zstd(DATA) + skippable + zstd(DATA) + skippable)
    assert documents("in.zst") == TEXTS * 2


def test_zstd_long_window():
    write("in.zst", zstd(DATA, "--long=31"))
    assert documents("in.zst") == TEXTS


@each_codec
@pytest.mark.parametrize("on_error", ["fail", "skip"])
def test_truncated_file_is_an_error(suffix, on_error):
    member = CODECS[suffix](DATA)
    for size in [12, len(member) // 2, len(member) - 1, len(member) + 1, 2 * len(member) - 1]:
        write(f"in.{suffix}", (member * 2)[:size])
        assert f"in.{suffix}" in error(f"encode in.{suffix} -t bytes -o out --on-error {on_error}")
        assert set(folder_contents()) == {f"in.{suffix}"}


@pytest.mark.parametrize("suffix", CHECKED)
def test_corrupt_file_is_an_error(suffix):
    packed = bytearray(CODECS[suffix](DATA))
    packed[len(packed) // 2] ^= 0x10
    write(f"in.{suffix}", packed)
    assert f"in.{suffix}" in error(f"count in.{suffix} -t bytes --on-error skip")


@pytest.mark.parametrize("sharding", ["-j 1", "-j 2 --shard-size 1", "-j 8 --shard-size 300"])
def test_many_files_keep_their_order(sharding):
    rng, expected = random.Random(0), []
    for number in range(150):
        texts = [f"{number} {i}" for i in range(rng.choice([0, 1, 1, 5, 100]))]
        pack = rng.choice([bytes, gzip.compress, bz2.compress])
        write(f"corpus/{number:03}.jsonl", pack(jsonl(texts)))
        expected += texts
    assert documents(f"corpus {sharding}", **limited("NOFILE", 128)) == expected


@pytest.mark.parametrize("suffix", ["gzip", "bgz", "bzip2", "lz4", "lzma", "gz.gz", "zst.xz"])
def test_extension_within_the_compression_counts(suffix):
    packers = {**CODECS, "gzip": gzip.compress, "bgz": gzip.compress, "bzip2": bz2.compress}
    content = b"id,text\n1,a\n"
    for name in suffix.split("."):
        content = packers[name](content)
    write(f"c.csv.{suffix}", content)
    assert documents(f"c.csv.{suffix}") == ["a"]


def test_lz4_after_a_skippable_frame():
    assert documents("-", stdin=struct.pack("<II", 0x184D2A50, 1) + b"a" + lz4(DATA)) == TEXTS


def test_layers_of_compression_are_limited():
    content = DATA
    for _ in range(5):
        content = gzip.compress(content)
    assert "4 times" in error("count - -t bytes", stdin=content)
