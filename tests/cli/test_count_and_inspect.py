"""The commands that report numbers."""

import pytest

from cli import (
    INT32,
    UINT16,
    UINT32,
    build_dataset,
    encode,
    error,
    folder_contents,
    jsonl,
    report,
    run,
    write,
    write_dataset,
)


def test_count_per_file_and_in_total():
    write("a.txt", "ab\n\ncde\n")
    write("b.jsonl", jsonl("x"))
    result = report("count a.txt b.jsonl -t bytes --append-eos")
    assert (result["documents"], result["tokens"], result["empty_documents"]) == (3, 9, 1)
    assert result["files"] == [
        {"path": "a.txt", "documents": 2, "tokens": 7},
        {"path": "b.jsonl", "documents": 1, "tokens": 2},
    ]
    assert set(folder_contents()) == {"a.txt", "b.jsonl"}


def test_count_prints_its_result_even_when_quiet():
    assert b"123" in run("count - -t bytes -q", stdin=b"x" * 123).stdout


@pytest.mark.parametrize(
    ("type_code", "starts", "expected"),
    [(INT32, [0, 60, 100], ("megatron", "int32", 2)), (UINT32, None, ("fairseq", "uint32", 100))],
)
def test_inspect_another_tools_dataset(type_code, starts, expected):
    write_dataset("other", [[7] * length for length in range(100, 0, -1)], type_code, starts)
    result = report("inspect other")
    assert (result["format"], result["dtype"], result["documents"]) == expected
    assert (result["sequences"], result["tokens"]) == (100, 5050)
    percentiles = {f"p{percent}": percent for percent in [25, 50, 75, 90, 99]}
    assert result["lengths"] == {"mean": 50.5, "min": 1, "max": 100, **percentiles}
    assert sum(bar["sequences"] for bar in result["histogram"]) == 100
    for bar in result["histogram"]:
        assert bar["sequences"] == sum(bar["min"] <= n <= bar["max"] for n in range(1, 101))
    assert b"5,050" in run("inspect other").stdout


def test_inspect_megatron_index_with_mode_bytes():
    data, index = build_dataset([[1], [2, 3]], UINT16, [0, 2])
    write("other.bin", data)
    write("other.idx", index + b"\0\1")
    assert report("inspect other")["tokens"] == 3


def test_inspect_empty_dataset():
    encode("-")
    assert report("inspect out")["sequences"] == 0


def test_inspect_missing_dataset():
    assert "gone" in error("inspect gone")
