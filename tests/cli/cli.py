"""Runs the program that TOKMILL names, and reads and writes datasets independently of it."""

import csv
import io
import itertools
import json
import os
import resource
import shlex
import signal
import struct
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

TOKMILL = str(Path(os.environ["TOKMILL"]).resolve())
EOS = 256  # Of the built-in `bytes` tokenizer.
ID_FORMATS = {1: "B", 2: "b", 3: "h", 4: "i", 5: "q", 8: "H", 9: "I", 10: "Q"}
INT32, UINT16, UINT32 = 4, 8, 9


def run(command, *, code=0, stdin=b"", **options):
    """Runs `tokmill COMMAND`. `code` is the exit code to expect, or a set of them."""
    result = subprocess.run(
        [TOKMILL, *shlex.split(command)], input=stdin, capture_output=True, timeout=60, **options
    )
    result.stderr = result.stderr.decode()
    assert result.returncode in (code if isinstance(code, set) else {code}), result.stderr
    # A sanitizer's report also ends with the exit code 1.
    assert "Sanitizer" not in result.stderr
    assert "runtime error:" not in result.stderr
    return result


@contextmanager
def started(command):
    """`tokmill COMMAND` in the background, with its standard input held open."""
    with subprocess.Popen(
        [TOKMILL, *shlex.split(command)],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A background job starts with SIGINT ignored, and tokmill would leave it so.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for(process, pattern):
    """Returns once a file matches the glob, or the process has ended."""
    deadline = time.monotonic() + 60
    while not any(Path().glob(pattern)) and process.poll() is None:
        assert time.monotonic() < deadline
        time.sleep(0.0002)


def limited(name, value):
    """Options for `run` that set the resource limit RLIMIT_`name`."""
    kind = getattr(resource, f"RLIMIT_{name}")
    return {"preexec_fn": lambda: resource.setrlimit(kind, (value, value))}


def report(command, **options):
    return json.loads(run(f"{command} --json", **options).stdout)


def error(command, code=1, **options):
    """The one error message of a command that must fail."""
    result = run(command, code=code, **options)
    assert result.stderr.count("tokmill: error:") == 1
    return result.stderr


def encode(arguments, tokenizer="bytes", **options):
    """Encodes into the prefix `out`, and returns the sequences."""
    run(f"encode {arguments} -t {tokenizer} -o out --force", **options)
    return read_sequences("out")


def documents(arguments, **options):
    """The texts that the reader finds."""
    return [bytes(ids).decode() for ids in encode(arguments, **options)]


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, dict):
        content = json.dumps(content)
    path.write_bytes(content.encode() if isinstance(content, str) else content)


def jsonl(texts):
    return "".join(json.dumps({"text": text}) + "\n" for text in texts).encode()


def json_array(texts, **options):
    return json.dumps([{"text": text} for text in texts], **options).encode()


def csv_rows(rows, **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows(rows)
    return file.getvalue().encode()


def parquet(columns, **options):
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file, **options)
    return file.getvalue()


def zstd(data, *flags):
    return subprocess.run(
        ["zstd", "-qc", *flags], input=data, stdout=subprocess.PIPE, check=True
    ).stdout


def folder_contents(folder="."):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def dataset_bytes(prefix="out"):
    return Path(f"{prefix}.bin").read_bytes(), Path(f"{prefix}.idx").read_bytes()


def manifest(prefix="out"):
    return json.loads(Path(f"{prefix}.manifest.json").read_text())


def listed_errors(prefix="out"):
    """The file name, line and action of each bad record."""
    entries = map(json.loads, Path(f"{prefix}.errors.jsonl").read_bytes().splitlines())
    return [(Path(entry["path"]).name, entry["line"], entry["action"]) for entry in entries]


def pack(kind, values):
    return struct.pack(f"<{len(values)}{kind}", *values)


def build_dataset(sequences, type_code=UINT16, document_starts=None):
    """The .bin and .idx bytes: Megatron's with `document_starts`, and fairseq's without."""
    chunks = [pack(ID_FORMATS[type_code], ids) for ids in sequences]
    offsets = [0, *itertools.accumulate(map(len, chunks))][:-1]
    index = b"MMIDIDX\0\0" + struct.pack("<QBQ", 1, type_code, len(sequences))
    if document_starts is not None:
        index += pack("Q", [len(document_starts)])
    index += pack("i", [len(ids) for ids in sequences]) + pack("q", offsets)
    return b"".join(chunks), index + pack("q", document_starts or [])


def write_dataset(prefix, *arguments):
    data, index = build_dataset(*arguments)
    write(f"{prefix}.bin", data)
    write(f"{prefix}.idx", index)


def read_sequences(prefix):
    data, index = dataset_bytes(prefix)
    type_code, count = struct.unpack_from("<BQ", index, 17)
    start = 26 if len(index) == 26 + 12 * count else 34
    lengths = struct.unpack_from(f"<{count}i", index, start)
    offsets = struct.unpack_from(f"<{count}q", index, start + 4 * count)
    kind = ID_FORMATS[type_code]
    assert sum(lengths) * struct.calcsize(kind) == len(data)
    return [
        list(struct.unpack_from(f"<{length}{kind}", data, offset))
        for length, offset in zip(lengths, offsets, strict=True)
    ]
