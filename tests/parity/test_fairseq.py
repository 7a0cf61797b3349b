"""fairseq-preprocess writes what the real one does, and the real fairseq-train learns from it."""

import json
import math
import re
from collections.abc import Mapping
from pathlib import Path

import pytest
import sentencepiece

from benchmark.catalog import hub_file
from benchmark.storage import write_text
from fairseq_cases import CASES, CORPUS, MONO, NOT_SPACES, PAIR, SPACES
from samples import real_text, shared_cases
from tokmill_cli import run
from trained import trained_tokenizers

FIGURES = re.compile(r"\[\S+\] (?:Dictionary: \d+ types|\S+: (?:\d+ sents|parsed \d+).*)")
SENTENCEPIECE_MODELS = [t for t in trained_tokenizers() if t.suffix == ".model"]


def folder_with(folder: Path, files: Mapping[str, str]) -> Path:
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        write_text(folder / name, [content])
    return folder


def assert_same_output(ours: Path, theirs: Path) -> None:
    names = sorted(file.name for file in theirs.iterdir())
    assert sorted(file.name for file in ours.iterdir()) == names
    names.remove("preprocess.log")
    # Dictionaries first, since a difference there explains the others.
    for name in sorted(names, key=lambda name: not name.startswith("dict")):
        assert (ours / name).read_bytes() == (theirs / name).read_bytes(), name
    our_log, their_log = ((folder / "preprocess.log").read_text() for folder in (ours, theirs))
    assert FIGURES.findall(our_log) == FIGURES.findall(their_log)


@pytest.mark.parametrize("case", CASES.values(), ids=list(CASES))
def test_same_files(case, fairseq, tmp_path):
    folder_with(tmp_path, CORPUS | case.files)
    fairseq.call("preprocess", [*case.flags.split(), "--destdir", "theirs"], cwd=tmp_path)
    run("fairseq-preprocess", *case.flags.split(), "--destdir", "ours", cwd=tmp_path)
    assert_same_output(tmp_path / "ours", tmp_path / "theirs")


def raw_text() -> dict[str, str]:
    edges = [f"{s}one{s}two {s}\n{s}\n" for s in SPACES + NOT_SPACES]
    specials = "<|endoftext|> a<s>b </s> <unk> <mask>\n\n  \nlone\rCR\r\n"
    return {
        "train": "".join([*real_text(60_000, ("prose", "cjk")), specials, *edges]),
        "valid": "\n".join([*shared_cases(), "a \U00013000\U00013001 b\U00013000"]),
    }


def assert_same_as_two_steps(fairseq, folder: Path, *encode: str | Path) -> None:
    """`folder` has the raw text, and its subfolder `encoded` the result of the first step."""
    fairseq.call("preprocess", MONO.split(), cwd=folder / "encoded")
    run("fairseq-preprocess", *MONO.split(), "--encode", *encode, cwd=folder)
    assert_same_output(folder / "data-bin", folder / "encoded/data-bin")


@pytest.mark.parametrize("file", ["vocab.json", "tokenizer.json"])
def test_roberta_recipe(file, fairseq, tmp_path):
    gpt2 = [hub_file("openai-community/gpt2", name) for name in ("vocab.json", "merges.txt")]
    (folder_with(tmp_path, raw_text()) / "encoded").mkdir()
    for split in ("train", "valid"):
        fairseq.call("gpt2_encode", *gpt2, split, f"encoded/{split}", cwd=tmp_path)
    assert_same_as_two_steps(fairseq, tmp_path, hub_file("openai-community/gpt2", file))


@pytest.mark.parametrize(
    ("model", "symbols"),
    [*((model, "pieces") for model in SENTENCEPIECE_MODELS), (SENTENCEPIECE_MODELS[0], "ids")],
    ids=lambda value: getattr(value, "name", value),
)
def test_sentencepiece_recipe(model, symbols, fairseq, tmp_path):
    processor = sentencepiece.SentencePieceProcessor(str(model.path))
    encoded = {}
    for split, text in raw_text().items():
        with (folder_with(tmp_path, {split: text}) / split).open(encoding="utf-8") as lines:
            stripped = [line.strip() for line in lines]
        rows = processor.encode(stripped, out_type=str if symbols == "pieces" else int)
        encoded[split] = "".join(" ".join(map(str, row)) + "\n" for row in rows)
    folder_with(tmp_path / "encoded", encoded)
    override = ["--symbols", "ids"] if symbols == "ids" else []
    assert_same_as_two_steps(fairseq, tmp_path, model.path, *override)


def test_fairseq_train_learns_from_our_output(fairseq, tmp_path):
    run("fairseq-preprocess", *PAIR.split(), cwd=folder_with(tmp_path, CORPUS))
    flags = """data-bin --cpu --arch lstm --encoder-embed-dim 16 --decoder-embed-dim 16
        --decoder-out-embed-dim 16 --optimizer adam --lr 0.05 --batch-size 40 --max-epoch 3
        --num-workers 0 --no-save --log-format json"""
    log = fairseq.call("train", flags.split(), cwd=tmp_path)
    # fairseq adds a handler for the log file in each epoch, so it repeats lines.
    lines = dict.fromkeys(re.findall(r'\{"epoch": \d+, "train_loss.*', log))
    epochs = [json.loads(line) for line in lines]
    assert [int(epoch["train_num_updates"]) for epoch in epochs] == [5, 10, 15]
    target_tokens = len(CORPUS["train.en"].split()) + CORPUS["train.en"].count("\n")
    assert float(epochs[0]["train_wpb"]) * 5 == pytest.approx(target_tokens, abs=0.5)
    types = 4 + len((tmp_path / "data-bin/dict.en.txt").read_text().splitlines())
    guessing = math.log2(types)
    assert float(epochs[-1]["train_loss"]) < min(float(epochs[0]["train_loss"]), guessing - 1)
