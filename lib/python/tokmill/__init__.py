"""Turns text corpora into memory-mapped token datasets, and reads them."""

import importlib

# The command starts through this package, and must not wait for numpy or even for typing.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from tokmill._command import (
        compare,
        completions,
        convert,
        count,
        decode,
        decontaminate,
        dedup,
        encode,
        fairseq_folder,
        fairseq_preprocess,
        grep,
        inspect,
        locate,
        manual,
        megatron_preprocess,
        merge,
        mix,
        pack,
        phrases,
        select,
        shuffle,
        split,
        tokenize,
        train,
        verify,
        vocab,
    )
    from tokmill._dataset import Dataset, Documents, Gathered, Origins, TrainingBatch, Windows
    from tokmill._errors import Error, UsageError
    from tokmill._origins import Origin
    from tokmill._tokenizer import Batch, Chats, Ragged, Tokenizer
    from tokmill._writer import Writer

    __version__: str

__all__ = [
    "Batch",
    "Chats",
    "Dataset",
    "Documents",
    "Error",
    "Gathered",
    "Origin",
    "Origins",
    "Ragged",
    "Tokenizer",
    "TrainingBatch",
    "UsageError",
    "Windows",
    "Writer",
    "compare",
    "completions",
    "convert",
    "count",
    "decode",
    "decontaminate",
    "dedup",
    "encode",
    "fairseq_folder",
    "fairseq_preprocess",
    "grep",
    "inspect",
    "locate",
    "manual",
    "megatron_preprocess",
    "merge",
    "mix",
    "pack",
    "phrases",
    "select",
    "shuffle",
    "split",
    "tokenize",
    "train",
    "verify",
    "vocab",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return importlib.import_module("importlib.metadata").version("tokmill")
        if name not in __all__:
            raise AttributeError(f"module 'tokmill' has no attribute {name!r}")
        for part in ("_errors", "_command", "_dataset", "_tokenizer", "_writer"):
            members = vars(importlib.import_module(f"tokmill.{part}"))
            globals().update({key: members[key] for key in __all__ if key in members})
        return globals()[name]

    def __dir__() -> list[str]:
        return __all__
