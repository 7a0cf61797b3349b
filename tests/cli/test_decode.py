"""Datasets back to text or ids, damaged ones included."""

import contextlib
import json
import os
import pty
import subprocess

import pytest

from cli import (
    INT32,
    TOKMILL,
    UINT16,
    build_dataset,
    encode,
    error,
    jsonl,
    run,
    write,
    write_dataset,
)
from toy_tokenizers import byte_level_bpe


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", b"a\nb\ncd\n"),
        ("--range 1:2", b"b\n"),
        ("--range :2", b"a\nb\n"),
        ("--range 1:99", b"b\ncd\n"),
        ("--range=-1:", b"cd\n"),
        ("--range 1:1", b""),
        ("--ids", b"97\n98\n99 100\n"),
        ("--range 2: --jsonl", b'{"text": "cd"}\n'),
        ("--range 2: --jsonl --ids", b'{"ids": [99, 100]}\n'),
        ("--range 1: --json", b'{"sequences": [{"text": "b"}, {"text": "cd"}]}\n'),
    ],
)
def test_output(options, expected):
    encode("-", stdin=b"a\nb\ncd\n")
    assert run(f"decode out {options}").stdout == expected


@pytest.mark.parametrize("bounds", ["x", "2:1", "1:2:3", "9:"])
def test_bad_range(bounds):
    encode("-", stdin=b"a\nb\ncd\n")
    assert "--range" in error(f"decode out --range {bounds}", code=2)


def test_round_trip_with_the_manifests_tokenizer():
    texts = ['hello "world"\n\t\\', "é中😀\0\x1b</s>"]
    write("t.json", byte_level_bpe())
    encode("-", "t.json", stdin=jsonl(texts))
    lines = run("decode out --jsonl").stdout.splitlines()
    assert [json.loads(line)["text"] for line in lines] == texts
    write("t.json", byte_level_bpe(["<s>"]))
    assert "has changed" in error("decode out")


def test_jsonl_is_valid_when_a_window_parts_a_character():
    encode("- --max-length 2", stdin="a中".encode())
    assert json.loads(run("decode out --jsonl --range 0:1").stdout) == {"text": "a\ufffd"}


def test_dataset_without_a_manifest():
    write_dataset("other", [[104, 105], [999]], INT32)
    assert "-t" in error("decode other", code=2)
    assert run("decode other --ids").stdout == b"104 105\n999\n"
    assert run("decode other -t bytes --range 0:1").stdout == b"hi\n"
    assert "999" in error("decode other -t bytes")


def test_closed_pipe_is_quiet():
    encode("-", stdin=b"hello\n" * 30_000)
    command = [TOKMILL, "decode", "out", "--ids"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"104 101 108 108 111\n"
        process.stdout.close()
        assert process.stderr.read() == b""


def on_terminal(*arguments):
    ours, theirs = pty.openpty()
    environment = {**os.environ, "NO_COLOR": "1", "TERM": "dumb"}
    subprocess.run([TOKMILL, *arguments], stdout=theirs, stderr=theirs, env=environment, timeout=60)
    os.close(theirs)
    shown = b""
    with contextlib.suppress(OSError):
        while chunk := os.read(ours, 4096):
            shown += chunk
    os.close(ours)
    return shown.decode()


@pytest.mark.parametrize(
    "command", ["decode out", "decode out --jsonl", "count in.txt -t bytes --input-format jsonl"]
)
def test_control_characters_are_escaped_on_a_terminal(command):
    text = "before\x1b[31m\x07\x9b\x7fafter\n"
    write("in.txt", text)
    encode("in.txt")
    shown = on_terminal(*command.split())
    assert "before" in shown
    assert not set(shown) & set("\x1b\x07\x9b\x7f")
    assert run("decode out").stdout == text.encode()


@pytest.mark.parametrize("command", ["inspect", "decode --ids"])
@pytest.mark.parametrize("starts", [None, [0, 1, 2]])
def test_damaged_dataset_never_crashes(command, starts):
    data, index = build_dataset([[1, 2], [3]], UINT16, starts)
    write("bad.bin", data)
    for size in range(0, len(index), 3):
        write("bad.idx", index[:size])
        assert "bad.idx" in error(f"{command} bad")
    for at in range(9, len(index), 2):
        write("bad.idx", index[:at] + b"\xff" + index[at + 1 :])
        run(f"{command} bad", code={0, 1})
    write("bad.idx", index)
    write("bad.bin", data[:-1])
    assert "bad." in error(f"{command} bad")
