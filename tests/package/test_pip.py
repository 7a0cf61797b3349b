"""pip installs the wheel, the source archive and a git URL into clean environments."""

import re
import sys
from importlib.metadata import metadata
from pathlib import Path

import pytest
import tomllib
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from cli import write
from installing import (
    DIST,
    ROOT,
    check_fairseq_folder,
    check_main_job,
    check_own_libraries,
    pip_install,
    shell,
    wheel_for,
)

(SOURCE_ARCHIVE,) = (path for path in DIST.glob("*.tar.gz") if "-linux-" not in path.name)
USE = """
import tokmill
tokmill.encode("in.jsonl.zst", "bytes", "again")
assert tokmill.Tokenizer("bytes").decode(tokmill.Dataset("again")[1]) == "é"
print(tokmill.fairseq_folder())
"""


def check_installation(requirement):
    bin_folder = Path("env/bin").absolute()
    pip_install(requirement)
    check_main_job(bin_folder)
    check_main_job(bin_folder, "in.parquet")
    assert re.search(r"commit [0-9a-f]{12}", shell("env/bin/tokmill --version"))
    write("use.py", USE)
    check_fairseq_folder(bin_folder, shell("env/bin/python use.py").strip())
    (module,) = Path("env/lib").resolve().glob("*/site-packages/tokmill")
    for binary in (module / "bin/tokmill", *module.glob("_native.*.so")):
        check_own_libraries(binary, module)


def test_wheel():
    check_installation(f"{wheel_for(sys.executable)}[parquet]")


@pytest.mark.parametrize("source", [SOURCE_ARCHIVE, f"git+file://{ROOT}"], ids=["sdist", "git"])
def test_from_source(source):
    """The URL gives what is committed."""
    check_installation(source)


def test_the_oldest_python_can_get_what_builds_it():
    """pyarrow drops versions of Python sooner than tokmill does."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    oldest = project["project"]["requires-python"].removeprefix(">=")
    (pin,) = [
        wanted
        for wanted in map(Requirement, project["build-system"]["requires"])
        if wanted.name == "pyarrow" and wanted.marker.evaluate({"python_version": oldest})
    ]
    installed = metadata("pyarrow")
    serves_oldest = oldest in SpecifierSet(installed["Requires-Python"])
    assert serves_oldest or installed["Version"] not in pin.specifier


def test_missing_system_packages_are_named():
    shell(f"tar xf '{SOURCE_ARCHIVE}' --strip-components=1")
    hidden = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("CLI11", "simdjson")]
    output = shell(f"PKG_CONFIG_LIBDIR=/nowhere cmake -B build {' '.join(hidden)}", code=1)
    named = output.partition("apt-get install")[2].split()
    assert {"libcli11-dev", "libsimdjson-dev", "libre2-dev", "libzstd-dev"} <= set(named)
    assert "libbz2-dev" not in named
