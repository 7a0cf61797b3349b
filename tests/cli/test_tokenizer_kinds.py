"""Files of the models' makers, tokens that are declared for them, and unknown tokens."""

import base64
import struct
from pathlib import Path

import pytest

from cli import encode, error, jsonl, manifest, report, run, write
from toy_tokenizers import HELLO, TOKENS, byte_level_bpe, sentencepiece_model, tiktoken_file

PATTERN = r"--pattern '\S+|\s+'"


def test_declared_special_tokens():
    write("t.tiktoken", tiktoken_file())
    options = f"- {PATTERN} --special '<|endoftext|>=300' --special a=b=301 --append-eos"
    assert encode(options, "t.tiktoken", stdin=b"helloa=b") == [[HELLO, 301, 300]]
    assert manifest()["tokenizer"]["vocabulary_size"] == 302
    assert run("decode out").stdout == b"helloa=b<|endoftext|>\n"


@pytest.mark.parametrize(
    "declared", ["x", "=300", "x=", "x=-1", "x=99999999", "<x>=97", "hello=300"]
)
def test_declaration_that_cannot_hold(declared):
    write("t.tiktoken", tiktoken_file())
    assert "--special" in error(f"count - -t t.tiktoken {PATTERN} --special '{declared}'", code=2)


def test_empty_token_as_whisper_has():
    write("t.tiktoken", tiktoken_file() + b"= %d\n" % len(TOKENS))
    assert encode(f"- {PATTERN}", "t.tiktoken", stdin=b"hello") == [[HELLO]]
    assert manifest()["tokenizer"]["vocabulary_size"] == len(TOKENS) + 1


@pytest.mark.parametrize("name", ["m", "m/tiktoken.model"])
def test_kimi(name):
    end = len(TOKENS) + 1
    listed = {str(end): {"content": "[EOS]", "special": True}}
    write("m/tiktoken.model", tiktoken_file())
    config = {
        "tokenizer_class": "TikTokenTokenizer",
        "added_tokens_decoder": listed,
        "eos_token": "[EOS]",
    }
    write("m/tokenizer_config.json", config)
    text = f"hello<|reserved_token_{end + 1}|>".encode()
    assert encode("- --append-eos", name, stdin=text) == [[HELLO, end + 1, end]]


@pytest.mark.parametrize("name", ["m", "m/tekken.json"])
@pytest.mark.parametrize("lists_tokens", [False, True])
def test_tekken(name, lists_tokens):
    vocab = [{"rank": i, "token_bytes": base64.b64encode(t).decode()} for i, t in enumerate(TOKENS)]
    # The last tokens are cut off, "12" among them.
    config = {
        "pattern": r"\S+|\s+",
        "default_vocab_size": 30 + HELLO + 1,
        "default_num_special_tokens": 30,
    }
    file = {"config": config, "vocab": vocab}
    if lists_tokens:
        tokens = ["<unk>", "<s>", "</s>", "[INST]"]
        file["special_tokens"] = [{"rank": i, "token_str": t} for i, t in enumerate(tokens)]
    write("m/tekken.json", file)
    expected = [30 + HELLO, 3, 30 + 49, 30 + 50, 29, 2]
    assert encode("- --append-eos", name, stdin=b"hello[INST]12<SPECIAL_29>") == [expected]


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("m/model.gguf", b"GGUF\x03\0\0\0", "GGUF"),
        ("m/vocab_v1.txt", b"1 '\\x00' 1\r\n2 '\\x01' 1\r\n", "RWKV"),
    ],
)
def test_foreign_tokenizer_is_refused_by_name(name, content, kind):
    write(name, content)
    assert kind in error(f"count - -t {name}")


def test_large_gguf_file_and_its_folder():
    write("m/model.gguf", b"GGUF\x03\0\0\0")
    with Path("m/model.gguf").open("r+b") as file:
        file.truncate(2 << 30)
    for name in ("m", "m/model.gguf"):
        assert "GGUF" in error(f"count - -t {name}")


def charsmap(source, replacement):
    """A double array with one rule, for one ASCII character."""
    units = [0] * 256
    units[source] = source | 1 << 8 | (source ^ 1) << 10
    units[1] = 1 << 31
    return struct.pack("<I256I", 1024, *units) + replacement + b"\0"


def test_denormalization_rules_serve_only_decoding():
    def field(number, body):
        return bytes([number << 3 | 2, len(body) & 0x7F | 0x80, len(body) >> 7]) + body

    rules = field(2, charsmap(ord("a"), b"A")) + bytes([0x18, 0, 0x20, 0, 0x28, 0])
    write("t.spm", sentencepiece_model(1, rest=field(5, rules)))
    assert encode("-", "t.spm", stdin=b"ab") == [[4]]
    assert run("decode out").stdout == b"Ab\n"


