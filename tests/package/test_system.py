"""The .deb and the tarball, with the C++ library, the man page and the completions."""

import os
import pty
import re
import select
import subprocess
from pathlib import Path

import pytest

from cli import UINT16, write, write_dataset
from installing import ROOT, check_fairseq_folder, check_main_job, check_own_libraries, shell
from toy_tokenizers import byte_level_bpe


@pytest.mark.parametrize("kind", ["deb", "tarball"])
def test_runs(kind, request):
    prefix = request.getfixturevalue(kind)
    check_main_job(prefix / "bin")
    check_main_job(prefix / "bin", "in.parquet")
    check_fairseq_folder(prefix / "bin", prefix / "libexec/tokmill")


def test_the_tarball_carries_its_libraries(tarball):
    for name in ("bin/tokmill", "lib/libtokmill.so", "lib/tokmill/libtokmill_parquet.so"):
        check_own_libraries(tarball / name, tarball)


def test_cmake_project(tarball):
    """That of docs/cpp.md, with a second program that checks the whole interface."""
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs/cpp.md").read_text(), re.S))
    write("main.cpp", blocks["cpp"])
    consumer = Path(__file__).with_name("consumer")
    write("CMakeLists.txt", blocks["cmake"] + f'add_subdirectory("{consumer}" consumer)\n')
    shell(f"cmake -G Ninja -B build -DCMAKE_PREFIX_PATH='{tarball}' && cmake --build build")
    write("tokenizer.json", byte_level_bpe(before=["<s>"]))
    write_dataset("data/train", [[104, 105], [], [33]], UINT16, [0, 2, 3])
    assert shell("build/app").splitlines()[-1] == "hi"
    shell("build/consumer/check_api")


def test_man_page(tarball):
    page = tarball / "share/man/man1/tokmill.1"
    assert shell(f"MANWIDTH=80 LC_ALL=C.UTF-8 man --warnings=w -l '{page}' >/dev/null") == ""
    text = shell("MANWIDTH=200 man tokmill", tarball / "bin")
    usage = shell("tokmill --help", tarball / "bin").partition("Commands:")[2].partition("\n\n")[0]
    for command in re.findall(r"^  (\S+)", usage, re.MULTILINE):
        assert f"tokmill {command}\n" in text
        options = shell(f"tokmill {command} --help", tarball / "bin")
        for option in set(re.findall(r"^  (?:-\w,)?(--[\w-]+)", options, re.MULTILINE)):
            assert option in text or option in ("--help", "--version")


def press_tab(command, setup, line):
    """The words of the line after a tab, in an interactive shell on a terminal."""
    ours, theirs = pty.openpty()
    env = os.environ | {"TERM": "dumb", "HOME": str(Path.cwd())}
    with subprocess.Popen(
        ["setsid", "--ctty", *command], stdin=theirs, stdout=theirs, stderr=theirs, env=env
    ) as process:
        output = b""

        def expect(pattern):
            nonlocal output
            while not (match := re.search(pattern, output)):
                assert select.select([ours], [], [], 30)[0], output
                output += os.read(ours, 65536)
            return match

        try:
            os.write(ours, f"{setup}; PS1=$((6*7))'>'\n".encode())
            expect(rb"42>")
            os.write(ours, f"{line}\t\x01echo $((7*7))'<' \x05 '>'\n".encode())
            return expect(rb"49< (.*) >")[1].decode()
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)


def in_bash(share, line):
    setup = f"XDG_DATA_DIRS='{share}'; . /usr/share/bash-completion/bash_completion"
    return press_tab(["bash", "--norc", "-i"], setup, line)


def in_zsh(share, line):
    setup = f"fpath+=('{share}/zsh/vendor-completions'); autoload compinit; compinit -u; bindkey -e"
    return press_tab(["zsh", "-f", "-i"], setup, line)


def in_fish(share, line):
    setup = f"set fish_complete_path '{share}/fish/vendor_completions.d'"
    (found,) = shell(f"HOME=$PWD fish -N -c \"{setup}; complete -C '{line}'\"").splitlines()
    return re.sub(r"[^ ]*$", found.partition("\t")[0], line, count=1)


@pytest.mark.parametrize("complete", [in_bash, in_zsh, in_fish])
@pytest.mark.parametrize(
    ("line", "rest"),
    [
        ("tokmill enc", "ode"),
        ("tokmill encode --append-", "eos"),
        ("tokmill encode --format fair", "seq"),
        ("tokmill encode --format=fair", "seq"),
        ("tokmill encode corp", "us.txt"),
        ("tokmill encode -t corp", "us.txt"),
        ("tokmill fairseq-preprocess --only-s", "ource"),
        ("tokmill completions zs", "h"),
        ("tokmill -q enc", "ode"),
        # A dataset that is named like a command, which has --vocab-size.
        ("tokmill inspect train --v", "erbose"),
    ],
)
def test_completion(tarball, complete, line, rest, monkeypatch):
    monkeypatch.setenv("PATH", f"{tarball}/bin:{os.environ['PATH']}")
    write("corpus.txt", "")
    assert complete(tarball / "share", line) == line + rest
