"""Suites on how encode's time and memory follow the threads and the shape of the input."""

import os
import statistics
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmark import inputs
from benchmark.corpora import corpus
from benchmark.inputs import MB
from benchmark.plan import Plan, Row, cost, ratio, require_reference_ids

THREAD_COUNTS = (1, 2, 4, 8, 16)


def threads(plan: Plan, tokenizer: Path) -> Iterator[Row]:
    """1, 2, 4, 8 and 16 threads, as far as there are CPUs."""
    counts = [count for count in THREAD_COUNTS if count <= len(os.sched_getaffinity(0))]
    runners = [replace(plan.runner, threads=count) for count in counts]
    for label, path in plan.corpora():
        results = plan.runner.compare([partial(r.tokmill, tokenizer, path) for r in runners])
        for count, result in zip(counts, results, strict=True):
            yield {
                "corpus": label,
                "threads": str(count),
                **cost(result),
                "speed-up": ratio(results[0], result),
            }


def _shapes(jsonl: Path) -> dict[str, Path]:
    text, records = inputs.as_short_lines(jsonl)
    return {"long documents": jsonl, "short lines, JSONL": records, "short lines, text": text}


def lines(plan: Plan, tokenizer: Path) -> Iterator[Row]:
    """The same text as lines of 60 bytes on average, against long documents. Target: 0.5."""
    runner = plan.runner
    for label, path in plan.corpora():
        shapes = _shapes(path)
        jobs = [partial(runner.tokmill, tokenizer, file) for file in shapes.values()]
        reports = [runner.report(tokenizer, file) for file in shapes.values()]
        results = runner.compare(jobs, warm=jobs)
        size = shapes["short lines, text"].stat().st_size - reports[-1]["documents"]  # Less LFs.
        for shape, report, result in zip(shapes, reports, results, strict=True):
            yield {
                "corpus": label,
                "input": shape,
                "bytes a document": f"{size / report['documents']:,.0f}",
                **cost(result),
                "MB/s of text": f"{size / MB / result.seconds:,.1f}",
                "ratio": ratio(results[0], result),
            }


def serial(plan: Plan, tokenizer: Path) -> Iterator[Row]:
    """Start-up, ordered commits and finishing, as a share of a one-thread run. Target: 2%."""
    runner = replace(plan.runner, threads=1)
    for label, path in plan.corpora():
        for shape, file in _shapes(path).items():
            _warm_up, *reports = (runner.report(tokenizer, file) for _ in range(runner.runs + 1))
            whole, part = (
                statistics.median(report[key] for report in reports)
                for key in ("seconds", "serial_seconds")
            )
            yield {
                "corpus": label,
                "input": shape,
                "seconds": f"{whole:.3f}",
                "serial seconds": f"{part:.3f}",
                "share": f"{part / whole:.1%}",
            }


def linear(plan: Plan, tokenizer: Path) -> Iterator[Row]:
    """An unbroken run of 20 MB against one of 2 MB."""
    for kind in inputs.RUN_ALPHABETS:
        texts = [inputs.unbroken_run(kind, size) for size in (2 * MB, 20 * MB)]
        small, large = plan.runner.compare(
            [partial(plan.runner.tokmill, tokenizer, text, *inputs.ONE_DOCUMENT) for text in texts]
        )
        yield {
            "run": kind,
            "seconds on 2 MB": f"{small.seconds:.3f}",
            **cost(large),
            "ratio": ratio(large, small),
        }


def memory(plan: Plan, tokenizer: Path) -> Iterator[Row]:
    """Peak resident memory, from a single run."""
    run = partial(plan.runner.tokmill, tokenizer)
    yield {"input": "code", **cost(run(corpus("code")))}
    one_document = run(inputs.code_as_one_document(), "--doc", "file")
    yield {"input": "code as one document", **cost(one_document)}
    yield {"input": "50 million short lines", **cost(run(inputs.short_lines(50_000_000)))}


def added(plan: Plan, tokenizer: Path) -> Iterator[Row]:
    """The code corpus with identifiers from it as added tokens."""
    if tokenizer.name != "tokenizer.json":
        return
    runner, code, counts = plan.runner, corpus("code"), (0, 1000, 100_000)
    files = [inputs.with_added_tokens(tokenizer, count, runner.scratch) for count in counts]
    for file in files:
        require_reference_ids(runner, file, inputs.head(code, 2 * MB, runner.scratch))
    results = runner.compare([partial(runner.tokmill, file, code) for file in files])
    for count, result in zip(counts, results, strict=True):
        yield {"added tokens": f"{count:,}", **cost(result), "ratio": ratio(result, results[0])}
