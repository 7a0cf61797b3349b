"""Installs the packages of TOKMILL_DIST, and tries them away from the checkout."""

import os
import subprocess
from pathlib import Path

import pytest

pytest.register_assert_rewrite("installing")

from installing import package, shell  # noqa: E402


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("PYTHONPATH", "LD_LIBRARY_PATH", "PYTHONPYCACHEPREFIX"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def tarball(tmp_path_factory):
    """The prefix that it is unpacked to."""
    prefix = tmp_path_factory.mktemp("tarball") / "with space"
    prefix.mkdir()
    shell(f"tar xf '{package('*-linux-*.tar.gz')}' --strip-components=1 -C '{prefix}'")
    return prefix


@pytest.fixture
def deb(tmp_path):
    """The prefix that it is installed to. An installation that is there already is left alone."""
    present = subprocess.run(["dpkg", "--status", "tokmill"], capture_output=True).returncode == 0
    if present or os.geteuid() != 0:
        shell(f"dpkg --extract '{package('*.deb')}' root")
        yield tmp_path / "root/usr"
        return
    try:
        shell(f"dpkg --install '{package('*.deb')}'")
        yield Path("/usr")
    finally:
        shell("dpkg --purge tokmill")
    shell("test ! -e /usr/bin/tokmill && test ! -e /usr/lib/tokmill")
