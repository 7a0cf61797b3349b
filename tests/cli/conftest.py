"""Every test runs in an empty folder of its own, offline, with an empty Hugging Face cache."""

import os
import tempfile

import pytest

pytest.register_assert_rewrite("cli")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    work = tmp_path / "work"
    work.mkdir()
    monkeypatch.chdir(work)
    for name in list(os.environ):
        if name.startswith(("HF_", "XDG_", "TOKMILL_KERNEL")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")


@pytest.fixture
def in_memory(isolated, monkeypatch):
    """Moves a test of very many runs to tmpfs, where syncing costs nothing."""
    parent = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
    with tempfile.TemporaryDirectory(dir=parent) as folder:
        monkeypatch.chdir(folder)
        yield
