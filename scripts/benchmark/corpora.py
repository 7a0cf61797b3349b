"""Real text from Debian's packages, as JSONL. Nothing is repeated, since that flatters a cache."""

import gzip
import html
import lzma
import re
import subprocess
import tarfile
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

from benchmark.storage import cached, say, write_jsonl
from benchmark.translations import READERS

# Each package, with a pattern for the paths in it that hold the text.
PROSE_SOURCES = {
    "dict-gcide": r"\.dict\.dz$",
    "dict-wn": r"\.dict\.dz$",
    "dict-foldoc": r"\.dict\.dz$",
    "anarchism": r"\.html$",
    "perl-doc": r"\.pod$",
    "python3.11-doc": r"\.rst\.txt$",
    "debian-handbook": r"\.html$",
}
CJK_SOURCES = {
    **{f"libreoffice-help-{language}": r"\.html$" for language in ("zh-cn", "zh-tw", "ja", "ko")},
    "manpages-zh": r"/man/.*\.gz$",
    "manpages-ja": r"/man/.*\.gz$",
    "manpages-ja-dev": r"/man/.*\.gz$",
    "fortunes-zh": r"/fortunes/[^.]*$",
}
# Debian has few long texts in Arabic, Devanagari or Thai, so programs' messages make up for them.
LANGUAGE_SOURCES = {
    "mediawiki": r"/i18n/(.*/)?(ar|arz|fa|ur|ps|ckb|hi|mr|ne|sa|mai|bho|th|uk|he|vi)\.json$",
    **{
        f"libreoffice-l10n-{language}": r"\.mo$"
        for language in ("ar", "fa", "hi", "mr", "ne", "th", "he", "el", "vi")
    },
    **{
        f"firefox-esr-l10n-{language}": r"\.xpi$"
        for language in ("ar", "fa", "ur", "hi-in", "mr", "ne-np", "th")
    },
    **{f"thunderbird-l10n-{language}": r"\.xpi$" for language in ("ar", "th")},
    "wordpress-l10n": r"[/-](ar|fa_IR|th)\.mo$",
    "dict-freedict-eng-hin": r"\.dict\.dz$",
    **{f"libreoffice-help-{language}": r"\.html$" for language in ("ru", "hi")},
    "fortunes-ru": r"/fortunes/ru/[^.]*$",
}

DOCUMENT_CHARACTERS = 8000  # About the length of a web page.
CJK = re.compile("[\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7a3]")
# Greek, Cyrillic, Hebrew, Arabic, Devanagari, Thai, and the letters that only Vietnamese has.
LANGUAGES = re.compile("[\u0370-\u04ff\u0590-\u06ff\u0900-\u097f\u0e00-\u0e7f\u1ea0-\u1ef9]")
BLOCK_END = re.compile(r"</(?:p|div|h\d|li|tr|pre)>", re.IGNORECASE)
HTML_MARKUP = re.compile(r"<(script|style)\b.*?</\1>|<[^>]*>", re.DOTALL | re.IGNORECASE)
ROFF_REQUEST = re.compile(r"^\..*", re.MULTILINE)
COLOUR = re.compile(r"\x1b\[[\d;]*m")


def tar_files(stream: IO[bytes] | lzma.LZMAFile) -> Iterator[tuple[str, IO[bytes]]]:
    with tarfile.open(fileobj=stream, mode="r|") as archive:
        for member in archive:
            if member.isfile() and (file := archive.extractfile(member)):
                yield member.name, file


def package_files(package: str, pattern: str) -> Iterator[tuple[str, IO[bytes]]]:
    """The matching files of a package, which is downloaded but never installed."""
    say(f"reading the Debian package {package}")
    with tempfile.TemporaryDirectory() as folder:
        download = subprocess.run(
            ["apt-get", "download", package], cwd=folder, capture_output=True, text=True
        )
        if download.returncode:
            raise SystemExit(f"{download.stderr}The corpora need Debian 12's package lists.")
        unpack = ["dpkg-deb", "--fsys-tarfile", str(next(Path(folder).glob("*.deb")))]
        with subprocess.Popen(unpack, stdout=subprocess.PIPE) as process:
            assert process.stdout
            yield from (
                entry for entry in tar_files(process.stdout) if re.search(pattern, entry[0])
            )


def plain_text(name: str, data: bytes) -> str:
    if messages := READERS.get(Path(name).suffix):
        return "\n\n".join(messages(data))
    if name.endswith((".gz", ".dz")):
        data = gzip.decompress(data)
    text = COLOUR.sub("", data.decode(errors="ignore"))
    if name.endswith(".html"):
        return html.unescape(HTML_MARKUP.sub("", BLOCK_END.sub("\n\n", text)))
    return ROFF_REQUEST.sub("", text) if "/man/" in name else text


def paragraphs(sources: dict[str, str]) -> Iterator[str]:
    """Each distinct paragraph once: manuals repeat their menus, and translations the original."""
    seen = {""}
    for package, pattern in sources.items():
        for name, file in package_files(package, pattern):
            for paragraph in re.split(r"\n\s*\n", plain_text(name, file.read())):
                if (key := paragraph.strip()) not in seen:
                    seen.add(key)
                    yield paragraph


def documents(parts: Iterable[str]) -> Iterator[str]:
    document = ""
    for part in parts:
        document += part + "\n\n"
        if len(document) >= DOCUMENT_CHARACTERS:
            yield document
            document = ""
    if document:
        yield document


def code() -> Iterator[str]:
    for _, archive in package_files("linux-source-6.1", r"linux-source.*\.tar\.xz$"):
        with lzma.open(archive) as sources:
            for _, file in tar_files(sources):
                with suppress(UnicodeDecodeError):
                    if text := file.read().decode():
                        yield text


CORPORA: dict[str, Callable[[], Iterator[str]]] = {
    "prose": lambda: documents(paragraphs(PROSE_SOURCES)),
    "code": code,
    "cjk": lambda: documents(filter(CJK.search, paragraphs(CJK_SOURCES))),
    "languages": lambda: documents(filter(LANGUAGES.search, paragraphs(LANGUAGE_SOURCES))),
}


def corpus(name: str) -> Path:
    return cached(f"corpora/{name}.jsonl", lambda path: write_jsonl(path, CORPORA[name]()))
