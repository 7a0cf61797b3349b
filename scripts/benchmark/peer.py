"""One run of another tokenizer, JSONL to a file of ids, in a process of its own.

python -m benchmark.peer LIBRARY TOKENIZER CORPUS OUTPUT DTYPE

Prints the seconds taken to load the tokenizer and to encode; start-up and imports are left out.
"""

import importlib
import os
import sys
import time
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmark.references import load_reference
from benchmark.storage import in_parts, read_jsonl

BATCH_DOCUMENTS = 1000
# These return all the ids of the files that they are given, so they get a corpus in parts.
READS_FILES = ("gigatoken", "nanotoken")
PART_BYTES = 256 << 20

Encoder = Callable[[Path], Iterator[NDArray[Any]]]


def reference_encoder(path: Path) -> Encoder:
    reference = load_reference(path, threads=int(os.environ["RAYON_NUM_THREADS"]))

    def encode(corpus: Path) -> Iterator[NDArray[Any]]:
        texts = read_jsonl(corpus)
        while batch := list(islice(texts, BATCH_DOCUMENTS)):
            yield np.fromiter(chain.from_iterable(reference.encode(batch, template=False)), "u4")

    return encode


def gigatoken_loader() -> Callable[[Path], Encoder]:
    # Imported here to keep them out of the other peers' peak memory, yet before the clock starts.
    import awkward  # noqa: F401
    from gigatoken import JsonlFileSource, Tokenizer

    def load(path: Path) -> Encoder:
        loaders: dict[str, Callable[[Path], Tokenizer]] = {
            ".model": Tokenizer.from_sentencepiece,
            ".tiktoken": Tokenizer.from_tiktoken,
        }
        tokenizer = loaders.get(path.suffix, Tokenizer)(path)

        def encode(corpus: Path) -> Iterator[NDArray[Any]]:
            source = JsonlFileSource([str(corpus)], field="text")
            yield tokenizer.encode_files(source).layout.content.data

        return encode

    return load


def tokie_loader() -> Callable[[Path], Encoder]:
    # It has no setting for threads, and starts one for each CPU that it may use.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: int(os.environ["RAYON_NUM_THREADS"])])
    tokie = importlib.import_module("tokie")

    def load(path: Path) -> Encoder:
        tokenizer = tokie.Tokenizer.from_json(str(path))
        tokenizer.no_truncation()

        def encode(corpus: Path) -> Iterator[NDArray[Any]]:
            texts = read_jsonl(corpus)  # Its encode_files does not read JSONL.
            while batch := list(islice(texts, BATCH_DOCUMENTS)):
                yield tokenizer.encode_batch_flat(batch, add_special_tokens=False)[0]

        return encode

    return load


def nanotoken_loader() -> Callable[[Path], Encoder]:
    nanotoken = importlib.import_module("nanotoken")

    def load(path: Path) -> Encoder:
        tokenizer = nanotoken.Tokenizer(path)

        def encode(corpus: Path) -> Iterator[NDArray[Any]]:
            source = nanotoken.JsonlFileSource([str(corpus)], field="text")
            yield tokenizer.encode_files(source, add_special_tokens=False).ids

        return encode

    return load


LOADERS = {"gigatoken": gigatoken_loader, "tokie": tokie_loader, "nanotoken": nanotoken_loader}


def main(library: str, tokenizer: str, corpus: str, output: str, dtype: str) -> None:
    load = LOADERS[library]() if library in LOADERS else reference_encoder
    parts = in_parts(Path(corpus), PART_BYTES) if library in READS_FILES else [Path(corpus)]
    start = time.perf_counter()
    encode = load(Path(tokenizer))
    loaded = time.perf_counter()
    with Path(output).open("wb") as file:
        for ids in chain.from_iterable(map(encode, parts)):
            # int32 and uint32 ids are the same bytes, so only narrowing is paid for.
            (ids.astype(dtype) if dtype == "uint16" else ids).tofile(file)
            del ids  # Or it would be held beside the next part's.
    print(loaded - start, time.perf_counter() - loaded)


if __name__ == "__main__":
    main(*sys.argv[1:])
