"""Help, bad usage, and which stream carries what."""

import json
import re

import pytest

from cli import error, limited, run, write
from faulty_system import skip_if_sanitized


@pytest.mark.parametrize("command", ["", "encode", "count", "inspect", "decode"])
def test_help_has_examples(command):
    assert f"Examples:\n  tokmill {command}" in run(f"{command} --help").stdout.decode()


def test_version():
    assert re.search(rb"\d+\.\d+\.\d+", run("--version").stdout)
    assert re.search(rb"\(commit ([0-9a-f]{12}|unknown)", run("--version").stdout)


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


def test_help_as_a_command():
    assert run("help encode").stdout == run("encode --help").stdout
    assert run("help").stdout == run("help help").stdout == run("--help").stdout


@pytest.mark.parametrize(
    ("command", "meant"),
    [
        ("encod", "encode"),
        ("encod --help", "encode"),
        ("-q encod", "encode"),
        ("help encod", "encode"),
        ("encode - -t bytes -o out --apend-eos", "--append-eos"),
        ("encode - --tokeniser bytes -o out", "--tokenizer"),
        ("encode - --tokeniser=bytes -o out", "--tokenizer"),
        ("fairseq-preprocess --trianpref x", "--trainpref"),
    ],
)
def test_did_you_mean(command, meant):
    assert f"did you mean {meant}?" in error(command, code=2)


def test_unexpected_arguments_are_listed_in_order():
    assert "expected: one two three;" in error("inspect x one two three", code=2)


@pytest.mark.parametrize(
    ("options", "name"),
    [("-t bytes --key a --key b", "--key"), ("--key b -t missing -t bytes", "--tokenizer")],
)
def test_the_last_of_a_repeated_option_wins_with_a_warning(options, name):
    record = b'{"a": "1", "b": "22"}'
    result = run(f"count - --input-format jsonl {options} --json -q", stdin=record)
    assert json.loads(result.stdout)["tokens"] == 2
    assert f"{name} is given more than once" in result.stderr


def test_repeating_the_same_value_is_no_cause_for_a_warning():
    assert run("count - -t bytes -t bytes -q", stdin=b"a").stderr == ""


@pytest.mark.parametrize("command", ["encode -t bytes -o out", "vocab -o out"])
def test_a_limit_on_memory_means_fewer_threads(command):
    skip_if_sanitized()
    write("in.txt", "some text\n" * 500_000)
    result = run(f"{command} in.txt -j16 --shard-size 16K", **limited("AS", 600_000 << 10))
    assert "room for only" in result.stderr
