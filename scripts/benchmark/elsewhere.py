"""Suites on inputs that are remote, or that change."""

import gzip
import json
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.parquet as pq  # type: ignore[import-untyped]

from benchmark import formats
from benchmark.plan import Plan, Row, cost, ratio
from benchmark.runner import Measurement, ToolError
from benchmark.slow_bucket import serving
from benchmark.transforms import DatasetRunner

UPDATED_FILES = 40


class UpdateRunner(DatasetRunner):
    def update(self, changed: Path, *arguments: str | Path) -> Measurement:
        """Adds a record to the file, and updates the dataset `updated`."""
        with changed.open("ab") as file:
            file.write(gzip.compress(b'{"text": "One more."}\n'))
        return self.replace("updated", *arguments, "--update")

    def replace(self, name: str, *arguments: str | Path) -> Measurement:
        """Encodes over the earlier dataset, so freeing that is part of the job."""
        output = ("-o", self.scratch / name, "--quiet", "-j", str(self.threads))
        return self._run(self.program, "encode", *arguments, *output)[0]

    def require_same(self, a: str, b: str) -> None:
        manifests = (self.scratch / f"{name}.manifest.json" for name in (a, b))
        first, second = (json.loads(path.read_bytes())["outputs"] for path in manifests)
        if first != second:
            raise ToolError(f"the datasets {a} and {b} differ")


def _with_unwanted_column(narrow: Path, wide: Path) -> Path:
    source = pq.ParquetFile(narrow)
    schema = source.schema_arrow.append(pa.field("html", pa.string()))
    with pq.ParquetWriter(wide, schema) as writer:
        for group in map(source.read_row_group, range(source.num_row_groups)):
            writer.write_table(group.append_column("html", group["text"]))
    return wide


def _size_of(path: Path) -> int:
    return sum(file.stat().st_size for file in (path.iterdir() if path.is_dir() else [path]))


def remote(plan: Plan, tokenizer: Path) -> Iterator[Row]:
    """From S3 with 50 ms for each request. Targets: 1.5 times, 384 MiB, 1.2 times the bytes."""
    ours = UpdateRunner(plan.runner.scratch, plan.runner.threads, plan.runner.runs)
    for label, path in plan.corpora():
        narrow = formats.packed(path, "Parquet")
        wide = _with_unwanted_column(narrow, ours.scratch / "wide.parquet")
        forms = {
            "JSONL": path,
            "zstd": formats.packed(path, "zstd"),
            "gzip files": formats.in_files(path, "gzip"),
            "Parquet files": formats.in_files(path, "Parquet"),
            "Parquet, half unwanted": wide,
        }
        for form, source in forms.items():
            encode = partial(ours.command, "encode", "-t", tokenizer)
            with serving(source.parent) as bucket:
                far = partial(encode, f"s3://bucket/{source.name}", into="far")
                there, here = ours.compare([far, partial(encode, source, into="near")])
            ours.require_same("far", "near")
            wanted = _size_of(narrow if source == wide else source) * (ours.runs + 1)
            yield {
                "corpus": label,
                "form": form,
                **cost(there),
                "times as long": ratio(there, here),
                "fetched / wanted": f"{sum(bucket.sent) / wanted:.2f}",
            }
        ours.clear("far", "near", "wide")


def update(plan: Plan, tokenizer: Path) -> Iterator[Row]:
    """--update with one of 40 gzip files changed. Target: 30% of a full run's CPU time."""
    ours = UpdateRunner(plan.runner.scratch, plan.runner.threads, plan.runner.runs)
    for label, path in plan.corpora():
        folder = ours.scratch / "files"
        folder.mkdir()
        parts = sorted(formats.in_files(path, "gzip").iterdir())
        for number, part in enumerate(parts):
            with (folder / f"{number * UPDATED_FILES // len(parts):02}.jsonl.gz").open(
                "ab"
            ) as file:
                file.write(part.read_bytes())
        files = sorted(folder.iterdir())
        changed = files[len(files) // 2]
        for compare in ("times", "content"):
            job = (folder, "-t", tokenizer, "--compare", compare)
            rebuild = partial(ours.replace, "result", *job, "--force")
            some, whole = ours.compare([partial(ours.update, changed, *job), rebuild])
            ours.require_same("updated", "result")
            share = f"{some.cpu_seconds / whole.cpu_seconds:.0%}"
            yield {"corpus": label, "--compare": compare, **cost(some), "CPU": share}
        shutil.rmtree(folder)
        ours.clear("updated", "result")
