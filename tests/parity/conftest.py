"""Options, and the one table of tokenizers that every check runs on."""

from collections.abc import Iterator
from pathlib import Path

import pytest

from assembled import assembled_tokenizers
from benchmark.catalog import TokenizerFile, folder_tokenizers, hub_tokenizers
from benchmark.references import library_for
from comparison import Comparison
from remote import Remote
from samples import FULL, QUICK, SMALL, Samples
from trained import trained_tokenizers


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--full", action="store_true", help="every code point, 20 MB of real text")
    parser.addoption("--tokenizers", type=Path, help="a folder of more tokenizers")
    parser.addoption("--trainers-python", type=Path, help="has fairseq and Megatron-Core")
    parser.addoption("--megatron-python", type=Path, help="has the newest Megatron-Core")


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "tokenizer" not in metafunc.fixturenames:
        return
    table = [
        *hub_tokenizers(),
        *folder_tokenizers(metafunc.config.getoption("tokenizers")),
        *trained_tokenizers(),
        *assembled_tokenizers(),
    ]
    if metafunc.definition.get_closest_marker("hugging_face"):
        table = [row for row in table if library_for(row.suffix) == "tokenizers"]
    metafunc.parametrize("tokenizer", table, ids=lambda row: row.name)


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    """Keeps a tokenizer's checks together, so that its reference is loaded once."""
    groups: dict[str | None, list[pytest.Item]] = {}
    for item in items:
        tokenizer = item.callspec.params.get("tokenizer") if hasattr(item, "callspec") else None
        groups.setdefault(tokenizer and tokenizer.name, []).append(item)
    items[:] = [item for group in groups.values() for item in group]


@pytest.fixture
def comparison(tokenizer: TokenizerFile) -> Comparison:
    return Comparison(tokenizer)


@pytest.fixture
def samples(tokenizer: TokenizerFile, comparison: Comparison, pytestconfig) -> Samples:
    # Assembled tokenizers are many, and each has one rule to show.
    sizes = SMALL if tokenizer.name.startswith("assembled/") else QUICK
    full = pytestconfig.getoption("full")
    return Samples(tokenizer.name, comparison.reference.added_tokens(), FULL if full else sizes)


def _remote(config: pytest.Config, option: str, module: str) -> Iterator[Remote]:
    python = config.getoption(option)
    if python is None:
        pytest.skip("the trainers are not installed; scripts/parity needs micromamba for that")
    with Remote(python, module) as remote:
        yield remote


@pytest.fixture(scope="session")
def fairseq(pytestconfig) -> Iterator[Remote]:
    yield from _remote(pytestconfig, "trainers_python", "real_fairseq")


@pytest.fixture(scope="session")
def megatron(pytestconfig) -> Iterator[Remote]:
    yield from _remote(pytestconfig, "megatron_python", "real_megatron")
