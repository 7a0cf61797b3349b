"""Hub names, against mock servers on the loopback interface."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from cli import encode, error, run, write
from toy_tokenizers import HELLO, PAD, byte_level_bpe, wordpiece_vocab

COMMIT, NEWER = "0123456789" * 4, "abcdef0123" * 4
TOKENIZER = json.dumps(byte_level_bpe()).encode()
MAIN_FILE = "/org/toy/resolve/main/tokenizer.json"
AT_ONCE = {"Retry-After": 0}
CONFIGS = ["tokenizer_config.json", "config.json", "special_tokens_map.json", "added_tokens.json"]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers["Authorization"]))
        answer = self.server.routes.get(self.path, (404, {}, b""))
        # A list has an answer for each request, and its last for all after those.
        if isinstance(answer, list):
            answer = answer.pop(0) if len(answer) > 1 else answer[0]
        status, headers, body = answer
        commit = COMMIT if f"/{COMMIT}/" in self.path else self.server.main
        self.send_response(status)
        usual = {"X-Repo-Commit": commit, "Content-Length": len(body)}
        for name, value in (usual | headers).items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


def serve():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.routes, server.requests, server.main = {}, [], COMMIT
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


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def cached_model():
    return Path(os.environ["HF_HOME"], "hub/models--org--toy")


@pytest.mark.parametrize(
    ("variable", "value", "cache"),
    [
        ("HF_HOME", "{}/c", "c/hub"),
        ("HF_HOME", "~/c", "c/hub"),
        ("HF_HUB_CACHE", "{}/c", "c"),
        ("HF_HUB_CACHE", "${{HOME}}/$NOT_SET/c", "$NOT_SET/c"),
        ("HUGGINGFACE_HUB_CACHE", "$HOME/c", "c"),
    ],
)
def test_download_fills_the_cache_and_is_not_repeated(hub, monkeypatch, variable, value, cache):
    monkeypatch.setenv("HOME", str(Path.cwd()))
    monkeypatch.setenv(variable, value.format(Path.cwd()))
    assert encode_hello() == [[HELLO]]
    folder = Path(cache, "models--org--toy")
    assert (folder / "refs/main").read_text() == COMMIT
    assert (folder / "snapshots" / COMMIT / "tokenizer.json").read_bytes() == TOKENIZER
    assert names_in(folder / ".no_exist" / COMMIT) == sorted(CONFIGS)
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


@pytest.mark.parametrize("variable", ["HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"])
def test_offline_asks_nobody(hub, monkeypatch, variable):
    monkeypatch.setenv(variable, "1")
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
        ((500, AT_ONCE, b"oops"), "500"),
        ((302, {"Location": MAIN_FILE}, b""), "redirects"),
        ((404, {"X-Error-Code": "RevisionNotFound"}, b""), "revision"),
        ((404, {"X-Error-Code": "RepoNotFound"}, b""), "HF_TOKEN"),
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


@pytest.mark.parametrize(
    "failure",
    [
        *((status, AT_ONCE, b"") for status in (408, 429, 500, 502, 503, 504)),
        (429, {"RateLimit": '"api";r=0;t=0'}, b""),
        (200, {"Content-Length": len(TOKENIZER)}, TOKENIZER[:99]),
    ],
)
def test_a_failure_that_passes_is_retried(hub, failure):
    hub.routes[MAIN_FILE] = [failure, (200, {}, TOKENIZER)]
    assert encode_hello() == [[HELLO]]
    assert [path for path, _ in hub.requests].count(MAIN_FILE) == 2


@pytest.mark.parametrize(("status", "requests"), [(503, 6), (403, 1), (400, 1)])
def test_retries_end(hub, status, requests):
    hub.routes[MAIN_FILE] = (status, AT_ONCE, b"")
    assert str(status) in error("count - -t org/toy")
    assert len(hub.requests) == requests


def test_only_the_last_answer_counts(hub):
    del hub.routes[MAIN_FILE]
    page = (302, {"Location": "/blob", "Content-Type": "text/html"}, b"<a>Moved</a>")
    hub.routes["/org/toy/resolve/main/vocab.txt"] = page
    hub.routes["/blob"] = (200, {}, wordpiece_vocab())
    assert encode_hello() == [[2, 5, 3]]


def test_a_snapshot_without_a_tokenizer_gives_way_to_the_newer_commit(hub):
    write(cached_model() / "refs/main", COMMIT)
    write(cached_model() / "snapshots" / COMMIT / "config.json", "{}")
    hub.main = NEWER
    assert encode_hello() == [[HELLO]]
    assert names_in(cached_model() / "snapshots" / COMMIT) == ["config.json"]
    assert names_in(cached_model() / "snapshots" / NEWER) == ["tokenizer.json"]
    assert (cached_model() / "refs/main").read_text() == NEWER


def test_later_files_come_from_the_commit_of_the_first(hub):
    write(cached_model() / "refs/main", COMMIT)
    write(cached_model() / "snapshots" / COMMIT / "tokenizer.json", TOKENIZER)
    hub.main = NEWER
    for revision, token in (("main", "</s>"), (COMMIT, "<pad>")):
        config = json.dumps({"eos_token": token}).encode()
        hub.routes[f"/org/toy/resolve/{revision}/tokenizer_config.json"] = (200, {}, config)
    assert encode_hello("--append-eos") == [[HELLO, PAD]]
    assert names_in(cached_model() / "snapshots") == [COMMIT]
    assert (cached_model() / "refs/main").read_text() == COMMIT


def test_not_cached_is_not_absent():
    write(cached_model() / "refs/main", COMMIT)
    write(cached_model() / "snapshots" / COMMIT / "vocab.txt", wordpiece_vocab())
    assert "tokenizer.json is not in the cache" in error("count - -t org/toy")
    write(cached_model() / ".no_exist" / COMMIT / "tokenizer.json", "")
    assert "tokenizer_config.json" in error("count - -t org/toy")
    write(cached_model() / "snapshots" / COMMIT / CONFIGS[0], {"tokenizer_class": "BertTokenizer"})
    assert "added_tokens.json" in run("count - -t org/toy -q", stdin=b"hello").stderr
    for name in CONFIGS[1:]:
        write(cached_model() / ".no_exist" / COMMIT / name, "")
    assert run("count - -t org/toy -q", stdin=b"hello").stderr == ""


@pytest.mark.parametrize(
    "answer",
    [
        (401, {}, b""),
        (404, {"X-Error-Code": "RepoNotFound"}, b""),
        (404, {"X-Error-Code": "RevisionNotFound"}, b""),
        (200, {"Content-Type": "text/html"}, b"<html>Sign in to the proxy</html>"),
    ],
)
def test_cached_tokenizer_serves_when_the_hub_refuses_its_configs(hub, answer):
    hub.routes[f"/org/toy/resolve/main/{CONFIGS[0]}"] = answer
    error("count - -t org/toy")  # The run that downloads the model has no reason to go on.
    assert "some ids may be wrong" in run("count - -t org/toy -q", stdin=b"hello").stderr
    assert not (cached_model() / ".no_exist").exists()


def test_absence_without_a_commit_is_not_told_to_huggingface_hub(hub, monkeypatch):
    for revision in ("main", COMMIT):
        for name in CONFIGS:
            hub.routes[f"/org/toy/resolve/{revision}/{name}"] = (404, {"X-Repo-Commit": None}, b"")
    assert encode_hello() == [[HELLO]]
    assert not (cached_model() / ".no_exist").exists()
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert run("count - -t org/toy -q", stdin=b"hello").stderr == ""


def test_file_that_only_the_newer_commit_lacks(hub):
    write(cached_model() / "refs/main", COMMIT)
    write(cached_model() / "snapshots" / COMMIT / "tokenizer.json", TOKENIZER)
    hub.routes[f"/org/toy/resolve/main/{CONFIGS[0]}"] = (404, {"X-Repo-Commit": None}, b"")
    hub.routes[f"/org/toy/resolve/{COMMIT}/{CONFIGS[0]}"] = (200, {}, b'{"eos_token": "<pad>"}')
    assert encode_hello("--append-eos") == [[HELLO, PAD]]


def test_cached_tokenizer_serves_when_the_hub_cannot_be_reached(hub):
    write(cached_model() / "refs/main", COMMIT)
    write(cached_model() / "snapshots" / COMMIT / "tokenizer.json", TOKENIZER)
    hub.shutdown()
    hub.server_close()
    messages = run("count - -t org/toy -q", stdin=b"hello").stderr
    assert "cannot be reached" in messages
    assert "trying again" not in messages


@pytest.mark.parametrize(
    ("name", "path", "cached"),
    [
        ("org/toy@refs/pr/1", "refs%2Fpr%2F1/tokenizer.json", "refs/refs/pr/1"),
        ("org/toy/a/b", "main/a/b/tokenizer.json", f"snapshots/{COMMIT}/a/b/tokenizer.json"),
        (f"org/toy@{COMMIT}", f"{COMMIT}/tokenizer.json", f"snapshots/{COMMIT}/tokenizer.json"),
    ],
)
def test_revisions_and_subfolders(hub, monkeypatch, name, path, cached):
    hub.routes = {f"/org/toy/resolve/{path}": (200, {}, TOKENIZER)}
    assert encode("-", name, stdin=b"hello") == [[HELLO]]
    assert (cached_model() / cached).is_file()
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert encode("-", name, stdin=b"hello") == [[HELLO]]


@pytest.mark.parametrize("name", ["org/toy/../x", "org/toy@../x", "org/toy@a?b", "org//toy"])
def test_a_name_cannot_leave_the_cache_or_the_model(hub, name):
    assert "No such file" in error(f"count - -t {name}")
    assert hub.requests == []


@pytest.mark.parametrize(
    ("variables", "sent"),
    [
        ({}, "Bearer saved"),
        ({"HUGGING_FACE_HUB_TOKEN": "older"}, "Bearer older"),
        ({"HUGGING_FACE_HUB_TOKEN": "older", "HF_TOKEN": " newer\n"}, "Bearer newer"),
        ({"HF_TOKEN": "newer", "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1"}, None),
    ],
)
def test_which_token_is_sent(hub, monkeypatch, variables, sent):
    write(Path(os.environ["HF_HOME"], "token"), "saved\n")
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    encode_hello()
    assert {token for _, token in hub.requests} == {sent}
