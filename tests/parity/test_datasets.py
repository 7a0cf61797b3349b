"""Merges equal the trainers' own, and numpy reads the flat formats."""

import io
import os
import random
import struct
import tempfile
from pathlib import Path

import numpy as np
import pytest

from remote import Remote
from tokmill_cli import run


@pytest.mark.parametrize(
    ("trainer", "option", "dtypes"),
    [
        ("megatron", "megatron_python", ["uint16", "int32"]),
        ("fairseq", "trainers_python", ["uint16", "uint32", "int64", "lazy"]),
    ],
    ids=["megatron", "fairseq"],
)
def test_merge(trainer, option, dtypes, pytestconfig, tmp_path):
    python = pytestconfig.getoption(option)
    if python is None:
        pytest.skip(f"{trainer} is not installed; scripts/parity needs micromamba for that")
    rng = random.Random(0)

    def document():
        lengths = rng.choices([0, 1, 9, 300], k=rng.choice([0, 1, 1, 4]))
        return [rng.choices(range(65000), k=length) for length in lengths]

    # All in one process, as importing a trainer takes far longer than merging.
    with Remote(python, "real_merges") as remote:
        for dtype in dtypes:
            parts = [f"{dtype}-{name}" for name in "abc"]
            for part, count in zip(parts, (40, 0, 200), strict=True):
                documents = [[[1]], *(document() for _ in range(count))]
                remote.call(trainer, part, dtype, documents, [], cwd=tmp_path)
            remote.call(trainer, "theirs", dtype, [], parts, cwd=tmp_path)
            run("verify", "theirs", "--vocab-size", "65000", cwd=tmp_path)
            run("merge", *parts, "-o", "ours", cwd=tmp_path)
            for suffix in ("bin", "idx"):
                ours, theirs = (
                    (tmp_path / f"{n}.{suffix}").read_bytes() for n in ("ours", "theirs")
                )
                assert ours == theirs, f"{dtype}: {suffix}"


def test_merge_past_4_gib():
    """The input is sparse, but the output takes its full size on disk for a few seconds."""
    lengths = np.array([2**29, 3, 2**28, 2], "<i4")
    size = 2 * int(lengths.sum())

    def index(lengths):
        offsets = 2 * (np.cumsum(lengths, dtype="<i8") - lengths)
        header = b"MMIDIDX\0\0" + struct.pack("<QBQQ", 1, 8, len(lengths), len(lengths) + 1)
        documents = np.arange(len(lengths) + 1, dtype="<i8")
        return header + lengths.tobytes() + offsets.tobytes() + documents.tobytes()

    # Not tmp_path, which pytest keeps.
    with tempfile.TemporaryDirectory(prefix="tokmill-parity-") as name:
        folder = Path(name)
        (folder / "a.idx").write_bytes(index(lengths))
        with (folder / "a.bin").open("wb") as data:
            os.pwrite(data.fileno(), struct.pack("<2H", 7, 8), size - 4)
        run("merge", "a", "a", "a", "-o", "out", cwd=folder)
        assert (folder / "out.bin").stat().st_size == 3 * size > 2**32
        assert (folder / "out.idx").read_bytes() == index(np.tile(lengths, 3))
        assert run("decode", "out", "--range=-1:", "--ids", cwd=folder).split() == [b"7", b"8"]
        run("verify", "out", cwd=folder)


@pytest.mark.parametrize("count", [0, 1, 123456])
@pytest.mark.parametrize(
    ("form", "dtype"),
    [("flat", "uint16"), ("flat", "uint32"), ("llmc", "uint16")]
    + [("npy", dtype) for dtype in ("uint16", "int32", "uint32")],
)
def test_numpy_reads(form, dtype, count, tmp_path):
    ids = np.random.default_rng(0).integers(ord("a"), ord("z"), count).astype(dtype)
    (tmp_path / "in.txt").write_bytes(ids.astype("u1").tobytes())
    options = ("--format", form, "--dtype", dtype)
    run("encode", "in.txt", "-t", "bytes", "-o", "out", *options, cwd=tmp_path)
    path = tmp_path / ("out.npy" if form == "npy" else "out.bin")
    if form == "npy":
        saved = io.BytesIO()
        np.save(saved, ids)
        assert path.read_bytes() == saved.getvalue()
        found = np.load(path)
    elif form == "llmc":
        assert np.fromfile(path, "<i4", 256).tolist() == [20240520, 1, count, *[0] * 253]
        found = np.fromfile(path, dtype, offset=1024)
    else:
        found = np.fromfile(path, dtype)
    assert np.array_equal(found, ids)
