"""Inputs that change under a run, and outputs that are in another's way."""

import gzip
import os
import signal
from contextlib import contextmanager
from pathlib import Path

import pytest

from cli import (
    csv_rows,
    encode,
    error,
    folder_contents,
    json_array,
    jsonl,
    parquet,
    read_sequences,
    run,
    started,
    wait_for,
    write,
)

TEXTS = [f"document {i}" for i in range(5000)]
FILES = {
    "in.txt": "\n".join(TEXTS).encode(),
    "in.jsonl.gz": gzip.compress(jsonl(TEXTS), compresslevel=0),
    "in.json": json_array(TEXTS),
    "in.csv": csv_rows([("id", "text"), *enumerate(TEXTS)]),
    "in.parquet": parquet({"text": TEXTS}, row_group_size=500),
}


@contextmanager
def paused(command):
    """A run that is stopped after its first checkpoint, with most of TEXTS still to write."""
    for _ in range(20):
        with started(f"{command} --checkpoint-every 0") as process:
            wait_for(process, "data/out.checkpoint")
            process.send_signal(signal.SIGSTOP)
            if process.returncode is None:
                os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
            partial = Path("data/out.bin.tmp")
            if partial.exists() and partial.stat().st_size < len(FILES["in.txt"]):
                yield process
                return
        for path in Path("data").iterdir():
            path.unlink()
    pytest.fail("the run was never caught in the middle")


@pytest.mark.parametrize("change", ["shrink", "grow", "overwrite"])
@pytest.mark.parametrize("name", FILES)
def test_input_that_changes_during_the_run(name, change):
    content = FILES[name]
    write(name, content)
    os.utime(name, (1, 1))  # So that the change shows even on a coarse clock.
    with paused(f"encode {name} -t bytes -o data/out --shard-size 1K --on-error skip") as process:
        changed = {"shrink": content[:100], "grow": content * 2, "overwrite": content}
        write(name, changed[change])
        process.send_signal(signal.SIGCONT)
        message = process.communicate(timeout=60)[1]
    assert process.returncode == 1, message
    assert name in message
    assert "changed" in message or "shrink" in message
    assert not Path("data/out.idx").exists()


def test_second_run_on_a_prefix_is_refused_and_harms_nothing():
    write("in.txt", FILES["in.txt"])
    with paused("encode in.txt -t bytes -o data/out --shard-size 1K") as first:
        before = folder_contents("data")
        assert "another run" in error("encode - -t bytes -o data/../data/out --force", stdin=b"b")
        assert folder_contents("data") == before
        first.send_signal(signal.SIGCONT)
        assert first.wait(60) == 0
    assert read_sequences("data/out") == [list(text.encode()) for text in TEXTS]
    assert set(folder_contents("data")) == {"out.bin", "out.idx", "out.manifest.json"}


@pytest.mark.parametrize("suffix", ["bin", "idx", "bin.tmp", "errors.jsonl", "checkpoint"])
def test_output_that_would_overwrite_an_input_is_refused(suffix):
    write(f"out.{suffix}", jsonl("a"))
    Path("link").symlink_to(f"out.{suffix}")
    before = folder_contents()
    for name in (f"out.{suffix}", "link"):
        assert "overwrite" in error(f"encode {name} -t bytes -o out --on-error skip", code=2)
    assert folder_contents() == before


def test_outputs_inside_the_input_folder_are_not_read():
    write("in.jsonl", jsonl("a") + b"bad\n")
    run("encode . -t bytes -o out --on-error skip")
    before = folder_contents()
    assert encode(". --on-error skip") == [list(b"a")]
    assert folder_contents() == before
