"""`train` learns a byte-level BPE. tests/parity holds its merges against Hugging Face's."""

import json
import random
import re
import string
from pathlib import Path

import pytest

from cli import encode, error, folder_contents, jsonl, limited, report, run, write
from toy_tokenizers import byte_level_bpe, wordpiece_vocab


def make_text():
    """More distinct pieces than a megabyte holds, a few of them frequent."""
    rng = random.Random(0)
    rare = ["".join(rng.choices(string.ascii_lowercase, k=8)) for _ in range(30_000)]
    words = rare + rare[:6000] + rare[:1000] * 5
    rng.shuffle(words)
    return "".join(f" {word}" + "\n" * (n % 10 == 0) for n, word in enumerate(words))


TEXT = make_text()


def train(arguments, **options):
    run(f"train {arguments} -o tokenizer.json", **options)
    return json.loads(Path("tokenizer.json").read_bytes())


def merges(arguments, **options):
    return [" ".join(pair) for pair in train(arguments, **options)["model"]["merges"]]


def test_most_frequent_pair_first_and_then_lowest_ids():
    assert merges("- --vocab-size 260", stdin=b"xy\nxy\ncd\nabe\n") == ["x y", "a b", "c d", "ab e"]


def test_same_file_at_any_thread_count():
    write("in.txt", TEXT)
    options = ("-j1", "-j2", "-j7 --shard-size 1K")
    assert len({run(f"train in.txt --vocab-size 1000 -o - {o}").stdout for o in options}) == 1


def test_a_document_is_cut_only_between_pieces():
    write("in.txt", TEXT)
    write("in.jsonl", jsonl([TEXT]))
    whole = train("in.jsonl --vocab-size 1000")
    assert train("in.txt --doc file --shard-size 1K --vocab-size 1000") == whole


def test_special_tokens_come_first_and_any_text_round_trips():
    tokenizer = train("- --vocab-size 261 --special '<s>' --special '</s>'", stdin=b"hello hello")
    assert sorted(tokenizer["model"]["vocab"].values()) == list(range(261))
    text = "<s>hello \0é中😀</s>"
    write("in.txt", text)
    (ids,) = encode("in.txt", "tokenizer.json")
    assert (ids[0], ids[-1]) == (0, 1)
    assert json.loads(run("decode out -t tokenizer.json --jsonl").stdout)["text"] == text


@pytest.mark.parametrize(("text", "size"), [(b"", 256), (b"abc", 258)])
def test_too_little_text_is_reported(text, size):
    result = run("train - --vocab-size 300 -o tokenizer.json --json", stdin=text)
    assert "nothing more to merge" in result.stderr
    assert json.loads(result.stdout)["vocabulary_size"] == size


def test_min_count_leaves_out_pieces_not_pairs():
    assert merges("- --vocab-size 300 --min-count 2", stdin=b"abc\nabd\nabe\nxy\nxy\n") == ["x y"]


def test_pattern_and_like():
    write("like.json", byte_level_bpe() | {"normalizer": {"type": "Lowercase"}})
    assert merges("- --vocab-size 300 --like like.json", stdin=b"AB1") == ["a b"]
    assert merges("- --vocab-size 300 --pattern '[B1]+'", stdin=b"AB1") == ["B 1"]


def test_memory_error_names_what_would_fit():
    write("in.txt", TEXT)
    command = "train in.txt --vocab-size 1000 -o tokenizer.json"
    message = error(f"{command} --memory 1M")
    assert set(folder_contents()) == {"in.txt"}
    count, memory = re.search(r"--min-count (\d+).*or --memory (\w+)", message).groups()
    error(f"{command} --memory 1M --min-count {int(count) - 1}")
    assert report(f"{command} --memory {memory}")["pieces"] == 30_000
    spilled = train(f"in.txt --vocab-size 1000 --memory 1M --min-count {count}")
    assert len(spilled["model"]["vocab"]) == 1000
    assert spilled == train(f"in.txt --vocab-size 1000 --min-count {count}")


@pytest.mark.parametrize(("letters", "size"), [("a", 270), (string.ascii_lowercase, 20_000)])
def test_giant_piece(letters, size):
    """A pass over the piece for each merge would take far longer than is allowed."""
    write("in.txt", "".join(random.Random(0).choices(letters, k=1_000_000)))
    result = report(f"train in.txt --vocab-size {size} -o tokenizer.json", **limited("CPU", 20))
    assert (result["pieces"], result["vocabulary_size"]) == (1, size)


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--vocab-size 255",
        "--vocab-size 256 --special '<s>'",
        "--vocab-size 300 --special ''",
        "--vocab-size 300 --like vocab.txt",
        "--vocab-size 300 --pattern '('",
    ],
)
def test_usage_errors(options):
    write("vocab.txt", wordpiece_vocab())
    error(f"train - -o tokenizer.json {options}", code=2, stdin=b"text")
    assert set(folder_contents()) == {"vocab.txt"}
