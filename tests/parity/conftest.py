"""Options, and the one table of tokenizers that every check runs on."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest

from assembled import assembled_tokenizers
from benchmark.catalog import TokenizerFile, chat_model, folder_tokenizers, hub_tokenizers
from benchmark.references import library_for
from comparison import Comparison
from remote import Remote
from samples import FULL, QUICK, SMALL, Samples
from trained import trained_tokenizers


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--full", action="store_true", help="every code point, 20 MB of real text")
    parser.addoption("--tokenizers", type=Path, help="a folder of more tokenizers")
    parser.addoption("--models", type=Path, help="a folder of more models' folders")
    for version in (4, 5):
        parser.addoption(f"--transformers{version}-python", type=Path, required=True)
    parser.addoption("--chat-templates", type=Path, required=True, help="a folder of them")
    parser.addoption("--readers-python", type=Path, help="has TRL, datatrove and OLMo-core")
    parser.addoption("--streaming-python", type=Path, help="has MosaicML's streaming")
    parser.addoption("--trainers-python", type=Path, help="has fairseq and Megatron-Core")
    parser.addoption("--megatron-python", type=Path, help="has the newest Megatron-Core")


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "model_folder" in metafunc.fixturenames:
        roots = filter(None, map(metafunc.config.getoption, ["tokenizers", "models"]))
        configs = [file for root in roots for file in sorted(root.glob("*/tokenizer_config.json"))]
        found = [file.parent.absolute() for file in configs]
        metafunc.parametrize("model_folder", found, ids=lambda folder: folder.name)
    if "chat_template" in metafunc.fixturenames:
        found = sorted(metafunc.config.getoption("chat_templates").glob("*.jinja"))
        assert found
        metafunc.parametrize("chat_template", found, ids=lambda file: file.stem)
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
        pytest.skip(f"there is no {option}; scripts/parity needs micromamba, and for some --full")
    with Remote(python, module) as remote:
        yield remote


@pytest.fixture(scope="session")
def fairseq(pytestconfig) -> Iterator[Remote]:
    yield from _remote(pytestconfig, "trainers_python", "real_fairseq")


@pytest.fixture(scope="session")
def megatron(pytestconfig) -> Iterator[Remote]:
    yield from _remote(pytestconfig, "megatron_python", "real_megatron")


@pytest.fixture(scope="session")
def transformers(pytestconfig) -> Iterator[dict[int, Remote]]:
    with (
        Remote(pytestconfig.getoption("transformers4_python"), "real_transformers") as four,
        Remote(pytestconfig.getoption("transformers5_python"), "real_transformers") as five,
    ):
        yield {4: four, 5: five}


@pytest.fixture(scope="session")
def chat(pytestconfig) -> Iterator[Remote]:
    yield from _remote(pytestconfig, "transformers5_python", "real_chat")


@pytest.fixture(scope="session")
def smol() -> Path:
    return chat_model()


@pytest.fixture(scope="session")
def chat_templates(pytestconfig) -> Path:
    return pytestconfig.getoption("chat_templates")


@pytest.fixture(scope="session")
def readers(pytestconfig) -> Iterator[Remote]:
    yield from _remote(pytestconfig, "readers_python", "real_readers")


@pytest.fixture(scope="session")
def streaming(pytestconfig) -> Iterator[Remote]:
    yield from _remote(pytestconfig, "streaming_python", "real_readers")


@pytest.fixture(scope="session")
def makers(pytestconfig) -> Iterator[Remote]:
    with Remote(pytestconfig.getoption("transformers4_python"), "real_makers") as remote:
        yield remote


@pytest.fixture
def fast_path() -> Iterator[Path]:
    """For a test of very many runs: on tmpfs, where syncing costs nothing."""
    parent = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
    with tempfile.TemporaryDirectory(dir=parent) as folder:
        yield Path(folder)
