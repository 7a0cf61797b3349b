"""The wheels and the tarball, on the oldest system that they are for, and with other Pythons."""

import os
import re
import zipfile
from pathlib import Path

import pytest

from cli import EOS, dataset_bytes, read_sequences, run, write
from corpora import write_every_kind
from installing import DIST, ROOT, check_own_libraries, pip_install, shell, wheel_for
from servers import Web, push, serving, serving_hub
from toy_tokenizers import byte_level_bpe

TOOLCHAIN = Path(os.environ["TOKMILL_TOOLCHAIN"])
GLIBC = TOOLCHAIN / "x86_64-conda-linux-gnu/sysroot/lib64"
# With that loader and no cache, this machine's own libraries cannot be found.
OLD_LOADER = (
    f"'{GLIBC}/ld-2.28.so' --inhibit-cache --library-path '{GLIBC}:{os.environ['OLD_SYSTEM']}/lib'"
)
BESIDE_SSL = """
import ssl, lzma, tokmill
tokenizer = tokmill.Tokenizer("org/toy")
assert tokenizer.decode(tokenizer.encode("hello")) == "hello"
assert "/tokmill-libssl" in open("/proc/self/maps").read()
"""
BESIDE_PYARROW = """
import sys
for name in sys.argv[1:]:
    __import__(name)
import pyarrow, pyarrow.parquet, tokmill
tokenizer = tokmill.Tokenizer("bytes")
pyarrow.parquet.write_table(pyarrow.table({"text": ["ab"]}), "in.parquet")
tokmill.encode("in.parquet", "bytes", "out", append_eos=True, force=True)
tokmill.convert("out", "table", format="parquet")
rows = pyarrow.parquet.read_table("table")["input_ids"].to_pylist()
assert rows == [tokmill.Dataset("out")[0].tolist()] == [[*tokenizer.encode("ab"), 256]]
try:
    tokmill.Tokenizer("./none.json")
except tokmill.Error:
    print("fine")
"""


def check_on_old_system(program, monkeypatch):
    """Every format and compression, from the hub, which takes all the libraries that it carries."""
    write_every_kind("set")
    run("encode set -t bytes -o expected")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HOME", "hf")
    with serving_hub(monkeypatch) as hub:
        push(hub, "set")
        job = f"'{program}' encode hf://datasets/org/set -t bytes -o out"
        log = shell(f"no_proxy=127.0.0.1 LD_DEBUG=files {OLD_LOADER} {job}")
        keys = f"AWS_ENDPOINT_URL_S3={hub.url} AWS_ACCESS_KEY_ID=a AWS_SECRET_ACCESS_KEY=b"
        shell(f"no_proxy=127.0.0.1 {keys} {OLD_LOADER} '{program}' count s3://a/b -t bytes", code=1)
        assert hub.requests[-1][1]["Authorization"].startswith("AWS4-HMAC-SHA256")
    assert dataset_bytes() == dataset_bytes("expected")
    loaded = re.findall(r"calling init: (.*)", log)
    assert any("libparquet" in path for path in loaded)
    assert not [path for path in loaded if path.startswith(("/lib", "/usr/lib"))]


def test_the_tarball_on_glibc_2_28(tarball, monkeypatch):
    check_on_old_system(tarball / "bin/tokmill", monkeypatch)


@pytest.mark.parametrize(
    ("python", "pyarrow"), [("OLDEST_PYTHON", "pyarrow==18.1.0"), ("NEWEST_PYTHON", "pyarrow")]
)
def test_a_wheel_on_glibc_2_28_beside_any_pyarrow(python, pyarrow, monkeypatch):
    python = os.environ[python]
    pip_install(wheel_for(python), python=python)
    module = next(Path("env/lib").resolve().glob("*/site-packages/tokmill"))
    check_on_old_system(module / "bin/tokmill", monkeypatch)
    for library in module.glob("lib/tokmill/*.so*"):
        check_own_libraries(library, module)
    write("use.py", BESIDE_SSL)
    with serving(Web) as hub:
        write("hub/org/toy/resolve/main/tokenizer.json", byte_level_bpe())
        settings = f"PYTHONPATH={module.parent} HF_ENDPOINT={hub.url}/hub no_proxy=127.0.0.1"
        shell(f"{settings} {OLD_LOADER} {python} use.py")

    pip_install(pyarrow, python=python)
    write("use.py", BESIDE_PYARROW)
    for first in ("pyarrow.parquet", "tokmill._native"):
        assert shell(f"env/bin/python use.py {first}") == "fine\n"
    assert read_sequences("out") == [[*b"ab", EOS]]


@pytest.mark.parametrize("wheel", sorted(DIST.glob("*.whl")), ids=lambda path: path.name)
def test_an_index_would_take_the_wheel(wheel):
    assert wheel.name.endswith("-manylinux_2_28_x86_64.whl")
    assert wheel.stat().st_size < 100_000_000
    verdict = " ".join(shell(f"'{TOOLCHAIN}/bin/auditwheel' show '{wheel}'").split())
    assert int(re.search(r'platform tag: "manylinux_2_(\d+)', verdict)[1]) <= 28
    licensed = set(re.findall(r"/licenses/([^/]+)/\S", " ".join(zipfile.ZipFile(wheel).namelist())))
    assert {
        "arrow",
        "libcurl",
        "libiconv",
        "openssl",
        "re2",
        "simdjson",
        "cli11",
        "nanobind",
    } <= licensed


def test_workflows_and_the_conda_recipe():
    workflows = [ROOT / ".github/workflows/release.yml", ROOT / "recipes/ci/workflow.yml"]
    shell(f"'{TOOLCHAIN}/bin/actionlint' {' '.join(map(str, workflows))}")
    version = run("--version").stdout.decode().split()[1]
    assert f"version: {version}\n" in (ROOT / "recipes/conda/recipe.yaml").read_text()
