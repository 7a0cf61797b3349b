"""A model's folder: its configs, its class, and --rules. scripts/parity asks Transformers."""

import json
from pathlib import Path

import pytest

from cli import encode, error, jsonl, manifest, read_sequences, report, run, write
from toy_tokenizers import (
    BOS,
    END,
    HELLO,
    PAD,
    TOKENS,
    byte_level_bpe,
    sentencepiece_model,
    vocab_and_merges,
    wordpiece_vocab,
)

NEXT = PAD + 1  # The id of the first token that a config adds.
ONE_TWO, SPACE = TOKENS.index(b"12"), ord(" ")
DIGITS = {
    "type": "Sequence",
    "pretokenizers": [
        {"type": "Digits", "individual_digits": True},
        byte_level_bpe()["pre_tokenizer"],
    ],
}


def model(files=None, **config):
    for name, content in (files or {"tokenizer.json": byte_level_bpe()}).items():
        write(f"m/{name}", content)
    write("m/tokenizer_config.json", config)


def ids(text, options="", name="m"):
    return encode(f"- --input-format jsonl {options}", name, stdin=jsonl([text]))[0]


def warnings(options=""):
    return run(f"count - -t m -q {options}", stdin=b"ab").stderr


def listed(**tokens):
    return {
        "added_tokens_decoder": {str(i): {"content": t, "special": True} for t, i in tokens.items()}
    }


@pytest.mark.parametrize(
    ("config", "files"),
    [
        (listed(USER=NEXT), {}),
        ({"pad_token": "USER"}, {}),
        ({"additional_special_tokens": ["USER"]}, {}),
        ({"extra_special_tokens": {"image_token": "USER"}}, {}),
        ({}, {"special_tokens_map.json": {"sep_token": {"content": "USER"}}}),
        ({}, {"added_tokens.json": {"USER": NEXT}}),
    ],
)
def test_token_that_only_a_config_has(config, files):
    model({"tokenizer.json": byte_level_bpe(), **files}, **config)
    assert ids("aUSERb") == [97, NEXT, 98]
    assert run("decode out").stdout == b"aUSERb\n"
    assert warnings() == ""
    for name, options in (("m/tokenizer.json", ""), ("m", "--rules file")):
        assert ids("aUSERb", options, name) == list(b"aUSERb")


def test_prefix_space():
    model(tokenizer_class="GPT2Tokenizer", add_prefix_space=True)
    assert ids("hello") == [SPACE, HELLO]
    assert warnings() == ""


def test_special_tokens_that_are_split():
    model(split_special_tokens=True)
    assert ids("<s>") == list(b"<s>")


def test_end_token_of_the_special_tokens_map():
    model({"tokenizer.json": byte_level_bpe(), "special_tokens_map.json": {"eos_token": "<pad>"}})
    assert ids("hello", "--append-eos") == [HELLO, PAD]


@pytest.mark.parametrize(
    ("file", "config", "difference", "of_file", "in_4", "in_5"),
    [
        (
            {"pre_tokenizer": DIGITS},
            {"tokenizer_class": "GPT2Tokenizer"},
            "pre-tokenizer",
            [49, 50],
            [49, 50],
            [ONE_TWO],
        ),
        (
            {},
            {"tokenizer_class": "LlamaTokenizerFast", "unk_token": None},
            "<s> TEXT",
            [ONE_TWO],
            [BOS, ONE_TWO],
            [ONE_TWO],
        ),
    ],
)
def test_versions_that_disagree(file, config, difference, of_file, in_4, in_5):
    model({"tokenizer.json": byte_level_bpe() | file}, **config)
    assert ids("12") == of_file
    assert "rules" not in manifest()["tokenizer"]
    assert difference in warnings()
    assert "--rules" in warnings()
    for rules, expected in (("file", of_file), ("transformers4", in_4), ("transformers5", in_5)):
        assert ids("12", f"--rules {rules}") == expected
        assert manifest()["tokenizer"]["rules"] == rules
        assert run("decode out").stdout.endswith(b"12\n")
        assert warnings(f"--rules {rules}") == ""


def test_what_both_do_is_done_beside_what_they_disagree_on():
    model(
        {"tokenizer.json": byte_level_bpe() | {"pre_tokenizer": DIGITS}},
        tokenizer_class="GPT2Tokenizer",
        unk_token=None,
        bos_token=None,
        eos_token=None,
        pad_token="USER",
    )
    assert ids("12USER") == [49, 50, NEXT]


def test_changed_config_or_rules_rebuild():
    write("in.txt", "hello")
    model(tokenizer_class="GPT2Tokenizer")
    command = "encode in.txt -t m -o out"
    assert [report(command)["up_to_date"] for _ in range(2)] == [False, True]
    model(tokenizer_class="GPT2Tokenizer", add_prefix_space=True)
    assert not report(command)["up_to_date"]
    assert not report(f"{command} --rules transformers4")["up_to_date"]
    assert not report(f"{command} --rules transformers4 --special XY=999")["up_to_date"]


@pytest.mark.parametrize(
    ("model_type", "options", "expected"),
    [("gpt2", "", [ONE_TWO]), ("olmo2", "", [49, 50]), ("gpt2", "--rules transformers4", [49, 50])],
)
def test_megatron_follows_transformers_5_and_the_model_type(model_type, options, expected):
    files = {
        "tokenizer.json": byte_level_bpe() | {"pre_tokenizer": DIGITS},
        "config.json": {"model_type": model_type},
    }
    model(files, tokenizer_class="GPT2Tokenizer")
    write("in.jsonl", jsonl(["12"]))
    run(
        "megatron-preprocess --input in.jsonl --output-prefix o"
        " --tokenizer-type HuggingFaceTokenizer"
        f" --tokenizer-model m {options}"
    )
    assert read_sequences("o_text_document") == [expected]


