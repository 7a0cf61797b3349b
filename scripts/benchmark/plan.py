"""What the suites are given, and the cells that their tables share."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from benchmark.corpora import CORPORA, corpus
from benchmark.inputs import MB
from benchmark.references import library_for
from benchmark.runner import Measurement, Runner, ToolError

Row = dict[str, str]


@dataclass(frozen=True)
class Plan:
    runner: Runner
    corpus_names: list[str]
    slow_peer_bytes: int
    gigatoken: bool
    sequences: int

    def corpora(self) -> Iterator[tuple[str, Path]]:
        for name in self.corpus_names:
            path = corpus(name) if name in CORPORA else Path(name)
            yield f"{path.stem} ({path.stat().st_size / MB:,.0f} MB)", path

    def prose(self) -> Iterator[tuple[str, Path]]:
        """Of the built-in corpora only prose; a user's own are taken as they come."""
        names = [name for name in self.corpus_names if name not in CORPORA] or ["prose"]
        return replace(self, corpus_names=names).corpora()


def cost(measurement: Measurement) -> Row:
    return {"seconds": f"{measurement.seconds:.3f}", "peak MiB": f"{measurement.peak_mib:,.0f}"}


def ratio(numerator: Measurement, denominator: Measurement) -> str:
    return f"{numerator.seconds / denominator.seconds:.2f}"


def require_reference_ids(runner: Runner, tokenizer: Path, text: Path) -> None:
    library = library_for(tokenizer.suffix)
    if not runner.same_ids(tokenizer, text, library, tokenizer):
        raise ToolError(f"tokmill's ids differ from those of {library} for {tokenizer}")
