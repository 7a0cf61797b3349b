"""A model's folder or name, against AutoTokenizer in Transformers 4 and 5, and the makers' code."""

import contextlib
import json
import os
import subprocess
from pathlib import Path

import pytest
import tiktoken
from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError
from tiktoken.load import load_tiktoken_bpe
from tokenizers import Tokenizer

from benchmark.catalog import HUB, hub_file
from benchmark.dataset import read_documents
from benchmark.storage import write_jsonl
from model_folders import FAMILIES, folders
from samples import SMALL, Samples, shared_cases
from trained import lines, trained_tokenizers

MARKS = """<s> </s> <unk> <pad> <mask> <bos> <eos> [MASK] [SEP] <|endoftext|> <|ENDOFTEXT|>
    <|padding|> <CLS> <|pad|> <|user|> <|a|> <|b|> <|image|> tokmill TOKMILL <extra_id_0>
    <extra_id_99>"""
TEXTS = [
    *(f"{mark}x {mark} y{mark}{mark}\n" for mark in MARKS.split()),
    *["", " ", "Hello world", "  two  spaces  ", "2023 12345", "a\n\nb\tc"],
    "It's e\u0301 \u00c9 \ufb01 \u4e2d\u6587",
    "\u00a0\u05c8",  # One grapheme or two, by the version of Unicode.
]
MODEL_FILES = """config.json special_tokens_map.json added_tokens.json vocab.json merges.txt
    vocab.txt spiece.model sentencepiece.bpe.model"""
