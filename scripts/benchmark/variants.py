"""Suites that set encode with another split pattern or option beside its plain run."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmark import inputs
from benchmark.inputs import MB
from benchmark.plan import Plan, Row, cost, ratio, require_reference_ids
from benchmark.runner import Job, ToolError
from benchmark.storage import say

CHECKED_BYTES = 1 * MB


def patterns(plan: Plan, tokenizer: Path) -> Iterator[Row]:
    """Each entry of --patterns in place of the tokenizer's own pre-tokenizer. Target: 1.5."""
    if plan.patterns is None:
        raise ToolError("the suite patterns needs --patterns FILE")
    if tokenizer.name != "tokenizer.json":
        say(f"{tokenizer} is left out, as it is no tokenizer.json")
        return
    runner = plan.runner
    for label, path in plan.corpora():
        head = inputs.head(path, CHECKED_BYTES, runner.scratch)
        for name, steps in json.loads(plan.patterns.read_bytes()).items():
            file = inputs.with_pre_tokenizers(tokenizer, steps, runner.scratch)
            try:
                require_reference_ids(runner, file, head)
            except ToolError as error:
                raise ToolError(f"with the pattern {name}: {error}") from None
            own, other = runner.compare(
                [partial(runner.tokmill, each, path) for each in (tokenizer, file)]
            )
            yield {
                "corpus": label,
                "pattern": name,
                **cost(other),
                "seconds with its own": f"{own.seconds:.3f}",
                "ratio": ratio(other, own),
            }


def offsets(plan: Plan, tokenizer: Path) -> Iterator[Row]:
    """With --offsets, against the plain run. Target: 2.5."""
    for label, path in plan.corpora():
        run = partial(plan.runner.tokmill, tokenizer, path)
        jobs: list[Job] = [run, partial(run, "--offsets")]
        plain, with_offsets = plan.runner.compare(jobs)
        yield {
            "corpus": label,
            **cost(with_offsets),
            "plain seconds": f"{plain.seconds:.3f}",
            "ratio": ratio(with_offsets, plain),
        }
