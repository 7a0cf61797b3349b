"""The Python module beside other readers of datasets, and beside Hugging Face's encode_batch."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmark import inputs
from benchmark.dataset import HEADER
from benchmark.plan import Plan, Row
from benchmark.references import HuggingFace, library_for
from benchmark.runner import Measurement, Runner, ToolError
from benchmark.storage import read_jsonl

IDS = 8  # In a sequence. Few, so that a hundred million fit in memory three times over.


def _row(job: str, tool: str, figure: float, theirs: float | None = None, digits: int = 0) -> Row:
    ratio = "" if theirs is None else f"{figure / theirs:,.1f}"
    return {
        "measure": job.ljust(26),
        "tool": tool,
        "figure": f"{figure:11,.{digits}f}",
        "times the best rival": ratio,
    }


def _write_datasets(folder: Path, count: int) -> None:
    """The same random ids as `megatron` and as `fairseq`."""
    rng = np.random.default_rng(0)
    with (folder / "megatron.bin").open("wb") as file:
        for first in range(0, count, 1 << 20):
            rng.integers(50_000, size=(min(1 << 20, count - first), IDS), dtype="<u2").tofile(file)
    (folder / "fairseq.bin").hardlink_to(folder / "megatron.bin")
    header = HEADER.pack(b"MMIDIDX\0\0", 1, 8, count, count + 1)
    for name in ("megatron", "fairseq"):
        with (folder / f"{name}.idx").open("wb") as file:
            file.write(header if name == "megatron" else header[:-8])
            np.full(count, IDS, "<i4").tofile(file)
            np.arange(0, 2 * IDS * count, 2 * IDS, dtype="<i8").tofile(file)
            if name == "megatron":
                np.arange(count + 1, dtype="<i8").tofile(file)


def _peer(python: str, *arguments: str | Path) -> str:
    command = [python, "-m", "benchmark.reader_peer", *arguments]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        raise ToolError(f"the reader {arguments[0]} failed:\n{result.stderr.strip()}")
    return result.stdout.strip().rpartition("\n")[2]


def readers(plan: Plan, _: Path) -> Iterator[Row]:
    """tokmill.Dataset beside fairseq's, Megatron-Core's and Hugging Face's readers"""
    return _reading(plan.runner, plan.sequences)


def _reading(runner: Runner, count: int) -> Iterator[Row]:
    folder = runner.scratch / "readers"
    folder.mkdir()
    readers = {
        "tokmill": (sys.executable, folder / "megatron"),
        "fairseq": (os.environ["FAIRSEQ_PYTHON"], folder / "fairseq"),
        "Megatron-Core": (os.environ["MEGATRON_PYTHON"], folder / "megatron"),
        "datasets": (os.environ["DATASETS_PYTHON"], folder / "arrow"),
    }
    try:
        _write_datasets(folder, count)
        _peer(os.environ["DATASETS_PYTHON"], "copy", folder / "megatron", folder / "arrow")
        rounds = [
            {
                tool: json.loads(_peer(python, tool, path))
                for tool, (python, path) in readers.items()
            }
            for _ in range(runner.runs)
        ]
        sizes = {
            tool: sum(f.stat().st_size for f in (*path.glob("*"), *folder.glob(f"{path.name}.*")))
            for tool, (_, path) in readers.items()
        }
    finally:
        shutil.rmtree(folder)
    if len({result["checksum"] for results in rounds for result in results.values()}) > 1:
        raise ToolError("the readers returned different ids")

    def medians(key: str) -> dict[str, float]:
        return {tool: statistics.median(each[tool][key] for each in rounds) for tool in readers}

    for tool, seconds in medians("open").items():
        yield _row(f"ms to open {count:,}", tool, 1000 * seconds, digits=2)
    rates = medians("rate")
    best = max(rate for tool, rate in rates.items() if tool != "tokmill")
    for tool, rate in rates.items():
        yield _row("random reads/s", tool, rate, best if tool == "tokmill" else None)
    for tool, mib in medians("private").items():
        yield _row("private MiB per worker", tool, mib, digits=1)
    for tool, size in sizes.items():
        yield _row("MB on disk", tool, size / 1e6)


def _timed(make: Callable[[], Callable[[], object]]) -> Measurement:
    """Loads a tokenizer anew, so that no cache has seen the text, and times only its use."""
    work = make()
    start = time.perf_counter()
    _result = work()  # Freed after the clock is read.
    return Measurement(time.perf_counter() - start, 0, 0)


def _batches(runner: Runner, tokenizer: Path, corpus: Path) -> Iterator[Row]:
    import tokmill  # Only this suite has it.

    os.environ["RAYON_NUM_THREADS"] = str(runner.threads)

    def ours(offsets: bool) -> Callable[[], tokmill.Batch]:
        encode = tokmill.Tokenizer(tokenizer).encode_batch
        return partial(encode, list(read_jsonl(corpus)), offsets=offsets, threads=runner.threads)

    def theirs(offsets: bool) -> Callable[[], object]:
        loaded = HuggingFace(tokenizer).tokenizer
        encode = loaded.encode_batch if offsets else loaded.encode_batch_fast
        return partial(encode, list(read_jsonl(corpus)))

    texts = list(read_jsonl(corpus))
    if ours(False)().ids.tolist() != HuggingFace(tokenizer).encode(texts):
        raise ToolError(f"encode_batch's ids differ from those of tokenizers for {tokenizer}")
    megabytes = sum(len(text.encode()) for text in texts) / 1e6
    for offsets in (False, True):
        jobs = [partial(_timed, partial(tool, offsets)) for tool in (ours, theirs)]
        our_rate, their_rate = (megabytes / run.seconds for run in runner.compare(jobs))
        job = "encode_batch MB/s" + (", offsets" if offsets else "")
        yield _row(job, "tokmill", our_rate, their_rate, digits=1)
        yield _row(job, "tokenizers", their_rate, digits=1)


def batches(plan: Plan, tokenizer: Path) -> Iterator[Row]:
    """tokmill.Tokenizer's encode_batch beside Hugging Face's"""
    if library_for(tokenizer.suffix) != "tokenizers":
        raise ToolError(f"Hugging Face tokenizers does not load {tokenizer}")
    for _, path in plan.prose():
        head = inputs.head(path, plan.slow_peer_bytes, plan.runner.scratch)
        for row in _batches(plan.runner, tokenizer, head):
            yield {"corpus": f"{path.stem} ({head.stat().st_size / inputs.MB:,.0f} MB)"} | row
