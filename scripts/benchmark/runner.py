"""Runs one tool once, or several in turn, and measures time and peak memory."""

import filecmp
import json
import os
import resource
import shlex
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from benchmark.dataset import read_header

# Half of the memory, so that a greedy rival fails by itself and leaves room for the outputs.
RIVAL_BYTES = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2
CAPPED = ("prlimit", f"--data={RIVAL_BYTES}")


class ToolError(Exception):
    """A tool failed, or tokmill gave the wrong ids."""


class PeerError(ToolError):
    """Another library failed, most often as it lacks this kind of tokenizer."""


@dataclass(frozen=True)
class Measurement:
    seconds: float
    peak_mib: float
    cpu_seconds: float  # User and system, of all threads.


Job = Callable[[], Measurement]


def summarize(runs: Sequence[Measurement]) -> Measurement:
    """Median times and highest peak."""
    return Measurement(
        statistics.median(run.seconds for run in runs),
        max(run.peak_mib for run in runs),
        statistics.median(run.cpu_seconds for run in runs),
    )


def _children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@dataclass(frozen=True)
class Runner:
    scratch: Path  # On tmpfs, so that no disk is measured.
    threads: int
    runs: int
    program: str = field(default_factory=lambda: os.environ["TOKMILL"])

    def _environment(self) -> dict[str, str]:
        return os.environ | {
            "RAYON_NUM_THREADS": str(self.threads),
            "TOKMILL_CACHE_DIR": str(self.scratch / "compiled"),
        }

    def _run(self, *command: str | Path) -> tuple[Measurement, str]:
        # GNU time stands between, as a direct child's peak would start at this interpreter's size.
        report = self.scratch / "peak"
        start, cpu_start = time.perf_counter(), _children_cpu_seconds()
        result = subprocess.run(
            ["time", "--format=%M", f"--output={report}", *command],
            env=self._environment(),
            capture_output=True,
            text=True,
        )
        seconds, cpu_seconds = time.perf_counter() - start, _children_cpu_seconds() - cpu_start
        if result.returncode:
            raise ToolError(f"{shlex.join(map(str, command))} failed:\n{result.stderr.strip()}")
        return Measurement(seconds, int(report.read_text()) / 1024, cpu_seconds), result.stdout

    def _run_peer(self, module: str, *arguments: str | Path) -> tuple[Measurement, str]:
        try:
            return self._run(*CAPPED, sys.executable, "-m", f"benchmark.{module}", *arguments)
        except ToolError as error:
            raise PeerError(*error.args) from None

    def _fresh(self, name: str) -> Path:
        """An output path with its earlier files gone, since freeing them is no part of the job."""
        for file in self.scratch.glob(f"{name}*"):
            if file.is_dir():
                shutil.rmtree(file)
            else:
                file.unlink()
        return self.scratch / name

    def encode_command(self, tokenizer: Path, corpus: Path, *options: str) -> list[str | Path]:
        """Also clears the way for its output."""
        # gigatoken cannot add a template's tokens, so no tool does.
        options += ("--no-template", "--quiet", "-j", str(self.threads))
        paths = (corpus, "-t", tokenizer, "-o", self._fresh("tokmill"))
        return [self.program, "encode", *paths, *options]

    def tokmill(self, tokenizer: Path, corpus: Path, *options: str) -> Measurement:
        return self._run(*self.encode_command(tokenizer, corpus, *options))[0]

    def tokmill_briefly(self, tokenizer: Path, corpus: Path) -> Measurement:
        """For runs of milliseconds, to which GNU time and pipes would add much. Gives no peak."""
        command = list(map(str, self.encode_command(tokenizer, corpus)))
        environment = self._environment()
        start = time.perf_counter()
        _, status, usage = os.wait4(os.posix_spawnp(self.program, command, environment), 0)
        seconds = time.perf_counter() - start
        if status:
            raise ToolError(f"{shlex.join(command)} failed")
        return Measurement(seconds, 0, usage.ru_utime + usage.ru_stime)

    def forget_compiled(self) -> None:
        """Makes tokmill's next run the first with its tokenizer."""
        self._fresh("compiled")

    def report(self, tokenizer: Path, corpus: Path) -> dict[str, Any]:
        """What one run of encode says of itself."""
        return dict(json.loads(self._run(*self.encode_command(tokenizer, corpus, "--json"))[1]))

    def shard(self, tokenizer: Path, corpus: Path, index: int, count: int) -> dict[str, Any]:
        options = ("--shard", f"{index}/{count}", "--no-template", "--json", "--force")
        command = (self.program, "encode", corpus, "-t", tokenizer, "-o", self.scratch / "shard")
        return dict(json.loads(self._run(*command, *options)[1]))

    def merge_shards(self) -> object:
        """Gives the checksums of the merged dataset."""
        self._run(self.program, "merge", self.scratch / "shard", "-o", self._fresh("tokmill"))
        self._fresh("shard")
        return self.checksums()

    def peer(
        self, library: str, tokenizer: Path, corpus: Path, scale: float = 1, with_load: bool = True
    ) -> Measurement:
        """Writes the id type of tokmill's last run. `scale` multiplies all but the load time."""
        dtype, _, _ = read_header(self.scratch / "tokmill")
        arguments = (library, tokenizer, corpus, self._fresh("peer"), dtype)
        measurement, output = self._run_peer("peer", *arguments)
        load, encode = map(float, output.split())
        return replace(measurement, seconds=(load if with_load else 0) + scale * encode)

    def encoding_alone(
        self, rival: str, tokenizer: Path, corpus: Path, write: bool = False
    ) -> Measurement:
        """With `write`, the ids are kept for same_outputs, off the clock."""
        arguments: list[str | Path] = [rival, tokenizer, corpus]
        if write:
            arguments += [self._fresh("peer"), read_header(self.scratch / "tokmill")[0]]
        measurement, output = self._run_peer("encoding_peer", *arguments)
        return replace(measurement, seconds=float(output))

    def tokmill_fairseq(self, text: Path, *options: str | Path) -> Measurement:
        options += ("--only-source", "--quiet", "--workers", str(self.threads))
        paths = ("--trainpref", text, "--destdir", self._fresh("tokmill"))
        return self._run(self.program, "fairseq-preprocess", *paths, *options)[0]

    def fairseq(self, text: Path, vocabulary: Sequence[Path], scale: float) -> Measurement:
        """With the two files of a `vocabulary`, the RoBERTa recipe. The peak is one process's."""
        peer = (*CAPPED, os.environ["FAIRSEQ_PYTHON"], "-m", "benchmark.fairseq_peer")
        arguments = (text, self._fresh("peer"), str(self.threads))
        measurement, output = self._run(*peer, *arguments, *vocabulary)
        return replace(measurement, seconds=scale * float(output.split()[-1]))

    def chat_peer(
        self, model: Path, template: Path, records: Path, scale: float
    ) -> tuple[Measurement, object]:
        """One run of apply_chat_template, without loading, and its ids."""
        python, output = os.environ["TRANSFORMERS_PYTHON"], self._fresh("peer")
        command = (*CAPPED, python, "-m", "benchmark.chat_peer", model, template, records, output)
        measurement, seconds = self._run(*command)
        return replace(measurement, seconds=scale * float(seconds)), json.loads(output.read_bytes())

    def same_folders(self) -> bool:
        """Whether the last runs of tokmill_fairseq and fairseq wrote the same, logs aside."""
        ours, theirs = (
            {f.name: f.read_bytes() for f in (self.scratch / tool).iterdir() if f.suffix != ".log"}
            for tool in ("tokmill", "peer")
        )
        return ours == theirs

    def tokmill_learn(self, command: str, corpus: Path, *options: str) -> Measurement:
        """Runs vocab, phrases or train, into the file `learned`."""
        self.learned.unlink(missing_ok=True)
        options += ("--quiet", "-j", str(self.threads))
        return self._run(self.program, command, corpus, "-o", self.learned, *options)[0]

    @property
    def learned(self) -> Path:
        return self.scratch / "learned"

    def learning_peer(self, command: str, corpus: Path, *options: str) -> Measurement:
        arguments = (command, corpus, self._fresh("peer"))
        measurement, output = self._run_peer("learning_peer", *arguments, *options)
        return replace(measurement, seconds=float(output))

    def same_learned(self, command: str) -> bool:
        """Whether the last runs of tokmill_learn and learning_peer agree exactly."""
        theirs: object = json.loads((self.scratch / "peer").read_bytes())
        text = self.learned.read_text(encoding="utf-8")
        if command == "train":
            return bool(json.loads(text)["model"] == theirs)
        return {row[0]: float(row[1]) for row in map(str.split, text.splitlines())} == theirs

    def dd_command(self, corpus: Path) -> list[str | Path]:
        return ["dd", f"if={corpus}", f"of={self._fresh('peer')}", "bs=1M"]

    def dd(self, corpus: Path) -> Measurement:
        return self._run(*self.dd_command(corpus))[0]

    def perf(self, *arguments: str | Path) -> str:
        return self._run("perf", *arguments)[1]

    def decompress(self, packed: Path) -> Measurement:
        """Unpacks a file from benchmark.formats on one thread, and keeps nothing."""
        if packed.suffix != ".parquet":
            return self._run({".zst": "zstd", ".gz": "igzip"}[packed.suffix], "-t", packed)[0]
        measurement, output = self._run(sys.executable, "-m", "benchmark.parquet_peer", packed)
        return replace(measurement, cpu_seconds=float(output))

    def checksums(self) -> object:
        """Those of the files that tokmill's last run wrote."""
        return json.loads((self.scratch / "tokmill.manifest.json").read_bytes())["outputs"]

    def same_ids(self, tokenizer: Path, corpus: Path, library: str, its_file: Path) -> bool:
        self.tokmill(tokenizer, corpus)
        self.peer(library, its_file, corpus)
        return self.same_outputs()

    def same_outputs(self) -> bool:
        """Whether the last runs of tokmill and peer wrote the same ids."""
        filecmp.clear_cache()
        return filecmp.cmp(self.scratch / "tokmill.bin", self.scratch / "peer", shallow=False)

    def compare(self, jobs: Sequence[Job], warm: Container[Job] = ()) -> list[Measurement]:
        """A summary of each job's runs. The jobs alternate, so that drift hits them alike.

        Each first runs once untimed, since first touch of memory is slow in a virtual machine,
        unless it is among the `warm`, which have just run to have their output checked.
        """
        for job in jobs:
            if job not in warm:
                job()
        rounds = [[job() for job in jobs] for _ in range(self.runs)]
        return [summarize(runs) for runs in zip(*rounds, strict=True)]

    def pairs(self, first: Job, second: Job) -> list[tuple[Measurement, Measurement]]:
        """Back-to-back runs of two jobs, which take turns to lead, after one of each to warm up."""
        pairs = []
        for number in range(self.runs + 1):
            results = {job: job() for job in ((first, second) if number % 2 else (second, first))}
            pairs.append((results[first], results[second]))
        return pairs[1:]
