"""`train` learns what Hugging Face's BpeTrainer does, and Hugging Face loads the file."""

import json
import random
from pathlib import Path

import pytest
from tokenizers import Regex, Tokenizer, models, normalizers, trainers
from tokenizers import pre_tokenizers as pre

from benchmark.catalog import hub_file, local_tokenizer
from benchmark.dataset import read_documents
from benchmark.storage import write_jsonl
from samples import SMALL, Samples, real_text
from tokmill_cli import encoded, run

LLAMA_3 = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
DEEPSEEK = [
    r"\p{N}{1,3}",
    "[一-龥\u3040-ゟ゠-ヿ]+",
    "[!\"#$%&'()*+,\\-./:;<=>?@\\[\\\\\\]^_`{|}~][A-Za-z]+|[^\r\n\\p{L}\\p{P}\\p{S}]?[\\p{L}\\p{M}]+"
    "| ?[\\p{P}\\p{S}]+[\r\n]*|\\s*[\r\n]+|\\s+(?!\\S)|\\s+",
]
# The normalizer and the patterns.
BYTE_LEVEL_STYLES = {
    "llama-3": (None, [LLAMA_3]),
    "qwen": (normalizers.NFC(), [LLAMA_3.replace("{1,3}", "")]),
    "deepseek": (normalizers.Sequence([]), DEEPSEEK),
}
ONLY_BYTES = pre.ByteLevel(add_prefix_space=False, use_regex=False)


def untrained(normalizer=None, pre_tokenizer=None) -> Tokenizer:
    reference = Tokenizer(models.BPE())
    reference.normalizer = normalizer
    reference.pre_tokenizer = pre_tokenizer or pre.ByteLevel(add_prefix_space=False)
    return reference


def splitting_by(patterns: list[str]) -> pre.PreTokenizer:
    return pre.Sequence([*(pre.Split(Regex(p), "isolated") for p in patterns), ONLY_BYTES])


def awkward_texts(seed: str = "train") -> list[str]:
    return Samples(seed, [], SMALL).of("cases", "mixes", "real")


def check_training(folder, reference, texts, size, *options, special=()) -> Path:
    """Trains both, and returns tokmill's file."""
    corpus, path = folder / "corpus.jsonl", folder / "tokenizer.json"
    write_jsonl(corpus, texts)
    options += tuple(f"--special={token}" for token in special)
    run("train", corpus, "--vocab-size", str(size), "-o", path, *options)
    trainer = trainers.BpeTrainer(
        vocab_size=size,
        initial_alphabet=pre.ByteLevel.alphabet(),
        special_tokens=list(special),
        show_progress=False,
    )
    reference.train_from_iterator(texts, trainer)
    ours, theirs = json.loads(path.read_bytes()), json.loads(reference.to_str())
    assert ours["model"]["merges"] == theirs["model"]["merges"]
    assert ours["model"]["vocab"] == theirs["model"]["vocab"]
    assert ours["added_tokens"] == theirs["added_tokens"]
    return path


def check_ids(path: Path, reference: Tokenizer, *extra: str) -> None:
    texts = [*awkward_texts("unseen"), *extra]
    expected = [encoding.ids for encoding in reference.encode_batch(texts)]
    loaded = Tokenizer.from_file(str(path))
    assert [encoding.ids for encoding in loaded.encode_batch(texts)] == expected
    with encoded(local_tokenizer("trained", path), texts) as prefix:
        assert [[i for ids in doc for i in ids] for doc in read_documents(prefix)] == expected


@pytest.mark.parametrize("letters", ["a", "ab", "aab ", "abc  ", "aé中 \n"])
def test_ties_and_overlaps(letters, tmp_path):
    rng = random.Random(letters)
    for _ in range(20):
        texts = ["".join(rng.choices(letters, k=rng.randint(1, 40))) for _ in range(8)]
        check_training(tmp_path, untrained(), texts, 1000)


def test_prose(tmp_path):
    reference = untrained()
    path = check_training(tmp_path, reference, real_text(2_000_000, ("prose",)), 16_000)
    check_ids(path, reference)
    loaded = Tokenizer.from_file(str(path))
    assert all(loaded.decode(loaded.encode(text).ids) == text for text in awkward_texts())


@pytest.mark.parametrize(
    "special",
    [[], ["<|endoftext|>", "<unk>", "<s>"], ["the", "a", "Ġt", "<s>", "<s>"]],
    ids=["none", "markers", "also learned"],
)
def test_awkward_text_and_special_tokens(special, tmp_path):
    reference = untrained()
    path = check_training(tmp_path, reference, awkward_texts(), 3000, special=special)
    check_ids(path, reference, " x".join(special))


@pytest.mark.parametrize("style", BYTE_LEVEL_STYLES)
def test_like_byte_level(style, tmp_path):
    normalizer, patterns = BYTE_LEVEL_STYLES[style]
    reference, like = untrained(normalizer, splitting_by(patterns)), tmp_path / "like.json"
    trainer = trainers.BpeTrainer(vocab_size=256, initial_alphabet=pre.ByteLevel.alphabet())
    trainer.show_progress = False
    reference.train_from_iterator([], trainer)
    reference.save(str(like))
    check_ids(check_training(tmp_path, reference, awkward_texts(), 3000, "--like", like), reference)


@pytest.mark.parametrize("repository", ["google-bert/bert-base-uncased", "google-t5/t5-small"])
def test_like_others(repository, tmp_path):
    like = hub_file(repository, "tokenizer.json")
    model = Tokenizer.from_file(str(like))
    reference = untrained(model.normalizer, pre.Sequence([model.pre_tokenizer, ONLY_BYTES]))
    check_ids(check_training(tmp_path, reference, awkward_texts(), 3000, "--like", like), reference)


def test_pattern(tmp_path):
    pattern = r"\p{Lu}?\p{Ll}+|\d{1,2}|\s"
    reference = untrained(None, splitting_by([pattern]))
    path = check_training(tmp_path, reference, awkward_texts(), 3000, "--pattern", pattern)
    check_ids(path, reference)
