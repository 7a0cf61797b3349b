"""A bad record takes no good one with it, and leaves no fragment behind."""

import pytest

from cli import documents, manifest, write


@pytest.mark.parametrize(
    "broken",
    [
        '"first\nsays "hi" there\nthird\nend"',
        '"says "hi" there\nend"',
        '"Hello" he said',
        '"5" x"',
        '"never closed',
    ],
)
@pytest.mark.parametrize("column", ["", "1,"])
def test_misquoted_field(broken, column):
    rows = ["text", "a", broken, "b", '"c\nd"', "e"]
    write("in.csv", "".join(f"{column}{row}\n" for row in rows))
    assert documents("in.csv --on-error skip --shard-size 3") == ["a", "b", "c\nd", "e"]
    assert manifest()["counts"]["skipped_records"] == 1


@pytest.mark.parametrize("first", ['{"id": 1,', "{", '{"text": "cut'])
def test_jsonl_named_json_with_a_broken_first_line(first):
    write("in.json", first + '\n{"text": "a"}\n{"text": "b"}\n')
    assert documents("in.json --on-error skip") == ["a", "b"]


@pytest.mark.parametrize("name", ["train.manifest.json", "build.errors.jsonl", "license.jsonl"])
def test_data_with_a_name_like_that_of_a_companion(name):
    write(f"in/{name}", '{"text": "a"}\n')
    write("in/z.jsonl", '{"text": "b"}\n')
    assert documents("in") == ["a", "b"]
