"""The suites by name. Each yields the rows of its table for one tokenizer."""

from collections.abc import Callable, Iterator
from pathlib import Path

from benchmark import (
    choosing,
    conversations,
    elsewhere,
    field,
    files,
    learning,
    many_cores,
    module,
    scaling,
    stages,
    starting,
    variants,
    versus,
)
from benchmark.plan import Plan, Row

Suite = Callable[[Plan, Path], Iterator[Row]]
SUITES: dict[str, Suite] = {
    s.__name__: s
    for s in (
        versus.encode,
        versus.rivals,
        field.fastest,
        versus.tiktoken,
        starting.startup,
        versus.unbroken,
        variants.patterns,
        variants.offsets,
        conversations.chat,
        conversations.turns,
        scaling.threads,
        scaling.lines,
        scaling.serial,
        scaling.linear,
        scaling.memory,
        scaling.added,
        many_cores.waste,
        many_cores.shards,
        many_cores.simulated,
        many_cores.before,
        stages.stages,
        files.formats,
        files.checkpoints,
        files.datasets,
        files.rewrites,
        choosing.choosing,
        choosing.similar,
        choosing.tenfold,
        elsewhere.remote,
        elsewhere.update,
        learning.learn,
        learning.fairseq,
        module.readers,
        module.batches,
    )
}
WITHOUT_TOKENIZER = {"learn", "fairseq", "readers"}
