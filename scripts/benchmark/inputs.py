"""Inputs that the suites derive from the corpora and tokenizers, or make up."""

import base64
import json
import random
import re
import string
from collections.abc import Iterator
from functools import cache
from itertools import cycle, islice
from pathlib import Path

from benchmark.corpora import corpus
from benchmark.references import openai_encoding
from benchmark.storage import cached, read_jsonl, version_of, write_jsonl, write_text

MB = 1_000_000
ONE_DOCUMENT = ("--input-format", "text", "--doc", "file")
LINE_BYTES = range(20, 101)  # 60 on average.

RUN_ALPHABETS = {
    "one letter": "a",
    "random letters": string.ascii_lowercase,
    "spaces": " ",
    "digits": string.digits,
    "punctuation": string.punctuation,
    "Chinese": "".join(map(chr, range(0x4E00, 0x9FA6))),
}


def unbroken_run(kind: str, size: int) -> Path:
    """A shorter run is the start of a longer one."""
    alphabet, rng = RUN_ALPHABETS[kind], random.Random(0)
    length = size // len(alphabet[0].encode())
    parts = ("".join(rng.choices(alphabet, k=min(MB, length - at))) for at in range(0, length, MB))
    name = f"corpora/run-{kind.replace(' ', '-')}-{size}.txt"
    return cached(name, lambda path: write_text(path, parts))


def _cut_into_lines(jsonl: Path) -> Iterator[str]:
    """Cuts before a space where one is near, or else between characters."""
    lengths = cycle(random.Random(0).sample(LINE_BYTES, len(LINE_BYTES)))
    for text in read_jsonl(jsonl):
        data = text.encode().replace(b"\n", b" ").replace(b"\r", b" ")
        start = due = 0
        while (due := due + next(lengths)) < len(data):
            if (end := data.rfind(b" ", due - 15, due)) < 0:
                end = due
                while data[end] & 0xC0 == 0x80:
                    end -= 1
            yield data[start:end].decode()
            start = end
        if data:
            yield data[start:].decode()


def as_short_lines(jsonl: Path) -> tuple[Path, Path]:
    """All the text, its line breaks made spaces, in short lines: as plain text and as JSONL."""
    name = f"corpora/{jsonl.stem}-lines-{version_of(jsonl)}"
    ended = (line + "\n" for line in _cut_into_lines(jsonl))
    return (
        cached(f"{name}.txt", lambda path: write_text(path, ended)),
        cached(f"{name}.jsonl", lambda path: write_jsonl(path, _cut_into_lines(jsonl))),
    )


def code_as_one_document() -> Path:
    return cached("corpora/code.txt", lambda path: write_text(path, read_jsonl(corpus("code"))))


def short_lines(count: int) -> Path:
    """Every line differs, which also tries the caches with endless new words."""
    lines = (f"w{number:x}\n" for number in range(count))
    return cached(f"corpora/lines-{count}.txt", lambda path: write_text(path, lines))


def plain_lines(jsonl: Path, scratch: Path) -> Path:
    """The texts' lines, all ended by LF, as fairseq's workers can repeat one after a lone CR."""
    path = scratch / "lines.txt"
    lines = (line for text in read_jsonl(jsonl) for line in re.split(r"\r\n?|\n", text))
    write_text(path, (line + "\n" for line in lines if line.strip()))
    return path


def replace_underscores(text: Path) -> None:
    """gensim takes a word with an underscore for a phrase."""
    text.write_bytes(text.read_bytes().replace(b"_", b"-"))


def head(source: Path, size: int, scratch: Path) -> Path:
    """The lines that start in the first `size` bytes."""
    path = scratch / f"head-{size}{source.suffix}"
    with source.open("rb") as file:
        path.write_bytes(file.read(size) + file.readline())
    return path


def sample(source: Path, step: int) -> Path:
    """One line in every `step`, so that all parts of the corpus have their share."""

    def make(path: Path) -> None:
        with source.open("rb") as lines, path.open("wb") as file:
            file.writelines(islice(lines, 0, None, step))

    return cached(f"corpora/{source.stem}-1-in-{step}-{version_of(source)}.jsonl", make)


@cache
def _identifiers() -> list[str]:
    texts = islice(read_jsonl(corpus("code")), 0, None, 10)
    names = sorted({name for text in texts for name in re.findall(r"[A-Za-z_]\w{7,}", text)})
    random.Random(0).shuffle(names)
    return names


def with_added_tokens(tokenizer: Path, count: int, scratch: Path) -> Path:
    """The tokenizer, extended as users do it: with identifiers that occur in the corpus."""
    spec = json.loads(tokenizer.read_bytes())
    vocabulary = [*dict(spec["model"]["vocab"]), *(t["content"] for t in spec["added_tokens"])]
    known = set(vocabulary)
    new = islice((name for name in _identifiers() if name not in known), count)
    rules = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized", "special"), False)
    spec["added_tokens"] += [
        {"id": token_id, "content": name, **rules} for token_id, name in enumerate(new, len(known))
    ]
    path = scratch / f"added-{count}.json"
    path.write_text(json.dumps(spec))
    return path


def with_pre_tokenizers(tokenizer: Path, steps: list[object], scratch: Path) -> Path:
    spec = json.loads(tokenizer.read_bytes())
    spec["pre_tokenizer"] = {"type": "Sequence", "pretokenizers": steps}
    path = scratch / "other-pattern.json"
    path.write_text(json.dumps(spec, ensure_ascii=False), encoding="utf-8")
    return path


def _tiktoken_rows(vocabulary: dict[str, int], added: set[str]) -> Iterator[str]:
    # Byte-level BPE spells a printable byte as itself, and the others from U+0100 on.
    printable = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
    others = [byte for byte in range(256) if byte not in printable]
    to_byte = dict(enumerate(others, 0x100))
    for token in sorted(vocabulary.keys() - added, key=vocabulary.__getitem__):
        spelling = token.translate(to_byte).encode("latin-1", errors="replace")
        yield f"{base64.b64encode(spelling).decode()} {vocabulary[token]}\n"


def tiktoken_twin(tokenizer: Path, scratch: Path) -> Path | None:
    """The OpenAI encoding with the vocabulary of this tokenizer.json, as r50k is to GPT-2."""
    spec = json.loads(tokenizer.read_bytes())
    added = {token["content"] for token in spec["added_tokens"]}
    path = scratch / "twin.tiktoken"
    write_text(path, _tiktoken_rows(dict(spec["model"]["vocab"]), added))
    return path if openai_encoding(path) else None
