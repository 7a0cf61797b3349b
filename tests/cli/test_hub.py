"""Hub names, against mock servers on the loopback interface."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from cli import encode, error, write
from toy_tokenizers import HELLO, PAD, byte_level_bpe

COMMIT = "0123456789" * 4
TOKENIZER = json.dumps(byte_level_bpe()).encode()
MAIN_FILE = "/org/toy/resolve/main/tokenizer.json"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers["Authorization"]))
        status, headers, body = self.server.routes.get(self.path, (404, {}, b""))
        self.send_response(status)
        for header in {"X-Repo-Commit": COMMIT, "Content-Length": len(body), **headers}.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


def serve():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.routes, server.requests = {}, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def mirror():
    yield from serve()


@pytest.fixture
def hub(isolated, monkeypatch):
    for server in serve():
        server.routes[MAIN_FILE] = (200, {}, TOKENIZER)
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        monkeypatch.delenv("HF_HUB_OFFLINE")
        yield server


def encode_hello(options=""):
    return encode(f"- {options}", "org/toy", stdin=b"hello")


@pytest.mark.parametrize(("variable", "cache"), [("HF_HOME", "c/hub"), ("HF_HUB_CACHE", "c")])
def test_download_fills_the_cache_and_is_not_repeated(hub, monkeypatch, variable, cache):
    monkeypatch.setenv(variable, str(Path("c").resolve()))
    assert encode_hello() == [[HELLO]]
    folder = Path(cache, "models--org--toy")
    assert (folder / "refs/main").read_text() == COMMIT
    assert (folder / "snapshots" / COMMIT / "tokenizer.json").read_bytes() == TOKENIZER
    hub.requests.clear()
    assert encode_hello() == [[HELLO]]
    assert hub.requests == []


def test_configured_eos_is_there_for_a_later_offline_run(hub, monkeypatch):
    config = "/org/toy/resolve/main/tokenizer_config.json"
    hub.routes[config] = (200, {}, b'{"eos_token": "<pad>"}')
    encode_hello()
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert encode_hello("--append-eos") == [[HELLO, PAD]]


def test_cache_that_huggingface_hub_filled():
    folder = Path(os.environ["HF_HOME"], "hub/models--org--toy")
    write(folder / "refs/main", COMMIT)
    write(folder / "blobs/abc", TOKENIZER)
    (folder / "snapshots" / COMMIT).mkdir(parents=True)
    (folder / "snapshots" / COMMIT / "tokenizer.json").symlink_to("../../blobs/abc")
    assert encode_hello() == [[HELLO]]


def test_offline_asks_nobody(hub, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert "HF_HUB_OFFLINE" in error("count - -t org/toy")
    assert hub.requests == []


def test_token_does_not_follow_a_redirect_to_another_server(hub, mirror, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "made-up")
    hub.routes[MAIN_FILE] = (307, {"Location": "/moved"}, b"")
    hub.routes["/moved"] = (302, {"Location": f"{mirror.url}/blob"}, b"")
    mirror.routes["/blob"] = (200, {}, TOKENIZER)
    assert encode_hello() == [[HELLO]]
    assert hub.requests[:2] == [(MAIN_FILE, "Bearer made-up"), ("/moved", "Bearer made-up")]
    assert mirror.requests == [("/blob", None)]


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        ((401, {}, b""), "HF_TOKEN"),
        ((404, {}, b""), "not found"),
        ((500, {}, b"oops"), "500"),
        ((302, {"Location": MAIN_FILE}, b""), "redirects"),
        ((200, {"Content-Length": len(TOKENIZER)}, TOKENIZER[:99]), "cannot download"),
        ((200, {"Content-Type": "text/html"}, b"<html>Sign in to the proxy</html>"), "JSON"),
    ],
)
def test_failed_download_is_explained_and_not_remembered(hub, response, cause):
    hub.routes[MAIN_FILE] = response
    message = error("count - -t org/toy")
    assert "toy" in message
    assert cause in message
    hub.routes[MAIN_FILE] = (200, {}, TOKENIZER)
    assert encode_hello() == [[HELLO]]
