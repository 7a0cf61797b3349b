"""The formats for trainers, as their own readers and TRL take them. They need --full."""

import json

import pytest

from benchmark.dataset import read_sequences
from conversations import assistant, user
from tokmill_cli import run

WINDOW = 16


@pytest.fixture
def rows(smol, tmp_path):
    """The ids, mask and labels of the dataset `sft`."""
    records = [{"messages": [user(1, "a " * n), assistant(1, "b " * 3 * n)]} for n in range(1, 120)]
    (tmp_path / "in.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    run("encode", "in.jsonl", "-t", smol, "-o", "sft", "--chat", cwd=tmp_path)
    return with_labels(tmp_path / "sft")


def with_labels(prefix):
    ids, mask = read_sequences(prefix), read_sequences(prefix.with_suffix(".mask"))
    pairs = zip(ids, mask, strict=True)
    return ids, mask, [[i if m else -100 for i, m in zip(*pair, strict=True)] for pair in pairs]


def convert(folder, name, *options, source="sft"):
    run("convert", source, "-o", "out", "--format", name, *options, cwd=folder)
    return folder / "out"


def windows(rows):
    flat = [value for row in rows for value in row]
    return [flat[at : at + WINDOW] for at in range(0, len(flat) - WINDOW + 1, WINDOW)]


@pytest.mark.parametrize("name", ["hf", "parquet"])
def test_datasets(name, rows, readers, tmp_path):
    found = readers.call(name, convert(tmp_path, name, "--max-tokens-per-file", "9K"), cwd=tmp_path)
    ids, _, labels = rows
    assert found == {
        "input_ids": ids,
        "attention_mask": [[1] * len(row) for row in ids],
        "labels": labels,
    }


def test_streaming(rows, streaming, tmp_path):
    found = streaming.call(
        "mds", convert(tmp_path, "mds", "--max-tokens-per-file", "9K"), cwd=tmp_path
    )
    assert found == {"tokens": rows[0], "mask": rows[1]}


def test_datatrove(rows, readers, tmp_path):
    found = readers.call("datatrove", convert(tmp_path, "datatrove"), WINDOW, cwd=tmp_path)
    assert found["input_ids"] == windows(rows[0])
    starts = windows([[at == 0 for at in range(len(row))] for row in rows[0]])
    assert [[p == 0 for p in row[1:]] for row in found["positions"]] == [row[1:] for row in starts]


def test_olmo_core(rows, streaming, tmp_path):
    found = streaming.call("olmo", convert(tmp_path, "olmo"), WINDOW, cwd=tmp_path)
    ids, mask, _ = rows
    assert found == {
        "input_ids": windows(ids),
        "label_mask": windows(mask),
        "lengths": list(map(len, ids)),
    }


@pytest.mark.parametrize("source", ["sft", "packed"])
@pytest.mark.usefixtures("rows")
def test_trl_trains(source, smol, readers, tmp_path):
    run("pack", "sft", "-o", "packed", "--length", "1K", cwd=tmp_path)
    folder = convert(tmp_path, "hf", source=source)
    losses, first = readers.call("train", folder, smol, source == "packed", cwd=tmp_path)
    assert len(losses) == 6
    assert losses[-1] < losses[0] - 1
    assert first["labels"] == with_labels(tmp_path / source)[2][0]
    if source == "packed":
        starts = [at for at, position in enumerate(first["position_ids"]) if position == 0]
        assert starts == read_sequences(tmp_path / "packed.boundaries")[0][:-1]
