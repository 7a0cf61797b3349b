"""Arrow streams and files, and the folders that the datasets library saves."""

import gzip
import random

import pyarrow as pa
import pytest

from cli import (
    UINT16,
    build_dataset,
    dataset_bytes,
    documents,
    encode,
    error,
    listed_errors,
    manifest,
    read_sequences,
    run,
    write,
)
from containers import arrow_file, arrow_stream

TEXTS = ["a", "b\né, and long enough for a view", "a"]
each_layout = pytest.mark.parametrize("pack", [arrow_stream, arrow_file])


@each_layout
@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({"id": [1, 2, 3], "text": TEXTS, "more": TEXTS[::-1]}, ""),
        ({"text": pa.array(TEXTS, pa.large_string())}, ""),
        ({"text": pa.array(TEXTS, pa.binary())}, ""),
        ({"text": pa.array(TEXTS, pa.string_view())}, ""),
        ({"text": pa.array(TEXTS, pa.json_())}, ""),
        (
            {
                "kind": pa.array("xyz").dictionary_encode(),
                "Text": pa.array(TEXTS).dictionary_encode(),
            },
            "",
        ),
        ({"a": [{"n": 1, "b": text} for text in TEXTS]}, "--key a.b"),
        ({"a": [[{"n": 1, "b": text}] for text in TEXTS]}, "--key a.b"),
    ],
)
def test_column(pack, columns, options):
    write("unnamed", pack(columns, rows=2))
    assert documents(f"unnamed {options}") == TEXTS


@each_layout
@pytest.mark.parametrize("compression", [None, "lz4", "zstd"])
def test_compression_and_pipes(pack, compression):
    content = pack({"text": TEXTS}, compression=compression)
    write("in.arrow.gz", gzip.compress(content))
    assert documents("in.arrow.gz - --input-format arrow", stdin=content) == TEXTS * 2


def test_early_stream_without_magic_goes_by_its_name():
    write("in.arrow", arrow_stream({"text": TEXTS}, use_legacy_format=True))
    assert documents("in.arrow") == TEXTS


@pytest.mark.parametrize("kind", [pa.list_, pa.large_list, pa.list_view, pa.large_list_view])
@pytest.mark.parametrize("sharding", ["", "-j 3 --shard-size 1"])
def test_list_of_strings_is_one_document_of_several_sequences(kind, sharding):
    rows = pa.array([["a", "b"], [], ["c", ""] * 9000, ["d"]], kind(pa.string()))
    write("in.arrow", arrow_stream({"text": rows}))
    encode(f"in.arrow {sharding}")
    sequences = [b"a", b"b", *[b"c"] * 9000, b"d"]
    assert dataset_bytes() == build_dataset(sequences, UINT16, [0, 2, 9002, 9003])


@each_layout
def test_several_keys(pack):
    write("in.arrow", pack({"n": [0], "b": ["1 2"], "a": ["3"]}))
    options = "--json-keys a b --tokenizer-type NullTokenizer --vocab-size 9 --output-prefix out"
    run(f"megatron-preprocess --input in.arrow {options}")
    assert read_sequences("out_a_document") == [[3]]
    assert read_sequences("out_b_document") == [[1, 2]]


@each_layout
@pytest.mark.parametrize(
    ("column", "cause"),
    [
        (["a", "a", None, "a"], "null"),
        ([["a"], ["a"], ["b", None], ["a"]], "null"),
        (pa.array([b"a", b"a", b"\x8e", b"a"]).view(pa.string()), "0x8e"),
        (["a", "a", "x" * 2000, "a"], "--max-record"),
        ([["a"], ["a"], [""] * 2000, ["a"]], "--max-record"),
    ],
    ids=["null", "item", "bytes", "size", "items"],
)
def test_bad_row(pack, column, cause):
    write("in.arrow", pack({"text": column}, rows=2))
    message = error("count in.arrow -t bytes --max-record 1K")
    assert "in.arrow: row 3" in message
    assert cause in message
    assert documents("in.arrow --max-record 1K --on-error skip") == ["a"] * 3
    assert listed_errors() == [("in.arrow", 3, "skipped")]


@pytest.mark.parametrize("columns", [{"body": ["a"]}, {"text": [1]}, {"text": [[["a"]]]}])
def test_column_that_is_missing_or_no_text(columns):
    assert "--key" in error("count - -t bytes --on-error skip", stdin=arrow_stream(columns))


@each_layout
def test_data_that_is_cut_short_is_an_error(pack):
    content = pack({"text": TEXTS})
    for size in [0, 4, 20, len(content) // 2, len(content) - 12, len(content) - 1]:
        write("in.arrow", content[:size])
        assert "in.arrow: the Arrow data" in error("count in.arrow -t bytes --on-error skip")


def test_end_of_a_stream():
    content = arrow_stream({"text": TEXTS})
    assert documents("-", stdin=content + arrow_stream({"n": [1], "text": ["z"]})) == [*TEXTS, "z"]
    assert "follows" in error("count - -t bytes", stdin=content + b"more")
    assert "no end marker" in run("count - -t bytes", stdin=content[:-8]).stderr


@each_layout
def test_corruption_never_crashes(pack):
    rng = random.Random(0)
    words = pa.array(TEXTS * 3).dictionary_encode()
    content = pack({"text": pa.ListArray.from_arrays([0, 2, 2, 9], words)})
    for at in rng.sample(range(len(content)), k=100):
        write("in.arrow", content[:at] + rng.randbytes(1) + content[at + 1 :])
        run("count in.arrow -t bytes", code={0, 1})


def save_dataset(folder, files):
    for name, texts in files.items():
        write(f"{folder}/{name}", arrow_stream({"text": texts}))
    write(f"{folder}/state.json", {"_data_files": [{"filename": name} for name in files]})
    write(f"{folder}/dataset_info.json", {"features": {}})


def test_saved_dataset_is_what_its_state_lists():
    save_dataset("data", {"z.arrow": ["a"], "b.arrow": ["b"]})
    assert run("encode data -t bytes -o out -q").stderr == ""
    for stray in ["cache-0123.arrow", "data-00000-of-00001.arrow"]:
        write(f"data/{stray}", arrow_stream({"text": ["x"]}))
    assert "cache-0123.arrow" in run("encode data -t bytes -o out -q").stderr
    assert manifest()["counts"]["ignored_files"] == 2
    assert documents("data") == documents("data/ --include *.arrow") == ["a", "b"]
    write("data/state.json", {"_data_files": [{"filename": "gone.arrow"}]})
    assert "gone.arrow" in error("count data -t bytes")


def test_splits_are_joined_with_a_warning():
    save_dataset("data/train", {"data.arrow": ["a"]})
    save_dataset("data/test", {"data.arrow": ["b"]})
    write("data/dataset_dict.json", {"splits": ["train", "test"]})
    assert documents("data") == ["b", "a"]
    assert "joined" in run("count data -t bytes -q").stderr
    assert run("count data/train -t bytes -q").stderr == ""


@pytest.mark.parametrize("options", ["", "--include *.arrow"])
def test_split_that_is_missing_is_an_error(options):
    save_dataset("data/train", {"data.arrow": ["a"]})
    write("data/dataset_dict.json", {"splits": ["train", "test"]})
    assert "data/test" in error(f"count data -t bytes {options}")
