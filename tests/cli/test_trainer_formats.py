"""The formats that are folders, read here without their own libraries."""

import gzip
import itertools
import json
import struct
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from chats import CHAT, many_chats, write_chats
from cli import error, folder_contents, jsonl, manifest, read_sequences, report, run, write
from toy_tokenizers import byte_level_bpe

FORMATS = ["hf", "parquet", "mds", "datatrove", "olmo"]
ENCODE = f"encode in.jsonl -t bytes {CHAT}"


def unpack(kind, data):
    return [value for (value,) in struct.iter_unpack(f"<{kind}", data)]


def read_table(folder):
    if not (folder / "state.json").exists():
        return pq.read_table(folder).to_pydict()
    files = json.loads((folder / "state.json").read_text())["_data_files"]
    streams = [pa.ipc.open_stream((folder / file["filename"]).read_bytes()) for file in files]
    return pa.concat_tables(stream.read_all() for stream in streams).to_pydict()


def rows_of_table(folder):
    table = read_table(folder)
    for ids, labels in itertools.zip_longest(table["input_ids"], table.get("labels", [])):
        assert labels is None or all(
            label in (i, -100) for i, label in zip(ids, labels, strict=True)
        )
        yield ids, labels and [int(label >= 0) for label in labels]


def rows_of_mds(folder):
    for shard in json.loads((folder / "index.json").read_text())["shards"]:
        data = (folder / shard["raw_data"]["basename"]).read_bytes()
        count, *offsets = unpack("I", data[: 4 * shard["samples"] + 8])
        assert (count, offsets[-1]) == (shard["samples"], shard["raw_data"]["bytes"])
        names = shard["column_names"]
        for start in offsets[:-1]:
            at, sample = start + 4 * len(names), {}
            for name, size in zip(names, unpack("I", data[start:at]), strict=True):
                items = data[at + 1 + 2 ** (data[at] % 4) : at + size]
                sample[name] = unpack("i" if name == "tokens" else "B", items)
                at += size
            yield sample["tokens"], sample.get("mask")


def rows_of_arrays(folder):
    for path in sorted([*folder.glob("*.ds"), *folder.glob("*.npy")]):
        if path.suffix == ".ds":
            mask = Path(f"{path}.loss")
            spans = itertools.pairwise([0, *unpack("Q", Path(f"{path}.index").read_bytes())])
        else:
            mask = path.with_suffix(".mask")
            lines = gzip.decompress(path.with_suffix(".csv.gz").read_bytes()).split()
            spans = [tuple(map(int, line.split(b","))) for line in lines]
        ids, bits = unpack("H", path.read_bytes()), mask.exists() and list(mask.read_bytes())
        yield from ((ids[a:b], bits[a:b] if bits else None) for a, b in spans)


def read_rows(name, folder="out"):
    readers = {"hf": rows_of_table, "parquet": rows_of_table, "mds": rows_of_mds}
    return list(readers.get(name, rows_of_arrays)(Path(folder)))


@pytest.mark.parametrize("name", FORMATS)
def test_encode_convert_and_shards_give_the_same_files(name):
    write_chats(many_chats(400))
    run(f"{ENCODE} -o native")
    options = f"--format {name} --max-tokens-per-file 30K"
    run(f"{ENCODE} -o out/ {options} -j 3")
    assert read_rows(name) == list(
        zip(read_sequences("native"), read_sequences("native.mask"), strict=True)
    )
    assert len(manifest()["outputs"]) > 3
    assert sorted(path.name for path in Path().glob("out*")) == ["out", "out.manifest.json"]
    assert report(f"{ENCODE} -o out {options}")["up_to_date"]
    run("verify out")

    run(f"convert native -o converted {options} -j 1")
    assert folder_contents("converted") == folder_contents("out")
    for index in range(2):
        run(f"{ENCODE} -o merged {options} --shard {index}/2")
    run("merge merged -o merged")
    assert folder_contents("merged") == folder_contents("out")
    assert manifest("merged") == manifest()


@pytest.mark.parametrize("name", FORMATS)
def test_plain_text_and_no_text(name):
    texts = ["a", "b" * 300, "c" * 300_000, "d"]
    write("in.jsonl", jsonl(texts))
    run(f"encode in.jsonl -t bytes -o out --format {name}")
    assert read_rows(name) == [(list(text.encode()), None) for text in texts]
    run(f"encode - -t bytes -o out --format {name} --force")
    assert read_rows(name) == []


@pytest.mark.parametrize("padding", ["", "--pad-id 0"])
def test_packed_rows(padding):
    write_chats(many_chats(50))
    run(f"{ENCODE} -o sft")
    run(f"pack sft -o packed --length 1K {padding}")
    run("convert packed -o out --format hf")
    table = read_table(Path("out"))
    assert table["input_ids"] == read_sequences("packed")
    for row, bounds in enumerate(read_sequences("packed.boundaries")):
        ends = list(itertools.accumulate(table["seq_lengths"][row]))
        assert ends == sorted({*bounds[1:], len(table["input_ids"][row])})
        assert table["attention_mask"][row] == [int(at < bounds[-1]) for at in range(ends[-1])]


def test_a_folder_loses_only_the_earlier_dataset():
    write("in.jsonl", jsonl(["a", "b"]))
    write("out/README.md", "mine")
    write("out/state.json", "theirs")
    command = "encode in.jsonl -t bytes -o out --format"
    assert "may be another program's" in error(f"{command} hf")
    run(f"{command} hf --max-tokens-per-file 1 --force")
    run(f"{command} parquet")
    assert sorted(folder_contents("out")) == ["README.md", "data-00000-of-00001.parquet"]
    for other in ("decode out", "shuffle out -o b", "convert out -o b --format npy"):
        assert "does not read" in error(other)
    write("out/data-00000-of-00001.parquet", "damaged")
    error("verify out")
    run(f"{command} megatron")
    assert folder_contents("out") == {"README.md": b"mine"}
    assert "is a file" in error("encode in.jsonl -t bytes -o in.jsonl --format mds", code=2)


def test_other_files_in_the_folder_are_guarded_and_named():
    write("in.jsonl", jsonl(["a"]))
    write("out/state.json", "theirs")
    write("out.checkpoint", '{"format_version": 1}')
    assert "may be another program's" in error("encode in.jsonl -t bytes -o out --format hf")
    write("other/old.parquet", "theirs")
    assert "other/old.parquet" in run("encode in.jsonl -t bytes -o other --format parquet").stderr


def test_damaged_ids_are_not_passed_on():
    run("encode - -t bytes -o source --dtype int32", stdin=b"abc")
    write("source.bin", bytes(12))
    assert "damaged" in error("convert source -o out --format hf")
    assert not list(Path().glob("out*"))


def test_large_vocabularies():
    write("large.json", byte_level_bpe(size=70_000))
    command = "encode - -t large.json -o out --eos-token '<pad>' --format"
    run(f"{command} llmc", stdin=b"a")
    data = Path("out.bin").read_bytes()
    assert unpack("I", data[:12] + data[1024:]) == [20240801, 7, 2, ord("a"), 69_999]
    run("verify out")
    run(f"{command} datatrove", stdin=b"a")
    assert unpack("I", next(Path("out").glob("*.ds")).read_bytes()) == [ord("a"), 69_999]
    assert next(Path("out").glob("*.metadata")).read_text().endswith("|4\n2\n2.00 T")
