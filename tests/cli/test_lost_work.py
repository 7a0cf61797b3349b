"""Work is done again only if it has to be, and the user learns how to go on."""

import os
import shutil
import signal
from pathlib import Path

import pytest

from cli import error, limited, read_sequences, report, run, started, wait_for, write
from faulty_system import INDEX_CANNOT_BE_RENAMED, KILLED_AT_ENGLISH_DICTIONARY, preloading
from test_interference import FILES, TEXTS, paused

ENCODE = "encode in.txt -t bytes -o data/out --shard-size 1K"
EXPECTED = [list(text.encode()) for text in TEXTS]


@pytest.fixture(autouse=True)
def corpus(isolated):
    write("in.txt", FILES["in.txt"])


def interrupt():
    error(f"{ENCODE} --checkpoint-every 0", **limited("FSIZE", 50_000))


def renumber():
    shutil.copy2("in.txt", "copy")
    Path("copy").replace("in.txt")


HARMLESS = pytest.mark.parametrize(
    "change", [renumber, lambda: Path("in.txt").chmod(0o400)], ids=["cp -p", "chmod"]
)


@HARMLESS
def test_a_harmless_change_during_the_run(change):
    with paused(ENCODE) as process:
        change()
        process.send_signal(signal.SIGCONT)
        assert process.wait(60) == 0
    assert read_sequences("data/out") == EXPECTED


@HARMLESS
def test_a_harmless_change_between_runs(change):
    interrupt()
    change()
    assert report(ENCODE)["resumed_bytes"] > 0
    change()
    assert report(ENCODE)["up_to_date"]


@pytest.mark.parametrize(
    ("change", "option", "reason"),
    [
        (lambda: os.utime("in.txt", (1, 1)), "", "in.txt has changed"),
        (lambda: None, "in.txt", "the inputs have changed"),
        (lambda: None, "--keep-empty", "keep_empty"),
        (lambda: None, "--force", "--force"),
        (lambda: write("data/out.bin", ""), "", "its files"),
        (lambda: Path("data/out.manifest.json").unlink(), "", "no manifest"),
    ],
)
def test_verbose_says_why_it_rebuilds(change, option, reason):
    run(ENCODE)
    change()
    assert reason in run(f"{ENCODE} {option} -v").stderr.split("rebuilt, since ")[1].split("\n")[0]


def test_a_failed_rename_keeps_the_progress():
    message = error(f"{ENCODE} --checkpoint-every 0", env=preloading(INDEX_CANNOT_BE_RENAMED))
    assert "out.idx" in message
    assert report(ENCODE)["resumed_bytes"] == len(FILES["in.txt"])
    assert read_sequences("data/out") == EXPECTED
    assert len(list(Path("data").iterdir())) == 3


def test_fairseq_finishes_after_a_kill_between_its_dictionaries():
    write("train.de", "ein Text\n")
    write("train.en", "a text\n")
    command = "fairseq-preprocess -s de -t en --trainpref train"
    run(command, code=-signal.SIGKILL, env=preloading(KILLED_AT_ENGLISH_DICTIONARY))
    assert Path("data-bin/dict.de.txt").exists()
    write("train.de", "ein anderer Text\n")
    assert "already exists" in error(command)
    write("train.de", "ein Text\n")
    run(command)
    assert Path("data-bin/dict.en.txt").read_text().startswith("a 1\ntext 1\n")
    assert not list(Path("data-bin").glob("*.tmp"))


def test_ctrl_c_says_that_the_same_command_resumes():
    with paused(ENCODE) as process:
        process.send_signal(signal.SIGINT)
        process.send_signal(signal.SIGCONT)
        assert "the same command resumes" in process.communicate(timeout=60)[1]
    assert process.returncode == -signal.SIGINT


def test_ctrl_c_promises_nothing_for_a_pipe():
    with started("encode - -t bytes -o out") as process:
        wait_for(process, "out.errors.jsonl.tmp")
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == -signal.SIGINT
        assert "resume" not in process.stderr.read()


@pytest.mark.parametrize("command", ["inspect", "verify", "decode", "shuffle -o other"])
def test_an_unfinished_prefix_says_so(command):
    interrupt()
    assert "the same command resumes" in error(f"{command} data/out")


def test_inspect_tells_an_earlier_dataset_from_an_unfinished_one():
    run("encode - -t bytes -o data/out", stdin=b"earlier")
    interrupt()
    assert "the same command resumes" in run("inspect data/out").stderr
