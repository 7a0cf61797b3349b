"""tokmill.Dataset, mostly on files that the tests write without tokmill."""

import copy
import gc
import multiprocessing
import operator
import os
import pickle
import random
import struct
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

import tokmill
from cli import ID_FORMATS, UINT16, build_dataset, jsonl, read_sequences, write, write_dataset

ROWS = [[1, 2, 3], [], [4], [5, 6, 7, 8, 9], [10, 11]]
STARTS = {"megatron": [0, 3, 3, 5], "fairseq": None}


def lists(arrays):
    return [array.tolist() for array in arrays]


def is_mapped(name):
    return str(Path(name).absolute()) in Path("/proc/self/maps").read_text()


@pytest.fixture(params=STARTS)
def dataset(request):
    write_dataset("d", ROWS, UINT16, STARTS[request.param])
    return tokmill.Dataset("d")


@pytest.mark.parametrize("kind", STARTS)
def test_reads_what_encode_writes(kind):
    write("in.jsonl", jsonl(["hello world", "é"]))
    tokmill.encode("in.jsonl", "t.json", "d", format=kind)
    for name in ("d", "d.idx", Path("d.bin")):
        dataset = tokmill.Dataset(name)
        assert (dataset.format, dataset.prefix) == (kind, str(Path("d").absolute()))
        assert lists(dataset) == read_sequences("d")


@pytest.mark.parametrize(
    ("kind", "code"),
    [*(("megatron", c) for c in (1, 2, 3, 4, 5, 8)), *(("fairseq", c) for c in ID_FORMATS)],
)
def test_every_id_type(kind, code):
    write_dataset("d", ROWS, code, STARTS[kind])
    dataset = tokmill.Dataset("d")
    assert dataset.dtype == np.dtype(ID_FORMATS[code])
    assert lists(dataset) == ROWS
    assert dataset.sizes.tolist() == [3, 0, 1, 5, 2]
    assert dataset.gather([4, 2]).ids.tolist() == [[10, 11], [4, 0]]


@pytest.mark.parametrize("rows", [[], [[], []]])
def test_no_ids(rows):
    write_dataset("d", rows, UINT16, [*range(len(rows) + 1)])
    dataset = tokmill.Dataset("d")
    assert lists(dataset) == lists(dataset.documents) == rows
    assert len(dataset.tokens) == len(dataset.windows(2)) == 0
    assert dataset.gather([]).ids.shape == (0, 0)


def test_indexing(dataset):
    for key in (0, 4, -1, -5, np.int32(3), np.uint64(3), np.array(3)):
        assert dataset[key].tolist() == ROWS[key]
    for key in (slice(None), slice(1, 3), slice(None, None, -2), slice(4, 99), slice(3, 1)):
        assert lists(dataset[key]) == ROWS[key]
    assert lists(dataset[[4, 0]]) == lists(dataset[np.array([-1, 0])]) == [ROWS[4], ROWS[0]]
    assert lists(reversed(dataset)) == ROWS[::-1]
    for key in (5, -6, 2**70, [0, 5], np.array([2**64 - 1], np.uint64)):
        with pytest.raises(IndexError):
            dataset[key]
    for key in (1.0, "a", None, [1.5], [True], [[1]], (0, 1)):
        with pytest.raises(TypeError):
            dataset[key]


def test_views_are_read_only(dataset):
    views = [dataset[0], dataset.tokens, dataset.sizes, dataset.documents[0], dataset.windows(2)[0]]
    for view in views:
        with pytest.raises(ValueError, match="read-only"):
            view[0] = 0
        with pytest.raises(ValueError, match="WRITEABLE"):
            view.setflags(write=True)


def test_views_are_no_copies(dataset):
    views = [dataset[0], dataset[:1][0], dataset.documents[0], dataset.windows(2)[0]]
    with Path("d.bin").open("r+b") as file:
        file.write(b"\x63\0")
    assert [view[0] for view in views] == [99] * 4


def test_a_view_keeps_the_mapping_and_no_longer():
    write_dataset("d", ROWS)
    view, sizes = tokmill.Dataset("d")[3], tokmill.Dataset("d").sizes
    for name in ("d.bin", "d.idx"):
        Path(name).unlink()
    gc.collect()
    assert (view.tolist(), sizes[3]) == (ROWS[3], 5)
    assert is_mapped("d.bin")
    del view, sizes
    assert not is_mapped("d.bin")


def test_opening_reads_nothing_ahead():
    count = 100_000_000
    write("d.bin", b"")
    write("d.idx", b"MMIDIDX\0\0" + struct.pack("<QBQ", 1, UINT16, count))
    os.truncate("d.idx", 26 + 12 * count)

    def resident_bytes():
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")

    open_dataset, before = tokmill.Dataset, resident_bytes()
    dataset = open_dataset("d")
    assert len(dataset) == len(dataset.sizes) == len(dataset.documents) == count
    assert resident_bytes() - before < 32 << 20


class Labelled(tokmill.Dataset):
    def __init__(self, label):
        super().__init__("d")
        self.label = label

    def __getitem__(self, key):
        return self.label, super().__getitem__(key).tolist()


