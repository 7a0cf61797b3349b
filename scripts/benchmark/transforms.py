"""Measures the commands that take a dataset."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmark import inputs
from benchmark.runner import Measurement, Runner
from benchmark.storage import write_text

TARGET = 1.5  # Times as long as cp.
PARTS = 10
MOST_LINES = 1_000_000  # In a part.
# Small enough that shuffle and pack spill at both sizes.
MEMORY = "16M"
COMMANDS = {
    "verify": (),
    "merge": (),
    "convert": ("--dtype", "int32"),
    "shuffle": (),
    "split": ("--ratios", "train=0.99,valid=0.01"),
    "pack": ("--length", "2048"),
}


class DatasetRunner(Runner):
    def command(self, name: str, *arguments: str | Path, into: str = "result") -> Measurement:
        output = () if name == "verify" else ("-o", self._fresh(into))
        options = ("--quiet", "-j", str(self.threads))
        return self._run(self.program, name, *arguments, *output, *options)[0]

    def decode(self, prefix: Path, *options: str) -> Measurement:
        command: list[str | Path] = [
            self.program,
            "decode",
            prefix,
            "-j",
            str(self.threads),
            *options,
        ]
        return self._run("sh", "-c", 'exec "$@" > "$0"', self._fresh("result"), *command)[0]

    def cp(self, prefixes: list[Path]) -> Measurement:
        folder = self._fresh("result")
        folder.mkdir()
        files = (f"{prefix}.{suffix}" for prefix in prefixes for suffix in ("bin", "idx"))
        return self._run("cp", "--reflink=never", *files, folder)[0]

    def measure(self, tokenizer: Path, text: Path) -> Iterator[dict[str, str]]:
        """The dataset of `text` is 1x, and ten of them merged are 10x."""
        parts = [self.scratch / f"part{number}" for number in range(PARTS)]
        self.command("encode", text, "-t", tokenizer, into=parts[0].name)
        for part in parts[1:]:
            self.command("convert", parts[0], into=part.name)
        whole = self.scratch / "whole"
        self.command("merge", *parts, into=whole.name)
        size = sum(file.stat().st_size for file in self.scratch.glob("whole.*"))

        for name, options in COMMANDS.items():
            run = partial(self.command, name, *options, "--memory", MEMORY)
            sources = parts if name == "merge" else [whole]
            small = run(parts[0])
            if name in ("merge", "verify"):
                large, copy = self.compare([partial(run, *sources), partial(self.cp, sources)])
                ratio = large.seconds / copy.seconds
                versus = f"{ratio:.2f}" + (f", over {TARGET}" if ratio > TARGET else "")
            else:
                large, versus = run(*sources), ""
            yield {
                "command": name,
                "MB at 10x": f"{size / inputs.MB:,.0f}",
                "seconds": f"{large.seconds:.3f}",
                "time relative to cp": versus,
                "peak MiB at 1x": f"{small.peak_mib:,.0f}",
                "peak MiB at 10x": f"{large.peak_mib:,.0f}",
            }
        self.clear("part", "whole", "result")

    def clear(self, *names: str) -> None:
        for name in names:
            self._fresh(name)


def rows(runner: Runner, tokenizer: Path, corpus: Path) -> Iterator[dict[str, str]]:
    """Long documents are mostly ids, and short lines are mostly index."""
    ours = DatasetRunner(runner.scratch, runner.threads, runner.runs)
    size = corpus.stat().st_size // PARTS
    lines = runner.scratch / "short-lines.txt"
    write_text(lines, (f"w{number:x}\n" for number in range(min(size // 8, MOST_LINES))))
    texts = {corpus.stem: inputs.head(corpus, size, runner.scratch), "short lines": lines}
    for label, text in texts.items():
        for row in ours.measure(tokenizer, text):
            yield {"input": label} | row
        text.unlink()


def whole_rows(runner: Runner, tokenizer: Path, corpus: Path) -> Iterator[dict[str, str]]:
    """Each command on the dataset of the whole corpus, with its default memory."""
    ours = DatasetRunner(runner.scratch, runner.threads, runner.runs)
    whole = runner.scratch / "whole"
    encode = partial(ours.command, "encode", corpus, "-t", tokenizer)
    encode(into=whole.name)
    jobs = {
        name: partial(ours.command, name, whole, *options) for name, options in COMMANDS.items()
    }
    jobs["decode"] = partial(ours.decode, whole)
    jobs["decode --jsonl"] = partial(ours.decode, whole, "--jsonl")
    copied, encoded, *results = ours.compare([partial(ours.cp, [whole]), encode, *jobs.values()])
    for name, result in zip(jobs, results, strict=True):
        label, other = ("encode", encoded) if name.startswith("decode") else ("cp", copied)
        yield {
            "job": name,
            "seconds": f"{result.seconds:.3f}",
            "peak MiB": f"{result.peak_mib:,.0f}",
            "against": label,
            "times as long": f"{result.seconds / other.seconds:.2f}",
        }
    ours.clear("whole", "result")
