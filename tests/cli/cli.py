"""Runs the program that TOKMILL names, and reads and writes datasets independently of it."""

import itertools
import json
import os
import shlex
import struct
import subprocess
from pathlib import Path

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
