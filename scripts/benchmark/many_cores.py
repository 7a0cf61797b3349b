"""Suites on what a small machine can show about a large one."""

import gzip
import os
import statistics
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmark.formats import in_files, packed
from benchmark.plan import Plan, Row
from benchmark.runner import Runner, ToolError
from benchmark.storage import say

MANY_THREADS = 64
SIMULATED_THREADS = 128
CHUNK_BYTES = 256 << 10
SIMULATED_LINE = b"x" * 63 + b"\n"  # Stands for one chunk.
CHUNKS_A_THREAD = 2000
SLOWED = 3
DELAY_MICROSECONDS = 50_000


def _forms(path: Path) -> dict[str, Path]:
    folders = {f"{name} files": in_files(path, name) for name in ("zstd", "gzip", "Parquet")}
    return {"plain": path} | folders


def _require_same_datasets(runners: list[Runner], tokenizer: Path, inputs: list[Path]) -> None:
    found = []
    for runner in runners:
        for path in inputs:
            runner.tokmill(tokenizer, path)
            found.append(runner.checksums())
    if any(checksums != found[0] for checksums in found):
        raise ToolError(f"the datasets of {inputs[0]} differ")


def waste(plan: Plan, tokenizer: Path) -> Iterator[Row]:
    """64 threads against the few that have a CPU. Targets: 1.2 times the CPU time, and 768 MiB."""
    runners = [plan.runner, replace(plan.runner, threads=MANY_THREADS)]
    for label, path in plan.corpora():
        forms = _forms(path)
        _require_same_datasets(runners, tokenizer, list(forms.values()))
        for form, inputs in forms.items():
            jobs = [partial(runner.tokmill, tokenizer, inputs) for runner in runners]
            few, many = plan.runner.compare(jobs, warm=jobs)
            yield {
                "corpus": label,
                "input": form,
                "CPU s, few": f"{few.cpu_seconds:.2f}",
                "peak MiB, few": f"{few.peak_mib:,.0f}",
                "CPU s, 64": f"{many.cpu_seconds:.2f}",
                "peak MiB, 64": f"{many.peak_mib:,.0f}",
                "ratio": f"{many.cpu_seconds / few.cpu_seconds:.2f}",
            }


def before(plan: Plan, tokenizer: Path) -> Iterator[Row]:
    """This build against the one that TOKMILL_BEFORE names, in pairs."""
    if "TOKMILL_BEFORE" not in os.environ:
        raise ToolError("set TOKMILL_BEFORE to the path of another build of tokmill")
    runners = [replace(plan.runner, program=os.environ["TOKMILL_BEFORE"]), plan.runner]
    for label, path in plan.corpora():
        for form, inputs in _forms(path).items():
            _require_same_datasets(runners, tokenizer, [inputs])
            pairs = plan.runner.pairs(*(partial(r.tokmill, tokenizer, inputs) for r in runners))
            ratios = [now.seconds / earlier.seconds for earlier, now in pairs]
            yield {
                "corpus": label,
                "input": form,
                "seconds before": f"{statistics.median(pair[0].seconds for pair in pairs):.3f}",
                "seconds now": f"{statistics.median(pair[1].seconds for pair in pairs):.3f}",
                "ratio": f"{statistics.median(ratios):.2f}",
                "range over pairs": f"{min(ratios):.2f} to {max(ratios):.2f}",
            }


def shards(plan: Plan, tokenizer: Path) -> Iterator[Row]:
    """Four shards of one file. Target: 35% of the documents in each."""
    runner = plan.runner
    for label, path in plan.corpora():
        for form in ("Parquet", "zstd frames"):
            file = packed(path, form)
            parts = [runner.shard(tokenizer, file, index, 4) for index in range(4)]
            merged = runner.merge_shards()
            runner.tokmill(tokenizer, file)
            if merged != runner.checksums():
                raise ToolError(f"the shards of {file} do not merge to one run's dataset")
            row = {"corpus": label, "input": form}
            for count in ("documents", "bytes"):
                counts = [part[count] for part in parts]
                row[f"most {count}"] = f"{max(counts) / sum(counts):.1%}"
            yield row


def _measure_chunk(runner: Runner, tokenizer: Path, path: Path) -> dict[str, int]:
    """The microseconds and bytes of one chunk, from runs on one thread."""
    alone = replace(runner, threads=1)
    jobs = [partial(alone.tokmill, tokenizer, each) for each in (path, in_files(path, "gzip"))]
    plain, inflated, copied = runner.compare([*jobs, partial(alone.dd, path)])
    chunks = path.stat().st_size / CHUNK_BYTES
    ids_bytes = (runner.scratch / "tokmill.bin").stat().st_size
    return {
        "inflate": max(1, round((inflated.seconds - plain.seconds) / chunks * 1e6)),
        "tokenize": round(plain.seconds / chunks * 1e6),
        # dd reads and writes each byte once, as a trip to the shelf and back does.
        "copy": round(copied.seconds / 2 / chunks * 1e6 * ids_bytes / path.stat().st_size),
        "result": round(ids_bytes / chunks),
    }


def _simulate(scratch: Path, threads: int, file_chunks: int, costs: dict[str, int]) -> float:
    """Chunks a second. With no `file_chunks`, the input is one plain file."""
    chunks = threads * CHUNKS_A_THREAD
    folder = scratch / f"simulated-{threads}-{file_chunks}"
    folder.mkdir(exist_ok=True)
    content = (
        gzip.compress(SIMULATED_LINE * file_chunks) if file_chunks else SIMULATED_LINE * chunks
    )
    for number in range(chunks // (file_chunks or chunks)):
        (folder / f"{number:05}").write_bytes(content)
    inflate = costs["inflate"] if file_chunks else 0
    numbers = (threads, inflate, *(costs[key] for key in ("tokenize", "copy", "result", "delay")))
    arguments = (folder, scratch / "simulation", *numbers)
    command = [os.environ["TOKMILL_SIMULATION"], *map(str, arguments)]
    # With a core for each, no thread that wakes would push another off its CPU.
    return float(subprocess.check_output(["chrt", "--batch", "0", *command]))


def _efficiency(scratch: Path, file_chunks: int, costs: dict[str, int], slowed: int) -> str:
    costs = {key: value * (1 if key == "result" else slowed) for key, value in costs.items()}
    one, many = (_simulate(scratch, count, file_chunks, costs) for count in (1, SIMULATED_THREADS))
    return f"{many / one / SIMULATED_THREADS:.0%}"


def simulated(plan: Plan, tokenizer: Path) -> Iterator[Row]:
    """SIMULATED: 128 threads that sleep for a chunk's time, over 128 times one. Target: 80%."""
    for label, path in plan.corpora():
        costs = _measure_chunk(plan.runner, tokenizer, path)
        say(f"microseconds and bytes for each chunk of {label}: {costs}")
        for form, chunks in [("plain", 0), ("gzip files of 50 MB", 200)]:
            for delay in (0, DELAY_MICROSECONDS):
                run = partial(_efficiency, plan.runner.scratch, chunks, costs | {"delay": delay})
                yield {
                    "corpus": label,
                    "input": form,
                    "slow reads": "1 in 1,000" if delay else "none",
                    "simulated": run(1),
                    f"slowed {SLOWED} times": run(SLOWED),
                }
