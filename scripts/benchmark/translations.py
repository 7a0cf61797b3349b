"""The translated messages in the files that programs keep them in."""

import io
import json
import re
import struct
import zipfile
from collections.abc import Callable, Iterator

# A line of a Fluent or properties file, less its key. Comments do not match.
MOZILLA_VALUE = re.compile(r"^(?: *[\w.-]+ *= *| +)(\S.*)", re.MULTILINE)


def _gettext(data: bytes) -> Iterator[str]:
    order = "<" if data.startswith(b"\xde\x12\x04\x95") else ">"
    count, _originals, table = struct.unpack_from(f"{order}3I", data, 8)
    for length, start in struct.iter_unpack(f"{order}2I", data[table : table + 8 * count]):
        yield from data[start : start + length].decode(errors="ignore").split("\0")  # Plurals.


def _mediawiki(data: bytes) -> Iterator[str]:
    return (message for message in json.loads(data).values() if isinstance(message, str))


def _mozilla(data: bytes) -> Iterator[str]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for name in archive.namelist():
            if name.endswith((".ftl", ".properties")):
                yield from MOZILLA_VALUE.findall(archive.read(name).decode(errors="ignore"))


READERS: dict[str, Callable[[bytes], Iterator[str]]] = {
    ".mo": _gettext,
    ".json": _mediawiki,
    ".xpi": _mozilla,
}
