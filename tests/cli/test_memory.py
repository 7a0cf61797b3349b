"""Inputs that are built to take much memory."""

import shlex
import subprocess
import sys

import pyarrow as pa
import pytest

from cli import TOKMILL, error, limited, listed_errors, manifest, parquet, write, zstd
from faulty_system import skip_if_sanitized

MIB = 1 << 20


@pytest.fixture(autouse=True, scope="module")
def without_sanitizers():
    skip_if_sanitized()


def peak(command, code=0, threads=2):
    """In bytes. A fresh Python starts the program, which would inherit the peak of this one."""
    line = shlex.join([TOKMILL, *shlex.split(command), "-j", str(threads)])
    script = f"""
import resource, subprocess
code = subprocess.run({line!r}, shell=True, capture_output=True).returncode
print(code, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""
    found, kilobytes = map(int, subprocess.check_output([sys.executable, "-c", script]).split())
    assert found == code
    return kilobytes * 1024


def test_many_bad_lines():
    write("in.jsonl", b"x\n" * 2_000_000)
    assert peak("count in.jsonl -t bytes --on-error skip") < 200 * MIB


@pytest.mark.parametrize(
    ("front", "item"),
    [(b'{"text":"a","n":[', b"1"), (b'{"text":[', b'"a"'), (b'{"n":NaN,"text":[', b'""')],
)
def test_record_of_many_values(front, item):
    size = 50_000_000
    write("in.jsonl", front + (item + b",") * (size // (len(item) + 1)) + item + b"]}\n")
    assert peak("count in.jsonl -t bytes --keep-empty") < 4 * size


def test_items_count_towards_the_size_of_a_record():
    items = pa.repeat("", 5_000_000)
    write("in.parquet", parquet({"text": pa.ListArray.from_arrays([0, len(items)], items)}))
    assert peak("encode in.parquet -t bytes -o out --max-record 1M --on-error skip") < 128 * MIB
    assert listed_errors() == [("in.parquet", 1, "skipped")]
    assert peak("encode in.parquet -t bytes -o out --keep-empty") < 192 * MIB
    assert manifest()["counts"]["sequences"] == len(items)


@pytest.mark.parametrize(
    "command", ["vocab in.txt.zst -o out", "fairseq-preprocess --only-source --trainpref in.txt"]
)
def test_text_without_end_is_refused_near_the_limit(command):
    write("in.txt.zst", zstd(b"a" * 16 * MIB) * 400)
    assert peak(f"{command} --max-record 64M", code=1) < 128 * MIB
    assert "--max-record" in error(f"{command} --max-record 1M")


def test_lack_of_memory_is_not_called_damage():
    cap = limited("AS", 250 * MIB)
    write("in.zst", zstd(b"a\n", "--long=31"))
    huge = pa.array([b"a" * 260 * MIB])
    write("in.parquet", parquet({"text": huge}, compression="zstd", use_dictionary=False))
    for name in ["in.zst", "in.parquet"]:
        message = error(f"count {name} -t bytes -j 1", **cap)
        assert "memory" in message
        assert "damaged" not in message


@pytest.mark.parametrize("form", ["jsonl", "json", "csv"])
def test_many_threads_do_not_each_hold_a_huge_record(form):
    text = b"word " * 6_000_000
    record = {"jsonl": b'{"text":"%s"}', "json": b'[{"text":"%s"}]', "csv": b"text\n%s"}[form]
    packed = zstd(record % text)
    for number in range(32):
        write(f"in/{number:02}.{form}.zst", packed)
    assert peak("count in -t bytes", threads=32) < 256 * MIB + 30 * 8 * MIB + 4 * len(text)
