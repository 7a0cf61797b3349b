"""tokmill.encode is the command."""

import json
import re
import signal
import subprocess
import sys
from pathlib import Path
from typing import Literal, get_args, get_origin

import pytest

import tokmill
from cli import dataset_bytes, error, jsonl, read_sequences, report, run, wait_for, write
from tokmill._command import Options


def test_options_are_exactly_the_commands():
    usage = run("encode --help").stdout.decode()
    flags = dict(re.findall(r"^  (?:-\w,)?--([\w-]+) ?(\S*)", usage, re.MULTILINE))
    options = {name.replace("_", "-"): kind for name, kind in Options.__annotations__.items()}
    others = {"tokenizer", "output", "help", "version", "quiet", "verbose", "json"}
    assert options.keys() == flags.keys() - others
    for name, kind in options.items():
        assert (kind is bool) == (flags[name] == ""), name
        choices = get_args(kind) if get_origin(kind) is Literal else ()
        assert "|".join(choices) == (flags[name] if "|" in flags[name] else ""), name


def test_same_files_and_summary(capfd):
    write("in/a.jsonl", jsonl(["hello world " * 9, "é"]))
    write("in/b.txt", "left out")
    flags = "--eos-token '<pad>' --max-length 9 --stride 2 --include '*.jsonl' --include x"
    expected = report(f"encode in -t t.json -o out {flags}"), dataset_bytes()
    options = {"eos_token": "<pad>", "max_length": 9, "stride": 2, "include": ["*.jsonl", "x"]}
    paths = map(Path, ("in", "t.json", "out"))
    summary = tokmill.encode(*paths, **options, force=True, offsets=False, key=None)
    no_times = {"seconds": 0, "serial_seconds": 0}
    assert (summary | no_times, dataset_bytes()) == (
        expected[0] | no_times,
        expected[1],
    )
    assert tokmill.encode(["in"], "t.json", "out", **options)["up_to_date"]
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("separator", ["\0", "\\n", "\n\n", "--", "--force", "[a,b]"])
def test_values_are_taken_literally(separator):
    write("-a b.txt", f"x{separator}y\nz")
    tokmill.encode("-a b.txt", "bytes", "-out", doc_separator=separator, stride=0)
    assert read_sequences("-out") == [[*b"x"], [*b"y\nz"]]


def test_more_inputs_than_a_command_line_holds():
    folder = Path(*["f" * 250] * 12)
    paths = [folder / f"{number}.txt" for number in reversed(range(2200))]
    for path in paths:
        write(path, path.stem)
    tokmill.encode(paths, "bytes", "out")
    assert read_sequences("out") == [[*path.stem.encode()] for path in paths]
    assert tokmill.encode(paths, "bytes", "out")["up_to_date"]


@pytest.mark.parametrize(
    ("name", "options", "code"),
    [
        ("absent.txt", {}, 1),
        ("bad.jsonl", {}, 1),
        ("bad.jsonl", {"format": "other"}, 2),
        ("bad.jsonl", {"stride": 3}, 2),
    ],
)
@pytest.mark.parametrize("progress", [False, True])
def test_errors_have_the_commands_messages(name, options, code, progress):
    write("bad.jsonl", '{"text": "a"}\n{"text": \n')
    with pytest.raises(tokmill.Error) as caught:
        tokmill.encode(name, "bytes", "out", progress=progress, **options)
    assert caught.type is (tokmill.UsageError if code == 2 else tokmill.Error)
    flags = " ".join(f"--{key} {value}" for key, value in options.items())
    message = error(f"encode {name} -t bytes -o out -q {flags}", code)
    assert message == f"tokmill: error: {caught.value}\n"


def test_wrong_calls():
    with pytest.raises(TypeError, match="'apend_eos'"):
        tokmill.encode("in", "bytes", "out", apend_eos=True)
    with pytest.raises(tokmill.UsageError):
        tokmill.encode([], "bytes", "out")


def test_warnings_and_progress(capfd):
    write("in.jsonl", '{"text": "a"}\nbad\n')
    with pytest.warns(UserWarning, match="skipped") as caught:
        summary = tokmill.encode("in.jsonl", "bytes", "out", on_error="skip", progress=True)
    assert (summary["skipped_records"], caught[0].filename) == (1, __file__)
    assert "warning" not in capfd.readouterr().err


def test_interrupt_then_resume():
    write("in.txt", "hello world, 12 times\n" * 200_000)
    call = (
        "tokmill.encode('in.txt', 't.json', 'out', checkpoint_every=0, shard_size='1K', threads=1)"
    )
    with subprocess.Popen(
        [sys.executable, "-c", f"import tokmill; {call}"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        wait_for(process, "out.checkpoint")
        process.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in process.communicate(timeout=60)[1]
    assert not Path("out.idx").exists()
    assert tokmill.encode("in.txt", "t.json", "out", shard_size="1K")["resumed_bytes"] > 0
    tokmill.encode("in.txt", "t.json", "whole")
    assert dataset_bytes("out") == dataset_bytes("whole")


def test_the_module_runs_the_command():
    command = [sys.executable, "-m", "tokmill"]
    assert tokmill.__version__ in subprocess.check_output([*command, "--version"], text=True)
    write("in.txt", "hello\n" * 3)
    encode = ["encode", "in.txt", "-t", "bytes", "-o", "out", "--json", "-q"]
    assert json.loads(subprocess.check_output([*command, *encode]))["documents"] == 3
