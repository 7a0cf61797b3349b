"""Runs the binary named by TOKMILL on texts, and reads back what it wrote."""

import json
import os
import shlex
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmark.catalog import TokenizerFile
from benchmark.storage import write_jsonl, write_text

TIMEOUT_SECONDS = 300


class TokmillError(Exception):
    pass


def run(*arguments: str | Path, cwd: Path | None = None) -> bytes:
    command = [str(Path(os.environ["TOKMILL"]).absolute()), *map(str, arguments), "--quiet"]
    result = subprocess.run(command, cwd=cwd, capture_output=True, timeout=TIMEOUT_SECONDS)
    if result.returncode:
        message = result.stderr.decode(errors="replace")
        raise TokmillError(f"exit status {result.returncode} of {shlex.join(command)}\n{message}")
    return result.stdout


@contextmanager
def encoded(
    tokenizer: TokenizerFile, texts: list[str], *options: str, as_files: bool = False
) -> Iterator[Path]:
    """The prefix of a temporary dataset with a document for each text."""
    with tempfile.TemporaryDirectory(prefix="tokmill-parity-") as folder:
        prefix = Path(folder, "dataset")
        if as_files:
            inputs = [Path(folder, f"{number}.txt") for number in range(len(texts))]
            for path, text in zip(inputs, texts, strict=True):
                write_text(path, [text])
            options += ("--input-format", "text", "--doc", "file")
        else:
            inputs = [Path(folder, "texts.jsonl")]
            write_jsonl(inputs[0], texts)
        run("encode", *inputs, *tokenizer.options, "-o", prefix, "--keep-empty", *options)
        yield prefix


def decode(tokenizer: TokenizerFile, prefix: Path) -> list[str]:
    lines = run("decode", prefix, *tokenizer.options, "--jsonl").splitlines()
    return [json.loads(line)["text"] for line in lines]
