"""One library's reader, as a fresh worker would use it, in the environment that has the library.

python -m benchmark.reader_peer LIBRARY PATH
python -m benchmark.reader_peer copy MEGATRON_PREFIX FOLDER

Prints a JSON object on the last line. `copy` saves a dataset in Hugging Face's format instead.
"""

import importlib
import json
import re
import sys
import time
from pathlib import Path

import numpy as np

from benchmark.dataset import HEADER, read_header

READERS = {
    "tokmill": ("tokmill", "Dataset"),
    "fairseq": ("fairseq.data.indexed_dataset", "MMapIndexedDataset"),
    "Megatron-Core": ("megatron.core.datasets.indexed_dataset", "IndexedDataset"),
    # It gives lists, since its numpy format is several times slower.
    "datasets": ("datasets", "load_from_disk"),
}
READS = 100_000


def private_mib() -> float:
    """Mapped files are left out, since workers share their pages."""
    found = re.search(r"RssAnon:\s*(\d+)", Path("/proc/self/status").read_text())
    assert found
    return int(found[1]) / 1024


def measure(library: str, path: str) -> dict[str, float]:
    module, name = READERS[library]
    open_dataset = getattr(importlib.import_module(module), name)
    places = np.random.default_rng(0).random(READS)
    numbers = list(range(1 << 20, (1 << 20) + READS))  # As much memory as the real ones take.
    before, start = private_mib(), time.perf_counter()
    dataset = open_dataset(path)
    opening = time.perf_counter() - start

    for at, place in enumerate(places):
        numbers[at] = int(place * len(dataset))
    # Untimed, so that page faults, which cost all alike, do not count.
    rows = (dataset[number] for number in numbers)
    checksum = sum(int(np.asarray(r["ids"] if isinstance(r, dict) else r).sum()) for r in rows)
    start = time.perf_counter()
    for number in numbers:
        dataset[number]
    rate = READS / (time.perf_counter() - start)
    return {"open": opening, "rate": rate, "private": private_mib() - before, "checksum": checksum}


def copy(prefix: str, folder: str) -> None:
    datasets, pa = map(importlib.import_module, ("datasets", "pyarrow"))
    dtype, count, _ = read_header(Path(prefix))
    lengths = np.memmap(f"{prefix}.idx", "<i4", "r", HEADER.size, count)
    ids = np.memmap(f"{prefix}.bin", dtype, "r")
    starts = np.concatenate(([0], np.cumsum(lengths, dtype=np.int64)))
    table = pa.table({"ids": pa.ListArray.from_arrays(pa.array(starts, pa.int32()), pa.array(ids))})
    datasets.Dataset(table, fingerprint="benchmark").save_to_disk(folder)


if __name__ == "__main__":
    if sys.argv[1] == "copy":
        copy(*sys.argv[2:])
    else:
        print(json.dumps(measure(*sys.argv[1:])))
