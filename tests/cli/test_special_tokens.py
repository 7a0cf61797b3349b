"""BOS, EOS, templates, and special tokens spelled in the text."""

from pathlib import Path

import pytest

from cli import encode, error, manifest, report, run, write
from toy_tokenizers import BOS, END, HELLO, PAD, byte_level_bpe, plain_ids


@pytest.mark.parametrize(
    ("before", "after", "options", "expected"),
    [
        ([], [], "", [HELLO]),
        ([], [], "--append-eos", [HELLO, END]),
        ([], [], "--eos-token <pad>", [HELLO, PAD]),
        ([], [], "--bos-token <s>", [BOS, HELLO]),
        (["<s>"], [], "", [BOS, HELLO]),
        (["<s>"], [], "--append-eos", [BOS, HELLO, END]),
        (["<s>"], [], "--bos-token <s>", [BOS, HELLO]),
        (["<s>"], ["</s>"], "--append-eos", [BOS, HELLO, END]),
        (["<s>"], ["</s>"], "--eos-token <pad>", [BOS, HELLO, END, PAD]),
        (["<s>"], ["</s>"], "--no-template", [HELLO]),
        (["<s>"], ["</s>"], "--no-template --append-eos", [HELLO, END]),
    ],
)
def test_document_ends(before, after, options, expected):
    write("t.json", byte_level_bpe(before, after))
    assert encode(f"- {options}", "t.json", stdin=b"hello\nhello\n") == [expected, expected]


def test_summary_names_the_bos_and_eos():
    write("t.json", byte_level_bpe(["<s>"]))
    result = report("count - -t t.json --append-eos", stdin=b"x")
    assert result["bos"] == {"token": "<s>", "id": BOS}
    assert result["eos"] == {"token": "</s>", "id": END}
    assert f"BOS <s> ({BOS}), EOS none" in run("count - -t t.json", stdin=b"x").stderr


@pytest.mark.parametrize("eos", ["<pad>", {"content": "<pad>"}])
@pytest.mark.parametrize("tokenizer", ["model", "model/tokenizer.json"])
def test_configured_eos_beats_a_well_known_one(eos, tokenizer):
    write("model/tokenizer.json", byte_level_bpe())
    write("model/tokenizer_config.json", {"eos_token": eos})
    assert encode("- --append-eos", tokenizer, stdin=b"hello") == [[HELLO, PAD]]


@pytest.mark.parametrize("specials", [["</s>", "<|endoftext|>"], ["<one>", "<two>"]])
def test_unclear_eos_stops_and_lists_the_candidates(specials):
    write("t.json", byte_level_bpe(specials=specials))
    message = error("encode - -t t.json -o out --append-eos", code=2, stdin=b"x")
    assert all(word in message for word in [*specials, "--eos-token"])
    assert not list(Path().glob("*out*"))


def test_configured_eos_that_the_vocabulary_lacks_is_not_replaced_by_a_guess():
    write("model/tokenizer.json", byte_level_bpe())
    write("model/tokenizer_config.json", {"eos_token": "<stop>"})
    result = run("count - -t model --append-eos", code={0, 1, 2}, stdin=b"x")
    assert "<stop>" in result.stderr


@pytest.mark.parametrize("option", ["--eos-token", "--bos-token"])
def test_unknown_token_is_refused(option):
    message = error(f"count - -t bytes {option} <nope>", code=2)
    assert option in message
    assert "<nope>" in message


def test_special_token_in_the_text():
    write("t.json", byte_level_bpe())
    write("in.txt", "x\na</s>b<s>\n")
    assert encode("in.txt", "t.json") == [[120], [97, END, 98, BOS]]
    assert manifest()["counts"]["special_tokens"] == 2
    assert encode("in.txt --special-tokens text", "t.json") == [[120], plain_ids("a</s>b<s>")]
    message = error("count in.txt -t t.json --special-tokens error")
    assert "in.txt:2:" in message
    assert "</s>" in message


def test_config_with_an_integer_past_64_bits():
    # Transformers writes this number for a model with no length limit.
    write("model/tokenizer.json", byte_level_bpe())
    write("model/tokenizer_config.json", {"eos_token": "<pad>", "model_max_length": int(1e30)})
    assert encode("- --append-eos", "model", stdin=b"hello") == [[HELLO, PAD]]