def test_pickles_as_its_path(monkeypatch):
    write_dataset("d", [[7] * 10_000])
    dataset = tokmill.Dataset("d")
    pickles = [pickle.dumps(each) for each in (dataset, dataset.documents, dataset.windows(10_000))]
    labelled = Labelled("x")
    monkeypatch.chdir("/")
    for pickled in pickles:
        assert len(pickled) < 1000
        assert lists(pickle.loads(pickled)) == [[7] * 10_000]
    assert copy.deepcopy(labelled)[0] == ("x", [7] * 10_000)


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers(method):
    write_dataset("d", ROWS)
    dataset = tokmill.Dataset("d")
    with multiprocessing.get_context(method).Pool(2) as pool:
        work = pool.starmap_async(operator.getitem, [(dataset, i) for i in range(5)])
        assert lists(work.get(60)) == ROWS


def test_documents(dataset):
    if dataset.format == "megatron":
        assert lists(dataset.documents) == [[1, 2, 3, 4], [], [5, 6, 7, 8, 9, 10, 11]]
        assert dataset.document_starts.tolist() == STARTS["megatron"]
    else:
        assert lists(dataset.documents) == ROWS
        assert dataset.document_starts.tolist() == [0, 1, 2, 3, 4, 5]
    assert dataset.documents[-1][-1] == 11
    with pytest.raises(IndexError):
        dataset.documents[len(dataset.documents)]


def test_gather(dataset):
    ids, lengths = dataset.gather([0, 1, -1], pad_id=-100)
    assert ids.tolist() == [[1, 2, 3], [-100] * 3, [10, 11, -100]]
    assert (lengths.tolist(), ids.dtype, ids.flags.writeable) == ([3, 0, 2], np.int64, True)
    assert lists(dataset.gather(np.arange(5)[2:4], length=2)) == [[[4, 0], [5, 6]], [1, 2]]
    assert dataset.gather(range(2), length=0).ids.shape == (2, 0)
    with pytest.raises(IndexError):
        dataset.gather([5])
    with pytest.raises(tokmill.UsageError):
        dataset.gather([0], length=-1)
    with pytest.raises(MemoryError):
        dataset.gather([0], length=2**62)


def test_windows(dataset):
    assert lists(dataset.windows(4)) == [[1, 2, 3, 4], [5, 6, 7, 8]]
    assert lists(dataset.windows(6, step=5)) == [[1, 2, 3, 4, 5, 6], [6, 7, 8, 9, 10, 11]]
    assert [len(dataset.windows(length)) for length in (1, 11, 12)] == [11, 1, 0]
    window = dataset.windows(2, dtype=np.int64)[-1]
    assert (window.tolist(), window.dtype, window.flags.writeable) == ([9, 10], np.int64, True)
    with pytest.raises(tokmill.UsageError):
        dataset.windows(2, step=0)
    with pytest.raises(TypeError):
        dataset.windows(2.5)


@pytest.mark.parametrize("kind", STARTS)
def test_files_that_are_cut_short_or_missing(kind):
    data, index = build_dataset(ROWS, UINT16, STARTS[kind])
    for cut_data, cut_index in [(data[:-1], index), (data, index[:-1]), (data, b""), (b"", index)]:
        write("d.bin", cut_data)
        write("d.idx", cut_index)
        with pytest.raises(tokmill.Error, match=r"d\.idx"):
            tokmill.Dataset("d")
    with pytest.raises(tokmill.Error, match=r"absent\.idx"):
        tokmill.Dataset("absent")
    with pytest.raises(ValueError, match="null byte"):
        tokmill.Dataset("d.idx\0")


@pytest.mark.parametrize(
    ("at", "kind", "value"), [(34, "i", -1), (34, "i", 12), (54, "q", -2), (54, "q", 1)]
)
def test_a_damaged_entry_raises_when_read(at, kind, value):
    data, index = map(bytearray, build_dataset(ROWS, UINT16, STARTS["megatron"]))
    struct.pack_into(f"<{kind}", index, at, value)
    write("d.bin", data)
    write("d.idx", index)
    dataset = tokmill.Dataset("d")
    for read in (dataset.__getitem__, dataset.documents.__getitem__, lambda i: dataset.gather([i])):
        with pytest.raises(tokmill.Error, match="sequence 0 lies outside"):
            read(0)
    assert dataset[3].tolist() == ROWS[3]


def test_random_damage_never_crashes():
    rng = random.Random(0)
    for number in range(300):
        data, index = map(bytearray, build_dataset(ROWS, UINT16, rng.choice([*STARTS.values()])))
        index[rng.randrange(len(index))] = rng.choice([0, 1, 7, 127, 255])
        write(f"{number}.bin", data)
        write(f"{number}.idx", index)
        with suppress(tokmill.Error):
            dataset = tokmill.Dataset(str(number))
            lists([*dataset, *dataset.documents, *dataset.gather(range(len(dataset)))])


def test_a_flat_format_is_refused():
    write("in.txt", "a")
    tokmill.encode("in.txt", "bytes", "d", format="flat")
    with pytest.raises(tokmill.Error, match="megatron or fairseq"):
        tokmill.Dataset("d")
