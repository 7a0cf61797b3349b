"""These run under scripts/remote. Each test has an empty folder, and a bucket of its own."""

import http.client
import os
import uuid
from urllib.parse import urlsplit

import boto3
import pytest

pytest.register_assert_rewrite("cli")

from servers import Faulty, files_in, serving  # noqa: E402

MINIO = os.environ["AWS_ENDPOINT_URL"]
assert urlsplit(MINIO).hostname == "127.0.0.1"


class Bucket:
    def __init__(self):
        self.client = boto3.client("s3", endpoint_url=MINIO, region_name="us-east-1")
        self.name = uuid.uuid4().hex
        self.url = f"s3://{self.name}"
        self.client.create_bucket(Bucket=self.name)

    def put(self, key, data):
        self.client.put_object(Bucket=self.name, Key=key, Body=data)

    def upload(self, folder):
        for path, data in files_in(folder).items():
            self.put(f"{folder}/{path}", data)

    def files(self, start):
        """By what follows the start of their keys."""
        listed = self.client.list_objects_v2(Bucket=self.name, Prefix=start).get("Contents", [])
        return {
            each["Key"].removeprefix(start): self.client.get_object(
                Bucket=self.name, Key=each["Key"]
            )["Body"].read()
            for each in listed
        }

    def open_uploads(self, key):
        return self.client.list_multipart_uploads(Bucket=self.name, Prefix=key).get("Uploads", [])


class Proxy(Faulty):
    """Passes all on as it is, so that MinIO checks the signatures."""

    def answer(self):
        connection = http.client.HTTPConnection(urlsplit(MINIO).netloc)
        connection.request(self.command, self.path, self.body or None, dict(self.headers))
        response = connection.getresponse()
        headers = {k: v for k, v in response.getheaders() if k != "Transfer-Encoding"}
        answer = response.status, headers, response.read()
        connection.close()
        return answer


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")


@pytest.fixture
def bucket():
    return Bucket()


@pytest.fixture
def proxy(monkeypatch):
    with serving(Proxy) as server:
        monkeypatch.setenv("AWS_ENDPOINT_URL", server.url)
        yield server
