"""Runs one tool once, or several in turn, and measures time and peak memory."""

import filecmp
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from benchmark.dataset import read_header


class ToolError(Exception):
    """A tool failed, or tokmill gave the wrong ids."""


class PeerError(ToolError):
    """Another library failed, most often as it lacks this kind of tokenizer."""


@dataclass(frozen=True)
class Measurement:
    seconds: float
    peak_mib: float


Job = Callable[[], Measurement]


@dataclass(frozen=True)
class Runner:
    scratch: Path  # On tmpfs, so that no disk is measured.
    threads: int
    runs: int

    def _run(self, *command: str | Path) -> tuple[Measurement, str]:
        # GNU time stands between, as a direct child's peak would start at this interpreter's size.
        report = self.scratch / "peak"
        start = time.perf_counter()
        result = subprocess.run(
            ["time", "--format=%M", f"--output={report}", *command],
            env=os.environ | {"RAYON_NUM_THREADS": str(self.threads)},
            capture_output=True,
            text=True,
        )
        seconds = time.perf_counter() - start
        if result.returncode:
            raise ToolError(f"{shlex.join(map(str, command))} failed:\n{result.stderr.strip()}")
        return Measurement(seconds, int(report.read_text()) / 1024), result.stdout

    def _fresh(self, name: str) -> Path:
        """An output path with its earlier files gone, since freeing them is no part of the job."""
        for file in self.scratch.glob(f"{name}*"):
            if file.is_dir():
                shutil.rmtree(file)
            else:
                file.unlink()
        return self.scratch / name

    def tokmill(self, tokenizer: Path, corpus: Path, *options: str) -> Measurement:
        # gigatoken cannot add a template's tokens, so no tool does.
        options += ("--no-template", "--quiet", "-j", str(self.threads))
        paths = (corpus, "-t", tokenizer, "-o", self._fresh("tokmill"))
        return self._run(os.environ["TOKMILL"], "encode", *paths, *options)[0]

    def peer(self, library: str, tokenizer: Path, corpus: Path, scale: float = 1) -> Measurement:
        """Writes the id type of tokmill's last run. `scale` multiplies all but the load time."""
        dtype, _, _ = read_header(self.scratch / "tokmill")
        arguments = (library, tokenizer, corpus, self._fresh("peer"), dtype)
        try:
            measurement, output = self._run(sys.executable, "-m", "benchmark.peer", *arguments)
        except ToolError as error:
            raise PeerError(*error.args) from None
        load, encode = map(float, output.split())
        return replace(measurement, seconds=load + scale * encode)

    def tokmill_fairseq(self, text: Path, *options: str | Path) -> Measurement:
        options += ("--only-source", "--quiet", "--workers", str(self.threads))
        paths = ("--trainpref", text, "--destdir", self._fresh("tokmill"))
        return self._run(os.environ["TOKMILL"], "fairseq-preprocess", *paths, *options)[0]

    def fairseq(self, text: Path, vocabulary: Sequence[Path], scale: float) -> Measurement:
        """With the two files of a `vocabulary`, the RoBERTa recipe. The peak is one process's."""
        peer = (os.environ["FAIRSEQ_PYTHON"], "-m", "benchmark.fairseq_peer")
        arguments = (text, self._fresh("peer"), str(self.threads))
        measurement, output = self._run(*peer, *arguments, *vocabulary)
        return replace(measurement, seconds=scale * float(output.split()[-1]))

    def same_folders(self) -> bool:
        """Whether the last runs of tokmill_fairseq and fairseq wrote the same, logs aside."""
        ours, theirs = (
            {f.name: f.read_bytes() for f in (self.scratch / tool).iterdir() if f.suffix != ".log"}
            for tool in ("tokmill", "peer")
        )
        return ours == theirs

    def dd(self, corpus: Path) -> Measurement:
        return self._run("dd", f"if={corpus}", f"of={self._fresh('peer')}", "bs=1M")[0]

    def same_ids(self, tokenizer: Path, corpus: Path, library: str, its_file: Path) -> bool:
        self.tokmill(tokenizer, corpus)
        self.peer(library, its_file, corpus)
        filecmp.clear_cache()
        return filecmp.cmp(self.scratch / "tokmill.bin", self.scratch / "peer", shallow=False)

    def compare(self, jobs: Sequence[Job], warm: Container[Job] = ()) -> list[Measurement]:
        """Median time and highest peak. The jobs alternate, so that drift hits them alike.

        Each first runs once untimed, since first touch of memory is slow in a virtual machine,
        unless it is among the `warm`, which have just run to have their output checked.
        """
        for job in jobs:
            if job not in warm:
                job()
        rounds = [[job() for job in jobs] for _ in range(self.runs)]
        return [
            Measurement(statistics.median(m.seconds for m in runs), max(m.peak_mib for m in runs))
            for runs in zip(*rounds, strict=True)
        ]
