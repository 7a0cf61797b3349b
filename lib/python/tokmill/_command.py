"""The main job. It runs in the program itself, so its options and messages are the command's."""

import json
import os
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, TypedDict

from tokmill.__main__ import PROGRAM
from tokmill._errors import Error, UsageError

AnyPath = str | os.PathLike[str]
WARNING, ERROR = "tokmill: warning: ", "tokmill: error: "


class Options(TypedDict, total=False):
    """The command's long options, with underscores for dashes."""

    format: Literal["megatron", "fairseq", "flat", "npy", "llmc"]
    dtype: Literal["auto", "uint16", "int32", "uint32"]
    max_tokens_per_file: int | None
    offsets: bool
    shard: str | None
    force: bool
    pattern: str | None
    append_eos: bool
    eos_token: str | None
    bos_token: str | None
    no_template: bool
    special_tokens: Literal["match", "text", "error"]
    max_length: int | None
    stride: int
    files_from: AnyPath | None
    include: str | list[str] | None
    input_format: Literal["auto", "text", "jsonl", "json", "csv", "tsv", "parquet"]
    encoding: str | None
    key: str
    delimiter: str | None
    header_line: int | None
    no_quotes: bool
    doc: Literal["line", "paragraph", "file"]
    doc_separator: str | None
    keep_empty: bool
    on_error: Literal["fail", "skip", "replace"]
    max_record: int | str
    shard_size: int | str
    checkpoint_every: float | None
    no_checkpoint: bool
    threads: int | None


if sys.version_info >= (3, 11):
    from typing import Unpack
else:
    from typing_extensions import Unpack


def _arguments(name: str, value: object) -> list[str]:
    flag = "--" + name.replace("_", "-")
    if isinstance(value, bool) or value is None:
        return [flag] if value else []
    if isinstance(value, list | tuple):
        return [argument for item in value for argument in _arguments(name, item)]
    text = os.fsdecode(value) if isinstance(value, os.PathLike) else str(value)
    if name == "doc_separator":  # Python's strings need no escapes, and may hold NUL.
        text = text.replace("\\", "\\\\").replace("\0", "\\0")
    return [flag, text]


@contextmanager
def _input_arguments(names: list[str], may_list: bool) -> Iterator[list[str]]:
    """The names, or a file that lists them if a command line may not hold them."""
    listing = os.fsencode("\n".join(names))
    fits_lines = listing.count(b"\n") < len(names) and b"\r" not in listing
    if len(listing) < 100_000 or not (may_list and fits_lines):
        yield names
        return
    with tempfile.NamedTemporaryFile(prefix="tokmill-inputs-") as file:
        file.write(listing)
        file.flush()
        yield ["--files-from", file.name]


def _run(arguments: list[str], progress: bool) -> bytes:
    log: list[str] = []
    # A file takes the result, however large, while the messages are being read.
    with (
        os.fdopen(os.memfd_create("result"), "w+b") as result,
        subprocess.Popen([PROGRAM, *arguments], stdout=result, stderr=subprocess.PIPE) as process,
    ):
        try:
            for raw in process.stderr or ():
                line = raw.decode(errors="replace")
                if line.startswith(WARNING):
                    warnings.warn(line.removeprefix(WARNING).rstrip(), stacklevel=3)
                elif log or line.startswith(ERROR) or not progress:
                    log.append(line)
                else:
                    sys.stderr.write(line)
            code = process.wait()
        except BaseException:
            process.terminate()  # It keeps its checkpoint.
            process.wait()
            raise
        result.seek(0)
        if code == 0:
            return result.read()
    message = "".join(log).removeprefix(ERROR).rstrip() or f"the job was ended by signal {-code}"
    raise (UsageError if code == 2 else Error)(message)


def encode(
    inputs: AnyPath | Iterable[AnyPath],
    tokenizer: AnyPath,
    output: AnyPath,
    *,
    progress: bool = False,
    **options: Unpack[Options],
) -> dict[str, Any]:
    """Does what `tokmill encode` does, and returns what it prints with --json.

    Its warnings become Python's. After a KeyboardInterrupt, the same call resumes.
    """
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"encode() got an unexpected keyword argument {min(unknown)!r}")
    paths = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    named = {"tokenizer": tokenizer, "output": output, "json": True, "quiet": not progress}
    flags = [flag for item in {**named, **options}.items() for flag in _arguments(*item)]
    # So that a name with a dash in front is no option.
    names = [f"./{name}" if name[:1] == "-" != name else name for name in map(os.fsdecode, paths)]
    with _input_arguments(names, options.get("files_from") is None) as arguments:
        summary: dict[str, Any] = json.loads(_run(["encode", *arguments, *flags], progress))
    return summary


def fairseq_folder() -> str:
    """The folder to put in PATH so that `fairseq-preprocess` is tokmill's."""
    return str(Path(__file__).parent / "libexec" / "tokmill")
