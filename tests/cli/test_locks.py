"""Of two runs on one prefix at most one publishes, even where file locks do not work."""

import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from cli import (
    TOKMILL,
    error,
    folder_contents,
    limited,
    read_sequences,
    run,
    wait_for,
    write,
)
from faulty_system import LOCKS_THAT_ALWAYS_SUCCEED, NO_LOCKS, preloading

ENCODE = "encode - -t bytes -o out"
DATASET = {"out.bin", "out.idx", "out.manifest.json"}
FOREIGN_SIGNATURE = "tokmill-lock another-machine 1 1 00000000\n"
BROKEN = pytest.mark.parametrize(
    "source", [NO_LOCKS, LOCKS_THAT_ALWAYS_SUCCEED], ids=["no locks", "local locks"]
)


@contextmanager
def waiting_for_input(env):
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([TOKMILL, *ENCODE.split()], env=env, **pipes) as process:
        try:
            wait_for(process, "out.errors.jsonl.tmp")
            yield process
        finally:
            process.kill()


@BROKEN
def test_a_second_run_on_this_machine_is_refused(source):
    env = preloading(source)
    with waiting_for_input(env) as first:
        message = error(ENCODE, stdin=b"the second run", env=env)
        first.communicate("first")
    assert "locks do not work" in message
    assert "another run" in message
    assert first.returncode == 0
    assert read_sequences("out") == [list(b"first")]
    assert set(folder_contents()) == DATASET


@BROKEN
def test_a_run_on_another_machine_loses_the_prefix_and_harms_nothing(source):
    env = preloading(source)
    with waiting_for_input(env) as first:
        write("out.lock", FOREIGN_SIGNATURE)
        assert "another machine" in run(ENCODE, stdin=b"second", env=env).stderr
        published = folder_contents()
        message = first.communicate("the first run")[1]
    assert first.returncode == 1
    assert "taken over" in message
    assert folder_contents() == published
    assert read_sequences("out") == [list(b"second")]
    run("verify out")


@BROKEN
def test_the_lock_of_a_killed_run_does_not_hold(source):
    env = preloading(source)
    with waiting_for_input(env) as first:
        first.kill()
    run(ENCODE, stdin=b"second", env=env)
    assert set(folder_contents()) == DATASET


def test_a_lone_run_is_told_that_locks_do_not_work():
    assert "locks do not work" in run(ENCODE, stdin=b"a", env=preloading(NO_LOCKS)).stderr


def test_resuming_from_another_machine_does_not_share_its_files():
    write("in.txt", "some text\n" * 5000)
    command = "encode in.txt -t bytes -o out --checkpoint-every 0 --shard-size 1K"
    error(command, **limited("FSIZE", 50_000))
    write("out.lock", FOREIGN_SIGNATURE)
    with Path("out.bin.tmp").open("r+b") as rival:
        assert "resuming" in run(command).stderr
        rival.write(b"late")
    assert read_sequences("out") == [list(b"some text")] * 5000
