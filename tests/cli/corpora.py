"""A folder with every kind of input, for what must not depend on where that is."""

import bz2
import gzip
import io
import lzma

import pyarrow as pa
import pyarrow.feather

from cli import csv_rows, json_array, jsonl, parquet, write, zstd
from containers import arrow_stream, lz4, tar
from curating import stories

ODD_NAMES = ["a b+c", "ü%41#?&=", "x[1]*", "<&>'\"", "-a", "a.b/c", "a/b", "a-b/c", "~", "日本/語"]


def feather(texts):
    file = io.BytesIO()
    pyarrow.feather.write_feather(pa.table({"n": range(len(texts)), "text": texts}), file)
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
    "arrow": lambda texts: arrow_stream({"text": texts}, 50),
    "feather": feather,
    "jsonl.gz": lambda texts: gzip.compress(jsonl(texts)),
    "jsonl.bz2": lambda texts: bz2.compress(jsonl(texts)),
    "jsonl.xz": lambda texts: lzma.compress(jsonl(texts)),
    "jsonl.lz4": lambda texts: lz4(jsonl(texts)),
    "jsonl.zst": lambda texts: zstd(jsonl(texts)),
    "frames.jsonl.zst": in_frames,
    "tar.gz": lambda texts: gzip.compress(tar({"in/a.jsonl": jsonl(texts)})),
}


def write_every_kind(folder, small_files=0):
    for seed, (extension, make) in enumerate(KINDS.items()):
        write(f"{folder}/kinds/part.{extension}", make(stories(300, seed)))
    for name in [*ODD_NAMES, ".hidden", ".git/config", *(f"many/{n}" for n in range(small_files))]:
        write(f"{folder}/{name}.jsonl", jsonl([name]))
    write(f"{folder}/empty.jsonl", "")
    write(f"{folder}/README.md", "About the data.")
