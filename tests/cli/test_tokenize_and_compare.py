"""tokenize and compare, which show what a tokenizer does."""

import pytest

from cli import error, jsonl, report, run, write
from toy_tokenizers import BOS, END, TOKENS, bpe_ids, byte_level_bpe


def test_tokenize():
    write("t.json", byte_level_bpe(["<s>"]))
    result = report("tokenize -t t.json 'hello w' --append-eos")
    assert result["ids"] == [BOS, *bpe_ids("hello w"), END]
    assert result["pieces"] == ["<s>", "hello", "Ġw", "</s>"]
    assert report("tokenize -t t.json - --no-template", stdin=b"aa")["ids"] == bpe_ids("aa")
    assert b"\x1b" not in run("tokenize -t bytes '\x1b[2J'").stdout
    assert "UTF-8" in error("tokenize -t bytes -", stdin=b"\xff")


def test_compare():
    write("t.json", byte_level_bpe(["<s>"]))
    write("vocab.txt", "[UNK]\n[CLS]\n[SEP]\nhello\n")
    write("c/a.jsonl", jsonl(["hello", "hello x"]))
    write("b.txt", "aaaa\n")
    rows = report("compare c b.txt -t t.json -t vocab.txt")["results"]
    assert [(row["input"], row["tokenizer"], row["tokens"]) for row in rows] == [
        ("c", "t.json", 4),
        ("c", "vocab.txt", 3),
        ("b.txt", "t.json", 1),
        ("b.txt", "vocab.txt", 1),
    ]
    assert rows[0]["bytes_per_token"] == 3
    assert rows[0]["vocabulary_used"] == pytest.approx(3 / (len(TOKENS) + 3))
    assert rows[1]["unknown_rate"] == pytest.approx(1 / 3)
    assert b"33.33%" in run("compare c -t vocab.txt").stdout
    error("compare - -t bytes -t t.json", code=2)


def test_count_gives_bytes_and_the_unknown_rate_of_each_file():
    write("vocab.txt", "[UNK]\n[CLS]\n[SEP]\nhello\n")
    write("a.txt", "hello\n\n\n")
    write("b.txt", "hello x\n")
    inputs = report("count a.txt b.txt -t vocab.txt --no-template --chunk-size 2")["inputs"]
    assert [(each["bytes"], each["unknown_rate"]) for each in inputs] == [(8, 0), (8, 0.5)]
    total = run("count a.txt b.txt -t vocab.txt --no-template").stdout.splitlines()[-1]
    assert total.split() == [b"2", b"3", b"total", b"16", b"33.33%"]
