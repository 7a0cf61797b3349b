"""What is asked of every kind of installation."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

from cli import EOS, jsonl, parquet, read_sequences, write, zstd

ROOT = Path(__file__).parents[2]
DIST = Path(os.environ["TOKMILL_DIST"])
ON_EVERY_SYSTEM = re.compile(r"lib(c|m|dl|rt|pthread|resolv|z|gcc_s|stdc\+\+)\.so")


def package(pattern):
    (path,) = DIST.glob(pattern)
    return path


def shell(command, *folders, code=0):
    """All that the command prints, with `folders` at the front of PATH."""
    path = os.pathsep.join([*map(str, folders), os.environ["PATH"]])
    result = subprocess.run(
        ["bash", "-c", f"exec 2>&1; {command}"],
        env=os.environ | {"PATH": path},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        text=True,
        timeout=1800,
    )
    assert result.returncode == code, result.stdout
    return result.stdout


def wheel_for(python):
    minor = int(shell(f"'{python}' -c 'import sys; print(sys.version_info.minor)'"))
    return package("*-abi3-*.whl" if minor >= 12 else f"*-cp3{minor}-*.whl")


def pip_install(*requirements, python=sys.executable):
    """Into `env`, which has nothing in it at first, not even pip."""
    shell(f"'{python}' -m venv --without-pip env")
    pip = f"'{python}' -m pip --python env/bin/python"
    shell(f"{pip} install --no-compile {shlex.join(map(str, requirements))}")


def check_main_job(bin_folder, name="in.jsonl.zst"):
    write("in.jsonl.zst", zstd(jsonl(["ab", "é"])))
    write("in.parquet", parquet({"text": ["ab", "é"]}))
    shell(f"'{bin_folder}/tokmill' encode {name} -t bytes -o out --append-eos --force")
    assert read_sequences("out") == [[*b"ab", EOS], [*"é".encode(), EOS]]


def check_fairseq_folder(bin_folder, folder):
    assert not (bin_folder / "fairseq-preprocess").exists()
    assert [path.name for path in Path(folder).iterdir()] == ["fairseq-preprocess"]
    write("train", "b a b\n")
    shell("fairseq-preprocess --only-source --trainpref train --destdir data-bin", folder)
    assert read_sequences("data-bin/train") == [[4, 5, 4, 2]]


def check_own_libraries(binary, folder):
    found = re.findall(r"(\S+) => (.*?)(?: \(0x.*)?$", shell(f"ldd '{binary}'"), re.MULTILINE)
    assert found
    for name, path in found:
        assert ON_EVERY_SYSTEM.match(name) or Path(path).resolve().is_relative_to(folder), path
