"""The bytes of .bin and .idx, and the choice of id type."""

from pathlib import Path

import pytest

from cli import (
    EOS,
    INT32,
    UINT16,
    UINT32,
    build_dataset,
    dataset_bytes,
    encode,
    error,
    folder_contents,
    jsonl,
    run,
    write,
)
from toy_tokenizers import byte_level_bpe


def test_megatron_bytes():
    write("in.txt", "ab\nc\n")
    encode("in.txt --append-eos")
    data, index = dataset_bytes()
    assert data == bytes.fromhex("6100 6200 0001 6300 0001")
    assert index == b"MMIDIDX\0\0" + bytes.fromhex(
        "0100000000000000 08 0200000000000000 0300000000000000"
        "03000000 02000000"
        "0000000000000000 0600000000000000"
        "0000000000000000 0100000000000000 0200000000000000"
    )


def test_fairseq_bytes():
    write("in.txt", "ab\nc\n")
    encode("in.txt --append-eos --format fairseq")
    data, index = dataset_bytes()
    assert data == bytes.fromhex("6100 6200 0001 6300 0001")
    assert index == b"MMIDIDX\0\0" + bytes.fromhex(
        "0100000000000000 08 0200000000000000 03000000 02000000 0000000000000000 0600000000000000"
    )


def test_list_of_strings_is_one_document_of_several_sequences():
    write("in.jsonl", jsonl([["a", "bc"], "d"]))
    encode("in.jsonl --append-eos")
    assert dataset_bytes() == build_dataset([[97], [98, 99, EOS], [100, EOS]], UINT16, [0, 2, 3])


def test_empty_input_gives_an_empty_dataset_and_a_warning():
    write("in.txt", "")
    assert "no document" in run("encode in.txt -t bytes -o out").stderr
    assert dataset_bytes() == build_dataset([], UINT16, [0])


@pytest.mark.parametrize(
    ("size", "options", "type_code"),
    [
        (65_499, "--format megatron", UINT16),
        (65_499, "--format fairseq", UINT16),
        (65_500, "--format megatron", INT32),
        (65_500, "--format fairseq", UINT32),
        (65_536, "--format megatron --dtype uint16", UINT16),
        (300, "--format megatron --dtype int32", INT32),
        (300, "--format fairseq --dtype uint32", UINT32),
    ],
)
def test_id_type(size, options, type_code):
    write("t.json", byte_level_bpe(size=size))
    write("in.txt", "x<pad>\n")
    encode(f"in.txt {options}", "t.json")
    starts = [0, 1] if "megatron" in options else None
    assert dataset_bytes() == build_dataset([[120, size - 1]], type_code, starts)


@pytest.mark.parametrize("dtype", ["uint16", "uint32"])
def test_type_that_is_too_small_or_not_megatrons_is_refused(dtype):
    write("t.json", byte_level_bpe(size=65_537))
    write("in.txt", "x\n")
    assert dtype in error(f"encode in.txt -t t.json -o out --dtype {dtype}", code=2)
    assert not list(Path().glob("*out*"))


def test_output_folder_is_made_and_holds_only_the_dataset():
    run("encode - -t bytes -o a/b/train.v1", stdin=b"x")
    assert set(folder_contents("a/b")) == {"train.v1.bin", "train.v1.idx", "train.v1.manifest.json"}
