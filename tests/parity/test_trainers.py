"""The real fairseq and Megatron-Core open tokmill's datasets and find the reference's ids."""

import json
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

from benchmark.catalog import hub_tokenizers
from comparison import Comparison
from samples import QUICK, real_text, shared_cases
from tokmill_cli import encoded

# One vocabulary for 16-bit ids, and one for each format's 32-bit type.
TOKENIZERS = [t for t in hub_tokenizers() if t.name in ("hub/gpt2", "hub/xlm-roberta-base")]


@pytest.mark.parametrize("trainer", ["fairseq", "megatron"])
def test_reader(trainer, pytestconfig, tmp_path):
    python = pytestconfig.getoption("trainers_python")
    if python is None:
        pytest.skip(f"{trainer} is not installed; scripts/parity needs micromamba for that")
    # Only Megatron's index can tell of a document with no ids.
    texts = list(shared_cases())
    texts += real_text(QUICK.real_bytes, QUICK.corpora)

    output = tmp_path / "read.json"
    with ExitStack() as stack:
        # All in one process, as importing a trainer takes far longer than reading.
        prefixes = [stack.enter_context(encoded(t, texts, "--format", trainer)) for t in TOKENIZERS]
        script = Path(__file__).with_name("read_with_trainer.py")
        subprocess.run([python, script, trainer, output, *prefixes], check=True)

    for tokenizer, documents in zip(TOKENIZERS, json.loads(output.read_text()), strict=True):
        expected = Comparison(tokenizer).reference.encode(texts)
        for text, sequences, ids in zip(texts, documents, expected, strict=True):
            assert sequences == [ids], f"{tokenizer.name}: {text[:200]!a}"
