"""A JSONL corpus in the forms that corpora are published in."""

import gzip
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.parquet as pq  # type: ignore[import-untyped]

from benchmark.storage import cached, read_jsonl, say, version_of

FILES = 128
FRAME_BYTES = 4 << 20
ROW_GROUP_CHARACTERS = 100_000_000  # About what Hugging Face's datasets library writes.


def _zstd(source: Path, path: Path) -> None:
    subprocess.run(["zstd", "-qf", source, "-o", path], check=True)


def _zstd_frames(source: Path, path: Path) -> None:
    with source.open("rb") as plain, path.open("wb") as file:
        while text := plain.read(FRAME_BYTES):
            file.write(pa.compress(text, "zstd"))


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
    "zstd frames": (".frames.jsonl.zst", _zstd_frames),
    "gzip": (".jsonl.gz", _gzip),
    "Parquet": (".parquet", _parquet),
}


def packed(source: Path, name: str) -> Path:
    suffix, convert = FORMATS[name]

    def make(path: Path) -> None:
        say(f"writing {source.name} as {name}")
        convert(source, path)

    return cached(f"corpora/{source.stem}-{version_of(source)}{suffix}", make)


def _parts(source: Path) -> Iterator[bytes]:
    """Whole lines, of about the same size."""
    size = source.stat().st_size
    with source.open("rb") as file:
        for number in range(1, FILES + 1):
            if (wanted := size * number // FILES - file.tell()) > 0:
                yield file.read(wanted) + file.readline()


def in_files(source: Path, name: str) -> Path:
    """A folder with the corpus as up to FILES files in that form."""
    suffix, convert = FORMATS[name]

    def make(folder: Path) -> None:
        say(f"writing {source.name} as {name} files")
        folder.mkdir(exist_ok=True)
        with tempfile.NamedTemporaryFile() as part:
            for number, text in enumerate(_parts(source)):
                Path(part.name).write_bytes(text)
                convert(Path(part.name), folder / f"{number:03}{suffix}")

    return cached(f"corpora/{source.stem}-{version_of(source)}-files{suffix}", make)
