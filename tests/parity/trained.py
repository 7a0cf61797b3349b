"""Tokenizers freshly trained by the reference libraries, as a user would train them."""

import base64
from collections import Counter
from functools import partial
from pathlib import Path

import sentencepiece
import tokenizers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

from benchmark.catalog import TokenizerFile
from benchmark.storage import write_text
from generated import generated
from samples import real_text

VOCABULARY_SIZE = 3000
COMMON = {"vocab_size": VOCABULARY_SIZE, "show_progress": False}

# "a b" holds a space and "the" is part of many words, so both cross what would be one piece.
SYMBOLS = {"user_defined_symbols": ["<sep>", "the", "a b", "\n"], "control_symbols": ["<cls>"]}
VERBATIM = {"normalization_rule_name": "identity", "remove_extra_whitespaces": False}
SENTENCEPIECE_OPTIONS = {
    "defaults": {},
    "symbols": SYMBOLS,
    "byte-fallback": {"byte_fallback": True, "split_digits": True, **SYMBOLS, **VERBATIM},
    "across-spaces": {"split_by_whitespace": False, "add_dummy_prefix": False},
}
TIKTOKEN_PATTERN = r" ?\p{L}+|\p{N}{1,2}|[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"


def lines() -> list[str]:
    texts = real_text(400_000, ("prose",)) + real_text(10_000, ("cjk",))
    return [line for text in texts for line in text.splitlines() if line.strip()]


def train_sentencepiece(options: dict[str, object], path: Path) -> None:
    with path.open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(lines()),
            model_writer=file,
            vocab_size=VOCABULARY_SIZE,
            minloglevel=2,
            **options,
        )


def train_ready_made(tokenizer_class: type, options: dict[str, object], path: Path) -> None:
    tokenizer = tokenizer_class()
    tokenizer.train_from_iterator(lines(), **COMMON, **options)
    tokenizer.save(str(path))


def train_on_words(model: models.Model, trainer: trainers.Trainer, path: Path) -> None:
    tokenizer = Tokenizer(model)
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    if isinstance(model, models.BPE):
        tokenizer.decoder = decoders.WordPiece()
    tokenizer.train_from_iterator(lines(), trainer)
    tokenizer.save(str(path))


def write_ranks(path: Path) -> None:
    """Frequent substrings by frequency alone: any ranking is a valid tiktoken file."""
    data = "\n".join(lines()).encode()[-100_000:]
    counts = Counter(data[at : at + size] for size in (2, 3, 4, 5) for at in range(len(data) - 5))
    tokens = [bytes([byte]) for byte in range(256)]
    tokens += [token for token, _ in counts.most_common(VOCABULARY_SIZE)]
    write_text(path, (f"{base64.b64encode(t).decode()} {rank}\n" for rank, t in enumerate(tokens)))


def trained_tokenizers() -> list[TokenizerFile]:
    unknown = {"special_tokens": ["<unk>"]}
    hugging_face = {
        "char-bpe": partial(train_ready_made, tokenizers.CharBPETokenizer, {}),
        "byte-bpe": partial(train_ready_made, tokenizers.ByteLevelBPETokenizer, {}),
        "metaspace-bpe": partial(train_ready_made, tokenizers.SentencePieceBPETokenizer, {}),
        "wordpiece": partial(train_ready_made, tokenizers.BertWordPieceTokenizer, {}),
        "unigram": partial(
            train_ready_made,
            tokenizers.SentencePieceUnigramTokenizer,
            {"unk_token": "<unk>", **unknown},
        ),
        "prefix-bpe": partial(
            train_on_words,
            models.BPE(unk_token="<unk>"),
            trainers.BpeTrainer(continuing_subword_prefix="##", **COMMON, **unknown),
        ),
        "wordlevel": partial(
            train_on_words,
            models.WordLevel(unk_token="<unk>"),
            trainers.WordLevelTrainer(**COMMON, **unknown),
        ),
    }
    return [
        *(generated(f"trained/{name}", ".json", write) for name, write in hugging_face.items()),
        *(
            generated(
                f"trained/sentencepiece-{model}-{name}",
                ".model",
                partial(train_sentencepiece, {"model_type": model, **options}),
            )
            for model in ("bpe", "unigram")
            for name, options in SENTENCEPIECE_OPTIONS.items()
        ),
        generated("trained/tiktoken-pattern", ".tiktoken", write_ranks, TIKTOKEN_PATTERN),
    ]
