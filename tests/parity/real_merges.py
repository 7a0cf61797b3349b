"""The trainers' own dataset builders, for remote.py to serve in an environment that has them."""

import numpy as np
import torch

Documents = list[list[list[int]]]


def megatron(prefix: str, dtype: str, documents: Documents, others: list[str]) -> None:
    """Writes the documents, and then those of other datasets."""
    from megatron.core.datasets.indexed_dataset import IndexedDatasetBuilder

    builder = IndexedDatasetBuilder(f"{prefix}.bin", dtype=np.dtype(dtype).type)
    for document in documents:
        for ids in document:
            builder.add_item(torch.IntTensor(ids))
        builder.end_document()
    for other in others:
        builder.add_index(other)
    builder.finalize(f"{prefix}.idx")


def fairseq(prefix: str, dtype: str, documents: Documents, others: list[str]) -> None:
    """The same. The type `lazy` stands for fairseq's older format."""
    from fairseq.data.indexed_dataset import IndexedDatasetBuilder, MMapIndexedDatasetBuilder

    if dtype == "lazy":
        builder = IndexedDatasetBuilder(f"{prefix}.bin")
    else:
        builder = MMapIndexedDatasetBuilder(f"{prefix}.bin", dtype=np.dtype(dtype).type)
    for document in documents:
        for ids in document:
            builder.add_item(torch.IntTensor(ids))
    for other in others:
        builder.merge_file_(other)
    builder.finalize(f"{prefix}.idx")
