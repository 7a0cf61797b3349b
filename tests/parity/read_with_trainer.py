"""Opens datasets with a trainer's own reader. Runs in the environment that has the trainers.

read_with_trainer.py fairseq|megatron OUTPUT PREFIX...

Writes JSON to OUTPUT, since both libraries log to stdout: each dataset's documents' sequences.
"""

import json
import sys
from itertools import pairwise
from pathlib import Path


def fairseq(prefix: str) -> list[list[list[int]]]:
    from fairseq.data.indexed_dataset import MMapIndexedDataset

    dataset = MMapIndexedDataset(prefix)
    return [[dataset[index].tolist()] for index in range(len(dataset))]


def megatron(prefix: str) -> list[list[list[int]]]:
    from megatron.core.datasets.indexed_dataset import IndexedDataset

    dataset = IndexedDataset(prefix)
    bounds = pairwise(dataset.document_indices.tolist())
    return [[dataset[index].tolist() for index in range(first, end)] for first, end in bounds]


if __name__ == "__main__":
    trainer, output, *prefixes = sys.argv[1:]
    read = {"fairseq": fairseq, "megatron": megatron}[trainer]
    Path(output).write_text(json.dumps([read(prefix) for prefix in prefixes]))
