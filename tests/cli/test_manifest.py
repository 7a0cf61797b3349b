"""The manifest, and when a dataset counts as up to date."""

import os
import zlib
from pathlib import Path

import pytest

from cli import dataset_bytes, manifest, read_sequences, report, run, write
from toy_tokenizers import BOS, HELLO, PAD, byte_level_bpe

COMMAND = "encode corpus -t model -o out --append-eos"


@pytest.fixture(autouse=True)
def built(isolated):
    write("corpus/a.txt", "hello\n\nxy\n")
    write("model/tokenizer.json", byte_level_bpe())
    assert report(COMMAND)["up_to_date"] is False


def test_counts():
    assert manifest()["format_version"] == 1
    assert manifest()["counts"] == {
        "documents": 2,
        "sequences": 2,
        "tokens": 5,
        "bytes": 10,
        "special_tokens": 0,
        "empty_documents": 1,
        "skipped_records": 0,
        "repaired_records": 0,
        "ignored_files": 0,
    }


@pytest.mark.parametrize("options", ["", "-j 3 --shard-size 7", "--doc file --shard-size 7"])
def test_checksums_are_zlibs(options):
    write("corpus/b.txt", "hello, world\n" * 100)
    run(f"{COMMAND} {options}")
    assert manifest()["outputs"] == [
        {"suffix": suffix, "size": len(data), "crc32": f"{zlib.crc32(data):08x}"}
        for suffix, data in zip([".bin", ".idx"], dataset_bytes(), strict=True)
    ]


@pytest.mark.parametrize("options", ["", "-j 3 --shard-size 2"])
def test_second_run_writes_nothing(options):
    before = Path("out.bin").stat()
    assert "up to date" in run(f"{COMMAND} {options}").stderr
    after = Path("out.bin").stat()
    assert (after.st_ino, after.st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


@pytest.mark.parametrize(
    "option",
    [
        "--force",
        "--format fairseq",
        "--dtype int32",
        "--offsets",
        "--keep-empty",
        "--doc file",
        "--doc-separator x",
        "--bos-token <s>",
        "--eos-token <pad>",
        "--special-tokens text",
        "--max-length 2",
        "--encoding latin-1",
    ],
)
def test_option_rebuilds(option):
    assert report(f"{COMMAND} {option}")["up_to_date"] is False


def test_input_changed_at_the_same_size_rebuilds():
    write("corpus/a.txt", "hello\n\nzz\n")
    os.utime("corpus/a.txt", (1, 1))
    run(COMMAND)
    assert read_sequences("out")[1][:2] == [122, 122]


def test_new_input_rebuilds():
    write("corpus/b.txt", "z\n")
    assert report(COMMAND)["documents"] == 3


def test_changed_tokenizer_rebuilds():
    write("model/tokenizer.json", byte_level_bpe(["<s>"]))
    write("model/tokenizer_config.json", {"eos_token": "<pad>"})
    run(COMMAND)
    assert read_sequences("out")[0] == [BOS, HELLO, PAD]


@pytest.mark.parametrize("name", ["out.bin", "out.idx", "out.manifest.json"])
@pytest.mark.parametrize("damage", ["remove", "shorten", "overwrite"])
def test_damaged_output_is_rebuilt(name, damage):
    expected, content = dataset_bytes(), Path(name).read_bytes()
    Path(name).unlink()
    if damage != "remove":
        write(name, content[:-4] + (b"XXXX" if damage == "overwrite" else b""))
    assert report(COMMAND)["up_to_date"] is False
    assert dataset_bytes() == expected


def test_stdin_is_never_up_to_date():
    for text in [b"a", b"b"]:
        run("encode - -t bytes -o out", stdin=text)
        assert read_sequences("out") == [list(text)]
