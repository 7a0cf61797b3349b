"""One rival's encoding alone, in a process of its own, so that none of its caches is warm.

python -m benchmark.encoding_peer RIVAL TOKENIZER CORPUS [OUTPUT DTYPE]

Prints the seconds spent in its batch calls, which take lists of str. Loading the tokenizer, reading
the corpus and writing the ids are left out.
"""

import importlib
import os
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmark.storage import read_jsonl

BATCH_CHARACTERS = 16_000_000


@dataclass(frozen=True)
class Rival:
    encode: Callable[[list[str]], Any]
    ids: Callable[[Any], NDArray[Any]]  # Of what `encode` returned. It is not timed.


def _tokenizers(path: str, threads: int) -> Rival:
    # It has the reference's name, so its folder is on no other process's path.
    sys.path.insert(0, os.environ["TOKENIZERS_1"])
    tokenizers = importlib.import_module("tokenizers")
    if not tokenizers.__version__.startswith("1."):
        raise SystemExit("it is not installed")
    tokenizers.set_max_threads(threads)
    tokenizer = tokenizers.Tokenizer.from_file(path).compile()
    return Rival(
        partial(tokenizer.encode_batch, add_special_tokens=False, padding=None, truncation=None),
        lambda batch: np.fromiter(chain.from_iterable(each.ids for each in batch), "u4"),
    )


def _flat(tokenizer: Any) -> Rival:
    """For the call that fastokens, snaptokens and tokie share."""
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return Rival(
        partial(tokenizer.encode_batch_flat, add_special_tokens=False),
        lambda batch: np.frombuffer(batch[0], "u4"),
    )


def _load(name: str, path: str, threads: int) -> Rival:
    if name == "tokenizers-1":
        return _tokenizers(path, threads)
    tokenizer_type = importlib.import_module(name).Tokenizer
    if name == "nanotoken":
        encode = partial(tokenizer_type(path).encode_batch, add_special_tokens=False)
        return Rival(encode, lambda batch: batch.ids)
    if name == "tokie":
        return _flat(tokenizer_type.from_json(path))
    return _flat(tokenizer_type.from_file(path))


def _batches(corpus: Path) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for text in read_jsonl(corpus):
        batch.append(text)
        size += len(text)
        if size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def main(name: str, tokenizer: str, corpus: str, output: str = "", dtype: str = "") -> None:
    threads = int(os.environ["RAYON_NUM_THREADS"])
    # Some have no setting for threads, and start one for each CPU that they may use.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:threads])
    rival = _load(name, tokenizer, threads)
    seconds = 0.0
    for batch in list(_batches(Path(corpus))):
        start = time.perf_counter()
        result = rival.encode(batch)
        seconds += time.perf_counter() - start
        if output:
            with Path(output).open("ab") as file:
                rival.ids(result).astype(dtype).tofile(file)
        del result  # Or the next call would be charged with freeing it.
    print(seconds)


if __name__ == "__main__":
    main(*sys.argv[1:])
