"""The Python module, against Hugging Face's encode_batch and the trainers' own readers."""

import os
import random
import subprocess
from functools import cache
from pathlib import Path

import pytest

from benchmark.catalog import hub_tokenizers
from benchmark.references import HuggingFace
from samples import SMALL, Samples
from tokmill_cli import encoded

if "TOKMILL_DIST" not in os.environ:
    pytest.skip("TOKMILL is set without TOKMILL_DIST", allow_module_level=True)

import tokmill

HUB = {row.name.removeprefix("hub/"): row for row in hub_tokenizers()}
each_model = pytest.mark.parametrize("model", ["roberta-base", "bert-base-uncased", "t5-small"])


@cache
def loaded(model):
    """Our tokenizer, theirs, and texts of every awkward kind."""
    reference = HuggingFace(HUB[model].path)
    texts = Samples(model, reference.added_tokens(), SMALL).of("cases", "sweep", "mixes", "real")
    return tokmill.Tokenizer(HUB[model].path), reference.tokenizer, [text[:3000] for text in texts]


def their_rows(encoding):
    return [
        {
            "ids": row.ids,
            "offsets": [list(span) for span in row.offsets],
            "special_tokens_mask": row.special_tokens_mask,
            "type_ids": row.type_ids,
            "sequence_ids": [-1 if number is None else number for number in row.sequence_ids],
        }
        for row in (encoding, *encoding.overflowing)
    ]


def compare(model, samples, template=True, **cutting):
    ours, theirs, _ = loaded(model)
    theirs.no_truncation()
    if cutting:
        theirs.enable_truncation(
            cutting["max_length"], stride=cutting["stride"], strategy=cutting["truncation"]
        )
    columns = [samples] if isinstance(samples[0], str) else list(zip(*samples, strict=True))
    options = {"add_special_tokens": template, **cutting}
    batch = ours.encode_batch(*columns, offsets=True, special_tokens_mask=True, **options)
    encodings = theirs.encode_batch(samples, add_special_tokens=template)
    expected = [(i, row) for i, encoding in enumerate(encodings) for row in their_rows(encoding)]

    assert batch.samples.tolist() == [number for number, _ in expected]
    # Without offsets, the ids take another path.
    assert ours.encode_batch(*columns, **options).ids.tolist() == batch.ids.tolist()
    firsts = ours.encode_batch(*columns, overflow=False, **options)
    assert firsts.ids.tolist() == [encoding.ids for encoding in encodings]
    for field in ("ids", "offsets", "special_tokens_mask", "sequence_ids", "type_ids"):
        for found, (number, row) in zip(getattr(batch, field).tolist(), expected, strict=True):
            assert found == row[field], f"{field} of {samples[number]!a:.400}"


def pairs_of(texts):
    return list(zip(texts, random.Random(0).sample(texts, len(texts)), strict=True))


@each_model
@pytest.mark.parametrize("template", [True, False])
def test_whole_texts_and_pairs(model, template):
    texts = loaded(model)[2]
    compare(model, texts, template)
    compare(model, pairs_of([text[:300] for text in texts]), template)


@each_model
@pytest.mark.parametrize(("max_length", "stride"), [(16, 0), (33, 7)])
def test_windows(model, max_length, stride):
    texts = [text[:400] for text in loaded(model)[2]]
    compare(model, texts, max_length=max_length, stride=stride, truncation="longest_first")


@each_model
@pytest.mark.parametrize("truncation", ["longest_first", "only_first", "only_second"])
@pytest.mark.parametrize(
    ("max_length", "stride", "template"), [(32, 0, True), (41, 5, True), (30, 3, False)]
)
def test_windows_of_pairs(model, truncation, max_length, stride, template):
    ours, _, texts = loaded(model)
    pairs = pairs_of([text[:100] for text in texts[::2]])
    if truncation != "longest_first":
        whole = int(truncation == "only_first")  # That text must leave room for the other.
        pairs = [pair for pair in pairs if len(ours.encode(pair[whole])) < 20]
    compare(model, pairs, template, max_length=max_length, stride=stride, truncation=truncation)


@each_model
def test_decode(model):
    ours, theirs, texts = loaded(model)
    for ids in ours.encode_batch(texts[::5]).ids.tolist():
        for skip in (False, True):
            assert ours.decode(ids, skip_special_tokens=skip) == theirs.decode(ids, skip)


def test_data_loader(pytestconfig):
    python = pytestconfig.getoption("trainers_python")
    if python is None:
        pytest.skip("the trainers are not installed; scripts/parity needs micromamba for that")
    texts = loaded("roberta-base")[2][::4]
    with (
        encoded(HUB["roberta-base"], texts, "--format=fairseq") as fairseq,
        encoded(HUB["roberta-base"], texts, "--dtype=int32", "--max-length=64") as megatron,
    ):
        subprocess.run(
            [python, Path(__file__).with_name("load_with_torch.py"), fairseq, megatron],
            env=os.environ | {"PYTHONPATH": os.environ["TOKMILL_TRAINERS_MODULE"]},
            check=True,
        )
