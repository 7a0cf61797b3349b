"""A folder as a bucket of S3 on the loopback interface, whose every answer is late."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from unittest.mock import patch
from urllib.parse import parse_qs, urlsplit

DELAY_SECONDS = 0.05


class SlowBucket(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, folder: Path) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder = folder
        self.sent: list[int] = []  # The size of each range.


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: SlowBucket

    def begin(self, status: int, size: int, **headers: str) -> None:
        time.sleep(DELAY_SECONDS)
        self.send_response_only(status)
        for name, value in {"Content_Length": str(size), **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()

    def file(self) -> Path:
        return self.server.folder / self.path.removeprefix("/bucket/")

    def do_HEAD(self) -> None:
        is_file = self.file().is_file()
        self.begin(
            200 if is_file else 404, self.file().stat().st_size if is_file else 0, ETag='"1"'
        )

    def do_GET(self) -> None:
        if query := urlsplit(self.path).query:
            self.list(parse_qs(query)["prefix"][0])
            return
        first, last = map(int, self.headers["Range"].removeprefix("bytes=").split("-"))
        size = last + 1 - first
        self.begin(206, size, Content_Range=f"bytes {first}-{last}/{self.file().stat().st_size}")
        with self.file().open("rb") as file:
            self.server.sent.append(self.connection.sendfile(file, first, size))

    def list(self, start: str) -> None:
        entries = "".join(
            f"<Contents><Key>{start}{file.name}</Key><Size>{file.stat().st_size}</Size>"
            '<ETag>"1"</ETag></Contents>'
            for file in (self.server.folder / start).iterdir()
        )
        listing = f"<ListBucketResult>{entries}</ListBucketResult>".encode()
        self.begin(200, len(listing))
        self.wfile.write(listing)


@contextmanager
def serving(folder: Path) -> Iterator[SlowBucket]:
    """While it lasts, s3://bucket/ is the folder."""
    with SlowBucket(folder) as server:
        settings = {
            "AWS_ENDPOINT_URL_S3": f"http://127.0.0.1:{server.server_port}",
            "AWS_ACCESS_KEY_ID": "any",
            "AWS_SECRET_ACCESS_KEY": "any",
            "no_proxy": "127.0.0.1",
        }
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with patch.dict(os.environ, settings):
            yield server
        server.shutdown()
