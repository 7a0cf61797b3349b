"""Tokenizer files that the suite makes itself. They are kept, so that a failure can be rerun."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path

from benchmark.catalog import TokenizerFile
from benchmark.storage import cached


@cache
def _recipes_digest() -> str:
    """Changes with the recipes and the libraries, so that no stale file is used."""
    here = Path(__file__).parent
    sources = [here / f"{name}.py" for name in ("assembled", "samples", "toy_models", "trained")]
    sources.append(here / "../../scripts/requirements/references.txt")
    return hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()[:8]


def generated(
    name: str, suffix: str, write: Callable[[Path], object], pattern: str | None = None
) -> TokenizerFile:
    return TokenizerFile(
        name, suffix, lambda: cached(f"parity/{_recipes_digest()}/{name}{suffix}", write), pattern
    )
