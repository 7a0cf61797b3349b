"""Checks tokmill.Dataset in a DataLoader against the trainers' readers, in their environment.

load_with_torch.py FAIRSEQ_PREFIX MEGATRON_PREFIX

Each dataset is also written again by its trainer's own builder, and read from there.
"""

import re
import sys
from pathlib import Path

import torch
from torch.utils.data import ConcatDataset, DataLoader

import tokmill


def run_documented_example(prefix: str) -> None:
    page = (Path(__file__).parents[2] / "docs/python.md").read_text()
    (example,) = (b for b in re.findall(r"```python\n(.*?)```", page, re.S) if "torch" in b)
    exec(example, {"dataset": tokmill.Dataset(prefix)})


def main(fairseq: str, megatron: str) -> None:
    # Not at the top, which spawned workers run again.
    from fairseq.data.indexed_dataset import MMapIndexedDataset, MMapIndexedDatasetBuilder
    from megatron.core.datasets.indexed_dataset import IndexedDataset, IndexedDatasetBuilder

    readers = {fairseq: MMapIndexedDataset(fairseq), megatron: IndexedDataset(megatron)}
    rows = {p: [reader[i].tolist() for i in range(len(reader))] for p, reader in readers.items()}
    for prefix, kind in ((fairseq, MMapIndexedDatasetBuilder), (megatron, IndexedDatasetBuilder)):
        builder = kind(f"{prefix}-theirs.bin")
        for ids in rows[prefix]:
            builder.add_item(torch.tensor(ids))
            if prefix == megatron:
                builder.end_document()
        builder.finalize(f"{prefix}-theirs.idx")
        rows[f"{prefix}-theirs"] = rows[prefix]

    starts = tokmill.Dataset(megatron).document_starts
    assert starts.tolist() == readers[megatron].document_indices.tolist()
    everything = ConcatDataset([tokmill.Dataset(prefix) for prefix in rows])
    for method in ("fork", "spawn"):
        loader = DataLoader(
            everything, 16, num_workers=2, collate_fn=list, multiprocessing_context=method
        )
        found = [ids.tolist() for batch in loader for ids in batch]
        assert found == [ids for each in rows.values() for ids in each], method
    run_documented_example(fairseq)


if __name__ == "__main__":
    main(*sys.argv[1:])
