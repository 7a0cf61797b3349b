"""Every test runs in an empty folder of its own, offline, with empty caches."""

import os
import tempfile

import pytest

pytest.register_assert_rewrite("cli")


def pytest_make_parametrize_id(val):
    """A gzip file holds the time, and the processes of one run must agree on the tests' names."""
    return "gzip" if isinstance(val, bytes) and b"\x1f\x8b\x08" in val else None


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    work = tmp_path / "work"
    work.mkdir()
    monkeypatch.chdir(work)
    services = ("HF_", "HUGGING", "TRANSFORMERS_OFFLINE", "AWS_", "XDG_")
    own = ("TOKMILL_KERNEL", "TOKMILL_CACHE", "TOKMILL_HTTP")
    for name in list(os.environ):
        if name.startswith(services + own) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("TOKMILL_CACHE_DIR", str(tmp_path / "compiled"))
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("AWS_ENDPOINT_URL", "http://127.0.0.1:9")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "aws_config"))
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(tmp_path / "aws_credentials"))


@pytest.fixture
def in_memory(isolated, monkeypatch):
    """Moves a test of very many runs to tmpfs, where syncing costs nothing."""
    parent = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
    with tempfile.TemporaryDirectory(dir=parent) as folder:
        monkeypatch.chdir(folder)
        yield
