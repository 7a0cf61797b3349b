"""Each kind of tokenizer file: sound, unsupported and damaged."""

import json
import random

import pytest

from cli import encode, error, run, write
from toy_tokenizers import (
    HELLO,
    byte_level_bpe,
    plain_ids,
    sentencepiece_model,
    tiktoken_file,
    wordpiece_vocab,
)

FILES = {
    "tokenizer.json": json.dumps(byte_level_bpe(["<s>"])).encode(),
    "unigram.model": sentencepiece_model(1),
    "bpe.model": sentencepiece_model(2),
    "toy.tiktoken": tiktoken_file(),
    "vocab.txt": wordpiece_vocab(),
}
PATTERN = r"--pattern ' ?\S+|\s'"


@pytest.mark.parametrize("lead", ["", "\n", "\ufeff"])
def test_tokenizer_json(lead):
    write("t.json", lead + json.dumps(byte_level_bpe(), indent=1))
    assert encode("-", "t.json", stdin=b"hello world") == [[HELLO, 260, *b"orld"]]


def test_vocabulary_with_a_merges_file():
    model = byte_level_bpe()["model"]
    write("model/vocab.json", model["vocab"])
    write("model/merges.txt", "\n".join(["#version: 0.2", *model["merges"], ""]))
    assert encode("-", "model", stdin=b"hello world") == [plain_ids("hello world")]


def test_merges_file_that_lacks_its_last_line_is_an_error():
    model = byte_level_bpe()["model"]
    write("model/vocab.json", model["vocab"])
    write("model/merges.txt", "\n".join(model["merges"][:-1]))
    assert "cut short" in error("count - -t model")


def test_tiktoken_file_of_unknown_origin_needs_a_pattern():
    write("toy.tiktoken", tiktoken_file())
    assert "--pattern" in error("count - -t toy.tiktoken", code={1, 2})
    assert encode(f"- {PATTERN}", "toy.tiktoken", stdin=b"hello w") == [[HELLO, 260]]
    assert run("decode out").stdout == b"hello w\n"


def test_wordpiece():
    write("vocab.txt", wordpiece_vocab())
    assert encode("-", "vocab.txt", stdin=b"Hello playing! xyz") == [[2, 5, 6, 7, 8, 1, 3]]
    assert run("decode out").stdout == b"[CLS] hello playing! [UNK] [SEP]\n"


@pytest.mark.parametrize("name", ["unigram.model", "bpe.model"])
def test_sentencepiece(name):
    write(name, FILES[name])
    assert encode("- --append-eos", name, stdin=b" ab  ba\nxy") == [[4, 5, 7, 6, 2], [5, 0, 2]]
    assert run("decode out --range 0:1").stdout == b"ab ba\n"


@pytest.mark.parametrize(
    "stage", ["normalizer", "pre_tokenizer", "post_processor", "decoder", "model"]
)
def test_unknown_component_is_refused_by_name(stage):
    tokenizer = byte_level_bpe()
    tokenizer[stage] = {**(tokenizer[stage] or {}), "type": "Mystery"}
    write("t.json", tokenizer)
    assert "Mystery" in error("count - -t t.json")


def test_bpe_dropout_is_refused():
    tokenizer = byte_level_bpe()
    tokenizer["model"]["dropout"] = 0.1
    write("t.json", tokenizer)
    assert "dropout" in error("count - -t t.json")


def test_sentencepiece_char_model_is_refused():
    write("t.model", sentencepiece_model(4))
    assert "char" in error("count - -t t.model")


def test_git_lfs_pointer_is_named():
    write("t.json", "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n")
    assert "git lfs pull" in error("count - -t t.json")


def count_with(name, content, code):
    write(name, content)
    pattern = PATTERN if name.endswith(".tiktoken") else ""
    return run(f"count - -t {name} {pattern}", code=code, stdin=b"hello ab <s> playing")


@pytest.mark.parametrize("name", FILES)
def test_truncation(name):
    content = FILES[name]
    # A list of tokens is still a tokenizer once it has all those that it must have.
    needed = {"toy.tiktoken": content.find(b" 255\n"), "vocab.txt": content.find(b"[SEP]") + 4}
    end = needed.get(name, len(content))
    for size in [*range(0, end, 1 + end // 30), end - 1]:
        assert name in count_with(name, content[:size], code=1).stderr, size


@pytest.mark.parametrize("name", FILES)
def test_corruption_never_crashes(name):
    rng = random.Random(name)
    for _ in range(25):
        content = bytearray(FILES[name])
        content[rng.randrange(len(content))] = rng.choice(b'\0\n\x7f\xff"9-')
        count_with(name, content, code={0, 1})


@pytest.mark.parametrize(
    "change",
    [
        {"vocab": []},
        {"vocab": {"a": -1}},
        {"vocab": {"a": 2**40}},
        {"merges": ["no such"]},
        {"merges": [["a"]]},
        {"merges": 7},
    ],
)
def test_nonsense_in_the_model(change):
    tokenizer = byte_level_bpe()
    tokenizer["model"].update(change)
    assert "t.json" in count_with("t.json", tokenizer, code=1).stderr
