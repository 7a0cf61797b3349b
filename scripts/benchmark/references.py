"""The library that defines the right ids for each kind of tokenizer file, behind one interface."""

import base64
import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol
from unittest import mock

import sentencepiece
import tiktoken
import tokenizers
from tiktoken_ext import openai_public

OPENAI_ENCODINGS = {
    "306cd27f03c1a714eca7108e03d66b7dc042abe8c258b44c199a7ed9838dd930": "r50k_base",
    "223921b76ee99bde995b7ff738513eef100fb51d18c93597a113bcffe865b2a7": "cl100k_base",
    "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d": "o200k_base",
}


class Reference(Protocol):
    def encode(self, texts: list[str], template: bool = True) -> list[list[int]]: ...

    def decode(self, ids: Sequence[int]) -> str: ...

    def added_tokens(self) -> list[str]:
        """The spellings that the tokenizer treats apart from ordinary text."""


class HuggingFace:
    """Takes its number of threads from RAYON_NUM_THREADS."""

    def __init__(self, path: Path) -> None:
        self.tokenizer = self._load(path)
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()

    @staticmethod
    def _load(path: Path) -> Any:
        if path.name == "vocab.txt":
            config = json.loads(path.with_name("tokenizer_config.json").read_bytes())
            lowercase = config.get("do_lower_case", True)
            built: Any = tokenizers.BertWordPieceTokenizer(str(path), lowercase=lowercase)
        elif path.name == "encoder.json":
            built = tokenizers.ByteLevelBPETokenizer(str(path), str(path.with_name("vocab.bpe")))
            built.add_special_tokens(["<|endoftext|>"])
        else:
            return tokenizers.Tokenizer.from_file(str(path))
        return tokenizers.Tokenizer.from_str(built.to_str())

    def encode(self, texts: list[str], template: bool = True) -> list[list[int]]:
        batch = self.tokenizer.encode_batch_fast(texts, add_special_tokens=template)
        return [encoding.ids for encoding in batch]

    def decode(self, ids: Sequence[int]) -> str:
        return str(self.tokenizer.decode(ids, skip_special_tokens=False))

    def added_tokens(self) -> list[str]:
        added = self.tokenizer.get_added_tokens_decoder()
        return [added[token_id].content for token_id in sorted(added)]


class SentencePiece:
    def __init__(self, path: Path, threads: int) -> None:
        self.processor: Any = sentencepiece.SentencePieceProcessor(str(path), num_threads=threads)

    def encode(self, texts: list[str], template: bool = True) -> list[list[int]]:
        return list(self.processor.encode(texts))

    def decode(self, ids: Sequence[int]) -> str:
        return str(self.processor.decode(ids))

    def added_tokens(self) -> list[str]:
        # The library does not tell which pieces are user-defined, but they come first.
        return [self.processor.id_to_piece(token_id) for token_id in range(16)]


class Tiktoken:
    def __init__(self, path: Path, threads: int, pattern: str | None) -> None:
        rows = map(bytes.split, path.read_bytes().splitlines())
        ranks = {base64.b64decode(token): int(rank) for token, rank in rows}
        self.threads = threads
        if pattern:
            self.encoding = tiktoken.Encoding(
                path.stem, pat_str=pattern, mergeable_ranks=ranks, special_tokens={}
            )
        elif name := openai_encoding(path):
            # tiktoken's own pattern and special tokens, with this file in place of its download.
            with mock.patch.object(openai_public, "load_tiktoken_bpe", return_value=ranks):
                self.encoding = tiktoken.Encoding(**getattr(openai_public, name)())
        else:
            raise ValueError(f"{path} is none of OpenAI's encodings, so its pattern is unknown")

    def encode(self, texts: list[str], template: bool = True) -> list[list[int]]:
        return self.encoding.encode_batch(texts, num_threads=self.threads, allowed_special="all")

    def decode(self, ids: Sequence[int]) -> str:
        return self.encoding.decode(ids)

    def added_tokens(self) -> list[str]:
        return sorted(self.encoding.special_tokens_set)


def openai_encoding(path: Path) -> str | None:
    return OPENAI_ENCODINGS.get(hashlib.sha256(path.read_bytes()).hexdigest())


def library_for(suffix: str) -> str:
    return {".model": "sentencepiece", ".tiktoken": "tiktoken"}.get(suffix, "tokenizers")


def load_reference(path: Path, threads: int = 1, pattern: str | None = None) -> Reference:
    match library_for(path.suffix):
        case "sentencepiece":
            return SentencePiece(path, threads)
        case "tiktoken":
            return Tiktoken(path, threads, pattern)
        case _:
            return HuggingFace(path)
