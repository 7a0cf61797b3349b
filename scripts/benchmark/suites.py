"""The suites by name. Each yields the rows of its table for one tokenizer."""

from collections.abc import Callable, Iterator
from pathlib import Path

from benchmark import files, learning, module, scaling, stages, versus
from benchmark.plan import Plan, Row

Suite = Callable[[Plan, Path], Iterator[Row]]
SUITES: dict[str, Suite] = {
    s.__name__: s
    for s in (
        versus.encode,
        versus.rivals,
        versus.startup,
        versus.unbroken,
        scaling.threads,
        scaling.lines,
        scaling.serial,
        scaling.linear,
        scaling.memory,
        scaling.added,
        stages.stages,
        files.formats,
        files.checkpoints,
        files.datasets,
        learning.learn,
        learning.fairseq,
        module.readers,
        module.batches,
    )
}
WITHOUT_TOKENIZER = {"learn", "fairseq", "readers"}
