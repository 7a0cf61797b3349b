"""Real tokenizers: some from the Hugging Face hub, and whichever a folder holds."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from huggingface_hub import hf_hub_download, try_to_load_from_cache
from huggingface_hub.errors import EntryNotFoundError

# Each repository, with the files in it that describe the tokenizer besides tokenizer.json.
HUB = {
    "openai-community/gpt2": [],
    "FacebookAI/roberta-base": [],
    "FacebookAI/xlm-roberta-base": ["sentencepiece.bpe.model"],
    "google-t5/t5-small": ["spiece.model"],
    "google-bert/bert-base-uncased": ["vocab.txt"],
    "google-bert/bert-base-cased": ["vocab.txt"],
    "google-bert/bert-base-multilingual-cased": ["vocab.txt"],
    "sentence-transformers/all-MiniLM-L6-v2": [],
    "HuggingFaceTB/SmolLM2-135M-Instruct": [],
}
FILE_PATTERNS = ("tokenizer.json", "*.model", "*.tiktoken", "encoder.json")


@dataclass(frozen=True)
class TokenizerFile:
    """What `-t` is given. It is downloaded or made only if something uses it."""

    name: str
    suffix: str
    provide: Callable[[], Path]
    pattern: str | None = None  # For a tiktoken file that is none of OpenAI's.

    @cached_property
    def path(self) -> Path:
        return self.provide()

    @property
    def options(self) -> list[str]:
        return ["-t", str(self.path), *(["--pattern", self.pattern] if self.pattern else [])]


def _name(file: Path) -> str:
    return (file.parent if file.name == "tokenizer.json" else file).as_posix()


def hub_file(repository: str, file: str) -> Path:
    def fetch(name: str) -> str:
        known = try_to_load_from_cache(repository, name)
        return known if isinstance(known, str) else hf_hub_download(repository, name)

    with contextlib.suppress(EntryNotFoundError):
        fetch("tokenizer_config.json")  # It says whether a vocab.txt beside it is lowercased.
    return Path(fetch(file))


def chat_model() -> Path:
    """The folder of a model that has a chat template."""
    return hub_file("HuggingFaceTB/SmolLM2-135M-Instruct", "tokenizer.json").parent


def hub_tokenizers() -> list[TokenizerFile]:
    return [
        TokenizerFile(
            _name(Path("hub", Path(repository).name, file)),
            Path(file).suffix,
            partial(hub_file, repository, file),
        )
        for repository, others in HUB.items()
        for file in ["tokenizer.json", *others]
    ]


def folder_tokenizers(folder: Path | None) -> list[TokenizerFile]:
    if folder is None:
        return []
    files = sorted(file for pattern in FILE_PATTERNS for file in folder.rglob(pattern))
    return [local_tokenizer(_name("folder" / file.relative_to(folder)), file) for file in files]


def local_tokenizer(name: str, file: Path) -> TokenizerFile:
    return TokenizerFile(name, file.suffix, file.absolute)
