"""Tests of the installed module. Each runs offline, in a folder of its own with a t.json."""

import pytest

from cli import write
from toy_tokenizers import byte_level_bpe


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TOKMILL_CACHE_DIR", str(tmp_path / "compiled"))
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    spec = byte_level_bpe(before=["<s>"], after=["</s>"])
    template = spec["post_processor"]
    second = {"Sequence": {"id": "B", "type_id": 1}}
    template["pair"] = [*template["single"], second, {"SpecialToken": {"id": "</s>", "type_id": 1}}]
    write("t.json", spec)
