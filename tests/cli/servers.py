"""Servers on loopback that can be made to fail: the web, and a stand-in for the hub."""

import hashlib
import json
import random
import re
import socket
import struct
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, quote, unquote, urlsplit

FAULTS = ["stall", "reset", "short", "429", "503"]


class Server(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []  # Each one's path and headers.
        self.sent = 0  # The bytes of files.
        self.connections = 0
        self.faults = []  # One request in five gets one of these.
        self.intercept = lambda request: None  # It may give an answer in place of the usual one.
        self.chance = random.Random(0)

    def handle_error(self, request, address):
        """Clients hang up."""


@contextmanager
def serving(handler, **attributes):
    with Server(handler) as server:
        vars(server).update(attributes)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


class Faulty(BaseHTTPRequestHandler):
    """A subclass has answer(), which gives a status, headers and a body."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def setup(self):
        super().setup()
        self.server.connections += 1

    def handle_any(self):
        server = self.server
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        server.requests.append((self.path, dict(self.headers)))
        fails = server.faults and server.chance.randrange(5) == 0
        fault = server.chance.choice(server.faults) if fails else None
        if fault == "429":
            return self.send(429, {"Retry-After": 0}, b"")
        if fault == "503":
            return self.send(server.chance.choice([500, 502, 503, 504]), {}, b"<html>")
        return self.send(*(server.intercept(self) or self.answer()), fault)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = handle_any

    def send(self, status, headers, body, fault=None):
        part = body[: self.server.chance.randrange(len(body) + 1) * 9 // 10] if fault else body
        if part or not fault:
            self.send_response(status)
            for name, value in ({"Content-Length": len(body)} | headers).items():
                if value is not None:
                    self.send_header(name, value)
            self.end_headers()
        if self.command != "HEAD":
            self.server.sent += len(part) if status == 206 else 0
            self.wfile.write(part)
        self.close_connection = bool(fault) or headers.get("Content-Length", 0) is None
        if fault == "stall":
            with suppress(OSError):
                self.connection.recv(1)
        if fault == "reset":
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.rfile.close()
            self.connection.close()

    def ranged(self, data, headers):
        asked = re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))
        if not asked or not getattr(self.server, "has_ranges", True):
            return 200, headers, data
        first, last = int(asked[1]), min(int(asked[2] or len(data)), len(data) - 1)
        if first >= len(data):
            return 416, {}, b""
        where = {"Content-Range": f"bytes {first}-{last}/{len(data)}"}
        return 206, headers | where, data[first : last + 1]

    def log_message(self, *arguments):
        pass


class Web(Faulty):
    """Serves the working folder."""

    def answer(self):
        path = Path(unquote(urlsplit(self.path).path)[1:])
        if not path.is_file():
            return 404, {}, b"none"
        headers = {"ETag": f'"{path.stat().st_mtime_ns}"'} | getattr(self.server, "headers", {})
        return self.ranged(path.read_bytes(), headers)


class Cdn(Faulty):
    """Serves `blobs` to those with the current `signature`."""

    def answer(self):
        url = urlsplit(self.path)
        signature, _, bound_to = url.query.partition("&range=")
        if signature != f"Signature={self.server.signature}":
            return 403, {}, b"expired"
        if bound_to not in ("", self.headers["Range"]):
            return 403, {}, b"invalid range"
        return self.ranged(self.server.blobs[url.path[1:]], {})


class Hub(Faulty):
    """The dataset org/set: `commits` has each one's files, and `branches` their commits."""

    PAGE = 500

    def answer(self):
        url = urlsplit(self.path)
        found = re.fullmatch(r"(?:/api)?/datasets/org/set(?:/([\w-]+)/([^/]+)/?(.*))?", url.path)
        if not found:
            return 401, {"X-Error-Code": "RepoNotFound"}, b""
        action, revision, path = found[1], unquote(found[2] or "main"), unquote(found[3] or "")
        commit = self.server.branches.get(revision, revision)
        if commit not in self.server.commits:
            return 404, {"X-Error-Code": "RevisionNotFound"}, b""
        files = self.server.commits[commit]
        if action == "tree":
            return self.tree(files, path, parse_qs(url.query))
        if action != "resolve":
            return 200, {}, json.dumps({"id": "org/set", "sha": commit}).encode()
        if self.server.token and self.headers["Authorization"] != f"Bearer {self.server.token}":
            return 401, {"X-Error-Code": "GatedRepo"}, b""
        if path not in files:
            return 404, {"X-Error-Code": "EntryNotFound"}, b""
        cdn = self.server.cdn
        cdn.blobs[oid_of(files[path])] = files[path]
        location = f"{cdn.url}/{oid_of(files[path])}?Signature={cdn.signature}"
        location += f"&range={self.headers.get('Range', '')}"  # It is good for that range alone.
        return 302, {"Location": location, "X-Repo-Commit": commit}, b""

    def tree(self, files, folder, query):
        start = f"{folder}/" if folder else ""
        is_recursive = query.get("recursive", [""])[0].lower() == "true"
        entries = {}
        for path, data in files.items():
            if not path.startswith(start):
                continue
            name, slash, _ = path.removeprefix(start).partition("/")
            if slash:
                entries[start + name] = {"type": "directory", "size": 0, "oid": "0"}
            if is_recursive or not slash:
                entries[path] = {"type": "file", "size": len(data), "oid": oid_of(data)}
        if not entries:
            return 404, {"X-Error-Code": "EntryNotFound"}, b""
        listed = [{"path": path, **entries[path]} for path in sorted(entries, reverse=True)]
        first = int(query.get("cursor", [0])[0])
        headers = {}
        if first + self.PAGE < len(listed):
            page = f"{self.server.url}{urlsplit(self.path).path}?recursive={is_recursive}"
            headers["Link"] = f'<{page}&cursor={first + self.PAGE}>; rel="next"'
        return 200, headers, json.dumps(listed[first : first + self.PAGE]).encode()


def oid_of(data):
    return hashlib.sha1(data).hexdigest()


def files_in(folder):
    paths = (path for path in Path(folder).rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


def push(hub, folder, branch="main"):
    """Makes a commit of the folder's files."""
    commit = oid_of(f"commit {len(hub.commits)}".encode())
    hub.commits[commit] = files_in(folder)
    hub.branches[branch] = commit
    return commit


@contextmanager
def serving_hub(monkeypatch):
    with (
        serving(Cdn, blobs={}, signature="s1gnature") as cdn,
        serving(Hub, commits={}, branches={}, cdn=cdn, token=None) as hub,
    ):
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        monkeypatch.delenv("HF_HUB_OFFLINE")
        yield hub


def address(server, path):
    return f"{server.url}/{quote(path)}"
