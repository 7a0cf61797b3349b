"""encode on the ids that decode prints."""

import pytest

from chats import encode_chats, many_chats
from cli import dataset_bytes, encode, error, listed_errors, parquet, report, run, write
from curating import make, records, stories
from toy_tokenizers import byte_level_bpe


@pytest.mark.parametrize("source", ["ids.jsonl", "ids.jsonl --key ids", "- --ids", "- --key ids"])
def test_there_and_back(source):
    write("t.json", byte_level_bpe(["<s>"]))
    make("a", stories(50), "--append-eos", "t.json")
    printed = run("decode a --ids --jsonl").stdout
    write("ids.jsonl", printed)
    encode(source, "t.json", stdin=printed)
    assert dataset_bytes() == dataset_bytes("a")


def test_a_mask_is_never_lost():
    encode_chats(many_chats(30))
    printed = run("decode out --ids --jsonl").stdout
    write("ids.jsonl", printed)
    for source in ("ids.jsonl", "- --ids --mask"):
        assert report(f"encode {source} -t bytes -o again", stdin=printed)["trained_tokens"] > 0
        assert dataset_bytes("again.mask") == dataset_bytes("out.mask")
    assert "--mask" in error("encode - --ids -t bytes -o again", stdin=printed)
    assert "--ids" in error("encode - -t bytes -o again", stdin=printed)


def test_a_table_of_ids():
    write("a.parquet", parquet({"input_ids": [[1, 2, 3], [4]], "n": [1, 2]}))
    options = "--ids --key input_ids --append-eos --max-length 2 --where 'n < 2'"
    assert encode(f"a.parquet {options}") == [[1, 2], [3, 256]]


def test_records_with_a_text_stay_text():
    write("a.jsonl", records([{"ids": [1], "text": "a"}]))
    assert encode("a.jsonl") == [[97]]
    write("a.jsonl", records([{"ids": ["a"]}]))
    assert encode("a.jsonl --key ids") == [[97]]


def test_bad_ids():
    lists = [[1], [257], [-1], [1.5], ["1"], 1, [[1]], [2]]
    write("a.jsonl", records({"ids": ids} for ids in lists) + '{"ids": [1], "mask": []}\n')
    assert 'a.jsonl:2: the list "ids" holds "257"' in error("encode a.jsonl -t bytes -o out")
    assert encode("a.jsonl --on-error skip") == [[1], [2]]
    assert len(listed_errors()) == 7


@pytest.mark.parametrize("text", ['{"ids": [7, 9], "body": "x"}\n', '{"ids": [7]}\r{"ids": [9]}\r'])
def test_only_clear_records_are_taken_for_ids(text):
    write("a.jsonl", text)
    assert "a.jsonl:1" in error("encode a.jsonl -t bytes -o out")
