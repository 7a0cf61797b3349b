"""Runs the program itself, so that options, results and messages are the command's."""

import json
import os
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from typing import IO, Any

from tokmill.__main__ import PROGRAM
from tokmill._errors import Error, UsageError
from tokmill._options import OPTIONS, AnyPath

Paths = AnyPath | Iterable[AnyPath]
Result = dict[str, Any]
# These take several values as one, where others are repeated.
WITH_COMMAS = ("ratios", "validpref", "testpref")
WARNING, ERROR = "tokmill: warning: ", "tokmill: error: "


def _arguments(name: str, value: object) -> list[str]:
    flag = "--" + name.replace("_", "-")
    if isinstance(value, bool) or value is None:
        return [flag] if value else []
    if isinstance(value, Mapping):
        if name == "replace":
            return [argument for rule in value.items() for argument in (flag, *rule)]
        value = [f"{key}={each}" for key, each in value.items()]
    if name == "range" and isinstance(value, slice | range) and value.step in (None, 1):
        value = ":".join("" if end is None else str(end) for end in (value.start, value.stop))
    elif isinstance(value, Iterable) and not isinstance(value, str | bytes):
        if name in WITH_COMMAS:
            return [flag, ",".join(map(os.fsdecode, value))]
        return [argument for item in value for argument in _arguments(name, item)]
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = os.fsdecode(value) if isinstance(value, os.PathLike) else str(value)
    if name.endswith("separator"):  # Python's strings need no escapes, and may hold NUL.
        text = text.replace("\\", "\\\\").replace("\0", "\\0")
    return [flag, text]


def _file_with(text: str) -> IO[bytes]:
    file = tempfile.TemporaryFile()  # noqa: SIM115  The caller closes it.
    file.write(os.fsencode(text))
    file.seek(0)
    return file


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


def run(arguments: list[str], progress: bool = False, stdin: str | None = None) -> bytes:
    log: list[str] = []
    # A file takes the result, however large, while the messages are being read.
    with (
        _file_with("") as result,
        nullcontext() if stdin is None else _file_with(stdin) as given,
        subprocess.Popen(
            [PROGRAM, *arguments], stdin=given, stdout=result, stderr=subprocess.PIPE
        ) as process,
    ):
        try:
            for raw in process.stderr or ():
                line = raw.decode(errors="replace")
                if line.startswith(WARNING):
                    warnings.warn(line.removeprefix(WARNING).rstrip(), stacklevel=4)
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


def call(
    command: str,
    paths: Paths,
    options: Mapping[str, object],
    progress: bool,
    *,
    text: str | None = None,
    stdin: str | None = None,
    **required: object,
) -> Result:
    """What the command prints with --json. `text` is an argument that is no path."""
    known = OPTIONS[command].__annotations__
    if unknown := options.keys() - known.keys():
        function = command.replace("-", "_")
        raise TypeError(f"{function}() got an unexpected keyword argument {min(unknown)!r}")
    named = {**required, "json": True, "quiet": not progress, **options}
    flags = [flag for item in named.items() for flag in _arguments(*item)]
    if text is not None:
        flags += ["--", text]
    all_paths = map(os.fsdecode, [paths] if isinstance(paths, str | os.PathLike) else paths)
    # So that a name with a dash in front is no option.
    names = [f"./{name}" if name[:1] == "-" != name else name for name in all_paths]
    may_list = "files_from" in known and options.get("files_from") is None
    with _input_arguments(names, may_list) as arguments:
        return dict(json.loads(run([command, *arguments, *flags], progress, stdin)))