KIMI = (
    r"[\p{Han}]+|[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}&&[^\p{Han}]]*"
    r"[\p{Ll}\p{Lm}\p{Lo}\p{M}&&[^\p{Han}]]+(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
    r"|[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}&&[^\p{Han}]]+"
    r"[\p{Ll}\p{Lm}\p{Lo}\p{M}&&[^\p{Han}]]*(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
    r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
MORE_FROM_HUB = [
    "facebook/bart-large-cnn",
    "openai/whisper-tiny",
    "distilbert/distilbert-base-uncased",
    "google/flan-t5-small",
]


class Encoded:
    """What `encode` gives for the texts in `scratch`: ids, or None, and its messages."""

    def __init__(self, tokenizer: Path | str, scratch: Path, *options: str) -> None:
        command = [
            Path(os.environ["TOKMILL"]).absolute(),
            "encode",
            scratch / "in.jsonl",
            "-t",
            tokenizer,
        ]
        command += ["-o", scratch / "out", "--keep-empty", "--force", "-q", "-j1", *options]
        result = subprocess.run(command, capture_output=True, text=True, timeout=300)
        assert result.returncode in (0, 1, 2), result.stderr
        self.messages = result.stderr
        self.warns = "--rules" in result.stderr
        self.ids = (
            None if result.returncode else [ids for (ids,) in read_documents(scratch / "out")]
        )


def first_difference(texts, ours, theirs) -> str:
    if ours.ids is None:
        return ours.messages
    rows = zip(texts, ours.ids, theirs, strict=True)
    return next(f"{text[:80]!a}: {a[:30]}, not {b[:30]}" for text, a, b in rows if a != b)


def find_faults(tokenizer, folder: Path, texts: list[str], versions, scratch: Path) -> list[str]:
    # Transformers 4 guesses a missing model_type from the path, and a random name may spell "t5".
    path = folder.relative_to(scratch) if folder.is_relative_to(scratch) else folder
    expected = {
        n: remote.call("encode", path, texts, cwd=scratch) for n, remote in versions.items()
    }
    expected = {n: ids for n, ids in expected.items() if not isinstance(ids, str)}
    if not expected:
        return []
    faults = []
    for number, ids in expected.items():
        ours = Encoded(tokenizer, scratch, "--rules", f"transformers{number}")
        if ours.ids != ids and not ours.warns:
            faults.append(f"{number}: {first_difference(texts, ours, ids)}")
    usual = Encoded(tokenizer, scratch)
    for number, ids in expected.items():
        if usual.ids != ids and not usual.warns:
            faults.append(f"no warning, and not {number}: {first_difference(texts, usual, ids)}")
    agree = len(expected) == 2 and expected[4] == expected[5]
    follows_4 = 4 in expected and not (folder / "tokenizer.json").exists()
    if (agree or follows_4) and usual.ids != expected[4] and "its class" not in usual.messages:
        faults.append(f"by default: {first_difference(texts, usual, expected[4])}")
    return faults


@pytest.mark.parametrize("family", FAMILIES)
def test_class(family, transformers, fast_path, pytestconfig):
    texts = TEXTS + lines()[:40:4] + [text[:200] for text in shared_cases()]
    write_jsonl(fast_path / "in.jsonl", texts)
    mixes = 200 if pytestconfig.getoption("full") else 4
    faults = [
        f"{name}: {fault}"
        for name, folder in folders(family, fast_path, mixes)
        for fault in find_faults(folder, folder, texts, transformers, fast_path)
    ]
    assert not faults, "\n".join(faults)


def real_texts(scratch: Path) -> list[str]:
    texts = TEXTS + Samples("models", MARKS.split(), SMALL).of("cases", "mixes", "real")
    write_jsonl(scratch / "in.jsonl", texts)
    return texts


def fetch_model(name: str) -> Path:
    for file in MODEL_FILES.split():
        with contextlib.suppress(EntryNotFoundError, HfHubHTTPError):
            hub_file(name, file)
    return hub_file(name, "tokenizer.json").parent


def without_tokenizer_json(folder: Path, scratch: Path) -> Path:
    (scratch / "bare").mkdir()
    for file in folder.iterdir():
        if file.name != "tokenizer.json":
            (scratch / "bare" / file.name).symlink_to(file.resolve())
    return scratch / "bare"


def test_real_folder(model_folder, transformers, tmp_path):
    texts = real_texts(tmp_path)
    assert not find_faults(model_folder, model_folder, texts, transformers, tmp_path)


@pytest.mark.parametrize("name", [*HUB, *MORE_FROM_HUB])
def test_hub_name(name, transformers, tmp_path):
    folder = fetch_model(name)
    texts = real_texts(tmp_path)
    assert not find_faults(name, folder, texts, transformers, tmp_path)
    bare = without_tokenizer_json(folder, tmp_path)
    assert not find_faults(bare, bare, texts, transformers, tmp_path)


def shared_tokenizer(name: str, config: pytest.Config) -> Path:
    root = config.getoption("tokenizers")
    if root is None or not (root / name).is_dir():
        pytest.skip(f"the folder of tokenizers lacks {name}")
    return root / name


def test_real_qwen_without_tokenizer_json(pytestconfig, transformers, tmp_path):
    source = shared_tokenizer("qwen-3", pytestconfig)
    bare = without_tokenizer_json(source, tmp_path)
    Tokenizer.from_file(str(source / "tokenizer.json")).model.save(str(bare))
    assert not find_faults(bare, bare, real_texts(tmp_path), transformers, tmp_path)
    write_jsonl(tmp_path / "in.jsonl", ["a\n\nb<|im_end|>"])
    assert Encoded(bare, tmp_path).ids == [[64, 271, 65, 151645]]


def test_real_file_whose_model_type_overrides_its_class(pytestconfig, tmp_path):
    source = shared_tokenizer("llama-3.1", pytestconfig)
    (tmp_path / "tokenizer.json").symlink_to((source / "tokenizer.json").resolve())
    (tmp_path / "tokenizer_config.json").write_text('{"tokenizer_class": "GPT2Tokenizer"}')
    (tmp_path / "config.json").write_text('{"model_type": "olmo2"}')
    write_jsonl(tmp_path / "in.jsonl", ["2023"])
    assert Encoded(tmp_path, tmp_path, "--rules", "transformers5").ids == [[128000, 2366, 18]]


@pytest.mark.parametrize("generation", [3, 4])
def test_llama_original(generation, makers, tmp_path):
    expected = makers.call("llama", generation, real_texts(tmp_path), cwd=tmp_path)
    write_jsonl(tmp_path / "in.jsonl", expected["texts"])
    assert Encoded(expected["path"], tmp_path, "--append-eos").ids == expected["ids"]


@pytest.mark.parametrize("name", ["tekken_240718.json", "tekken_240911.json"])
def test_tekken(name, makers, tmp_path):
    expected = makers.call("tekken", name, real_texts(tmp_path), cwd=tmp_path)
    ours = Encoded(expected["path"], tmp_path, "--append-eos", "--special-tokens", "text")
    assert ours.ids == expected["ids"]
    write_jsonl(tmp_path / "in.jsonl", ["".join(expected["special"])])
    assert Encoded(expected["path"], tmp_path).ids == [list(range(len(expected["special"])))]


def test_kimi(tmp_path, monkeypatch):
    """Its class is tiktoken with a pattern of its own, and the ids that its config names."""
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", "")
    file = next(t for t in trained_tokenizers() if t.suffix == ".tiktoken").path
    ranks = load_tiktoken_bpe(str(file))
    special = {"[BOS]": len(ranks), "[EOS]": len(ranks) + 1, "<|user|>": len(ranks) + 3}
    listed = {number: {"content": token, "special": True} for token, number in special.items()}
    config = {
        "tokenizer_class": "TikTokenTokenizer",
        "added_tokens_decoder": listed,
        "eos_token": "[EOS]",
    }
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(config))
    (tmp_path / "tiktoken.model").symlink_to(file)
    reference = tiktoken.Encoding(
        "kimi", pat_str=KIMI, mergeable_ranks=ranks, special_tokens=special
    )
    expected = [
        [*reference.encode(text, allowed_special="all"), special["[EOS]"]]
        for text in real_texts(tmp_path)
    ]
    for name in (tmp_path, tmp_path / "tiktoken.model"):
        assert Encoded(name, tmp_path, "--append-eos").ids == expected
