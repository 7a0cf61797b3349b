"""Holds tokmill's results equal to the reference's, and explains a difference briefly."""

import os
import shlex
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import pytest

from benchmark.catalog import TokenizerFile
from benchmark.references import Reference, library_for, load_reference
from tokmill_cli import TokmillError

# Texts to one result each: ids, spans, windows or decoded text.
Results = Callable[[list[str]], Sequence[Sequence[Any]]]

BATCH_CHARACTERS = 4_000_000  # tokenizers needs about a hundred bytes for each.
SHRINK_SECONDS = 3
SHOWN_ITEMS = 40
SHOWN_CHARACTERS = 1500


class Difference(NamedTuple):
    text: str
    ours: Sequence[Any]
    theirs: Sequence[Any]


def batches(texts: list[str]) -> list[list[str]]:
    result: list[list[str]] = [[]]
    size = 0
    for text in texts:
        if size >= BATCH_CHARACTERS:
            result.append([])
            size = 0
        result[-1].append(text)
        size += len(text)
    return result


def differences(texts: list[str], ours: Results, theirs: Results) -> list[Difference]:
    actual = ours(texts)
    if len(actual) != len(texts):
        raise TokmillError(f"{len(texts)} texts gave {len(actual)} documents")
    rows = map(Difference, texts, actual, theirs(texts))
    return [row for row in rows if row.ours != row.theirs]


def shrink(found: Difference, ours: Results, theirs: Results) -> Difference:
    """Delta debugging, with all of a round's candidates in one run of each tool."""

    def shortest(candidates: list[str]) -> Difference | None:
        try:
            rows = differences(candidates, ours, theirs)
        except TokmillError:
            return None  # Another fault; the one at hand is still worth its report.
        return min(rows, key=lambda row: len(row.text), default=None)

    # Keep one of several overlapping slices: each round costs less than the one before.
    while step := len(found.text) // 8:
        starts = range(0, len(found.text) - step, step)
        if not (smaller := shortest([found.text[at : at + 2 * step] for at in starts])):
            break
        found = smaller

    # Then drop ever narrower parts. That is quadratic, so it has a deadline.
    deadline = time.monotonic() + SHRINK_SECONDS
    width = len(found.text) // 2
    while width and time.monotonic() < deadline:
        text = found.text
        smaller = shortest([text[:at] + text[at + width :] for at in range(0, len(text), width)])
        found = smaller or found
        width = min(width if smaller else width // 2, len(found.text) // 2)
    return found


def describe(found: Difference, library: str) -> str:
    pairs = enumerate(zip(found.ours, found.theirs, strict=False))
    at = next((i for i, (a, b) in pairs if a != b), min(len(found.ours), len(found.theirs)))
    start = max(0, at - SHOWN_ITEMS // 2)
    lines = [
        f"{'text':>13}: {found.text[:SHOWN_CHARACTERS]!a} ({len(found.text)} characters)",
        f"{'differs at':>13}: item {at}, shown from item {start}",
    ]
    for name, result in (("tokmill", found.ours), (library, found.theirs)):
        lines.append(f"{name:>13}: {result[start : start + SHOWN_ITEMS]!a} (of {len(result)})")
    return "\n".join(lines)


@lru_cache(maxsize=1)
def _reference(path: Path, pattern: str | None) -> Reference:
    return load_reference(path, os.cpu_count() or 1, pattern)


@dataclass(frozen=True)
class Comparison:
    tokenizer: TokenizerFile

    @property
    def reference(self) -> Reference:
        return _reference(self.tokenizer.path, self.tokenizer.pattern)

    def check(self, texts: list[str], ours: Results, theirs: Results) -> None:
        if problem := self._first_problem(texts, ours, theirs):
            options = shlex.join(self.tokenizer.options)
            pytest.fail(f"{self.tokenizer.name} ({options})\n{problem}", pytrace=False)

    def _first_problem(self, texts: list[str], ours: Results, theirs: Results) -> str | None:
        for batch in batches(texts):
            try:
                found = differences(batch, ours, theirs)
            except TokmillError as error:
                return str(error)
            if found:
                smallest = shrink(found[0], ours, theirs)
                report = describe(smallest, library_for(self.tokenizer.suffix))
                return f"{len(found)} of {len(batch)} texts differ; the first, shrunk:\n{report}"
        return None
