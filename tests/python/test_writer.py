"""tokmill.Writer, and origins."""

from pathlib import Path

import numpy as np
import pyarrow.parquet
import pytest

import tokmill
from cli import dataset_bytes, error, folder_contents, report, run, write


def test_it_writes_what_encode_does():
    texts = [f"text {number} " * (number % 300) + "." for number in range(2000)]
    write("a.txt", "\n".join(texts))
    run("encode a.txt -t bytes -o a")
    with tokmill.Writer("out", "bytes") as writer:
        for text in texts:
            writer.add(np.frombuffer(text.encode(), np.uint8))
    assert dataset_bytes() == dataset_bytes("a")
    assert writer.counts["documents"] == 2000
    run("verify out")
    assert report("grep out 'text 1999'")["documents"] == [1999]


def test_masks():
    with tokmill.Writer(Path("out")) as writer:
        writer.add([5, 70000], [False, True])
        for ids, mask in ([1], None), ([1], [1, 1]), ([1], [2]), ([-1], [1]), ([2**31], [1]):
            with pytest.raises(tokmill.UsageError):
                writer.add(ids, mask)
        writer.add([], [])
    dataset = tokmill.Dataset("out")
    assert (len(dataset), dataset.dtype, dataset.labels(0).tolist()) == (2, np.int32, [-100, 70000])
    with pytest.raises(tokmill.UsageError, match="closed"):
        writer.add([1], [1])


def test_a_failure_leaves_what_was_there():
    with tokmill.Writer("out", dtype=np.uint16) as writer:
        writer.add([1])
        assert "another run" in error("encode - -t bytes -o out", stdin=b"x")
    before = folder_contents()
    with pytest.raises(TypeError), tokmill.Writer("out") as writer:
        writer.add([1.5])
    tokmill.Writer("out").add([2])
    assert folder_contents() == before


@pytest.mark.parametrize("prefix", ["s3://bucket/out", "hf://datasets/a/b", "http://127.0.0.1/out"])
@pytest.mark.parametrize("name", ["megatron", "parquet"])
def test_a_url_is_not_taken_for_a_folder(prefix, name):
    with pytest.raises(tokmill.UsageError, match="URL"):
        tokmill.Writer(prefix, format=name)
    assert [path.name for path in Path().iterdir()] == ["t.json"]


def test_origins():
    write("a.jsonl", '{"text": "abcdefg", "id": "é"}\n{"text": "xy", "id": 2}\n')
    tokmill.encode("a.jsonl", "bytes", "a", keep=["id"], where="id != 3", min_tokens=2)
    run("pack a -o rows --length 5")
    assert tokmill.Dataset("a").origins[-1] == [("a.jsonl", 2, {"id": 2}, 0)]
    rows = [[(each.line, each.offset) for each in row] for row in tokmill.Dataset("rows").origins]
    assert rows == [[(1, 0)], [(1, 5), (2, 0)]]
    run("encode a.jsonl -t bytes -o a")
    assert tokmill.Dataset("a").origins is None


def test_a_table_is_written_without_arrow_in_this_process():
    with tokmill.Writer("d/table", format="parquet") as writer:
        writer.add([5, 6], mask=[0, 1])
    assert pyarrow.parquet.read_table("d/table")["labels"].to_pylist() == [[-100, 6]]
    assert sorted(path.name for path in Path("d").iterdir()) == ["table", "table.manifest.json"]
    assert "libtokmill_parquet" not in Path("/proc/self/maps").read_text()
