"""A reader of Megatron datasets that shares no code with tokmill's."""

import struct
from itertools import pairwise
from pathlib import Path

import numpy as np

HEADER = struct.Struct("<9sQBQQ")
DTYPES = {1: "uint8", 4: "int32", 8: "uint16"}


def read_header(prefix: Path) -> tuple[str, int, int]:
    """The id type, the number of sequences and the length of the document array."""
    with Path(f"{prefix}.idx").open("rb") as file:
        magic, version, code, sequences, entries = HEADER.unpack(file.read(HEADER.size))
    if (magic, version) != (b"MMIDIDX\0\0", 1):
        raise ValueError(f"{prefix}.idx is not a Megatron index")
    return DTYPES[code], sequences, entries


def read_documents(prefix: Path) -> list[list[list[int]]]:
    """Each document, as its sequences."""
    dtype, count, entries = read_header(prefix)
    with Path(f"{prefix}.idx").open("rb") as file:
        file.seek(HEADER.size)
        lengths = np.fromfile(file, "<i4", count).tolist()
        offsets = np.fromfile(file, "<i8", count).tolist()
        firsts = np.fromfile(file, "<i8", entries).tolist()
    data = Path(f"{prefix}.bin").read_bytes()
    sequences = [
        np.frombuffer(data, dtype, length, offset).tolist()
        for length, offset in zip(lengths, offsets, strict=True)
    ]
    return [sequences[first:end] for first, end in pairwise(firsts)]


def read_sequences(prefix: Path) -> list[list[int]]:
    return [sequence for document in read_documents(prefix) for sequence in document]
