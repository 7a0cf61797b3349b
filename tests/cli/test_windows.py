"""--max-length, --stride and --offsets."""

from pathlib import Path

import pytest

from cli import EOS, documents, encode, error, manifest, read_sequences, run, write
from toy_tokenizers import BOS, END, HELLO, byte_level_bpe

each_sharding = pytest.mark.parametrize("sharding", ["", "-j 2 --shard-size 1"])


@each_sharding
@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--max-length 3", ["abc", "def", "g"]),
        ("--max-length 7", ["abcdefg"]),
        ("--max-length 3 --stride 1", ["abc", "cde", "efg"]),
        ("--max-length 5 --stride 4", ["abcde", "bcdef", "cdefg"]),
    ],
)
def test_windows(options, expected, sharding):
    assert documents(f"- {options} {sharding}", stdin=b"abcdefg") == expected
    assert manifest()["counts"]["documents"] == 1


def test_each_window_has_the_template():
    write("t.json", byte_level_bpe(["<s>"], ["</s>"]))
    expected = [[BOS, 120, 121, END], [BOS, 121, 122, END]]
    assert encode("- --max-length 4 --stride 1", "t.json", stdin=b"xyz") == expected


def test_eos_ends_the_document_and_counts_towards_the_length():
    assert encode("- --max-length 2 --append-eos", stdin=b"abcd") == [[97, 98], [99, 100], [EOS]]


@pytest.mark.parametrize("options", ["--stride 1", "--max-length 2 --stride 2", "--max-length 0"])
def test_impossible_windows_are_refused(options):
    assert "--max-length" in error(f"count - -t bytes {options}", code=2)


@each_sharding
def test_offsets_count_characters(sharding):
    write("t.json", byte_level_bpe(["<s>"]))
    ids = encode(f"- --offsets {sharding}", "t.json", stdin="é中,hello".encode())
    assert ids[0][-2:] == [44, HELLO]
    assert read_sequences("out.offsets") == [[0, 0, 0, 1, 1, 2, 1, 2, 1, 2, 2, 3, 3, 8]]


def test_offsets_of_windows_are_places_in_the_document():
    encode("- --offsets --max-length 2 --stride 1", stdin=b"abc")
    assert read_sequences("out.offsets") == [[0, 1, 1, 2], [1, 2, 2, 3]]


def test_offsets_past_16_bits():
    encode("- --offsets --shard-size 4K", stdin=b"x " * 35_000)
    assert read_sequences("out.offsets") == [[at for i in range(70_000) for at in (i, i + 1)]]


def test_rebuild_without_offsets_leaves_no_stale_ones():
    encode("- --offsets", stdin=b"abc")
    encode("-", stdin=b"other")
    assert not list(Path().glob("out.offsets*"))


def test_overlaps_in_a_flat_format_are_warned_of():
    command = "encode - -t bytes -o out --max-length 4 --stride 2"
    assert "--stride repeats" in run(f"{command} --format npy", stdin=b"abcdefg").stderr
    assert "warning" not in run(command.replace("out", "other"), stdin=b"abcdefg").stderr