@pytest.mark.parametrize("model_type", [1, 2])
def test_nul_falls_back_to_its_byte(model_type):
    pieces = [(f"<0x{byte:02X}>", 0, 6) for byte in range(256)] + [("\0", -9, 1)]
    byte_fallback = bytes([0x98, 0x02, 1])
    write("t.model", sentencepiece_model(model_type, pieces, byte_fallback))
    assert encode("- --input-format jsonl", "t.model", stdin=jsonl(["ab\0"])) == [[4, 8]]


@pytest.mark.parametrize(
    "command",
    [
        "count in.jsonl -t t.model",
        "encode in.jsonl -t t.model -o out --force",
        "megatron-preprocess --input in.jsonl --output-prefix o"
        " --tokenizer-type SentencePieceTokenizer --tokenizer-model t.model",
        "vocab in.jsonl -t t.model -o dict.txt",
    ],
)
@pytest.mark.parametrize(("known", "warns"), [(2, True), (200, False)])
def test_unknown_tokens_are_counted(command, known, warns):
    write("t.model", sentencepiece_model(1))
    write("in.jsonl", jsonl(["ab " * known + "\u65e5\u672c"] * 3))
    assert ("unknown token" in run(f"{command} -q").stderr) == warns
    if not command.startswith("vocab"):
        assert report(command)["unknown_tokens"] == 3


@pytest.mark.parametrize("normalized", [False, True])
def test_a_skipped_document_counts_for_nothing(normalized):
    tokenizer = byte_level_bpe() | {"normalizer": {"type": "Lowercase"}}
    tokenizer["added_tokens"][0]["normalized"] = normalized
    write("t.json", tokenizer)
    write("in.txt", b"<s> a\n" + b"<s> hello " * 5000 + b"\xff\n<s> <s>\n")
    for size in ("64", "1K", "1M"):
        counts = report(f"count in.txt -t t.json --on-error skip --shard-size {size}")
        assert (counts["special_tokens"], counts["skipped_records"]) == (3, 1)


def replace(pattern, content):
    return {"type": "Replace", "pattern": pattern, "content": content}


def split(regex):
    return {"type": "Split", "pattern": {"Regex": regex}, "behavior": "Isolated", "invert": False}


@pytest.mark.parametrize(
    "change",
    [
        {"added_tokens": [{"id": 300, "content": "a" * 5_000_000}]},
        {"pre_tokenizer": split("((a{1000}){1000}){1000}")},
        {"pre_tokenizer": split("(?:b|a{1000}c){1,1000}")},
        {"pre_tokenizer": split(r"\p{L}" * 100_000)},
        {"pre_tokenizer": {"type": "Sequence", "pretokenizers": [{"type": "ByteLevel"}] * 40}},
        {
            "normalizer": {
                "type": "Sequence",
                "normalizers": [replace({"String": "a"}, "a" * 10)] * 12,
            }
        },
        {"normalizer": {"type": "Sequence", "normalizers": [replace({"Regex": ""}, "ab")] * 30}},
        {"normalizer": {"type": "Sequence", "normalizers": [{"type": "ByteLevel"}] * 40}},
        {"normalizer": replace({"String": "a"}, "b" * 5_000_000)},
        {"model": {"type": "Unigram", "unk_id": 0, "vocab": [["a" * 5_000_000, -1.0]]}},
    ],
    ids=range(10),
)
def test_tokenizer_past_a_limit_is_refused(change):
    write("t.json", byte_level_bpe() | change)
    assert "limit" in error("count - -t t.json", stdin=b"a" * 1000)


@pytest.mark.parametrize(
    ("regex", "path"),
    [
        (r"'[stmd]|'[rv]e|'ll| ?\p{L}++| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s", "kernel"),
        (r"\d{1,3}(?=(?:\d{3})*\b)|[\p{L}&&[^\p{Han}]]++", "a table"),
        (r"(\w)\1", "Oniguruma"),
    ],
)
def test_verbose_says_what_runs_a_pattern(regex, path):
    spec = byte_level_bpe()
    steps = [split(regex), spec["pre_tokenizer"] | {"use_regex": False}]
    write("t.json", spec | {"pre_tokenizer": {"type": "Sequence", "pretokenizers": steps}})
    said = run("count - -v -t t.json", stdin=b"hello 1234").stderr
    assert path in next(line for line in said.splitlines() if "split pattern" in line)
    assert ("backtracking" in said) == (path == "Oniguruma")
