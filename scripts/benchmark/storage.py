"""The folder outside the source tree that keeps what is slow to make."""

import fcntl
import hashlib
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path


def say(message: str) -> None:
    print(f"==> {message}", file=sys.stderr, flush=True)


def cached(name: str, make: Callable[[Path], object]) -> Path:
    """The file `name` under TOKMILL_TOOLS, written by `make` if it is not there yet."""
    path = Path(os.environ["TOKMILL_TOOLS"], name)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.with_name(f".{path.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Parallel test workers ask for the same files.
        if not path.exists():
            # Renamed once whole, so that an interrupted run leaves nothing that looks finished.
            partial = path.with_name(f".partial.{path.name}")
            make(partial)
            partial.replace(path)
    return path


def version_of(path: Path) -> str:
    """For the name of what is made from it: a user's corpus may change, or share its name."""
    status = path.stat()
    identity = f"{path.resolve()} {status.st_size} {status.st_mtime_ns}"
    return hashlib.sha256(identity.encode()).hexdigest()[:8]


def in_parts(jsonl: Path, size: int) -> list[Path]:
    """Its lines, in files of about `size` bytes."""
    if jsonl.stat().st_size <= size:
        return [jsonl]

    def make(folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        with jsonl.open("rb") as file:
            for number, text in enumerate(iter(lambda: file.read(size) + file.readline(), b"")):
                (folder / f"{number:06}.jsonl").write_bytes(text)

    return sorted(cached(f"corpora/{jsonl.stem}-{version_of(jsonl)}-parts-{size}", make).iterdir())


def read_jsonl(path: Path) -> Iterator[str]:
    with path.open("rb") as lines:
        for line in lines:
            if not line.isspace():
                yield json.loads(line)["text"]


def write_jsonl(path: Path, texts: Iterable[str]) -> None:
    write_text(path, (json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in texts))


def write_text(path: Path, parts: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(parts)
