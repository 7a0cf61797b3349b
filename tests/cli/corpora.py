"""A folder with every kind of input, for what must not depend on where that is."""

import bz2
import gzip
import io
import lzma
import tarfile

import pyarrow as pa
import pyarrow.feather

from cli import csv_rows, json_array, jsonl, parquet, write, zstd
from curating import stories

ODD_NAMES = ["a b+c", "ü%41#?&=", "x[1]*", "<&>'\"", "-a", "a.b/c", "a/b", "a-b/c", "~", "日本/語"]


def arrow_stream(texts):
    file = io.BytesIO()
    with pa.ipc.new_stream(file, pa.schema([("text", pa.string())])) as writer:
        writer.write_table(pa.table({"text": texts}), max_chunksize=50)
    return file.getvalue()


def feather(texts):
    file = io.BytesIO()
    pyarrow.feather.write_feather(pa.table({"n": range(len(texts)), "text": texts}), file)
    return file.getvalue()


def archive(texts):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w:gz") as tar:
        member = tarfile.TarInfo("in/a.jsonl")
        member.size = len(jsonl(texts))
        tar.addfile(member, io.BytesIO(jsonl(texts)))
    return file.getvalue()


def in_frames(texts):
    data = jsonl(texts)
    return b"".join(zstd(data[at : at + 30_000]) for at in range(0, len(data), 30_000))


KINDS = {
    "txt": lambda texts: "\n".join(texts).encode(),
    "jsonl": jsonl,
    "json": json_array,
    "csv": lambda texts: csv_rows([["text"], *([text] for text in texts)]),
    "parquet": lambda texts: parquet({"text": texts, "n": range(len(texts))}, row_group_size=40),
    "arrow": arrow_stream,
    "feather": feather,
    "jsonl.gz": lambda texts: gzip.compress(jsonl(texts)),
    "jsonl.bz2": lambda texts: bz2.compress(jsonl(texts)),
    "jsonl.xz": lambda texts: lzma.compress(jsonl(texts)),
    "jsonl.lz4": lambda texts: pa.compress(jsonl(texts), "lz4", asbytes=True),
    "jsonl.zst": lambda texts: zstd(jsonl(texts)),
    "frames.jsonl.zst": in_frames,
    "tar.gz": archive,
}


def write_every_kind(folder, small_files=0):
    for seed, (extension, make) in enumerate(KINDS.items()):
        write(f"{folder}/kinds/part.{extension}", make(stories(300, seed)))
    for name in [*ODD_NAMES, ".hidden", ".git/config", *(f"many/{n}" for n in range(small_files))]:
        write(f"{folder}/{name}.jsonl", jsonl([name]))
    write(f"{folder}/empty.jsonl", "")
    write(f"{folder}/README.md", "About the data.")