AB, MARKED_AB = 3, 4  # Of the SentencePiece model.
FAIRSEQ = vocab_and_merges(["<s>", "</s>", "<pad>", "<unk>", "<mask>"])
CLIP = {
    "vocab.json": {
        t: i
        for i, t in enumerate(["Ġ", "a", "b</w>", "ab</w>", "<|startoftext|>", "<|endoftext|>"])
    },
    "merges.txt": "#version: 0.2\na b</w>\n",
}


@pytest.mark.parametrize(
    ("files", "config", "text", "expected"),
    [
        (
            vocab_and_merges(),
            {"tokenizer_class": "Qwen2Tokenizer"},
            "12\n\nb<|endoftext|>",
            [49, 50, TOKENS.index(b"\n\n"), 98, len(TOKENS)],
        ),
        (FAIRSEQ, {"tokenizer_class": "RobertaTokenizer"}, "hello", [BOS, HELLO, END]),
        (FAIRSEQ | {"config.json": {"model_type": "bart"}}, {}, "hello", [BOS, HELLO, END]),
        (
            FAIRSEQ,
            {"tokenizer_class": "GPT2Tokenizer", "add_bos_token": True, "bos_token": "</s>"},
            "hello",
            [END, HELLO],
        ),
        (
            vocab_and_merges(),
            {"tokenizer_class": "GPTNeoXTokenizer"},
            "e\u0301",
            [TOKENS.index("é".encode())],
        ),
        (vocab_and_merges(), {"tokenizer_class": "CohereTokenizer"}, "12", [49, 50]),
        (CLIP, {"tokenizer_class": "CLIPTokenizer"}, "AB  ab", [4, 3, 3, 5]),
        (
            {"vocab.txt": wordpiece_vocab()},
            {"tokenizer_class": "BertTokenizer"},
            "Hello",
            [2, 5, 3],
        ),
        (
            {"tokenizer.model": sentencepiece_model(2)},
            {"tokenizer_class": "LlamaTokenizer"},
            "ab",
            [1, MARKED_AB],
        ),
        (
            {"tokenizer.model": sentencepiece_model(2)},
            {"tokenizer_class": "GemmaTokenizer"},
            "ab",
            [2, AB],
        ),
        (
            {"spiece.model": sentencepiece_model(1)},
            {"tokenizer_class": "T5Tokenizer"},
            "ab<extra_id_99>",
            [MARKED_AB, 8, 2],
        ),
        (
            {
                "sentencepiece.bpe.model": sentencepiece_model(1),
                "config.json": {"model_type": "xlm-roberta"},
            },
            {},
            "ab",
            [0, MARKED_AB + 1, 2],
        ),
    ],
)
def test_class_without_tokenizer_json(files, config, text, expected):
    model(files, **config)
    assert ids(text) == expected


@pytest.mark.parametrize(
    "setting", [{"fast_tokenizer_files": ["tokenizer.4.0.json"]}, {"fix_mistral_regex": True}]
)
def test_setting_that_is_not_followed_is_named(setting):
    model(**setting)
    for options in ("", "--rules transformers5"):
        assert next(iter(setting)) in warnings(options)
    assert warnings("--rules file") == ""


def test_sentencepiece_model_without_a_class():
    model({"tokenizer.model": sentencepiece_model(2)}, add_bos_token=True)
    assert "no class" in warnings()
    assert ids("ab") == [MARKED_AB]


def test_unknown_class():
    model({"tokenizer.model": sentencepiece_model(2)}, tokenizer_class="NovelTokenizer")
    assert "NovelTokenizer" in error("count - -t m")
    assert ids("ab", "--rules file") == [MARKED_AB]
    model(tokenizer_class="NovelTokenizer", **listed(USER=NEXT))
    assert "NovelTokenizer" in warnings()
    assert ids("helloUSER") == [HELLO, NEXT]


@pytest.mark.parametrize(
    "config",
    ["{", "[]", json.dumps({"added_tokens_decoder": {"x": {}}}), json.dumps({"pad_token": 5})],
)
def test_damaged_config_is_an_error(config):
    model()
    write("m/tokenizer_config.json", config)
    assert "m" in error("count - -t m").split(": ")[2]
    assert ids("hello", "--rules file") == [HELLO]


@pytest.mark.parametrize("name", ["tokenizer.json", "tokenizer_config.json"])
def test_file_that_was_not_copied_whole(name):
    model({"tokenizer.json": byte_level_bpe(), **vocab_and_merges()})
    write(f"m/{name}", "version https://git-lfs.github.com/spec/v1\n")
    assert "git lfs pull" in error("count - -t m")
    Path("m", name).unlink()
    Path("m", name).symlink_to("../../blobs/abc")
    assert f"{name} is a link" in error("count - -t m")


@pytest.mark.parametrize("second", ["B1=999", "A1=1000"])
def test_special_tokens_that_conflict(second):
    model()
    assert "both" in error(f"count - -t m --special A1=999 --special {second}", code=2)
    assert ids("A1", "--special A1=999 --special A1=999") == [999]


def test_rules_need_a_model():
    write("t.model", sentencepiece_model(2))
    assert "--rules" in error("count - -t t.model --rules transformers5", code=2)
    assert "transformers4" in error("count - -t t.model --rules 4", code=2)


def test_merge_says_how_one_models_datasets_differ():
    model(tokenizer_class="GPT2Tokenizer", add_prefix_space=True)
    run("encode - -t m -o a", stdin=b"hello")
    run("encode - -t m -o b --rules file", stdin=b"hello")
    assert 'rules "file"' in error("merge a b -o c")
    model()
    run("encode - -t m -o b", stdin=b"hello")
    assert "have changed" in error("merge a b -o c")
