"""A JSONL corpus in the forms that corpora are published in."""

import gzip
import shutil
import subprocess
from pathlib import Path

import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.parquet as pq  # type: ignore[import-untyped]

from benchmark.storage import cached, read_jsonl, say, version_of

ROW_GROUP_CHARACTERS = 100_000_000  # About what Hugging Face's datasets library writes.


def _zstd(source: Path, path: Path) -> None:
    subprocess.run(["zstd", "-qf", source, "-o", path], check=True)


def _gzip(source: Path, path: Path) -> None:
    with source.open("rb") as plain, gzip.open(path, "wb", compresslevel=6) as file:
        shutil.copyfileobj(plain, file)


def _parquet(source: Path, path: Path) -> None:
    """With pyarrow's defaults, Snappy among them."""
    schema = pa.schema({"text": pa.string()})
    with pq.ParquetWriter(path, schema) as writer:
        texts: list[str] = []
        size = 0
        for text in read_jsonl(source):
            if size >= ROW_GROUP_CHARACTERS:
                writer.write_table(pa.table([texts], schema=schema))
                texts, size = [], 0
            texts.append(text)
            size += len(text)
        writer.write_table(pa.table([texts], schema=schema))


FORMATS = {
    "zstd": (".jsonl.zst", _zstd),
    "gzip": (".jsonl.gz", _gzip),
    "Parquet": (".parquet", _parquet),
}


def packed(source: Path, name: str) -> Path:
    suffix, convert = FORMATS[name]

    def make(path: Path) -> None:
        say(f"writing {source.name} as {name}")
        convert(source, path)

    return cached(f"corpora/{source.stem}-{version_of(source)}{suffix}", make)
