"""Random datasets, and their documents, for the tests of the commands that take a dataset."""

import itertools
import struct
from pathlib import Path

from cli import UINT16, read_sequences, write_dataset


def random_documents(rng, count, sequences=(1,), lengths=(0, 1, 2, 7, 30, 100), ids=250):
    """Each is a tuple of sequences, and each of those a tuple of ids."""
    return [
        tuple(
            tuple(rng.choices(range(ids), k=rng.choice(lengths)))
            for _ in range(rng.choice(sequences))
        )
        for _ in range(count)
    ]


def write_documents(prefix, documents, form="megatron", type_code=UINT16):
    """A dataset as the trainers' own tools leave it, without a manifest."""
    starts = [0, *itertools.accumulate(map(len, documents))] if form == "megatron" else None
    write_dataset(prefix, [ids for document in documents for ids in document], type_code, starts)


def read_documents(prefix):
    sequences = list(map(tuple, read_sequences(prefix)))
    index = Path(f"{prefix}.idx").read_bytes()
    count = len(sequences)
    if len(index) == 26 + 12 * count:
        return [(ids,) for ids in sequences]
    starts = [start for (start,) in struct.iter_unpack("<q", index[34 + 12 * count :])]
    return [tuple(sequences[first:end]) for first, end in itertools.pairwise(starts)]


def ids_of(document):
    return tuple(itertools.chain.from_iterable(document))


def patch(path, at, data):
    with Path(path).open("r+b") as file:
        file.seek(at)
        file.write(data)
