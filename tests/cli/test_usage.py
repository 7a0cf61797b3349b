"""Help, bad usage, and which stream carries what."""

import re

import pytest

from cli import error, run


@pytest.mark.parametrize("command", ["", "encode", "count", "inspect", "decode"])
def test_help_has_examples(command):
    assert f"Examples:\n  tokmill {command}" in run(f"{command} --help").stdout.decode()


def test_version():
    assert re.search(rb"\d+\.\d+\.\d+", run("--version").stdout)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("frobnicate", "frobnicate"),
        ("encode - -t bytes", "--output"),
        ("encode - -o out", "--tokenizer"),
        ("count -t bytes", "no input"),
        ("count - -t bytes --nope", "--nope"),
        ("count - -t bytes --doc page", "paragraph"),
        ("count - -t bytes -j 0", "--threads"),
        ("count - -t bytes --shard-size 0", "--shard-size"),
        ("count - -t bytes --max-record lots", "--max-record"),
        ("count - -t bytes --doc-separator ''", "--doc-separator"),
    ],
)
def test_bad_usage(command, cause):
    assert cause in error(command, code=2)


def test_summary_goes_to_stderr_unless_quiet():
    result = run("encode - -t bytes -o out", stdin=b"ab\nc")
    assert result.stdout == b""
    assert "2 documents, 3 tokens" in result.stderr
    assert "\x1b" not in result.stderr
    assert run("encode - -t bytes -o out -q", stdin=b"a").stderr == ""
