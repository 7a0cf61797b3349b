"""The guide and the README's first run do what they show, with the real trainers.

A `console` block is commands, each after `$ `, with all that they print. A `python` block is a
whole script, and a `text` block after it is what it prints. Each chapter starts from the files
that the first one leaves, so a new chapter is tested without a change here.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import pytest

from remote import Remote
from tokmill_cli import TIMEOUT_SECONDS, run

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.S | re.M)
# A command goes on after a backslash, and its output reaches to the next command.
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.M)
TIME_AND_RATE = re.compile(r" in [\d.]+ s\b( \([\d.,]+ \w?B/s\))?")
NO_TRAINERS = "the trainers are not installed; scripts/parity needs micromamba for that"
NO_MODULE = "TOKMILL is set without TOKMILL_DIST, so there is no Python module"


@dataclass
class Step:
    language: str
    code: str
    output: str


def chapters_of(page: str) -> dict[str, str]:
    parts = re.split(r"^## (.*)\n", (ROOT / page).read_text(), flags=re.M)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def steps_of(text: str) -> list[Step]:
    steps = []
    for language, body in BLOCK.findall(text):
        if language == "console":
            assert body.startswith("$ "), body
            steps += [Step("shell", command, output) for command, output in COMMAND.findall(body)]
        elif language == "python":
            steps.append(Step("python", body, ""))
        elif language == "text":
            assert steps[-1].language == "python", body
            steps[-1].output = body
    return steps


CHAPTERS = chapters_of("docs/guide.md")
FIRST, *LATER = (title for title, text in CHAPTERS.items() if steps_of(text))
FIRST_SCREEN = (ROOT / "README.md").read_text().partition("\n## ")[0]


class Reader:
    """Someone who follows the manual in a folder, with tokmill and the trainers at hand."""

    def __init__(self, folder: Path, programs: Path, trainers_python: Path | None) -> None:
        self.folder = folder
        self.trainers_python = trainers_python
        self.module = os.environ.get("TOKMILL_TRAINERS_MODULE")
        path = [str(programs), os.environ["PATH"]]
        if trainers_python:
            path.insert(1, str(trainers_python.parent))
        self.env = os.environ | {
            "PATH": os.pathsep.join(path),
            "LC_ALL": "C.UTF-8",
            "OMP_NUM_THREADS": "1",
            "CUDA_VISIBLE_DEVICES": "",  # A GPU would round otherwise while fairseq trains.
        }

    def follow(self, text: str) -> None:
        missing = set()
        for step in steps_of(text):
            lack = self.lack_for(step)
            if lack:
                missing.add(lack)
            elif step.language == "shell" and NO_TRAINERS in missing:
                continue  # It may need what a trainer would have written.
            else:
                self.check(step)
        if missing:
            pytest.skip(f"some steps were left out: {'; '.join(sorted(missing))}")

    def lack_for(self, step: Step) -> str | None:
        needs_trainers = re.search(r"\btorch\b|(?<!tokmill )\bfairseq-", step.code)
        if needs_trainers and not self.trainers_python:
            return NO_TRAINERS
        if "import tokmill" in step.code and not self.module:
            return NO_MODULE
        return None

    def check(self, step: Step) -> None:
        result = self.do(step)
        assert without_times(result.stdout) == without_times(step.output), step.code
        shows_error = "tokmill: error: " in step.output
        assert (result.returncode != 0) == shows_error, f"{step.code}\n{self.logs()}"

    def do(self, step: Step) -> subprocess.CompletedProcess:
        env = self.env
        if step.language == "python":
            script = self.folder / "example.py"
            script.write_text(step.code)
            if re.search(r"import tokmill|\btorch\b", step.code):
                command = [self.trainers_python, script]
                env = env | {"PYTHONPATH": self.module or ""}
            else:
                command = [sys.executable, script]
        else:
            command = ["bash", "-o", "pipefail", "-c", step.code]
        result = subprocess.run(
            command,
            cwd=self.folder,
            env=env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=TIMEOUT_SECONDS,
        )
        if step.code.startswith("cd "):
            self.folder /= step.code.removeprefix("cd ")
        return result

    def logs(self) -> str:
        """The ends of the files that commands have sent their messages to."""
        return "\n".join(log.read_text()[-2000:] for log in sorted(self.folder.glob("*.log")))


def without_times(output: str) -> str:
    return TIME_AND_RATE.sub(" in TIME", output)


def checkout_in(folder: Path) -> Path:
    (folder / "docs").symlink_to(ROOT / "docs")
    return folder


@pytest.fixture(scope="module")
def reader_in(pytestconfig, tmp_path_factory):
    programs = tmp_path_factory.mktemp("programs")
    (programs / "tokmill").symlink_to(Path(os.environ["TOKMILL"]).absolute())
    return lambda folder: Reader(folder, programs, pytestconfig.getoption("trainers_python"))


@pytest.fixture(scope="module")
def first_files(reader_in, tmp_path_factory) -> Path:
    """Checks the first chapter, and gives the folder that it ends in."""
    reader = reader_in(checkout_in(tmp_path_factory.mktemp("guide")))
    reader.follow(CHAPTERS[FIRST])
    return reader.folder


def test_readme(reader_in, tmp_path):
    assert any(step.output for step in steps_of(FIRST_SCREEN))
    reader_in(checkout_in(tmp_path)).follow(FIRST_SCREEN)


@pytest.mark.parametrize("title", LATER)
def test_chapter(title, reader_in, first_files, tmp_path):
    reader_in(shutil.copytree(first_files, tmp_path / "sample")).follow(CHAPTERS[title])


def test_megatron_takes_the_flags(first_files, pytestconfig, tmp_path):
    python = pytestconfig.getoption("megatron_python")
    if python is None:
        pytest.skip(NO_TRAINERS)
    chapter = CHAPTERS["Training with Megatron"]
    (block,) = (body for language, body in BLOCK.findall(chapter) if language == "sh")
    flags = shlex.split(block.replace("\\\n", ""))
    whole, blend, resets = map(str.split, re.findall(r"^\|.*\| `(--.*?)`", chapter, re.M))

    folder = shutil.copytree(first_files, tmp_path / "sample")
    run("split", "data/train", "-o", "data/", "--ratios", "web=1,books=1", cwd=folder)
    with Remote(python, "real_megatron_flags") as megatron:
        # Of a flag that is given twice, the last counts.
        for arguments, sources in [
            (flags, {"train": "train", "valid": "valid"}),
            (flags[4:] + whole, {"train": "all", "valid": "all"}),
            (flags + blend + resets, {"train": "train", "valid": "valid"}),
        ]:
            found = megatron.call("first_samples", arguments, cwd=folder)
            for part, source in sources.items():
                assert_made_of(found[part], found["eod"], folder / "data" / source)


def assert_made_of(sample: list[int], end: int, prefix: Path) -> None:
    """Between the sample's end tokens are whole documents of the dataset."""
    documents = set(run("decode", prefix, "--ids").decode().splitlines())
    ends = [position + 1 for position, token in enumerate(sample) if token == end]
    assert len(ends) > 1
    for start, stop in pairwise(ends):
        assert " ".join(map(str, sample[start:stop])) in documents
