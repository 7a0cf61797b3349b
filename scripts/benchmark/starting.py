"""The suite on the time that encode takes before it does any work."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmark.plan import Plan, Row, ratio, require_reference_ids
from benchmark.references import library_for
from benchmark.runner import Job, Measurement, Runner
from benchmark.storage import write_jsonl

# At least so many, since each is over in milliseconds.
FIRST_RUNS, COMPILED_RUNS = 9, 101


def _ms(measurement: Measurement) -> str:
    return f"{1000 * measurement.seconds:.1f}"


def _first_run(runner: Runner, tokenizer: Path, line: Path) -> Measurement:
    runner.forget_compiled()
    return runner.tokmill_briefly(tokenizer, line)


def startup(plan: Plan, tokenizer: Path) -> Iterator[Row]:
    """One line. Targets: 3 times -t bytes once compiled, and at first 2 times TOKMILL_BEFORE."""
    runner = replace(plan.runner, runs=max(plan.runner.runs, COMPILED_RUNS))
    library, line = library_for(tokenizer.suffix), runner.scratch / "one-line.jsonl"
    write_jsonl(line, ["The quick brown fox jumps over the lazy dog."])
    require_reference_ids(runner, tokenizer, line)
    compiled, floor = runner.compare(
        [partial(runner.tokmill_briefly, each, line) for each in (tokenizer, Path("bytes"))]
    )
    peak = runner.tokmill(tokenizer, line).peak_mib

    runner = replace(plan.runner, runs=max(plan.runner.runs, FIRST_RUNS))
    jobs: list[Job] = [
        partial(_first_run, runner, tokenizer, line),
        partial(runner.peer, library, tokenizer, line, scale=0),
    ]
    if program := os.environ.get("TOKMILL_BEFORE"):
        jobs.append(partial(_first_run, replace(runner, program=program), tokenizer, line))
    first, theirs, *before = runner.compare(jobs)
    row = {
        "ms": _ms(compiled),
        "peak MiB": f"{peak:,.0f}",
        "ms with bytes": _ms(floor),
        "ratio": ratio(compiled, floor),
        "ms at first": _ms(first),
    }
    if before:
        row |= {"ms before": _ms(before[0]), "first / before": ratio(first, before[0])}
    yield row | {"tool": library, "its ms to load": _ms(theirs)}
