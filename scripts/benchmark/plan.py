"""What the suites are given, and the cells that their tables share."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from benchmark.corpora import CORPORA, corpus
from benchmark.inputs import MB, sample
from benchmark.references import library_for
from benchmark.runner import Measurement, Runner, ToolError

Row = dict[str, str]


def split_sample(name: str) -> tuple[str, int]:
    """A corpus, and the step between the records to take from it: code/10 is every tenth."""
    match = re.fullmatch(r"(.+)/([1-9]\d*)", name)
    return (match[1], int(match[2])) if match and not Path(name).is_file() else (name, 1)


@dataclass(frozen=True)
class Plan:
    runner: Runner
    corpus_names: list[str]
    slow_peer_bytes: int
    gigatoken: bool
    sequences: int
    patterns: Path | None

    def corpora(self) -> Iterator[tuple[str, Path]]:
        for name, step in map(split_sample, self.corpus_names):
            path = corpus(name) if name in CORPORA else Path(name)
            label = path.stem
            if step > 1:
                label, path = f"{label}/{step}", sample(path, step)
            yield f"{label} ({path.stat().st_size / MB:,.0f} MB)", path

    def names_of(self, built_in: str) -> list[str]:
        """That corpus and its samples, as far as they were asked for."""
        return [name for name in self.corpus_names if split_sample(name)[0] == built_in]

    def prose(self) -> Iterator[tuple[str, Path]]:
        """Of the built-in corpora only prose; a user's own are taken as they come."""
        own = [name for name in self.corpus_names if split_sample(name)[0] not in CORPORA]
        names = own or self.names_of("prose") or ["prose"]
        return replace(self, corpus_names=names).corpora()


def cost(measurement: Measurement) -> Row:
    return {"seconds": f"{measurement.seconds:.3f}", "peak MiB": f"{measurement.peak_mib:,.0f}"}


def ratio(numerator: Measurement, denominator: Measurement) -> str:
    return f"{numerator.seconds / denominator.seconds:.2f}"


def require_reference_ids(runner: Runner, tokenizer: Path, text: Path) -> None:
    library = library_for(tokenizer.suffix)
    if not runner.same_ids(tokenizer, text, library, tokenizer):
        raise ToolError(f"tokmill's ids differ from those of {library} for {tokenizer}")
