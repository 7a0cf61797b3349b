"""Parquet files as pyarrow writes them."""

import random
import shutil

import pyarrow as pa
import pytest

import cli
from cli import (
    UINT16,
    build_dataset,
    dataset_bytes,
    documents,
    encode,
    error,
    folder_contents,
    limited,
    listed_errors,
    parquet,
    run,
    write,
)

TEXTS = ["a", "b\né", "a"]
SHARDINGS = ["", "-j 3 --shard-size 1"]


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({"id": [1, 2, 3], "text": TEXTS}, ""),
        ({"text": pa.array(TEXTS, pa.large_string())}, ""),
        ({"text": pa.array(TEXTS, pa.binary())}, ""),
        ({"text": pa.array(TEXTS).dictionary_encode()}, ""),
        (pa.table([TEXTS], schema=pa.schema([pa.field("text", pa.string(), False)])), ""),
        ({"Text": TEXTS}, ""),
        ({"Text": list("xyz"), "text": TEXTS}, ""),
        ({"meta": [{"text": "x", "n": 1}] * 3, "text": TEXTS}, ""),
        ({"a": [{"n": 1, "b": text} for text in TEXTS]}, "--key a.b"),
        ({"a.b": TEXTS}, "--key a.b"),
    ],
)
def test_column(columns, options):
    write("in.parquet", parquet(columns))
    assert documents(f"in.parquet {options}") == TEXTS


@pytest.mark.parametrize(
    "options",
    [
        *({"compression": codec} for codec in ["none", "gzip", "zstd", "lz4", "brotli"]),
        {"data_page_version": "2.0", "data_page_size": 64, "write_batch_size": 7},
        {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"},
        {"use_dictionary": False, "column_encoding": "DELTA_LENGTH_BYTE_ARRAY"},
    ],
)
def test_pages(options):
    texts = [f"document {i}" for i in range(3000)]
    write("unnamed", parquet({"text": texts}, **options))
    assert documents("unnamed --shard-size 1K") == texts


@pytest.mark.parametrize("sharding", SHARDINGS)
def test_list_of_strings_is_one_document_of_several_sequences(sharding):
    write("in.parquet", parquet({"text": [["a", "b"], [], ["c"] * 3000, ["d"]]}))
    encode(f"in.parquet {sharding}")
    sequences = [b"a", b"b", *[b"c"] * 3000, b"d"]
    assert dataset_bytes() == build_dataset(sequences, UINT16, [0, 2, 3002, 3003])


@pytest.mark.parametrize("sharding", ["-j 1", "-j 2 --shard-size 1", "-j 8 --shard-size 100"])
def test_files_and_row_groups_keep_their_order(sharding):
    rng, expected = random.Random(0), []
    for number in range(150):
        texts = [f"{number} {i}" for i in range(rng.choice([0, 1, 1, 5, 100]))]
        table = {"text": pa.array(texts, pa.string())}
        write(f"corpus/{number:03}.parquet", parquet(table, row_group_size=rng.choice([3, 50])))
        expected += texts
    assert documents(f"corpus {sharding}", **limited("NOFILE", 128)) == expected


@pytest.mark.parametrize("sharding", SHARDINGS)
@pytest.mark.parametrize(
    ("good", "bad", "key", "cause"),
    [
        ("a", None, "c", "null"),
        (b"a", b"\x8e", "c", "0x8e"),
        (["a"], None, "c", "null"),
        (["a"], ["b", None, "c"], "c", "null"),
        ({"b": "a"}, None, "c.b", "null"),
        ("a", "x" * 2000, "c", "--max-record"),
    ],
    ids=["null", "bytes", "list", "item", "struct", "size"],
)
def test_bad_row(good, bad, key, cause, sharding):
    write("in.parquet", parquet({"c": [good] * 4 + [bad, good]}, row_group_size=3))
    arguments = f"in.parquet --key {key} --max-record 1K {sharding}"
    message = error(f"count {arguments} -t bytes")
    assert "in.parquet: row 5" in message
    assert cause in message
    assert documents(f"{arguments} --on-error skip") == ["a"] * 5
    assert listed_errors() == [("in.parquet", 5, "skipped")]


@pytest.mark.parametrize("columns", [{"body": ["a"]}, {"text": [1], "body": ["a"]}])
def test_column_that_is_missing_or_no_text(columns):
    write("in.parquet", parquet(columns))
    assert "--key" in error("count in.parquet -t bytes --on-error skip")


def test_file_that_is_cut_short_is_an_error():
    content = parquet({"text": TEXTS})
    for size in [0, 4, len(content) // 2, len(content) - 1]:
        write("in.parquet", content[:size])
        assert "in.parquet" in error("encode in.parquet -t bytes -o out --on-error skip")
        assert set(folder_contents()) == {"in.parquet"}


def test_corruption_never_crashes():
    rng = random.Random(0)
    content = parquet({"text": [TEXTS] * 9}, compression="none", store_schema=False)
    for at in rng.sample(range(len(content)), k=25):
        write("in.parquet", content[:at] + rng.randbytes(1) + content[at + 1 :])
        run("count in.parquet -t bytes", code={0, 1})


@pytest.mark.parametrize("options", ["", "--input-format parquet"])
def test_pipe_is_refused(options):
    message = error(f"count - -t bytes {options}", stdin=parquet({"text": TEXTS}))
    assert "Parquet" in message
    assert "pipe" in message


def test_program_without_the_module_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setattr(cli, "TOKMILL", shutil.copy(cli.TOKMILL, tmp_path))
    write("in.parquet", parquet({"text": TEXTS}))
    message = error("count in.parquet -t bytes")
    assert "Arrow" in message
    assert "install" in message
    assert documents("-", stdin=b"a") == ["a"]


def test_a_table_of_conversations_points_to_chat():
    write("a.parquet", parquet({"messages": [[{"role": "user", "content": "a"}]]}))
    assert "--chat" in error("count a.parquet -t bytes")
