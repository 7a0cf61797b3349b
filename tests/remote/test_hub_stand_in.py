"""Hugging Face's own client accepts the server that stands in for the hub in the tests."""

from huggingface_hub import HfFileSystem, constants

from corpora import write_every_kind
from servers import files_in, push, serving_hub


def test_it_lists_and_reads_the_same(monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    write_every_kind("set", 600)
    files = files_in("set")
    with serving_hub(monkeypatch) as hub:
        push(hub, "set")
        push(hub, "set", "refs/pr/7")
        client = HfFileSystem(endpoint=hub.url)
        for root in ("datasets/org/set", "datasets/org/set@refs/pr/7"):
            assert client.find(root) == sorted(f"{root}/{path}" for path in files)
            for path in ("kinds/part.csv", "a b+c.jsonl", "日本/語.jsonl"):
                assert client.cat_file(f"{root}/{path}", 2, 9) == files[path][2:9]
